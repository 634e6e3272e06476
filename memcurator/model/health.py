"""Something wrong with a rule, and the changes that would mend it."""

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

from memcurator.model.changes import Change
from memcurator.model.proposal import Option
from memcurator.model.rule import Rule
from memcurator.text import fingerprint, wording

FindingKind = Literal[
    "secret",
    "cut",
    "unseen",
    "conflict",
    "duplicate",
    "source-changed",
    "stale",
    "broken-ref",
    "ineffective",
    "oversize",
]

TITLES: dict[FindingKind, str] = {
    "secret": "secret",
    "cut": "cut off",
    "unseen": "never seen",
    "conflict": "conflict",
    "duplicate": "said twice",
    "source-changed": "changed in its file",
    "stale": "deleted code",
    "broken-ref": "leads nowhere",
    "ineffective": "not followed",
    "oversize": "long topic",
}


class Finding(Struct, frozen=True):
    kind: FindingKind
    rules: tuple[Rule, ...]  # of a duplicate, the one to keep comes first
    reason: str
    options: tuple[Option, ...] = ()
    advice: str = ""  # what to do, where no option is the obvious one

    @property
    def id(self) -> str:
        return finding_id(self.kind, self.rules)

    @property
    def places(self) -> tuple[str, ...]:
        return tuple(rule.place for rule in self.rules)

    @property
    def ids(self) -> tuple[str, ...]:
        """Those of its entries."""
        return tuple(rule.place for rule in self.rules if rule.entry)

    @property
    def remedy(self) -> str:
        """What the fix does, in a few words."""
        return self.advice or self.options[0].label

    @property
    def fix(self) -> tuple[Change, ...]:
        """Empty where the choice must be the user's."""
        return () if self.advice else self.options[0].changes


def finding_id(kind: str, rules: Iterable[Rule]) -> str:
    """The same in every checkout, until the words of one of the rules change."""
    named = (f"{rule.file or rule.place} {wording(rule.text)}" for rule in rules)
    return fingerprint(kind, *sorted(named))
