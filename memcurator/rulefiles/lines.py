"""The rules of a file, each as one text that means the same wherever it is read."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import groupby

from memcurator.language.markdown import marker
from memcurator.language.sentences import sentences
from memcurator.model.memory import Source
from memcurator.model.rule import Rule
from memcurator.redact import redact
from memcurator.rulefiles import cues, markup, omissions, phrasing, scope
from memcurator.rulefiles.phrasing import followed, under
from memcurator.rulefiles.tree import LISTED, Node, RuleFile
from memcurator.text import fingerprint, one_line, shorten, wording

LIST_LENGTH = 320  # a list that fits in this stays with its lead-in
JOINED_LENGTH = 900  # and so do numbered steps, and a rule's reasons
LEAD_LENGTH = 140  # of a longer lead-in, only the sentences that govern are carried
CODE_LENGTH, CODE_ROWS = 240, 5  # longer code is cited
QUOTE_LENGTH = 300

_SHELLS = re.compile(r"\W*(?:sh|bash|shell|zsh|console|powershell|fish)\b", re.IGNORECASE)
_BAN = re.compile(r"never |do not |don['’]t ", re.IGNORECASE)
_CITATION = re.compile(r" \(see \S+:\d+\)")
_TICK = re.compile(r"[✅✓✔☑○◯].?|x|y|yes|ok|ja|oui|s[ií]m?|да|是|可", re.IGNORECASE)
_SILENT = ("comment", "end")


class RuleLine:
    """One rule of a file: a bullet, paragraph or row, with the nodes that complete it."""

    def __init__(self, nodes: Sequence[Node], own: str, step: str = "") -> None:
        self.nodes, self.node, self.file = tuple(nodes), nodes[0], nodes[0].file
        self.place, self.line, self.key = self.node.place, self.node.line, self.node.key
        self.own = own  # its words without what governs them
        self._step = step

    @cached_property
    def paths(self) -> tuple[str, ...]:
        """Those that it is for; none if it is for all."""
        return scope.paths(self.file)

    @cached_property
    def text(self) -> str:
        """Its whole meaning, redacted."""
        if not self.paths:
            return self.statement
        return f"{self.statement.rstrip('.')} (in {', '.join(map(phrasing.code, self.paths))})"

    @cached_property
    def statement(self) -> str:
        """Under all that governs it but its paths. A heading is left out only if that is safe."""
        return self._under(self.node.ancestors, self._titles)

    @cached_property
    def gist(self) -> str:
        """For comparing it with other rules: under only what is seen to limit it."""
        if not phrasing.stands_alone(self.own):
            return self.statement
        above = [node for node in self.node.limits if node.leads_in and not _is_title(node)]
        return self._under(above, lambda headings, _: list(map(_carried, headings)))

    def _under(self, above: list[Node], titled: Callable[[list[Node], str], list[str]]) -> str:
        text = under(self._step, self.own)
        while above and above[-1].kind not in ("heading", "tag") and not above[-1].level:
            if not _is_aside(lead := above.pop(), text):
                text = _led(_carried(lead), text)
        titles = titled(above, text)
        if titles and phrasing.prohibition(titles[-1]):
            text = _led(titles.pop(), text)
        return redact(under(scope.occasion(self.file).rstrip("."), under(" > ".join(titles), text)))

    def _titles(self, above: list[Node], text: str) -> list[str]:
        if "source:" in self.node.source:  # it was an entry, and stood alone
            return [_carried(node) for node in above if node.is_limit]
        name = "" if scope.occasion(self.file) else scope.title(self.file)
        # In a file of "Future features", a description is of what does not exist yet.
        is_told = self.file.title or self.paths or phrasing.adds_nothing(name, text)
        is_ban = cues.FORBIDS.match(name) and not self.file.field("type")
        titles = [name] if is_ban or not (is_told or phrasing.is_rule(self.own)) else []
        limit = next((at for at, it in enumerate(above) if cues.FORBIDS.match(it.text)), len(above))
        titles += [_carried(it) for it in above[: limit + 1] if may_matter(it, self.own)]
        # Within a ban even a "Do" or an "Always" matters, since it may turn that round.
        titles += [_carried(it) or it.text.rstrip(":： ") for it in above[limit + 1 :]]
        titles = [it for it in titles if it and not _opens_with(text, it)]
        if not phrasing.stands_alone(text) or phrasing.word_count(text.partition(":")[0]) < 2:
            subjects = [name * (not titles), *map(_carried, above)]
            nearest = next(filter(None, reversed(subjects)), "")
            is_project_name = any(_is_title(node) and _carried(node) == nearest for node in above)
            if nearest and not _opens_with(text, nearest) and not is_project_name:
                titles.append(nearest)
        return list(dict.fromkeys(titles))

    @cached_property
    def left_out_as(self) -> omissions.Kind | None:
        """Why it is taken for no rule, if it is."""
        return omissions.kind_of(self.node, self.own, self.text)

    @cached_property
    def source(self) -> Source:
        """Ties an entry to it. Line numbers are left out of the anchor, since they shift."""
        anchor = fingerprint(wording(_CITATION.sub("", self.text)))
        return Source(f"{self.file.citation}:{self.line}", quote=self._quote, anchor=anchor)

    @property
    def _quote(self) -> str:
        return shorten(redact(_CITATION.sub("", self.own)), QUOTE_LENGTH)

    @property
    def sections(self) -> set[str]:
        """The headings above it that may name a part of the project: "Billing", not "Testing"."""
        headings = (it for it in self.node.ancestors if it.level or it.kind == "tag")
        titles = (_carried(it) for it in headings if may_matter(it))
        return {it.casefold() for it in titles if not phrasing.is_subject(it, self.own)}

    @property
    def claims(self) -> set[str]:
        """The whole, and each part that means the same when it is said alone."""
        node, found = self.node, {self.text, self.statement}
        if node.is_exported or "<!-- id: " in node.source:  # Claude Code drops the block's markers
            written = re.split(r" — \[source:| <!--", node.source.removeprefix(marker(node.source)))
            return {node.text, written[0]}
        limits = [it.text for it in node.limits] + [scope.occasion(self.file)]
        leads = (it.text for it in node.ancestors if it.leads_in and it.kind != "heading")
        # A ban may be worded in any way, but it cannot turn round a "never" or an "always".
        may_ban = any(map(cues.FORBIDS.match, limits)) or not all(map(phrasing.adds_nothing, leads))
        is_limited = self.sections or any(map(cues.LIMITS.match, limits))
        if is_limited or (may_ban and not phrasing.insists(self.own)):
            return found
        free = [it.text for it in self.nodes if it is node or not it.limits]
        return found.union([self.own], *(_parts(it) for it in free if not it.endswith(":")))

    @property
    def quotes(self) -> set[str]:
        """What a source may quote of it: the whole, or a part, with links as they are written."""
        texts = [node.text for node in self.nodes if node.kind != "code"]
        linked = [self.node.words_from(self.file.folder)] if "](" in self.node.source else []
        return {self._quote, *(shorten(it, QUOTE_LENGTH) for it in (*texts, *linked))}

    @property
    def cites_code(self) -> bool:
        return any(node.kind == "code" and not _snippet(node) for node in self.nodes)

    @property
    def rule(self) -> Rule:
        return Rule(
            self.place, self.text, file=self.file.name, line=self.line, key=self.key, gist=self.gist
        )


def lines_of(file: RuleFile, only: Collection[Node] | None = None) -> list[RuleLine]:
    """In the file's order, with those that are left out. `only` reads some nodes on their own."""
    chosen = set(file.nodes if only is None else only)
    found = _lines([node for node in file.nodes if not node.parent], chosen)
    return sorted(found, key=lambda line: line.line)


