"""Every way in which these tests reach memcurator. None names a module that may move."""

import asyncio
import io
import json
import sys
from contextlib import redirect_stdout
from unittest.mock import patch

from click.testing import CliRunner
from textual.app import App

from memcurator.cli import main
from scripts.user import User


def run(*arguments, stdin=None):
    """What a command prints. It must succeed."""
    result = CliRunner().invoke(main, arguments, input=stdin, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def run_json(*arguments, stdin=None):
    return json.loads(run(*arguments, "--json", stdin=stdin))


def entries(*flags):
    return {each["text"]: each for each in run_json("list", *flags)}


class _Terminal(io.StringIO):
    def isatty(self):
        return True


def run_app(*arguments, typing=()):
    """The words on the screen as the command opens the app, and after each string is typed."""
    screens = []

    async def drive(app):
        async with app.run_test(size=(160, 40)) as pilot:
            user = User(pilot)
            await user.wait()
            screens.append(user.reads)
            for keys in typing:
                await user.type(keys)
                screens.append(user.reads)

    with (
        patch.object(App, "run", lambda app, **_: asyncio.run(drive(app))),
        patch("os.isatty", return_value=True),
        patch("sys.stdin", _Terminal()),
        redirect_stdout(_Terminal()),
    ):
        exit_code = main(arguments, standalone_mode=False)
    assert not exit_code, f"memcurator exited with {exit_code}"
    return screens


def ask_server(command, environment, *calls):
    """An MCP server's tools and prompts, and its answer to each `(tool, arguments)`."""
    from mcp import Client, StdioServerParameters, stdio_client

    async def ask():
        server = StdioServerParameters(command=command[0], args=command[1:], env=environment)
        async with Client(stdio_client(server, errlog=sys.__stderr__)) as client:
            tools, prompts = await client.list_tools(), await client.list_prompts()
            results = [await client.call_tool(*call) for call in calls]
        assert not any(result.is_error for result in results), results
        return tools.tools, prompts.prompts, [result.content[0].text for result in results]

    return asyncio.run(ask())
