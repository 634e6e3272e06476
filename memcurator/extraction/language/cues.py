"""Find the classes of phrase that a sentence holds.

A class lists its phrases between commas. `a/b` is either word, `^` the start of the sentence and
`|` a pause or its end. An idiom hides the phrases that it overlaps: "never mind" is no rule.
Phrases are looked up word by word, so the time is linear and there is little to compile.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import chain, product

from memcurator.extraction.language import english, others
from memcurator.extraction.language.terms import is_unspaced, spelled_plainly

Cues = frozenset[str]

_TOKEN = re.compile(r"`[^`]*`|\w+|[,;:(!—–]| - ")
_PAUSES = {*",;:(!—–", " - "}
_CODE = "`"  # stands for a span of code, whose words say nothing about the sentence


def tokens(sentence: str) -> list[str]:
    """Its words in lower case and without apostrophes, with `|` for each pause."""
    found = _TOKEN.findall(spelled_plainly(sentence))
    return ["|" if word in _PAUSES else _CODE if word[0] == _CODE else word for word in found]


def cues_in(sentence: str) -> Cues:
    phrases = list(_phrases_in(["^", *tokens(sentence), "|"]))
    found = {name for _, classes in phrases for name in classes}
    if "idiom" in found:
        found = _beside_idioms(phrases)
    if is_unspaced(sentence):
        found.update(name for fragment, name in _fragments() if fragment in sentence)
    return frozenset(found)


def _beside_idioms(phrases: list[tuple[range, list[str]]]) -> set[str]:
    hidden = {place for places, classes in phrases if "idiom" in classes for place in places}
    kept = (found for places, found in phrases if "idiom" in found or hidden.isdisjoint(places))
    return set(chain.from_iterable(kept))


def _phrases_in(words: list[str]) -> Iterator[tuple[range, list[str]]]:
    phrases = _phrases()
    for start, phrase in enumerate(words):
        end = start + 1
        while (classes := phrases.get(phrase)) is not None:
            if classes:
                yield range(start, end), classes
            if end == len(words):
                break
            phrase, end = f"{phrase} {words[end]}", end + 1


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
