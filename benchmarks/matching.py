"""How well pairs of rules are judged, and how quick matching and search are on large stores."""

import gc
import random
import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import partial
from itertools import accumulate
from pathlib import Path
from statistics import median

from rapidfuzz import fuzz, process

from benchmarks.harness import Row, rules, seconds
from memcurator.language.words import stem
from memcurator.matching import Matcher, Search, compare, pairs
from memcurator.matching.clauses import read_rule, words_of
from memcurator.matching.search import searchable_words
from memcurator.matching.vocabulary import chunk_terms
from memcurator.model.memory import Entry

_FIRST_USE = """
import sys, time
from memcurator.model.draft import Verdict
from memcurator.model.memory import Entry
texts = sys.stdin.read().splitlines()
entries = [Entry(str(at), text, "convention", "t", ()) for at, text in enumerate(texts[10:])]
start = time.perf_counter()
from memcurator.matching import Matcher
Matcher(entries).match(texts[:10])
print(time.perf_counter() - start)
"""


def measure(scratch: Path, full: bool) -> Iterator[Row]:
    yield from _judgements()
    yield _first_use()
    yield _beside_a_scan(rules(10_000))
    yield from _search(rules(10_000))
    for count in (10_000, 100_000) if full else (10_000,):
        yield _pairs("varied", rules(count * 9 // 10) + _reworded(rules(count // 10)))
        yield _pairs("templated", _templated(count))


def _judgements() -> Iterator[Row]:
    """The pairs are model-written and model-labelled. Never tune the matcher on them."""
    table = Path(__file__).with_name("matching_pairs.tsv").read_text(encoding="utf-8")
    rows = [line.split("\t") for line in table.splitlines()]
    judged = [(label, compare(first, second)) for label, first, second in rows]
    for relation in ("conflict", "duplicate"):
        found = judged.count((relation, relation))
        labelled = sum(label == relation for label, _ in judged)
        false = sum(said == relation for _, said in judged) - found
        work = f"Find the {relation}s among {len(rows)} written pairs"
        yield Row(work, f"{found} of {labelled}, and {false} false")


def _first_use() -> Row:
    stored = rules(1_000)
    lines = "\n".join([*_reworded(stored[:5]), *rules(5, seed=1), *stored]).encode()
    command = [sys.executable, "-c", _FIRST_USE]
    took = median(float(subprocess.check_output(command, input=lines)) for _ in range(9))
    return _timed("Import, index 1,000 entries and match 10 texts", took)


def _beside_a_scan(texts: list[str]) -> Row:
    entries = [Entry(str(at), text, "convention", "t", ()) for at, text in enumerate(texts)]
    queries = _reworded(texts[:25]) + rules(25, seed=1)
    ours = seconds(_cold(lambda: Matcher(entries).match(queries)))
    scan = seconds(
        lambda: [process.extract(q, texts, scorer=fuzz.token_set_ratio, limit=3) for q in queries],
        3,
    )
    return Row(
        "Index 10,000 entries and match 50 texts",
        f"{ours:.2f} s, {ours / scan:.2f}× a token_set_ratio scan ({scan:.2f} s)",
        "≤ 0.5×",
        ours <= scan / 2,
    )


def _search(texts: list[str]) -> Iterator[Row]:
    yield _timed("Build a search of 10,000 texts", seconds(_cold(lambda: Search(texts))))
    changed = _reworded(texts[:10]) + texts[10:]
    yield _timed("Build it again with 10 changed", seconds(lambda: Search(changed)))
    search = Search(texts)
    query = "the modlue fails becuase " + texts[0].split()[-1]
    gc.collect()  # or one key is charged with clearing up after the rows above
    slowest = max(seconds(partial(search.find, typed), 1) for typed in accumulate(query))
    yield _timed("Slowest key of a misspelt search of 10,000 texts", slowest, 0.05)


def _pairs(kind: str, texts: list[str]) -> Row:
    took = seconds(_cold(lambda: list(pairs(texts))), 1)
    return _timed(f"Pairs among {len(texts):,} {kind} texts", took, 3 * (len(texts) == 10_000))


def _reworded(texts: list[str]) -> list[str]:
    return [text.replace(", so ", "; so ").replace(" the ", " ") for text in texts]


def _templated(count: int) -> list[str]:
    pick = random.Random(0).randrange
    return [
        f"Service {at} must retry uploads {pick(9)} times on port {pick(99)}" for at in range(count)
    ]


def _cold(work: Callable[[], object]) -> Callable[[], object]:
    def run() -> object:
        for cached in (stem, chunk_terms, words_of, read_rule, searchable_words):
            cached.cache_clear()
        return work()

    return run


def _timed(work: str, took: float, limit: float = 0) -> Row:
    measured = f"{took * 1000:,.0f} ms"
    return (
        Row(work, measured, f"≤ {limit * 1000:,.0f} ms", took <= limit)
        if limit
        else Row(work, measured)
    )
