import pytest

from memcurator import clock
from memcurator.errors import Clash, InvalidChange
from memcurator.model.changes import Add, Cite, Confirm, Edit, Merge, Pin, Prune, Restore
from memcurator.model.memory import Memory, Source
from memcurator.store.plan import plan
from tests.store.changes.helpers import add, after, refs


@pytest.fixture
def memory():
    return after(add("a", day="2026-03-01"), add("b", day="2026-02-01", pinned=True), add("c"))


def test_an_addition_says_how_and_when_it_came():
    (entry,) = plan(Memory(), [Add("  Two\nlines ", "external", "Stripe API")], "api").memory.live
    assert (entry.text, entry.topic) == ("Two lines", "external/stripe-api")
    assert entry.sources == (Source("added through the API", clock.today()),)


@pytest.mark.parametrize("first, second", [("Use uv", "use  UV."), ("Größe zählt", "GRÖSSE zählt")])
def test_an_exact_repeat_is_folded_in_as_a_source(first, second):
    changes = add("a", first), add("b", second, "other", "2025-01-01", pinned=True)
    for result in (after(*changes), after(changes[1], memory=after(changes[0]))):
        (entry,) = result.live
        assert (entry.text, refs(entry), entry.pinned) == (first, ["from b", "from a"], True)


def test_a_near_repeat_or_a_repeat_of_a_pruned_or_reworded_entry_is_not_folded(memory):
    changes = (
        add("x", "Rule a!"),
        Prune("b"),
        Edit("c", "Other"),
        add("y", "Rule b"),
        add("z", "Rule c"),
    )
    assert {entry.id for entry in after(*changes, memory=memory).live} == {"a", "c", "x", "y", "z"}


def test_a_project_entry_never_swallows_a_global_addition():
    assert len(after(add("a", "Same"), add("b", "Same", "global/x")).live) == 2
    assert len(after(add("b", "Same", "global/x"), add("a", "Same")).live) == 1


def test_the_same_addition_again_changes_nothing(memory):
    assert plan(memory, [add("a", day="2026-09-09")], "cli").deltas == ()


def test_adding_a_pruned_id_restores_it(memory):
    entry = after(add("a", "New words"), memory=after(Prune("a"), memory=memory)).entries["a"]
    assert (entry.text, entry.pruned, entry.rev) == ("New words", False, 3)


def test_a_new_category_moves_the_topic_unless_one_is_given(memory):
    changes = Edit("a", category="decision"), Edit("b", category="decision", topic="pitfalls/x")
    entries = after(*changes, memory=memory).entries
    assert (entries["a"].topic, entries["b"].topic) == ("decisions/general", "pitfalls/x")


def test_a_merge_keeps_the_first_id_every_source_and_the_earliest_date(memory):
    planned = plan(memory, [Merge(("a", "b"), "Both")], "cli")
    survivor, absorbed = planned.memory.entries["a"], planned.memory.entries["b"]
    assert (survivor.text, survivor.added, survivor.pinned) == ("Both", "2026-02-01", True)
    assert refs(survivor) == ["from b", "from a"]
    assert (absorbed.pruned, absorbed.merged_into) == (True, "a")
    assert [delta.verb for delta in planned.deltas] == ["consolidated"] * 2


def test_a_citation_follows_merges(memory):
    merged = after(Merge(("b", "a"), "Two"), Merge(("c", "b"), "Three"), memory=memory)
    planned = plan(merged, [Cite("a", "late", rev=1)], "cli")
    assert planned.ids == ("c",)
    assert "late" in refs(planned.memory.entries["c"])


def test_pruning_is_reversible(memory):
    restored = after(Restore("a"), memory=after(Prune("a"), memory=memory))
    assert [entry.text for entry in restored.live] == [entry.text for entry in memory.live]


def test_a_batch_is_one_net_delta_and_one_revision_for_each_entry(memory):
    changes = [Edit("a", "One", rev=1), Edit("a", "Two", rev=1), Pin("c"), Pin("c", False)]
    (delta,) = plan(memory, changes, "cli").deltas
    assert (delta.before.text, delta.after.text, delta.after.rev) == ("Rule a", "Two", 2)


def test_someone_elses_citation_pin_or_confirmation_is_no_clash(memory):
    moved = after(Cite("a", "elsewhere"), Pin("a"), Confirm("a"), memory=memory)
    entry = after(Edit("a", "Mine", rev=1), memory=moved).entries["a"]
    assert (entry.text, entry.pinned, len(entry.sources)) == ("Mine", True, 2)


@pytest.mark.parametrize(
    "meanwhile, reason",
    [
        (Edit("a", "Theirs"), "revision 2, not 1"),
        (Edit("a", topic="moved"), "revision 2, not 1"),
        (Prune("a"), "has been pruned"),
        (Merge(("b", "a"), "Both"), "merged into b"),
    ],
)
def test_a_true_clash_names_the_change(memory, meanwhile, reason):
    with pytest.raises(Clash, match=f"change 2: .*{reason}"):
        after(Pin("c"), Edit("a", "Mine", rev=1), memory=after(meanwhile, memory=memory))


def test_an_id_may_be_a_unique_prefix():
    memory = after(add("abcd11"), add("abcd22"))
    assert plan(memory, [Prune("abcd2")], "cli").ids == ("abcd22",)
    for prefix, reason in (("abcd", "more than one"), ("", "no entry")):
        with pytest.raises(InvalidChange, match=reason):
            after(Prune(prefix), memory=memory)


@pytest.mark.parametrize(
    "change, reason",
    [
        (Merge(("a",), "One"), "two or more"),
        (Merge(("a", "a"), "One"), "each given once"),
        (Merge(("a", "b"), " "), "empty"),
        (Cite("a"), "no source"),
        (add("a", "Other words"), "says something else"),
        (add("x --> y"), "an id is"),
    ],
)
def test_a_change_that_makes_no_sense_is_refused(memory, change, reason):
    with pytest.raises(InvalidChange, match=reason):
        after(change, memory=memory)
