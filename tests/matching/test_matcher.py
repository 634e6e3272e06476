import pytest

from memcurator.matching import Matcher
from memcurator.model.memory import Entry

STORE = [
    "Use pnpm, not npm",
    "Retry webhooks with backoff",
    "Invoices are numbered by fiscal year",
    "Never delete a published migration",
    "Publish the widget to npm on each release",
    "订单金额以分为单位存储",
]


def matcher(texts=STORE, embedder=None):
    entries = [Entry(f"e{at}", text, "convention", "c/t", ()) for at, text in enumerate(texts)]
    return Matcher(entries, embedder)


@pytest.mark.parametrize(
    ("text", "relation", "nearest"),
    [
        ("use pnpm, not npm.", "duplicate", "e0"),
        ("Use npm, not pnpm", "conflict", "e0"),
        ("Retry webhooks 5 times with backoff", "related", "e1"),
        ("Do not remove published migrations", "duplicate", "e3"),
        ("invocie numbering", "related", "e2"),
        ("订单金额不要以分为单位存储", "conflict", "e5"),
    ],
)
def test_the_verdict_is_that_of_the_nearest_entry(text, relation, nearest):
    [verdict] = matcher().match([text])
    assert (verdict.text, verdict.relation, verdict.matches[0].id) == (text, relation, nearest)
    scores = [match.score for match in verdict.matches]
    assert scores == sorted(scores, reverse=True)
    assert 0 <= scores[-1] <= scores[0] <= 1


@pytest.mark.parametrize("text", ["Charts need a legend", "", "???"])
def test_a_new_text_still_gets_three_weak_matches(text):
    [verdict] = matcher().match([text])
    assert [verdict.relation, *(match.relation for match in verdict.matches)] == ["new"] * 4


def test_an_empty_store_matches_nothing():
    [verdict] = matcher([]).match(["Use pnpm"])
    assert (verdict.relation, verdict.matches) == ("new", ())


def test_a_store_of_one_still_tells_the_relations_apart():
    texts = ["Use npm, not pnpm", "Use pnpm instead of npm", "Cache the pnpm store", "Tag releases"]
    verdicts = matcher(STORE[:1]).match(texts)
    assert [v.relation for v in verdicts] == ["conflict", "duplicate", "related", "new"]


def test_the_repeat_comes_before_its_opposite():
    [verdict] = matcher(["Use npm, not pnpm", "Use pnpm, not npm"]).match(["Use pnpm, never npm"])
    assert [(m.id, m.relation) for m in verdict.matches] == [
        ("e1", "duplicate"),
        ("e0", "conflict"),
    ]


def test_an_exact_repeat_is_found_among_many_of_one_frame():
    texts = [f"Shard {a} replicates to shard {b}" for a in range(40) for b in range(40)]
    [verdict] = matcher(texts).match(["shard 7 replicates to shard 31."])
    assert (verdict.matches[0].text, verdict.matches[0].score) == (texts[7 * 40 + 31], 1)


def test_a_page_is_not_a_duplicate_on_the_strength_of_its_opening():
    opening = " ".join(f"word{number}" for number in range(400))
    [verdict] = matcher([f"{opening} always"]).match([f"{opening} never deploy"])
    assert verdict.relation == "related"


class SureOf:
    """An embedder to which one stored text means the same as anything."""

    def __init__(self, text):
        self.text = text

    def similarities(self, queries, texts):
        return [[0.99 if text == self.text else 0.0 for text in texts] for _ in queries]


def test_meaning_finds_a_paraphrase_but_never_calls_it_a_duplicate():
    [verdict] = matcher(embedder=SureOf(STORE[1])).match(["Wait longer between callback attempts"])
    assert (verdict.relation, verdict.matches[0].id) == ("related", "e1")


def test_meaning_does_not_hide_a_conflict():
    [verdict] = matcher(embedder=SureOf(STORE[0])).match(["Use npm, not pnpm"])
    assert verdict.relation == "conflict"
