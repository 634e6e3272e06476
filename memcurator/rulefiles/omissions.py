"""What a rule file holds besides rules. An import leaves these out, and says so."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Literal, NamedTuple

from memcurator.rulefiles import cues, phrasing
from memcurator.text import count

Kind = Literal[
    "code block",
    "date line",
    "index line",
    "table row",
    "bare label",
    "generated log",
    "overlong paragraph",
]

_DESCRIPTION_WORDS = 10  # a longer note on a file has something of its own to say
_SENTENCE_WORDS = 7
_DATE = re.compile(
    r"\b\d{4}[-/.年]\d\d?(?:[-/.月]\d\d?日?)?(?:T[\d:.]+Z?)?|\b\d\d?[./]\d\d?[./]\d{4}\b"
    r"|\b(?:\d\d? )?(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}\.? "
    r"(?:\d\d?, )?\d{4}\b"
)
_CLOCK = re.compile(r"\b\d\d?:\d\d(?::\d\d)?(?: ?[AP]M)?\b")
_PATH = (
    r"`[^`\s<]{0,200}(?:/[^`\s<]{0,200}|\.[a-z]{1,5})`"
    r"|[\w.-]{1,80}/(?:[\w./-]{0,200}(?:/|\.[a-z]{1,5}))?"
)
_OPENS_WITH_PATH = re.compile(rf"(?:{_PATH})(?:(?:, | & | and )(?:{_PATH}))*(?: ?[:：]| [-—–→]|$)")
_LABELS_A_PATH = re.compile(rf"[^:：`]{{1,40}}[:：] ?(?=`?[^\s`/]+/)(?:{_PATH})(?:$| [-—–→] )")
_POINTER = re.compile(r"https?://\S+|[\w@./-]{1,200}\.mdc?\b")
_SETS_APART = (":", "：", " -", "—", "–", "→")
_PLACE = rf"`[^`]*`|{_POINTER.pattern}"
_PLACES = re.compile(rf"(?:{_PLACE})(?:, (?:{_PLACE}))*")
_COMMAND = re.compile(r"`[^`\s]+ [^`]+`")
_IMPORTS_OR_PREAMBLE = re.compile(
    r"(?:@[^\s./]*[./]\S+(?:\s+|$))+$"
    r"|this (?:file|document) (?:provides|contains|describes)[^.]*(?:\.\w[^.]*)*\.?$",
    re.IGNORECASE,
)


class Omission(NamedTuple):
    place: str
    kind: Kind
    text: str  # redacted


def kind_of(words: str, *, is_row: bool = False) -> Kind | None:
    """None if the words may be a rule. In doubt they are: a review can still reject them."""
    length = phrasing.word_count(words)
    if not length:
        return "bare label"
    if _IMPORTS_OR_PREAMBLE.match(words):
        return "index line"
    if phrasing.is_rule(words) or phrasing.is_rule(words.partition(": ")[2]) or "!" in words:
        return None
    if _is_stamp(words):
        return "date line"
    if is_row:
        return None if _row_says_something(words) else "table row"
    names_a_place = _OPENS_WITH_PATH.match(words) or _LABELS_A_PATH.match(words) or _points(words)
    is_listing = names_a_place and length <= _DESCRIPTION_WORDS and not _COMMAND.search(words)
    return "index line" if is_listing and not _demands(words) else None


def _is_stamp(words: str) -> bool:
    if not _DATE.search(words):
        return False
    rest = _CLOCK.sub("", _DATE.sub("", words))
    length = phrasing.word_count(rest)
    return not length or (length <= 3 and bool(cues.STAMPS.search(rest)))


def _row_says_something(words: str) -> bool:
    cells = [cell.partition(": ") for cell in words.split("; ")]
    if any(value and cues.ADVISES.search(column) for column, _, value in cells):
        return True
    if _CLOCK.search(words) or _DATE.search(words):
        return False  # a log
    lengths = (phrasing.word_count(value or column) for column, _, value in cells)
    return max(lengths) >= _SENTENCE_WORDS or bool(_COMMAND.search(words)) or _demands(words)


def _points(words: str) -> bool:
    """A file or an address inside a sentence, in whatever language, is what a rule is about."""
    pointers = (places for places in _PLACES.finditer(words) if _POINTER.search(places[0]))
    if not (pointer := next(pointers, None)):
        return False
    before, after = words[: pointer.start()].rstrip(), words[pointer.end() :]
    opens = not before or before.endswith(_SETS_APART)
    closes = not phrasing.word_count(after) or after.startswith(
        (*_SETS_APART, ",", " —", " –", " (")
    )
    is_apart = before.endswith("(") or (opens and closes)
    return is_apart or bool(cues.POINTS.search(_POINTER.sub("", words)))


def _demands(words: str) -> bool:
    return bool(cues.DEMANDS.search(_PLACES.sub("", words)))


def tally(omissions: Sequence[Omission]) -> str:
    kinds = Counter(each.kind for each in omissions).most_common()
    return ", ".join(count(number, kind) for kind, number in kinds)
