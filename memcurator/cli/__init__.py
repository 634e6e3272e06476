"""The command line. Each command's module is imported only when that command is wanted."""

import io
import sys
from importlib import import_module
from typing import Any

import click
from click.shell_completion import CompletionItem

from memcurator.cli.options import project_option
from memcurator.errors import MemcuratorError
from memcurator.text import one_line
from memcurator.version import __version__

# By task: each command, where it is defined under memcurator.cli, and what --help says of it.
SECTIONS = {
    "Every day": {
        "review": ("app:review", "Open the app, as `memcurator` alone does."),
        "status": ("status:status", "Say in one line what waits for you."),
        "add": ("writing:add", "Store one entry."),
        "search": ("reading:search", "Find entries."),
        "recall": ("recall:recall", "Find what was said in past sessions."),
        "undo": ("history:undo", "Revert the latest change, or any other."),
    },
    "Get started": {
        "demo": ("app:demo", "Try the app on samples."),
        "setup": ("agents:setup", "Connect an agent."),
        "import": ("exchange:import_command", "Review rule files or a backup into memory."),
        "doctor": ("doctor:doctor", "Show paths, settings and hooks, and what is wrong."),
    },
    "Make rules hold": {
        "record": ("record:record", "Show which rules were followed, and which broken."),
        "triggers": ("record:triggers", "Have a model propose when to remind or stop an agent."),
        "backtest": ("moments:backtest", "Show where a trigger would have fired."),
        "why": ("moments:why", "Show what a session was told, and why."),
        "context": ("agents:context", "Print what a new session is given."),
    },
    "Keep rules true": {
        "verify": ("verify:verify", "Have a model hold the rules against today's code."),
        "audit": ("audit:audit", "Show what each agent loads, and what is wrong with it."),
        "check": ("health:check", "Find entries that repeat, conflict or went stale."),
        "tidy": ("tidy:tidy", "Have a model propose merges and shorter wordings."),
    },
    "Learn from sessions": {
        "inbox": ("sessions:inbox", "List the sessions, and which are reviewed."),
        "draft": ("batch:draft", "Have a model draft lessons from the waiting sessions."),
        "extract": ("drafting:extract", "Print what one session could teach."),
        "summarize": ("drafting:summarize", "Draft one session's summary."),
        "sessions": ("recall:sessions", "List or search the approved summaries."),
        "show": ("sessions:show", "Print a transcript."),
    },
    "Look after memory": {
        "list": ("reading:list_command", "List the entries."),
        "get": ("entry_page:get", "Show all that is known about one entry."),
        "edit": ("writing:edit", "Reword an entry, move it or set its triggers."),
        "prune": ("writing:prune", "Take entries out of memory."),
        "history": ("history:history", "List the changes."),
        "forget": ("recovery:forget_command", "Erase a leaked secret for good."),
        "restore": ("recovery:restore", "Restore a damaged store from a backup."),
        "project": ("projects:project", "List the projects, or tie this folder to one."),
    },
    "Work with a team": {
        "export": ("exchange:export", "Write the entries to files that agents load."),
        "changelog": ("history:changelog_command", "Print the changes, as for a pull request."),
        "share": ("share:share", "Let a personal rule into exports and model requests."),
    },
    "For scripts and agents": {
        "apply": ("writing:apply", "Store a batch of changes from JSON."),
        "match": ("reading:match", "Say which lines repeat or contradict an entry."),
        "hook": ("agents:hook", "Give an agent memory; `setup` installs it."),
        "mcp": ("agents:mcp", "Serve memory over MCP; `setup` registers it."),
        "completion": ("completion:completion", "Print a shell's completion script."),
    },
}
COMMANDS = {name: row for section in SECTIONS.values() for name, row in section.items()}


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module, _, name = COMMANDS[cmd_name][0].partition(":")
        command: click.Command = getattr(import_module(f"memcurator.cli.{module}"), name)
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, COMMANDS))
        for title, section in SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl([(name.ljust(width), row[1]) for name, row in section.items()])

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[CompletionItem]:
        """Click's own would import every command."""
        names = [name for name in COMMANDS if name.startswith(incomplete)]
        options = click.Command.shell_complete(self, ctx, incomplete)
        return [*(CompletionItem(name, help=COMMANDS[name][1]) for name in names), *options]

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] in COMMANDS:
            return super().resolve_command(ctx, args)
        from memcurator.cli.typos import refuse_if_mistyped

        refuse_if_mistyped(ctx, args, COMMANDS)
        return super().resolve_command(ctx, ["review", *args])

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except MemcuratorError as error:
            message, code = str(error), error.exit_code
        except (click.ClickException, click.Abort, click.exceptions.Exit, BrokenPipeError):
            raise  # click has an answer to each
        except Exception as error:
            message, code = _unforeseen(error), MemcuratorError.exit_code
        click.echo(f"memcurator: {one_line(message)}", err=True)
        raise click.exceptions.Exit(code)


def _unforeseen(error: Exception) -> str:
    """The traceback goes to the log, and one line to the user."""
    from memcurator import log
    from memcurator.home import Home
    from memcurator.redact import redact

    where = log.record_crash(Home(), "command", error)
    cause = str(error) if isinstance(error, OSError) else f"internal error: {error!r}"
    return f"{redact(cause)}; the details are in {where}"


@click.group(
    cls=Commands,
    invoke_without_command=True,
    subcommand_metavar="[TRANSCRIPT | COMMAND ...]",
    context_settings={"help_option_names": ["-h", "--help"], "ignore_unknown_options": True},
)
@click.version_option(__version__, prog_name="memcurator")
@project_option
@click.pass_context
def main(ctx: click.Context) -> None:
    """git add -p for what your coding agents remember.

    \b
    Examples:
      memcurator          review what waits in this project
      memcurator last     review the latest session
      memcurator add -h   explain a command, with an example
    """
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    if ctx.invoked_subcommand is None:
        from memcurator.cli.app import review

        ctx.invoke(review)
