"""The rules that a model may be shown, and whether a session could have known each."""

import re
from collections.abc import Iterable
from datetime import datetime
from functools import cache, cached_property
from pathlib import Path

from msgspec.structs import replace
from rapidfuzz import fuzz

from memcurator import clock, git
from memcurator.matching import compare
from memcurator.model.history import Delta, EntryDelta
from memcurator.model.rule import Rule
from memcurator.model.transcript import Session
from memcurator.rulefiles.loading import loaded_files
from memcurator.rulefiles.personal import Personal
from memcurator.store import Store
from memcurator.text import wording

_REWORDED = 75  # of 100: how alike its words must stay for a line to be the same rule


class SharedRules:
    """An entry that came from a line is one rule with it, and has its file and line too."""

    def __init__(self, store: Store, root: Path) -> None:
        personal = self.personal = Personal(root, store.folder)
        self.store, self.files, self._lines_at = store, personal.files, cache(self._committed)
        self.all = [self._with_line(it) for it in personal.without(self.files.rules(store.read()))]
        self._texts = {rule.text for rule in self.all}

    def loaded_by(self, agent: str) -> set[str]:
        """The names of the files that it has from the start."""
        files = loaded_files(agent, self.files.root)
        return {self.files.file(each.path).name for each in files if each.at_start}

    def as_known(self, rule: Rule, session: Session) -> str:
        """Its words when a session began. In doubt none: a slip is often why a rule was written."""
        began = session.started or session.updated or self._modified(session.path)
        if not began:
            return ""
        if (entry := rule.entry) and entry.sources[0].session != session.key:
            day = clock.local(began).date().isoformat()
            if entry.added < day or "" < self._stored.get(entry.id, "") <= began:
                return rule.text
        if not rule.file:
            return ""
        if "" < self._modified(rule.file) <= began or rule.text in (then := self._lines_at(began)):
            return rule.text
        return reworded_among(rule.text, then - self._texts)

    def _with_line(self, rule: Rule) -> Rule:
        sources = rule.entry.sources if rule.entry else ()
        line = next(filter(None, map(self.files.line_of, sources)), None)
        return replace(rule, file=line.file.name, line=line.line, key=line.key) if line else rule

    @cached_property
    def past(self) -> list[tuple[str, Delta]]:
        return [(each.at, delta) for each in self.store.history() for delta in each.deltas]

    @cached_property
    def _stored(self) -> dict[str, str]:
        return {it.key: at for at, it in self.past if isinstance(it, EntryDelta) and not it.before}

    def _committed(self, moment: str) -> set[str]:
        """What the rule files said then."""
        root, names = self.files.root, sorted({rule.file for rule in self.all if rule.file})
        commit = git.output(root, "rev-list", "-1", f"--before={moment}", "HEAD").decode().strip()
        versions = self.files.committed([(commit, name) for name in names if commit])
        return {line.text for file in versions for line in self.files.rules_in(file)}

    def _modified(self, name: str) -> str:
        file = self.files.path_of(name)
        return clock.stamp(datetime.fromtimestamp(file.stat().st_mtime)) if file.is_file() else ""


def reworded_among(text: str, others: Iterable[str]) -> str:
    """The one that is the same rule in other words, if any is. Shared headings prove nothing."""
    heading_ends = [found.end() for found in re.finditer(": | — ", text)]

    def likeness(other: str) -> float:
        start = max((end for end in heading_ends if other.startswith(text[:end])), default=0)
        return fuzz.token_sort_ratio(wording(text[start:]), wording(other[start:]))

    best = max(sorted(others), key=likeness, default="")
    return best if likeness(best) >= _REWORDED and compare(text, best) != "conflict" else ""
