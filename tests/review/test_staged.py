"""Staged changes while a second app and a script act on the same project."""

import random
import tempfile
from contextlib import suppress
from itertools import count
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from memcurator.curator import Curator
from memcurator.errors import MemcuratorError
from memcurator.home import Home
from memcurator.model.changes import Add, Edit
from memcurator.review import steps
from memcurator.review.lines import making_way
from memcurator.review.queue import Queue
from memcurator.rulefiles import edits
from memcurator.rulefiles.project import RuleFiles
from memcurator.rulefiles.targets import Target
from tests.sessions import CENTS, LINT, PNPM

APPS = st.sampled_from([0, 1])
PICKS = st.integers(0, 30)
RULES = """\
# Shop

Write to ana@shop-mail.io before a release.

## Never

- Push to main.
  - Not even for a café menu.
- Skip the [checklist](docs/checklist.md).\t

## Releasing

1. Build it:

   ```sh
   make build
   ```
2. Tag it.

* Keep commits small,
  and their subjects short."""


@pytest.fixture
def app(repo):
    return lambda: Curator(repo).staged


def store(staged, *texts):
    staged.store.apply([Add(text, "convention") for text in texts], "cli")
    return staged.store.read().live


def add(staged, text):
    staged.stage("Added", [Add(text, "convention", "a")])


def texts(memory):
    return {entry.text for entry in memory.live}


def test_two_apps_keep_each_others_changes_and_undo_the_latest(app):
    first, second = app(), app()
    add(first, PNPM)
    add(second, CENTS)
    assert texts(app().memory) == {PNPM, CENTS}
    first.queue.undo()
    assert texts(app().memory) == {PNPM}


def test_a_write_takes_only_what_was_previewed_and_nothing_twice(app):
    first, second = app(), app()
    add(first, PNPM)
    add(second, CENTS)
    first.write(first.decided, first.batch)
    assert (texts(first.stored), texts(first.memory)) == ({PNPM}, {PNPM, CENTS})
    with pytest.raises(MemcuratorError, match="since the preview"):
        second.write(second.decided, second.batch)


def test_a_merge_notices_any_of_its_entries(app):
    staged = app()
    entries = store(staged, PNPM, LINT)
    staged.stage(*steps.merge(entries, "Both."))
    staged.store.apply([Edit(entries[1].id, "Never lint.")], "cli")
    with pytest.raises(MemcuratorError, match="since the preview"):
        staged.write(staged.decided, staged.batch)
    assert (len(app().obstacles), texts(app().memory)) == (1, {PNPM, "Never lint."})


def test_a_step_that_changes_nothing_leaves_no_trace(app):
    staged = app()
    [entry] = store(staged, PNPM)
    add(staged, CENTS)
    staged.queue.undo()
    with pytest.raises(MemcuratorError, match="change nothing"):
        staged.stage("Edited", [Edit(entry.id, PNPM)])
    assert staged.queue.redo().label == "Added"


def test_forgotten_words_are_not_written_back_by_an_open_app(app, repo):
    staged = app()
    [entry] = store(staged, PNPM)
    add(staged, f"As agreed: {PNPM}")
    Curator(repo).forget(entry.id)
    add(staged, CENTS)
    staged.queue.undo()
    assert not app().decided
    assert not any("pnpm" in file.read_text() for file in staged.store.folder.glob("*.json"))


