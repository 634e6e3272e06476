"""Imported entries whose line has been edited, moved or deleted in the file that it came from."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path

from rapidfuzz import fuzz, process, utils

from memcurator import clock, git
from memcurator.agents.context.loaded import LoadedText
from memcurator.errors import MemcuratorError
from memcurator.files import decode, read_text
from memcurator.health.remedies import pruning
from memcurator.model.changes import Edit
from memcurator.model.health import Finding
from memcurator.model.memory import Entry, FileLine, Memory, Source
from memcurator.sharing.imports.document import Document, Imported, citation
from memcurator.sharing.stated import rule_files
from memcurator.text import shorten, wording

SAME_RULE = 60  # of 100: how much of a line an edit leaves as it was
COMMITS_READ = 20  # of a file, on this branch and again on the others


def find(memory: Memory, root: Path) -> Iterator[Finding]:
    entries = [entry for entry in memory.live if entry.imported_from]
    files = _Files(memory, root)
    for entry in entries:
        if (place := entry.imported_from) and files.has_lost(entry, place):
            yield files.finding(entry, place)


def line_now(entry: Entry, root: Path) -> tuple[Path, int]:
    """Where an imported entry's line is today, as other lines have come and gone above it."""
    if (place := entry.imported_from) is None:
        raise MemcuratorError("This entry was not imported from a file.")
    files = _Files(Memory(), root)
    same = files.lines_of(_latest(entry))
    return files.path(place.file), next((rule.line for rule in same), place.line)


class _Files:
    """The rule files as they are now, by the names that sources give them."""

    def __init__(self, memory: Memory, root: Path) -> None:
        self._memory, self._root = memory, root
        self._rules: dict[str, list[Imported]] = {}
        self._texts: dict[str, tuple[str, LoadedText] | None] = {}
        self._versions: dict[tuple[str, ...], list[LoadedText]] = {}
        self._offered: set[str] = set()  # lines that another entry's finding has taken

    @cached_property
    def _paths(self) -> dict[str, Path]:
        return {citation(path, self._root): path for path in rule_files(self._root)}

    @cached_property
    def _taken(self) -> set[str]:
        """The lines that have been approved or rejected, which are thus no edit of another."""
        rejected = (each.as_entry() for each in self._memory.rejections.values())
        entries = (*self._memory.entries.values(), *rejected)
        return {name for entry in entries for source in entry.sources for name in _names(source)}

    @cached_property
    def _merged(self) -> set[str]:
        return {entry.merged_into for entry in self._memory.entries.values()}

    def path(self, name: str) -> Path:
        here = self._root / name
        return here if here.exists() else self._paths.get(name, here)

    def rules(self, name: str) -> list[Imported]:
        if name not in self._rules:
            self._rules[name] = []
            with suppress(MemcuratorError):
                self._rules[name] = Document(self.path(name), self._root).rules()
        return self._rules[name]

    def has_lost(self, entry: Entry, place: FileLine) -> bool:
        """Only if that is sure: a file that cannot be found or read may never have lain here."""
        if (read := self._text(place.file)) is None:
            return False
        if f"id: {entry.id}" in read[0]:  # `import` follows exports
            return False
        if self._stands(_latest(entry)) or self._has_another_line(entry):
            return False
        if entry.confirmed and entry.confirmed >= _modified(self.path(place.file)):
            return False
        return not self._is_yet_to_come(_latest(entry).quote, place.file)

    def _stands(self, source: Source) -> bool:
        read = (place := source.imported_from) and self._text(place.file)
        says_it = bool(read and read[1].states(source.quote, source.quote))
        return says_it or bool(self.lines_of(source))

    def lines_of(self, source: Source) -> list[Imported]:
        rules = self.rules(place.file) if (place := source.imported_from) else []
        return [rule for rule in rules if _is_line_of(source, rule)]

    def _has_another_line(self, entry: Entry) -> bool:
        """Of a rule that was said twice, one copy may go."""
        sources = [source for source in entry.sources if source.imported_from]
        if entry.id in self._merged:
            return any(map(self._stands, sources))
        rules = (rule for source in sources for rule in self.lines_of(source))
        return any(wording(rule.text) == wording(entry.text) for rule in rules)

    def _is_yet_to_come(self, quote: str, name: str) -> bool:
        """All branches share one memory, and this one may never have had the line."""

        def has_it(*commits: str) -> bool:
            return any(text.states(quote, quote) for text in self._history(name, *commits))

        return has_it("--all", "^HEAD") and not has_it("HEAD")

    def _history(self, name: str, *commits: str) -> list[LoadedText]:
        if (key := (name, *commits)) not in self._versions:
            listing = ("--literal-pathspecs", "rev-list", f"-{COMMITS_READ}", *commits, "--", name)
            found = git.output(self._root, *listing).decode().split()
            self._versions[key] = []
            for data in git.contents(self._root, [f"{commit}:./{name}" for commit in found]):
                with suppress(MemcuratorError):
                    self._versions[key].append(LoadedText(decode(data, name)))
        return self._versions[key]

    def finding(self, entry: Entry, place: FileLine) -> Finding:
        elsewhere = (rule for name in self._paths for rule in self.rules(name))
        if moved := next((rule for rule in elsewhere if _is_line_of(_latest(entry), rule)), None):
            return self._following(entry, moved, f"its line has moved to {moved.source.ref}")
        own = {name for source in entry.sources for name in _names(source)}  # an edit taken back
        taken = self._taken - own
        unheld = {
            rule: rule.source.quote
            for rule in self.rules(place.file)
            if taken.isdisjoint(_names(rule.source)) and rule.source.ref not in self._offered
        }
        if nearest := process.extractOne(
            _latest(entry).quote,
            unheld,
            scorer=fuzz.token_sort_ratio,
            processor=utils.default_process,
            score_cutoff=SAME_RULE,
        ):
            edited = nearest[2]
            reason = f'{edited.source.ref} now says: "{shorten(edited.text, 200)}"'
            return self._following(entry, edited, reason)
        reason = f"{place.file} no longer says this"
        return Finding("source-changed", (entry.id,), reason, *pruning(entry))

    def _following(self, entry: Entry, rule: Imported, reason: str) -> Finding:
        self._offered.add(rule.source.ref)
        fix = Edit(entry.id, rule.text, sources=(rule.source,), rev=entry.rev)
        return Finding("source-changed", (entry.id,), reason, "make the same change", (fix,))

    def _text(self, name: str) -> tuple[str, LoadedText] | None:
        if name not in self._texts:
            self._texts[name] = None
            with suppress(MemcuratorError):
                text = "" if self._was_deleted(name) else read_text(self.path(name))
                self._texts[name] = text, LoadedText(text)
        return self._texts[name]

    def _was_deleted(self, name: str) -> bool:
        if self.path(name).exists():
            return False
        siblings = (known for known in self._paths if Path(known).parent == Path(name).parent)
        in_history = ("--literal-pathspecs", "log", "-1", "--format=%h", "--", name)
        return ("/" in name and any(siblings)) or bool(git.output(self._root, *in_history))


def _latest(entry: Entry) -> Source:
    return next(source for source in reversed(entry.sources) if source.imported_from)


def _names(source: Source) -> tuple[str, str]:
    """A rule's anchor follows its headings and this release's reading; its own words do not."""
    return source.anchor, wording(source.quote)


def _is_line_of(source: Source, rule: Imported) -> bool:
    return not set(_names(source)).isdisjoint(_names(rule.source))


def _modified(path: Path) -> str:
    try:
        return clock.stamp(datetime.fromtimestamp(path.stat().st_mtime, UTC))
    except OSError:
        return ""