def _parts(text: str) -> Iterator[str]:
    """Its sentences, also without a label before them or a reason after them."""
    label, _, rest = text.partition(": ")
    is_neutral = len(label) < 30 and not phrasing.restricts(label)
    for whole in (text, rest) if rest and is_neutral else (text,):
        yield whole
        for sentence in sentences(whole):
            yield from (sentence, *filter(phrasing.is_directive, sentence.split(" — ")[:1]))
            if cues.ANNOUNCES.search(sentence) or phrasing.prohibition(sentence):
                break


def _lines(siblings: Sequence[Node], chosen: set[Node]) -> Iterator[RuleLine]:
    for are_steps, run in groupby(siblings, lambda node: node.kind == "step"):
        nodes = list(run)
        is_sequence = are_steps and _is_sequence(nodes)
        family = [each for node in nodes for each in node.family] if is_sequence else []
        if family and _may_join(family, chosen) and len(own := _listed(nodes)) <= JOINED_LENGTH:
            yield RuleLine(family, own)
            continue
        for number, node in enumerate(nodes, 1):
            step = f"Step {number} of {len(nodes)}" if is_sequence else ""
            yield from _lines_from(node, chosen, step)


def _lines_from(node: Node, chosen: set[Node], step: str) -> Iterator[RuleLine]:
    if omissions.is_generated(node):
        yield from [RuleLine([node], node.source.strip())] if node in chosen else []
        return
    joined = _joined(node, chosen) if node in chosen else []
    apart = [child for child in node.children if child not in joined] if node.children else []
    says_more = any(child.kind not in _SILENT for child in apart)
    if node in chosen and node.kind not in (*_SILENT, "table", "tag"):
        if node.kind == "heading" or node.level:
            has_prose = any(child.kind not in (*_SILENT, "code") for child in apart)
            is_rule = phrasing.is_order(node.text) or (
                phrasing.insists(node.text) and not has_prose
            )
            is_line = not says_more or (is_rule and phrasing.word_count(node.text) > 2)
        else:
            is_carried = node.closes_list or (node.leads_in and _carried(node) == node.text)
            is_line = not (says_more and is_carried)
        if is_line or joined:
            family = [node, *(each for child in joined for each in child.family)]
            yield RuleLine(family, _words(node, joined).rstrip(":： "), step)
    yield from _lines(apart, chosen)


