"""One entry as a line of Markdown: `- TEXT — [source: REF; added: DAY] <!-- id: ID -->`."""

import re
from contextlib import suppress
from datetime import date
from pathlib import Path

from msgspec import Struct

from memcurator.model.memory import Entry
from memcurator.model.topics import CATEGORIES, Category, category_of
from memcurator.redact import redact
from memcurator.sharing.exports.escaping import escape, escape_value, unescape, unescape_value
from memcurator.text import fingerprint, one_line

ABSENT = ""  # the version of an entry that is not there
QUOTE_MARK = "<!-- quote -->"

BULLET = re.compile(r"\s*(?:[-*+]|\d{1,9}[.)])\s+")
ID = re.compile(r"[A-Za-z0-9][\w-]{0,63}", re.ASCII)
TAG = re.compile(rf"<!--\s*(id: *{ID.pattern}(?:;[^<>]*)?)\s*-->", re.ASCII)
_PROVENANCE = re.compile(
    r"(?:(?:—|–|--?) ?)?\[((?:[\w-]+:[^\[\];]*; ?)*source:[^\[\]]*)\](?![(\[])", re.IGNORECASE
)


class Line(Struct, frozen=True, gc=False):
    """What is shared of an entry. One that was typed into a file by hand has no id."""

    id: str
    text: str
    topic: str
    category: Category
    ref: str = ""
    added: str = ""
    quote: str = ""
    path: Path = Path()  # where it was read
    number: int = 0

    @classmethod
    def of(cls, entry: Entry, *, quoted: bool = False) -> "Line":
        source = entry.sources[0]
        quotes = (each.quote for each in entry.sources if quoted and each.quote)
        text, ref, quote = (
            part and redact(one_line(part)) for part in (entry.text, source.ref, next(quotes, ""))
        )
        return cls(entry.id, text, entry.topic, entry.category, ref, source.added, quote)

    @property
    def version(self) -> str:
        """`WORDS:PLACE`, so that an edit on one side can be joined with a move on the other."""
        return f"{fingerprint(self.text)[:10]}:{fingerprint(self.topic, self.category)[:6]}"


def version_of(line: Line | None) -> str:
    return line.version if line else ABSENT


def render(line: Line, *, provenance: bool) -> list[str]:
    text, bare = escape(line.text)
    if provenance:
        text += f" — [source: {escape_value(line.ref)}; added: {line.added}]"
    tag = f"id: {line.id}"
    if line.category != category_of(line.topic):
        tag += f"; category: {line.category}"
    if bare:
        tag += f"; bare: {','.join(map(str, bare))}"
    quote = [f"  > {escape(line.quote)[0]} {QUOTE_MARK}"] if line.quote else []
    return [f"- {text} <!-- {tag} -->", *quote]


def parse(written: str, topic: str, path: Path, number: int) -> Line:
    """Read a bullet back. Words that were typed after its bracket or its tag are kept."""
    tag = TAG.search(written)
    fields = _pairs(tag[1]) if tag else {}
    bullet = BULLET.match(written)
    text, ref, added = split_provenance(TAG.sub(" ", written[bullet.end() if bullet else 0 :]))
    bare = [int(position) for position in re.findall(r"\d{1,4}", fields.get("bare", ""))]
    named = next((each for each in CATEGORIES if each == fields.get("category")), None)
    category = named or category_of(topic) or "convention"
    text = one_line(unescape(text, bare))
    return Line(fields.get("id", ""), text, topic, category, ref, added, path=path, number=number)


def split_provenance(written: str) -> tuple[str, str, str]:
    """The text, its source and its day. The dash is optional, and other keys are passed over."""
    text = one_line(written)
    found = next(reversed(list(_PROVENANCE.finditer(text))), None)
    if not found or text.count("`", found.end()) % 2:
        return text, "", ""
    fields = _pairs(found[1])
    rest = one_line(f"{text[: found.start()]} {text[found.end() :].lstrip('.')}")
    return rest, unescape_value(fields.get("source", "")), _day(fields.get("added", ""))


def _pairs(text: str) -> dict[str, str]:
    parts = (part.partition(":") for part in text.split(";"))
    return {key.strip().lower(): value.strip() for key, _, value in parts}


def _day(text: str) -> str:
    with suppress(ValueError):
        return date.fromisoformat(text[:10]).isoformat()
    return ""
