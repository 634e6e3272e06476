"""What is proposed and not yet approved. All text here is already redacted."""

from typing import Literal

from msgspec import Struct

from memcurator.model.memory import FORGOTTEN, Summary
from memcurator.model.topics import Category
from memcurator.model.transcript import Role, Session
from memcurator.model.triggers import Trigger
from memcurator.tags import CONTEXT_TAG as CONTEXT_TAG
from memcurator.text import caseless, fingerprint

SHORTLIST = 10
NEWEST = 10  # how many sessions a model drafts in one run, unless told otherwise

# Opens every request that we make of a model, so that a saved run never reaches the inbox.
REQUEST_TAG = "memcurator-request"

Relation = Literal["duplicate", "conflict", "related", "new"]
Outcome = Literal["followed", "relearned", "broken", "overturned"]  # the gravest last


class Evidence(Struct, frozen=True, omit_defaults=True):
    turn: int  # a Turn.index, or a line number in an imported file
    quote: str
    role: Role = "human"
    anchor: str = ""
    session: str = ""  # a Session.key
    ref: str = ""  # a citation, where the session's own would not do

    @property
    def key(self) -> str:
        return evidence_key(self.anchor, self.quote)


class Candidate(Struct, frozen=True, omit_defaults=True):
    text: str
    category: Category
    topic: str
    evidence: tuple[Evidence, ...] = ()  # the best quote first
    score: float = 0.5  # from 0 to 1
    why: str = ""  # a few words on why it was proposed
    origin: Literal["rules", "model", "agent", "import", "user"] = "rules"
    files: tuple[str, ...] = ()
    weak: bool = False  # kept a key away, below the shortlist
    reword: bool = False  # the text does not stand alone yet
    lead: bool = False  # a passage worth a look, not a finished lesson
    inferred: bool = False  # nobody put it into words
    repeats: str = ""  # the id of an entry that a model says this repeats
    contradicts: str = ""  # or contradicts
    stated: str = ""  # FILE:LINE, where a model says that the project's instructions have it
    same_as: tuple[str, ...] = ()  # the `names` of other sessions' candidates that say the same
    opposes: tuple[str, ...] = ()  # and of those that say the opposite
    overruled_by: str = ""  # the words of a later session's lesson that says the opposite
    when: tuple[Trigger, ...] = ()
    loosens: bool = False  # it would let an agent ask less or skip a check

    @property
    def by(self) -> Literal["model", "rules"]:
        return "model" if self.origin in ("model", "agent") else "rules"

    @property
    def ready(self) -> bool:
        """Whether it can be stored as it stands."""
        return not (self.lead or self.reword)

    @property
    def is_lesson(self) -> bool:
        """As against a passage that is only worth a look."""
        return self.ready or self.by == "model"

    @property
    def erased(self) -> bool:
        """Whether `forget` has taken its words, or those that it rests on."""
        return any(FORGOTTEN in text for text in (self.text, *(e.quote for e in self.evidence)))

    @property
    def key(self) -> str:
        return fingerprint(self.text, *(evidence.key for evidence in self.evidence[:1]))

    @property
    def keys(self) -> tuple[str, ...]:
        """A candidate has been dealt with once any of these has."""
        return (self.key, *(evidence.key for evidence in self.evidence))

    @property
    def names(self) -> tuple[str, ...]:
        """Its key, and that of its best quote, by which it is still known as a stored entry."""
        return self.keys[:2]


class Report(Struct, frozen=True, omit_defaults=True):
    """A model's word on how one rule fared in one session."""

    rule: str  # an entry's id, or the key of a rule file's line
    text: str  # the rule as it stood
    outcome: Outcome
    evidence: Evidence
    how: str = ""
    instead: str = ""  # what holds in place of an overturned rule
    when: tuple[Trigger, ...] = ()  # what would have caught a slip
    struck: bool = False  # the user says that it is wrong


class Draft(Struct, frozen=True, omit_defaults=True):
    session: Session
    candidates: tuple[Candidate, ...] = ()  # best first
    summary: Summary | None = None
    warnings: tuple[str, ...] = ()
    failure: str = ""  # why the last attempt to have it drafted failed
    turns: int = 0
    model: str = ""  # the model that drafted it, if one did
    tokens: int = 0
    ending: str = ""  # the anchor of the session's last message
    read_to: str = ""  # and of the last one that the model has read
    read_turns: int = 0  # how long the session was then
    opening: str = ""  # the anchor of the first message, which forks share
    # Only on a model's fresh draft, from which the record takes them.
    looked: tuple[str, ...] = ()  # the rules that the model was shown
    reports: tuple[Report, ...] = ()

    @property
    def drafted(self) -> bool:
        """Whether a model has read the session to its end."""
        return bool(self.model) and self.read_to == self.ending

    @property
    def by_model(self) -> list[Candidate]:
        return [each for each in self.candidates if each.origin == "model"]

    @property
    def summary_by_model(self) -> Summary | None:
        return self.summary if self.summary and self.summary.author != "assembled" else None


class Match(Struct, frozen=True):
    id: str
    text: str
    score: float  # from 0 to 1
    relation: Relation  # "new" marks a weak match, which screens hide
    reason: str = ""


class Verdict(Struct, frozen=True):
    """How one text stands to the store, judged on the first of its nearest entries."""

    text: str
    relation: Relation
    matches: tuple[Match, ...] = ()


def evidence_key(anchor: str, quote: str) -> str:
    """Names one place in a conversation, however its quote was later spaced or shortened."""
    return fingerprint(anchor, caseless(quote)[:80])
