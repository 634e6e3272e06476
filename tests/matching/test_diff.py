import pytest
from hypothesis import given
from hypothesis import strategies as st

from memcurator.matching import merged_text, word_diff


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
