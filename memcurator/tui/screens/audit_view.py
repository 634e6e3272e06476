"""How the Audit screen draws agents, files and rules."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from textual.content import Content

from memcurator.errors import MemcuratorError
from memcurator.health.audit import wording
from memcurator.health.audit.survey import Agent, Survey, tokens_of
from memcurator.model.proposal import Proposal
from memcurator.review.lines import Fate
from memcurator.rulefiles.loading import LoadedFile
from memcurator.rulefiles.tree import Node, RuleFile
from memcurator.text import count
from memcurator.tui.text import (
    BAD,
    GOOD,
    HEADING,
    KEY,
    MUTED,
    WARNING,
    Block,
    Part,
    fit,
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
_FATES = {"reworded": ("[~]", WARNING), "deleted": ("[-]", BAD), "moved": ("[>]", GOOD)}


class Title(NamedTuple):
    text: str
    aside: str = ""


class Unseen(NamedTuple):
    """A file that the agent in view does not load, and the agents that do."""

    path: Path
    labels: list[str]


class Ours(NamedTuple):
    """The start context that our own hook adds."""

    tokens: int


Row = Title | LoadedFile | Ours | Unseen | Proposal | Node


def overview(survey: Survey, agent: Agent, flagged: Sequence[Proposal]) -> list[Row]:
    later = [file for file in agent.files if file.state == "on-demand"]
    missed: list[Row] = [file for file in agent.files if file.state == "hidden"]
    missed += [Unseen(*each) for each in survey.unseen_by(agent).items()]
    missed += [Unseen(path, []) for path in survey.unloaded]
    at_start: list[Row] = [
        *agent.at_start,
        *[Ours(agent.memory_tokens)] * bool(agent.memory_tokens),
    ]
    groups: list[tuple[Title, Sequence[Row]]] = [
        (Title("At every start, in this order", count(agent.tokens, "token")), at_start),
        (Title("Flagged", f"{len(flagged):,}"), flagged),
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
    kept, whole = (
        round(width * each / max(most, 1)) for each in (min(agent.tokens, after), agent.tokens)
    )
    saved = wording.HOLLOW * (whole - max(kept, drawn))
    return line(*parts, (wording.SOLID * (kept - drawn), MUTED), (saved, GOOD))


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


def ours_row(ours: Ours, width: int) -> Content:
    return spread(wording.MEMORY, f"{ours.tokens:,}", width)


def flag_row(proposal: Proposal, width: int) -> Content:
    return fit(line((f"{proposal.group}  ", WARNING), proposal.text), width)


def rule_row(node: Node, fate: Fate | None, marks: Part, most: int, width: int) -> Content:
    mark, style = _FATES[fate.word] if fate else ("   ", "")
    depth = sum(each.kind != "heading" for each in node.ancestors)
    text = (node.text, {"heading": HEADING, "code": MUTED, "comment": MUTED}.get(node.kind, ""))
    if fate:
        text = (fate.words or node.text, "" if fate.word == "reworded" else f"strike {MUTED}")
    bar = f" {wording.bar(node.tokens, most, RULE_BAR)}" if node.kind == "heading" else ""
    left = line((f"{node.line:>3} ", MUTED), (mark, style), " " + "  " * depth, text)
    tokens = (f"{node.tokens:>6,}", "bold" if node.kind == "heading" else MUTED)
    return spread(
        left, line((fate.word, style) if fate else marks, (bar, "$primary"), tokens), width
    )


def file_details(survey: Survey, path: Path, doing: str, width: int) -> list[Block]:
    """How its rules are `doing`, who loads it, and where its tokens go."""
    alike: dict[tuple[str, str], list[str]] = {}
    for agent in survey.agents:
        alike.setdefault(_treatment(survey, agent, path), []).append(wording.title(agent))
    blocks = [Block((doing, "bold"))] if doing else []
    blocks += [Block(line(f"{', '.join(names)}: ", how)) for how, names in alike.items()]
    try:
        sections = _sections(survey.file(path))
    except MemcuratorError as error:
        return [*blocks, remark(str(error), WARNING)]
    if len(sections) < 2:
        nodes = survey.file(path).nodes[:RULES_SHOWN]
        return [*blocks, Block(), *(Block((node.text, MUTED), most=2) for node in nodes)]
    blocks.append(heading("Where its tokens go"))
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


def rule_details(node: Node, fate: Fate | None, about: Sequence[Block]) -> list[Block]:
    blocks = [*(Block(row) for row in node.source.split("\n")), *about]
    if node.is_exported:
        blocks.append(remark("This is exported memory: change the entry in Memory."))
    if fate:
        said = f"{fate.word} to {to}" if (to := fate.to or fate.words) else fate.word
        blocks.append(labelled("will be", (said, _FATES[fate.word][1])))
    if node.children:
        blocks.append(heading(f"Goes with it: {count(len(node.family) - 1, 'line')}"))
    return [*blocks, *(Block((each.text, MUTED), most=2) for each in node.family[1:RULES_SHOWN])]
