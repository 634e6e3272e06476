"""Anything that waits for the user's decision. Features make these; `review/` keeps them."""

from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from memcurator.model.changes import Change
from memcurator.model.draft import Evidence
from memcurator.model.rule import Rule

Choice = Literal["undecided", "approved", "cited", "merged", "rejected"]

IMPORT, TEAM, YOURS = "To import", "From your team", "Your edits"  # origins


class Option(Struct, frozen=True):
    """One way to say yes."""

    label: str  # what it does, in a few words: "Prune it"
    changes: tuple[Change, ...]


class Caution(Struct, frozen=True):
    """A reason to look twice. A proposal that has one is never approved in bulk."""

    mark: str  # a word or two for its row
    text: str


class Proposal(Struct, frozen=True, omit_defaults=True):
    id: str  # the same whenever the same thing is proposed, and another once its subject changes
    origin: str  # its row in the Inbox: a Session.key, or a title such as "From your team"
    text: str  # the lesson, or the rule that it is about
    options: tuple[Option, ...]  # the likeliest first; none if the user must mend it by hand
    group: str = ""  # its heading in Review
    reason: str = ""
    evidence: tuple[Evidence, ...] = ()  # a quote from a file has FILE:LINE as its `ref`
    cautions: tuple[Caution, ...] = ()
    places: tuple[str, ...] = ()  # the rules that it is about: ids of entries, or FILE:LINE
    revisions: dict[str, int] = {}  # of the entries that it assumes; it lapses when one moves on
    rejecting: tuple[Change, ...] = ()  # what a no writes; with none, the queue remembers the id
    must_choose: bool = False  # no option is the obvious one, so approving asks which
    worth: float = 0.5  # up to 1; the most valuable come first, and 0 is shown only on request
    kind: Literal["change", "lesson", "passage", "summary"] = "change"
    finding: str = ""  # the kind of finding that it is, if it is one
    # What a model says that it repeats or contradicts: places, or the ids of other proposals.
    repeats: tuple[str, ...] = ()
    contradicts: tuple[str, ...] = ()

    choice: Choice = "undecided"
    chosen: tuple[Change, ...] = ()  # what writing it does
    dismisses: str = ""  # the id of a finding that writing it would raise, and has answered
    edited: bool = False

    def about(self, *rules: Rule) -> "Proposal":
        """The same, tied to these rules as they are now."""
        revisions = {rule.place: rule.entry.rev for rule in rules if rule.entry}
        return replace(self, places=tuple(rule.place for rule in rules), revisions=revisions)

    @property
    def undecided(self) -> bool:
        return self.choice == "undecided"

    @property
    def is_about_rules(self) -> bool:
        """As against proposing a new one, which may come from a line all the same."""
        return self.kind == "change" and bool(self.places)

    @property
    def changes(self) -> tuple[Change, ...]:
        """Those that were chosen, or else those of the likeliest option."""
        if self.choice in ("undecided", "rejected"):
            return self.options[0].changes if self.options else ()
        return self.chosen

    @property
    def keys(self) -> tuple[str, ...]:
        """A lesson is the same as any other that rests on one of its quotes."""
        quoted = self.evidence if self.kind in ("lesson", "passage") else ()
        return (self.id, *(each.key for each in quoted))

    @property
    def sessions(self) -> list[str]:
        """The keys of those that it quotes."""
        return list(dict.fromkeys(each.session for each in self.evidence if each.session))
