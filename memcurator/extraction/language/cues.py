"""Find the classes of phrase that a sentence holds.

A class lists its phrases between commas. `a/b` is either word, `^` the start of the sentence and
`|` a pause or its end. The longest phrase wins, which keeps "never mind" from being a rule.
Phrases are looked up word by word, so the time is linear and there is little to compile.
"""

import re
from collections.abc import Iterator
from functools import cache
from itertools import product

from memcurator.extraction.language import english, others

Cues = frozenset[str]

CODE = "`"  # stands for a span of code, whose words say nothing about the sentence
_TOKEN = re.compile(r"`[^`]*`|\w+|[,;:(!—–]| - ")
_PAUSES = {*",;:(!—–", " - "}


def tokens(sentence: str) -> list[str]:
    """Its words in lower case and without apostrophes, with `|` for each pause."""
    found = _TOKEN.findall(sentence.lower().replace("'", "").replace("’", ""))
    return ["|" if word in _PAUSES else CODE if word[0] == CODE else word for word in found]


def cues_in(sentence: str) -> Cues:
    found = set(_phrase_classes(["^", *tokens(sentence), "|"]))
    if not sentence.isascii():
        found.update(name for fragment, name in _fragments() if fragment in sentence)
    return frozenset(found)


def _phrase_classes(words: list[str]) -> Iterator[str]:
    phrases, longest = _phrases()
    covered = 0
    for start, word in enumerate(words):
        for end in range(start + longest.get(word, 0), max(start, covered), -1):
            if classes := phrases.get(tuple(words[start:end])):
                yield from classes
                covered = end
                break


@cache
def _phrases() -> tuple[dict[tuple[str, ...], list[str]], dict[str, int]]:
    """The classes of each phrase, and the length of the longest phrase that each word opens."""
    phrases: dict[tuple[str, ...], list[str]] = {}
    for name, listed in (*english.PHRASES.items(), *others.PHRASES.items()):
        for pattern in listed.split(","):
            for phrase in product(*(word.split("/") for word in pattern.split())):
                phrases.setdefault(phrase, []).append(name)
    return phrases, {phrase[0]: len(phrase) for phrase in sorted(phrases, key=len)}


@cache
def _fragments() -> list[tuple[str, str]]:
    return [(part, name) for name, listed in others.FRAGMENTS.items() for part in listed.split()]