def _joined(node: Node, chosen: set[Node]) -> list[Node]:
    """The children that are part of the same rule."""
    if not node.children or node.kind in ("heading", "tag", "table", "row"):
        return []
    if any(it.closes_list for it in (node, *node.children)):
        return []
    members = [child for child in node.children if child.kind in LISTED]
    if node.level and not members:
        return []
    rules = sum(phrasing.is_rule(it.text) and phrasing.stands_alone(it.text) for it in members)
    is_one = _is_sequence(members) or all(map(_continues, members))
    is_short_list = rules < 2 and (node.leads_in or node.kind != "text") and not node.level
    limit = JOINED_LENGTH if is_one else LIST_LENGTH if is_short_list else 0
    if _may_join(node.family, chosen) and len(_words(node, node.children)) <= limit:
        return node.children
    return [it for it in node.children[:1] if it.kind == "code" and it in chosen]


def _may_join(family: Sequence[Node], chosen: set[Node]) -> bool:
    """Not a table, nor a line that names a source or an id of its own."""
    is_apart = (it.kind == "table" or it.is_exported or "source:" in it.source for it in family)
    return chosen.issuperset(family) and not any(is_apart)


def _is_sequence(nodes: Sequence[Node]) -> bool:
    """Numbered steps, as against rules that happen to be numbered."""
    insisting = sum(phrasing.insists(node.text) for node in nodes)
    return len(nodes) > 1 and all(it.kind == "step" for it in nodes) and insisting * 2 < len(nodes)


def _continues(node: Node) -> bool:
    return node.kind != "step" and phrasing.continues(node.text)


def _words(node: Node, children: Sequence[Node], *, nested: bool = False) -> str:
    """A node and these children of it as one text."""
    if node.kind == "code":
        return _snippet(node) or f"(see {node.file.citation}:{node.line})"
    text = _row(node) if node.kind == "row" else node.text
    spoken = (child for child in children if child.kind not in _SILENT)
    for is_list, run in groupby(spoken, lambda it: it.kind in LISTED and not _continues(it)):
        if is_list and nested:
            text = f"{text.rstrip(':：. ')} ({_listed(list(run)).rstrip('.')})"
        elif is_list:
            text = under(text.rstrip(".") if node.leads_in else text, _listed(list(run)))
        for child in () if is_list else run:
            more = _words(child, child.children)
            if child.kind == "code" and not _snippet(child):
                text = f"{text.rstrip(':： ')} {more}"
            else:
                text = under(text, more) if child.kind == "code" else followed(text, more)
    return text


def _listed(nodes: Sequence[Node]) -> str:
    parts = [_words(node, node.children, nested=True) for node in nodes]
    if _is_sequence(nodes):
        parts = [f"({number}) {part}" for number, part in enumerate(parts, 1)]
    return phrasing.listed(parts)


def _snippet(code: Node) -> str:
    """Short code on one line, each command apart from the next. Empty if it must be cited."""
    rows = [one_line(row) for row in "\n".join(code.code).replace("\\\n", " ").split("\n")]
    if omissions.is_shouted(rows):
        return " ".join(followed(row, "").strip() for row in rows)
    first = code.source.split("\n")[0]
    is_unnamed = not first.strip("`~ ") or not first.lstrip().startswith(("`", "~"))
    are_commands = _SHELLS.match(first) or (is_unnamed and all(map(omissions.is_command, rows)))
    snippet = ", ".join(phrasing.code(row.removeprefix("$ ")) for row in rows if row)
    fits = len(rows) == 1 or (are_commands and len(rows) <= CODE_ROWS and "<<" not in snippet)
    return snippet if fits and len(snippet) <= CODE_LENGTH else ""


