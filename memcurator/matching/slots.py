"""Conflicts in which two rules put different things in one place."""

from collections.abc import Iterator
from itertools import permutations, product

from memcurator.matching.alignment import Side, weight
from memcurator.matching.claims import Term, phrase
from memcurator.matching.clash import Clash
from memcurator.matching.grammar import LINKS
from memcurator.matching.vocabulary import ADJECTIVE_ENDINGS, NEGATIVE_PREFIXES, OPPOSITES
from memcurator.matching.words import has_unspaced, stem

_OPPOSITES = {pair for group in OPPOSITES for pair in permutations(map(stem, group), 2)}
_OF_VERSIONS = frozenset(map(stem, ("version", "required", "supported", "minimum")))
_LONGEST_VALUE = 3
_MOST_TRIED = 6  # every one is held against every other


def opposites(a: Side, b: Side) -> Iterator[str]:
    """One has a word, and the other its opposite."""
    for ours, theirs in product(a.own, b.own):
        if not (_are_opposite(ours, theirs) and ours.affirmed and theirs.affirmed):
            continue
        # As subjects or settings, opposites divide the world between two rules.
        dividing = {ours.role, theirs.role} <= {"subject", "scope"}
        if not dividing and Clash(a, [ours], b, [theirs]).is_real(0.55):
            yield _versus([ours], [theirs])


def _are_opposite(ours: Term, theirs: Term) -> bool:
    short, long = sorted((ours.word.key, theirs.word.key), key=len)
    prefixed = len(short) > 3 and long.removesuffix(short) in NEGATIVE_PREFIXES
    return prefixed or (short, long) in _OPPOSITES


def quantities(a: Side, b: Side) -> Iterator[str]:
    """They give different numbers for one thing."""
    for ours, theirs in product(_amounts(a), _amounts(b)):
        if ours.clause.negated != theirs.clause.negated:
            continue
        first, second = [ours, *_amounts(a)], [theirs, *_amounts(b)]
        unit, other_unit = a.attached(ours), b.attached(theirs)
        if unit and other_unit and _are_opposite(unit, other_unit):
            first.append(unit)
            second.append(other_unit)
        elif unit in a.twins and other_unit in b.twins and other_unit not in a.twins[unit]:
            continue  # they count different things
        if Clash(a, first, b, second).is_real(0.6 if _are_neighbours(a, ours, theirs) else 0.9):
            yield _versus([ours], [theirs])


def _amounts(side: Side) -> list[Term]:
    """Numbers that the other text lacks. One in the subject is a name, unless it is a version."""
    versioned = any(term.word.key in _OF_VERSIONS for term in side.terms)
    return [
        term
        for term in side.own
        if term.word.number and term.clause.kind != "aside"
        if term.role != "subject" or "." in term.word.key or (versioned and len(side.own) == 1)
    ][:_MOST_TRIED]


def _are_neighbours(side: Side, ours: Term, theirs: Term) -> bool:
    """Whether the two stand next to the same word."""
    return any(
        abs(twin.position - theirs.position) <= 2
        for step in (-2, -1, 1, 2)
        if (near := side.beside(ours, step)) and not near.word.number
        for twin in side.twins.get(near, ())
    )


def choices(a: Side, b: Side) -> Iterator[str]:
    """They fill one slot, which holds one thing, differently."""
    for ours, theirs in product(_values(a), _values(b)):
        if not (_could_stand_for(ours, theirs) and _could_stand_for(theirs, ours)):
            continue
        # The less they look like names, the likelier they are two words for one thing.
        names = sum(any(term.named for term in run) for run in (ours, theirs))
        if not names and not (_fills_slot(a, ours) and _fills_slot(b, theirs)):
            continue
        if Clash(a, ours, b, theirs).is_real(0.75, mutual=(0.85, 0.7, 0.45)[names]):
            yield _versus(ours, theirs)


def _could_stand_for(run: list[Term], other: list[Term]) -> bool:
    """Only a file's name replaces a path. Ordinary words count only where a value starts."""
    if any(term.word.path for term in other):
        return any(term.word.path for term in run) or all("." in term.word.text for term in run)
    return bool(run[0].after) or any(term.named for term in run)


def _values(side: Side) -> list[list[Term]]:
    """Short runs of this side's own terms, where the thing chosen is named."""
    subject = {term.word.key for term in side.own if term.role in ("subject", "scope")}
    runs: list[list[Term]] = []
    for term in side.own:
        if term.role == "value" and term.affirmed and not term.word.number:
            last = runs[-1][-1] if runs else None
            if last and last.position == term.position - 1 and last.clause is term.clause:
                runs[-1].append(term)
            else:
                runs.append([term])
    return [
        run
        for run in runs
        if 1 <= weight(run) <= _LONGEST_VALUE and not _is_one_of_many(side, run)
        if subject.isdisjoint(key for term in run for key in (term.word.key, *term.word.parts))
    ][:_MOST_TRIED]


def _is_one_of_many(side: Side, run: list[Term]) -> bool:
    """Whether it is an item of a list of names, or a member of a family: app-core, app-cli."""
    following = side.beside(run[-1], 1)
    listed = following in side.own and following.named and following.after in (",", "and")
    compound = run[0].word.compound
    kin = compound and any(
        term.word.compound == compound and twins[0].role == "value"
        for term, twins in side.twins.items()
    )
    return listed or kin or any(term.named and term.after in (",", "and") for term in run[1:])


def _fills_slot(side: Side, run: list[Term]) -> bool:
    """Whether it is one word with no other attached: "tabs", but not "clear" in "clear names"."""
    first = run[0]
    # A thing can have many qualities: "secrets are encrypted", "secrets are rotated".
    if first.after in LINKS and (
        first.after != "is" or first.word.text.endswith(ADJECTIVE_ENDINGS)
    ):
        return False
    alone = has_unspaced(first.word.key) or not side.attached(run[-1])
    return alone and len({term.word.text for term in run}) == 1


def _versus(ours: list[Term], theirs: list[Term]) -> str:
    return f"one says {phrase(ours)}, the other {phrase(theirs)}"
