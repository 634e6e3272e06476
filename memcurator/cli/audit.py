"""`memcurator audit`."""

import os
import shutil
from collections.abc import Iterator, Sequence

import click

from memcurator.cli.common import (
    command,
    open_curator,
    print_json,
    progress_bar,
    project_folder,
    remark,
)
from memcurator.cli.health import LONG, described, dismiss, dismiss_option, finding_json, tally
from memcurator.cli.options import strict_option
from memcurator.git import Checkout
from memcurator.health.audit import wording
from memcurator.health.audit.survey import Agent, Survey, tokens_of
from memcurator.health.check import Health
from memcurator.home import Home
from memcurator.known_agents import AGENTS
from memcurator.model.health import TITLES, Finding
from memcurator.project import Registry
from memcurator.rulefiles.loading import LoadedFile
from memcurator.store import Store
from memcurator.text import clean, count, one_line, shorten

BAR = 16
NAME_COLUMN = 44
ON_DEMAND_SHOWN = 8

_COLOURS = {"loaded": "blue", "cut": "red", "on-demand": "bright_black", "hidden": "yellow"}


@command
@click.option("--agent", type=click.Choice(list(AGENTS)), help="Only this agent, in full.")
@strict_option
@dismiss_option
def audit(agent: str | None, strict: bool, dismissed: tuple[str, ...], as_json: bool) -> None:
    """Show what each agent loads here, and what is wrong with it.

    It reads CLAUDE.md, AGENTS.md and their like, and changes none. Tokens are estimates. What you
    dismiss in a shared file is listed in .memcurator-dismissed, for you to commit.

    $ memcurator audit --agent codex
    """
    folder, home = project_folder(), Home()
    if dismissed or Registry(home).find(Checkout(folder)):
        curator = open_curator()
        survey, health = curator.survey(folder, agent or ""), curator.health()
    else:  # no project is made for a look at its files, as in CI
        survey = Survey(folder, agent or "")
        health = Health(Store(home, "none"), survey.root)
    with progress_bar("Reading history", least=LONG) as progress:
        found = health.audit(survey, progress, remark)
    if dismissed:
        found = dismiss(curator, found, dismissed, for_team=True)
    if as_json:
        agents = survey.agents if agent else survey.everyone
        report = [_agent_json(survey, each) for each in agents]
        print_json({"agents": report, "findings": list(map(finding_json, found))})
    else:
        findings = (f"{described(each, TITLES[each.kind])}\n" for each in found)
        lines = [*_agents(survey, in_full=bool(agent)), *findings]
        click.echo("\n".join(lines), color=False if "NO_COLOR" in os.environ else None)
        remark(_conclusion(survey, found))
    if strict and found:
        click.get_current_context().exit(1)


def _agent_json(survey: Survey, agent: Agent) -> dict[str, object]:
    files = [
        {
            "path": clean(str(file.path)),
            "state": file.state,
            "tokens": tokens_of(file),
            "note": clean(file.note),
            "imported_by": clean(str(file.importer.path)) if file.importer else None,
        }
        for file in agent.files
    ]
    facts = {"tokens": agent.tokens, "in_use": agent in survey.in_use, "from_docs": agent.from_docs}
    return {"agent": agent.name, **facts, "memory_tokens": agent.memory_tokens, "files": files}


def _agents(survey: Survey, *, in_full: bool) -> Iterator[str]:
    files = [file for agent in survey.agents for file in agent.files]
    most = max(map(tokens_of, files), default=0)
    column = min(max((len(wording.listed_name(survey, f)) for f in files), default=0), NAME_COLUMN)

    def row(name: str, tokens: int | None, note: str = "", colour: str = "", bar: str = "") -> str:
        number = "" if tokens is None else f"{tokens:,}"
        start = f"  {bar:{BAR}} {number:>7}  {_safe(name):<{column}}"
        if not note:
            return start.rstrip()
        if len(click.unstyle(start)) + len(note) + 2 > shutil.get_terminal_size((120, 24)).columns:
            start = f"{start.rstrip()}\n{' ' * (BAR + 12)}"
        return f"{start}  {click.style(_safe(note), colour)}"

    def file_row(file: LoadedFile) -> str:
        tokens, colour = tokens_of(file), _COLOURS[file.state]
        bar = click.style(wording.bar(tokens, most, BAR, solid=file.at_start), colour)
        cost = None if file.state == "hidden" else tokens
        return row(wording.listed_name(survey, file), cost, wording.state(file), colour, bar)

    for agent in survey.agents:
        cost = f"about {count(agent.tokens, 'token')}" if agent.tokens else "nothing"
        yield f"{click.style(wording.title(agent), bold=True)}: {cost} at every session start"
        later = [file for file in agent.files if file.state == "on-demand"]
        spared = [] if in_full or len(later) <= ON_DEMAND_SHOWN + 1 else later[ON_DEMAND_SHOWN:]
        yield from (file_row(file) for file in agent.files if file not in spared)
        if agent.memory_tokens:
            yield row(wording.MEMORY, agent.memory_tokens)
        if spared:
            more = f"and {len(spared):,} more on demand; --agent {agent.name} lists them"
            yield row(more, sum(map(tokens_of, spared)))
        for path, labels in survey.unseen_by(agent).items():
            yield row(survey.name_of(path), None, wording.read_by_others(labels), "yellow")
        yield ""
    if survey.others:
        costs = (f"{wording.title(agent)} {agent.tokens:,}" for agent in survey.others)
        yield f"Tokens that other agents would load: {', '.join(costs)}.\n"
    if unloaded := [_safe(survey.name_of(path)) for path in survey.unloaded]:
        yield f"No agent loads these unasked: {shorten(', '.join(unloaded), 160)}\n"


def _conclusion(survey: Survey, found: Sequence[Finding]) -> str:
    if not any(agent.files for agent in survey.agents):
        return "No rule file, such as CLAUDE.md or AGENTS.md, is loaded here."
    result = tally(TITLES[each.kind] for each in found) if found else "No findings."
    return f"{result} To slim these files, run `memcurator` and open Audit."


def _safe(text: str) -> str:
    """One line that cannot steer the terminal, with its indent."""
    return " " * (len(text) - len(text.lstrip(" "))) + one_line(text)
