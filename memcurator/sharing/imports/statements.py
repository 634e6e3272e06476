"""Cut a Markdown document into statements that each stand alone on one line."""

import re
from collections.abc import Iterator
from functools import reduce
from itertools import groupby

from msgspec import Struct

from memcurator.language.sentences import sentences
from memcurator.rulefiles import cues, omissions, phrasing
from memcurator.rulefiles.phrasing import followed, leads_in, under
from memcurator.sharing.exports.line import split_provenance
from memcurator.sharing.imports.blocks import BOLD_LEVEL, Node, parse, plain
from memcurator.text import one_line, shorten

JOINED_LENGTH = 320  # a list that fits in this stays with its lead-in
STEPS_LENGTH = 700  # numbered steps lose their order when they are parted
EXPLAINED_LENGTH = 900  # a rule with its reasons
LEAD_LENGTH = 140
LABEL_WORDS = 2
INLINE_CODE_LENGTH = 160

_PROSE = ("", "text", "txt")
_SHELLS = ("sh", "bash", "shell", "zsh", "console", "powershell", "fish")
_CODE_SIGNS = re.compile(r"[=;{}<>|]|^[#/]")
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
    is_row: bool = False
    needs_heading: bool = False  # it stands under a bare label, such as "Forbidden:"
    left_out_as: omissions.Kind | None = None

    @property
    def claims(self) -> list[str]:
        """The whole, and each part that could be repeated elsewhere on its own."""
        parts = [self.text, *sentences(self.text)]
        if not cues.FORBIDS.match(self.text) or self.text == self.own_words:
            parts += [self.own_words, *sentences(self.own_words), *self.members]
        rules = (part.partition(" — ")[0] for part in parts)  # without their reasons
        return [*parts, *filter(phrasing.is_directive, rules)]


class Outline:
    """The statements of one document. `name` is how they cite it."""

    def __init__(self, text: str, name: str, title: str = "") -> None:
        self.statements: list[Statement] = []
        self.passed_over: list[Statement] = []  # what is no rule
        self._name = name
        self._trail = {0: phrasing.title(title)}
        self._skipping = False
        document = parse(text)
        titles = sum(block.kind == "heading" and block.level == 1 for block in document)
        self._section_level = 1 if titles > 1 else 2
        for is_heading, run in groupby(document, lambda block: block.kind == "heading"):
            blocks = list(run)
            if is_heading:
                self._enter(blocks, ends_file=blocks[-1] is document[-1])
            else:
                for statement in self._flow(blocks):
                    self._keep(statement)

    def _enter(self, headings: list[Node], *, ends_file: bool) -> None:
        for heading, after in zip(headings, [*headings[1:], None], strict=True):
            self._trail = {at: name for at, name in self._trail.items() if at < heading.level}
            self._skipping = False
            if after.level <= heading.level if after else ends_file:  # nothing stands under it
                statement = Statement(heading.line, heading.text)
                if not (_is_a_rule_itself(heading.text) or heading.level == BOLD_LEVEL):
                    statement.left_out_as = "bare label"
                self._keep(statement)
            self._trail[heading.level] = phrasing.title(heading.text)
        self._skipping = bool(_CONTENTS.fullmatch(headings[-1].text))

    def _keep(self, statement: Statement) -> None:
        text = statement.text.rstrip(":： ")
        sections = (name for level, name in self._trail.items() if level >= self._section_level)
        statement.section = next(filter(None, sections), "")
        statement.headings = tuple(filter(None, self._trail.values()))
        statement.own_words = statement.own_words or text
        statement.left_out_as = statement.left_out_as or self._why_no_rule(statement)
        statement.text = text if statement.ref else _with_headings(text, statement, self._trail)
        (self.passed_over if statement.left_out_as else self.statements).append(statement)

    def _why_no_rule(self, statement: Statement) -> omissions.Kind | None:
        if statement.ref:
            return None
        if self._skipping and not phrasing.is_complete(statement.text):
            return "index line"
        if leads_in(statement.text) and phrasing.word_count(statement.text) <= LABEL_WORDS:
            return "bare label"
        # Under "Never edit:", a bare path is a rule.
        context = (statement.text, *statement.headings[-1:])
        is_ruled = any(phrasing.is_rule(each) or cues.FORBIDS.match(each) for each in context)
        kind = omissions.kind_of(statement.own_words, is_row=statement.is_row)
        return None if is_ruled and kind in ("index line", "table row") else kind

    def _flow(self, blocks: list[Node], *, nested: bool = False) -> list[Statement]:
        """Blocks that lie side by side, under a heading or within a bullet."""
        found: list[Statement] = []
        last: Statement | None = None  # what the next block may continue
        for kind, run in groupby(blocks, lambda block: block.kind):
            if kind in ("text", "heading"):
                for block in run:
                    last = _continued(last, block, found)
            elif kind == "code":
                found += [each for block in run for each in self._with_code(last, block)]
            else:
                members = list(run)
                statements = self._members(members)
                if last and (nested or leads_in(last.text)):
                    found[-1:] = _led(last, statements, steps=members[0].level > 0)
                else:
                    found += statements
                last = None
        return found

    def _members(self, blocks: list[Node]) -> list[Statement]:
        """The bullets of a list, or the rows of a table."""
        found: list[Statement] = []
        for block in blocks:
            if block.kind == "row":
                found.append(Statement(block.line, block.text, is_row=True))
                continue
            for statement in self._flow(block.children, nested=True):
                if not (found and _depends(statement) and _joined(found[-1], statement)):
                    found.append(statement)
        return found

    def _with_code(self, last: Statement | None, block: Node) -> Iterator[Statement]:
        """A short snippet joins its sentence. A longer one is cited, never cut into lines."""
        rows = [one_line(row) for row in block.text.replace("\\\n", " ").split("\n") if row.strip()]
        shell = block.language in _SHELLS
        snippet = ", ".join(phrasing.code(row.removeprefix("$ ")) for row in rows)
        short = len(snippet) <= INLINE_CODE_LENGTH and (
            len(rows) == 1 or (shell and len(rows) <= 3)
        )
        short = short and not any(row.startswith("#") for row in rows)
        place = f"{self._name}:{block.line}"
        if last and (not phrasing.is_complete(last.text) or (short and shell)):
            last.own_words = last.own_words or last.text
            bare = last.text.rstrip(":： ")
            last.text = under(last.text, snippet) if short else f"{bare} (see {place})"
        elif short and shell:
            yield Statement(block.line, snippet)
        elif rows and block.language in _PROSE and all(map(_is_shouted, rows)):
            yield Statement(block.line, reduce(followed, map(plain, rows)))
        else:
            opening = shorten(plain(" ".join(rows[:3])), INLINE_CODE_LENGTH)
            self.passed_over.append(Statement(block.line, opening, left_out_as="code block"))


