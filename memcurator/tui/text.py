"""How text reaches the screen. Nothing is ever parsed as markup or passed on raw."""

import os
from collections.abc import Callable, Iterable
from typing import NamedTuple

from textual.content import Content

from memcurator import clock
from memcurator.language.words import fold
from memcurator.text import clean

MUTED = "$muted"
HEADING = "bold $primary"
KEY = "bold $accent"
GOOD = "$success"
WARNING = "$warning"
BAD = "$error"
MATCH = "bold underline $warning"

KeyFor = Callable[[str], str]  # an action's key, as the user knows it
Part = str | tuple[str, str] | Content


def line(*parts: Part) -> Content:
    """Join plain strings, (string, style) pairs and finished content."""
    return Content("").join(map(_content, parts))


def _content(part: Part) -> Content:
    if isinstance(part, Content):
        return part
    text, style = (part, "") if isinstance(part, str) else part
    content = Content(clean(text).expandtabs(4))
    return content.stylize(style) if style else content


class Block(NamedTuple):
    """A paragraph that wraps beside its gutter, to at most `most` lines if that is set."""

    body: Part = ""
    gutter: Part = ""
    most: int = 0

    def lines(self, width: int) -> list[Content]:
        gutter = line(self.gutter)
        room = max(width - gutter.cell_length, 8)
        wrapped = line(self.body).wrap(room) or [Content("")]
        if self.most and len(wrapped) > self.most:
            rest = line(wrapped[self.most - 1].rstrip(), " ", wrapped[self.most])
            last = rest.truncate(room - 3).rstrip() + line(("...", MUTED))
            wrapped = [*wrapped[: self.most - 1], last]
        indent = Content(" " * gutter.cell_length)
        return [(indent if number else gutter) + each for number, each in enumerate(wrapped)]


def heading(text: str) -> Block:
    return Block((text, HEADING))


def remark(text: str, style: str = MUTED) -> Block:
    return Block((text, style))


def labelled(label: str, body: Part, most: int = 0) -> Block:
    return Block(body, (f"{label:<8}", MUTED), most)


def hints(key_for: KeyFor, **does: str) -> Content:
    """Keys, each with what it does here."""
    parts = (line((key_for(it), KEY), (f" {text}", MUTED)) for it, text in does.items() if text)
    return Content("  ").join(parts)


def has_words(text: str, query: str) -> bool:
    text = fold(text)
    return all(word in text for word in fold(query).split())


def nothing_matches(query: str) -> Block:
    return Block(f'Nothing matches "{query}".', " ")


def fit(part: Part, width: int) -> Content:
    """Exactly `width` cells. The mark of a cut is ASCII, whose width no terminal disputes."""
    content = line(part)
    if content.cell_length > width:
        content = content.truncate(max(width - 2, 0)) + Content(".."[: max(width, 0)])
    return content.pad_right(max(width - content.cell_length, 0))


def spread(left: Part, right: Part, width: int) -> Content:
    """One row with `right` at its end, and as much of `left` as then fits."""
    right = line(right)
    gap = " " if right.cell_length else ""
    return line(fit(left, width - right.cell_length - len(gap)), gap, right)


def is_colourless() -> bool:
    """Then what a colour would say is spelled out."""
    return "NO_COLOR" in os.environ


def difference(runs: Iterable[tuple[str, bool]], sign: str) -> Content:
    """One side of a word diff."""
    style = f"bold underline {GOOD if sign == '+' else BAD}"
    opening, closing = (f"{{{sign}", f"{sign}}}") if is_colourless() else ("", "")
    return line(*((opening + text + closing, style) if differs else text for text, differs in runs))


def day(when: str) -> str:
    """A date that cannot be read is shown as it is."""
    try:
        return clock.spoken(when)
    except ValueError:
        return when


def day_and_time(when: str) -> str:
    text = day(when)
    return f"{text} {clock.local(when):%H:%M}" if text.count(" ") == 1 and text != when else text


def size(number: int) -> str:
    for unit, scale in (("GB", 1e9), ("MB", 1e6)):
        if number >= scale:
            return f"{number / scale:.1f} {unit}"
    return f"{max(round(number / 1e3), 1)} kB"


def progress_bar(label: str, done: int, total: int) -> str:
    share = done / total if total else 1
    return f"{label} [{'#' * round(share * 16):.<16}] {share:.0%}"
