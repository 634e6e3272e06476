"""The lines of a rule file once nodes have been taken out, reworded or brought in."""

import re
import textwrap
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from memcurator.errors import MemcuratorError
from memcurator.language.markdown import marker
from memcurator.model.memory import FORGOTTEN
from memcurator.rulefiles import markup, phrasing, scope
from memcurator.rulefiles.lines import may_matter
from memcurator.rulefiles.tree import LISTED, Node, RuleFile
from memcurator.text_file import bare, ending

Wordings = Mapping[Node, str]

_AS_WRITTEN = ("code", "comment", "table", "tag", "end")
_NARROWEST_WRAP = 60
_MARK = re.compile(r"(\[redacted [a-z ]+\]|~)")


class Row(NamedTuple):
    """A line of the new file, and the node that begins on it."""

    text: str
    node: Node | None = None


def editable(node: Node, *, redacted: bool = False) -> str:
    """What the user rewords: prose on one line without its bullet, and the rest as it stands."""
    first, *rest = node.source.split("\n") if redacted else map(bare, node.lines)
    if keeps_its_lines(node):
        return "\n".join([first, *rest])
    more = () if node.kind == "heading" else (line.lstrip("> \t").rstrip() for line in rest)
    return " ".join([first.removeprefix(marker(first)).rstrip(), *more]).strip()


def tidied(node: Node, text: str) -> str:
    """A new wording, in the form of `editable`."""
    if not text.strip():
        raise MemcuratorError("the text is empty; delete the rule instead")
    return text.strip("\n") if keeps_its_lines(node) else " ".join(text.split())


def keeps_its_lines(node: Node) -> bool:
    return node.kind in _AS_WRITTEN


def unredacted(node: Node, text: str) -> str:
    """A new wording with the node's own private values where it has marks for them."""
    parts = _MARK.split(editable(node, redacted=True))
    found = re.fullmatch("(.*?)".join(map(re.escape, parts[::2])), editable(node), re.DOTALL)
    values: dict[str, list[str]] = {}
    for mark, value in zip(parts[1::2], found.groups() if found else (), strict=False):
        values.setdefault(mark, []).append(value)
    new = _MARK.split(text)
    for mark in set(new[1::2]):
        places, own = [at for at in range(1, len(new), 2) if new[at] == mark], values.get(mark, [])
        own = own[:1] * len(places) if len(set(own)) == 1 and mark != "~" else own
        if len(own) == len(places):
            for at, value in zip(places, own, strict=True):
                new[at] = value
        elif mark != "~":  # which means the home folder all the same
            raise MemcuratorError(f"it cannot be told what {mark} stands for in {node.place}")
    if FORGOTTEN in text:
        raise MemcuratorError(f"the new wording of {node.place} has been forgotten")
    return "".join(new)


def edited(file: RuleFile, removed: Collection[Node], wordings: Wordings) -> list[Row]:
    """Every other line stays as it is, but for blank ones that are no longer needed."""
    lines = file.content.lines
    result = [[Row(line)] for line in lines]
    for node in file.nodes:
        result[node.span.start : node.span.stop] = [[] for _ in node.span]
        result[node.span.start] = _rows(node, _lines_of(node, wordings))
    gone = {at for node in removed if node.file is file for at in node.span}
    for at in (*gone, *_spare_blanks(lines, gone)):
        result[at] = []
    kept = [row for each in result for row in each]
    if kept and not ending(lines[-1]):
        kept[-1] = kept[-1]._replace(text=bare(kept[-1].text))
    return kept


