"""The ways in which one rule contradicts another. Each test yields its reasons."""

from collections.abc import Iterator
from itertools import combinations, product

from memcurator.matching.alignment import Side, telling, weight
from memcurator.matching.claims import Clause, Term
from memcurator.matching.subject import Clash
from memcurator.matching.vocabulary import NEGATIVE_PREFIXES, OPPOSITES
from memcurator.matching.words import stem

_OPPOSITES = {(stem(a), stem(b)) for group in OPPOSITES for a, b in product(group, group) if a != b}
_DIRECTED = ("to", "from", "into", "than", "on")
_LIST_GLUE = ("and", "or", ",", "und", "oder")
_LONGEST_VALUE = 3


def contradiction(a: Side, b: Side) -> str:
    """Why the two cannot both hold, in a few words, or nothing."""
    for test in (_reversed_choice, _denial, _order, _opposites, _quantities, _choices, _exchange):
        for reason in test(a, b):
            return reason
    return ""


def _reversed_choice(a: Side, b: Side) -> Iterator[str]:
    """Each takes what the other turns down."""
    for ours, theirs in product(_turned_down(a), _turned_down(b)):
        whole = _is_head(a, ours) and _is_head(b, theirs)
        if whole and Clash(a, ours.clause.terms, b, theirs.clause.terms).is_real(0.4):
            yield f"they choose differently between {theirs.word.text} and {ours.word.text}"


def _turned_down(side: Side) -> list[Term]:
    """The terms that this side only ever denies, and the other only affirms."""
    affirmed = {term.word.key for term in side.terms if term.affirmed}
    return [
        term
        for term in telling(side.twins)
        if term.denied and term.word.key not in affirmed
        if any(twin.affirmed for twin in side.twins[term])
        if not any(twin.denied for twin in side.twins[term])
    ]


def _is_head(side: Side, term: Term) -> bool:
    """Whether the other text has what is denied, and not merely where or of what it is denied."""
    before = [other for other in telling(term.clause.terms) if other.position < term.position]
    return all(other in side.twins or other.role == "subject" for other in before)


def _denial(a: Side, b: Side) -> Iterator[str]:
    """One says to do what the other says not to."""
    for side, other in ((a, b), (b, a)):
        for term in _turned_down(side):
            twin = next(twin for twin in side.twins[term] if twin.affirmed)
            denial = term.clause
            if not _is_head(side, term) or _is_excused(side, denial, other, twin.clause):
                continue
            if denial.kind == "contrast":
                chosen = [own for own in side.own if own.affirmed and own.role == "value"]
                clash = Clash(side, [*denial.terms, *chosen], other, [twin])
                real = _rejects(side, denial) and clash.is_real(0.5, 1 if twin.role == "value" else 2)
            else:
                clash = Clash(side, [term], other, [twin])
                real = _forbids(side, denial, other, twin.clause) and clash.is_real(0.5)
            if real:
                yield f"only one of them rules out “{_phrase(denial.terms)}”"


def _is_excused(side: Side, denial: Clause, other: Side, statement: Clause) -> bool:
    """Whether the statement is an exception that the denial leaves room for."""
    for term in side.sentence(denial):
        for twin in side.twins.get(term, [])[:1]:
            if term.clause.kind == "exception" != twin.clause.kind:
                return True
            if term.clause.kind == "condition" and term.sense != twin.sense:
                return True
    reserved = any(term.after == "only" for term in statement.terms)
    return reserved and any(term.role == "subject" for term in other.own)


def _rejects(side: Side, contrast: Clause) -> bool:
    """Whether the other text has what this one turns down, in place of what it takes."""
    chosen = [term for term in side.sentence(contrast) if term.affirmed]
    return side.share(contrast.terms) >= 0.6 and side.share(chosen) < 1


def _forbids(side: Side, denial: Clause, other: Side, statement: Clause) -> bool:
    """Whether the denial and the statement are of one and the same act."""
    denied = _echoed(side, denial, statement) / weight(denial.terms)
    stated = _echoed(other, statement, denial) / weight(statement.terms)
    return (denied >= 0.75 and stated >= 0.4) or (stated >= 0.8 and denied >= 0.3)


