"""Imported entries whose line has been edited, moved or deleted in the file that it came from."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import cache, cached_property
from pathlib import Path

from rapidfuzz import fuzz, process, utils

from memcurator import clock, git
from memcurator.errors import MemcuratorError
from memcurator.health.remedies import pruning
from memcurator.model.changes import Edit
from memcurator.model.health import Finding
from memcurator.model.memory import Entry, FileLine, Memory, Source
from memcurator.model.proposal import Option
from memcurator.model.rule import Rule
from memcurator.rulefiles import cues, phrasing
from memcurator.rulefiles.lines import RuleLine
from memcurator.rulefiles.project import RuleFiles
from memcurator.rulefiles.tree import RuleFile
from memcurator.text import letters, shorten, wording

SAME_RULE = 60  # of 100: how much of a line an edit leaves as it was
COMMITS_READ = 20  # of a file, on this branch and again on the others

# Fewer words than `cues.FORBIDS`, which errs the other way: this makes a finding.
_BANNED = "forbidden|prohibited|banned|not allowed"
_BANS = re.compile(
    rf"(?i)^\W*(?:never|do not|don['’]t|{_BANNED})\b(?! skip| omit| forget| ignore)"
    rf"|(?:above|these|following) (?:is|are) (?:{_BANNED})\W*$"
)


def find(memory: Memory, files: RuleFiles) -> Iterator[Finding]:
    ties = _Ties(memory, files)
    for entry in memory.live:
        if (place := entry.imported_from) and (finding := ties.finding(entry, place)):
            yield finding


def line_now(entry: Entry, root: Path) -> tuple[Path, int]:
    """Where an imported entry's line is today, as other lines have come and gone above it."""
    if (place := entry.imported_from) is None:
        raise MemcuratorError("This entry was not imported from a file.")
    files = RuleFiles(root)
    return files.cited(place.file), (files.line_of(entry.latest_import) or place).line


class _Ties:
    def __init__(self, memory: Memory, files: RuleFiles) -> None:
        self._memory, self._files = memory, files
        self._versions, self._never_here = cache(self._committed), cache(self._was_never_here)
        self._offered: set[RuleLine] = set()  # lines that another entry's finding has taken

    def finding(self, entry: Entry, place: FileLine) -> Finding | None:
        """Only if it is sure: a file that cannot be found or read may never have lain here."""
        files, source = self._files, entry.latest_import
        line, found = files.line_of(source), files.readable([files.cited(place.file)])
        if not found or entry.confirmed >= _modified(found[0].path):
            return None
        if line:
            reason = f'{line.source.ref} means: "{shorten(line.text, 200)}"'
            return self._following(entry, line, reason) if _is_reversed(entry, line) else None
        if _is_exported(entry, found[0]) or self._has_another_line(entry):
            return None
        is_only_absent = found[0].content.data is None and self._never_here(place.file)
        if is_only_absent or self._is_yet_to_come(source, place.file):
            return None
        for file in files.readable(files.paths):
            if moved := files.line_of(source, file):
                return self._following(entry, moved, f"its line has moved to {moved.source.ref}")
        if edited := self._nearest(entry, found[0]):
            reason = f'{edited.source.ref} now says: "{shorten(edited.text, 200)}"'
            return self._following(entry, edited, reason)
        reason = f"{place.file} no longer says this"
        return Finding("source-changed", (Rule.of(entry),), reason, *pruning(entry))

    @cached_property
    def _taken(self) -> set[RuleLine | None]:
        """The lines that have been approved or rejected, which are thus no edit of another."""
        rejected = (each.as_entry() for each in self._memory.rejections.values())
        entries = (*self._memory.entries.values(), *rejected)
        return {self._files.line_of(source) for entry in entries for source in entry.sources}

    def _nearest(self, entry: Entry, file: RuleFile) -> RuleLine | None:
        own = set(map(self._files.line_of, entry.sources))  # an edit that was taken back
        taken = self._taken - own | self._offered
        free = {it: it.source.quote for it in self._files.lines_in(file) if it not in taken}
        nearest = process.extractOne(
            entry.latest_import.quote,
            free,
            scorer=fuzz.token_sort_ratio,
            processor=utils.default_process,
            score_cutoff=SAME_RULE,
        )
        return nearest[2] if nearest else None

    def _has_another_line(self, entry: Entry) -> bool:
        """Of a rule that was said twice, one copy may go."""
        lines = filter(None, map(self._files.line_of, entry.sources))
        is_merged = any(each.merged_into == entry.id for each in self._memory.entries.values())
        return any(is_merged or wording(line.text) == wording(entry.text) for line in lines)

    def _was_never_here(self, name: str) -> bool:
        """As against deleted. A sparse checkout leaves out files that git still lists."""
        folders = (Path(self._files.citation(it)).parent for it in self._files.paths)
        has_siblings = "/" in name and Path(name).parent in folders
        was_here = has_siblings or self._git("log", "-1", "--format=%h", "--", name)
        return not was_here or self._git("ls-files", "-t", "--", name).startswith("S")

    def _is_yet_to_come(self, source: Source, name: str) -> bool:
        """All branches share one memory, and this one may never have had the line."""

        def has_it(*commits: str) -> bool:
            return any(self._files.line_of(source, it) for it in self._versions(name, *commits))

        return has_it("--all", "^HEAD") and not has_it("HEAD")

    def _committed(self, name: str, *commits: str) -> list[RuleFile]:
        found = self._git("rev-list", f"-{COMMITS_READ}", *commits, "--", name).split()
        return self._files.committed([(commit, name) for commit in found])

    def _git(self, *arguments: str) -> str:
        printed = git.output(self._files.root, "--literal-pathspecs", *arguments)
        return printed.decode(errors="replace")

    def _following(self, entry: Entry, line: RuleLine, reason: str) -> Finding:
        self._offered.add(line)
        fix = Edit(entry.id, line.text, sources=(line.source,), rev=entry.rev)
        option = Option("make the same change", (fix,))
        return Finding("source-changed", (Rule.of(entry),), reason, (option,))


def _is_exported(entry: Entry, file: RuleFile) -> bool:
    """`import` follows the lines of an export."""
    quote, nodes = letters(entry.latest_import.quote), (it for it in file.nodes if it.is_exported)
    return any(f"id: {entry.id}" in it.source or letters(it.text) == quote for it in nodes)


def _is_reversed(entry: Entry, line: RuleLine) -> bool:
    """The entry has the line's words, but not the ban that they stand under."""
    leads = (node.text for node in line.node.limits if phrasing.word_count(node.text) <= 8)
    is_plain = letters(entry.latest_import.quote) in letters(entry.text)
    return is_plain and any(map(_BANS.search, leads)) and not cues.FORBIDS.match(entry.text)


def _modified(path: Path) -> str:
    """A file that is gone may have gone at any time, so a confirmation covers that."""
    try:
        return clock.stamp(datetime.fromtimestamp(path.stat().st_mtime, UTC))
    except OSError:
        return "0"
