import pytest
from hypothesis import given
from hypothesis import strategies as st

from memcurator.matching import Matcher, merged_text, shared_words, word_diff
from memcurator.model.memory import Entry


def differing(old, new):
    return [[text for text, differs in runs if differs] for runs in word_diff(old, new)]


def test_marks_whole_words_and_joins_neighbours():
    assert differing("Use npm for installs", "Use yarn classic for installs") == [
        ["npm"],
        ["yarn classic"],
    ]


def test_marks_single_characters_where_there_are_no_spaces():
    assert differing("金额以分存储", "金额以元存储") == [["分"], ["元"]]


@given(st.text(), st.text())
def test_runs_join_to_the_texts(old, new):
    assert ["".join(text for text, _ in runs) for runs in word_diff(old, new)] == [old, new]


@pytest.mark.parametrize(
    ("old", "new", "merged"),
    [
        ("Retry webhooks", "Retry webhooks with backoff", "Retry webhooks with backoff"),
        ("Retry webhooks with backoff", "Retry webhooks", "Retry webhooks with backoff"),
        ("Retry webhooks", "Sign each payload", "Retry webhooks. Sign each payload"),
        ("Retry 3 times. Log failures.", "Retry 5 times", "Retry 5 times. Log failures."),
        ("Never push to main", "Push to forks", "Never push to main. Push to forks"),
        ("Never edit files", "Edit files in src", "Edit files in src"),
        ("Never log tokens", "Log when tokens expire", "Never log tokens. Log when tokens expire"),
        ("使用缓存。", "记录错误。", "使用缓存。记录错误。"),
        ("", "Use pnpm", "Use pnpm"),
    ],
)
def test_merged_text(old, new, merged):
    assert merged_text(old, new) == merged


@pytest.mark.parametrize(
    ("first", "second", "shared"),
    [
        (
            "Squash commits, and run the tests.",
            "Run a test; squash it.",
            ["Squash", "run", "tests"],
        ),
        ("Use the DB pool", "Use a database pool", ["DB pool"]),
        ("金额用整数保存", "不要用浮点数表示金额", ["金额"]),
    ],
)
def test_shared_words_are_marked_in_any_form_and_order(first, second, shared):
    runs, _ = shared_words(first, second)
    assert "".join(text for text, _ in runs) == first
    assert [text for text, is_shared in runs if is_shared] == shared


def test_two_clauses_the_other_way_round_are_close():
    stored = "Keep migrations reversible, and name each one after its table."
    entries = [Entry("a", stored, "convention", "t", ())]
    (verdict,) = Matcher(entries).match(["Name it after the table it alters; keep it reversible."])
    assert verdict.relation == "related"
