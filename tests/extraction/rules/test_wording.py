import pytest

from memcurator.extraction.rules.wording import needs_rewording, worded


@pytest.mark.parametrize(
    ("said", "text"),
    [
        ("You're absolutely right — the queue is **not** ordered", "The queue is not ordered."),
        ("✅ `load` skips [hidden files](docs/a.md)", "`load` skips hidden files."),
        ("don't pass `**kwargs` to `a*b*c`", "Don't pass `**kwargs` to `a*b*c`."),
        ("*.log files are rotated nightly", "*.log files are rotated nightly."),
        ("npm hoists peer packages", "npm hoists peer packages."),
        ("iPhone builds need a profile", "iPhone builds need a profile."),
        ("Stop using globals", "Stop using globals."),
        ("does the cache expire?", "Does the cache expire?"),
    ],
)
def test_wording(said, text):
    assert worded(said) == text


@pytest.mark.parametrize(
    ("text", "leans"),
    [
        ("It drops the last row.", True),
        ("Always update it afterwards.", True),
        ("I skipped your review.", True),
        ("Does the cache expire?", True),
        ("The form isn't sending the token.", True),
        ("The importer now skips blank rows.", True),
        ("A build that warns must fail.", False),
        ("Check that every row has an owner.", False),
        ("Tests in this repo need Docker.", False),
        ("Add the column and backfill it later on.", False),
        ("Keep your answers short.", False),
        ("The user id must never be logged.", False),
        ("The parser drops the last row. It needs a final newline.", False),
    ],
)
def test_text_that_leans_on_the_conversation_is_flagged(text, leans):
    assert needs_rewording(text) is leans
