"""What some changes make of the rule files, and of the entries that came from their lines."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from memcurator.errors import Clash, InvalidChange, MemcuratorError
from memcurator.language.markdown import left_open
from memcurator.language.sentences import sentences
from memcurator.model.changes import (
    AppendLine,
    Change,
    DeleteLine,
    Edit,
    FileChange,
    MoveLine,
    Prune,
    RewordLine,
)
from memcurator.model.memory import Entry, Memory
from memcurator.redact import is_redacted
from memcurator.rulefiles import cues, editing, filing, phrasing
from memcurator.rulefiles.discovery import DISMISSED, INSTRUCTION_NAMES, takes_rules
from memcurator.rulefiles.editing import Row
from memcurator.rulefiles.edits import refuse_to_change
from memcurator.rulefiles.lines import RuleLine, lines_of
from memcurator.rulefiles.project import RuleFiles
from memcurator.rulefiles.reading import parse
from memcurator.rulefiles.tree import Node, RuleFile, is_prose
from memcurator.text_file import Rewrite, bare


class Revision:
    """Every change names a line of its file as it is now, so their order does not matter."""

    def __init__(self, root: Path, changes: Sequence[Change]) -> None:
        self._files = RuleFiles(root)
        self._wordings: dict[Node, str] = {}
        self._gone: dict[Node, RuleFile | None] = {}  # and where to
        self._openings: dict[RuleFile, str] = {}
        self._appended: dict[RuleFile, list[str]] = {}
        self._kept: dict[int, Node] = {}
        self._blame: dict[RuleFile | Node, int] = {}  # the last change to each
        for position, change in enumerate(changes):
            if isinstance(change, FileChange):
                with _blaming(position):
                    self._take(position, change)
        for position, kept in self._kept.items():
            if self._gone.get(kept, kept) is None:
                raise Clash(position, f"{kept.place} was to stay in its stead, and is deleted")
        self._drop_emptied()
        self._successors: dict[Node, Node] = {}
        self._after = {it: self._revised(it) for it in self._blame if isinstance(it, RuleFile)}
        self.rewrites = [
            Rewrite(old.name, old.content, new.content)
            for old, new in self._after.items()
            if old.content.data != new.content.data
        ]

    def followers(self, before: Memory, planned: Memory) -> Iterator[Change]:
        """Entries follow the lines they came from. One that this batch ties elsewhere stays."""
        lines = {
            node: it for new in self._after.values() for it in lines_of(new) for node in it.nodes
        }
        for entry in planned.live:
            known = before.entries.get(entry.id, entry)
            if entry.imported_from and (entry.text, entry.sources) == (known.text, known.sources):
                yield from self._following(entry, lines)

    def _following(self, entry: Entry, lines: dict[Node, RuleLine]) -> Iterator[Change]:
        own = list(filter(None, map(self._files.line_of, reversed(entry.sources))))
        for old in (line for line in own if line.file in self._after):
            successors = (self._successors.get(node) for node in old.nodes)
            new = next((lines[node] for node in successors if node in lines), None)
            if new and (new.text != old.text or new.file.name != old.file.name):
                when = filing.triggers(new) if entry.when == filing.triggers(old) else None
                text = new.text if new.text != old.text else None
                yield Edit(entry.id, text, sources=(new.source,), when=when)
            if new:
                return
        is_vouched_for = not all(source.imported_from for source in entry.sources)
        if own and all(line.file in self._after for line in own) and not is_vouched_for:
            yield Prune(entry.id)

    def _take(self, position: int, change: FileChange) -> None:
        file = self._writable(change.file, position)
        if isinstance(change, AppendLine):
            if "\n" in change.text or is_redacted(change.text):
                raise MemcuratorError("only one line without private data can be added to a file")
            if not (file.name == DISMISSED or self._is_for_agents(change.file, file)):
                raise MemcuratorError(f"{change.file} is no rule file of this project")
            if opened := left_open(file.content.lines):
                raise MemcuratorError(f"{file.name} ends inside {opened}; close that first")
            self._appended.setdefault(file, []).append(change.text)
            return
        node = self._node(file, change.key, position)
        refuse_to_change(node)
        self._blame[node] = position
        if isinstance(change, RewordLine):
            text = editing.unredacted(node, editing.tidied(node, change.text))
            if self._wordings.setdefault(node, text) != text:
                raise Clash(position, f"another change rewords {node.place}")
            return
        target = self._writable(change.target, position) if isinstance(change, MoveLine) else None
        if target is file or self._gone.setdefault(node, target) is not target:
            raise Clash(position, f"{node.place} cannot go to two places, nor to its own")
        if target and isinstance(change, MoveLine):
            if not takes_rules(Path(change.target)):
                raise MemcuratorError(f"{change.target} is no rule file of this project")
            self._openings.setdefault(target, change.opening)
        elif isinstance(change, DeleteLine) and change.kept:
            holder = self._files.file(self._files.path_of(change.target))
            self._kept[position] = self._node(holder, change.kept, position)

    def _writable(self, name: str, position: int) -> RuleFile:
        files, path = self._files, self._files.path_of(name)
        is_ours = files.root in path.parents and ".git" not in path.relative_to(files.root).parts
        if not is_prose(path) or not (is_ours or path in (it.resolve() for it in files.paths)):
            raise MemcuratorError(f"{name} is no rule file of this project")
        self._blame[files.file(path)] = position
        return files.file(path)

    def _is_for_agents(self, name: str, file: RuleFile) -> bool:
        is_loaded = takes_rules(Path(name)) and file.path in map(Path.resolve, self._files.paths)
        return is_loaded or Path(name).name in INSTRUCTION_NAMES

    def _node(self, file: RuleFile, key: str, position: int) -> Node:
        if key not in file.by_key:
            raise Clash(position, f"the line has changed in {file.name}, or is gone")
        return file.by_key[key]

    def _drop_emptied(self) -> None:
        """A "Never:" that has lost its last bullet would govern whatever comes next."""
        for node in list(self._gone):
            for above in reversed(node.ancestors):
                rest = (it for it in above.children if it not in self._gone and it.kind != "end")
                if above in self._wordings or not _only_leads_in(above) or any(rest):
                    break
                self._gone |= {it: None for it in above.family if it not in self._gone}

    def _revised(self, file: RuleFile) -> RuleFile:
        with _blaming(self._blame[file]):
            rows = self._rows(file)
            new = self._holding(file, rows)
            self._check(rows, new)
        return new

    def _rows(self, file: RuleFile) -> list[Row]:
        rows = editing.edited(file, self._gone, self._wordings)

        def add(more: Sequence[Row]) -> None:
            for row in more:
                if row.text or (rows and rows[-1].text.strip()):
                    rows.append(row._replace(text=row.text + file.content.newline))

        add([] if rows else [Row(line) for line in self._openings.get(file, "").splitlines()])
        arriving = [node for node, target in self._gone.items() if target is file]
        for source in dict.fromkeys(node.file for node in arriving):
            moved = [node for node in arriving if node.file is source]
            add(list(editing.arriving(self._holding(file, rows), moved, self._wordings)))
        for text in self._appended.get(file, ()):
            if text not in (bare(row.text) for row in rows):
                add([*([Row("")] if file.path.suffix else []), Row(text)])
        return rows

    def _holding(self, file: RuleFile, rows: Sequence[Row]) -> RuleFile:
        return parse(file.content.holding([row.text for row in rows]), file.name)

    def _check(self, rows: Sequence[Row], new: RuleFile) -> None:
        """Read as it will be, no rule may have come under a limit, or out from under one."""
        at_line = {at: node for node in new.nodes for at in node.span}
        pairs = [(row.node, at_line.get(at)) for at, row in enumerate(rows) if row.node]
        origins = {now: old for old, now in reversed(pairs)}
        for old, now in pairs:
            if old.kind in ("comment", "end"):
                continue
            blame = self._blame.get(old, self._blame[self._files.file(new.path)])
            if (
                not now
                or (now.kind == "code") != (old.kind == "code")
                or now.is_exported != old.is_exported
            ):
                raise InvalidChange(blame, f"{old.place} would no longer be read as it is now")
            was, will_be = set(old.ancestors), {origins.get(it) for it in now.ancestors}
            gained = [origins.get(it) for it in now.limits if _binds(it)]
            wrong = [it for it in gained if it and it not in was]
            wrong += [it for it in old.limits if _binds(it) and it not in will_be]
            if wrong := [it for it in wrong if it not in self._wordings]:
                way = "out from under" if wrong[0] in was else "under"
                raise InvalidChange(blame, f'{old.place} would come {way} "{wrong[0].text}"')
            if (home := self._gone.get(old, old.file)) and home.name == new.name:
                self._successors[old] = now  # and not a copy that was brought along


@contextmanager
def _blaming(position: int) -> Iterator[None]:
    try:
        yield
    except InvalidChange:
        raise
    except MemcuratorError as error:
        raise InvalidChange(position, str(error)) from error


def _only_leads_in(node: Node) -> bool:
    """Whether nothing is lost with it, once all that stood under it is gone."""
    text = node.text
    if node.kind in ("heading", "table", "tag"):
        return node.kind != "heading"
    if node.closes_list:
        return len(sentences(text)) == 1
    is_open = (
        cues.ANNOUNCES.search(text) or phrasing.word_count(text) < 4 or not phrasing.is_rule(text)
    )
    is_marked = phrasing.leads_in(text) or node.level or cues.ANNOUNCES.search(text)
    return bool(is_open and is_marked) and node.kind != "step" and len(sentences(text)) == 1


def _binds(node: Node) -> bool:
    """A sentence that only precedes a list is a rule of its own."""
    return node.kind != "text" or node.leads_in
