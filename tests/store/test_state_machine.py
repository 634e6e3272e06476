"""Random upkeep on a real store: no source is lost, no reference broken, and undo restores."""

import tempfile
from itertools import count
from pathlib import Path

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule
from msgspec.structs import replace

from memcurator.curator import Curator
from memcurator.home import Home
from memcurator.model.changes import Add, Cite, Edit, Merge, Prune, Rename, Split
from memcurator.model.topics import references

TOPICS = st.sampled_from(["pitfalls/a", "pitfalls/b", "decisions/c", "global/d", "global/e"])
PICKS = st.integers(0, 30)


def with_entries(number):
    return precondition(lambda self: len(self.live) >= number)


def cited(entries):
    return {source.ref for entry in entries for source in entry.sources}


def broken(memory, pruned_too=False):
    entries = memory.entries.values() if pruned_too else memory.live
    return {topic for entry in entries for topic in references(entry.text)} - memory.topics.keys()


def substance(memory):
    return {id: replace(entry, rev=0) for id, entry in memory.entries.items()}


class Upkeep(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.curator = self.open()
        self.numbers = count()
        self.steps = []  # each change set that stands, and the memory before it

    def open(self):
        root = Path(self.folder.name)
        return Curator(root, Home(root / "home"))

    def teardown(self):
        self.folder.cleanup()

    @property
    def live(self):
        return sorted(self.curator.store.read().live, key=lambda entry: entry.id)

    def pick(self, number):
        return self.live[number % len(self.live)]

    def text(self, referring):
        topic = self.pick(referring).topic if self.live and referring % 2 else ""
        return f"Rule {next(self.numbers)}" + f", see mem:{topic}" * bool(topic)

    def apply(self, change):
        before = self.curator.store.read()
        written = self.curator.store.apply([change], "api")
        after = self.curator.store.read()
        if written.change_set:
            self.steps.append((written.change_set, before))
        if isinstance(change, Prune):
            assert cited(after.entries.values()) >= cited(before.entries.values())
            for topic in broken(after) - broken(before):
                assert any(f"mem:{topic} is now empty" in note for note in written.notes)
        else:
            assert cited(after.live) >= cited(before.live)
            assert broken(after) <= broken(before)

    @initialize(topics=st.lists(TOPICS, min_size=3, max_size=3))
    def seed(self, topics):
        for topic in topics:
            self.add(topic, 1)

    @rule(topic=TOPICS, referring=PICKS)
    def add(self, topic, referring):
        number = next(self.numbers)
        self.apply(Add(self.text(referring), "pitfall", topic, f"source {number}", id=f"e{number}"))

    @with_entries(1)
    @rule(pick=PICKS, referring=PICKS)
    def edit(self, pick, referring):
        self.apply(Edit(self.pick(pick).id, text=self.text(referring)))

    @with_entries(1)
    @rule(pick=PICKS, topic=TOPICS)
    def move(self, pick, topic):
        self.apply(Edit(self.pick(pick).id, topic=topic))

    @with_entries(1)
    @rule(pick=PICKS)
    def cite(self, pick):
        self.apply(Cite(self.pick(pick).id, f"source {next(self.numbers)}"))

    @with_entries(2)
    @rule(pick=PICKS, referring=PICKS)
    def merge(self, pick, referring):
        self.apply(Merge((self.pick(pick).id, self.pick(pick + 1).id), self.text(referring)))

    @with_entries(1)
    @rule(pick=PICKS)
    def prune(self, pick):
        self.apply(Prune(self.pick(pick).id))

    @with_entries(1)
    @rule(pick=PICKS, topic=TOPICS)
    def rename(self, pick, topic):
        self.apply(Rename(self.pick(pick).topic, topic))

    @with_entries(1)
    @rule(pick=PICKS, topic=TOPICS)
    def split(self, pick, topic):
        entry = self.pick(pick)
        self.apply(Split(entry.topic, {topic: (entry.id,)}))

    @precondition(lambda self: self.steps)
    @rule()
    def undo(self):
        change_set, before = self.steps.pop()
        self.curator = self.open()
        written = self.curator.store.undo()
        assert written.change_set.undoes == change_set.id
        if broken(before, pruned_too=True) and any("followed" in note for note in written.notes):
            self.steps.clear()  # a reference that the change set had mended stays mended
        else:
            assert substance(self.curator.store.read()) == substance(before)

    @precondition(lambda self: len(self.steps) > 1)
    @rule(pick=PICKS)
    def undo_an_old_one(self, pick):
        change_set, earlier = self.steps[pick % (len(self.steps) - 1)]
        before = self.curator.store.read()
        self.curator.store.undo(change_set.id)
        its_own = cited(d.after for d in change_set.deltas if getattr(d, "verb", "") and d.after)
        its_own -= cited(earlier.entries.values())
        kept = cited(self.curator.store.read().entries.values())
        assert kept >= cited(before.entries.values()) - its_own
        self.steps.clear()

    @invariant()
    def the_files_say_the_same(self):
        assert self.open().store.read() == self.curator.store.read()


TestUpkeep = Upkeep.TestCase
TestUpkeep.settings = settings(max_examples=25, stateful_step_count=16)
