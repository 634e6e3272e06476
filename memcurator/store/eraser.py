"""Find a forgotten text however a file spells it, and put a mark in its place."""

import json
import re
from collections.abc import Collection
from pathlib import Path
from typing import Any

from memcurator.files import write_atomically
from memcurator.model.memory import FORGOTTEN
from memcurator.model.topics import DEFAULT_SUBJECT
from memcurator.text import caseless, fingerprint

# A shorter text is erased only where it stands alone, since it is part of too many others.
MIN_PHRASE = 8

# What these JSON fields hold is structure and not prose. Changing one would break its file.
_STRUCTURE = re.compile(
    "ids?|key|op|table|verb|route|role|kind|origin|category|topic|old|new|state|format"
    "|project|undoes|merged_into|session|anchor|seen|at|added|archives|salt|hash"
)
_SPACE = r"(?:\s|\\+[nrt])+"
_WORD_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt]))"


class Eraser:
    def __init__(self, texts: Collection[str], ids: Collection[str] = ()) -> None:
        self._hashes, self._ids = set(map(fingerprint, texts)), set(ids)
        phrases = {text.removesuffix("...").rstrip(".。") for text in texts} - {""}
        self._wordings = set(map(caseless, phrases))
        long = sorted((p for p in phrases if len(p) >= MIN_PHRASE), key=len, reverse=True)
        self._pattern = re.compile("|".join(map(_pattern, long)) or "(?!)", re.IGNORECASE)
        self._hints = [*map(_hint, phrases), *self._hashes, *ids]

    def mentions(self, text: str) -> bool:
        return self.text(text) != text

    def text(self, text: str) -> str:
        if not self.may_hold(text):
            return text
        return FORGOTTEN if caseless(text) in self._wordings else self._pattern.sub(FORGOTTEN, text)

    def may_hold(self, text: str) -> bool:
        lowered = text.lower()
        return any(hint in lowered for hint in self._hints)

    def value(self, value: Any, field: str = "") -> Any:
        """Plain JSON data, with its shape intact."""
        if isinstance(value, str):
            return value if _STRUCTURE.fullmatch(field) else self.text(value)
        if isinstance(value, list):
            return [self.value(item, field) for item in value]
        if isinstance(value, dict):
            kept = (each for each in value.items() if not self._is_about(*each))
            cleared = {self._key(key): self.value(item, key) for key, item in kept}
            return cleared if cleared == value else _without_traces(cleared)
        return value

    def _is_about(self, key: str, item: Any) -> bool:
        """A verdict on it or a proposal for it, which may say the same in other words."""
        assumed = item.get("revisions", ()) if isinstance(item, dict) else ()
        return key in self._hashes or any(id in assumed for id in self._ids)

    def _key(self, key: str) -> str:
        return self.text(key) if " " in key else key

    def file(self, path: Path) -> None:
        """Any text file. JSON stays valid, and bytes that are not UTF-8 stay as they are."""
        data = path.read_bytes()
        is_binary = b"\0" in data[:8192] and path.suffix != ".json"
        if is_binary or not self.may_hold(text := data.decode(errors="surrogateescape")):
            return
        try:
            plain = json.loads(text)
        except (ValueError, RecursionError):
            erased = self.text(text)
        else:
            cleared = self.value(plain)
            erased = text if cleared == plain else json.dumps(cleared)
        if erased != text:
            write_atomically(path, erased.encode(errors="surrogateescape"))


def _without_traces(record: dict[str, Any]) -> dict[str, Any]:
    """A proposal's topic and quotes can give its words away. A stored entry keeps its own."""
    topic = record.get("topic")
    if not isinstance(topic, str) or "sources" in record:
        return record
    folder = topic.partition("/")[0]
    record = record | {"topic": f"{folder}/{DEFAULT_SUBJECT}" if "/" in topic else DEFAULT_SUBJECT}
    is_erased = "evidence" in record and FORGOTTEN in str(record.get("text"))
    return record | {"evidence": []} if is_erased else record


def _pattern(phrase: str) -> str:
    """Whatever its case and line breaks, and also as JSON writes it within a string."""
    words = []
    for word in phrase.split():
        escaped = (json.dumps(word, ensure_ascii=only_ascii)[1:-1] for only_ascii in (False, True))
        words.append(f"(?:{'|'.join(map(re.escape, dict.fromkeys((*escaped, word))))})")
    start = _WORD_START if phrase[0].isascii() else ""
    end = "(?![A-Za-z0-9])" if phrase[-1].isascii() else ""
    return start + _SPACE.join(words) + end


def _hint(phrase: str) -> str:
    """Something that every spelling of the phrase contains, for passing over most text quickly."""
    return max(re.findall("[a-z0-9]+", phrase.lower()), key=len, default="")
