"""Markdown as a tree of nodes, each holding its words on one line."""

import re
from collections.abc import Collection, Iterator
from typing import Literal

from markdown_it.tree import SyntaxTreeNode
from msgspec import Struct

from memcurator.language.markdown import parser
from memcurator.redact import redact
from memcurator.rulefiles import cues
from memcurator.rulefiles.phrasing import (
    is_directive,
    is_rule,
    prohibition,
    stands_alone,
    word_count,
)
from memcurator.text import clean, one_line

Kind = Literal["heading", "text", "code", "item", "row"]
BOLD_LEVEL = 7  # of a bold line that serves as a heading

_CODE_SPAN = re.compile(r"((?<!`)(`+)(?!`).+?(?<!`)\2(?!`))")
_HIDDEN = re.compile("\ue000(\\d+)\ue001")
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_TAG_LINE = re.compile(
    r"^(?P<code>[ \t]*```.*\n(?s:.*?)(?:^[ \t]*```|\Z))"
    r"|^[ \t]*</?[A-Za-z][\w-]*(?:[ /][^<>\n]*)?>[ \t]*$",
    re.MULTILINE,
)
_TAG = re.compile(r"<(?P<closes>/?)(?P<name>[A-Za-z][\w-]*)(?P<attributes>[\s/][^<>]*)?>")
_LAYOUT = ("br", "p", "b", "i", "em", "strong", "sub", "sup", "kbd", "details", "summary", "div")
_BREAK = re.compile(r"<br ?/?>")
_BREAK_AT_END = re.compile(r"<br ?/?>$", re.MULTILINE)
_AFTER_A_WORD = re.compile(r" [^\s<]|[,.;:)]")
_OTHER_BOLD = re.compile(
    r"\*\*\*(?=\w)([^*\n]{1,400})\*\*\*|(?<![\w`])__(?=[^\W_])([^_`\n ]+ [^_`\n]{1,400})__"
)
_BULLETS = re.compile(r"[-*+] +\w")
_IMAGE = re.compile(r"\[?!\[[^\[\]]*\]\([^()]*\)(?:\]\([^()]*\))?")
_LINK = re.compile(r"\[([^\[\]]+)\]\((?:mdc:)?([^()\s]+)[^()]*\)")
_EMPHASIS = re.compile(
    r"\*\*(?=[^\s/.*])(.{1,400}?)(?<=[^\s/*])\*\*|(?<![\w*/])\*(\w[^*]*?\w)\*(?![\w*])"
)
_CHECKBOX_OR_ALERT = re.compile(r"^\[(?:[ xX]|![A-Z]+)\]\s+")
_ODD_SPACE = re.compile("[\xa0\u1680\u2000-\u200a\u202f\u205f\u3000]")
_ODD_BULLET = re.compile(r"^([ \t]*)[•◦▪‣●·–—][ \t]+", re.MULTILINE)
_LABELLED = re.compile(r"\*\*[^*]{1,40}(?:[:：]\*\*|\*\*[:：])")
_BOLD_LINE = re.compile(r"\*\*([^*]{1,60})(?<![.!。:：])\*\*")
_CJK = "\u3000-\u9fff\uff00-\uffef"
_WRAPPED_CJK = re.compile(rf"(?<=[{_CJK}])\n *(?=[{_CJK}])")


class Node(Struct):
    kind: Kind
    line: int
    text: str = ""
    level: int = 0  # of a heading; for an item, its number in an ordered list
    language: str = ""  # of code
    children: list["Node"] = []  # of an item


def parse(text: str) -> list[Node]:
    rows = (clean(row).replace("\n", " ") for row in text.split("\n"))  # each keeps its number
    text = _ODD_SPACE.sub(" ", "\n".join(rows))
    # Tags such as <rules> would make one opaque block of the Markdown inside them.
    text = _TAG_LINE.sub(lambda found: found["code"] or "", text)
    tokens = parser().parse(_ODD_BULLET.sub(r"\1- ", text))
    return list(_blocks(SyntaxTreeNode(tokens)))


def plain(markdown: str) -> str:
    """One redacted line without emphasis, images or comments. Code spans keep their markup."""
    spans: list[str] = []

    def hide(found: re.Match[str]) -> str:
        spans.append(found[0])
        return f"\ue000{len(spans) - 1}\ue001"

    text = _BREAK_AT_END.sub("", markdown.replace("\ue000", "").replace("\\\n", "\n"))
    text = one_line(_WRAPPED_CJK.sub("", text))
    text = _CODE_SPAN.sub(hide, redact(text))  # before anything is shortened
    text = _without_tags(_IMAGE.sub("", _COMMENT.sub("", text)), _LAYOUT)
    text = _OTHER_BOLD.sub(lambda found: found[1] or found[2], text)
    text = _EMPHASIS.sub(lambda found: found[1] or found[2], text)
    text = _LINK.sub(lambda found: _link(found, spans), _CHECKBOX_OR_ALERT.sub("", text))
    return one_line(_HIDDEN.sub(lambda found: spans[int(found[1])], text))


