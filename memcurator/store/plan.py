"""Work out what a batch of changes would do, without writing anything."""

from collections.abc import Callable, Sequence
from typing import Any, get_args

import msgspec
from msgspec import Struct

from memcurator.errors import Clash, InvalidChange, MemcuratorError
from memcurator.model import changes as op
from memcurator.model.changes import Change
from memcurator.model.history import Route
from memcurator.model.ids import UnknownId
from memcurator.model.memory import Memory
from memcurator.model.topics import CATEGORIES
from memcurator.store.changes import entries, records, topics
from memcurator.store.changes.intake import Intake
from memcurator.store.changes.working_copy import Plan, WorkingCopy

__all__ = ["Plan", "parse_changes", "plan"]

_RULES: dict[type[Change], Callable[[WorkingCopy, Intake, Any], str | None]] = {
    op.Add: entries.add,
    op.Edit: entries.edit,
    op.Merge: entries.merge,
    op.Prune: entries.prune,
    op.Restore: entries.restore,
    op.Cite: entries.cite,
    op.Pin: entries.pin,
    op.Confirm: entries.confirm,
    op.Rename: topics.rename,
    op.Split: topics.split,
    op.Reject: records.reject,
    op.Unreject: records.unreject,
    op.Summarize: records.summarize,
    op.Unsummarize: records.unsummarize,
    op.Mark: records.mark,
}


def plan(memory: Memory, changes: Sequence[Change], route: Route, head: str = "") -> Plan:
    """Raises InvalidChange for the first change at fault, or Clash if memory has moved on.

    `head` is the commit that the project is at. Changes to rule files are rulefiles/plan.py's.
    """
    working = WorkingCopy(memory)
    intake = Intake(memory, route, working.note, head)
    ids = []
    for position, change in enumerate(changes):
        try:
            rule = None if isinstance(change, op.FileChange) else _RULES[type(change)]
            ids.append((rule and rule(working, intake, change)) or "")
        except (entries.MovedOn, UnknownId) as error:
            raise Clash(position, str(error)) from error
        except MemcuratorError as error:
            raise InvalidChange(position, str(error)) from error
    topics.mend_references(working)
    return working.plan(tuple(ids))


class _Batch(Struct):
    changes: list[Any]


def parse_changes(text: str) -> list[Change]:
    """The JSON that `memcurator apply` reads."""
    try:
        batch = msgspec.json.decode(text, type=_Batch)
    except (msgspec.DecodeError, RecursionError) as error:
        raise MemcuratorError(f'expected JSON such as {{"changes": [...]}}: {error}') from error
    given = list(map(_without_nulls, batch.changes))
    try:
        return msgspec.convert(given, list[Change])
    except msgspec.ValidationError as error:
        problem, _, path = str(error).rpartition(" - at `$[")
        position, _, field = path.rstrip("`").partition("]")
        raise InvalidChange(int(position), _explained(problem, field.lstrip("."))) from error


def _without_nulls(change: object) -> object:
    """Scripts often write null for a field that they leave out."""
    if not isinstance(change, dict):
        return change
    return {name: value for name, value in change.items() if value is not None}


def _explained(problem: str, field: str) -> str:
    ops = [kind.__struct_config__.tag for kind in get_args(Change)]
    choices: dict[str, Sequence[str]] = {"op": ops, "category": CATEGORIES}
    advice = f"; use one of {', '.join(choices[field])}" if field in choices else ""
    return f"{problem} at `{field}`{advice}" if field else problem
