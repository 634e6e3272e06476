"""Fire a session's triggers, and keep what they must know of its work so far.

No prompt, command or output is kept. Of a command, the session's log has only the patterns that it
matched and, as a reason, its first few plain words.
"""

import json
from itertools import takewhile

from memcurator.agents.hooks.delivery import Delivery, Due
from memcurator.agents.hooks.settings import is_on
from memcurator.globs import fits
from memcurator.told import NEW_WORK
from memcurator.triggers.matcher import RAN, Firing, Step, Work, firing, folded

TEXT_ENDS = 10_000

_AS_SPACES = str.maketrans(dict.fromkeys("/._-+[]()", " "))


def fired(delivery: Delivery, steps: list[Step], command: str = "") -> list[Due]:
    """The entries that have yet to remind or stop in this session, and do so now."""
    candidates = {
        entry.id: entry
        for moment in dict.fromkeys(step[0] for step in steps)
        for index in delivery.stores.indexes
        for entry in index.may_fire(moment, _subjects(steps, moment))
    }
    if not candidates:
        return []
    work, spent = _work(delivery), {route: delivery.log.ids(route) for route in ("trigger", "stop")}
    work.branch = delivery.stores.checkout.branch
    due = []
    for entry in candidates.values():
        if found := firing(json.loads(entry.triggers), steps, command, work):
            stops = found.stop and delivery.payload.is_before_call
            route = (
                "stop" if stops and delivery.attempt(is_on, delivery.home, "stops") else "trigger"
            )
            if entry.id not in spent[route] and delivery.holds(entry):
                due.append(Due(entry, route, _because(found)))
    return due


def note_work(delivery: Delivery, steps: list[Step]) -> None:
    """A pattern stands in for the command that matched it, since it also matches itself."""
    steps = [("runs" if moment == RAN else moment, subject, "") for moment, subject, _ in steps]
    commands, work = _subjects(steps, "runs"), _work(delivery)
    awaited = {
        it for index in delivery.stores.indexes if commands for it in index.awaited(commands)
    }
    for moment, subject, _ in steps:
        if moment == "runs":
            news = [it for it in awaited - work.ran_since_edit if fits(it, subject)]
        else:
            is_new = moment == "edits" and (work.ran_since_edit or subject not in work.edited)
            news = [_safe(subject)] if is_new else []
        for each in news:
            delivery.log.add(moment, each)
            work.add([(moment, each)])


def ends(text: str) -> str:
    """As much of a prompt or of a call's output as is searched."""
    return f"{text[:TEXT_ENDS]}\n{text[-TEXT_ENDS:]}" if len(text) > 2 * TEXT_ENDS else text


def _work(delivery: Delivery) -> Work:
    """That of the session and all its subagents, which share its files."""
    lines = list(takewhile(lambda line: line.kind != NEW_WORK, reversed(delivery.log.lines)))
    return Work((line.kind, line.because) for line in reversed(lines))


def _subjects(steps: list[Step], moment: str) -> str:
    text = "\n".join(subject for its, subject, _ in steps if its == moment)
    return folded(text) if moment == "asked" else text


def _because(found: Firing) -> str:
    trigger = f"{found.moment} `{found.pattern}`"
    if found.moment == "runs":
        words = found.subject.split()
        plain = list(takewhile(_is_plain, words[:3]))
        return " ".join([f"{trigger}:", *plain, *(["..."] if plain != words else [])])
    return f"{trigger}: {_safe(found.subject)}" if found.moment == "edits" else trigger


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
