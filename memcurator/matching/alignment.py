"""Two rules side by side: which terms of each the other also has."""

from collections.abc import Iterable
from itertools import pairwise, product

from rapidfuzz import process
from rapidfuzz.distance import OSA, Indel, LCSseq

from memcurator.language.index import index
from memcurator.language.words import fold
from memcurator.matching.clauses import Clause, Reading, Term, weight
from memcurator.matching.grammar import CHOOSERS
from memcurator.matching.vocabulary import stem

_SHORTEST_MISSPELT = 5
_LONGEST_SHORT_FORM = 6


class Side:
    """One rule, seen against another."""

    def __init__(self, rule: Reading) -> None:
        self.terms = rule.terms
        self.clauses = rule.clauses
        self.tokens = rule.tokens
        self.twins: dict[Term, list[Term]] = {}  # the other's terms that say the same
        self.own: list[Term] = []  # those with no twin

    def share(self, terms: Iterable[Term]) -> float:
        """How much of these terms, by weight, the other rule has."""
        listed = list(terms)
        return weight(term for term in listed if term in self.twins) / (weight(listed) or 1)

    def part(self, clause: Clause) -> list[Term]:
        """The terms from the stop before the clause to the next, without reasons and examples."""
        return [
            term
            for term in self.terms
            if term.clause.part == clause.part and term.clause.kind != "aside"
        ]

    def beside(self, term: Term, step: int) -> Term | None:
        position = term.position + step
        return self.terms[position] if 0 <= position < len(self.terms) else None

    def attached(self, term: Term) -> Term | None:
        """The next term, if nothing comes between the two."""
        following = self.beside(term, 1)
        return following if following and not following.after else None

    def in_place_of(self, ours: Term, other: "Side", theirs: Term) -> bool:
        """Whether the two terms have the same neighbour on one hand or the other."""
        return any(
            (near := self.beside(ours, step))
            and other.beside(theirs, step) in self.twins.get(near, ())
            for step in (-1, 1)
        )


def align(a: Reading, b: Reading) -> tuple[Side, Side]:
    ours, theirs = Side(a), Side(b)
    for side, other in ((ours, theirs), (theirs, ours)):
        by_key = index((term, [term.word.key]) for term in other.terms)
        side.twins = {term: by_key[term.word.key] for term in side.terms if term.word.key in by_key}
    for side, other in ((ours, theirs), (theirs, ours)):
        _join_respellings(side, other)
    for side in (ours, theirs):
        side.own = [term for term in side.terms if term not in side.twins]
    return ours, theirs


def _join_respellings(side: Side, other: Side) -> None:
    """Pair terms that differ by a slip, a space, a short form or how much of a path is given."""
    loose = [term for term in other.terms if term not in other.twins and not term.word.number]
    keys = [term.word.key for term in loose]
    unpaired = [term for term in side.terms if term not in side.twins] if loose else []
    found = [(term, loose[at]) for term in unpaired for at in _respellings(term, keys)]
    for first, second in pairwise(side.terms if loose else ()):
        if first not in side.twins or second not in side.twins:
            joined = stem(fold(first.word.text + second.word.text))
            found += product((first, second), (term for term in loose if term.word.key == joined))
    found += [pair for term in unpaired for pair in _spelt_out(term, other)]
    found += [
        (short, long)
        for short, long in product(unpaired, loose)
        if _abbreviates(short, long) and side.in_place_of(short, other, long)
    ]
    for term, twin in found:
        side.twins.setdefault(term, [twin])
        other.twins.setdefault(twin, [term])


def _respellings(term: Term, keys: list[str]) -> list[int]:
    key = term.word.key
    if term.word.path:
        return [at for at, other in enumerate(keys) if other.endswith(f"/{key}")]
    if len(key) < _SHORTEST_MISSPELT or term.named or not key.isalpha():
        return []
    near = process.extract(key, keys, scorer=OSA.distance, score_cutoff=1)
    return [at for other, _, at in near if _is_slip(key, other)]


def _spelt_out(term: Term, other: Side) -> list[tuple[Term, Term]]:
    """An acronym with each of the words whose initials it is."""
    letters = term.word.text.removesuffix("s")
    if len(letters) < 2 or not letters.isupper():
        return []
    initials = "".join(" " if own in other.twins else own.word.key[0] for own in other.terms)
    start = initials.find(letters.lower())
    words = other.terms[start : start + len(letters)] if start >= 0 else []
    return [(term, word) for word in words]


def _abbreviates(short: Term, long: Term) -> bool:
    """As "ctx" does "context" and "k8s" "kubernetes". One name is no short form of another."""
    letters, word = short.word.key, long.word.text.lower()
    if letters[0] != word[0] or not word.isalpha():
        return False
    if letters == f"{word[0]}{len(word) - 2}{word[-1]}":
        return True
    is_name = long.named or (long.after in CHOOSERS and short.chosen)
    brief = 2 < len(letters) <= min(_LONGEST_SHORT_FORM, len(word) - 3)
    clipped = word.startswith(letters) or not set(letters[1:]) & set("aeiou")
    return brief and clipped and not is_name and LCSseq.similarity(letters, word) == len(letters)


def _is_slip(key: str, other: str) -> bool:
    """A letter missed or two exchanged. A changed letter or opening makes another word."""
    exchanged = sorted(key) == sorted(other)
    return key[0] == other[0] and other.isalpha() and (exchanged or Indel.distance(key, other) == 1)
