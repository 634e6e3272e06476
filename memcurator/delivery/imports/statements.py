"""Cut a Markdown document into statements that each stand alone on one line."""

import re
from collections.abc import Iterator
from itertools import groupby

from msgspec import Struct

from memcurator.delivery.imports import phrasing
from memcurator.delivery.imports.blocks import Block, parse
from memcurator.delivery.imports.phrasing import followed, leads_in, under
from memcurator.delivery.sync.line import split_provenance
from memcurator.text import one_line, shorten

JOINED_LENGTH = 320  # a list that fits in this stays with its lead-in
STEPS_LENGTH = 700  # numbered steps lose their order when they are parted
EXPLAINED_LENGTH = 900  # a rule with its reasons
LEAD_LENGTH = 140
INLINE_CODE_LENGTH = 160

_SHELLS = ("sh", "bash", "shell", "zsh", "console", "powershell", "fish")
_NEGATIVE = re.compile(
    r"\W*(?:don'?ts?\W*$|do not|don't|never|avoid|forbidden|bad|wrong|禁止)"
    r"|.*(?:not to|anti-?patterns?|mistakes|to avoid|deprecated|out of scope|rejected)",
    re.IGNORECASE,
)
_NOT_A_STATEMENT = re.compile(
    r"(?:@\S+\s*)+$|description: |this (?:file|document) (?:provides|contains|describes)[^.]*"
    r"(?:\.\w[^.]*)*\.?$",
    re.IGNORECASE,
)
_CONDITION = re.compile(r"(?:what to \w+ )?(?:when|before|after|if|while|for)\b", re.IGNORECASE)
_CONTENTS = re.compile(r"(?:table of )?contents|toc|目次|目录", re.IGNORECASE)


class Statement(Struct):
    line: int
    text: str
    headings: tuple[str, ...] = ()  # those above it that say something, the nearest last
    section: str = ""  # the main one of them, below the document's title
    own_words: str = ""  # without what was carried in from around it
    ref: str = ""  # provenance that it already had
    added: str = ""
    members: list[str] = []  # of a list that was joined into it

    @property
    def claims(self) -> list[str]:
        """The whole, and each part that could be repeated elsewhere on its own."""
        parts = [self.text, *phrasing.sentences(self.text)]
        if not _NEGATIVE.match(self.text) or self.text == self.own_words:
            parts += [self.own_words, *phrasing.sentences(self.own_words), *self.members]
        return parts


