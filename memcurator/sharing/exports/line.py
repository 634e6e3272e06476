"""One entry as a line of Markdown: `- TEXT — [source: REF; added: DAY] <!-- id: ID -->`."""

import json
import re
from contextlib import suppress
from datetime import date
from pathlib import Path
from urllib.parse import unquote

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from memcurator.errors import MemcuratorError
from memcurator.model.memory import Entry
from memcurator.model.topics import CATEGORIES, Category, category_of
from memcurator.model.triggers import Trigger, checked
from memcurator.redact import redact
from memcurator.sharing.exports.escaping import escape, escape_value, unescape
from memcurator.text import fingerprint, one_line

ABSENT = ""  # the version of an entry that is not there
QUOTE_MARK = "<!-- quote -->"

BULLET = re.compile(r"\s*(?:[-*+]|\d{1,9}[.)])\s+")
ID = re.compile(r"[A-Za-z0-9][\w-]{0,63}", re.ASCII)
TAG = re.compile(rf"<!--\s*(id: *{ID.pattern}(?:;[^<>]*)?)\s*-->", re.ASCII)
_PARTS = (("text",), ("topic", "category"), ("files", "when"))  # as a version has them
# In JSON, these could end a field or the tag, import a file, or be joined by a formatter.
_UNSAFE_IN_TAG = re.compile(r"[;<>@`]|(?<= ) ")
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
    files: tuple[str, ...] = ()
    when: tuple[Trigger, ...] = ()
    in_full: bool = True  # False where it could not have told of its files and triggers

    @classmethod
    def of(cls, entry: Entry, *, quoted: bool = False, there: "Line | None" = None) -> "Line":
        """Provenance that is `there` in the file stays, so that teammates write the same line."""
        source = there if there and there.ref and there.added else entry.sources[0]
        quotes = (each.quote for each in entry.sources if quoted and each.quote)
        words = one_line(entry.text), entry.topic, entry.category, one_line(source.ref)
        quote = one_line(next(quotes, ""))
        line = cls(entry.id, *words, source.added, quote, files=entry.files, when=entry.when)
        return line.redacted()

    def redacted(self) -> "Line":
        when = (
            each.with_patterns({name: tuple(map(redact, it)) for name, it in each.patterns.items()})
            for each in self.when
        )
        text, ref, quote = (part and redact(part) for part in (self.text, self.ref, self.quote))
        files = tuple(map(redact, self.files))
        return replace(self, text=text, ref=ref, quote=quote, files=files, when=tuple(when))

    @property
    def version(self) -> str:
        """`WORDS:PLACE[:FILES AND TRIGGERS]`, so that changes to different parts can be joined."""
        version = f"{fingerprint(self.text)[:10]}:{fingerprint(self.topic, self.category)[:6]}"
        if self.files or self.when:
            return f"{version}:{fingerprint(_as_json((self.files, self.when)))[:6]}"
        return version


def version_of(line: Line | None) -> str:
    return line.version if line else ABSENT


def joined(ours: Line, theirs: Line, base: str | None) -> Line | None:
    """Both sides' changes in one line, if no part was changed on both."""
    # With nothing agreed before, the same words in another topic follow the file.
    base = base or f":{ours.version.split(':')[1]}"
    versions = (f"{version}:".split(":") for version in (ours.version, theirs.version, base))
    for names, our, their, agreed in zip(_PARTS, *versions, strict=False):
        if our not in (agreed, their):
            if their != agreed:
                return None
            theirs = replace(theirs, **{name: getattr(ours, name) for name in names})
    return theirs


def render(line: Line, *, provenance: bool) -> list[str]:
    text, bare = escape(line.text)
    if provenance:
        text += f" — [source: {escape_value(line.ref)}; added: {line.added}]"
    tag = f"id: {line.id}"
    if line.category != category_of(line.topic):
        tag += f"; category: {line.category}"
    if bare:
        tag += f"; bare: {','.join(map(str, bare))}"
    if line.files:
        tag += f"; files: {_as_json(line.files)}"
    if line.when:
        tag += f"; when: {_as_json(line.when)}"
    quote = [f"  > {escape(line.quote)[0]} {QUOTE_MARK}"] if line.quote else []
    return [f"- {text} <!-- {tag} -->", *quote]


def parse(written: str, topic: str, path: Path, number: int, *, in_full: bool = False) -> Line:
    """Read a bullet back. Words that were typed after its bracket or its tag are kept."""
    fields, text, ref, added = _parts(written)
    named = next((each for each in CATEGORIES if each == fields.get("category")), None)
    category = named or category_of(topic) or "convention"
    line = Line(fields.get("id", ""), text, topic, category, ref, added, "", path, number)
    if "files" not in fields and "when" not in fields:
        return line if in_full and fields else replace(line, in_full=False)
    try:
        files = msgspec.json.decode(fields.get("files", "[]"), type=tuple[str, ...])
        when = checked(msgspec.json.decode(fields.get("when", "[]"), type=list[Trigger]))
    except (msgspec.DecodeError, MemcuratorError) as error:
        raise MemcuratorError(f"{path}:{number} has bad `files` or `when`: {error}") from error
    return replace(line, files=files, when=when)


def words_of(written: str) -> str:
    return _parts(written)[1]


def _parts(written: str) -> tuple[dict[str, str], str, str, str]:
    """The fields of its tag, its text, its source and its day."""
    tag = TAG.search(written)
    fields = _pairs(tag[1]) if tag else {}
    bullet = BULLET.match(written)
    text, ref, added = split_provenance(TAG.sub(" ", written[bullet.end() if bullet else 0 :]))
    bare = [int(position) for position in re.findall(r"\d{1,4}", fields.get("bare", ""))]
    return fields, one_line(unescape(text, bare)), ref, added


def _as_json(value: object) -> str:
    text = json.dumps(msgspec.to_builtins(value), ensure_ascii=False)
    return _UNSAFE_IN_TAG.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def split_provenance(written: str) -> tuple[str, str, str]:
    """The text, its source and its day. The dash is optional, and other keys are passed over."""
    text = one_line(written)
    found = next(reversed(list(_PROVENANCE.finditer(text))), None)
    if not found or text.count("`", found.end()) % 2:
        return text, "", ""
    fields = _pairs(found[1])
    rest = one_line(f"{text[: found.start()]} {text[found.end() :].lstrip('.')}")
    return rest, unquote(fields.get("source", "")), _day(fields.get("added", ""))


def _pairs(text: str) -> dict[str, str]:
    parts = (part.partition(":") for part in text.split(";"))
    return {key.strip().lower(): value.strip() for key, _, value in parts}


def _day(text: str) -> str:
    with suppress(ValueError):
        return date.fromisoformat(text[:10]).isoformat()
    return ""
