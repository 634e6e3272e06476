"""Have a model propose triggers for rules, and test them on past sessions."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import msgspec

from memcurator.inbox.inbox import Inbox
from memcurator.inbox.knowledge import backtest_of, record_of
from memcurator.inbox.record.mends import triggering
from memcurator.inbox.record.track import Track
from memcurator.llm.json_request import TEXT, data_request, list_of, record
from memcurator.llm.task import OneQuestion, Question, Task
from memcurator.model.progress import Progress
from memcurator.model.proposal import Option, Proposal
from memcurator.model.rule import Rule
from memcurator.model.triggers import Trigger
from memcurator.review.queue import Queue
from memcurator.text import fingerprint, shorten
from memcurator.triggers.asking import LANGUAGE, WHEN, claimed_triggers

ORIGIN = "Triggers"

_RULES_A_REQUEST = 30
_TEXT_LENGTH = 600
_TASK = f"""\
Coding agents break rules that they were given at the start of a session. For each of "rules", \
write the triggers that bring it back at its moment. "slips" tells how it was missed before. \
"habits" has what this project's agents run and edit, each with the number of sessions.

{LANGUAGE}

A rule reminds only once in a session, at the first match, and stops only once. So a trigger \
that fires early, or for nothing, is spent, and teaches people to remove the hook.
- An agent that lacks the rule will not use the rule's words. So where the rule governs a tool, a \
script or a few files that few sessions touch, remind at any use of them, with no narrowing. Let \
* stand for a command's arguments, and name each usual way to run it.
- A path or command that many sessions touch needs narrowing, unless the rule bears on every use: \
`writes` for the wrong text in each spelling, and unless_writes for the right form.
- Add a stop only where the call itself proves the mistake: the forbidden command or text, or a \
commit, push or pull request without a step that the rule requires for exactly the edited paths.
- Where a trap shows as an error, add `fails` with a short, distinctive piece of the message.
- Prompts hold pasted plans and logs, in which any topic's words turn up. Use `asked` only for \
the phrase by which a person starts the very task, or reports the very symptom.
- A rule that only describes, and that can hardly be broken, gets one narrow trigger: an edit \
that writes the very name that it explains. With no trigger it would be matched by its words.

Answer with {{"rules": [{{"id", "reason", "when"}}]}}, one for each rule. reason is one short \
sentence on the mistake that they catch."""
_SCHEMA = record(rules=list_of(record(id=TEXT, reason=TEXT, when=WHEN)))

Answers = dict[Rule, tuple[str, tuple[Trigger, ...]]]  # each with the model's reason


class Triggering(Task[list[Proposal]]):
    doing, noun = "Proposing triggers", "rule"
    sends = "The rules, how they were missed, and the commands and paths that sessions use most."

    def __init__(self, inbox: Inbox, places: Sequence[str] = ()) -> None:
        """For the rules at these places, or else for all that have no trigger."""
        self._inbox, self._places = inbox, places

    def units(self, room: int, progress: Progress) -> Iterator[OneQuestion[list[Proposal]]]:
        record = record_of(self._inbox)
        self._files, self._backtest = record.rules.files, backtest_of(self._inbox, progress)
        lacking = [track for track in record.tracks if not track.rule.when]
        tracks = {it.rule.id: it for it in list(map(record.at, self._places)) or lacking}
        habits = self._backtest.habits(most=min(room // 400, 60))
        groups: list[list[Track]] = [[]]
        for track in tracks.values():
            size = len(msgspec.json.encode([habits, *map(_described, [*groups[-1], track])]))
            if size > room or len(groups[-1]) == _RULES_A_REQUEST:
                groups.append([])
            groups[-1].append(track)
        for group in filter(None, groups):
            data = {"habits": habits, "rules": list(map(_described, group))}
            question = Question(data_request(_TASK, data, _SCHEMA), partial(_read, group))
            name = f"the rules from {group[0].rule.place} on"
            yield OneQuestion(name, len(group), question, self._keep)

    def _keep(self, answers: Answers) -> list[Proposal]:
        proposals = []
        for rule, (reason, claimed) in answers.items():
            if (when := self._backtest.tempered(claimed)) and when != rule.when:
                id = fingerprint(ORIGIN, rule.id, rule.text, repr(rule.when))
                option = Option("Set its triggers", triggering(rule, when, self._files))
                group = "Trigger proposed"
                proposal = Proposal(id, ORIGIN, rule.text, (option,), group, reason, worth=0.4)
                proposals.append(proposal.about(rule))
        Queue(self._inbox.store).keep(proposals)
        return proposals


def _read(asked: list[Track], fields: dict[str, Any]) -> Answers | None:
    rules = {track.rule.id[:10]: track.rule for track in asked}
    rows = fields["rules"] if isinstance(fields.get("rules"), list) else []
    return {
        rules[str(row["id"])]: (str(row.get("reason") or ""), claimed_triggers(row.get("when")))
        for row in rows
        if isinstance(row, dict) and str(row.get("id")) in rules
    } or None


def _described(track: Track) -> dict[str, object]:
    rule = track.rule
    slips = [f"{use.report.how} ({use.report.evidence.quote})" for use in track.slips[-2:]]
    known = {"files": rule.entry.files if rule.entry else (), "slips": slips}
    described = {"id": rule.id[:10], "text": shorten(rule.text, _TEXT_LENGTH)}
    return described | {name: each for name, each in known.items() if each}
