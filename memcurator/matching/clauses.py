"""Reading a rule into clauses, by its grammar words and punctuation alone."""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import takewhile
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from memcurator.language.words import fold, has_unspaced
from memcurator.matching import grammar
from memcurator.matching.vocabulary import GENERIC_WORDS, chunk_terms, stem, word_terms

_LONGEST_LABEL = 5
_LONGEST_ITEM = 3  # of a list, in tokens
_LONGEST_TEXT = 1500  # an entry is one line; this bounds the work on a pasted page
_STOPS = grammar.TURNS | grammar.SENTENCE_ENDS | {":"}
_BREAKS = _STOPS | {",", "(", ")"}

_GENERIC = frozenset(map(stem, GENERIC_WORDS))
_GENERIC_WEIGHT = 0.25
_QUANTITY = re.compile(r"v?(\d[\d.,]*)([a-z]{0,4})")
_PATH = re.compile(r".*[/\\].*[/\\.].*|[.~]*/.+|.+/|.*\.(?:json|ya?ml|toml|md|txt|ini|cfg|lock)")
_UNPRONOUNCEABLE = re.compile(r"^[b-df-hj-np-tv-xz]{2,}$|^[bdfgjlmnqrtvxz][bcdfgkmnpqtvx]|[jqv]$")
_CODE = re.compile(r"[._/\\@#+:\d]|[a-z][A-Z]")
# A date, a time, a tally such as 9/12, or the id of a ticket or a commit.
_REFERENCE = re.compile(
    r"\d{4}[-/.]\d\d?[-/.]\d.*|\d\d?[-/.]\d\d?[-/.]\d{4}|20\d\d-\d\d|\d+:\d.*|\d+[ap]m|#\d+"
    r"|\d+/\d+|[A-Z]{2,}-\d{3,}|(?=.*\d)(?=.*[a-f])[\da-f]{7,}(?:-[\da-f]+)*"
)

# In "the API uses JSON for errors": API is the subject, JSON the value and errors the scope.
# A place may be either of the last two: "deploy to Fly", "lint in CI".
Role = Literal["subject", "value", "scope", "place", "plain"]
Kind = Literal[
    "statement",
    "contrast",  # what was not chosen: "instead of X"
    "label",  # "Testing: ..."
    "condition",  # "when X", "before X"
    "exception",  # "unless X"
    "aside",  # a reason or an example
]


class Word(Struct, frozen=True):
    text: str  # as written
    key: str  # the same for every spelling of it
    weight: float = 1
    parts: frozenset[str] = frozenset()  # the words within a name such as afterEach
    coined: bool = False  # no ordinary word looks like this
    compound: str = ""  # the hyphenated word that it is a piece of
    number: bool = False
    path: bool = False
    reference: bool = False  # a date, a time, a tally or an id

    @property
    def generic(self) -> bool:
        return self.weight == _GENERIC_WEIGHT


class Clause(Struct, eq=False):
    kind: Kind
    part: int  # counts the stops before it: full stops, colons, dashes, "but"
    bracketed: bool
    terms: list["Term"] = []
    negated: bool = False
    time: int = 0  # 1 if it happens after the rest of the sentence, -1 if before

    @property
    def asserts(self) -> bool:
        return self.kind in ("statement", "contrast")


class Term(Struct, eq=False):
    word: Word
    clause: Clause
    role: Role
    named: bool  # written as the name of something: in backticks, capitalised or code
    position: int
    item: int  # counts the commas and the "and"s before it
    after: str  # the grammar word just before it; empty if it follows another term

    @property
    def chosen(self) -> bool:
        return self.role in ("value", "place")

    @property
    def affirmed(self) -> bool:
        return self.clause.asserts and not self.clause.negated

    @property
    def denied(self) -> bool:
        return self.clause.asserts and self.clause.negated

    @property
    def sense(self) -> tuple[bool, int, bool]:
        return self.clause.negated, self.clause.time, self.clause.kind == "exception"


class Reading(Struct, eq=False):
    terms: list[Term]
    clauses: list[Clause]
    tokens: frozenset[str]  # in lower case, grammar words included
    cut: bool  # the text was too long to be read to its end


