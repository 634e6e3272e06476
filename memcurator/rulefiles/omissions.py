"""What a rule file holds besides rules. An import leaves these out, and says so."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Literal, NamedTuple

from memcurator.rulefiles import cues, phrasing
from memcurator.rulefiles.tree import Node
from memcurator.store.changes.intake import MAX_TEXT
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
# What a memory tool writes into a rule file, between tags that carry its name.
_GENERATED = re.compile(r".{0,40}mem.{0,40}(?:context|log|activity)")
_SIBLING_LINK = re.compile(r"\s*[-*+] +(?:\[[^\]]*\]\((?:\./)?([^/()]+\.md)\)|\[\[)")
_CONTENTS = re.compile(r"(?:table of )?contents|toc|目次|目录", re.IGNORECASE)
_CODE_SIGNS = re.compile(r"[=;{}<>|]|^[#/]")
_SHELL_ROW = re.compile(
    r"(?:\$ )?(?:[A-Z_]+=\S+ )*[a-z.][\w./-]*(?<!/)(?: (?![=:→]).*)?(?<![;{:,(])"
)


class Omission(NamedTuple):
    place: str
    kind: Kind
    text: str  # redacted


def kind_of(node: Node, own: str, text: str) -> Kind | None:
    """None if a line may be a rule. In doubt it is: a review can still reject it."""
    above = node.ancestors
    if is_generated(node):
        return "generated log"
    if len(text) > MAX_TEXT:
        return "overlong paragraph"  # a cut could cost a rule its exception
    if node.kind == "code":
        is_said = is_shouted(node.code) or (
            own[:1] == "`" and " " in own and all(map(is_command, node.code))
        )
        return None if is_said else "code block"
    if "source:" in node.source:
        return None
    if (words := re.sub(r" \(see \S+:\d+\)$", "", own)) != own:
        return None if phrasing.is_rule(words) or phrasing.word_count(words) > 8 else "code block"
    if _is_label(node, own):
        return "bare label"
    if _is_index(node, own):
        return "index line"
    kind = _by_words(own, is_row=node.kind == "row")
    leads = [each for each in above[-2:] if each.leads_in]
    # Under "Never edit:", a bare path is a rule.
    is_ruled = any(phrasing.is_rule(it.text) or cues.FORBIDS.match(it.text) for it in leads)
    return None if is_ruled and kind in ("index line", "table row") and own[:1] != "@" else kind


def is_generated(node: Node) -> bool:
    return node.kind == "tag" and bool(_GENERATED.fullmatch(node.text))


def is_shouted(rows: Sequence[str]) -> bool:
    """Rules that stand in a code block only to be noticed."""
    are_rules = (phrasing.insists(row) and phrasing.word_count(row) > 2 for row in rows)
    return bool(rows) and all(are_rules) and not any(map(_CODE_SIGNS.search, rows))


def is_command(row: str) -> bool:
    return bool(_SHELL_ROW.fullmatch(row.strip()))


def _is_label(node: Node, own: str) -> bool:
    words = phrasing.word_count(own)
    if own == f"description: {node.file.field('description')}":  # Cursor repeats its front matter
        return True
    if node.kind == "heading":
        return words <= (2 if phrasing.is_rule(own) or cues.DEMANDS.search(own) else 3)
    return words <= 2 and phrasing.leads_in(node.text) and not node.children


def _is_index(node: Node, own: str) -> bool:
    """A table of contents, or the pointers of an agent's MEMORY.md to its other notes."""
    link = _SIBLING_LINK.match(node.source) if node.file.path.name == "MEMORY.md" else None
    if link and (not link[1] or (node.file.path.parent / link[1]).exists()):
        return True
    is_listed = any(_CONTENTS.fullmatch(each.text) for each in node.ancestors)
    return is_listed and not phrasing.is_complete(own)


def _by_words(words: str, *, is_row: bool) -> Kind | None:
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
