"""Which of some nodes that lie side by side governs which. In doubt, one governs the next."""

import re
from collections.abc import Sequence

from memcurator.rulefiles import cues, phrasing
from memcurator.rulefiles.tree import LABEL_LEVEL, LISTED, SENTENCE_LEVEL, Node

BOLD_LINE = re.compile(r"\s*(\*\*?|__?)[^*]{1,60}(?<![.!。])\1[:：]?\s*")
_MEMBERS = ("item", "step", "table", "code")
_EXCEPTS = re.compile(r"\W*(?:except|unless|but\b|however|otherwise)", re.IGNORECASE)
_ALSO = re.compile(r"(?i)(?:(?:and )?also|and|n?or|likewise|the same \w+ (?:for|to))(?: these)?:")
_TERSE_RULE = re.compile(r"(?i)\b(?:not|never) \w|n['’]t \w|不要|[❌🚫⛔✗✘]")  # "Tabs not spaces"
# An import, a hidden key, a field with a number or a date.
_LEADS_NOWHERE = re.compile(r"@\S+|\[redacted [a-z ]+\]|[^:：]{1,30}[:：] ?[\d\W]*\d")


class Flow:
    """The nodes of a file, or those within one bullet."""

    def __init__(self, bullet: Node | None) -> None:
        self._bullet = bullet
        self._closed: set[str] = set()  # the names of the tags that have an end
        self._open: list[Node] = []  # headings and tags, the innermost last
        self._lead: Node | None = None  # the paragraph above a list or a block of code
        self._last: Node | None = None  # the words that a reason or an "It ..." would continue
        self._item: Node | None = None  # the bullet just before
        self._label: Node | None = None  # a bullet such as "Never:" with nothing indented under it
        self._list: list[Node] = []  # the bullets, table or code just before

    def place(self, nodes: Sequence[Node]) -> None:
        self._closed = {_name(node) for node in nodes if node.kind == "end"}
        for node, after in zip(nodes, [*nodes[1:], None], strict=False):
            if node.kind in _MEMBERS:
                self._member(node)
                self._list.append(node)
            elif node.kind == "comment" and "<" in node.source:
                node.place_under(self._lead or self._above)
            elif node.kind == "text" and not self._judges_list(node, after):
                self._paragraph(node, after)
                self._list = []
            else:
                self._lead = self._last = self._label = self._item = None
                self._divider(node, after)
                self._list = []

    @property
    def _above(self) -> Node | None:
        return self._open[-1] if self._open else self._bullet

    def _divider(self, node: Node, after: Node | None) -> None:
        """A heading, a tag, a ruled line, or the sentence that closes a list."""
        tags = [it for it in self._open if (node.kind, it.kind) == ("end", "tag")]
        if tags := [it for it in tags if _name(it) == _name(node)]:
            del self._open[self._open.index(tags[-1]) :]
            node.place_under(tags[-1])
        elif node.kind in ("heading", "tag"):
            if node.kind == "tag" and _name(node) not in self._closed:
                node.level = LABEL_LEVEL
            if node.kind == "tag" and after and after.kind == "heading":
                self._close(after.level)
            self._head(node)
        elif node.kind == "text":
            node.take_over(self._list)
        else:
            self._close(LABEL_LEVEL)
            node.place_under(self._above)

    def _judges_list(self, node: Node, after: Node | None) -> bool:
        list_follows = after is not None and after.kind in _MEMBERS
        is_after_list = any(member.kind in LISTED for member in self._list)
        return is_after_list and phrasing.judges_list(node.text, list_follows=list_follows)

    def _head(self, node: Node) -> None:
        self._close(node.level or LABEL_LEVEL)
        node.place_under(self._above)
        self._open.append(node)

    def _close(self, level: float) -> None:
        while self._open and self._open[-1].level >= level:
            self._open.pop()

    def _paragraph(self, node: Node, after: Node | None) -> None:
        text, last, lead = node.text, self._last, self._lead
        node.level = node.level or self._level_over(node, after) or _level(node, after)
        node.level = node.level or LABEL_LEVEL * self._is_plain_label(node, after)
        self._label = None
        if node.level:
            self._head(node)
            self._lead = self._last = self._item = None
            return
        has_list = last and any(child.kind in LISTED for child in last.children)
        if lead and (_ALSO.fullmatch(text) or (not lead.children and phrasing.leads_in(lead.text))):
            node.place_under(lead)
        elif self._item and _EXCEPTS.match(text) and not has_list:
            node.place_under(self._item)
        elif last and (_goes_on(last, node, after) or _speaks_of(last, text)):
            node.place_under(last)
        else:
            node.place_under(self._above)
            self._last = node
        self._item = None
        self._lead = None if _LEADS_NOWHERE.fullmatch(text) else node

    def _is_plain_label(self, node: Node, after: Node | None) -> bool:
        """A "FORBIDDEN" with no markup above sentences, or the next label after such a one."""
        if not (after and _is_name(node)):
            return False
        if any(it.kind == "text" and _is_name(it) for it in self._open[-1:]):
            return not BOLD_LINE.fullmatch(self._open[-1].source)
        heads_prose = after.kind == "text" and phrasing.is_complete(after.text)
        is_rule = not node.text.isupper() and _TERSE_RULE.search(node.text)
        return heads_prose and not is_rule and bool(cues.FORBIDS.match(node.text))

    def _level_over(self, node: Node, after: Node | None) -> float:
        """Just above the headings or labels into which its "Never do these:" is divided."""
        level = after.level or _level(after, None) * (after.kind == "text") if after else 0
        levels = [0, *(it.level for it in self._open)]
        if level - 0.5 in levels:  # an "Always do these:" ends its reach
            return (level - 0.5) * phrasing.announces(node.text)
        is_within = level > max(levels) or level == LABEL_LEVEL
        return (level - 0.5) * (is_within and phrasing.announces(node.text, limit=True))

    def _member(self, node: Node) -> None:
        if self._lead and not _may_lead(self._lead, node):
            self._lead = self._last = None
        step = next((it for it in reversed(self._list) if it.kind != "code"), None)
        if node.kind == "code" and step and step.kind == "step":  # its author left out the indent
            node.place_under(step)
            return
        is_bare = node.kind == "item" and not node.children
        is_label = is_bare and _is_label(node.text)
        if is_bare and BOLD_LINE.fullmatch(node.source.lstrip()[1:]) and _is_name(node):
            is_label = bool(is_label or self._label or cues.FORBIDS.match(node.text))
        if is_label or (self._label and not _may_lead(self._label, node)):
            self._label = None
        parent = self._label or self._lead or self._above
        before = self._item if self._item and self._item.parent is parent else None
        if before and node.kind == "item" and phrasing.continues(node.text):
            node.place_under(before)
            return
        node.place_under(parent)
        self._label = node if is_label else self._label
        self._item = node if node.kind == "item" else None
        if not self._lead:
            self._last = None if before else self._item  # a reason after a list is not the last's


