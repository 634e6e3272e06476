"""Which entries a prompt or a tool call calls for. Most call for none.

A word that a prompt shares with an entry is evidence as far as chance would not explain it: the
rarer it is in talk about code and in the store, and the shorter both texts are.
docs/measurements.md gives the figures.
"""

import os
from collections.abc import Sequence

from memcurator.agents.context.index import EntryIndex, Indexed

RATES_FILE = os.path.join(os.path.dirname(__file__), "word_rates.txt")
UNLISTED_RATE = 3e-5
# The list is English, so a word in another script may be an everyday one.
OTHER_SCRIPT_RATE = 3e-4
STORE_SHARE = 0.1  # how much a word's rate in the store counts beside its rate in talk
STORE_PRIOR_TERMS = 1000  # so that a few entries cannot make a word look common
# Two texts on one subject share this much of their words, by the geometric mean of their lengths.
SHARED_BY_KIN = 0.25
# A larger store offers more chance matches, so the evidence must outweigh its size by this much.
ODDS, SMALLEST_STORE = 14, 50

PROMPT_HEAD, PROMPT_TAIL = 2400, 600  # the middle of a longer prompt is mostly pasted
POSTINGS_READ = 1500
SHORTLIST = 30
USUAL_KINSHIP = 0.01  # for the shortlist, which is drawn up before lengths are known
# A folder or a program that more entries cite than this is too broad to say which one is wanted.
MAX_CITING = 6

Match = tuple[Indexed, str]  # an entry, and why


def for_prompt(indexes: Sequence[EntryIndex], prompt: str) -> list[Match]:
    """Best first."""
    from memcurator.language.words import terms

    if len(prompt) > PROMPT_HEAD + PROMPT_TAIL:
        prompt = f"{prompt[:PROMPT_HEAD]} {prompt[-PROMPT_TAIL:]}"
    asked = dict.fromkeys(terms(prompt))
    counts = [index.counts(asked) for index in indexes]
    if not any(counts):
        return []
    rates = _rates(indexes, counts)
    needed = ODDS * max(sum(index.entry_count for index in indexes), SMALLEST_STORE)
    scored = [
        (_evidence(entry, rates, len(asked)), entry)
        for index, held in zip(indexes, counts, strict=True)
        for entry in _shortlist(index, held, rates)
    ]
    scored.sort(key=lambda pair: (pair[0], pair[1].number), reverse=True)
    return [
        (entry, f"shares words with the prompt: {', '.join(_shared(entry, rates))}")
        for evidence, entry in scored
        if evidence >= needed
    ]


def for_citations(indexes: Sequence[EntryIndex], keys: Sequence[str]) -> list[Match]:
    """The entries that cite these keys, in the keys' order and then the newest first."""
    counts = [index.counts(keys) for index in indexes]
    found: list[Match] = []
    for key in keys:
        for index, held in zip(indexes, counts, strict=True):
            is_broad = key.endswith("/") or "*" in key or not {" ", "/", "."} & set(key)
            if key in held and not (is_broad and held[key] > MAX_CITING):
                entries = reversed(index.entries(index.numbers(key)[-SHORTLIST:]))
                found += ((entry, f"cites `{key.partition(':')[2]}`") for entry in entries)
    return found


def _rates(indexes: Sequence[EntryIndex], counts: Sequence[dict[str, int]]) -> dict[str, float]:
    """How likely any one word of a text is to be each of the shared ones, by chance."""
    with open(RATES_FILE, encoding="utf-8") as file:
        listed = file.read().replace("\n", " \n")
    stored_terms = sum(index.term_count for index in indexes) + STORE_PRIOR_TERMS
    rates = {}
    for term in {term for held in counts for term in held}:
        usual = _rate_in_talk(term, listed)
        other_entries = sum(held.get(term, 0) for held in counts) - 1
        rates[term] = usual + STORE_SHARE * other_entries / stored_terms
    return rates


def _rate_in_talk(term: str, listed: str) -> float:
    """Below its heading, each line of the list has a rate per million and then its stems."""
    at = listed.find(f" {term} ", listed.index("\n"))
    if at < 0:
        return UNLISTED_RATE if term.isascii() else OTHER_SCRIPT_RATE
    line = listed.rindex("\n", 0, at) + 1
    return int(listed[line : listed.index(" ", line)]) / 1e6


def _shortlist(index: EntryIndex, counts: dict[str, int], rates: dict[str, float]) -> list[Indexed]:
    """Going by the rarest words, so that the work is bounded however large the store is."""
    scores: dict[int, float] = {}
    room = POSTINGS_READ
    for term in sorted(counts, key=lambda term: (rates[term], term)):
        if counts[term] <= room:
            room -= counts[term]
            odds = 1 + USUAL_KINSHIP / rates[term]
            for number in index.numbers(term):
                scores[number] = scores.get(number, 1) * odds
    return index.entries(sorted(scores, key=scores.__getitem__)[-SHORTLIST:])


def _evidence(entry: Indexed, rates: dict[str, float], prompt_terms: int) -> float:
    """How much likelier the shared words are between kin than by chance."""
    by_kinship = SHARED_BY_KIN / (prompt_terms * entry.term_count) ** 0.5
    odds = 1.0
    for term in _shared(entry, rates):
        odds *= 1 + by_kinship / rates[term]
    return odds


def _shared(entry: Indexed, rates: dict[str, float]) -> list[str]:
    return [key for key in entry.keys.split("\n") if key in rates]
