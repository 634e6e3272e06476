"""What the record suggests doing about each rule. Nothing here calls a model."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from typing import Any

from msgspec.structs import replace

from memcurator.errors import MemcuratorError
from memcurator.inbox.record.mends import deferring, removing, rewording, triggering
from memcurator.inbox.record.record import Record
from memcurator.inbox.record.track import Track, Use, side_of_triggers
from memcurator.model.changes import Confirm
from memcurator.model.draft import Evidence
from memcurator.model.health import Finding
from memcurator.model.proposal import Caution, Option, Proposal
from memcurator.model.rule import Rule
from memcurator.model.triggers import MAX_TRIGGERS, Trigger, checked
from memcurator.text import count, fingerprint
from memcurator.triggers.backtest import Backtest

ORIGIN = "How your rules fared"
SLIPS, IDLE, UNCALLED = 2, 4, 20  # how many sessions it takes

When = tuple[Trigger, ...]


class Advice:
    def __init__(
        self, record: Record, backtest: Callable[[], Backtest], fitting: Callable[[], set[str]]
    ) -> None:
        """`fitting` gives the entries of the start context. Few rules need it, or the backtest."""
        self._record, self._files = record, record.rules.files
        self._backtest, self._at_start = cache(backtest), cache(lambda: record.at_start(fitting()))

    def proposals(self) -> Iterator[Proposal]:
        """At most one for each rule."""
        kinds = (self._overturned, self._defied, self._slipping, self._idle, self._uncalled)
        for track in {it.rule.id: it for it in self._record.tracks if it.looked}.values():
            with suppress(MemcuratorError):  # its line is one that only the user can change
                if found := next(filter(None, (kind(track) for kind in kinds)), None):
                    yield found

    def _overturned(self, track: Track) -> Proposal | None:
        if track.standing != "overturned":
            return None
        rule, use = track.rule, track.uses[-1]
        options = [Option("Prune it", removing(rule, self._files))]
        with suppress(MemcuratorError):
            if instead := use.report.instead:
                options.insert(0, Option("Replace it", rewording(rule, instead, self._files)))
        reason, only_prune = f"A session overturned it. {use.report.how}", len(options) == 1
        return _proposal(rule, "Overturned", reason, [use], options, 0.88, must_choose=only_prune)

    def _defied(self, track: Track) -> Proposal | None:
        rule, uses = track.rule, [use for use in track.open_slips if use.told == "stop"]
        if not (rule.entry and uses):
            return None
        options = [
            Option("Reword it", rewording(rule, rule.text, self._files)),
            Option("It is still wanted", (Confirm(rule.id, rule.entry.rev),)),
            Option("Prune it", removing(rule, self._files)),
        ]
        reason = f"The agent was stopped and broke it anyway, in {count(len(uses), 'session')}."
        return _proposal(rule, "A stop did not help", reason, uses, options, 0.87, must_choose=True)

    def _slipping(self, track: Track) -> Proposal | None:
        rule, slips = track.rule, track.open_slips
        if len(slips) < SLIPS:
            return None
        given = [use.report.when for use in slips]
        given += [(trigger,) for when in given for trigger in when]
        added = [(*rule.when, *when)[-MAX_TRIGGERS:] for when in given]
        stops = tuple(replace(it, stop=it.moment in ("runs", "edits")) for it in rule.when)
        options: list[Option] = []
        reason, worth = f"`memcurator triggers {rule.place}` asks a model for a trigger.", 40
        for label, ways in (("Add the trigger", added), ("Make it a stop", [stops])):
            tempered = [it for it in map(self._backtest().tempered, ways) if it != rule.when]
            when = max(tempered, key=lambda each: self._tested(each, slips), default=())
            if met := self._tested(when, slips)[0]:
                options.insert(0, Option(label, triggering(rule, when, self._files)))
                reason = f"The proposed trigger fires in {met} of them."
                worth = 85 if self._backtest().run(when).fires_in_most else 93 + min(met, 6)
        reason = f"{_slipped(track)} {reason}"
        return _proposal(rule, "Keeps being broken", reason, slips, options, worth / 100)

    def _tested(self, when: When, slips: Sequence[Use]) -> tuple[int, int]:
        """How many slips it meets; then whether it fires at their very turns, and nowhere else."""
        result, met, near = self._backtest().run(when), 0, 0
        for use in slips:
            turns = [each.turn for each in result.fired if each.session in use.reading.sessions]
            met += bool(turns)
            near += any(abs(turn - use.report.evidence.turn) <= 3 for turn in turns)
        return met, near - result.fired_in

    def _idle(self, track: Track) -> Proposal | None:
        rule, called = track.rule, {use.reading.id for use in track.uses}
        since = (each for each in track.looked if side_of_triggers(rule, each) == "after")
        fired = [each for each in since if each.told.get(rule.id) in ("trigger", "stop")]
        idle = [each for each in fired if each.id not in called]
        if len(idle) < max(IDLE, len(fired) * 3 / 4):
            return None
        run, keys = self._backtest().run, {key for each in idle for key in each.sessions}
        quiet = []
        for trigger, moment in ((each, each.moment) for each in rule.when):
            alone = {it: trigger.with_patterns({moment: (it,)}) for it in trigger.patterns[moment]}
            if left := tuple(it for it in alone if not run([alone[it]], keys).fired):
                quiet.append(trigger.with_patterns({moment: left}))
        ways = {tuple(quiet): "Narrow it", (): "Drop the trigger"}
        ways.pop(rule.when, None)
        options = [Option(ways[when], triggering(rule, when, self._files)) for when in ways]
        calls = run(rule.when, keys).fired
        quotes = tuple(Evidence(it.turn, it.excerpt, "tool", session=it.session) for it in calls)
        reason = f"It fired in {len(fired)} sessions, and {len(idle)} had no call for the rule."
        return _proposal(rule, "Fires for nothing", reason, [], options, 0.45, evidence=quotes)

    def _uncalled(self, track: Track) -> Proposal | None:
        """Rare is not useless, so it is only moved, and only if something can bring it back."""
        rule, latest = track.rule, track.looked[-UNCALLED:]
        if len(latest) < UNCALLED or any(use.reading in latest for use in track.uses):
            return None
        is_settled = rule.entry and (rule.entry.pinned or (rule.when and not rule.file))
        when = rule.when or _by_its_names(rule)
        if is_settled or not when or (rule.file or rule.id) not in self._at_start():
            return None
        changes = deferring(rule, when, self._files, self._record.rules.store.read())
        options = [Option("Move it behind a trigger", changes)]
        reason = f"None of the last {UNCALLED} sessions that looked at it called for it."
        leaves = Caution("leaves the file", f"Teammates will no longer find it in {rule.file}.")
        cautions = (leaves,) if rule.file else ()
        return _proposal(rule, "Not called for", reason, [], options, 0.3, cautions=cautions)


def ineffective(record: Record) -> Iterator[Finding]:
    """For `check`, which cannot wait for a backtest."""
    for track in record.tracks:
        slips = track.open_slips if track.rule.entry and track.reported else []
        if len(slips) >= SLIPS or any(use.told == "stop" for use in slips):
            advice = f'give it a trigger or reword it; see "{ORIGIN}" in the app'
            yield Finding("ineffective", (track.rule,), _slipped(track), advice=advice)


def _slipped(track: Track) -> str:
    if track.rule.when:
        return f"In spite of its trigger, {count(len(track.open_slips), 'session')} slipped on it."
    return f"The agent slipped on it in {len(track.slips)} of {len(track.looked)} sessions."


def _by_its_names(rule: Rule) -> When:
    """The files that it is about, and the things that it names in code."""
    names = tuple(re.findall(r"`([^`*]{4,60})`", rule.text))
    paths = tuple(name for name in names if re.fullmatch(r"\w[\w./-]*/[\w.-]*", name))
    edited = paths + (rule.entry.files if rule.entry else ())
    run = tuple(f"*{name}*" for name in names)
    moments = Trigger(edits=edited), Trigger(runs=run), Trigger(asked=names)
    return checked(each for each in moments if each.patterns)


def _proposal(
    rule: Rule,
    group: str,
    reason: str,
    uses: Sequence[Use],
    options: list[Option],
    worth: float,
    **more: Any,
) -> Proposal:
    """After a no, it comes back only once its rule changes or its evidence has doubled."""
    id = fingerprint(group, rule.id, rule.text, repr(rule.when), str(len(uses).bit_length()))
    evidence = tuple(use.report.evidence for use in reversed(uses))
    proposal = Proposal(id, ORIGIN, rule.text, tuple(options), group, reason, evidence, worth=worth)
    return replace(proposal.about(rule), **more)
