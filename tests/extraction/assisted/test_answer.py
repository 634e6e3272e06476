import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memcurator.extraction.assisted.answer import Answer, ClaimedLesson, Quote, parse
from tests.extraction.assisted.sessions import fake_key

PLAIN = '{"title": "Export", "goals": ["Mend it"], "candidates": []}'


@pytest.mark.parametrize(
    "reply",
    [
        PLAIN,
        f"```json\n{PLAIN}\n```",
        f"Here is {{the}} answer:\n{PLAIN}\nAnything else?",
        f'<think>Perhaps {{"title": "No"}}</think>{PLAIN}',
        f"[{PLAIN}]",
        '{"title": "Export", "goals": ["Mend\nit",], "open": null,}',
        '{"summary": {"title": "Export", "goals": "Mend it"}}',
    ],
)
def test_an_answer_is_found_however_it_is_wrapped(reply):
    assert parse(reply) == Answer("Export", {"goals": ("Mend it",)})


@pytest.mark.parametrize(
    "reply",
    [
        "I cannot help with that.",
        "{}",
        "[1, 2]",
        '{"title": "Cut", "candidates": [{"text": "A", "title": "B"}], "goals": ["Me',
        '{"a":' * 5000,
    ],
    ids=range(5),
)
def test_what_is_no_answer_is_refused(reply):
    assert parse(reply) is None


def test_lessons_may_be_loosely_shaped():
    lessons = [
        {"text": "A", "quote": "said so", "turn": "turn 4"},
        {"text": "B", "evidence": ["said so", {"turn": 2}], "files": "a.py", "inferred": "true"},
        {"text": 5, "category": None},
    ]
    assert parse(json.dumps(lessons)).lessons == (
        ClaimedLesson("A", (Quote("said so", 4),)),
        ClaimedLesson("B", (Quote("said so"),), files=("a.py",), inferred=True),
        ClaimedLesson(),
    )


def test_every_field_is_redacted_and_cleaned():
    dirty = f"\x1b[31mUse\u202e\n{fake_key()}\ud800"
    lesson = dict.fromkeys(("text", "topic", "why", "quote", "files", "repeats"), dirty)
    shown = repr(parse(json.dumps({"title": dirty, "open": [dirty], "candidates": [lesson]})))
    assert shown.count("'Use [redacted key]\ufffd'") == 8


NAMES = st.sampled_from(["title", "summary", "goals", "candidates", "text", "evidence", "turn"])
VALUES = st.recursive(
    st.none() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(NAMES, inner),
)


@given(VALUES)
def test_no_shape_raises(value):
    assert isinstance(parse(json.dumps(value)), Answer | None)
