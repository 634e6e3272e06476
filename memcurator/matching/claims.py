"""A rule as clauses: what each affirms or denies, of what, and when."""

from typing import Literal

from msgspec import Struct

from memcurator.matching.tokens import Word

# In "the API uses JSON for errors": API is the subject, JSON the value and errors the scope.
Role = Literal["subject", "value", "scope", "plain"]
Kind = Literal[
    "statement",
    "contrast",  # what was not chosen: "instead of X"
    "label",  # "Testing: ..."
    "condition",  # "when X", "before X"
    "exception",  # "unless X"
    "aside",  # a reason or an example
]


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
    cut: bool  # the text was too long to be read to its end


def phrase(terms: list[Term]) -> str:
    """The terms as they were written, for a reason that the user reads."""
    return " ".join(dict.fromkeys(term.word.compound or term.word.text for term in terms))
