"""A rule file as a tree, in which each node stands under whatever governs it."""

import re
from functools import cached_property
from pathlib import Path
from typing import Literal

from memcurator.language import markdown
from memcurator.redact import redact
from memcurator.rulefiles import cues, front_matter, markup, phrasing
from memcurator.store.rewrites import without_secrets
from memcurator.text import estimated_tokens, one_line
from memcurator.text_file import TextFile, bare

# An "end" closes a tag. A "comment" is any markup that says nothing.
Kind = Literal["heading", "tag", "end", "text", "item", "step", "table", "row", "code", "comment"]

MAX_DEPTH = 30
PROSE_SUFFIXES = ("", ".md", ".mdc", ".markdown", ".txt")
LISTED = ("item", "step", "table", "row")

# Beneath the six levels of headings, a bold label and then a sentence may head what follows.
LABEL_LEVEL, SENTENCE_LEVEL = 7, 8
_PROVENANCE = re.compile(r"(?i)(?:(?:—|–|--?) ?)?\[(?:[\w-]+:[^\[\];]*; ?)*source:[^\[\]]*\]\.?$")


class Node:
    """A heading, tag, paragraph, bullet, table row or block of code. `span` counts lines from 0."""

    def __init__(self, file: "RuleFile", kind: Kind, span: range) -> None:
        self.file, self.kind, self.span = file, kind, span
        self.parent: Node | None = None
        self.children: list[Node] = []
        self.level: float = 0  # of a heading, or of what serves as one
        self.key = ""  # names it for as long as it and what it stands under are unchanged

    def place_under(self, parent: "Node | None") -> None:
        self.parent = parent.parent if parent and len(parent.ancestors) >= MAX_DEPTH else parent
        if self.parent:
            self.parent.children.append(self)

    def take_over(self, members: list["Node"]) -> None:
        """Come between a list that precedes it and what that list stands under."""
        parent = members[0].parent
        taken = dict.fromkeys(node for node in members if node.parent is parent)
        if parent:
            parent.children = [node for node in parent.children if node not in taken]
        self.place_under(parent)
        for node in taken:
            node.place_under(self)

    @property
    def closes_list(self) -> bool:
        return bool(self.children) and self.children[0].line < self.line

    @property
    def is_listed(self) -> bool:
        return self.kind in LISTED or self.closes_list

    @property
    def line(self) -> int:
        return self.span.start + 1

    @property
    def place(self) -> str:
        return f"{self.file.name}:{self.line}"

    @property
    def lines(self) -> list[str]:
        return self.file.content.lines[self.span.start : self.span.stop]

    @cached_property
    def source(self) -> str:
        """As it is written, but redacted."""
        return "\n".join(map(bare, self.file.redacted[self.span.start : self.span.stop]))

    @cached_property
    def text(self) -> str:
        """Its own redacted words on one line, with links that lead from the project's root."""
        return self.words_from(Path())

    @property
    def wordings(self) -> set[str]:
        """How it may be quoted: as it reads, or a line at a time as it is written."""
        return {
            self.text,
            *(row.removeprefix(markdown.marker(row)) for row in self.source.split("\n")),
        }

    def words_from(self, folder: Path) -> str:
        if self.kind == "code":
            return one_line(" ".join(self.code))
        if self.kind in ("tag", "end"):
            return one_line(re.sub(r"[_\[\]]", " ", self.source.strip("<!-/>: \t")))
        first, *rest = map(markup.readable, self.source.split("\n"))
        rest = [] if self.kind in ("table", "heading") else [row.lstrip("> \t") for row in rest]
        words = "\n".join([first.removeprefix(markdown.marker(first)), *rest])
        words = markup.relinked(words, self.file.folder, folder, self.file.references)
        text = markup.plain(re.sub(r"^\s*\[![A-Z]+\]", "", words))
        text = one_line(markup.without_html(text)) if self.span.start in self.file.html else text
        return _PROVENANCE.sub("", text).rstrip() if "]" in text[-2:] else text

    @property
    def code(self) -> list[str]:
        """The rows of a block of code, without its fences."""
        quoting = "> " if self.source.lstrip().startswith(">") else " "
        rows = (row.lstrip(quoting) for row in self.source.split("\n"))
        return [row for row in rows if row.strip() and not re.search("^(?:[-*] )?(```|~~~)", row)]

    @property
    def is_exported(self) -> bool:
        return self.span.start in self.file.exported

    @property
    def ancestors(self) -> list["Node"]:
        """What it stands under, the outermost first."""
        return [*self.parent.ancestors, self.parent] if self.parent else []

    @property
    def family(self) -> list["Node"]:
        """Itself, and all that stands under it."""
        return [self, *(node for child in self.children for node in child.family)]

    @cached_property
    def tokens(self) -> int:
        """With all that stands under it."""
        start = self.children[0].span.start if self.closes_list else self.span.start
        stop = max(node.span.stop for node in self.family)
        return estimated_tokens("".join(self.file.content.lines[start:stop]))

    @cached_property
    def leads_in(self) -> bool:
        """Whether it is unfinished without what stands under it."""
        if self.kind in ("heading", "tag", "table") or self.level or self.closes_list:
            return True
        if not any(child.is_listed or child.kind == "code" for child in self.children):
            return phrasing.leads_in(self.text)
        is_rule = self.kind == "text" and phrasing.is_order(self.text)
        return bool(cues.ANNOUNCES.search(self.text)) or not (
            is_rule or phrasing.is_complete(self.text)
        )

    @cached_property
    def is_limit(self) -> bool:
        """Whether it is seen to narrow what stands under it, or to turn it round."""
        if self.kind in ("heading", "tag") or self.level == LABEL_LEVEL:
            return cues.narrows(phrasing.title(self.text))
        return self.kind != "table" and (self.leads_in or cues.narrows(self.text))

    @property
    def limits(self) -> list["Node"]:
        return [each for each in self.ancestors if each.is_limit]


