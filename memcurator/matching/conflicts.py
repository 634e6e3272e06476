"""Whether two short rules clash: they say the same but for one thing, and that one thing differs.

Each kind of conflict finds a pair of terms at odds, then asks whether the words around them match.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations, permutations, product
from typing import NamedTuple

from memcurator.language.words import fold, has_unspaced
from memcurator.matching import grammar, vocabulary
from memcurator.matching.alignment import Side
from memcurator.matching.clauses import Term, is_limiting_heading, telling, weight
from memcurator.matching.vocabulary import NEGATIVE_PREFIXES, stem, stems

_LONGEST_RULE = 26  # in terms; a longer text is a note, and has too many ways to be misread
_LONGEST_VALUE = 3

_OPPOSITES = {pair for group in vocabulary.OPPOSITES for pair in permutations(map(stem, group), 2)}
_OPPOSITE_VERBS = {
    pair for group in vocabulary.OPPOSITE_VERBS for pair in permutations(map(stem, group), 2)
}
_MONTHS = stems("""
    january february march april june july august september october november december
    jan feb mar apr jun jul aug sep sept oct nov dec pm
""")
# A number after one of these names something, and measures nothing: "step 2", "exit code 1".
_NUMBERED = _MONTHS | stems("""
    number id line step stage phase part section rule item entry note lesson fact case option
    example issue ticket task request migration status code error exit http
