"""Which change sets came after a day, another change set, or a git ref."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

from memcurator import clock, git
from memcurator.model.history import ChangeSet
from memcurator.model.ids import UnknownId, completed

_DAY = re.compile(r"\d{4}-\d\d-\d\d")


def since(change_sets: Sequence[ChangeSet], start: str, root: Path) -> list[ChangeSet]:
    if not (moment := _moment(start)):
        ids = [change_set.id for change_set in change_sets]
        try:
            return list(change_sets[ids.index(completed(start, ids, "change set")) + 1 :])
        except UnknownId as error:
            if not (moment := _branched_off(start, root)):
                advice = "it is not a date such as 2026-01-31, nor a git ref that HEAD grew from"
                raise UnknownId(f"{error}, and {advice}") from error
    return [change_set for change_set in change_sets if change_set.at >= moment]


def _moment(text: str) -> str:
    try:
        return clock.stamp(datetime.fromisoformat(text)) if _DAY.match(text) else ""
    except (ValueError, OverflowError, OSError):
        return ""


def _branched_off(ref: str, root: Path) -> str:
    """When the last commit that it shares with HEAD was made.

    A rebase or a merge puts that after the branch's own first commit, which then counts instead.
    """
    base = git.output(root, "merge-base", "--end-of-options", ref, "HEAD").decode().strip()
    if not base:
        return ""
    times = git.output(root, "log", "-1", "--format=%ct", base).split()
    times += git.output(root, "log", "--format=%at", f"{base}..HEAD").split()
    return clock.stamp(datetime.fromtimestamp(min(map(int, times)), UTC))
