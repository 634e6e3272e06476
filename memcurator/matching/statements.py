"""Whether a line of a file already states a rule."""

from itertools import groupby

from memcurator.language.markdown import without_markup
from memcurator.language.sentences import sentences
from memcurator.matching import grammar
from memcurator.matching.alignment import Side, align
from memcurator.matching.clauses import Term, is_limiting_heading, read_rule, telling, weight
from memcurator.matching.relation import agree, compare, is_reversed
from memcurator.matching.vocabulary import terms
from memcurator.text import wording

_LEAST_SHARED = 0.5


def states(line: str, text: str) -> bool:
    """Whether a line of prose says all that the text does, and perhaps other things too."""
    line, text = without_markup(line), without_markup(text)
    if len(terms(text) & terms(line)) < max(_LEAST_SHARED * len(terms(text)), 1):
        return False
    if len(terms(text)) > 1 and wording(text) in map(wording, sentences(line)):
        return True
    relation = compare(text, line)
    if relation == "conflict" or read_rule(text).cut:
        return relation == "duplicate"
    rule, source = align(read_rule(text), read_rule(line))
    if relation == "duplicate" and not telling(_asked(rule.own + source.own)):
        return True
    asked = telling(_asked(rule.terms))
    if weight(asked) < 2 and not any(term.after in grammar.CHOOSERS for term in asked):
        return False  # one word is a subject, and no rule
    if _has_own_heading(rule) and _has_own_heading(source):
        return False
    if any(term.clause.kind == "label" and term.word.coined for term in rule.own):
        return False  # in "`make fmt`: formats the code", the heading is the point
    parts = (list(part) for _, part in groupby(asked, lambda term: term.clause.part))
    return bool(asked) and all(_is_stated(part, rule, source) for part in parts)


def _asked(found: list[Term]) -> list[Term]:
    """Without headings, reasons and examples."""
    return [term for term in found if term.clause.kind not in ("label", "aside")]


def _has_own_heading(side: Side) -> bool:
    return any(term.clause.kind == "label" for term in telling(side.own))


def _is_stated(part: list[Term], rule: Side, source: Side) -> bool:
    """Whether one part of the line has all these terms, in the same sense and as widely."""
    places = {twin.clause.part for term in part for twin in _asked(rule.twins.get(term, []))}
    for place in places:
        twins = {term: _twins_in(place, term, rule) for term in part}
        matched = _asked([twin for found in twins.values() for twin in found])
        if all(twins.values()) and matched and not _is_narrower(matched, source):
            return not is_reversed(twins)
    return False


def _twins_in(place: int, term: Term, rule: Side) -> list[Term]:
    return [
        twin
        for twin in rule.twins.get(term, ())
        if twin.clause.kind == "label" or (twin.clause.part == place and _says(twin, term))
    ]


def _says(twin: Term, term: Term) -> bool:
    """Whether the line means the word as the rule does, and does not merely mention it."""
    in_passing = twin.clause.bracketed and twin.affirmed and not term.clause.bracketed
    is_chosen = twin.named or twin.role != "plain" or twin.denied
    if in_passing or (term.after in grammar.CHOOSERS and not is_chosen):
        return False
    return twin.clause.kind != "aside" and agree(term, twin)


def _is_narrower(matched: list[Term], source: Side) -> bool:
    """Whether the line says it only of some things, in some places or on some condition."""
    if len(matched) > 1 and all(t.clause.kind == "contrast" and not t.named for t in matched):
        return True  # "name by intent, not by data type" does not rule out data types
    others = [term for term in telling(source.terms) if term not in matched]
    return any(_qualifies(term, matched) for term in others) or any(
        _limits(term, matched, source) for term in others if term in source.own
    )


def _qualifies(term: Term, matched: list[Term]) -> bool:
    """As "unit" does in "run unit tests", but not "tokens" in "never log tokens or passwords"."""
    clause = [each for each in matched if each.clause is term.clause]
    item = [each for each in clause if each.item == term.item]
    if not item:
        return False
    return not (item[-1].position < term.position < clause[-1].position and term.role == "plain")


def _limits(term: Term, matched: list[Term], source: Side) -> bool:
    clause, first = term.clause, matched[0]
    if clause.part < first.clause.part:
        return is_limiting_heading(term)
    if clause.part == first.clause.part + 1:  # "..., but not in CI"
        return clause.kind == "exception" or "but" in source.tokens
    if clause.part != first.clause.part or clause.kind == "aside":
        return False
    if any(each.clause is clause for each in matched):
        return term.role in ("subject", "scope", "place")
    is_opening = term.position < first.position and term.role in ("scope", "place")
    return is_opening or clause.kind in ("condition", "exception")
