import pytest
from hypothesis import given
from hypothesis import strategies as st

from memcurator.extraction.assisted.answer import Quote, parse
from memcurator.model.triggers import Trigger


def test_a_summary_may_be_nested():
    fields = {"summary": {"title": "Export", "goals": "Mend\nit"}}
    assert (parse(fields).text("title"), parse(fields).parts) == ("Export", {"goals": ["Mend it"]})


@pytest.mark.parametrize(
    "fields",
    [
        {},
        {"title": "Bad Gateway", "status": 502},
        {"summary": "Too many requests", "status": 429},
        {"candidates": None},
    ],
)
def test_what_is_no_answer_is_refused(fields):
    assert parse(fields) is None


def test_lessons_may_be_loosely_shaped():
    lessons = [
        {"text": "A", "quote": "said so", "turn": "turn 4"},
        {"text": "B", "evidence": ["said so", {"turn": 2}], "files": "a.py", "inferred": "true"},
        {"text": 5, "category": None},
    ]
    read = parse({"candidates": lessons}).lessons
    assert [
        (it.text("text"), it.quotes, it.texts("files"), it.flag("inferred")) for it in read
    ] == [
        ("A", [Quote("said so", 4)], [], False),
        ("B", [Quote("said so")], ["a.py"], True),
        ("", [], [], False),
    ]


def test_only_valid_triggers_are_kept():
    when = [
        {"runs": ["git commit*"], "edits": [], "stop": True},
        {"asked": ["price"], "stop": True},
        {"runs": "curl*[redacted key]"},
        {"runs": "make*", "regex": "a+"},
        "always",
    ]
    [lesson] = parse({"candidates": [{"text": "A", "when": when}]}).lessons
    assert lesson.when == (Trigger(runs="git commit*", stop=True),)


def test_a_model_that_gives_no_list_of_reports_has_not_looked():
    assert parse({"goals": ["A"], "shown": ["e1"]}).shown == ()
    assert parse({"goals": ["A"], "shown": ["e1"], "reports": []}).shown == ("e1",)


NAMES = st.sampled_from(["summary", "goals", "candidates", "reports", "text", "evidence", "when"])
VALUES = st.recursive(
    st.none() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(NAMES, inner),
)


@given(st.dictionaries(NAMES, VALUES))
def test_no_shape_raises(value):
    if answer := parse(value):
        for claim in (*answer.lessons, *answer.reports):
            assert all(it.quote for it in claim.quotes) and all(it.patterns for it in claim.when)