@pytest.mark.parametrize("seed", range(12))
def test_any_edits_to_a_rule_file_and_then_undo_give_back_its_bytes(app, repo, seed):
    chance, path, other = random.Random(seed), repo / "CLAUDE.md", repo / "CLAUDE.local.md"
    text = RULES.replace("\n", chance.choice(["\n", "\r\n"])) + chance.choice(["", "\n"])
    path.write_bytes(before := text.encode(chance.choice(["utf-8", "utf-8-sig", "utf-16"])))
    for _ in range(2):
        staged, files = app(), RuleFiles(repo)
        nodes = files.file(path).nodes
        for node in chance.sample(nodes, min(len(nodes), 4)):
            edit = chance.choice(
                [
                    lambda it, *_: edits.deleting([it]),
                    lambda it, *_: edits.rewording(it, f"Mind rule {chance.randrange(99)}."),
                    lambda it, files, _: edits.moving([it], Target(other), files),
                    lambda it, files, memory: edits.remembering([it], files, memory),
                ]
            )
            with suppress(MemcuratorError):  # not every edit suits every line
                changes = edit(node, files, staged.stored)
                staged.stage("Edited", changes, earlier=making_way(staged.decided, changes, [node]))
        staged.write(staged.decided, staged.batch)
    assert path.read_bytes() != before

    restarted = app().store
    for change_set in restarted.history()[::-1]:
        restarted.undo(change_set.id)
    assert (path.read_bytes(), other.exists(), restarted.read().live) == (before, False, [])


class TwoAppsAndAScript(RuleBasedStateMachine):
    """Nothing staged is lost, and nothing that the script wrote goes before someone has seen it."""

    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.script = self.open().store
        self.apps = [self.open(), self.open()]
        self.texts = (f"Rule {number}" for number in count())
        self.waiting = set()  # the ids of what is neither written nor given up
        self.unseen = {}  # the script's words, by entry, and what was staged before it wrote them
        self.script.apply([Add(next(self.texts), "pitfall", id=f"e{n}") for n in range(4)], "cli")

    def open(self):
        root = Path(self.folder.name)
        return Curator(root, Home(root / "home")).staged

    def teardown(self):
        self.folder.cleanup()

    @rule(app=APPS, pick=PICKS, kind=st.sampled_from(["add", "edit", "prune", "merge", "move"]))
    def stage(self, app, pick, kind):
        staged, text = self.apps[app], next(self.texts)
        staged.refresh()
        live = sorted(staged.memory.live, key=lambda entry: entry.text)
        step = "Added", [Add(text, "pitfall", "a")]
        if len(live) > 2 and kind != "add":
            one, other = live[pick % len(live)], live[(pick + 1) % len(live)]
            step = {
                "edit": steps.edit(one, text, one.topic, ()),
                "prune": steps.prune([one]),
                "merge": steps.merge([one, other], text),
                "move": steps.move([one], text),
            }[kind]
        staged.stage(*step)
        self.waiting.add(list(staged.queue.touched)[-1])

    @precondition(lambda self: self.script.read().live)
    @rule(pick=PICKS)
    def script_edits(self, pick):
        live = sorted(self.script.read().live, key=lambda entry: entry.text)
        entry, text = live[pick % len(live)], next(self.texts)
        self.script.apply([Edit(entry.id, text)], "cli")
        self.unseen[entry.id] = text, set(self.waiting)

    @rule(app=APPS)
    def restart(self, app):
        self.apps[app] = self.open()

    @rule(app=APPS)
    def give_up_what_is_out_of_date(self, app):
        staged = self.apps[app]
        staged.refresh()
        self.waiting -= staged.obstacles.keys()
        staged.put("Gave up", without=staged.obstacles)
        staged.refresh()

    @rule(app=APPS)
    def undo_and_redo(self, app):
        with suppress(MemcuratorError):
            self.apps[app].queue.undo()
            self.apps[1 - app].queue.redo()

    @rule(app=APPS)
    def write_without_looking_again(self, app):
        staged, before = self.apps[app], self.script.read()
        previewed = staged.decided
        try:
            staged.write(previewed, staged.batch)
        except MemcuratorError:
            assert self.script.read() == before
            return
        keys = {each.id for each in previewed}
        assert keys <= self.waiting
        self.waiting -= keys
        for entry_id, (text, earlier) in self.unseen.items():
            if keys <= earlier and text in texts(before):
                assert self.script.read().entries[entry_id].text == text
                assert not self.script.read().entries[entry_id].pruned

    @invariant()
    def a_new_app_finds_all_that_is_staged(self):
        assert Queue(self.script).touched.keys() == self.waiting


TestTwoAppsAndAScript = TwoAppsAndAScript.TestCase
TestTwoAppsAndAScript.settings = settings(max_examples=25, stateful_step_count=16)