def _echoed(side: Side, clause: Clause, counterpart: Clause) -> float:
    """The weight of the clause's terms that the other text has there, or in its label."""
    return weight(
        term
        for term in clause.terms
        for twin in side.twins.get(term, ())
        if twin.clause is counterpart or twin.clause.kind == "label"
    )


def _order(a: Side, b: Side) -> Iterator[str]:
    """What comes first in one comes last in the other."""
    if not any(clause.time for clause in a.clauses):
        return
    single = [
        (term, twins[0]) for term, twins in a.twins.items() if len(twins + b.twins[twins[0]]) == 2
    ]
    for (first, first_twin), (second, second_twin) in combinations(single, 2):
        ours = first.clause.time - second.clause.time
        theirs = first_twin.clause.time - second_twin.clause.time
        same_force = (first.denied or second.denied) == (first_twin.denied or second_twin.denied)
        if ours * theirs < 0 and same_force and Clash(a, [first], b, [first_twin]).is_real(0.8):
            yield f"they put {first.word.text} and {second.word.text} in opposite orders"


def _opposites(a: Side, b: Side) -> Iterator[str]:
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


def _quantities(a: Side, b: Side) -> Iterator[str]:
    """They give different numbers for one thing."""
    for ours, theirs in product(_amounts(a), _amounts(b)):
        if ours.clause.negated != theirs.clause.negated or not _are_neighbours(a, ours, theirs):
            continue
        first, second = [ours, *_amounts(a)], [theirs, *_amounts(b)]
        unit, other_unit = a.beside(ours, 1), b.beside(theirs, 1)
        if unit and other_unit and _are_opposite(unit, other_unit):
            first.append(unit)
            second.append(other_unit)
        if Clash(a, first, b, second).is_real(0.6):
            yield _versus([ours], [theirs])


def _amounts(side: Side) -> list[Term]:
    """Numbers that the other text lacks. One in the subject is a name: "step 2", "node 17"."""
    return [
        term
        for term in side.own
        if term.word.number and term.role != "subject" and term.clause.kind != "aside"
    ]


def _are_neighbours(side: Side, ours: Term, theirs: Term) -> bool:
    """Whether the two stand next to the same word."""
    return any(
        abs(twin.position - theirs.position) <= 2
        for step in (-2, -1, 1, 2)
        if (near := side.beside(ours, step)) and not near.word.number
        for twin in side.twins.get(near, ())
    )


def _choices(a: Side, b: Side) -> Iterator[str]:
    """They fill one slot, which holds one thing, differently."""
    for ours, theirs in product(_values(a), _values(b)):
        if any(term.word.path for term in ours) != any(term.word.path for term in theirs):
            continue
        named = [any(term.named for term in run) for run in (ours, theirs)]
        bare = _fills_slot(a, ours) and _fills_slot(b, theirs)
        clash = Clash(a, ours, b, theirs)
        if clash.is_real(0.75) if all(named) else (any(named) or bare) and clash.is_exact():
            yield _versus(ours, theirs)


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
        if 1 <= weight(run) <= _LONGEST_VALUE
        if subject.isdisjoint(key for term in run for key in (term.word.key, *term.word.parts))
    ]


def _fills_slot(side: Side, run: list[Term]) -> bool:
    """Whether it is one word with no other attached: "tabs", but not "clear" in "clear names"."""
    following = side.beside(run[-1], 1)
    return len(run) == 1 and bool(run[0].after) and (not following or bool(following.after))


def _exchange(a: Side, b: Side) -> Iterator[str]:
    """The same words, with two that are not items of a list in each other's places."""
    if a.own or b.own or len(a.terms) != len(b.terms):
        return
    moved = [(x, y) for x, y in zip(a.terms, b.terms, strict=True) if y not in a.twins[x]]
    if len(moved) != 2 or any(x.after != y.after for x, y in moved[1:]):
        return
    (first, _), (second, _) = moved
    between = a.terms[first.position + 1 : second.position + 1]
    apart = len(between) > 1 and second.after not in _LIST_GLUE
    if second.after in _DIRECTED or apart:
        yield f"{first.word.text} and {second.word.text} have changed places"


def _phrase(terms: list[Term]) -> str:
    return " ".join(dict.fromkeys(term.word.text for term in terms))


def _versus(ours: list[Term], theirs: list[Term]) -> str:
    return f"one says {_phrase(ours)}, the other {_phrase(theirs)}"
