"""A rule file as a tree, in which each node stands under whatever governs it."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from markdown_it.tree import SyntaxTreeNode

from memcurator.language import markdown
from memcurator.redact import redact
from memcurator.rulefiles import cues, front_matter, markup, phrasing
from memcurator.store.rewrites import without_secrets
from memcurator.text import clean, estimated_tokens, fingerprint, one_line
from memcurator.text_file import TextFile, bare

# An "end" closes a tag. A "comment" is any markup that says nothing.
Kind = Literal["heading", "tag", "end", "text", "item", "step", "table", "row", "code", "comment"]

PROSE_SUFFIXES = ("", ".md", ".mdc", ".markdown", ".txt")
LISTED = ("item", "step", "table", "row")

# Beneath the six levels of headings, a bold label and then a sentence may head what follows.
_LABEL_LEVEL, _SENTENCE_LEVEL = 7, 8
_TAG_LINE = re.compile(r"\s*<(?P<closes>/?)(?P<name>[A-Za-z][\w-]*)(?P<more>[ /][^<>]*)?>\s*")
_ANCHOR_LINE = re.compile(r"\s*<a (?:id|name)=[^<>]*>\s*</a>\s*")
_HTML_NAME = re.compile(markup.HTML)
_OUR_MARKER = re.compile(r"\s*<!--\s*memcurator:(begin|end)\b")
_ODD_SPACE = re.compile("[\xa0\u1680\u2000-\u200a\u202f\u205f\u3000]")
_ODD_BULLET = re.compile(r"^(\s*)[•◦▪‣●·–—](?=\s)")
_OPENS_A_RULE = re.compile(r"\s*(?:@\S+\s*$|\*\*[^*]{1,40}(?:[:：]\*\*|\*\*[:：])|<(\w+)>.*</\1>)")
_BOLD_LINE = re.compile(r"\s*\*\*[^*]{1,60}(?<![.!。])\*\*[:：]?\s*")
# An import, a hidden key, a field with a number or a date.
_LEADS_NOWHERE = re.compile(r"@\S+|\[redacted [a-z ]+\]|[^:：]{1,30}[:：] ?[\d\W]*\d")
_PROVENANCE = re.compile(r"(?i)(?:(?:—|–|--?) ?)?\[(?:[\w-]+:[^\[\];]*; ?)*source:[^\[\]]*\]\.?$")


class Node:
    """A heading, tag, paragraph, bullet, table row or block of code. `span` counts lines from 0."""

    def __init__(self, file: "RuleFile", kind: Kind, span: range) -> None:
        self.file, self.kind, self.span = file, kind, span
        self.parent: Node | None = None
        self.children: list[Node] = []
        self.level = 0  # of a heading, or of what serves as one
        self.key = ""  # names it for as long as it and what it stands under are unchanged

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

    def words_from(self, folder: Path) -> str:
        if self.kind == "code":
            return one_line(" ".join(self.code))
        if self.kind in ("tag", "end"):
            return self.source.strip("</> \t").replace("_", " ")
        first, *rest = map(_readable, self.source.split("\n"))
        rest = [] if self.kind in ("table", "heading") else [row.lstrip("> \t") for row in rest]
        words = "\n".join([first.removeprefix(markdown.marker(first)), *rest])
        words = markup.relinked(words, self.file.folder, folder, self.file.references)
        text = markup.plain(re.sub(r"^\s*\[![A-Z]+\]", "", words))
        text = one_line(markup.without_html(text)) if self.is_html else text
        return _PROVENANCE.sub("", text).rstrip() if "]" in text[-2:] else text

    @property
    def is_html(self) -> bool:
        return self.span.start in self.file.html

    @property
    def code(self) -> list[str]:
        """The rows of a block of code, without its fences."""
        rows = (row.lstrip("> ") for row in self.source.split("\n"))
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
        lines = self.file.content.lines[self.span.start : self.family[-1].span.stop]
        return estimated_tokens("".join(lines))

    @cached_property
    def leads_in(self) -> bool:
        """Whether it is unfinished without what stands under it."""
        if self.kind in ("heading", "tag", "table") or self.level:
            return True
        if not any(child.kind in LISTED or child.kind == "code" for child in self.children):
            return phrasing.leads_in(self.text)
        is_rule = self.kind == "text" and phrasing.is_order(self.text)
        return bool(cues.ANNOUNCES.search(self.text)) or not (
            is_rule or phrasing.is_complete(self.text)
        )

    @cached_property
    def is_limit(self) -> bool:
        """Whether it is seen to narrow what stands under it, or to turn it round."""
        if self.kind in ("heading", "tag") or self.level == _LABEL_LEVEL:
            return _narrows(phrasing.title(self.text))
        return self.kind != "table" and (self.leads_in or _narrows(self.text))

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
        self.nodes: list[Node] = []  # in the file's order; imported source code has none
        self.fields: front_matter.Fields = {}
        self.references: dict[str, str] = {}  # the addresses of [links][like this]
        self.html: set[int] = set()  # the lines on which blocks of HTML begin
        self.exported = range(0)  # the lines of the block that `export` keeps
        if is_prose(self.path):
            _Reader(self).read()
        self.by_key: dict[str, Node] = {}
        seen: Counter[str] = Counter()
        for node in self.nodes:
            words = fingerprint(node.parent.key if node.parent else name, node.source)
            node.key = f"{words}-{seen[words]}"
            seen[words] += 1
            self.by_key[node.key] = node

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


def _narrows(text: str) -> bool:
    return bool(cues.FORBIDS.match(text) or cues.LIMITS.match(text)) or "`" in text


def _opens_limit(text: str) -> bool:
    """As "Not allowed" does, and "Tabs, not spaces" does not."""
    return "," not in text and _narrows(text)


def _readable(row: str) -> str:
    return _ODD_BULLET.sub(r"\1-", _ODD_SPACE.sub(" ", clean(row).replace("\n", " ")))


class _Reader:
    """Markdown gives the blocks, and which lie within a bullet. `_Flow` finds who governs whom."""

    def __init__(self, file: RuleFile) -> None:
        self._file = file
        self._rows = [_readable(bare(line)) for line in file.redacted]

    def read(self) -> None:
        file = self._file
        file.fields, body = front_matter.split("".join(f"{row}\n" for row in self._rows))
        nodes = list(self._parse(body.split("\n"), 0))
        markers = [(it, _OUR_MARKER.match(it.source)) for it in nodes if it.kind == "comment"]
        begins = [node.span.start for node, found in markers if found and found[1] == "begin"]
        ends = [node.span.stop for node, found in markers if found and found[1] == "end"]
        if begins:
            file.exported = range(begins[0], max(ends, default=len(self._rows)))
        _Flow(None).place([node for node in nodes if not node.is_exported])
        _Flow(None).place([node for node in nodes if node.is_exported])
        every = (each for node in nodes if not node.parent for each in node.family)
        file.nodes = sorted(every, key=lambda node: node.span.start)

    def _parse(self, rows: Sequence[str], offset: int) -> Iterator[Node]:
        # As HTML, a tag such as <rules> would make one opaque block of the Markdown inside it.
        text = "\n".join(
            f"{row[: row.index('<')]}<!---->" if _is_lone_tag(row) else row for row in rows
        )
        found: dict[str, Any] = {}
        tokens = markdown.parser().parse("\n" * offset + text, found)
        self._file.references |= {k: v["href"] for k, v in found.get("references", {}).items()}
        return self._nodes(SyntaxTreeNode(tokens))

    def _nodes(self, parent: SyntaxTreeNode) -> Iterator[Node]:
        for block in parent.children:
            span = range(*block.map or (0, 0))
            match block.type:
                case "heading":
                    node = Node(self._file, "heading", span)
                    node.level = int(block.tag[1])
                    yield node
                case "paragraph":
                    yield from (Node(self._file, "text", part) for part in self._parts(span))
                case "html_block":
                    yield self._html(span)
                case "code_block" if re.match(r"[-*+] +\w|<!---->", block.content):
                    yield from self._parse(block.content.split("\n"), span.start)  # only indented
                case "fence" | "code_block":
                    yield Node(self._file, "code", span)
                case "hr":
                    yield Node(self._file, "comment", span)
                case "table":
                    table = Node(self._file, "table", span[:2])
                    for at in span[2:]:
                        _adopt(table, Node(self._file, "row", range(at, at + 1)))
                    yield table
                case "list_item":
                    yield from self._bullet(block, span)
                case _:
                    yield from self._nodes(block)

    def _bullet(self, block: SyntaxTreeNode, span: range) -> Iterator[Node]:
        if nodes := list(self._nodes(block)):
            first, *rest = nodes
            first.span = range(span.start, first.span.stop)
            if first.kind in ("text", "heading"):
                first.kind, first.level = "step" if block.info else "item", 0
            _Flow(first).place(rest)
            yield first

    def _html(self, span: range) -> Node:
        if re.search(r"</|>\s*$", " ".join(self._rows[span.start : span.stop])):
            self._file.html.add(span.start)  # else a sentence opens with the name of a tag
        node = Node(self._file, "text", span)
        tag = _TAG_LINE.fullmatch(self._rows[span.start])
        is_group = tag and (tag["name"] == "details" or not _HTML_NAME.fullmatch(tag["name"]))
        if tag and is_group and not (tag["more"] or "").endswith("/"):
            return Node(self._file, "end" if tag["closes"] else "tag", span)
        says_something = node.text and not node.text.startswith("<!--")
        node.level = _LABEL_LEVEL if "<summary" in node.source and says_something else 0
        return node if says_something else Node(self._file, "comment", span)

    def _parts(self, span: range) -> Iterator[range]:
        """A paragraph may be a list without bullets: of labels, imports or whole sentences."""
        rows = [self._rows[at].strip() for at in span]
        is_list = len(rows) > 1 and not cues.LIMITS.match(rows[0]) and all(map(_is_whole, rows))
        is_in_bullet = markdown.marker(rows[0]).strip("> ")
        starts = [
            at
            for at in span[1:]
            if (is_list and not is_in_bullet) or _OPENS_A_RULE.match(self._rows[at])
        ]
        return map(range, [span.start, *starts], [*starts, span.stop])


def _is_lone_tag(row: str) -> bool:
    is_summary = row.lstrip().startswith("<summary") and row.rstrip().endswith("</summary>")
    return "<" in row and bool(
        is_summary or _TAG_LINE.fullmatch(row) or _ANCHOR_LINE.fullmatch(row)
    )


def _is_whole(row: str) -> bool:
    return not row[:1].islower() and (phrasing.is_complete(row) or phrasing.is_directive(row))


def _adopt(parent: Node | None, node: Node) -> None:
    node.parent = parent
    if parent:
        parent.children.append(node)


class _Flow:
    """Nodes that lie side by side, in a file or within a bullet. In doubt, one governs the next."""

    def __init__(self, bullet: Node | None) -> None:
        self._bullet = bullet
        self._closed: set[str] = set()  # the names of the tags that have an end
        self._open: list[Node] = []  # headings and tags, the innermost last
        self._lead: Node | None = None  # the paragraph above a list or a block of code
        self._last: Node | None = None  # the words that a reason or an "It ..." would continue
        self._label: Node | None = None  # a bullet such as "Never:" with nothing indented under it

    def place(self, nodes: Sequence[Node]) -> None:
        self._closed = {node.text for node in nodes if node.kind == "end"}
        for node, after in zip(nodes, [*nodes[1:], None], strict=False):
            if node.kind in ("item", "step", "table", "code"):
                self._member(node)
            elif node.kind == "text":
                self._paragraph(node, after)
            elif node.kind == "comment" and "<" in node.source:
                _adopt(self._lead or self._above, node)
            else:
                self._lead = self._last = self._label = None
                self._divider(node, after)

    @property
    def _above(self) -> Node | None:
        return self._open[-1] if self._open else self._bullet

    def _divider(self, node: Node, after: Node | None) -> None:
        """A heading, a tag, or a ruled line."""
        tags = [it for it in self._open if it.kind == "tag" and _name(it) == node.text]
        if node.kind == "end" and tags:
            del self._open[self._open.index(tags[-1]) :]
            _adopt(tags[-1], node)
        elif node.kind in ("heading", "tag"):
            if node.kind == "tag" and _name(node) not in self._closed:
                node.level = _LABEL_LEVEL
            if node.kind == "tag" and after and after.kind == "heading":
                self._close(after.level)
            self._head(node)
        else:
            self._close(_LABEL_LEVEL)
            _adopt(self._above, node)

    def _head(self, node: Node) -> None:
        self._close(node.level or _LABEL_LEVEL)
        _adopt(self._above, node)
        self._open.append(node)

    def _close(self, level: int) -> None:
        while self._open and self._open[-1].level >= level:
            self._open.pop()

    def _paragraph(self, node: Node, after: Node | None) -> None:
        text, last, lead = node.text, self._last, self._lead
        node.level = node.level or _level(node, after)
        self._label = None
        if node.level:
            self._head(node)
            self._lead = self._last = None
            return
        has_list = last and any(child.kind in LISTED for child in last.children)
        if lead and not lead.children and phrasing.leads_in(lead.text):
            _adopt(lead, node)
        elif last and (phrasing.explains(text) or (phrasing.points_back(text) and not has_list)):
            _adopt(last, node)
        else:
            _adopt(self._above, node)
            self._last = node
        self._lead = None if _LEADS_NOWHERE.fullmatch(text) else node

    def _member(self, node: Node) -> None:
        lead = self._lead
        first = next((it.kind for it in lead.children if it.kind != "comment"), "") if lead else ""
        if (
            node.kind != "code"
            and first
            and {first, node.kind} & {"code", "table"}
            and first != node.kind
        ):
            lead = self._lead = self._last = None  # it spoke of something else
        is_label = node.kind == "item" and not node.children and phrasing.leads_in(node.text)
        parent = (None if is_label else self._label) or lead or self._above
        before = parent.children[-1] if parent and parent.children else self._last
        if before and before.kind == node.kind == "item" and phrasing.continues(node.text):
            _adopt(before, node)
            return
        _adopt(parent, node)
        self._label = node if is_label else self._label
        if not lead and node.kind == "item":
            self._last = node


def _name(tag: Node) -> str:
    return re.split(r"[\s>]", tag.source.strip("< \t"))[0].replace("_", " ")


def _level(paragraph: Node, after: Node | None) -> int:
    """Above 0 if it heads more than the one list or paragraph after it."""
    text, heads_prose = paragraph.text, after is not None and after.kind == "text"
    if _BOLD_LINE.fullmatch(paragraph.source) and not phrasing.explains(text):
        words = phrasing.word_count(text)
        is_rule = phrasing.is_rule(text) or (cues.DEMANDS.search(text) and not _opens_limit(text))
        if phrasing.leads_in(text):
            return _LABEL_LEVEL if heads_prose else 0
        if words == 1 or phrasing.prohibition(text) or (words <= 3 and not is_rule):
            return _LABEL_LEVEL
    if heads_prose and phrasing.prohibition(text):
        return _LABEL_LEVEL
    governs = phrasing.leads_in(text) or cues.FORBIDS.match(text) or cues.LIMITS.match(text)
    return _SENTENCE_LEVEL if heads_prose and governs and cues.ANNOUNCES.search(text) else 0
