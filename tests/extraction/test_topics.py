import pytest

from memcurator.extraction.topics import coin_topic, guess_category, reuse_topic
from memcurator.model.draft import Candidate
from memcurator.model.memory import Entry, Source


@pytest.mark.parametrize(
    ("text", "category"),
    [
        ("Ledger rows are append only", "invariant"),
        ("Always use the GitHub CLI", "convention"),
        ("No, round half to even", "correction"),
        ("Keep explanations concise", "preference"),
        ("The importer silently skips blank rows", "pitfall"),
        ("We chose SQLite for its single file", "decision"),
        ("Tax rules live in the billing package", "module"),
        ("Postgres truncates names at 63 bytes", "external"),
    ],
)
def test_guess_category(text, category):
    assert guess_category(text) == category


@pytest.mark.parametrize(
    ("text", "category", "files", "topic"),
    [
        ("Always use pnpm", "convention", (), "conventions/dependencies"),
        ("Store prices in cents", "correction", (), "corrections/money"),
        ("Send three reminders at most", "convention", (), "conventions/reminders"),
        ("Sort their names with `self.abs_key`", "convention", (), "conventions/general"),
        ("Safari drops third-party cookies", "external", (), "external/safari"),
        ("Totals round early", "pitfall", ("src/billing/index.ts",), "pitfalls/billing"),
        ("It owns the cache", "module", ("app\\queue.py",), "modules/queue/caching"),
        ("常にテストを先に書く", "convention", (), "conventions/general"),
    ],
)
def test_coin_topic(text, category, files, topic):
    assert coin_topic(text, category, files) == topic


def test_a_word_that_recurs_in_the_session_names_the_topic():
    text = "The nightly sweep drops every voucher"
    assert coin_topic(text, "pitfall", mentions={"voucher": 9, "sweep": 1}) == "pitfalls/voucher"


def stored(topic, text, *files):
    return {topic: [Entry("e1", text, "pitfall", topic, (Source("a note"),), files=files)]}


@pytest.mark.parametrize(
    ("topics", "topic"),
    [
        (stored("pitfalls/invoices", "Numbers have gaps"), "pitfalls/invoices"),
        (stored("pitfalls/money", "Totals are rounded on each line"), "pitfalls/money"),
        (stored("pitfalls/tax", "Rates change in April", "billing.py"), "pitfalls/tax"),
        (stored("pitfalls/search", "Each line is indexed"), "pitfalls/totals"),
        (stored("decisions/invoices", "Numbers have gaps"), "pitfalls/invoices"),
        (stored("global/pitfalls/invoices", "Numbers have gaps"), "pitfalls/totals"),
        ({}, "pitfalls/totals"),
    ],
)
def test_an_existing_topic_is_reused_only_where_it_fits(topics, topic):
    text = "Invoice totals are rounded per line"
    candidate = Candidate(text, "pitfall", "pitfalls/totals", files=("billing.py",))
    assert reuse_topic(candidate, topics) == topic


def test_a_name_from_another_category_does_not_replace_one_that_a_model_chose():
    candidate = Candidate("Invoice totals round early", "pitfall", "pitfalls/tax", origin="model")
    assert reuse_topic(candidate, stored("decisions/invoices", "No gaps")) == "pitfalls/tax"
