"""Find the classes of phrase that a sentence holds.

A class lists its phrases between commas. `a/b` is either word, `^` the start of the sentence and
`|` a pause or its end. An idiom hides the phrases that it overlaps: "never mind" is no rule.
Phrases are looked up word by word, so the time is linear and there is little to compile.
"""

import re
from collections import defaultdict
from functools import cache, lru_cache
from itertools import chain, compress, count, product

from memcurator.extraction.language import english, others
from memcurator.extraction.language.terms import is_unspaced, spelled_plainly

Cues = frozenset[str]
_Found = dict[range, list[str]]  # the classes of the phrase at each run of words

_TOKEN = re.compile(r"`[^`]*`|\w+|[,;:(!—–]| - ")
_ONE_INSTANCE = re.compile(r"://|/Users/|/home/|#\d| PR\b|[ `(/][0-9a-f]{7,40}\b")
_PAUSES = {*",;:(!—–", " - "}
PAUSE = "|"
CODE = "`"  # stands for a span of code, whose words say nothing about the sentence


def tokens(sentence: str) -> list[str]:
    """Its words in lower case and without apostrophes, with `|` for each pause."""
    found = _TOKEN.findall(spelled_plainly(sentence))
    return [PAUSE if word in _PAUSES else CODE if word[0] == CODE else word for word in found]


@lru_cache(maxsize=2048)
def cues_in(sentence: str) -> Cues:
    phrases = _phrases_in(["^", *tokens(sentence), PAUSE])
    found = set(chain.from_iterable(phrases.values()))
    if "idiom" in found:
        found = _beside_idioms(phrases)
    if _ONE_INSTANCE.search(sentence):
        found.add("one_instance")
    if is_unspaced(sentence):
        found.update(name for fragment, name in _fragments() if fragment in sentence)
    return frozenset(found)


def _beside_idioms(phrases: _Found) -> set[str]:
    hidden = {
        place for places, classes in phrases.items() if "idiom" in classes for place in places
    }
    return {
        name
        for places, classes in phrases.items()
        if "idiom" in classes or hidden.isdisjoint(places)
        for name in classes
    }


def _phrases_in(words: list[str]) -> _Found:
    known, found = _phrases(), {}
    for start in compress(count(), map(known.__contains__, words)):
        phrase, end = words[start], start + 1
        while (classes := known.get(phrase)) is not None:
            if classes:
                found[range(start, end)] = classes
            if end == len(words):
                break
            phrase, end = f"{phrase} {words[end]}", end + 1
    return found


@cache
def _phrases() -> dict[str, list[str]]:
    """The classes of each phrase. The opening words of a phrase are listed too, with none."""
    phrases: dict[str, list[str]] = defaultdict(list)
    for name, listed in (*english.PHRASES.items(), *others.PHRASES.items()):
        for pattern in listed.split(","):
            choices = [word.split("/") for word in pattern.split()]
            for length in range(1, len(choices)):
                for opening in product(*choices[:length]):
                    phrases.setdefault(" ".join(opening), [])
            for phrase in product(*choices):
                phrases[" ".join(phrase)].append(name)
    return phrases


@cache
def _fragments() -> list[tuple[str, str]]:
    return [(part, name) for name, listed in others.FRAGMENTS.items() for part in listed.split()]
