"""What a rule file holds besides rules. An import leaves these out, and says so."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Literal, NamedTuple

from memcurator.sharing.imports import phrasing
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
_COMMAND = re.compile(r"`[^`\s]+ [^`]+`")
_IMPORTS_OR_PREAMBLE = re.compile(
    r"(?:@\S+\s*)+$|this (?:file|document) (?:provides|contains|describes)[^.]*(?:\.\w[^.]*)*\.?$",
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
    if _DATE.search(words) and phrasing.word_count(_CLOCK.sub("", _DATE.sub("", words))) <= 3:
        return "date line"
    if is_row:
        cells = (cell.partition(": ")[2] or cell for cell in words.split("; "))
        has_sentence = any(phrasing.word_count(cell) >= _SENTENCE_WORDS for cell in cells)
        is_logged = _CLOCK.search(words) or _DATE.search(words)
        return None if (has_sentence or _COMMAND.search(words)) and not is_logged else "table row"
    names_a_place = (
        _OPENS_WITH_PATH.match(words) or _LABELS_A_PATH.match(words) or _POINTER.search(words)
    )
    is_listing = names_a_place and length <= _DESCRIPTION_WORDS and not _COMMAND.search(words)
    return "index line" if is_listing else None


def tally(omissions: Sequence[Omission]) -> str:
    kinds = Counter(each.kind for each in omissions).most_common()
    return ", ".join(count(number, kind) for kind, number in kinds)
