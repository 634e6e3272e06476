"""How the Audit screen draws agents, files, rules, findings and what is about to be written."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from textual.content import Content

from memcurator.errors import MemcuratorError
from memcurator.health.audit import wording
from memcurator.health.audit.effects import Effects as Proposal
from memcurator.health.audit.findings import Finding
from memcurator.health.audit.staging import Step
from memcurator.health.audit.survey import Agent, Survey, tokens_of
from memcurator.redact import redact
from memcurator.rulefiles.loading import LoadedFile
from memcurator.rulefiles.tree import Node, RuleFile
from memcurator.text import count
from memcurator.tui.common_view import delta_blocks
from memcurator.tui.text import (
    BAD,
    GOOD,
    HEADING,
    KEY,
    MUTED,
    WARNING,
    Block,
    Part,
    heading,
    labelled,
    line,
    remark,
    spread,
)

SECTIONS_SHOWN = 14
RULES_SHOWN = 20
RULE_BAR = 6

_STYLES = {"cut": BAD, "hidden": WARNING}
_SHADES = ("$primary", "$accent")  # by turns, to tell an agent's files apart in its bar
_FATES = {
    "stays": ("[~]", WARNING, "reworded"),
    "deleted": ("[-]", BAD, "deleted"),
    "folded": ("[-]", BAD, "folded"),
    "moved": ("[>]", GOOD, "moved"),
    "remembered": ("[>]", GOOD, "to memory"),
}


class Title(NamedTuple):
    text: str
    aside: str = ""


class Unseen(NamedTuple):
    """A file that the agent in view does not load, and the agents that do."""

    path: Path
    labels: list[str]


Row = Title | LoadedFile | Unseen | Finding | Node


def overview(survey: Survey, agent: Agent, findings: Sequence[Finding]) -> list[Row]:
    later = [file for file in agent.files if file.state == "on-demand"]
    missed: list[Row] = [file for file in agent.files if file.state == "hidden"]
    missed += [Unseen(*each) for each in survey.unseen_by(agent).items()]
    missed += [Unseen(path, []) for path in survey.unloaded]
    groups: list[tuple[Title, Sequence[Row]]] = [
        (Title("At every start, in this order", count(agent.tokens, "token")), agent.at_start),
        (Title("Findings", f"{len(findings):,}"), findings),
        (Title("On demand", count(sum(map(tokens_of, later)), "token")), later),
        (Title("Not loaded"), missed),
    ]
    return [row for title, rows in groups if rows for row in (Title(""), title, *rows)][1:]


def totals(
    agents: Sequence[Agent], chosen: Agent, after: Mapping[str, int], width: int
) -> list[Block]:
    """A bar for each agent, with a stretch for each of its files and a hollow one for savings."""
    most = max(max(agent.tokens, after[agent.name]) for agent in agents)
    costs = {agent.name: _cost(agent.tokens, after[agent.name]) for agent in agents}
    widest = max(cost.cell_length for cost in costs.values())
    names = {it.name: f"{it.label} (docs)" if it.from_docs else it.label for it in agents}
    column = max(map(len, names.values())) + 1
    blocks = []
    for agent in agents:
        is_chosen = agent.name == chosen.name
        name = (f"{names[agent.name]:<{column}}", "bold" if is_chosen else MUTED)
        bar = _stacked(agent, after[agent.name], most, max(width - column - widest - 4, 4))
        left = line(("> " if is_chosen else "  ", KEY), name, bar)
        blocks.append(Block(spread(left, costs[agent.name], width), most=1))
    return blocks


def _stacked(agent: Agent, after: int, most: int, width: int) -> Content:
    parts: list[Part] = []
    tokens = drawn = 0
    for file in agent.at_start:
        tokens += tokens_of(file)
        end = max(round(width * min(tokens, after) / max(most, 1)), 1)
        parts.append((wording.SOLID * (end - drawn), _shade(agent, file)))
        drawn = end
    return line(*parts, (wording.HOLLOW * (round(width * tokens / max(most, 1)) - drawn), GOOD))


def _cost(before: int, after: int) -> Content:
    if before == after:
        return line((f"{before:,}", "bold"), (" tokens", MUTED))
    style = f"bold {GOOD if after < before else WARNING}"
    return line((f"{before:,} -> ", MUTED), (f"{after:,}", style), (" tokens", MUTED))


def title_row(title: Title, width: int) -> Content:
    return spread((title.text, HEADING), (title.aside, MUTED), width)


def file_row(survey: Survey, agent: Agent, file: LoadedFile, most: int, width: int) -> Content:
    name = wording.listed_name(survey, file)
    if file.state == "hidden":
        return spread((_tail(name, width - 7), MUTED), ("hidden", WARNING), width)
    bar = wording.bar(tokens_of(file), most, max(min(width - 50, 20), 8), solid=file.at_start)
    figures = line((bar, _shade(agent, file)), f"{tokens_of(file):>7,}")
    cut = " cut" if file.lost else ""
    name = _tail(name, width - figures.cell_length - len(cut) - 1)
    return spread(line(name, (cut, BAD)), figures, width)


def _shade(agent: Agent, file: LoadedFile) -> str:
    if file.state == "loaded":
        return _SHADES[agent.files.index(file) % len(_SHADES)]
    return BAD if file.lost else MUTED


def _tail(name: str, room: int) -> str:
    """Of a long path, the end says the most."""
    path = name.lstrip(" @")
    over = len(name) - room
    return name if over <= 0 else f"{name.removesuffix(path)}..{path[over + 2 :]}"


def unseen_row(survey: Survey, unseen: Unseen, width: int) -> Content:
    who = f"only {', '.join(unseen.labels)}" if unseen.labels else "by no agent"
    name = _tail(survey.name_of(unseen.path), max(width - len(who) - 1, 16))
    return spread((name, MUTED), (who, WARNING if unseen.labels else MUTED), width)


def finding_row(finding: Finding, is_staged: bool, width: int) -> Content:
    kind = (f"{wording.KINDS[finding.kind]:<13}", MUTED if is_staged else _style_of(finding))
    staged = ("staged" if is_staged else "", GOOD)
    return spread(line(kind, finding.places[0].text), staged, width)


def _style_of(finding: Finding) -> str:
    return BAD if finding.kind in ("secret", "cut") else WARNING


def rule_row(
    rule: Node, step: Step | None, findings: Sequence[Finding], most: int, width: int
) -> Content:
    mark, style, fate = _FATES[step.fate] if step else ("   ", "", "")
    depth = sum(each.kind != "heading" for each in rule.ancestors)
    text = redact(step.wording) if step and step.wording else rule.text
    text_style = {"heading": HEADING, "code": MUTED, "comment": MUTED}.get(rule.kind, "")
    if step and step.fate != "stays":
        text_style = f"strike {MUTED}"
    flag = (fate, style)
    if findings and not step:
        flag = (wording.KINDS[findings[0].kind], _style_of(findings[0]))
    bar = wording.bar(rule.tokens, most, RULE_BAR) if rule.kind == "heading" else ""
    left = line((f"{rule.line:>3} ", MUTED), (mark, style), " " + "  " * depth, (text, text_style))
    tokens = (f"{rule.tokens:>6,}", "bold" if rule.kind == "heading" else MUTED)
    return spread(left, line(flag, (bar and f" {bar}", "$primary"), tokens), width)


def file_details(survey: Survey, path: Path, width: int, *, compact: bool) -> list[Block]:
    """Who loads it, and where its tokens go."""
    alike: dict[tuple[str, str], list[str]] = {}
    for agent in survey.agents:
        alike.setdefault(_treatment(survey, agent, path), []).append(wording.title(agent))
    blocks = [Block(line(f"{', '.join(names)}: ", how)) for how, names in alike.items()]
    try:
        sections = _sections(survey.file(path))
    except MemcuratorError as error:
        return [*blocks, remark(str(error), WARNING)]
    if len(sections) < 2:
        rules = survey.file(path).nodes[:RULES_SHOWN]
        blocks += [Block(), *(Block((rule.text, MUTED), most=2) for rule in rules)]
    else:
        blocks += [*([] if compact else [Block()]), heading("Where its tokens go")]
        for section in sections[:SECTIONS_SHOWN]:
            bar = wording.bar(section.tokens, sections[0].tokens, 16)
            figures = line((bar, "$primary"), f"{section.tokens:>7,}")
            blocks.append(Block(spread(section.text, figures, width), most=1))
    return blocks


def _treatment(survey: Survey, agent: Agent, path: Path) -> tuple[str, str]:
    """In words, with their style."""
    file = survey.treatment(agent, path)
    if file is None:
        return "not loaded", WARNING
    through = f", through @ in {survey.short_name(file.importer.path)}" if file.importer else ""
    return (wording.state(file) or "at every start") + through, _STYLES.get(file.state, GOOD)


def _sections(file: RuleFile) -> list[Node]:
    """The main headings, heaviest first. A title that stands over everything is not one."""
    found = [rule for rule in file.nodes if rule.kind == "heading" and not rule.parent]
    while len(found) == 1:
        found = [rule for rule in found[0].children if rule.kind == "heading"]
    return sorted(found, key=lambda rule: -rule.tokens)


def finding_details(survey: Survey, finding: Finding, about: Node | None = None) -> list[Block]:
    """The rule that it is `about` is on screen already."""
    blocks = [Block(finding.reason, (f"{wording.KINDS[finding.kind]}: ", _style_of(finding)))]
    for place in finding.places:
        if about is None or place.rule is not about:
            where = f"{survey.short_name(place.file.path)}:{place.line}"
            blocks += [remark(where, "$primary"), Block(place.text, "  ", most=5)]
    return blocks


def rule_details(
    survey: Survey, rule: Node, step: Step | None, findings: Sequence[Finding]
) -> list[Block]:
    blocks = [Block(row) for row in rule.source.split("\n")]
    notes = [block for each in findings for block in finding_details(survey, each, rule)]
    if rule.is_exported:
        notes.append(remark("This is exported memory: change the entry in Memory."))
    if step and step.wording:
        notes.append(labelled("now", (redact(step.wording), GOOD)))
    if step and step.fate != "stays":
        _, style, fate = _FATES[step.fate]
        notes.append(
            labelled("staged", (f"{fate} to {step.target}" if step.target else fate, style))
        )
    if rule.children:
        notes.append(heading(f"Goes with it: {count(len(rule.family) - 1, 'rule')}"))
    under = [Block((each.text, MUTED), most=2) for each in rule.family[1:RULES_SHOWN]]
    return [*blocks, *notes, *under]


def preview(proposal: Proposal, *, marks: bool) -> list[Block]:
    planned = proposal.plan()
    blocks = [
        *_savings(proposal),
        *(Block((it, WARNING), ("! ", WARNING)) for it in proposal.cautions()),
    ]
    blocks += [Block(), *delta_blocks(proposal.deltas, marks=marks)]
    if planned.deltas:
        blocks += [heading("Memory"), *delta_blocks(planned.deltas, marks=marks)]
    return [*blocks, *(remark(note, WARNING) for note in planned.notes)]


def _savings(proposal: Proposal) -> Iterator[Block]:
    savings = proposal.savings()
    for agent, after in savings:
        change = agent.tokens - after
        verb, style = ("saves", GOOD) if change > 0 else ("adds", WARNING)
        told = (f"{verb} {count(abs(change), 'token')} at every start", f"bold {style}")
        figures = (f"  {agent.tokens:,} -> {after:,}", MUTED)
        yield Block(line(told, figures), f"{agent.label:<13}")
    for agent, before, after in proposal.regained():
        lost = f"loses {count(after, 'line')} to its limit, not {before:,}"
        yield Block((lost, GOOD if after < before else WARNING), f"{agent.label:<13}")
    if not savings:
        yield remark("No session start costs less or more.")
