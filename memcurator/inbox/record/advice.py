"""What the record suggests doing about each rule. Nothing here calls a model."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache

from msgspec.structs import replace

from memcurator.errors import MemcuratorError
from memcurator.inbox.record.mends import removing, rewording, triggering
from memcurator.inbox.record.record import Record
from memcurator.inbox.record.track import Track, Use, side_of_triggers
from memcurator.model.changes import Add, Confirm
from memcurator.model.draft import Evidence
from memcurator.model.health import Finding
from memcurator.model.proposal import Caution, Option, Proposal
from memcurator.model.rule import Rule
from memcurator.model.triggers import MAX_TRIGGERS, Trigger, checked
from memcurator.rulefiles.edits import remembering
from memcurator.text import count, fingerprint
from memcurator.triggers.backtest import Backtest

ORIGIN = "From the record"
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

    def ineffective(self) -> Iterator[Finding]:
        for track in self._record.tracks:
            if track.rule.entry and (found := self._defied(track) or self._slipping(track)):
                advice = "" if found.options and not found.must_choose else "reword it, or prune it"
                yield Finding("ineffective", (track.rule,), found.reason, found.options, advice)

    def _overturned(self, track: Track) -> Proposal | None:
        if track.standing != "overturned":
            return None
        rule, use = track.rule, track.uses[-1]
        options = [Option("Prune it", removing(rule, self._files))]
        if instead := use.report.instead:
            with suppress(MemcuratorError):
                options.insert(0, Option("Replace it", rewording(rule, instead, self._files)))
        reason = f"You overturned it. {use.report.how}"
        return replace(
            _proposal(rule, "Overturned", reason, [use], options, 0.88), must_choose=not instead
        )

    def _defied(self, track: Track) -> Proposal | None:
        rule, uses = track.rule, [it for it in _open_slips(track) if it.told == "stop"]
        if not (rule.entry and (uses := [use for use in uses if not use.is_answered])):
            return None
        options = [
            Option("Reword it", rewording(rule, rule.text, self._files)),
            Option("It is still wanted", (Confirm(rule.id, rule.entry.rev),)),
            Option("Prune it", removing(rule, self._files)),
        ]
        reason = (
            f"The agent was stopped for it, and broke it anyway, in {count(len(uses), 'session')}."
        )
        return replace(
            _proposal(rule, "Broken in spite of a stop", reason, uses, options, 0.87),
            must_choose=True,
        )

    def _slipping(self, track: Track) -> Proposal | None:
        rule, slips = track.rule, [use for use in _open_slips(track) if use.told != "stop"]
        if len(slips) < SLIPS:
            return None
        stops = tuple(replace(it, stop=it.moment in ("runs", "edits")) for it in rule.when)
        ways = {(*rule.when, *use.report.when)[-MAX_TRIGGERS:]: "Add the trigger" for use in slips}
        tempered = self._backtest().tempered
        ways = {tempered(when): label for when, label in (ways | {stops: "Make it a stop"}).items()}
        worths = {when: self._tested(when, track, slips) for when in ways if when != rule.when}
        best = {
            ways[when]: when for when in sorted(worths, key=worths.__getitem__) if worths[when][1]
        }
        ranked = sorted(best.values(), key=worths.__getitem__, reverse=True)
        options = [Option(ways[when], triggering(rule, when, self._files)) for when in ranked]
        reason = (
            f"The agent slipped on it in {len(slips)} of {count(len(track.looked), 'session')}."
        )
        if ranked:
            reason += f" This would have fired in {worths[ranked[0]][1]} of those {len(slips)}."
        else:
            reason += f" `memcurator triggers {rule.place}` asks a model for a trigger."
        worth = 0.93 + min(len(slips), 6) / 100 if ranked else 0.4
        return _proposal(rule, "Keeps being broken", reason, slips, options, worth)

    def _tested(self, when: When, track: Track, slips: Sequence[Use]) -> tuple[int, int]:
        """Its worth, and how many slips it meets. Firing at the very turn counts for more."""
        fired = self._backtest().run(when).fired
        gaps = [
            [
                abs(it.turn - use.report.evidence.turn)
                for it in fired
                if it.session in use.reading.sessions
            ]
            for use in slips
        ]
        met, near = sum(map(bool, gaps)), sum(min(each) <= 3 for each in gaps if each)
        idle = {it.session for it in fired}.difference(
            *(use.reading.sessions for use in track.slips)
        )
        return 3 * met + near - len(idle), met

    def _idle(self, track: Track) -> Proposal | None:
        rule, called = track.rule, {use.reading.id for use in track.uses}
        since = (each for each in track.looked if side_of_triggers(rule, each) == "after")
        fired = [each for each in since if each.told.get(rule.id) in ("trigger", "stop")]
        idle = [each for each in fired if each.id not in called]
        if len(idle) < max(IDLE, len(fired) * 3 / 4):
            return None
        run, keys = self._backtest().run, {key for each in idle for key in each.sessions}
        quiet = [
            trigger.with_patterns({trigger.moment: patterns})
            for trigger in rule.when
            if (
                patterns := tuple(
                    it
                    for it in trigger.patterns[trigger.moment]
                    if not run([trigger.with_patterns({trigger.moment: (it,)})], keys).fired
                )
            )
        ]
        ways = {tuple(quiet): "Narrow it", (): "Drop the trigger"}
        options = [
            Option(label, triggering(rule, it, self._files))
            for it, label in ways.items()
            if it != rule.when
        ]
        reason = (
            f"It fired in {count(len(fired), 'session')}, and {len(idle)} had no call for the rule."
        )
        quotes = (
            Evidence(it.turn, it.excerpt, "tool", session=it.session)
            for it in run(rule.when, keys).fired
        )
        return replace(
            _proposal(rule, "Fires for nothing", reason, [], options, 0.45), evidence=tuple(quotes)
        )

    def _uncalled(self, track: Track) -> Proposal | None:
        """Rare is not useless, so it is only moved, and only if something can bring it back."""
        rule, latest = track.rule, track.looked[-UNCALLED:]
        if len(latest) < UNCALLED or any(use.reading in latest for use in track.uses):
            return None
        is_settled = rule.entry and (rule.entry.pinned or (rule.when and not rule.file))
        when = rule.when or _by_its_names(rule)
        if is_settled or not when or (rule.file or rule.id) not in self._at_start():
            return None
        nodes = self._files.at(f"{rule.file}:{rule.line}").nodes if rule.file else ()
        moving = remembering(nodes, self._files, self._record.rules.store.read())
        changes = [replace(it, when=when) if isinstance(it, Add) else it for it in moving]
        changes += triggering(rule, when, self._files) if rule.entry else ()
        options = [Option("Move it behind a trigger", tuple(changes))]
        reason = f"None of the last {UNCALLED} sessions that were read called for it."
        shared = Caution("leaves the file", f"Teammates will no longer find it in {rule.file}.")
        return replace(
            _proposal(rule, "Not called for", reason, [], options, 0.3),
            cautions=(shared,) if rule.file else (),
        )


def _open_slips(track: Track) -> list[Use]:
    """Setting a trigger starts the count afresh."""
    return [use for use in track.slips if use.trigger != "before"]


def _by_its_names(rule: Rule) -> When:
    """The files that it is about, and the things that it names in code."""
    names = re.findall(r"`([^`*]{4,60})`", rule.text)
    paths = [
        *(rule.entry.files if rule.entry else ()),
        *filter(re.compile(r"\w[\w./-]*/[\w.-]*").fullmatch, names),
    ]
    moments = Trigger(edits=tuple(paths)), Trigger(asked=tuple(names))
    return checked(each for each in moments if each.patterns)


def _proposal(
    rule: Rule,
    group: str,
    reason: str,
    uses: Sequence[Use],
    options: Sequence[Option],
    worth: float,
) -> Proposal:
    """After a no, it comes back only once its rule changes or its evidence has doubled."""
    id = fingerprint(group, rule.id, rule.text, repr(rule.when), str(len(uses).bit_length()))
    evidence = tuple(use.report.evidence for use in reversed(uses))
    revisions = {rule.id: rule.entry.rev} if rule.entry else {}
    return Proposal(
        id,
        ORIGIN,
        rule.text,
        tuple(options),
        group,
        reason,
        evidence,
        places=(rule.place,),
        revisions=revisions,
        worth=worth,
    )
