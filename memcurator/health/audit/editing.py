"""The lines of a rule file once rules have been taken out, reworded or brought in."""

import re
import textwrap
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import groupby

from memcurator.health.audit.limits import limits
from memcurator.health.audit.rules import Rule, RuleFile
from memcurator.language.markdown import marker
from memcurator.text_file import TextFile, bare, ending

Wordings = Mapping[Rule, str]

_LISTED = ("item", "step", "table", "row")
_AS_WRITTEN = ("code", "comment", "table")
_NARROWEST_WRAP = 60


def editable(rule: Rule) -> str:
    """What the user rewords: prose on one line without its bullet, and the rest as it stands."""
    first, *rest = map(bare, rule.lines)
    if keeps_its_lines(rule):
        return "\n".join([first, *rest])
    more = () if rule.kind == "heading" else (line.lstrip("> \t").rstrip() for line in rest)
    return " ".join([first.removeprefix(marker(first)).rstrip(), *more]).strip()


def keeps_its_lines(rule: Rule) -> bool:
    return rule.kind in _AS_WRITTEN


def edited(file: RuleFile, removed: Collection[Rule], wordings: Wordings) -> list[str]:
    """Every other line stays as it is, but for blank ones that are no longer needed."""
    lines = file.content.lines
    result = [[line] for line in lines]
    for rule in wordings:
        if rule.file is file:
            result[rule.span.start : rule.span.stop] = [[] for _ in rule.span]
            result[rule.span.start] = _lines_of(rule, wordings)
    gone = {at for rule in removed if rule.file is file for at in rule.span}
    for at in (*gone, *_spare_blanks(lines, gone)):
        result[at] = []
    kept = [line for each in result for line in each]
    return [*kept[:-1], bare(kept[-1])] if kept and not ending(lines[-1]) else kept


def appended(
    target: TextFile, opening: str, moved: Sequence[Rule], wordings: Wordings
) -> list[str]:
    """The rules join the end of a file, under what they stood under. A new file has `opening`."""
    lines = list(target.lines) or [line + target.newline for line in opening.splitlines()]
    has_headings = any(line.startswith("#") for line in lines)
    previous = None
    for rule in dict.fromkeys(each for one in moved for each in (*_context(one), one)):
        is_listed = previous and previous.kind in _LISTED and rule.kind in _LISTED
        is_new_file = previous is None or previous.file is not rule.file
        if lines and lines[-1].strip() and (is_new_file or not is_listed or rule.kind == "table"):
            lines.append(target.newline)
        if is_new_file and has_headings and rule.kind != "heading":
            lines += [f"## More rules{target.newline}", target.newline]
        lines += [bare(line) + target.newline for line in _lines_of(rule, wordings)]
        previous, has_headings = rule, has_headings or rule.kind == "heading"
    return lines


def as_one_line(rule: Rule, wording: str = "") -> str:
    """The rule as it must read once nothing stands above it."""
    text = wording or rule.text
    if rule.kind == "row" and rule.parent:
        pairs = zip(_cells(rule.parent.text), _cells(text), strict=False)
        text = "; ".join(f"{name}: {cell}" if name else cell for name, cell in pairs if cell)
    elif rule.kind == "code":
        text = f"`{text}`"
    above = limits(rule)
    if len(text.split()) < 6 and not above:
        above = rule.ancestors[-1:]
    leads = [each.text.rstrip(":：. ") for each in above if each.kind != "table"]
    return ": ".join([*leads, text])


def _cells(row: str) -> list[str]:
    return [cell.strip() for cell in re.split(r"(?<!\\)\|", row.strip().strip("|"))]


def _context(rule: Rule) -> list[Rule]:
    """Without the title of the file that it leaves."""
    first, *rest = rule.ancestors or [rule]
    is_title = first is rule.file.rules[0] and first.source.startswith("# ")
    return rest if is_title and first not in limits(rule) else rule.ancestors


def _lines_of(rule: Rule, wordings: Wordings) -> list[str]:
    """A new wording keeps the rule's bullet, its line endings and its width."""
    if rule not in wordings:
        return rule.lines
    text, old = wordings[rule], list(map(bare, rule.lines))
    bullet = marker(old[0])
    if keeps_its_lines(rule):
        rows = text.split("\n")
    elif len(old) == 1 or rule.kind == "heading":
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
    newline = ending(rule.lines[0]) or rule.file.content.newline
    return [*(row + newline for row in rows[:-1]), rows[-1] + ending(rule.lines[-1])]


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
