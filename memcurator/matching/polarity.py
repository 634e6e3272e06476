"""Conflicts in which one rule denies what the other affirms."""

from collections.abc import Iterator
from itertools import product

from memcurator.matching.alignment import Side, telling, weight
from memcurator.matching.claims import Clause, Term, phrase
from memcurator.matching.clash import Clash
from memcurator.matching.grammar import CHOOSERS


def reversed_choices(a: Side, b: Side) -> Iterator[str]:
    """Each takes what the other turns down."""
    for ours, theirs in product(_turned_down(a), _turned_down(b)):
        whole = _is_head(a, ours) and _is_head(b, theirs)
        if whole and Clash(a, ours.clause.terms, b, theirs.clause.terms).is_real(0.4):
            yield f"they choose differently between {theirs.word.text} and {ours.word.text}"


def denials(a: Side, b: Side) -> Iterator[str]:
    """One says to do what the other says not to."""
    for side, other in ((a, b), (b, a)):
        for term in _turned_down(side):
            twin = next(twin for twin in side.twins[term] if twin.affirmed)
            denial = term.clause
            if not _is_head(side, term) or _is_excused(side, denial, other, twin.clause):
                continue
            contradicts = _rejects if denial.kind == "contrast" else _forbids
            if contradicts(side, term, other, twin):
                yield f"only one of them rules out “{phrase(denial.terms)}”"


def omissions(a: Side, b: Side) -> Iterator[str]:
    """One asks for something with what the other asks for it without."""
    if any(clause.negated for clause in (*a.clauses, *b.clauses)):
        return
    for side, other in ((a, b), (b, a)):
        for term, (twin, *_) in side.twins.items():
            opposed = term.after == "without" and twin.affirmed
            if opposed and Clash(side, [term], other, [twin]).is_real(0.8, context=2):
                yield f"one is with {term.word.text}, the other without"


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


def _is_excused(side: Side, denial: Clause, other: Side, statement: Clause) -> bool:
    """Whether the statement is an exception that the denial leaves room for."""
    for term in side.sentence(denial):
        for twin in side.twins.get(term, [])[:1]:
            if term.clause.kind == "exception" != twin.clause.kind:
                return True
            if term.clause.kind == "condition" and term.sense != twin.sense:
                return True
    ours, theirs = _conditions(side), _conditions(other)
    if ours and theirs and min(side.share(ours), other.share(theirs)) < 0.8:
        return True
    reserved = any(term.after == "only" for term in statement.terms)
    return reserved and any(term.role == "subject" for term in other.own)


def _conditions(side: Side) -> list[Term]:
    return [term for term in side.terms if term.clause.kind == "condition"]


def _rejects(side: Side, term: Term, other: Side, twin: Term) -> bool:
    """Whether the other text has what this one turns down, in place of what it takes."""
    stated = [stated for stated in side.sentence(term.clause) if stated.affirmed]
    if side.share(term.clause.terms) < 0.75 or side.share(stated) == 1:
        return False
    chosen = [own for own in side.own if own.affirmed and own.role == "value"]
    # A mere mention of the thing needs more in common than a choice of it.
    context = 1 if twin.after in CHOOSERS else 2 if twin.role == "value" or twin.named else 3
    return Clash(side, [*term.clause.terms, *chosen], other, [twin]).is_real(0.5, context=context)


def _forbids(side: Side, term: Term, other: Side, twin: Term) -> bool:
    """Whether the denial and the statement are of one and the same act."""
    denial, statement = term.clause, twin.clause
    echoed = _echoed(side, denial, statement)
    denied = echoed / weight(denial.terms)
    # What is ruled out everywhere is ruled out in any one place too.
    act = [each for each in statement.terms if each.role != "scope" or each in other.twins]
    stated = _echoed(other, statement, denial) / weight(act)
    absolute = all(clause.kind != "exception" for clause in side.clauses)
    broad = absolute and stated >= (0.4 if echoed >= 3 else 0.6)
    same_act = (denied >= 0.75 and broad) or (denied >= 0.5 and stated >= 0.8 and echoed > 1)
    return same_act and Clash(side, [term], other, [twin]).is_real(0.5)


def _echoed(side: Side, clause: Clause, counterpart: Clause) -> float:
    """The weight of the clause's terms that the other text has there, or in its label."""
    return weight(
        term
        for term in clause.terms
        for twin in side.twins.get(term, ())
        if twin.clause is counterpart or twin.clause.kind == "label"
    )