""")
_OUTCOMES = stems("passed failed complete")
# A thing has one home, though it may be added to, logged in or run on many.
_HOUSING = stems("live go belong keep store put place define locate host deploy write listen")
_BOUNDS = stems("maximum minimum")
_ABOUT_STATUS = stems("status http return respond response reply answer error fail")
_ABOUT_VERSIONS = stems("version required supported minimum")


def conflict(a: Side, b: Side) -> str:
    """Why the two cannot both hold, or nothing."""
    if not (_is_short_rule(a) and _is_short_rule(b)):
        return ""
    kinds = (_reversed_choices, _denials, _omissions, _reversed_steps)
    for kind in (*kinds, _opposites, _quantities, _choices, _exchanges):
        if reason := next(kind(a, b), ""):
            return reason
    return ""


def _is_short_rule(side: Side) -> bool:
    """Not a long note, a question, or a piece of a sentence."""
    is_whole = all(clause.terms for clause in side.clauses)  # unlike "skip it if they do not"
    return len(side.terms) <= _LONGEST_RULE and is_whole and "?" not in side.tokens


def _is_report(side: Side, term: Term) -> bool:
    """Whether it tells what happened once: "ran 12 tests", "40 passed", "coverage was 60%"."""
    part = side.part(term.clause)
    opens_in_past = part[0].role == "plain" and _is_past(part[0].word.text.lower())
    following = side.terms[term.position + 1 : term.position + 3]
    is_outcome = any(each.word.key in _OUTCOMES and not each.after for each in following)
    return opens_in_past or is_outcome or not side.tokens.isdisjoint(("was", "were", "still"))


def _is_past(word: str) -> bool:
    return word == "ran" or (word.endswith("ed") and not word.endswith(("eed", "embed")))


class _Context(NamedTuple):
    """The words around the clashing terms of one rule, as the other rule answers them."""

    shared: float  # the weight of those that both have there
    extra: list[Term]  # in the clashing clause, and not in the other rule
    limits: list[Term]  # say of what, where or when it holds, and are not in the other rule
    setting: float  # the weight of its headings, earlier sentences and brackets
    has_own_setting: bool  # the other rule lacks a word of those


def _context(side: Side, clashing: Sequence[Term], other: Side, counterpart: Term) -> _Context:
    clause = clashing[0].clause
    rest = [t for t in telling(side.terms) if t not in clashing and not _is_seam(t, side, other)]
    near = [term for term in side.part(clause) if term in rest]
    apart = [t for t in near if t.clause is not clause and _is_remark(t)]
    near = [term for term in near if term not in apart]
    earlier = [t for t in rest if t.clause.part < clause.part and t.clause.kind != "aside"]

    # The other's heading may answer a word, but not a heading that both stand under.
    there = other.part(counterpart.clause)
    above = [
        term
        for term in other.terms
        if term.clause.part < counterpart.clause.part
        if not set(earlier).intersection(other.twins.get(term, ()))
    ]
    shared = [term for term in near if set(there).intersection(side.twins.get(term, ()))]
    headed = [term for term in near if set(above).intersection(side.twins.get(term, ()))]
    lacking = [t for t in near if t not in shared + headed or not _same_condition(side, t)]
    is_dependent = clause.bracketed or not clause.asserts
    limits = [term for term in lacking if term.role in ("subject", "scope", "place")]
    limits += [term for term in earlier if term in side.own and is_limiting_heading(term)]
    setting = [term for term in earlier if term.after not in grammar.CHOOSERS] + apart
    if not clause.part and ":" in side.tokens:  # a heading, unless only code follows it
        setting += [term for term in rest if term.clause.part and not term.named]
    return _Context(
        shared=weight(shared),
        extra=[term for term in lacking if term.clause is clause or is_dependent],
        limits=limits,
        setting=weight(setting),
        has_own_setting=any(term in side.own for term in setting),
    )


def _contexts(
    a: Side, ours: Sequence[Term], b: Side, theirs: Sequence[Term]
) -> tuple[_Context, _Context] | None:
    """Nothing if the two stand under different headings, or speak of different things."""
    first, second = _context(a, ours, b, theirs[0]), _context(b, theirs, a, ours[0])
    if (first.has_own_setting and second.has_own_setting) or (first.limits and second.limits):
        return None
    return first, second


def _otherwise_alike(a: Side, ours: Sequence[Term], b: Side, theirs: Sequence[Term]) -> bool:
    """Whether the two clauses have the same words but for these, and at least one."""
    contexts = _contexts(a, ours, b, theirs)
    return contexts is not None and all(
        each.shared >= 1 and not (each.extra or each.limits) for each in contexts
    )


def _is_remark(term: Term) -> bool:
    return term.clause.kind == "contrast" or (term.clause.bracketed and term.role != "scope")


def _is_seam(term: Term, side: Side, other: Side) -> bool:
    """Whether it is a pair of characters that the other rule has with a "not" between them."""
    if term in side.twins or not has_unspaced(term.word.key):
        return False
    return all(side.beside(term, step) in side.twins for step in (-1, 1)) and any(
        token.endswith(term.word.key[0]) for token in other.tokens
    )


def _same_condition(side: Side, term: Term) -> bool:
    """Tells "before review" from "after review", and "unless asked" from "when asked"."""
    if term.clause.kind not in ("condition", "exception"):
        return True
    return any(twin.sense == term.sense or twin.clause.asserts for twin in side.twins[term])


def _reversed_choices(a: Side, b: Side) -> Iterator[str]:
    """Each takes what the other turns down."""
    for ours, theirs in product(_turned_down(a), _turned_down(b)):
        ours_taken, theirs_taken = _affirmed_twin(b, theirs), _affirmed_twin(a, ours)
        whole = _is_whole(a, ours) and _is_whole(b, theirs)
        if whole and _contexts(a, [ours_taken, ours], b, [theirs_taken, theirs]):
            yield f"they choose differently between {theirs.word.text} and {ours.word.text}"


def _denials(a: Side, b: Side) -> Iterator[str]:
    """One says to do what the other says not to."""
    for side, other in ((a, b), (b, a)):
        for term in _turned_down(side):
            contradicts = _rejects if term.clause.kind == "contrast" else _forbids
            if _is_whole(side, term) and contradicts(side, term, other):
                yield f"only one of them rules out “{_phrase(term.clause.terms)}”"


def _rejects(side: Side, term: Term, other: Side) -> bool:
    """Whether the other rule takes what this one turns down, and for the same job."""
    twin = _affirmed_twin(side, term)
    taken = [each for each in telling(side.own) if each.affirmed]
    contexts = _contexts(side, [term, *(each for each in taken if each.chosen)], other, [twin])
    if not contexts or not taken or not (twin.named or twin.chosen):
        return False
    rejection, choice = contexts
    return not (rejection.extra or rejection.limits or choice.extra or choice.limits)


def _forbids(side: Side, term: Term, other: Side) -> bool:
    """Whether the denial and the statement are of one and the same act."""
    twin = _affirmed_twin(side, term)
    contexts = _contexts(side, [term], other, [twin])
    if not contexts:
        return False
    denial, statement = contexts
    if denial.limits or not all(_is_listed(side, each) for each in denial.extra):
        return False
    # What is ruled out everywhere is ruled out in any one place, unless that is its exception.
    narrowing = statement.extra + statement.limits
    if narrowing and (
        denial.has_own_setting
        or "only" in other.tokens
        or weight(narrowing) > statement.shared + 1
        or any(each.role not in ("scope", "place") for each in narrowing)
    ):
        return False
    is_rule = statement.shared or twin.after in grammar.CHOOSERS or twin.role == "subject"
    is_rule = is_rule or (len(other.terms) > 1 and not (side.own or other.own))  # but for a "not"
    return bool(is_rule) and all(_is_meant_alike(side, each, twin) for each in term.clause.terms)


def _is_meant_alike(side: Side, term: Term, statement: Term) -> bool:
    """Not so "from main" and "into main", or "never call it directly" and "call it"."""
    if term not in side.twins:
        return not term.word.text.endswith("ly")
    return any(
        {term.after, twin.after} not in grammar.OPPOSED
        for twin in side.twins[term]
        if twin.clause is statement.clause or twin.clause.kind == "label"
    )


def _turned_down(side: Side) -> list[Term]:
    """The terms that this side only ever denies, and the other only affirms."""
    affirmed = {term.word.key for term in side.terms if term.affirmed}
    return [
        term
        for term in telling(side.twins)
        if term.denied and not term.clause.bracketed and term.word.key not in affirmed
        if any(twin.affirmed and not twin.clause.bracketed for twin in side.twins[term])
        if not any(twin.denied for twin in side.twins[term])
    ]


def _affirmed_twin(side: Side, term: Term) -> Term:
    return next(twin for twin in side.twins[term] if twin.affirmed)


def _is_whole(side: Side, term: Term) -> bool:
    """Whether the other text has all of what is denied, and not just a word of it."""
    before = [each for each in telling(term.clause.terms) if each.position < term.position]
    following = side.attached(term)
    name = [*before, following] if following and not following.word.generic else before
    return all(each in side.twins or _is_listed(side, each) for each in name)


def _is_listed(side: Side, term: Term) -> bool:
    following = side.beside(term, 1)
    return any(
        each and each.clause is term.clause and each.after in grammar.LIST_GLUE
        for each in (term, following)
    )


def _omissions(a: Side, b: Side) -> Iterator[str]:
    """One asks for something with what the other asks for it without."""
    if any(clause.negated for clause in (*a.clauses, *b.clauses)) or telling(a.own + b.own):
        return
    for side in (a, b):
        for term, twins in side.twins.items():
            if term.after == "without" and all(twin.affirmed for twin in twins):
                yield f"one is with {term.word.text}, the other without"


def _reversed_steps(a: Side, b: Side) -> Iterator[str]:
    """What comes first in one comes last in the other."""
    if not any(clause.time for clause in a.clauses) or (telling(a.own) and telling(b.own)):
        return
    single = [
        (term, twins[0]) for term, twins in a.twins.items() if len(twins + b.twins[twins[0]]) == 2
    ]
    for (first, first_twin), (second, second_twin) in combinations(single, 2):
        ours = first.clause.time - second.clause.time
        theirs = first_twin.clause.time - second_twin.clause.time
        same_force = (first.denied or second.denied) == (first_twin.denied or second_twin.denied)
        steps = telling([*a.part(first.clause), *b.part(first_twin.clause)])
        if ours * theirs < 0 and same_force and not set(steps).intersection(a.own + b.own):
            yield f"they put {first.word.text} and {second.word.text} in opposite orders"


def _opposites(a: Side, b: Side) -> Iterator[str]:
    """One has a word, and the other its opposite."""
    for ours, theirs in product(a.own, b.own):
        if not (ours.affirmed and theirs.affirmed) or ours.clause.bracketed:
            continue
        verbs = (ours.word.key, theirs.word.key) in _OPPOSITE_VERBS
        # As subjects, opposites divide the world between two rules: public and private functions.
        dividing = _is_subject(a, ours) or _is_subject(b, theirs)
        opposed = verbs or (_are_opposite(ours, theirs) and not dividing)
        if opposed and _otherwise_alike(a, [ours], b, [theirs]):
            yield _versus([ours], [theirs])


def _is_subject(side: Side, term: Term) -> bool:
    opens = term is side.part(term.clause)[0] and term.role == "plain"
    return opens or term.role in ("subject", "scope")


def _are_opposite(ours: Term, theirs: Term) -> bool:
    short, long = sorted((fold(ours.word.text), fold(theirs.word.text)), key=len)
    prefixed = len(short) > 3 and long.removesuffix(short).rstrip("-") in NEGATIVE_PREFIXES
    return prefixed or (ours.word.key, theirs.word.key) in _OPPOSITES


def _quantities(a: Side, b: Side) -> Iterator[str]:
    """They give different amounts of one thing."""
    our_amounts, their_amounts = _amounts(a), _amounts(b)
    for ours, theirs in product(our_amounts, their_amounts):
        first, second = [ours, *our_amounts], [theirs, *their_amounts]
        unit, other_unit = a.attached(ours), b.attached(theirs)
        if unit and other_unit and _are_opposite(unit, other_unit):  # seconds and minutes
            first.append(unit)
            second.append(other_unit)
        elif unit and other_unit and other_unit not in a.twins.get(unit, ()):
            continue  # they count different things
        contexts = _contexts(a, first, b, second)
        if not contexts or ours.clause.negated != theirs.clause.negated:
            continue
        # In "Line length: 88", it is the heading that says what is counted.
        headed = _is_bare_value(a, ours) and _is_bare_value(b, theirs)
        known = all(each.shared or (headed and each.setting >= 2) for each in contexts)
        contained = not all(each.extra for each in contexts) and all(
            weight(each.extra) <= each.shared for each in contexts
        )
        limited = any(term.word.key not in _BOUNDS for each in contexts for term in each.limits)
        if known and contained and not limited:
            yield _versus([ours], [theirs])


def _is_bare_value(side: Side, number: Term) -> bool:
    """Whether the rule is one heading, which the other rule has too, and then this amount."""
    is_headed = number.clause.part == side.clauses[-1].part == 1
    return is_headed and all(term.clause.part for term in telling(side.own))


def _amounts(side: Side) -> list[Term]:
    """The numbers that measure something, and that the other text lacks."""
    return [
        term
        for term in side.own
        if term.word.number and term.clause.kind != "aside"
        if not (_is_name(side, term) or _is_report(side, term))
    ]


def _is_name(side: Side, number: Term) -> bool:
    """Whether the number picks one thing out: an item, a year, a day or a status."""
    digits = number.word.key
    keys = {term.word.key for term in side.terms}
    before, following = side.beside(number, -1), side.beside(number, 1)
    unit = side.attached(number)
    if number.word.compound[:1].isalpha() or (unit and unit.word.key in _MONTHS):
        return True  # "sdk-2-migration", "3 March"
    if following and following.after == ":" and not number.clause.bracketed:
        return True  # "Mistake 2: ..."
    if number.role == "subject" or number.clause.kind == "label":
        return "." not in digits and not keys & _ABOUT_VERSIONS
    if unit and unit.word.text.endswith("s") and unit.word.key not in _ABOUT_STATUS:
        return False
    if before and not number.after and before.word.key in _NUMBERED:
        return True
    is_year = len(digits) == 4 and "2010" <= digits < "2040"
    is_status = len(digits) == 3 and digits[0] in "2345" and digits[1] in "012"
    # A round number is as likely a limit, unless the rule speaks of responses.
    return is_year or (is_status and (digits[2] != "0" or bool(keys & _ABOUT_STATUS)))


def _choices(a: Side, b: Side) -> Iterator[str]:
    """They fill one slot, which holds one thing, differently."""
    for ours, theirs in product(_values(a), _values(b)):
        if not (_could_stand_for(ours, theirs) and _could_stand_for(theirs, ours)):
            continue
        # Ordinary words count only one at a time: several may well describe the other's name.
        runs = ((a, ours), (b, theirs))
        definite = all(any(t.named for t in run) or _fills_slot(side, run) for side, run in runs)
        if definite and _otherwise_alike(a, ours, b, theirs):
            yield _versus(ours, theirs)


def _could_stand_for(run: list[Term], other: list[Term]) -> bool:
    """Only a file's name replaces a path. Ordinary words count only where a value starts."""
    if len(run) == len(other) == 1 and other[0].word.key.startswith(run[0].word.key):
        return False  # one name, and a longer form of it
    if any(term.word.path for term in other):
        return any(term.word.path for term in run) or all("." in term.word.text for term in run)
    return bool(run[0].after) or any(term.named for term in run)


