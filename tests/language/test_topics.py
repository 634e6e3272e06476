import pytest

from memcurator.extraction.known_topics import KnownTopics
from memcurator.language.topics import category_for, coin_topic
from memcurator.model.draft import Candidate
from memcurator.model.memory import Entry, Source


@pytest.mark.parametrize(
    ("text", "category"),
    [
        ("Ledger rows are append only", "invariant"),
        ("Always use the GitHub CLI", "convention"),
        ("Wrap long lines, because the printer fails on them", "convention"),
        ("Keep explanations concise", "preference"),
        ("The importer silently skips blank rows", "pitfall"),
        ("We chose SQLite for its single file", "decision"),
        ("Tax rules live in the billing package", "module"),
    ],
)
def test_only_clear_phrases_give_a_category(text, category):
    assert category_for(text) == category


@pytest.mark.parametrize(
    ("text", "category", "files", "topic"),
    [
        ("Always use pnpm", "convention", (), "conventions/dependencies"),
        ("Store prices in cents", "correction", (), "corrections/money"),
        ("Send three reminders at most", "convention", (), "conventions/general"),
        ("Sort their names with `self.abs_key`", "convention", (), "conventions/general"),
        ("Safari drops third-party cookies", "external", (), "external/general"),
        ("Totals round early", "pitfall", ("src/billing/index.ts",), "pitfalls/billing"),
        ("It owns the cache", "module", ("app\\queue.py",), "modules/queue/caching"),
        ("常にテストを先に書く", "convention", (), "conventions/general"),
    ],
)
def test_coin_topic(text, category, files, topic):
    assert coin_topic(text, category, files) == topic


def stored(topic, text, *files):
    return {topic: [Entry("e1", text, "pitfall", topic, (Source("a note"),), files=files)]}


@pytest.mark.parametrize(
    ("topics", "topic"),
    [
        (stored("pitfalls/invoices", "Numbers have gaps"), "pitfalls/invoices"),
        (stored("pitfalls/tax", "Rates change in April", "billing.py"), "pitfalls/tax"),
        (stored("pitfalls/search", "Each line is indexed"), "pitfalls/totals"),
        (stored("decisions/invoices", "Numbers have gaps"), "pitfalls/totals"),
        (stored("global/pitfalls/invoices", "Numbers have gaps"), "pitfalls/totals"),
        ({}, "pitfalls/totals"),
    ],
)
def test_an_existing_topic_is_reused_only_where_it_fits(topics, topic):
    text = "Invoice totals are rounded per line"
    candidate = Candidate(text, "pitfall", "pitfalls/totals", files=("billing.py",))
    assert KnownTopics(topics).reuse(candidate) == topic


def test_a_named_topic_that_fits_beats_general():
    topics = stored("pitfalls/general", "Odd things") | stored("pitfalls/invoices", "No gaps")
    candidate = Candidate("Invoice totals round early", "pitfall", "pitfalls/general")
    assert KnownTopics(topics).reuse(candidate) == "pitfalls/invoices"