def _is_a_rule_itself(heading: str) -> bool:
    words = phrasing.word_count(heading)
    return words > 2 and (phrasing.is_rule(heading) or bool(cues.DEMANDS.search(heading)))


def _is_shouted(row: str) -> bool:
    """A rule that stands in a code block only to be noticed."""
    return phrasing.insists(row) and phrasing.word_count(row) > 2 and not _CODE_SIGNS.search(row)


def _continued(last: Statement | None, block: Node, found: list[Statement]) -> Statement:
    """The statement that a paragraph belongs to: the one before it, or a new one."""
    text, ref, added = split_provenance(block.text)
    statement = Statement(block.line, text, ref=ref, added=added)
    if last and (_depends(statement) or leads_in(last.text)):
        if _joined(last, statement):
            return last
        if not ref:
            subject = shorten("".join(sentences(last.text)[:1]), LEAD_LENGTH)
            statement.own_words, statement.text = text, followed(subject, text)
    found.append(statement)
    return statement


def _depends(statement: Statement) -> bool:
    return phrasing.explains(statement.text) or phrasing.points_back(statement.text)


def _joined(first: Statement, second: Statement) -> bool:
    """Add the second to the first, if it fits and neither has provenance of its own."""
    fits = len(first.text) + len(second.text) <= EXPLAINED_LENGTH
    if fits := fits and not first.ref and not second.ref:
        first.text = followed(first.text, second.text)
    return fits


def _led(lead: Statement, members: list[Statement], *, steps: bool) -> list[Statement]:
    """A list with what leads into it: one statement if short, else each member under the lead."""
    if not members or not lead.text or lead.ref or any(member.ref for member in members):
        return members if members and leads_in(lead.text) and not lead.ref else [lead, *members]
    is_bare_label = leads_in(lead.text) and phrasing.word_count(lead.text) <= LABEL_WORDS
    for each in (lead, *members):
        each.needs_heading = is_bare_label
    texts = [member.text for member in members]
    rules = sum(phrasing.is_rule(text) and phrasing.stands_alone(text) for text in texts)
    whole = under(lead.text, phrasing.listed(texts))
    if len(whole) <= (STEPS_LENGTH if steps else JOINED_LENGTH) and (steps or rules < 2):
        lead.text, lead.members = whole, texts
        return [lead]
    *before, opening = sentences(lead.text)
    if phrasing.word_count(opening) < 3 and len(lead.text) <= LEAD_LENGTH:
        before, opening = [], lead.text
    complete = phrasing.is_complete(lead.text)
    carried = shorten(phrasing.unlabelled(opening).rstrip(":： "), LEAD_LENGTH)
    for member in members:
        if not (complete and phrasing.stands_alone(member.text)):
            member.own_words = member.own_words or member.text
            member.text = under(carried, member.text)
    if not complete and len(opening) <= LEAD_LENGTH:
        lead.text = " ".join(before)  # the rest lives on in the members
    return [lead, *members] if lead.text else members


def _with_headings(text: str, statement: Statement, trail: dict[int, str]) -> str:
    """The text, under those of its headings that limit it, or that it needs to be understood."""
    if not statement.headings:
        return text
    *outer, heading = statement.headings
    # Under "Never", a bullet means the opposite of what it says alone.
    inverted = cues.FORBIDS.match(heading) and not cues.FORBIDS.match(text)
    word = phrasing.prohibition(heading)
    said = text.casefold().startswith(heading.casefold())
    # This far up, a stop sign only calls for attention, and the file's name tells its subject.
    above = (each for each in outer if each != trail.get(0))
    forbidding = [each for each in above if cues.FORBIDS.match(each.lstrip("⛔"))]
    carried = [each for each in outer if cues.LIMITS.match(each) or each in forbidding]
    if inverted and word and phrasing.is_directive(text) and text.split()[0].istitle():
        text = f"{word.capitalize()} {text[0].lower()}{text[1:]}"
    elif inverted or forbidding or (not said and _needs(heading, text, statement, trail)):
        terse = phrasing.word_count(heading) < 2 and phrasing.word_count(text) < 7
        if terse and not inverted and outer and phrasing.word_count(outer[-1]) <= 3:
            carried.append(outer[-1])
        carried.append(heading)
    return under(shorten(" > ".join(dict.fromkeys(carried)), LEAD_LENGTH), text)


def _needs(heading: str, text: str, statement: Statement, trail: dict[int, str]) -> bool:
    is_label = trail.get(BOLD_LEVEL) == heading
    limits = is_label or cues.LIMITS.match(heading) or "`" in heading
    return bool(limits) or statement.needs_heading or not phrasing.stands_alone(text)