def _without_tags(text: str, names: Collection[str] = ()) -> str:
    """Those of these names, or all. A tag that a sentence only mentions stays."""
    closed = {tag["name"] for tag in _TAG.finditer(text) if tag["closes"]}

    def blanked(tag: re.Match[str]) -> str:
        if names and tag["name"] not in names:
            return tag[0]
        before, after = text[tag.start() - 1 : tag.start()], text[tag.end() : tag.end() + 2]
        is_unpaired = not tag["attributes"] and tag["name"] not in closed
        is_a_word = _AFTER_A_WORD.match(after) and not (tag["name"] == "br" and before.strip())
        return tag[0] if is_unpaired and is_a_word else " "

    return _TAG.sub(blanked, text)


def _blocks(parent: SyntaxTreeNode) -> Iterator[Node]:
    for node in parent.children:
        line = node.map[0] + 1 if node.map else 0
        match node.type:
            case "heading":
                yield Node("heading", line, plain(node[0].content), level=int(node.tag[1]))
            case "paragraph":
                yield from _paragraphs(node[0].content, line)
            case "html_block":
                text = _without_tags(_COMMENT.sub("", node.content))
                yield from _paragraphs(text, line)
            case "fence":
                yield Node("code", line, node.content, language=node.info.strip().lower())
            case "code_block" if _BULLETS.match(node.content):  # a list, indented too far
                rows = (row.lstrip() for row in node.content.split("\n"))
                yield from _blocks(
                    SyntaxTreeNode(parser().parse("\n" * (line - 1) + "\n".join(rows)))
                )
            case "code_block":
                yield Node("code", line, node.content)
            case "list_item":
                number = int(node.info) if node.info.isdigit() else 0
                yield Node("item", line, level=number, children=list(_blocks(node)))
            case "table":
                yield from _rows(node)
            case _:
                yield from _blocks(node)


def _paragraphs(content: str, line: int) -> Iterator[Node]:
    """A bold label starts a new paragraph, and so does each line of a list without bullets."""
    bold = _BOLD_LINE.fullmatch(content)
    if bold and _is_label(bold[1]):
        yield Node("heading", line, plain(bold[1]), level=BOLD_LEVEL)
        return
    rows = content.split("\n")
    listed = all(is_directive(row) and row.lstrip()[0].isupper() for row in rows)
    starts = [
        at for at, row in enumerate(rows) if not at or listed or _LABELLED.match(row.lstrip())
    ]
    for start, end in zip(starts, [*starts[1:], len(rows)], strict=True):
        if text := plain("\n".join(rows[start:end])):
            yield Node("text", line + start, text)


def _is_label(words: str) -> bool:
    length = word_count(words)
    demands = is_rule(words) or (cues.DEMANDS.search(words) and not _governs(words))
    return length <= 3 and (length == 1 or bool(prohibition(words)) or not demands)


def _governs(words: str) -> bool:
    return bool(cues.FORBIDS.match(words) or cues.LIMITS.match(words))


def _rows(table: SyntaxTreeNode) -> Iterator[Node]:
    """Each row as a sentence that names its columns."""
    header, *rows = (row for part in table.children for row in part.children)
    names = [plain(cell[0].content) for cell in header.children]
    for row in rows:
        texts = [plain(_BREAK.sub(" ", cell[0].content)) for cell in row.children]
        speaks_for_itself = is_rule(texts[0]) and stands_alone(texts[0])
        cells = zip(["" if speaks_for_itself else names[0], *names[1:]], texts, strict=False)
        parts = [f"{name}: {cell}" if name else cell for name, cell in cells if cell.strip("-—– ")]
        text = "".join(part + (" " if part.endswith(".") else "; ") for part in parts)
        yield Node("row", row.map[0] + 1 if row.map else 0, text.rstrip("; "))


def _link(found: re.Match[str], spans: list[str]) -> str:
    label, address = found[1], found[2]
    shown = _HIDDEN.sub(lambda hidden: spans[int(hidden[1])], label).strip("`/")
    if address.startswith("#"):
        return label
    if address.strip("/").endswith(shown):
        return address if "://" in address else f"`{address}`"
    return f"{label} ({address})"
