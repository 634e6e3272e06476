import pytest

from memcurator.errors import InvalidChange
from memcurator.model.changes import Edit, Merge, Prune, Rename, Restore, Split
from memcurator.store.plan import plan
from tests.store.changes.helpers import add, after


@pytest.fixture
def memory():
    return after(
        add("a", topic="db"),
        add("b", topic="db"),
        add("c", topic="db-locks"),
        add("r", "See mem:pitfalls/db, mem:pitfalls/db-locks and mem:project_overview."),
    )


@pytest.mark.parametrize(
    "changes, first, second",
    [
        ([Rename("db", "sql")], "sql", "db-locks"),
        ([Rename("mem:pitfalls/db", "db-locks")], "db-locks", "db-locks"),
        ([Rename("db", "x"), Rename("db-locks", "db"), Rename("x", "db-locks")], "db-locks", "db"),
        ([Edit("a", topic="sql")], "db", "db-locks"),
        ([Edit("c", topic="locks")], "db", "locks"),
        ([Merge(("a", "c"), "Both")], "db", "db"),
        ([Split("db", {"x": ("a",)})], "db, mem:pitfalls/x", "db-locks"),
        ([Split("db", {"x": ("a",), "y": ("b",)})], "x, mem:pitfalls/y", "db-locks"),
    ],
)
def test_references_follow_the_entries(memory, changes, first, second):
    text = after(*changes, memory=memory).entries["r"].text
    assert text == f"See mem:pitfalls/{first}, mem:pitfalls/{second} and mem:project_overview."


def test_pruning_a_topic_away_says_that_it_is_still_named(memory):
    planned = plan(memory, [Prune("c")], "cli")
    assert planned.notes == ("mem:pitfalls/db-locks is now empty, and is still named by 1 entry.",)
    assert planned.memory.entries["r"] == memory.entries["r"]


def test_a_pruned_entry_follows_a_rename_but_never_into_the_global_store(memory):
    pruned = after(Prune("a"), memory=memory)
    renamed = after(Rename("db", "sql"), Restore("a"), memory=pruned)
    assert renamed.entries["a"].topic == "pitfalls/sql"
    assert after(Rename("db", "global/db"), memory=pruned).entries["a"].topic == "pitfalls/db"


def test_aliases_lead_straight_to_the_present_name():
    memory = after(add("a", topic="global/one"))
    for new, aliases in [
        ("global/two", {"global/one": "global/two"}),
        ("global/three", {"global/one": "global/three", "global/two": "global/three"}),
        ("global/one", {"global/two": "global/one", "global/three": "global/one"}),
    ]:
        memory = after(Rename("global/one", new), memory=memory)
        assert memory.aliases == aliases


def test_no_alias_tells_other_projects_of_this_ones_topic():
    memory = after(add("a", topic="global/one"))
    assert after(Rename("global/one", "pitfalls/ours"), memory=memory).aliases == {}


@pytest.mark.parametrize(
    "change, reason",
    [
        (Rename("nowhere", "x"), "no topic named"),
        (Rename("db", ""), "no name"),
        (Rename("db", "../x"), "cannot be a topic"),
        (Split("db", {}), "needs entries"),
        (Split("db", {"x": ("c",)}), "is in pitfalls/db-locks"),
    ],
)
def test_a_bad_topic_change_is_refused(memory, change, reason):
    with pytest.raises(InvalidChange, match=reason):
        after(change, memory=memory)
