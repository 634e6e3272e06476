"""What the Sessions screen prints."""

from textual.content import Content

from memcurator.model.memory import Memory
from memcurator.recall.query import Query
from memcurator.recall.search import Hit, Past
from memcurator.tui.common_view import SPEAKERS, summary_blocks
from memcurator.tui.text import MATCH, MUTED, Block, day, heading, line, remark, spread

Row = Past | Hit | str  # a summary, something that was said, or a heading

_LEAD_IN = 16
_DATE_WIDTH = 10
_LINES_AROUND = 20


def marked(text: str, query: Query) -> Content:
    content = line(text)
    for start, end in query.marks(content.plain):
        content = content.stylize(MATCH, start, end)
    return content


def row(each: Row, query: Query, width: int) -> Content:
    if isinstance(each, str):
        return line((each, MUTED))
    if isinstance(each, Hit):
        first = next(iter(query.marks(each.sentence)), (0, 0))[0]
        start = max(min(first - _LEAD_IN, len(each.sentence) - width + _DATE_WIDTH), 0)
        start = each.sentence.find(" ", start, first) + 1 or start
        text = f"..{each.sentence[start:]}" if start and first > width // 2 else each.sentence
        return spread(
            marked(text[: width * 2], query), (day(each.past.session.updated), MUTED), width
        )
    when = day(each.session.updated or (each.record.approved if each.record else ""))
    is_automatic = each.summary and each.summary.automatic
    return spread(
        marked(each.title, query), (f"auto {when}" if is_automatic else when, MUTED), width
    )


def said(hit: Hit, query: Query) -> list[Block]:
    """The turn from just before its match."""
    lines = hit.text.split("\n")
    at = next((at for at, text in enumerate(lines) if hit.sentence in " ".join(text.split())), 0)
    start = max(at - 1, 0)
    shown = lines[start : at + _LINES_AROUND]
    return [
        Block((hit.past.title, "bold")),
        remark(f"{_origin(hit.past)}, turn {hit.turn}, {SPEAKERS[hit.role]}"),
        remark("..." if start else ""),
        *(Block(marked(text, query)) for text in shown),
        remark("..." if lines[at + _LINES_AROUND :] else ""),
    ]


def summary(past: Past, memory: Memory | None, query: Query) -> list[Block]:
    """`memory` is None for another project's."""
    title, *parts = summary_blocks(past.summary) if past.summary else [Block()]
    blocks = [title, *(each._replace(body=marked(line(each.body).plain, query)) for each in parts)]
    blocks.append(remark(_origin(past)))
    if memory is None:
        return blocks
    given = [
        block
        for entry in memory.live
        for source in entry.sources
        if source.session == past.session.key
        for block in (
            Block(line(entry.text, (f"  {entry.topic}", "$primary")), "- "),
            Block((f'"{source.quote}"', f"italic {MUTED}"), "  ", most=2),
        )
    ]
    return [*blocks, Block(), heading("Entries that it gave"), *(given or [remark("None.")])]


def _origin(past: Past) -> str:
    return ", ".join(filter(None, [past.project, past.session.citation, past.session.branch]))
