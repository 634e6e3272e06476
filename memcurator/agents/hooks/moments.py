"""A prompt or a tool call: fire the triggers that it meets, and give the entries that it names.

No prompt, command or output is kept. Of a command, a session's log has only the patterns that it
matched and, as a reason, its first few plain words.
"""

import json
import os
from itertools import takewhile
from pathlib import Path

from memcurator.agents.context.citations import call_keys
from memcurator.agents.context.index import Indexed
from memcurator.agents.context.layout import CALLED_FOR, fitting, wrapped
from memcurator.agents.context.relevance import for_citations, for_prompt
from memcurator.agents.hooks.delivery import Delivery, Due
from memcurator.agents.hooks.payload import Payload
from memcurator.agents.hooks.time_limit import Fields
from memcurator.home import Home
from memcurator.told import NEW_WORK
from memcurator.triggers.events import Call, Step
from memcurator.triggers.matcher import Firing, Work, firing, folded, whole

MAX_PATHS = 12
TEXT_ENDS = 10_000  # of a longer prompt or output, this much of each end is searched
_HOOKED = "before"  # the agent runs our hook before a call, which early set-ups did not ask of all
_AS_SPACES = str.maketrans(dict.fromkeys("/._-+[]()", " "))


def prompt_submitted(delivery: Delivery) -> Fields:
    payload, text = delivery.payload, ""
    if payload.agent == "gemini-cli":
        from memcurator.agents.hooks.gemini import context_if_lost

        text = context_if_lost(delivery)
    return payload.reply(text + delivery.give(_asked(delivery)))


def preview(home: Home, folder: Path, prompt: str, agent: str | None) -> tuple[str, set[str]]:
    """What a prompt would bring to a new session, and the ids in it. Nothing is noted."""
    fields: Fields = {"prompt": prompt, "session_id": os.urandom(8).hex()}
    delivery = Delivery(home, Payload(fields, "prompt", agent or "", str(folder)), _raise)
    delivery.loads_files = bool(agent)
    due = _asked(delivery)
    lines = {entry.id: entry.line(delivery.stores.stale) for entry, _, _ in due}
    return wrapped(CALLED_FOR, [lines[each] for each in fitting(lines)]), set(lines)


def _raise(error: Exception) -> None:
    raise error


def _asked(delivery: Delivery) -> list[Due]:
    prompt = delivery.payload.prompt
    due = _fired(delivery, [("asked", _ends(prompt), "")])
    return due + delivery.unknown("prompt", for_prompt(delivery.stores.indexes, prompt))


def tool_called(delivery: Delivery) -> Fields:
    payload, log, text = delivery.payload, delivery.log, ""
    if payload.agent == "gemini-cli":
        from memcurator.agents.hooks.gemini import follow_subagents

        text = follow_subagents(delivery)
    call = Call(
        payload.tool, payload.tool_input, str(payload.cwd), str(delivery.stores.checkout.root)
    )
    is_hooked = payload.agent != "gemini-cli" or any(line.kind == _HOOKED for line in log.lines)
    if payload.is_before_call and not is_hooked:
        delivery.attempt(log.add, _HOOKED)
    due, refusal, to_person = [], "", ""
    if payload.is_before_call or not is_hooked:
        due = _fired(delivery, call.steps, call.command)
        if stops := [each for each in due if each[1] == "stop"]:
            refusal, to_person = delivery.stop(stops)
        if not refusal:
            delivery.attempt(_note_work, delivery, call.steps)
        due = [each for each in due if each[1] != "stop"] + _cited(delivery, call)
    if call.command and not payload.is_before_call and (output := payload.failure):
        due += _fired(delivery, [("fails", _ends(output), "")])
    return payload.reply(text + delivery.give(due), refusal=refusal, to_person=to_person)


def _fired(delivery: Delivery, steps: list[Step], command: str = "") -> list[Due]:
    """The entries that have yet to remind or stop in this session, and do so now."""
    candidates: dict[str, Indexed] = {}
    for moment in dict.fromkeys(step[0] for step in steps):
        text = "\n".join(subject for its, subject, _ in steps if its == moment)
        for index in delivery.stores.indexes:
            found = index.may_fire(moment, folded(text) if moment == "asked" else text)
            candidates |= {entry.id: entry for entry in found}
    if not candidates:
        return []
    work, spent = _work(delivery), {route: delivery.log.ids(route) for route in ("trigger", "stop")}
    work.branch = delivery.stores.checkout.branch
    due = []
    for entry in candidates.values():
        if fired := firing(json.loads(entry.triggers), steps, command, work):
            route = "stop" if fired.stop and _may_stop(delivery) else "trigger"
            if entry.id not in spent[route]:
                due.append((entry, route, _because(fired)))
    return due


def _may_stop(delivery: Delivery) -> bool:
    from memcurator.agents.hooks.settings import is_on

    is_before = delivery.payload.is_before_call
    return is_before and bool(delivery.attempt(is_on, delivery.home, "stops"))


def _cited(delivery: Delivery, call: Call) -> list[Due]:
    paths = call.paths(MAX_PATHS)
    found = for_citations(delivery.stores.indexes, call_keys(call.commands, paths))
    # Only Claude Code loads more rule files for a command, and only for this one.
    reads = delivery.payload.agent == "claude-code" and any(it[0] == "cat" for it in call.commands)
    return delivery.unknown("tool", found, paths if reads or not call.command else [])


def _work(delivery: Delivery) -> Work:
    """That of the session and all its subagents, which share its files."""
    lines = list(takewhile(lambda line: line.kind != NEW_WORK, reversed(delivery.log.lines)))
    return Work((line.kind, line.because) for line in reversed(lines))


def _note_work(delivery: Delivery, steps: list[Step]) -> None:
    """A pattern stands in for the command that matched it, since it also matches itself."""
    commands = "\n".join(subject for moment, subject, _ in steps if moment == "runs")
    awaited = [
        it for index in delivery.stores.indexes if commands for it in index.awaited(commands)
    ]
    done = [
        (moment, noted)
        for moment, subject, _ in steps
        for noted in ([_safe(subject)] if moment == "edits" else awaited)
        if moment == "edits" or whole([noted], subject)
    ]
    work = _work(delivery) if done else Work()
    for moment, noted in done:
        is_known = noted in work.ran_since_edit or (
            noted in work.edited and not work.ran_since_edit
        )
        if not is_known:
            delivery.log.add(moment, noted)
            work.add([(moment, noted)])


def _because(fired: Firing) -> str:
    trigger = f"{fired.moment} `{fired.pattern}`"
    if fired.moment == "runs":
        words = fired.subject.split()
        plain = list(takewhile(_is_plain, words[:3]))
        return " ".join([f"{trigger}:", *plain, *(["..."] if plain != words else [])])
    return f"{trigger}: {_safe(fired.subject)}" if fired.moment == "edits" else trigger


def _is_plain(word: str) -> bool:
    letters = word.translate(_AS_SPACES).replace(" ", "")
    return word[0] not in "-/" and len(word) < 20 and letters.isalpha() and letters.islower()


def _safe(path: str) -> str:
    """Loading the redactor takes a third of a hook's time, so an ordinary path is spared it."""
    words = path.translate(_AS_SPACES).split()
    if all(word.isalnum() and len(word) < 20 for word in words) and sum(map(str.isdigit, path)) < 6:
        return path
    from memcurator.redact import redact

    return redact(path)


def _ends(text: str) -> str:
    return f"{text[:TEXT_ENDS]}\n{text[-TEXT_ENDS:]}" if len(text) > 2 * TEXT_ENDS else text