def weight(terms: Iterable[Term]) -> float:
    return sum({term.word.key: term.word.weight for term in terms}.values())


def telling(terms: Iterable[Term]) -> list[Term]:
    """The terms without those that fit almost any rule."""
    return [term for term in terms if not term.word.generic]


def is_limiting_heading(term: Term) -> bool:
    """As "In tests:", "When reviewing:" and "Stage 2:" are, and "Packages:" is not."""
    if term.clause.kind == "label":
        return term.word.number or term.after in grammar.PREPOSITIONS
    return term.clause.kind == "condition" and term.clause.terms[0].position == 0


@lru_cache(maxsize=1 << 12)
def read_rule(text: str) -> Reading:
    tokens = grammar.tokens(text[:_LONGEST_TEXT])
    reader = _Reader(tokens)
    for clause in reader.clauses[1:]:
        # A name denied all by itself is one that was not chosen: "...; X is deprecated".
        if clause.kind == "statement" and clause.negated and len(clause.terms) == 1:
            clause.kind = "contrast"
    clauses = [clause for clause in reader.clauses if clause.terms or clause.kind == "condition"]
    return Reading(
        reader.terms, clauses, frozenset(map(str.lower, tokens)), cut=len(text) > _LONGEST_TEXT
    )


class _Reader:
    """One pass over the tokens, keeping track of the open clause and what governs the next word."""

    _clause: Clause
    _role: Role

    def __init__(self, tokens: list[str]) -> None:
        self.terms: list[Term] = []
        self.clauses: list[Clause] = []
        self._tokens = tokens
        self._part = 0
        self._items = 0
        self._closing_quote = ""  # inside quotes, grammar words are only words
        self._comparing = False
        self._outside: list[tuple[Clause, Role]] = []  # what an open bracket interrupted
        self._previous = "."  # the last token, or nothing if it was a term
        self._main = self._open("statement")
        for position, token in enumerate(tokens):
            self._at = position
            self._read(token)

    def _read(self, token: str) -> None:
        sign = fold(token)
        # "Never A or B" rules out each, but "use A or B" asks for neither.
        if sign in grammar.LIST_GLUE and (self._clause.negated or sign not in grammar.EITHER):
            self._items += 1
        if token == self._closing_quote:
            self._closing_quote = ""
        elif self._closing_quote:
            self._add(token)
        elif token in grammar.QUOTES and grammar.QUOTES[token] in self._tokens[self._at + 1 :]:
            self._closing_quote = grammar.QUOTES[token]
        elif self._divide(sign) or self._negate(sign):
            self._previous = sign
        elif sign not in grammar.ARTICLES:
            self._end_contrast(sign)
            self._govern(sign)
            self._add(token)

    def _divide(self, sign: str) -> bool:
        """Start a new clause if this token does."""
        prefers = self._comparing and self._has_chosen()
        if sign in _BREAKS:
            self._punctuate(sign)
        elif sign in grammar.CONTRASTS or (sign in ("over", "to") and prefers):
            self._open("contrast", negated=not self._main.negated)
        elif sign in grammar.TIMES:
            self._open("condition").time = grammar.TIMES[sign]
        elif sign in grammar.CONDITIONS:
            self._open("condition")
        elif sign in grammar.EXCEPTIONS:
            self._open("exception")
        elif sign in grammar.AUXILIARIES and self._previous == "and":
            self._main = self._open("statement")
        elif sign in grammar.ASIDES:
            self._open("aside")
        else:
            return False
        return True

    def _punctuate(self, sign: str) -> None:
        clause = self._clause
        if sign == "(":
            self._outside.append((clause, self._role))
            if self._next() in grammar.PREPOSITIONS:  # "(in `*.rs`)"
                self._open("condition")
            else:
                self._open("aside" if self._next() == "see" else clause.kind, clause.negated)
        elif sign == ")":
            if self._outside:
                self._clause, self._role = self._outside.pop()
        elif sign == "," or (sign == ":" and self._outside):
            self._comma()
        else:
            self._stop(sign)

    def _stop(self, sign: str) -> None:
        clause = self._clause
        self._part += 1
        self._comparing = False
        is_label = self._ends_label(sign)
        if is_label:
            clause.kind = "label"
            self._make_subject()
        keys = {term.word.key for term in telling(clause.terms)}
        forbids = clause.negated and not keys and self._previous != "optional"
        if sign in (":", "—") and forbids:  # "Never do this: ..."
            self._main = self._open("statement", negated=True)
        elif (sign == ":" and clause.negated) or (is_label and keys & grammar.FAULTS):
            self._main = self._open("aside")  # it may show the fault, or the cure
        else:
            self._main = self._open("statement")
            self._main.time = int(sign == "then")

    def _comma(self) -> None:
        clause = self._clause
        if self._outside or (clause.negated and self._list_goes_on()):
            if clause.kind == "contrast":
                self._open("contrast", negated=clause.negated)
        elif not self._main.terms and not self._main.negated:
            self._main = self._open("statement")
        else:
            self._open("aside" if clause.kind == "aside" else "statement")

    def _negate(self, sign: str) -> bool:
        clause = self._clause
        if sign in grammar.REFUSALS:
            clause.negated = not clause.negated
        elif sign not in grammar.NEGATIONS:
            return False
        elif clause.terms and {"and", "or"} & set(self._tokens[self._at - 2 : self._at]):
            self._open(clause.kind, negated=True)
        elif sign == "not" and clause.asserts and self._has_chosen() and self._next_item():
            self._open("contrast", negated=not clause.negated)
        else:
            clause.negated = True
            rejects = clause.kind == "statement" and not clause.terms and self._previous in _BREAKS
            if rejects and self.terms and len(self._next_item()) <= _LONGEST_ITEM:
                clause.kind = "contrast"
        return True

    def _end_contrast(self, sign: str) -> None:
        """In "A instead of B or C for D", B and C are each turned down, and D belongs with A."""
        clause = self._clause
        if clause.kind == "contrast" and clause.terms:
            if sign in grammar.PREPOSITIONS:
                self._clause = self._main
            elif sign in grammar.ALTERNATIVES:
                self._open("contrast", negated=clause.negated)

    def _govern(self, sign: str) -> None:
        """Settle the role of the words that follow."""
        clause = self._clause
        chosen = [term for term in clause.terms if term.chosen]
        if self._names_choice(sign):
            for term in clause.terms:
                term.role = "value"
            self._role = "scope"
        elif sign in grammar.AUXILIARIES:
            self._make_subject()
            self._role = "value" if sign in grammar.LINKS or sign == "uses" else "plain"
        elif sign in grammar.CHOOSERS:
            self._comparing |= sign in grammar.COMPARISONS
            self._role = "value"
        elif sign in grammar.SCOPES or (sign == "on" and not self._follows(grammar.FOOTINGS)):
            self._role = "scope"
        elif sign in grammar.PLACES:
            settled = any(term.named or term.after in grammar.CHOOSERS for term in chosen)
            self._role = "scope" if settled else "place"

    def _add(self, token: str) -> None:
        opening = not self._at or self._tokens[self._at - 1] in _STOPS
        capital = token[0].isupper() and not opening
        quoted = bool(self._closing_quote)
        words = words_of(token, quoted, capital)
        if not words:
            self._previous = fold(token)
            return
        clause = self._clause
        role = "scope" if clause.kind in ("condition", "exception") else self._role
        for word in words:
            named = quoted or capital or word.coined
            term = Term(word, clause, role, named, len(self.terms), self._items, self._previous)
            clause.terms.append(term)
            self.terms.append(term)
            self._previous = ""
        if clause.time and not self._main.terms and "," not in self._tokens[self._at :]:
            self._main = self._open("statement")  # "after merging delete it", with no comma

    def _open(self, kind: Kind, negated: bool = False) -> Clause:
        self._clause = Clause(kind, self._part, bool(self._outside), negated=negated)
        self._role = "plain"
        self.clauses.append(self._clause)
        return self._clause

    def _make_subject(self) -> None:
        if not self._has_subject():
            for term in self._clause.terms:
                term.role = "subject"

    def _follows(self, keys: frozenset[str]) -> bool:
        return bool(self.terms) and self.terms[-1].word.key in keys

    def _next(self) -> str:
        return fold("".join(self._tokens[self._at + 1 : self._at + 2]))

    def _has_subject(self) -> bool:
        return any(term.role == "subject" for term in self._clause.terms)

    def _ends_label(self, sign: str) -> bool:
        if self._clause is not self.clauses[0] or self._clause.negated:
            return False
        if sign == "—":
            return self._at == 1 or all(term.named for term in self.terms)
        return sign == ":" and self._at <= _LONGEST_LABEL

    def _names_choice(self, sign: str) -> bool:
        """Whether the clause so far was the thing chosen: "X is used", "`X` for constants"."""
        if sign == "for" and self._clause.kind == "statement":
            return all(term.named and term.role == "plain" for term in self._clause.terms)
        is_passive = sign in ("used", "preferred") and self._previous in grammar.LINKS
        return is_passive and len(self._clause.terms) <= _LONGEST_ITEM

    def _has_chosen(self) -> bool:
        return self._role in ("value", "place") and not self._previous

    def _next_item(self) -> list[str]:
        """The words from here to the next break or preposition."""
        item = []
        for token in map(fold, self._tokens[self._at + 1 : self._at + 12]):
            if token in _BREAKS or token in grammar.PREPOSITIONS or token in grammar.ALTERNATIVES:
                break
            if token not in grammar.QUOTES:
                item.append(token)
        return item

    def _list_goes_on(self) -> bool:
        item = self._next_item()
        if grammar.OPENERS.intersection(item) or grammar.NEGATIONS.intersection(item):
            return False
        rest = list(takewhile(lambda token: token not in _STOPS, self._tokens[self._at :]))
        return len(item) <= 1 or "or" in rest or (len(item) <= 2 and rest.count(",") > 1)


