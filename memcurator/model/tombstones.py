"""Recognise a forgotten text without keeping it: only salted hashes of it are left."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate

from msgspec import Struct

from memcurator.text import caseless, fingerprint, key_like

Span = tuple[int, int]

MIN_LETTERS = 16  # a shorter text is known only as a whole clause, as it is part of too many others
_MAX_CLAUSES = 4
# Patterns are compiled when first used: most stores have forgotten nothing.
_CLAUSE = r"\S(?:[^\n.!?:;。]|[.!?:;。](?! ))*[.!?:;。]?"
# Where no space parts the words, as in Thai or Chinese, each character may begin one.
WORD = r"[^\W_\u0e00-\u0eff\u3040-\u9fff]+|[^\W_]"


class Tombstone(Struct, frozen=True, omit_defaults=True):
    """All that is kept of a forgotten text."""

    salt: str
    hash: str
    # Its letters and digits alone, by which it is found in mid-sentence and through any markup.
    letter_count: int = 0
    letter_hash: str = ""

    @classmethod
    def of(cls, text: str, salt: str) -> "Tombstone":
        whole = fingerprint(salt, caseless(text))
        letters = "".join(map(caseless, re.findall(WORD, text)))
        if len(letters) < MIN_LETTERS:
            return cls(salt, whole)
        return cls(salt, whole, len(letters), fingerprint(salt, letters))

    def is_of(self, text: str) -> bool:
        return self.hash == fingerprint(self.salt, caseless(text))


def forgotten_spans(text: str, tombstones: Sequence[Tombstone]) -> list[Span]:
    """Where the text repeats a forgotten one, in order, and with overlaps joined."""
    if not tombstones:
        return []
    found = [
        (start, end)
        for start, end in _keys_and_clauses(text)
        if any(each.is_of(text[start:end]) for each in tombstones)
    ]
    joined: list[Span] = []
    for start, end in sorted((*found, *_runs_of_words(text, tombstones))):
        if joined and start <= joined[-1][1]:
            start, end = joined[-1][0], max(end, joined.pop()[1])
        joined.append((start, end))
    return joined


def _keys_and_clauses(text: str) -> Iterator[Span]:
    yield 0, len(text)
    for key in set(key_like(text)):
        yield from (found.span() for found in re.finditer(key, text))
    clauses = list(re.finditer(_CLAUSE, text))
    for at, first in enumerate(clauses):
        yield from ((first.start(), last.end()) for last in clauses[at : at + _MAX_CLAUSES])


def _runs_of_words(text: str, tombstones: Sequence[Tombstone]) -> Iterator[Span]:
    words = list(re.finditer(WORD, text))
    spelled = [caseless(word[0]) for word in words]
    letters = "".join(spelled)
    word_at = {offset: at for at, offset in enumerate(accumulate(map(len, spelled), initial=0))}
    for each in filter(lambda each: each.letter_count, tombstones):
        for start, first in word_at.items():
            end = start + each.letter_count
            if end in word_at and fingerprint(each.salt, letters[start:end]) == each.letter_hash:
                yield words[first].start(), words[word_at[end] - 1].end()
