"""Whether a rule existed when a session began. In doubt it did not: a false slip costs more."""

import re
from datetime import UTC, datetime
from functools import cache, cached_property
from pathlib import Path

from memcurator import clock, git
from memcurator.model.history import EntryDelta
from memcurator.model.memory import Entry
from memcurator.model.rule import Rule
from memcurator.model.transcript import Session
from memcurator.store import Store

_BLAMED = re.compile(rb"^([0-9a-f]{40,}) \d+ (\d+).*\n(?:.*\n){2}author-time (\d+)$", re.M)


class Ages:
    def __init__(self, store: Store, root: Path) -> None:
        self._store, self._root = store, root
        self._committed = cache(self._blame)

    def existed(self, rule: Rule, session: Session) -> bool:
        if rule.entry and any(each.session == session.key for each in rule.entry.sources[:1]):
            return False
        ages = [self._of_entry(rule.entry)] if rule.entry else []
        ages += [self._of_line(rule.file, rule.line)] if rule.file else []
        return min(ages) <= (session.started or session.updated or self._modified(session.path))

    def _of_entry(self, entry: Entry) -> str:
        """A source gives only the day, and an imported one an earlier day than the history."""
        day_end = clock.stamp(clock.local(f"{entry.added}T23:59:59"))
        return min(day_end, self._stored.get(entry.id, day_end))

    def _of_line(self, file: str, line: int) -> str:
        return self._committed(file).get(line) or self._modified(file) or clock.stamp()

    @cached_property
    def _stored(self) -> dict[str, str]:
        return {
            delta.key: change_set.at
            for change_set in self._store.history()
            for delta in change_set.deltas
            if isinstance(delta, EntryDelta) and delta.before is None
        }

    def _blame(self, file: str) -> dict[int, str]:
        arguments = ("blame", "--line-porcelain", "--no-textconv", "-w", "-M", "-C", "--")
        blamed = git.output(self._root, *arguments, str((self._root / file).resolve()))
        found = _BLAMED.findall(blamed)
        return {int(line): _stamp(int(time)) for commit, line, time in found if commit.strip(b"0")}

    def _modified(self, path: str) -> str:
        file = self._root / path
        return _stamp(file.stat().st_mtime) if file.is_file() else ""


def _stamp(seconds: float) -> str:
    return clock.stamp(datetime.fromtimestamp(seconds, UTC))
