"""The command line. Each command's module is imported only when that command is wanted."""

import io
import sys
from importlib import import_module
from typing import Any

import click

from memcurator.cli.common import project_option
from memcurator.errors import MemcuratorError
from memcurator.text import one_line
from memcurator.version import __version__

# A command, and where it is defined under memcurator.cli.
COMMANDS = {
    "review": "app:review",
    "demo": "app:demo",
    "status": "status:status",
    "inbox": "sessions:inbox",
    "show": "sessions:show",
    "extract": "drafting:extract",
    "draft": "batch:draft",
    "summarize": "drafting:summarize",
    "sessions": "sessions:sessions",
    "recall": "recall:recall",
    "add": "writing:add",
    "edit": "writing:edit",
    "prune": "writing:prune",
    "apply": "writing:apply",
    "list": "reading:list_entries",
    "get": "reading:get",
    "search": "reading:search",
    "match": "reading:match",
    "record": "record:record",
    "triggers": "record:triggers",
    "check": "health:check",
    "verify": "verify:verify",
    "tidy": "tidy:tidy",
    "audit": "audit:audit",
    "history": "history:history",
    "changelog": "history:changelog",
    "undo": "history:undo",
    "forget": "recovery:forget",
    "restore": "recovery:restore",
    "context": "agents:context",
    "backtest": "moments:backtest",
    "why": "moments:why",
    "export": "exchange:export",
    "import": "exchange:import_files",
    "share": "share:share",
    "setup": "agents:setup",
    "hook": "agents:hook",
    "mcp": "agents:mcp",
    "project": "projects:project",
    "doctor": "doctor:doctor",
    "completion": "completion:completion",
}


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module, _, name = COMMANDS[cmd_name].partition(":")
        command: click.Command = getattr(import_module(f"memcurator.cli.{module}"), name)
        return command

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
      memcurator          open this project's inbox
      memcurator last     review the latest session
      memcurator demo     try it on samples
    """
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    if ctx.invoked_subcommand is None:
        from memcurator.cli.app import review

        ctx.invoke(review)