@lru_cache(maxsize=1 << 15)
def words_of(token: str, quoted: bool = False, capital: bool = False) -> tuple[Word, ...]:
    """Nothing for punctuation and grammar words; several for a hyphenated word."""
    lower = fold(token)
    if not lower.strip("."):  # a vowel mark by itself
        return ()
    if not token.isalpha() and _REFERENCE.fullmatch(token):
        return (Word(token, lower, coined=True, reference=True),)
    if token.isalpha() and not has_unspaced(token) and not _CODE.search(token):
        keys = word_terms(lower) or ((lower,) if quoted else ())
        coined = keys == (lower,) and bool(_UNPRONOUNCEABLE.search(lower))
        weight = _GENERIC_WEIGHT if _GENERIC.issuperset(keys) and not (quoted or capital) else 1
        return tuple(Word(token, key, weight, coined=coined, number=key.isdigit()) for key in keys)
    if has_unspaced(token):
        keys = chunk_terms(token)
        return tuple(Word(token, key, 1 if len(keys) == 1 else 0.6) for key in keys)
    if quantity := _QUANTITY.fullmatch(lower):
        number = Word(quantity[1], quantity[1].replace(",", ""), number=True)
        return (number, *words_of("second" if quantity[2] == "s" else quantity[2], quoted))
    if _PATH.fullmatch(lower):
        key = lower.replace("\\", "/").removeprefix("./").rstrip("/")
        return (Word(token, key, 1.5, frozenset(chunk_terms(token)), coined=True, path=True),)
    if lower.startswith("non-"):
        return words_of("non" + lower[4:], quoted)
    if "no" in lower.split("-"):  # an option such as no-verify, which its pieces would belie
        return (Word(token, lower, coined=True),)
    if "-" in token or "/" in token:
        first, *rest = re.split("[-/]", token)  # a grammar word tells here too: "in-memory"
        words = [
            *(words_of(first, quoted) or words_of(first, True)),
            *(w for piece in rest for w in words_of(piece, quoted)),
        ]
        return tuple(replace(word, compound=token) for word in words)
    return _name(token) if len(token) > 1 else ()


def _name(token: str) -> tuple[Word, ...]:
    keys = word_terms(fold(token).lstrip("."))
    parts = frozenset(chunk_terms(token)).difference(keys)
    return tuple(Word(token, key, parts=parts, coined=True) for key in keys)
