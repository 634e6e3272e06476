"""Undoing an old change set. Undoing the latest is held by the store's state machine."""

import pytest

from memcurator.model.changes import Cite, Edit, Mark, Merge, Pin, Reject, Rename, Summarize
from memcurator.model.history import ChangeSet
from memcurator.model.memory import Summary
from memcurator.model.transcript import Session
from memcurator.store.plan import plan
from memcurator.store.undo import plan_undo
from tests.store.changes.helpers import add, after, refs

SESSION = Session("codex", "1")


def undo(old, *later):
    first = plan(after(add("a", topic="db"), add("b")), old, "cli")
    change_set = ChangeSet("c1", "2026-01-02T00:00:00Z", "cli", "shop", first.deltas)
    return plan_undo(after(*later, memory=first.memory), change_set)


@pytest.mark.parametrize(
    "later", [Edit("x", "Better"), Cite("x", "more"), Merge(("a", "x"), "Both")]
)
def test_an_addition_that_was_built_on_stays_and_the_rest_go(later):
    planned = undo([add("x"), add("y")], later)
    assert set(planned.memory.entries) == {"a", "b", "x"}
    assert planned.notes == ("A later change built on entry x, so it stays.",)


def test_fields_are_reverted_one_by_one():
    planned = undo([Edit("a", "Old edit", topic="moved")], Edit("a", "New edit"), Pin("a"))
    entry = planned.memory.entries["a"]
    assert (entry.text, entry.topic, entry.pinned, entry.rev) == (
        "New edit",
        "pitfalls/db",
        True,
        4,
    )
    assert planned.notes == ("A later change built on entry a: kept its text.",)


def test_undoing_a_merge_keeps_a_later_citation():
    entries = undo([Merge(("a", "b"), "Both")], Cite("a", "more")).memory.entries
    assert (entries["a"].text, refs(entries["a"])) == ("Rule a", ["from a", "more"])
    assert (entries["b"].pruned, refs(entries["b"])) == (False, ["from b"])


def test_a_merged_wording_that_stays_keeps_all_of_its_sources():
    memory = undo([Merge(("a", "b"), "Both")], Edit("a", "Both, better")).memory
    assert [entry.text for entry in memory.live] == ["Both, better", "Rule b"]
    assert refs(memory.entries["a"]) == ["from a", "from b"]


def test_a_later_reference_follows_an_undone_rename():
    planned = undo([Rename("db", "sql")], add("r", "See mem:pitfalls/sql"))
    assert planned.memory.entries["r"].text == "See mem:pitfalls/db"
    assert "1 other entry followed" in planned.notes[0]


def test_undoing_a_review_keeps_a_later_summary():
    review = [
        Mark(SESSION, "reviewed", 5, ("x",)),
        Summarize(SESSION, Summary("T", "Old")),
        Reject("No"),
    ]
    planned = undo(review, Summarize(SESSION, Summary("T", "New")))
    record = planned.memory.sessions[SESSION.key]
    assert (record.summary.text, record.state, record.seen) == ("New", "", ())
    assert planned.memory.rejections == {}
    assert "kept its summary" in planned.notes[0]
