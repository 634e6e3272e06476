import pytest

from memcurator.extraction.rules.sentences import sentences
from memcurator.extraction.rules.standalone import needs_rewording
from memcurator.extraction.rules.wording import finished, plain


@pytest.mark.parametrize(
    ("said", "worded"),
    [
        ("You're absolutely right — the queue is **not** ordered", "The queue is not ordered."),
        ("✅ **Issue 2**: The lock is per process.", "The lock is per process."),
        ("`load` (line 40) skips [hidden files](docs/a.md).", "`load` skips hidden files."),
        ("I think you should not mock the clock, right?", "Don't mock the clock."),
        ("dont pass `**kwargs` to `a*b*c`", "Don't pass `**kwargs` to `a*b*c`."),
        ("*.log files are rotated nightly", "*.log files are rotated nightly."),
        ("npm hoists peer packages", "npm hoists peer packages."),
        ("iPhone builds need a profile", "iPhone builds need a profile."),
        ("The logs confirm that the pool leaks.", "The pool leaks."),
        ("floats drift, can we store cents?", "Floats drift; store cents."),
        ("we need something else, can we store cents?", "Store cents."),
        ("One thing to watch: the cron runs in UTC.", "The cron runs in UTC."),
        ("The test fails because the clock is frozen.", "The clock is frozen."),
        ("sort by date (I assume that is cheap?)", "Sort by date."),
        ("Stop using globals", "Stop using globals."),
        ("does the cache expire?", "Does the cache expire?"),
    ],
)
def test_wording(said, worded):
    assert finished(plain(said)) == worded


@pytest.mark.parametrize(
    ("text", "leans"),
    [
        ("It drops the last row.", True),
        ("Always update it afterwards.", True),
        ("I skipped your review.", True),
        ("The problem is in the parser.", True),
        ("Does the cache expire?", True),
        ("Move that helper into the shared package.", True),
        ("The kernel caps the value of that setting.", True),
        ("Don't really fix it, just look.", True),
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


@pytest.mark.parametrize(
    ("text", "hurried"),
    [
        ("We print a banner, it's too loud.", True),
        ("The limit is probably ten.", True),
        ("Don't use moment, it's deprecated.", False),
        ("Never hard-code a port, it's too risky.", False),
    ],
)
def test_a_persons_grumble_or_guess_is_flagged(text, hurried):
    assert needs_rewording(text, typed=True) is hurried


def test_sentences_leave_out_what_is_not_prose():
    text = (
        "## Notes\n"
        "Error handling uses `a. b`, e.g. in v1.2. Second one!\n"
        "```\nAlways in code.\n```\n"
        "<thinking>\nNever said aloud.\n</thinking>\n"
        "| a table | row |\n"
        "> someone else's words\n"
        "TypeError: never mind this\n"
        "  1. The pool is shared, so I'll add a lock.\n"
        "最初の文。次の文。"
    )
    spans = list(sentences(text))
    assert [span.text for span in spans] == [
        "Error handling uses `a. b`, e.g. in v1.2.",
        "Second one!",
        "The pool is shared,",
        "so I'll add a lock.",
        "最初の文。",
        "次の文。",
    ]
    assert all(text.startswith(span.text, span.start) for span in spans)
