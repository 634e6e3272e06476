"""A rule file as a tree of rules, each knowing the very lines that it stands on."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Literal

from markdown_it.token import Token

from memcurator.agents.context.layout import estimated_tokens
from memcurator.errors import MemcuratorError
from memcurator.language import markdown
from memcurator.rulefiles import front_matter
from memcurator.sharing.exports import block
from memcurator.sharing.exports.line import split_provenance
from memcurator.store.rewrites import without_secrets
from memcurator.text import fingerprint, one_line
from memcurator.text_file import TextFile, bare

Kind = Literal["heading", "text", "item", "step", "table", "row", "code", "comment"]

PROSE_SUFFIXES = ("", ".md", ".mdc", ".markdown", ".txt")

# As HTML, a tag such as <rules> would make one opaque block of the Markdown inside it.
_TAG_LINE = re.compile(r"\s*</?[A-Za-z][\w-]*(?:[ /][^<>]*)?>\s*")
_ODD_BULLET = re.compile(r"^(\s*)[•◦▪‣●](?=\s)")
_OPENS_A_RULE = re.compile(r"\s*(?:@\S+\s*$|\*\*[^*]{1,40}(?:[:：]\*\*|\*\*[:：]))")
_ENDS_A_SENTENCE = (".", "!", "?", "。")
_LEADS_IN = re.compile(r".*[:：]\**|\*\*[^*]{1,40}(?<![.!。])\*\*")
_LEAVES: dict[str, Kind] = {
    "heading_open": "heading",
    "paragraph_open": "text",
    "html_block": "text",
    "fence": "code",
    "code_block": "code",
    "thead_open": "table",
    "tr_open": "row",
}


class Rule:
    """A heading, paragraph, bullet, table row or block of code. `span` counts lines from 0."""

    def __init__(self, file: "RuleFile", kind: Kind, span: range, parent: "Rule | None") -> None:
        self.file, self.kind, self.span, self.parent = file, kind, span, parent
        self.children: list[Rule] = []
        self.key = ""  # names it for as long as it and what it stands under are unchanged
        if parent:
            parent.children.append(self)

    @property
    def line(self) -> int:
        return self.span.start + 1

    @property
    def place(self) -> str:
        return f"{self.file.name}:{self.line}"

    @property
    def lines(self) -> list[str]:
        return self.file.content.lines[self.span.start : self.span.stop]

    @cached_property
    def source(self) -> str:
        """As it is written, but redacted."""
        return "\n".join(map(bare, self.file.redacted[self.span.start : self.span.stop]))

    @cached_property
    def text(self) -> str:
        """Its redacted words on one line."""
        rows = self.source.split("\n")
        if self.kind == "code":
            return one_line(" ".join(row for row in rows if not row.strip().startswith("```")))
        if self.kind in ("table", "heading"):
            rows = rows[:1]
        text = markdown.without_markup(" ".join([rows[0], *(row.lstrip("> ") for row in rows[1:])]))
        return split_provenance(text)[0] if self.is_exported else one_line(text)

    @property
    def is_exported(self) -> bool:
        return self.span.start in self.file.exported

    @property
    def ancestors(self) -> list["Rule"]:
        """What it stands under, the outermost first."""
        return [*self.parent.ancestors, self.parent] if self.parent else []

    @property
    def family(self) -> list["Rule"]:
        """Itself, and all that stands under it."""
        return [self, *(rule for child in self.children for rule in child.family)]

    @cached_property
    def tokens(self) -> int:
        """With all that stands under it."""
        lines = self.file.content.lines[self.span.start : self.family[-1].span.stop]
        return estimated_tokens("".join(lines))


class RuleFile:
    """`name` is what the user calls it."""

    def __init__(self, content: TextFile, name: str) -> None:
        self.content, self.path, self.name = content, content.path, name
        self.redacted = without_secrets(content.lines)
        # In the file's order. Source code that a file imports has none.
        self.rules = _Reader(self).rules if is_prose(self.path) else []
        self.by_key: dict[str, Rule] = {}
        seen: Counter[str] = Counter()
        for rule in self.rules:
            words = fingerprint(rule.parent.key if rule.parent else name, rule.source)
            rule.key = f"{words}-{seen[words]}"
            seen[words] += 1
            self.by_key[rule.key] = rule

    @cached_property
    def exported(self) -> range:
        """The lines of the block that `export` keeps."""
        try:
            return block.find(self.content.lines, self.path) or range(0)
        except MemcuratorError:
            return range(0)  # `export` reports damaged markers

    def rule_at(self, line: int) -> Rule | None:
        """The rule on a line, or else the first after it, or else the last."""
        later = (rule for rule in self.rules if rule.span.stop >= line)
        return next(later, self.rules[-1] if self.rules else None)


def is_prose(path: Path) -> bool:
    return path.suffix.lower() in PROSE_SUFFIXES


class _Reader:
    """A rule stands under its bullet, else under a line that leads in, else under its heading."""

    def __init__(self, file: RuleFile) -> None:
        self.rules: list[Rule] = []
        self._file = file
        self._headings: dict[int, Rule] = {}
        self._bullets: list[Rule | Token] = []  # a token until the bullet's first words are met
        self._lead_in: Rule | None = None
        self._table: Rule | None = None
        self._rows = [_ODD_BULLET.sub(r"\1-", bare(line)) for line in file.content.lines]
        text = "".join("\n" if _TAG_LINE.fullmatch(row) else f"{row}\n" for row in self._rows)
        for token in markdown.parser().parse(front_matter.split(text)[1]):
            self._take(token)

    def _take(self, token: Token) -> None:
        if token.type == "list_item_open":
            self._bullets.append(token)
        elif token.type == "list_item_close":
            self._bullets.pop()
        elif token.type.endswith(("list_close", "table_close")) and not self._bullets:
            self._lead_in = None
        elif token.map and (kind := _LEAVES.get(token.type)):
            self._leaf(token, kind, range(*token.map))

    def _leaf(self, token: Token, kind: Kind, span: range) -> None:
        if kind == "row":
            if self._table and span.start not in self._table.span:
                self._add(kind, span, self._table)
        elif kind == "table":
            self._table = self._add(kind, range(span.start, span.start + 2), self._parent())
        elif self._bullets:
            self._in_bullet(kind, span)
        elif kind == "heading":
            level, self._lead_in = int(token.tag[1]), None
            self._headings = {at: rule for at, rule in self._headings.items() if at < level}
            self._headings[level] = self._add(kind, span, self._parent())
        elif kind == "code":
            self._add(kind, span, self._parent())
            self._lead_in = None
        else:
            self._lead_in = None
            is_comment = token.content.lstrip().startswith("<!--")
            for part in [span] if token.type == "html_block" else self._parts(span):
                rule = self._add("comment" if is_comment else kind, part, self._parent())
            self._lead_in = rule if _LEADS_IN.fullmatch(self._rows[span[-1]].strip()) else None

    def _in_bullet(self, kind: Kind, span: range) -> None:
        opening = self._bullets[-1]
        if isinstance(opening, Token) and opening.map:
            span = range(opening.map[0], span.stop)
            if kind == "text":
                kind = "step" if opening.info else "item"
            self._bullets[-1] = self._add(kind, span, self._parent())
        else:
            self._add("text" if kind == "heading" else kind, span, self._parent())

    def _parent(self) -> Rule | None:
        bullets = [each for each in self._bullets if isinstance(each, Rule)]
        candidates = [*self._headings.values(), *filter(None, [self._lead_in]), *bullets]
        return candidates[-1] if candidates else None

    def _parts(self, span: range) -> Iterator[range]:
        """A paragraph may be a list without bullets: of labels, imports or whole sentences."""
        is_list = all(self._rows[at].rstrip().endswith(_ENDS_A_SENTENCE) for at in span)
        starts = [at for at in span[1:] if is_list or _OPENS_A_RULE.match(self._rows[at])]
        return map(range, [span.start, *starts], [*starts, span.stop])

    def _add(self, kind: Kind, span: range, parent: Rule | None) -> Rule:
        self.rules.append(Rule(self._file, kind, span, parent))
        return self.rules[-1]