def _may_lead(lead: Node, node: Node) -> bool:
    """One that has spoken of code or of a table says nothing of a list after that."""
    first = next((it.kind for it in lead.children if it.kind != "comment"), node.kind)
    if node.kind in ("code", first) or {first, node.kind} == {"item", "step"}:
        return True
    # A ban is the exception: more of what it forbids may follow.
    is_limit = phrasing.announces(lead.text, limit=True) or phrasing.prohibition(lead.text)
    is_of_several = cues.ANNOUNCES.search(re.sub(r"(?i)\bdo this\b", "", lead.text))
    is_wide = first == "table" or (first == "code" and is_of_several)
    return bool(is_limit and is_wide)


def _goes_on(lead: Node, node: Node, after: Node | None) -> bool:
    """An "Only when ...:" holds for each paragraph after it, up to one that opens something new."""
    heads_prose = {it.kind for it in lead.children} == {"text"} and not any(
        it.is_listed for it in lead.family
    )
    opens = phrasing.leads_in(node.text) and after is not None and after.kind != "code"
    is_limit = phrasing.leads_in(lead.text) and phrasing.announces(lead.text, limit=True)
    return heads_prose and is_limit and not (opens or cues.LIMITS.match(node.text))


def _speaks_of(lead: Node, text: str) -> bool:
    """It gives a reason, opens with "It", or says "Starts both servers." after a command."""
    kinds = [child.kind for child in lead.children]
    points_back = phrasing.points_back(text) and not any(kind in LISTED for kind in kinds)
    describes_code = kinds[-1:] == ["code"] and phrasing.lacks_subject(text)
    return phrasing.explains(text) or points_back or describes_code


def _is_label(text: str) -> bool:
    """Of a bullet that speaks only of those after it: "Never", "Never do this", "Hotfixes:"."""
    only_announces = phrasing.word_count(text) <= 5 and phrasing.announces(text, limit=True)
    return bool(phrasing.leads_in(text) or phrasing.prohibition(text) or only_announces)


def _is_name(node: Node) -> bool:
    """A few words that are neither a sentence nor an order."""
    is_short = len(node.span) == 1 and 0 < phrasing.word_count(node.text) <= 4
    return is_short and not (
        re.search("[.!?。:：,`]", node.text) or phrasing.is_directive(node.text)
    )


def _name(tag: Node) -> str:
    """What pairs it with its end: the tag's name, or the colons of a `:::note`."""
    return re.split(r"[\s>]|(?<=:::)(?!:)", tag.source.strip("</ \t"))[0].casefold()


def _level(paragraph: Node, after: Node | None) -> int:
    """Above 0 if it heads more than the one list or paragraph after it."""
    text, heads_prose = paragraph.text, after is not None and after.kind == "text"
    if BOLD_LINE.fullmatch(paragraph.source) and not phrasing.explains(text):
        words = phrasing.word_count(text)
        governs = "," not in text and cues.narrows(text)  # "Not allowed", but "Tabs, not spaces"
        is_rule = phrasing.is_rule(text) or (cues.DEMANDS.search(text) and not governs)
        if phrasing.leads_in(text):
            return LABEL_LEVEL if heads_prose else 0
        if words == 1 or phrasing.prohibition(text) or (words <= 6 and not is_rule):
            return LABEL_LEVEL
    if heads_prose and phrasing.prohibition(text):
        return LABEL_LEVEL
    is_limit = phrasing.leads_in(text) or phrasing.restricts(text)
    is_wide = cues.ANNOUNCES.search(text) or (phrasing.leads_in(text) and cues.FORBIDS.match(text))
    return SENTENCE_LEVEL if heads_prose and is_limit and is_wide else 0
