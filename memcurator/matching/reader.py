"""Reading a rule into clauses, by its grammar words and punctuation alone."""

from functools import lru_cache
from itertools import takewhile

from memcurator.matching import grammar
from memcurator.matching.claims import Claim, Clause, Kind, Role, Term
from memcurator.matching.tokens import words_of
from memcurator.matching.words import stem

_LONGEST_LABEL = 5
_LONGEST_ITEM = 3  # of a list, in tokens
_LONGEST_TEXT = 1500  # an entry is one line; this bounds the work on a pasted page
_STOPS = grammar.TURNS | grammar.SENTENCE_ENDS | {":"}
_BREAKS = _STOPS | {",", "(", ")"}
_PREPOSITIONS = grammar.PLACES | grammar.SCOPES
_FOOTINGS = frozenset(map(stem, grammar.FOOTINGS))
_NUMBERED = frozenset(map(stem, grammar.NUMBERED))


@lru_cache(maxsize=1 << 12)
def read_claim(text: str) -> Claim:
    reader = _Reader(grammar.tokens(text[:_LONGEST_TEXT]))
    for clause in reader.clauses[1:]:
        # A name denied all by itself is one that was not chosen: "...; X is deprecated".
        if clause.kind == "statement" and clause.negated and len(clause.terms) == 1:
            clause.kind = "contrast"
    clauses = [clause for clause in reader.clauses if clause.terms]
    return Claim(reader.terms, clauses, cut=len(text) > _LONGEST_TEXT)


class _Reader:
    """One pass over the tokens, keeping track of the open clause and what governs the next word."""

    _clause: Clause
    _role: Role

    def __init__(self, tokens: list[str]) -> None:
        self.terms: list[Term] = []
        self.clauses: list[Clause] = []
        self._tokens = tokens
        self._sentence = 0
        self._closing_quote = ""  # inside quotes, grammar words are only words
        self._comparing = False
        self._outside: list[tuple[Clause, Role]] = []  # what an open bracket interrupted
        self._previous = "."  # the last token, or nothing if it was a term
        self._main = self._open("statement")
        for position, token in enumerate(tokens):
            self._at = position
            self._read(token)

    def _read(self, token: str) -> None:
        sign = token.lower()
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
            self._open(clause.kind, negated=clause.negated)
        elif sign == ")":
            if self._outside:
                self._clause, self._role = self._outside.pop()
        elif sign == ",":
            self._comma()
        elif self._ends_label(sign):
            self._label()
        else:
            self._sentence += sign in grammar.SENTENCE_ENDS
            self._comparing = False
            self._main = self._open("statement")
            self._main.time = int(sign == "then")

    def _label(self) -> None:
        """Take what was read as a heading. A command or a few words after it are its value."""
        self._clause.kind = "label"
        self._make_subject()
        describes_code = all(term.named for term in self.terms) and "`" in self._tokens[: self._at]
        command = self._tokens[self._at + 1 : self._at + 2] == ["`"]
        is_value = command or (len(self._item()) <= _LONGEST_ITEM and not describes_code)
        self._main = self._open("statement", role="value" if is_value else "plain")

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
        elif sign == "not" and clause.asserts and self._has_chosen() and self._item():
            self._open("contrast", negated=not clause.negated)
        else:
            clause.negated = True
            rejects = clause.kind == "statement" and not clause.terms and self._previous in _BREAKS
            if rejects and self.terms and len(self._item()) <= _LONGEST_ITEM:
                clause.kind = "contrast"
        return True

    def _end_contrast(self, sign: str) -> None:
        """In "A instead of B or C for D", B and C are each turned down, and D belongs with A."""
        clause = self._clause
        if clause.kind == "contrast" and clause.terms:
            if sign in _PREPOSITIONS:
                self._clause = self._main
            elif sign in grammar.ALTERNATIVES:
                self._open("contrast", negated=clause.negated)

    def _govern(self, sign: str) -> None:
        """Settle the role of the words that follow."""
        clause = self._clause
        chosen = [term for term in clause.terms if term.role == "value"]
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
        elif sign in grammar.SCOPES or (sign == "on" and not self._follows(_FOOTINGS)):
            self._role = "scope"
        elif sign in grammar.PLACES:
            settled = any(term.named or term.after in grammar.CHOOSERS for term in chosen)
            self._role = "scope" if settled else "value"

    def _add(self, token: str) -> None:
        opening = not self._at or self._tokens[self._at - 1] in _STOPS
        capital = token[0].isupper() and not opening
        quoted = bool(self._closing_quote)
        words = words_of(token, quoted, capital)
        if not words:
            self._previous = token.lower()
            return
        clause = self._clause
        role = "scope" if clause.kind in ("condition", "exception") else self._role
        for word in words:
            named = quoted or capital or word.coined
            term = Term(word, clause, role, named, len(self.terms), self._previous)
            if word.number and not self._previous and self._follows(_NUMBERED):
                term.role = "subject"
            clause.terms.append(term)
            self.terms.append(term)
            self._previous = ""
        if clause.time and not self._main.terms and "," not in self._tokens[self._at :]:
            self._main = self._open("statement")  # "after merging delete it", with no comma

    def _open(self, kind: Kind, negated: bool = False, role: Role = "plain") -> Clause:
        self._clause = Clause(kind, self._sentence, negated=negated)
        self._role = role
        self.clauses.append(self._clause)
        return self._clause

    def _make_subject(self) -> None:
        if not self._has_subject():
            for term in self._clause.terms:
                term.role = "subject"

    def _follows(self, keys: frozenset[str]) -> bool:
        return bool(self.terms) and self.terms[-1].word.key in keys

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
        return sign in ("used", "preferred") and self._previous in grammar.LINKS

    def _has_chosen(self) -> bool:
        return self._role == "value" and not self._previous

    def _item(self) -> list[str]:
        """The words from here to the next break or preposition."""
        item = []
        for token in map(str.lower, self._tokens[self._at + 1 : self._at + 12]):
            if token in _BREAKS or token in _PREPOSITIONS or token in grammar.ALTERNATIVES:
                break
            if token not in grammar.QUOTES:
                item.append(token)
        return item

    def _list_goes_on(self) -> bool:
        item = self._item()
        if grammar.OPENERS.intersection(item) or grammar.NEGATIONS.intersection(item):
            return False
        rest = list(takewhile(lambda token: token not in _STOPS, self._tokens[self._at :]))
        return len(item) <= 1 or "or" in rest or (len(item) <= 2 and rest.count(",") > 1)
