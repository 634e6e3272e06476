"""Staged changes while a second app and a script act on the same project."""

import tempfile
from itertools import count
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from memcurator.curator import Curator
from memcurator.errors import InvalidChange, MemcuratorError
from memcurator.home import Home
from memcurator.model.changes import Add, Edit
from memcurator.review import steps
from memcurator.review.staging import Staging
from tests.sessions import CENTS, LINT, PNPM

APPS = st.sampled_from([0, 1])
PICKS = st.integers(0, 30)


@pytest.fixture
def app(repo):
    return lambda: Staging(Curator(repo).store)


def add(staging, *texts):
    staging.store.apply([Add(text, "convention") for text in texts], "cli")
    staging.refresh()
    return staging.stored.live


def texts(memory):
    return {entry.text for entry in memory.live}


def test_two_apps_keep_each_others_changes_and_undo_only_their_own(app):
    first, second = app(), app()
    first.stage(*steps.add(PNPM, "convention", "a"))
    second.stage(*steps.add(CENTS, "convention", "a"))
    assert texts(app().memory) == {PNPM, CENTS}
    first.undo()
    assert texts(app().memory) == {CENTS}


def test_a_write_takes_only_what_was_previewed_and_nothing_twice(app):
    first, second = app(), app()
    first.stage(*steps.add(PNPM, "convention", "a"))
    previewed = first.pending
    second.stage(*steps.add(CENTS, "convention", "a"))
    first.write(previewed)
    assert (texts(first.stored), texts(first.memory)) == ({PNPM}, {PNPM, CENTS})
    with pytest.raises(InvalidChange):
        second.write(second.pending)


def test_a_merge_notices_any_of_its_entries(app):
    staging = app()
    entries = add(staging, PNPM, LINT)
    staging.stage(*steps.merge(entries, "Both."))
    staging.store.apply([Edit(entries[1].id, "Never lint.")], "cli")
    with pytest.raises(InvalidChange):
        staging.write(staging.pending)
    [obstacle] = app().obstacles
    assert [entry.text for entry in obstacle.changed] == ["Never lint."]


def test_forgotten_words_are_not_written_back_by_an_open_app(app, repo):
    staging = app()
    [entry] = add(staging, PNPM)
    staging.stage(*steps.add(f"As agreed: {PNPM}", "convention", "a"))
    Curator(repo).forget(entry.id)
    staging.stage(*steps.add(CENTS, "convention", "a"))
    staging.undo()
    assert not staging.pending and not (staging.store.folder / "staged.json").exists()


class TwoAppsAndAScript(RuleBasedStateMachine):
    """Nothing staged is lost, and nothing that the script wrote goes before someone has seen it."""

    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.script = self.open()
        self.apps = [Staging(self.open()), Staging(self.open())]
        self.texts = (f"Rule {number}" for number in count())
        self.staged = set()  # the keys of what is neither written nor given up
        self.unseen = {}  # the script's words, by entry, and what was staged before it wrote them
        self.script.apply([Add(next(self.texts), "pitfall", id=f"e{n}") for n in range(4)], "cli")

    def open(self):
        root = Path(self.folder.name)
        return Curator(root, Home(root / "home")).store

    def teardown(self):
        self.folder.cleanup()

    @rule(app=APPS, pick=PICKS, kind=st.sampled_from(["add", "edit", "prune", "merge", "move"]))
    def stage(self, app, pick, kind):
        staging, text = self.apps[app], next(self.texts)
        staging.refresh()
        live = sorted(staging.memory.live, key=lambda entry: entry.text)
        step = steps.add(text, "pitfall", "a")
        if len(live) > 2 and kind != "add":
            one, other = live[pick % len(live)], live[(pick + 1) % len(live)]
            step = {
                "edit": steps.edit(one, text, one.topic),
                "prune": steps.prune([one]),
                "merge": steps.merge([one, other], text),
                "move": steps.move([one], text),
            }[kind]
        staging.stage(*step)
        self.staged.add(staging.pending[-1].key)

    @precondition(lambda self: self.script.read().live)
    @rule(pick=PICKS)
    def script_edits(self, pick):
        live = sorted(self.script.read().live, key=lambda entry: entry.text)
        entry, text = live[pick % len(live)], next(self.texts)
        self.script.apply([Edit(entry.id, text)], "cli")
        self.unseen[entry.id] = text, set(self.staged)

    @rule(app=APPS)
    def restart(self, app):
        self.apps[app] = Staging(self.open())

    @rule(app=APPS)
    def give_up_what_is_out_of_date(self, app):
        staging = self.apps[app]
        staging.refresh()
        self.staged -= {each.staged.key for each in staging.obstacles}
        staging.resolve(staging.obstacles, insist=False)

    @rule(app=APPS)
    def write_without_looking_again(self, app):
        staging, before = self.apps[app], self.script.read()
        previewed = staging.pending
        try:
            staging.write(previewed)
        except MemcuratorError:
            assert self.script.read() == before
            return
        keys = {each.key for each in previewed}
        assert keys <= self.staged
        self.staged -= keys
        for entry_id, (text, earlier) in self.unseen.items():
            if keys <= earlier and text in texts(before):
                assert self.script.read().entries[entry_id].text == text
                assert not self.script.read().entries[entry_id].pruned

    @invariant()
    def a_new_app_finds_all_that_is_staged(self):
        assert {each.key for each in Staging(self.script).pending} == self.staged


TestTwoAppsAndAScript = TwoAppsAndAScript.TestCase
TestTwoAppsAndAScript.settings = settings(max_examples=25, stateful_step_count=16)
