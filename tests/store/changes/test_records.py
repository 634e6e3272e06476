from memcurator.model.changes import Mark, Reject, Summarize, Unreject, Unsummarize
from memcurator.model.memory import Summary
from memcurator.model.transcript import Session
from tests.store.changes.helpers import add, after

SESSION = Session("codex", "7d1e55")


def test_a_rejection_is_kept_once_and_lifted_by_adding_its_text():
    memory = after(Reject("Ran the tests"), Reject("ran the tests."))
    (id,) = memory.rejections
    assert after(Unreject(id), memory=memory).rejections == {}
    assert after(add("a", "Ran the tests"), memory=memory).rejections == {}


def test_a_mark_adds_to_what_was_seen_and_leaves_the_summary():
    memory = after(
        Mark(SESSION, seen=("x",)),
        Summarize(SESSION, Summary("Title", "Goals: g")),
        Mark(SESSION, "reviewed", 9, ("y", "x")),
    )
    record = memory.sessions[SESSION.key]
    assert (record.state, record.turns, record.seen) == ("reviewed", 9, ("x", "y"))
    assert record.summary.title == "Title"


def test_removing_a_summary_keeps_only_a_record_that_says_something():
    summarised = after(Summarize(SESSION, Summary("Title", "Goals: g")))
    assert after(Unsummarize("7d1e"), memory=summarised).sessions == {}
    marked = after(Mark(SESSION, "dismissed"), Unsummarize(SESSION.key), memory=summarised)
    assert (marked.summaries, marked.sessions[SESSION.key].state) == ([], "dismissed")