class RuleFile:
    """`name` is what the user calls it: from the project's root, if it lies there."""

    def __init__(self, content: TextFile, name: str) -> None:
        self.content, self.path, self.name = content, content.path, name
        self.is_in_project = not name.startswith("~") and not Path(name).is_absolute()
        self.citation = citation(self.path, name)
        self.folder = Path(name).parent if self.is_in_project else Path()
        self.redacted = without_secrets(content.lines)
        self.nodes: list[Node] = []  # in the file's order
        self.fields: front_matter.Fields = {}
        self.references: dict[str, str] = {}  # the addresses of [links][so], and ^footnotes
        self.html: set[int] = set()  # the lines on which blocks of HTML begin
        self.exported = range(0)  # the lines of the block that `export` keeps
        self.by_key: dict[str, Node] = {}

    @cached_property
    def title(self) -> Node | None:
        """Its one heading of the first level."""
        found = [node for node in self.nodes if node.level == 1 and not node.is_exported]
        return found[0] if len(found) == 1 else None

    def field(self, key: str) -> str:
        return next(iter(self.fields.get(key, ())), "")

    def node_at(self, line: int) -> Node | None:
        """The node on a line, or else the first after it, or else the last."""
        later = (node for node in self.nodes if node.span.stop >= line)
        return next(later, self.nodes[-1] if self.nodes else None)


def citation(path: Path, name: str) -> str:
    """A file's name in a source, which may be exported: it never shows the user's folders."""
    if not Path(name).is_absolute() and not re.match(r"~/[^.]|~/.*/projects/", name):
        return redact(name)
    if path.parent.name == "memory":
        return redact(f"memory/{path.name}")
    starts = [at for at, part in enumerate(path.parts) if part in (".serena", ".cursor", ".github")]
    return redact("/".join(["..", *path.parts[starts[-1] if starts else -1 :]]))


def is_prose(path: Path) -> bool:
    return path.suffix.lower() in PROSE_SUFFIXES