def _values(side: Side) -> list[list[Term]]:
    """Short runs of this side's own terms, where the thing chosen is named."""
    runs: list[list[Term]] = []
    for term in side.own:
        if _is_value(side, term):
            last = runs[-1][-1] if runs else None
            if last and last.position == term.position - 1 and last.clause is term.clause:
                runs[-1].append(term)
            else:
                runs.append([term])
    return [
        run for run in runs if 1 <= weight(run) <= _LONGEST_VALUE and not _is_one_of_many(side, run)
    ]


def _is_value(side: Side, term: Term) -> bool:
    if not term.affirmed or term.word.number or term.word.reference or _is_report(side, term):
        return False
    has_one_home = "only" in side.tokens or any(t.word.key in _HOUSING for t in term.clause.terms)
    return term.role == "value" or (term.role == "place" and has_one_home)


def _is_one_of_many(side: Side, run: list[Term]) -> bool:
    """Whether it is an item of a list of names, or a member of a family: app-core, app-cli."""
    following = side.beside(run[-1], 1)
    listed = following in side.own and following.named and following.after in (",", "and")
    compound = run[0].word.compound
    kin = compound and any(
        term.word.compound == compound and twins[0].chosen for term, twins in side.twins.items()
    )
    return listed or kin or any(term.after in grammar.LIST_GLUE for term in run)


