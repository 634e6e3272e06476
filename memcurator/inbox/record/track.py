"""How rules have fared, in the words that screens and commands show."""

from collections import Counter
from collections.abc import Sequence

from msgspec import Struct

from memcurator import clock
from memcurator.inbox.record.readings import Reading
from memcurator.model.draft import Report
from memcurator.model.rule import Rule
from memcurator.text import count, estimated_tokens, wording

STRIP_LENGTH = 12
MARKS = {"overturned": "o", "broken": "x", "relearned": "r", "followed": "+"}  # the gravest first
LEGEND = "+ followed  x broken  r learned again  o overturned  . not called for  | trigger set"
STANDINGS = (
    "overturned",
    "broken",
    "learned again",
    "followed",
    "never called for",
    "not looked at",
)
_SLIPS = ("broken", "relearned")
TOLD = {  # the most forceful last
    "": "nothing shows that the agent was told",
    "file": "it was in a file that the agent loads",
    "start": "the agent was told at the start",
    **dict.fromkeys(("mcp", "prompt", "tool"), "the agent was told along the way"),
    "trigger": "a trigger reminded the agent",
    "stop": "a trigger stopped the agent",
}


class Use(Struct, frozen=True):
    rule: Rule  # as it is now
    reading: Reading
    report: Report

    @property
    def told(self) -> str:
        return self.reading.told.get(self.report.rule, "")

    @property
    def trigger(self) -> str:
        """`before` or `after` the rule's triggers were set; empty if it has none."""
        return side_of_triggers(self.rule, self.reading)

    @property
    def is_answered(self) -> bool:
        """Whether the user has reworded the rule since, or said that it still holds."""
        confirmed = self.rule.entry.confirmed if self.rule.entry else ""
        is_reworded = wording(self.report.text) != wording(self.rule.text)
        return is_reworded or confirmed > self.reading.session.started

    def __str__(self) -> str:
        """`3 Mar: broken, before its trigger was set; the agent was told at the start`."""
        session, outcome = self.reading.session, _spoken(self.report.outcome)
        day = clock.spoken(session.started) if session.started else session.citation
        side = f", {self.trigger} its trigger was set" if self.trigger else ""
        return f"{day}: {outcome}{' (struck)' * self.report.struck}{side}; {TOLD[self.told]}"


class Track(Struct, frozen=True):
    rule: Rule
    reported: list[Use]  # struck ones too; the earliest first
    looked: list[Reading]
    recent: list[Reading]  # the project's latest, whether or not they looked at this rule

    @property
    def places(self) -> set[str]:
        """An entry that came from a line has that line's too."""
        return {self.rule.place, f"{self.rule.file}:{self.rule.line}"} - {":0"}

    @property
    def uses(self) -> list[Use]:
        """One for each session: the gravest that is not struck."""
        ranked = sorted(self.reported, key=lambda use: -list(MARKS).index(use.report.outcome))
        gravest = {use.reading.id: use for use in ranked if not use.report.struck}
        return [use for use in self.reported if use is gravest.get(use.reading.id)]

    @property
    def slips(self) -> list[Use]:
        return [use for use in self.uses if use.report.outcome in _SLIPS]

    @property
    def open_slips(self) -> list[Use]:
        """Setting a trigger starts the count afresh, and so does answering a stop that failed."""
        since = (use for use in self.slips if use.trigger != "before")
        return [use for use in since if not (use.told == "stop" and use.is_answered)]

    @property
    def standing(self) -> str:
        """One of the `STANDINGS`."""
        if not (uses := self.uses):
            return "never called for" if self.looked else "not looked at"
        if uses[-1].report.outcome == "overturned" and not uses[-1].is_answered:
            return "overturned"
        outcomes = {use.report.outcome for use in uses}
        met = (each for each in (*_SLIPS, "followed") if each in outcomes)
        return _spoken(next(met, "not looked at"))  # in the words that replaced an overturned rule

    @property
    def strip(self) -> str:
        """`..+x.|+.`, the latest session last. One that did not look at the rule is a space."""
        marks = {each.id: "." for each in self.looked[-STRIP_LENGTH:]}
        marks |= {use.reading.id: MARKS[use.report.outcome] for use in self.uses}
        strip = "".join(marks.get(each.id, " ") for each in self.recent)
        earlier = sum(side_of_triggers(self.rule, each) == "before" for each in self.recent)
        return f"{strip[:earlier]}|{strip[earlier:]}" if strip[:earlier].strip() else strip

    @property
    def summary(self) -> str:
        """`broken 2, followed 3 in 18 sessions`."""
        counts = Counter(use.report.outcome for use in self.uses)
        said = ", ".join(f"{_spoken(each)} {number}" for each, number in counts.most_common())
        sessions = f" in {count(len(self.looked), 'session')}" if self.looked else ""
        return f"{said or self.standing}{sessions}"

    @property
    def words(self) -> str:
        """What a filter finds it by."""
        unused = " unused" if self.standing == "never called for" else ""
        return f"{self.standing} {self.summary}{unused}"

    @property
    def sort_key(self) -> tuple[int, ...]:
        """What most needs a look comes first."""
        return STANDINGS.index(self.standing), -len(self.slips), -len(self.uses), -len(self.looked)


def side_of_triggers(rule: Rule, reading: Reading) -> str:
    if not (rule.entry and rule.when):
        return ""
    return "before" if reading.session.started < rule.entry.when_since else "after"


def overview(tracks: Sequence[Track], outdated: set[str], at_start: set[str]) -> dict[str, str]:
    """How each rule file is doing, and memory. `at_start` has names of files and ids of entries."""
    homes: dict[str, list[Track]] = {}
    for track in sorted(tracks, key=lambda each: each.sort_key):  # the most troubled file first
        homes.setdefault(track.rule.file or "Memory", []).append(track)
    said = {}
    for home, its in homes.items():
        counts = Counter(track.standing for track in its)
        counts["outdated"] = sum(bool(track.places & outdated) for track in its)
        uncalled = (track.rule for track in its if track.standing == "never called for")
        cost = sum(estimated_tokens(it.text) for it in uncalled if (it.file or it.id) in at_start)
        notes = {"never called for": f" (about {cost:,} tokens at each start)" if cost else ""}
        order = ("followed", *STANDINGS[:3], "outdated", *STANDINGS[4:])
        parts = (f"{counts[each]:,} {each}{notes.get(each, '')}" for each in order if counts[each])
        sessions = count(len({each.id for track in its for each in track.looked}), "session")
        unloaded = "" if home in at_start or not its[0].rule.file else ", not loaded at their start"
        said[home] = f"{count(len(its), 'rule')} over {sessions}{unloaded}: {', '.join(parts)}"
    return said


def _spoken(outcome: str) -> str:
    return outcome.replace("relearned", "learned again")
