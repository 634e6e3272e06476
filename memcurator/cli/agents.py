"""The commands that connect agents: context, setup, hook and mcp."""

import os
from pathlib import Path

import click

from memcurator.agents.context import start
from memcurator.agents.context.layout import called_for
from memcurator.agents.context.loaded import LoadedText
from memcurator.agents.hooks import run
from memcurator.agents.hooks.delivery import Delivery
from memcurator.agents.hooks.payload import Payload
from memcurator.agents.hooks.prompt import due_for_prompt
from memcurator.agents.setup import Setup
from memcurator.cli.common import command, confirm, open_curator, project_folder, remark, say
from memcurator.cli.options import yes_option
from memcurator.curator import Curator
from memcurator.home import Home
from memcurator.known_agents import AGENT_NAMES, announced_project

_DIFF_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


@command
@click.option("--query", default="", help="Put the entries that match this first.")
@click.option(
    "--max-chars",
    type=click.IntRange(min=0),
    metavar="N",
    help="The cap, wrapper included, in place of the setting and the agents' own limits.",
)
@click.option("--prompt", metavar="TEXT", help="Print instead what this prompt would bring.")
@click.option(
    "--agent",
    type=click.Choice(AGENT_NAMES),
    help="Leave out what this agent loads from files here, as its hooks do.",
)
def context(query: str, max_chars: int | None, prompt: str | None, agent: str | None) -> None:
    """Print the text that a new session is given.

    $ memcurator context --query "database migrations" --max-chars 2000
    $ memcurator context --prompt "Why do refunds round the wrong way?"
    """
    if prompt is not None and (query or max_chars is not None):
        raise click.UsageError("--prompt does not go with --query or --max-chars")
    curator = open_curator()
    store, settings = curator.store, curator.settings
    loaded = LoadedText.of(agent, Path(project_folder())) if agent else None
    if prompt is None:
        text = start.context(
            store, settings, query, max_chars, loaded, root=curator.checkout.root
        ).text
        click.echo(text, nl=False)
        if not text and (store.read().live or store.read().summaries):
            in_files = loaded and curator.context(query, max_chars)
            remark("Its files hold it all." if in_files else "Nothing fits in so few characters.")
        return
    lines = _brought_by(prompt, curator.home, agent)
    click.echo(called_for(list(lines.values())), nl=False)
    if not lines:
        remark("This prompt calls for no entry.")
    elif known := lines.keys() & curator.fitting_ids():
        remark(f"The start context holds {len(known)} of these; only a trigger repeats one.")


def _brought_by(prompt: str, home: Home, agent: str | None) -> dict[str, str]:
    """The lines that a new session's prompt hook would give, by id. Nothing is noted."""
    fields: dict[str, object] = {"prompt": prompt, "session_id": os.urandom(8).hex()}
    payload = Payload(fields, "prompt", agent or "", str(project_folder()))
    delivery = Delivery(home, payload, lambda error: remark(str(error)))
    delivery.loads_files = bool(agent)
    return delivery.lines(due_for_prompt(delivery))


@command
@click.argument("agent", type=click.Choice(AGENT_NAMES))
@click.option("--remove", is_flag=True, help="Take out what set-up put in.")
@yes_option
@click.option("--no-mcp", is_flag=True, help="Install only the hooks: no MCP server or skill.")
@click.option(
    "--no-prompt-hooks", is_flag=True, help="Leave out the hooks for prompts and tool calls."
)
def setup(agent: str, remove: bool, yes: bool, no_mcp: bool, no_prompt_hooks: bool) -> None:
    """Connect an agent: hooks, the MCP server and a skill.

    It shows the changes to the agent's user-level files, and asks first.

    $ memcurator setup claude-code
    """
    if remove and (no_mcp or no_prompt_hooks):
        flag = "--no-mcp" if no_mcp else "--no-prompt-hooks"
        raise click.UsageError(f"--remove takes out everything, so it does not go with {flag}")
    planned = Setup(
        open_curator().home, agent, remove=remove, mcp=not no_mcp, prompt_hooks=not no_prompt_hooks
    )
    label = planned.agent.label
    if planned.diff:
        for line in planned.diff.splitlines():
            click.secho(line, fg=_DIFF_COLOURS.get(line[:1]))
        if not yes:
            confirm("Make these changes?", "nothing was changed")
        planned.apply()
        say(f"Removed memcurator from {label}." if remove else f"{label} is set up.")
    else:
        say(f"{label} is not set up." if remove else f"{label} is already set up.")
    remark(*planned.notes)


@click.command(
    context_settings={"ignore_unknown_options": True},
    options_metavar="EVENT [--agent AGENT] [--home DIR] [--project DIR]",
)
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED, metavar="")
@click.pass_context
def hook(ctx: click.Context, arguments: tuple[str, ...]) -> None:
    """What an agent runs to be given memory.

    EVENT is session-start, prompt, tool or session-end. It reads the agent's JSON on standard
    input, and always exits 0. `setup` installs it.

    \b
    Example:
      echo '{"cwd": "."}' | memcurator hook session-start --agent codex
    """
    folder = ctx.meta.get("project")
    run([*arguments, f"--project={folder}"] if folder else list(arguments))


@command
@click.option(
    "--home", metavar="DIR", help="Stands for MEMCURATOR_HOME, which agents may not pass on."
)
@click.pass_context
def mcp(ctx: click.Context, home: str | None) -> None:
    """Serve memory to an agent over MCP, on stdio.

    The agent can read and propose. `setup` registers this command.

    $ memcurator mcp --project ~/work/shop
    """
    from memcurator.agents.mcp import build_server
    from memcurator.inbox.proposals import Proposals

    if home:
        os.environ["MEMCURATOR_HOME"] = home
    folder = Path(ctx.meta.get("project") or announced_project() or project_folder())
    build_server(lambda: Curator(folder).store, lambda: Proposals(Curator(folder).inbox())).run()