def _fills_slot(side: Side, run: list[Term]) -> bool:
    """Whether it is one word with no other attached: "tabs", but not "clear" in "clear names"."""
    first = run[0]
    # A thing can have many qualities: "secrets are encrypted", "secrets are rotated".
    if first.after in grammar.LINKS and (
        first.after != "is" or first.word.text.endswith(vocabulary.ADJECTIVE_ENDINGS)
    ):
        return False
    alone = has_unspaced(first.word.key) or not side.attached(run[-1])
    return alone and len({term.word.text for term in run}) == 1


def _exchanges(a: Side, b: Side) -> Iterator[str]:
    """The same words, with two that are not items of a list in each other's places."""
    if a.own or b.own or len(a.terms) != len(b.terms):
        return
    moved = [(x, y) for x, y in zip(a.terms, b.terms, strict=True) if y not in a.twins[x]]
    if len(moved) != 2 or moved[1][0].after != moved[1][1].after:
        return
    (first, _), (second, _) = moved
    links = [term.after for term in a.terms[first.position + 1 : second.position + 1]]
    listed = any(links) and grammar.LIST_GLUE.issuperset(filter(None, links))
    if second.after in grammar.DIRECTED or (len(links) > 1 and not listed):
        yield f"{first.word.text} and {second.word.text} have changed places"


def _versus(ours: list[Term], theirs: list[Term]) -> str:
    return f"one says {_phrase(ours)}, the other {_phrase(theirs)}"


def _phrase(terms: list[Term]) -> str:
    """The terms as they were written."""
    return " ".join(dict.fromkeys(term.word.compound or term.word.text for term in terms))
