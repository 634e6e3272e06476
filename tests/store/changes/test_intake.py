import pytest

from memcurator.errors import InvalidChange
from memcurator.model.changes import Add, Edit, Mark, Merge, Reject, Summarize
from memcurator.model.memory import Memory, Source, Summary
from memcurator.model.tombstones import Tombstone
from memcurator.model.transcript import Session
from memcurator.store.plan import plan
from tests.store.changes.helpers import add, after

KEY = "ghp_" + "a1b2c3" * 6


def test_no_secret_is_stored_whichever_field_holds_it():
    source = Source(KEY, quote=f"use {KEY}", branch=KEY)
    session = Session("codex", "1", title=KEY, remote=f"https://me:{KEY}@example.com/shop")
    changes = [
        Add(f"Token {KEY}", "pitfall", KEY, KEY, (source,), (KEY,)),
        Edit("a", text=f"Edited {KEY}", source=KEY),
        Merge(("b", "c"), f"Merged {KEY}"),
        Reject(f"Rejected {KEY}", sources=(source,)),
        Summarize(session, Summary(KEY, f"Goals: {KEY}")),
    ]
    planned = plan(after(add("a"), add("b"), add("c")), changes, "cli")
    assert KEY[4:] not in repr(planned)
    assert planned.notes == ("Redacted before storing: key.",)


def test_a_session_path_loses_the_home_folder_and_a_summary_keeps_its_lines():
    session = Session("codex", "1", path="/home/ada/my  logs/1.jsonl")
    memory = after(Summarize(session, Summary("T", "Goals: a\nOpen: b\x1b[31m")), Mark(session))
    record = memory.sessions["codex:1"]
    assert (record.session.path, record.summary.text) == ("~/my  logs/1.jsonl", "Goals: a\nOpen: b")


def test_a_long_quote_is_cut_with_a_mark():
    (entry,) = after(Add("Rule", "pitfall", sources=(Source("x", quote="word " * 999),))).live
    assert entry.sources[0].quote.endswith("word...")


@pytest.mark.parametrize(
    "change, reason",
    [
        (add("a", " \u200b\n"), "empty"),
        (add("a", "word " * 1000), "5,000 characters"),
        (add("a", day="yesterday"), "YYYY-MM-DD"),
        *(
            (add("a", topic=t), "cannot be a topic")
            for t in ("../x", "/etc", "a\\b", "c:x", "a//b")
        ),
    ],
)
def test_bad_input_is_refused(change, reason):
    with pytest.raises(InvalidChange, match=reason):
        after(change)


def test_a_topic_is_a_valid_file_name_on_windows():
    assert after(add("a", topic="NUL/what?")).entries["a"].topic == "pitfalls/nul-notes/what"


def test_a_bare_subject_keeps_an_entry_global_and_a_whole_path_does_not():
    memory = after(add("a", topic="global/x"), add("b", topic="global/x"))
    entries = after(Edit("a", topic="y"), Edit("b", topic="pitfalls/y"), memory=memory).entries
    assert (entries["a"].topic, entries["b"].topic) == ("global/pitfalls/y", "pitfalls/y")


def test_forgotten_text_is_not_stored_again():
    memory = Memory(forgotten=(Tombstone.of("The door code", "salt"),))
    with pytest.raises(InvalidChange, match="erased with `forget`"):
        after(add("a", "the  door code."), memory=memory)
    assert plan(memory, [Reject("The door code")], "cli").deltas == ()
