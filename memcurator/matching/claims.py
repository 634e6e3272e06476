"""A rule as clauses: what each affirms or denies, of what, and when."""

import re
from functools import lru_cache
from typing import Literal

from msgspec import Struct

from memcurator.matching import grammar
from memcurator.matching.tokens import Word, words_of

Role = Literal["subject", "value", "scope", "plain"]
Kind = Literal["statement", "contrast", "label", "condition", "exception", "aside"]

_LONGEST_LABEL = 5
_LONGEST_ITEM = 3  # of a list, in tokens
_MOST_TOKENS = 300  # an entry is one line; this bounds the work on a pasted page
_BREAKS = grammar.TURNS | grammar.SENTENCE_ENDS | {",", ":", "(", ")"}
_PREPOSITIONS = grammar.PLACES | grammar.SCOPES


class Clause(Struct, eq=False):
    kind: Kind
    sentence: int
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
    after: str  # the grammar word just before it; empty if it follows another term

    @property
    def affirmed(self) -> bool:
        return self.clause.asserts and not self.clause.negated

    @property
    def denied(self) -> bool:
        return self.clause.asserts and self.clause.negated

    @property
    def sense(self) -> tuple[bool, int, bool]:
        return self.clause.negated, self.clause.time, self.clause.kind == "exception"


class Claim(Struct, eq=False):
    terms: list[Term]
    clauses: list[Clause]


@lru_cache(maxsize=1 << 12)
def read_claim(text: str) -> Claim:
    reader = _Reader(grammar.tokens(text)[:_MOST_TOKENS])
    return Claim(reader.terms, [clause for clause in reader.clauses if clause.terms])


class _Reader:
    """One pass over the tokens, keeping track of the open clause and what governs the next word."""

    def __init__(self, tokens: list[str]) -> None:
        self.terms: list[Term] = []
        self.clauses: list[Clause] = []
        self._tokens = tokens
        self._sentence = 0
        self._quoted = self._comparing = False
        self._outside: list[tuple[Clause, Role]] = []  # what an open bracket interrupted
        self._previous = "."
        self._main = self._open("statement")
        for self._at, token in enumerate(tokens):
            self._read(token)

    def _read(self, token: str) -> None:
        sign = token.lower()
        if token == "`":
            self._quoted = not self._quoted and "`" in self._tokens[self._at + 1 :]
        elif self._quoted or not (self._divide(sign) or self._negate(sign)):
            if not self._quoted:
                self._govern(sign)
            if not self._add(token):
                self._previous = sign
        else:
            self._previous = sign

    def _divide(self, sign: str) -> bool:
        """Start a new clause if this token does."""
        if sign in _BREAKS:
            self._punctuate(sign)
        elif sign in grammar.CONTRASTS or (sign in ("over", "to") and self._is_choosing()):
            self._open("contrast", negated=not self._main.negated)
        elif sign in grammar.TIMES:
            self._open("condition").time = grammar.TIMES[sign]
        elif sign in grammar.CONDITIONS:
            self._open("condition")
        elif sign in grammar.EXCEPTIONS:
            self._open("exception")
        elif sign in grammar.ASIDES:
            self._open("aside")
        else:
            return False
        return True

    def _punctuate(self, sign: str) -> None:
        clause = self._clause
        if sign == "(":
            self._outside.append((clause, self._role))
            self._open(clause.kind, negated=clause.negated)
        elif sign == ")":
            if self._outside:
                self._clause, self._role = self._outside.pop()
        elif sign == ",":
            self._comma()
        elif sign == ":" and self._is_label():
            clause.kind = "label"
            self._make_subject()
            is_value = len(self._item()) <= _LONGEST_ITEM or self._tokens[self._at + 1] == "`"
            self._main = self._open("statement", role="value" if is_value else "plain")
        else:
            self._sentence += sign in grammar.SENTENCE_ENDS
            self._comparing = False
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
        elif sign == "not" and not self._previous and clause.asserts and self._role == "value":
            self._open("contrast", negated=not clause.negated)
        else:
            clause.negated = True
            rejects = clause.kind == "statement" and not clause.terms and self._previous in _BREAKS
            if rejects and self.terms and len(self._item()) <= _LONGEST_ITEM:
                clause.kind = "contrast"
        return True

    def _govern(self, sign: str) -> None:
        """Settle the role of the words that follow."""
        clause = self._clause
        if clause.kind == "contrast" and clause.terms:
            if sign in _PREPOSITIONS:
                self._clause = clause = self._main
            elif sign in ("or", "and"):
                self._open("contrast", negated=clause.negated)
        chosen = [term for term in clause.terms if term.role == "value"]
        if sign in ("used", "preferred") and self._previous in grammar.LINKS:
            for term in clause.terms:
                term.role = "value"
        elif sign in grammar.AUXILIARIES:
            self._make_subject()
            self._role = "value" if sign in grammar.LINKS or sign == "uses" else "plain"
        elif sign in grammar.CHOOSERS:
            self._comparing |= sign in grammar.COMPARISONS
            self._role = "value"
        elif sign in grammar.SCOPES:
            self._role = "scope"
        elif sign in grammar.PLACES:
            settled = any(term.named or term.after in grammar.CHOOSERS for term in chosen)
            self._role = "scope" if settled else "value"

    def _add(self, token: str) -> bool:
        words = words_of(token, self._quoted)
        clause = self._clause
        role = "scope" if clause.kind in ("condition", "exception") else self._role
        opening = not clause.terms and self._previous in grammar.SENTENCE_ENDS
        capital = token[0].isupper() and not opening
        for word in words:
            named = self._quoted or capital or word.code
            term = Term(word, clause, role, named, len(self.terms), self._previous)
            clause.terms.append(term)
            self.terms.append(term)
            self._previous = ""
        return bool(words)

    def _open(self, kind: Kind, negated: bool = False, role: Role = "plain") -> Clause:
        self._clause = Clause(kind, self._sentence, negated=negated)
        self._role: Role = role
        self.clauses.append(self._clause)
        return self._clause

    def _make_subject(self) -> None:
        if not self._has_subject():
            for term in self._clause.terms:
                term.role = "subject"

    def _has_subject(self) -> bool:
        return any(term.role == "subject" for term in self._clause.terms)

    def _is_label(self) -> bool:
        clause = self._clause
        return clause is self.clauses[0] and not clause.negated and self._at <= _LONGEST_LABEL

    def _is_choosing(self) -> bool:
        return self._comparing and self._role == "value" and not self._previous

    def _item(self) -> list[str]:
        """The words from here to the next break or preposition."""
        item = []
        for token in map(str.lower, self._tokens[self._at + 1 : self._at + 12]):
            if token in _BREAKS or token in _PREPOSITIONS or token in ("or", "and"):
                break
            if token != "`":
                item.append(token)
        return item

    def _list_goes_on(self) -> bool:
        item = self._item()
        if grammar.OPENERS.intersection(item) or grammar.NEGATIONS.intersection(item):
            return False
        rest = re.split(r" [.;:!?—] ", " ".join(self._tokens[self._at :]))[0]
        return len(item) <= 1 or " or " in rest or (len(item) <= 2 and rest.count(",") > 1)
