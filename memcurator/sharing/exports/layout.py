"""What a managed block holds: entries under their topics, and whatever was typed among them."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

from msgspec.structs import replace

from memcurator.errors import MemcuratorError
from memcurator.language.markdown import code_lines, fences
from memcurator.model.topics import OVERVIEW, topic_path
from memcurator.rulefiles.cues import narrows
from memcurator.rulefiles.phrasing import code
from memcurator.sharing.exports import block
from memcurator.sharing.exports.line import BULLET, QUOTE_MARK, TAG, Line, parse, render
from memcurator.text import one_line

TITLE = "## Project memory"
TITLE_APART = f"{TITLE} (separate from the section above)"
INDEX_TITLE = "## Memory topics"

_HEADING = re.compile(r"#{1,6} +`?([\w\\-]+/[\w\\/-]+)`?")
_LEAD = re.compile(r"#.*|(?![-*+] ).*:")
_POINTER = re.compile(r"[-*+] +`mem:[\w/-]+`")


def by_topic(lines: Iterable[Line]) -> dict[str, list[Line]]:
    found: dict[str, list[Line]] = {}
    for line in sorted(lines, key=lambda line: line.id):
        found.setdefault(line.topic, []).append(line)
    return found


def topic_body(topic: str, lines: Iterable[Line]) -> list[str]:
    # The order rests only on what is in the file, so that two people write the same bytes.
    ordered = sorted(lines, key=lambda line: (line.added, line.id))
    return [f"# {topic}", "", *(row for line in ordered for row in render(line, provenance=True))]


def index_body(topics: Iterable[str]) -> list[str]:
    pointers = [f"- `mem:{topic}`" for topic in sorted(topics)]
    return [INDEX_TITLE, "", *pointers] if pointers else []


def rules_body(lines: Iterable[Line], written: Mapping[str, list[str]]) -> list[str]:
    """Every topic in one block. Agents load this whole, so it carries no provenance.

    `written` has the rows of further topics.
    """
    topics = dict(written)
    for topic, members in by_topic(lines).items():
        topics[topic] = [row for line in members for row in render(line, provenance=False)]
    rows = [row for topic in sorted(topics) for row in ("", f"### {topic}", "", *topics[topic])]
    return [TITLE, *rows] if rows else []


def sections(rows: list[str], path: Path) -> dict[str, list[str]]:
    """Each topic's rows, from a block that is just as `rules_body` made it."""
    found: dict[str, list[str]] = {}
    section: list[str] = []
    for at in (block.find(rows, path) or range(0))[1:-1]:
        if (row := rows[at].rstrip("\r\n")).startswith("### "):
            section = found[row.removeprefix("### ")] = []
        elif row:
            section.append(row)
    return found


def read(rows: list[str], path: Path, own_topic: str = "") -> list[Line] | None:
    """The lines of the file's block, or None if it has none.

    In a file with a topic of its own, headings do not count, and an entry may lie anywhere.
    """
    span = block.find(rows, path)
    if span is None:
        return None
    lines, topic, lead, heads_entries = [], own_topic, "", False
    in_full = block.is_in_full(rows[span.start])
    paragraphs = _paragraphs(rows, span[1:-1])
    for (number, text), (_, following) in pairwise([*paragraphs, (0, "")]):
        if heading := _HEADING.fullmatch(text):
            topic, lead = own_topic or topic_named(heading[1].replace("\\", "")), ""
        elif _is_our_own(text, path):
            continue
        elif _leads_in(text, following):
            lead = text.lstrip("# ").rstrip(":") + ": "  # "Never", say, which its list must keep
            heads_entries = bool(TAG.search(following))  # else it was typed in among them
        else:
            lead = lead if BULLET.match(text) and (heads_entries or not TAG.search(text)) else ""
            line = parse(text, topic, path, number, in_full=in_full)
            lines.append(replace(line, text=lead + line.text) if lead else line)
    if own_topic:
        own = block.outside(rows, path)
        strays = {at for at, row in enumerate(own) if TAG.search(row)}
        for at in sorted(strays and strays - code_lines(own)):
            lines.append(parse(rows[at], own_topic, path, at + 1))
    return [line for line in lines if line.text]


def topic_named(name: str) -> str:
    """The topic that a heading or a file name stands for; empty if it cannot be one."""
    with suppress(MemcuratorError):
        return topic_path(name, "convention")
    return ""


def _is_our_own(text: str, path: Path) -> bool:
    pointer = path.stem == OVERVIEW and _POINTER.fullmatch(text)
    return bool(pointer) or text in (TITLE, TITLE_APART, INDEX_TITLE)


def _leads_in(text: str, following: str) -> bool:
    """A remark above exported entries is no part of them, unless it forbids or limits."""
    is_above_list = BULLET.match(following) and _LEAD.fullmatch(text)
    return bool(is_above_list) and (not TAG.search(following) or narrows(text.lstrip("# ")))


def _paragraphs(rows: list[str], positions: range) -> list[tuple[int, str]]:
    """Bullets, headings and paragraphs, each on one line with all that continues it."""
    found: list[tuple[int, str]] = []
    for start, text in _runs(_as_prose(rows, positions)):
        if text.endswith(QUOTE_MARK):
            continue
        number, above = found[-1] if found else (0, "")
        if rows[start].startswith(("  ", "\t")) and BULLET.match(above) and not TAG.search(text):
            item = BULLET.match(text)
            found[-1] = number, f"{above} ({text[item.end() :]})" if item else f"{above} {text}"
        else:
            found.append((start + 1, text))
    return found


def _as_prose(rows: list[str], positions: range) -> dict[int, str]:
    """With each command of a code block set apart, and without entries that are commented out."""
    prose = {at: rows[at] for at in positions}
    typed = ["" if TAG.search(row) else row for row in prose.values()]
    for fence in (it.lines for it in fences(typed) if it.closed):
        span = positions[fence.start : fence.stop]
        if not any(TAG.search(rows[at]) for at in span):
            commands = [code(rows[at].strip()) for at in span[1:-1] if rows[at].strip()]
            prose |= dict.fromkeys(span, "") | {span[0]: f"  {', '.join(commands)}"}
    comment: list[int] = []
    for at, row in list(prose.items()):
        bare = TAG.sub("", row).replace(QUOTE_MARK, "").strip()
        if comment or (bare.startswith("<!--") and "id:" not in bare):
            comment.append(at)
        if comment and "-->" in bare:
            if any(TAG.search(rows[it]) for it in comment):
                prose |= dict.fromkeys(comment, "")
            comment = []
    return prose


def _runs(rows: Mapping[int, str]) -> Iterator[tuple[int, str]]:
    """Rows that a formatter has wrapped, joined again."""
    parts: list[str] = []
    start = 0
    for position, row in rows.items():
        closed = parts and (parts[0].startswith("#") or parts[-1].endswith("-->"))
        opens = not row.strip() or row.startswith("#") or BULLET.match(row)
        if parts and (closed or opens):
            yield start, one_line(" ".join(parts))
            parts = []
        if row.strip():
            start = start if parts else position
            parts.append(row.strip().removeprefix(">") if parts else row.strip())
    if parts:
        yield start, one_line(" ".join(parts))
