"""The changes that delete, reword or move parts of rule files. Nothing is written here."""

from collections.abc import Iterable

from msgspec.structs import replace
from rapidfuzz.distance import Postfix, Prefix

from memcurator.errors import MemcuratorError
from memcurator.files import real
from memcurator.known_agents import agent_folder
from memcurator.model.changes import Change, DeleteLine, Edit, MoveLine, RewordLine
from memcurator.model.memory import MOVED_FROM, Memory, Source
from memcurator.redact import redact
from memcurator.rulefiles import editing, filing
from memcurator.rulefiles.lines import RuleLine, lines_of
from memcurator.rulefiles.project import RuleFiles
from memcurator.rulefiles.targets import Target
from memcurator.rulefiles.tree import Node


def deleting(nodes: Iterable[Node], kept: Node | None = None) -> list[Change]:
    """With `kept`, they are copies of that one, and go only as long as it stays."""
    guard = (kept.file.name, kept.key) if kept else ("", "")
    return [DeleteLine(node.file.name, node.key, *guard) for node in _with_dependents(nodes)]


def rewording(node: Node, text: str) -> list[Change]:
    """`text` replaces `editing.editable(node)`, redacted or not."""
    refuse_to_change(node)
    text, shown = editing.tidied(node, text), editing.editable(node, redacted=True)
    safe, meant = redact(text), editing.unredacted(node, text)
    hides_more = safe.count("[redacted") > shown.count("[redacted")
    if hides_more or editing.unredacted(node, safe) != meant:
        raise MemcuratorError("memcurator keeps no new private data: type that into the file.")
    return [] if meant == editing.editable(node) else [RewordLine(node.file.name, node.key, safe)]


def restating(line: RuleLine, text: str) -> list[Change]:
    """`text` replaces `line.own`. Where only some words differ, the markup around them stays."""
    old, new = line.own.split(), text.split()
    written = {node: editing.editable(node, redacted=True) for node in line.nodes}
    start = Prefix.similarity(old, new)
    end = Postfix.similarity(old[start:], new[start:])
    for context in range(3):
        before, after = (
            " ".join(words[max(start - context, 0) : len(words) - max(end - context, 0)])
            for words in (old, new)
        )
        for marks in ("", "`.,;:"):
            was, now = before.strip(marks), after.strip(marks)
            if was and "\0".join(written.values()).count(was) == 1 and (now or not marks):
                node = next(it for it in written if was in written[it])
                if changed := written[node].replace(was, now).strip():
                    return rewording(node, changed)
    if any(node.kind in ("code", "row") for node in line.nodes):
        raise MemcuratorError(f"{line.place} is code or a table, and must be reworded by hand.")
    return [*rewording(line.node, text), *deleting(line.nodes[1:])]


def moving(nodes: Iterable[Node], target: Target, files: RuleFiles) -> list[Change]:
    family, name = _movable(nodes), files.name_of(real(target.path))
    if any(node.file.name == name for node in family):
        raise MemcuratorError(f"That is in {name} already.")
    return [MoveLine(node.file.name, node.key, name, target.opening) for node in family]


def remembering(nodes: Iterable[Node], files: RuleFiles, memory: Memory) -> list[Change]:
    """Into memory: an entry for each rule among them, and then out of their file."""
    family, changes = _movable(nodes), list[Change]()
    for file in dict.fromkeys(node.file for node in family):
        # With no line number, so that the entry is not taken for a copy of a line.
        cited = MOVED_FROM + file.citation
        imported = {it: entry for entry in memory.live for it in map(files.line_of, entry.sources)}
        entries = {line.nodes: entry for line, entry in imported.items() if line}
        for line in lines_of(file, family):
            if line.cites_code or line.left_out_as == "overlong paragraph":
                raise MemcuratorError(
                    f"An entry is one line, and {line.place} has a block of code or is too long; "
                    "move that to a rule file."
                )
            if entry := entries.get(line.nodes):
                changes.append(Edit(entry.id, sources=(Source(cited),), rev=entry.rev))
            elif line.left_out_as != "bare label" or len(line.own.split()) > 1:
                source = Source(cited, quote=line.source.quote)
                changes.append(replace(filing.adding(line, files), sources=(source,)))
    return [*changes, *(DeleteLine(node.file.name, node.key) for node in family)]


def refuse_to_change(node: Node) -> None:
    if node.is_exported:
        raise MemcuratorError(f"{node.place} is exported memory: change the entry in Memory.")
    if real(agent_folder("codex") / "memories") in node.file.path.parents:
        raise MemcuratorError(f"Codex writes {node.file.name} afresh, so a change would not last.")


def _with_dependents(nodes: Iterable[Node]) -> list[Node]:
    """A heading takes its section along; a sentence that only precedes a list leaves the list."""
    found: list[Node] = []
    for node in nodes:
        refuse_to_change(node)
        if node.kind == "end" and node.parent and node.parent not in found:
            raise MemcuratorError(f"{node.place} closes a tag, and goes only with that.")
        is_loose = node.kind == "text" and not node.leads_in
        children = (it for it in node.children if not (is_loose and it.is_listed))
        found += [node, *(each for child in children for each in child.family)]
    return list(dict.fromkeys(found))


def _movable(nodes: Iterable[Node]) -> list[Node]:
    family = _with_dependents(each for node in nodes for each in node.family)
    for node in family:
        names = (word[1:].rstrip(".,;:") for word in node.source.split() if word.startswith("@"))
        if node.kind != "code" and any((node.file.path.parent / it).is_file() for it in names):
            raise MemcuratorError(f"{node.place} imports a file with @, which a move would break.")
    return family