def arriving(target: RuleFile, moved: Sequence[Node], wordings: Wordings) -> Iterator[Row]:
    """Nodes of one file for the end of another, under what they stood under and nothing else."""
    source = moved[0].file
    above = {it for node in moved for it in node.ancestors}
    above = {it for it in above if it.level != 1 or it.is_limit or may_matter(it)}
    ends = (child for node in above for child in node.children if child.kind == "end")
    nodes = sorted({*moved, *above, *ends}, key=lambda node: node.line)
    last = [*target.nodes[-1].ancestors, target.nodes[-1]] if target.nodes else []
    level = 1 if any(node.level == 1 and node.is_limit for node in last) else 2
    paths = "" if scope.paths(target) else ", ".join(map(phrasing.code, scope.paths(source)))
    heading = "; ".join(filter(None, [scope.occasion(source), paths and f"In {paths}"]))
    shift = (
        level + bool(heading) - min((it.level for it in nodes if it.kind == "heading"), default=0)
    )
    is_open = any(node.level != 1 and node.kind != "item" for node in last) or level == 1
    is_open |= bool(last) and any(node.closes_list for node in nodes)  # or it takes in their list
    if heading or (is_open and nodes[0].kind != "heading"):
        yield from (Row(""), Row(f"{'#' * level} {heading or 'More rules'}"))
    for before, node in zip([None, *nodes], nodes, strict=False):
        yield from map(Row, _gap(before, node))
        lines = list(map(bare, _lines_of(node, wordings)))
        if node.kind == "heading" and (heading or shift < 0):
            lines = [
                f"{'#' * int(min(node.level + shift, 6))} {wordings.get(node) or editable(node)}"
            ]
        if node.kind != "code":
            folders = source.path.parent, target.path.parent
            lines = [markup.relinked(line, *folders, source.references) for line in lines]
        yield from _rows(node, lines)


def _gap(before: Node | None, node: Node) -> list[str]:
    """What parts two nodes. A ruled line ends the reach of a lead-in or a label."""
    governing = set(node.ancestors)
    left = [it for it in (*before.ancestors, before) if it not in governing] if before else []
    is_member = node.kind in (*LISTED, "code")
    if node.kind not in ("heading", "end") and not node.level:
        outermost = next((it for it in left if it.kind != "comment"), None)
        if outermost and (outermost.level or (outermost.kind == "text" and is_member)):
            return ["", "---", ""]
    is_listed = before and before.kind in LISTED and node.kind in ("item", "step", "row")
    return [] if is_listed else [""]


def _rows(node: Node, lines: Sequence[str]) -> list[Row]:
    return [Row(lines[0], node), *map(Row, lines[1:])]


def _lines_of(node: Node, wordings: Wordings) -> list[str]:
    """A new wording keeps the node's bullet, its line endings and its width."""
    if node not in wordings:
        return node.lines
    text, old = wordings[node], list(map(bare, node.lines))
    bullet = marker(old[0])
    if keeps_its_lines(node):
        rows = text.split("\n")
    elif len(old) == 1 or node.kind == "heading":
        rows = [bullet + text, *old[1:]]
    else:
        rows = textwrap.wrap(
            text,
            max(*map(len, old), _NARROWEST_WRAP),
            initial_indent=bullet,
            subsequent_indent=old[1].removesuffix(old[1].lstrip("> \t")),
            break_long_words=False,
            break_on_hyphens=False,
        )
        # A row that began with "-" or "1." would be read as a bullet of its own.
        rows = [bullet + text] if any(marker(row).strip("> \t") for row in rows[1:]) else rows
    newline = ending(node.lines[0]) or node.file.content.newline
    return [*(row + newline for row in rows[:-1]), rows[-1] + ending(node.lines[-1])]


def _spare_blanks(lines: Sequence[str], gone: set[int]) -> Iterator[int]:
    """Where rules go, the blank lines on either side would otherwise add up."""
    for is_gap, run in groupby(range(len(lines)), lambda at: at in gone or not lines[at].strip()):
        gap = list(run)
        if not is_gap or gone.isdisjoint(gap):
            continue
        blanks = [list(each) for went, each in groupby(gap, gone.__contains__) if not went]
        if gap[-1] == len(lines) - 1:
            kept = [each for each in blanks if each[-1] == gap[-1]]
        elif gap[0] == 0:
            kept = [each for each in blanks if each[0] == 0]
        else:
            kept = blanks[:1]
        yield from (at for each in blanks if each not in kept for at in each)
