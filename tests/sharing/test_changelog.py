import pytest
from markdown_it import MarkdownIt

from memcurator import clock
from memcurator.errors import MemcuratorError
from memcurator.model.changes import Add, Cite, Mark, Merge, Prune, Reject, Rename, Summarize
from memcurator.model.history import ChangeSet
from memcurator.model.memory import Memory, Summary
from memcurator.model.transcript import Session
from memcurator.sharing import changelog
from memcurator.store.plan import plan
from tests.store.changes.helpers import add

SESSION = Session("codex", "7d1e")


def history(*batches):
    memory, change_sets = Memory(), []
    for day, changes in enumerate(batches, start=1):
        planned = plan(memory, changes, "cli")
        at = clock.stamp(clock.local(f"2026-01-{day:02}T00:30"))
        change_sets.append(ChangeSet(f"set{day}x", at, "cli", "shop", planned.deltas))
        memory = planned.memory
    return change_sets


def test_each_line_is_a_topic_a_verb_and_a_source():
    change_sets = history(
        [add("a"), add("b", topic="db"), Summarize(SESSION, Summary("Title", "Goals: g"))],
        [Cite("a", "cart.py:3"), Mark(SESSION, "reviewed"), Reject("No")],
        [Merge(("a", "b"), "Both")],
        [Prune("a")],
    )
    assert list(map(str, changelog.lines(change_sets))) == [
        "pitfalls/general — written — from a",
        "pitfalls/db — written — from b",
        "sessions/7d1e — written — codex session 7d1e",
        "pitfalls/general — edited — cart.py:3",
        "pitfalls/db — consolidated — from b",
        "pitfalls/general — consolidated — from b",
        "pitfalls/general — deleted — from a",
    ]
    assert "Rule" not in changelog.markdown(change_sets)


def test_a_pruned_entry_that_follows_a_rename_makes_no_line():
    change_sets = history([add("a"), add("b")], [Prune("a")], [Rename("general", "x")])
    assert list(map(str, changelog.lines(change_sets[2:]))) == ["pitfalls/x — edited — from b"]


@pytest.mark.parametrize(
    "citation", ["![x](http://e.test/x)", "<b>*a*</b> `b`", "__init__.py &amp; a_b", "C:\\_x\\"]
)
def test_a_citation_stays_text(citation):
    text = changelog.markdown(history([Add("Rule", "pitfall", source=citation)]))
    (line,) = [token for token in MarkdownIt().parse(text) if token.type == "inline"][-1].children
    assert line.content == f"pitfalls/general — written — {citation}"


def test_change_sets_with_no_lines_are_left_out():
    assert changelog.markdown(history([Reject("No")])) == "# Memory changelog\n\nNo changes.\n"


def test_since_takes_in_a_day_and_leaves_out_a_change_set():
    change_sets = history([add("a")], [add("b")], [add("c")])
    assert changelog.since(change_sets, "2026-01-02") == change_sets[1:]
    assert changelog.since(change_sets, "2026-01-02T09:00") == change_sets[2:]
    assert changelog.since(change_sets, "set2") == change_sets[2:]
    with pytest.raises(MemcuratorError, match="not a date"):
        changelog.since(change_sets, "2026-13-01")
