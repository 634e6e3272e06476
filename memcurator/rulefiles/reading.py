"""The one parser of rule files. Markdown gives the blocks, and which lie within a bullet."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile
from typing import Any

from markdown_it.token import Token

from memcurator.language import markdown
from memcurator.rulefiles import cues, front_matter, markup, phrasing
from memcurator.rulefiles.governing import BOLD_LINE, Flow
from memcurator.rulefiles.tree import LABEL_LEVEL, Node, RuleFile, is_prose
from memcurator.text import fingerprint, one_line
from memcurator.text_file import TextFile, bare

_TAG_LINE = re.compile(r"\s*<(?P<closes>/?)(?P<name>[^\W\d][\w'-]*)(?P<more>[ /][^<>]*)?>\s*")
_ANCHOR_LINE = re.compile(r"\s*<\w+ (?:id|name)=[^<>]*>\s*</\w+>\s*")
_CONTAINER = re.compile(r"\s*:::+ *(?P<title>\S.*)?")  # the `:::danger` of documentation sites
_WORDED_COMMENT = re.compile(r"\s*<!--(?P<words>(?:[^\W\d_]|[ '’:：]){1,80})-->\s*")
_FOOTNOTE = re.compile(r"^\[(\^[^\]\s]+)\]:(.*(?:\n +\S.*)*)", re.MULTILINE)
_HTML_NAME = re.compile(markup.HTML)
_OUR_MARKER = re.compile(r"\s*<!--\s*memcurator:(begin|end)\b")
_KEY = re.compile(r"(?:[\w'’-]+ ){0,2}[\w'’-]+ ?[:：]\s*")
_NARROWEST_WRAP = 60
_OPENS_A_RULE = re.compile(r"\s*(?:@\S+\s*$|\*\*[^*]{1,40}(?:[:：]\*\*|\*\*[:：])|<(\w+)>.*</\1>)")


def parse(content: TextFile, name: str) -> RuleFile:
    """Source code that a rule file imports has no nodes."""
    file, seen = RuleFile(content, name), Counter[str]()
    if is_prose(file.path):
        _Reader(file).read()
    for node in (each for top in file.nodes if not top.parent for each in top.family):
        words = fingerprint(node.parent.key if node.parent else name, node.source)
        node.key = f"{words}-{seen[words]}"
        seen[words] += 1
        file.by_key[node.key] = node
    return file


class _Reader:
    def __init__(self, file: RuleFile) -> None:
        self._file = file
        self._rows = [markup.readable(bare(line)) for line in file.redacted]

    def read(self) -> None:
        file = self._file
        file.fields, body = front_matter.split("".join(f"{row}\n" for row in self._rows))
        nodes = list(self._parse(body.split("\n"), 0))
        markers = [(it, _OUR_MARKER.match(it.source)) for it in nodes if it.kind == "comment"]
        begins = [node.span.start for node, found in markers if found and found[1] == "begin"]
        ends = [node.span.stop for node, found in markers if found and found[1] == "end"]
        if begins:
            file.exported = range(begins[0], max(ends, default=len(self._rows)))
        Flow(None).place([node for node in nodes if not node.is_exported])
        Flow(None).place([node for node in nodes if node.is_exported])
        every = (each for node in nodes if not node.parent for each in node.family)
        file.nodes = sorted(every, key=lambda node: node.span.start)

    def _parse(self, rows: Sequence[str], offset: int) -> Iterator[Node]:
        # As HTML, a tag such as <rules> would make one opaque block of the Markdown inside it.
        text = "\n".join(
            re.sub(r"\S.*", "<!---->", row) if _is_lone_tag(row) else row for row in rows
        )
        notes = {name.upper(): one_line(note) for name, note in _FOOTNOTE.findall(text)}
        found: dict[str, Any] = {}
        tokens = markdown.parser().parse("\n" * offset + text, found)
        self._file.references |= {k: v["href"] for k, v in found.get("references", {}).items()}
        self._file.references |= notes
        return self._nodes(iter(tokens))

    def _nodes(self, blocks: Iterator[Token]) -> Iterator[Node]:
        """Up to the end of the bullet that these blocks lie in."""
        for block in takewhile(lambda it: it.type != "list_item_close", blocks):
            span = range(*block.map or (0, 0))
            match block.type:
                case "heading_open":
                    node = Node(self._file, "heading", span)
                    node.level = int(block.tag[1])
                    yield node
                case "paragraph_open" if self._is_footnote(span.start):
                    yield Node(self._file, "comment", span)  # its words stand where it is cited
                case "paragraph_open":
                    yield from (Node(self._file, "text", part) for part in self._parts(span))
                case "html_block":
                    yield self._html(span)
                case "code_block" if self._is_only_indented(block.content, span.start):
                    yield from self._parse(block.content.split("\n"), span.start)
                case "fence" | "code_block":
                    yield Node(self._file, "code", span)
                case "hr":
                    yield Node(self._file, "comment", span)
                case "table_open":
                    yield self._table(span)
                case "list_item_open":
                    yield from self._bullet(block, span, list(self._nodes(blocks)))

    def _table(self, span: range) -> Node:
        """A "Never" in the first column holds for rows that leave it blank, or that it heads."""
        table = Node(self._file, "table", span[:2])
        ban, is_heading = None, False
        for at in span[2:]:
            row = Node(self._file, "row", range(at, at + 1))
            first, *rest = markup.cells(row.text)
            if ban and (not first or (is_heading and any(rest))):
                row.place_under(ban)
                continue
            row.place_under(table)
            is_ban = phrasing.word_count(first) <= 2 and cues.FORBIDS.match(first)
            ban, is_heading = row if is_ban else None, not any(rest)
        return table

    def _bullet(self, block: Token, span: range, nodes: list[Node]) -> Iterator[Node]:
        if nodes:
            first, *rest = nodes
            first.span = range(span.start, first.span.stop)
            if first.kind in ("text", "heading"):
                first.kind, first.level = "step" if block.info else "item", 0
            labels = [node for node in rest if self._is_label(node.span.start)]
            Flow(first).place([node for node in rest if node not in labels])
            yield from (first, *labels)

    def _is_label(self, at: int) -> bool:
        """Markdown takes an "Always:" right under a bullet for more of that bullet."""
        row = self._rows[at].rstrip()
        is_marked = phrasing.leads_in(row.rstrip("*")) or BOLD_LINE.fullmatch(row)
        opens = not markdown.marker(row) and (not row[0].islower() or self._is_key(at))
        return opens and bool(is_marked or phrasing.judges_list(row))

    def _is_key(self, at: int) -> bool:
        """A label in lower case, as against the end of a sentence that was wrapped."""
        if not _KEY.fullmatch(self._rows[at]) or cues.ANNOUNCES.search(self._rows[at]):
            return False
        others = (row for row in self._rows[:at] if _KEY.fullmatch(row))
        return len(self._rows[at - 1]) < _NARROWEST_WRAP or any(others)

    def _is_only_indented(self, code: str, at: int) -> bool:
        """A list, or a tag that groups rules, as against a sample of HTML or of a template."""
        tag = _TAG_LINE.fullmatch(self._rows[at])
        is_sample = tag and (_HTML_NAME.fullmatch(tag["name"]) or "{" in tag[0])
        return bool(re.match(r"[-*+] +\w|<!---->", code)) and not is_sample

    def _is_footnote(self, at: int) -> bool:
        note = _FOOTNOTE.match(self._rows[at])
        return note is not None and "\n".join(self._rows).count(f"[{note[1]}]") > 1

    def _html(self, span: range) -> Node:
        row = self._rows[span.start]
        if container := _CONTAINER.fullmatch(row):
            return Node(self._file, "tag" if container["title"] else "end", span)
        if _is_commented_ban(row):
            return Node(self._file, "end" if re.match(r"(?i)\W*end\b", row) else "tag", span)
        if re.search(r"</|>\s*$", " ".join(self._rows[span.start : span.stop])):
            self._file.html.add(span.start)  # else a sentence opens with the name of a tag
        node = Node(self._file, "text", span)
        tag = _TAG_LINE.fullmatch(row)
        is_group = tag and (tag["name"] == "details" or not _HTML_NAME.fullmatch(tag["name"]))
        if tag and is_group and not (tag["more"] or "").endswith("/"):
            return Node(self._file, "end" if tag["closes"] else "tag", span)
        says_something = node.text and not node.text.startswith("<!--")
        node.level = LABEL_LEVEL if "<summary" in node.source and says_something else 0
        return node if says_something else Node(self._file, "comment", span)

    def _parts(self, span: range) -> Iterable[range]:
        """A paragraph may be a list without bullets: of labels, imports or whole sentences."""
        if len(span) == 1:
            return [span]
        rows = [self._rows[at].strip() for at in span]
        is_list = not cues.LIMITS.match(rows[0]) and all(map(_is_whole, rows))
        is_in_bullet = markdown.marker(rows[0]).strip("> ")
        starts = [
            at
            for at in span[1:]
            if (self._is_label(at) if is_in_bullet else is_list)
            or _OPENS_A_RULE.match(self._rows[at])
        ]
        return map(range, [span.start, *starts], [*starts, span.stop])


def _is_lone_tag(row: str) -> bool:
    is_summary = row.lstrip().startswith("<summary") and row.rstrip().endswith("</summary>")
    forms = (_TAG_LINE, _ANCHOR_LINE, _CONTAINER)
    return ("<" in row or ":::" in row) and (is_summary or any(it.fullmatch(row) for it in forms))


def _is_commented_ban(row: str) -> bool:
    """A `<!-- Forbidden -->` over a list, as against a `<!-- Do not edit -->` about the file."""
    words = found["words"].strip() if (found := _WORDED_COMMENT.fullmatch(row)) else ""
    is_name = phrasing.word_count(words) <= 3 and not phrasing.is_directive(words)
    is_label = is_name or phrasing.leads_in(words) or phrasing.prohibition(words)
    return bool(is_label and cues.FORBIDS.match(words))


def _is_whole(row: str) -> bool:
    return not row[:1].islower() and (phrasing.is_complete(row) or phrasing.is_directive(row))