class Outline:
    """The statements of one document. `name` is how they cite it."""

    def __init__(self, text: str, name: str, title: str = "") -> None:
        self.statements: list[Statement] = []
        self.code_left_out = 0
        self._name = name
        self._trail = {0: phrasing.title(title)}
        self._skipping = False
        document = parse(text)
        titles = sum(block.kind == "heading" and block.level == 1 for block in document)
        self._section_level = 1 if titles > 1 else 2
        for is_heading, blocks in groupby(document, lambda block: block.kind == "heading"):
            if is_heading:
                self._enter(list(blocks))
            elif not self._skipping:
                for statement in self._flow(list(blocks)):
                    self._keep(statement)

    def _enter(self, headings: list[Block]) -> None:
        for heading, after in zip(headings, [*headings[1:], None], strict=True):
            self._trail = {at: name for at, name in self._trail.items() if at < heading.level}
            empty = after is not None and after.level <= heading.level
            if empty and phrasing.is_rule(heading.text) and phrasing.stands_alone(heading.text):
                self._keep(Statement(heading.line, heading.text))
            self._trail[heading.level] = phrasing.title(heading.text)
        self._skipping = bool(_CONTENTS.fullmatch(headings[-1].text))

    def _keep(self, statement: Statement) -> None:
        text = statement.text.rstrip(":： ")
        if not phrasing.word_count(text) or _NOT_A_STATEMENT.match(text):
            return
        sections = (name for level, name in self._trail.items() if level >= self._section_level)
        statement.section = next(filter(None, sections), "")
        statement.headings = tuple(filter(None, self._trail.values()))
        statement.own_words = statement.own_words or text
        statement.text = text if statement.ref else _with_heading(text, statement.headings)
        self.statements.append(statement)

    def _flow(self, blocks: list[Block]) -> list[Statement]:
        """Blocks that lie side by side."""
        found: list[Statement] = []
        open_text: Statement | None = None  # what the next block may continue
        for kind, group in groupby(blocks, lambda block: block.kind):
            run = list(group)
            if kind in ("text", "heading"):
                for block in run:
                    open_text = self._continued(open_text, block, found)
            elif kind == "code":
                found += [each for block in run for each in self._with_code(open_text, block)]
            else:
                found += self._listing(run, open_text, found)
                open_text = None
        return found

    def _continued(self, last: Statement | None, block: Block, found: list[Statement]) -> Statement:
        text, ref, added = split_provenance(block.text)
        depends = phrasing.explains(text) or phrasing.points_back(text)
        if last and not last.ref and not ref and (depends or leads_in(last.text)):
            if len(last.text) + len(text) <= EXPLAINED_LENGTH:
                last.text = followed(last.text, text)
                return last
            text = followed(shorten(phrasing.sentences(last.text)[0], LEAD_LENGTH), text)
        found.append(Statement(block.line, text, ref=ref, added=added))
        return found[-1]

    def _with_code(self, last: Statement | None, block: Block) -> Iterator[Statement]:
        """A short snippet joins its sentence. A longer one is cited, never cut into lines."""
        rows = [one_line(row) for row in block.text.replace("\\\n", " ").split("\n") if row.strip()]
        shell = block.language in _SHELLS
        snippet = ", ".join(phrasing.code(row.removeprefix("$ ")) for row in rows)
        short = len(snippet) <= INLINE_CODE_LENGTH and (
            len(rows) == 1 or (shell and len(rows) <= 3)
        )
        short = short and not any(row.startswith("#") for row in rows)
        cited = f"see {self._name}:{block.line}"
        if last and (leads_in(last.text) or (short and shell)):
            last.own_words = last.own_words or last.text
            bare = last.text.rstrip(":： ")
            last.text = under(last.text, snippet) if short else f"{bare} ({cited})"
        elif short and shell:
            yield Statement(block.line, snippet)
        else:
            self.code_left_out += 1

    def _listing(
        self, run: list[Block], last: Statement | None, found: list[Statement]
    ) -> list[Statement]:
        """A list or a table. If `last` leads into it, they may become one statement."""
        if not (last and leads_in(last.text)):
            return [statement for block in run for statement in self._member(block)]
        members = [statement for block in run for statement in self._member(block)]
        if not members or any(member.ref for member in members):
            return members
        texts = [member.text for member in members]
        separate = sum(phrasing.is_rule(text) and phrasing.stands_alone(text) for text in texts)
        steps = run[0].level > 0
        whole = under(last.text, phrasing.listed(texts))
        if len(whole) <= (STEPS_LENGTH if steps else JOINED_LENGTH) and (steps or separate < 2):
            last.text, last.members = whole, texts
            return []
        *before, lead = phrasing.sentences(last.text)
        if phrasing.word_count(lead) < 3 and before and len(last.text) <= LEAD_LENGTH:
            before, lead = [], last.text
        last.text = " ".join(before)
        if not before and len(lead) <= LEAD_LENGTH:
            found.remove(last)
        elif len(lead) > LEAD_LENGTH:
            last.text = followed(last.text, lead)
        lead = phrasing.unlabelled(lead)
        for member in members:
            member.own_words = member.own_words or member.text
            member.text = under(shorten(lead.rstrip(":： "), LEAD_LENGTH), member.text)
        return members

    def _member(self, block: Block) -> list[Statement]:
        if block.kind == "row":
            return [Statement(block.line, block.text)]
        children = block.children
        if len(children) > 1 and children[0].kind == "text":
            first = children[0]
            # A bare label is there only for what is nested under it.
            label = not first.text.endswith((".", "。")) and not split_provenance(first.text)[1]
            if label and children[1].kind != "text" and not leads_in(first.text):
                first.text += ":"
        return self._flow(children)


def _with_heading(text: str, headings: tuple[str, ...]) -> str:
    """The text, under as much of its headings as it needs to be understood."""
    if not headings:
        return text
    heading = headings[-1]
    # Under "Never", a bullet means the opposite of what it says alone.
    inverted = _NEGATIVE.match(heading) and not _NEGATIVE.match(text)
    conditional = _CONDITION.match(heading) and not _CONDITION.match(text)
    said = text.casefold().startswith(heading.casefold())
    if not (inverted or conditional) and (said or phrasing.stands_alone(text)):
        return text
    if len(headings) > 1 and not inverted and phrasing.word_count(f"{heading} {text}") < 8:
        heading = f"{headings[-2]} > {heading}" if phrasing.word_count(heading) < 2 else heading
    return under(shorten(heading, LEAD_LENGTH), text)
