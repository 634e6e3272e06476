"""One rule's track through the sessions, in the words that screens and commands show."""

from typing import Literal

from msgspec import Struct

from memcurator import clock
from memcurator.inbox.record.readings import Reading
from memcurator.model.draft import Report
from memcurator.model.rule import Rule
from memcurator.text import count

STRIP_LENGTH = 12
# How a rule can stand, with its mark in a strip. What most needs a look comes first.
MARKS = {
    "overturned": "o",
    "broken": "x",
    "relearned": "r",
    "followed": "+",
    "never called for": ".",
    "not looked at": " ",
}
LEGEND = "+ followed   x broken   r learned again   o overturned   . not called for   | trigger set"
_STANDINGS = list(MARKS)


class Use(Struct, frozen=True):
    reading: Reading
    report: Report
    trigger: Literal["", "before", "after"]  # which side of the rule's triggers it lies on
    told: str  # how the agent had the rule, if it had: a key of `TOLD`

    @property
    def is_slip(self) -> bool:
        return self.report.outcome in ("broken", "relearned")

    @property
    def heading(self) -> str:
        """`3 Mar: broken, before its trigger was set; the agent had it from the start`."""
        started, outcome = self.reading.session.started, self.report.outcome
        day = clock.spoken(started) if started else self.reading.session.citation
        side = f", {self.trigger} its trigger was set" if self.trigger and self.is_slip else ""
        said = f"{day}: {outcome.replace('relearned', 'learned again')}{side}; {TOLD[self.told]}"
        return f"{said} (struck)" if self.report.struck else said


TOLD = {
    "stop": "the agent was stopped for it",
    "trigger": "a trigger reminded the agent",
    "words": "the agent was reminded",
    "start": "the agent had it from the start",
    "": "nothing shows that the agent was told",
}


class Track(Struct, frozen=True):
    rule: Rule
    reported: list[Use]  # struck ones too; the earliest first
    looked: list[Reading]
    recent: list[Reading]  # the project's latest, whether or not they looked at this rule

    @property
    def uses(self) -> list[Use]:
        """One for each session: the gravest that is not struck."""
        standing = (use for use in self.reported if not use.report.struck)
        by_gravity = sorted(standing, key=lambda use: -_STANDINGS.index(use.report.outcome))
        gravest = {use.reading.id: use for use in by_gravity}
        return [gravest[each.id] for each in self.looked if each.id in gravest]

    @property
    def slips(self) -> list[Use]:
        return [use for use in self.uses if use.is_slip]

    @property
    def standing(self) -> str:
        """`overturned`, `broken`, `followed`, `never called for` or `not looked at`."""
        if not (uses := self.uses):
            return "never called for" if self.looked else "not looked at"
        last = uses[-1].report
        if last.outcome == "overturned" and last.text == self.rule.text:
            return "overturned"
        return "broken" if self.slips else "followed"

    @property
    def strip(self) -> str:
        """`..+x.|+.`, the latest session last. One that did not look at the rule is a space."""
        marks = {each.id: "." for each in self.looked[-STRIP_LENGTH:]}
        marks |= {use.reading.id: MARKS[use.report.outcome] for use in self.uses}
        strip = "".join(marks.get(each.id, " ") for each in self.recent)
        earlier = sum(side_of_trigger(self.rule, each) == "before" for each in self.recent)
        return f"{strip[:earlier]}|{strip[earlier:]}" if strip[:earlier].strip() else strip

    @property
    def summary(self) -> str:
        """`broken 2, followed 3, in 18 sessions`."""
        outcomes = [use.report.outcome for use in self.uses]
        counts = [f"{each} {outcomes.count(each)}" for each in MARKS if each in outcomes]
        said = ", ".join(counts).replace("relearned", "learned again") or self.standing
        return f"{said} in {count(len(self.looked), 'session')}" if self.looked else said

    @property
    def sort_key(self) -> tuple[int, ...]:
        return _STANDINGS.index(self.standing), -len(self.slips), -len(self.uses), -len(self.looked)

    @property
    def filter_words(self) -> str:
        unused = "unused" if self.standing == "never called for" else ""
        return " ".join({self.standing, unused, *(use.report.outcome for use in self.uses)})


def side_of_trigger(rule: Rule, reading: Reading) -> Literal["", "before", "after"]:
    if not (rule.entry and rule.entry.when):
        return ""
    return "before" if reading.session.started < rule.entry.when_since else "after"