def _row(row: Node) -> str:
    """As a sentence that names its columns."""
    table = next((it for it in reversed(row.ancestors) if it.kind == "table"), row)
    names, cells = markup.cells(table.text), markup.cells(row.text)
    names += [""] * (len(cells) - len(names))
    if phrasing.insists(cells[0]) and phrasing.stands_alone(cells[0]):
        names[0] = names[0] if cues.FORBIDS.match(names[0]) else ""
    cells = [cell if cell.strip("-—–") else "" for cell in cells] + [""] * (len(names) - len(cells))
    # A dash or a gap is mostly filler, but among ticks, or as a row's only answer, it is a "no".
    is_unanswered = phrasing.is_directive(cells[0]) and not any(cells[1:])
    parts = [
        under(name, cell or "-")
        for at, (name, cell) in enumerate(zip(names, cells, strict=True))
        if cell or (name and (is_unanswered or at in _ticked_columns(table)))
    ]
    return "".join(part + (" " if part.endswith(".") else "; ") for part in parts).rstrip("; ")


@lru_cache(maxsize=1)
def _ticked_columns(table: Node) -> set[int]:
    cells = (each for row in table.family[1:] for each in enumerate(markup.cells(row.text)))
    return {at for at, cell in cells if _TICK.fullmatch(cell)}


@lru_cache(maxsize=64)
def _carried(node: Node) -> str:
    """What it adds to each rule under it."""
    if node.kind in ("table", "row"):
        return markup.cells(node.text)[0] if node.kind == "row" else ""
    if node.closes_list:  # unquoted, its "above" would speak of whatever precedes the entry
        return f'Listed under "{node.text.rstrip(".。")}"'
    if node.kind in ("heading", "tag") or (node.level and not phrasing.is_complete(node.text)):
        return phrasing.title(node.text)
    if len(node.text) <= LEAD_LENGTH:
        return node.text
    *before, last = sentences(node.text)
    cued = (cues.ANNOUNCES.search, cues.LIMITS.match, cues.FORBIDS.match)
    kept = [it for it in before if any(cue(it) for cue in cued)]
    is_terse = min(map(len, [last, *before[:1]])) < 30  # a label, or what needs one
    needs_subject = node.kind != "text" or phrasing.points_back(last) or is_terse
    return " ".join(dict.fromkeys([*before[: int(needs_subject)], *kept, last]))


def _opens_with(text: str, title: str) -> bool:
    return f"{text} ".casefold().replace(":", " ").startswith(f"{title} ".casefold())


def _is_aside(lead: Node, text: str) -> bool:
    """A long description above a list of rules that are whole without it."""
    if lead.kind != "text" or lead.leads_in or len(lead.text) <= LEAD_LENGTH:
        return False
    is_whole = phrasing.insists(text) or (phrasing.stands_alone(text) and len(text) > LEAD_LENGTH)
    is_limit = phrasing.restricts(lead.text)
    return is_whole and not is_limit and not phrasing.continues(text)


def _led(lead: str, text: str) -> str:
    """Under a bare "Never", an order reads as the ban that it is."""
    word = phrasing.prohibition(lead)
    if word and _BAN.match(text):
        return text
    if (
        word
        and phrasing.is_directive(text)
        and re.match(r"(?!Always|Must|Only|No)[A-Z][a-z]", text)
    ):
        return f"{word.capitalize()} {text[0].lower()}{text[1:]}"
    return under(lead.rstrip(".") if cues.ANNOUNCES.search(lead) else lead, text)


def may_matter(node: Node, text: str = "") -> bool:
    """Whether a heading could change what the rules under it mean."""
    if _is_title(node):
        return phrasing.restricts(node.text) or phrasing.is_order(node.text)
    return node.is_limit or not phrasing.adds_nothing(_carried(node), text)


def _is_title(node: Node) -> bool:
    """The first heading of CLAUDE.md names the project; that of a scoped file, its scope."""
    file = node.file
    return node is file.title and bool(
        not scope.stem(file) or scope.paths(file) or scope.occasion(file)
    )
