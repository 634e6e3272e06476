"""Commands that open the terminal app."""

import os
import sys
from typing import Any, get_args

import click

from memcurator.cli.common import command, project_folder, say
from memcurator.cli.options import all_option, session_option
from memcurator.cli.sessions import read_transcript
from memcurator.config import Provider
from memcurator.curator import Curator
from memcurator.errors import MemcuratorError
from memcurator.inbox.locate import NoTranscript
from memcurator.transcripts import SeveralSessions


@command
@click.argument("name", metavar="[TRANSCRIPT]", default="")
@session_option
@all_option
@click.option(
    "--llm", type=click.Choice(get_args(Provider)), help="Draft with this model, without asking."
)
def review(name: str, session_id: str, everywhere: bool, llm: str | None) -> None:
    """Open the app: the inbox, or one transcript's review.

    The word `review` can be left out. TRANSCRIPT is a path, - for stdin, a session id or its
    prefix, or `last`.

    $ memcurator last
    """
    curator = Curator(project_folder(), llm=llm)  # the app itself shows its notices
    if not (name or session_id):
        run_app(curator, everywhere=everywhere)
        return

    from memcurator.inbox import piles

    try:
        transcript = read_transcript(curator, name, session_id)
    except SeveralSessions as several:
        if name == "-":
            raise
        run_app(curator, choices=list(several.sessions))
    except NoTranscript as gone:
        pile = piles.of_session(curator.inbox(), gone.session.key)
        run_app(curator, everywhere=everywhere, opened=curator.review(pile))
    else:
        _require_terminal(piped=name == "-")
        pile = piles.of_transcript(curator.inbox(), transcript)
        run_app(curator, everywhere=everywhere, opened=curator.review(pile))


@click.command()
def demo() -> None:
    """Try the app on sample sessions, sample answers and a throw-away store.

    \b
    Example:
      memcurator demo
    """
    from memcurator.demo import demo_curator
    from memcurator.demo.agent import play

    _require_terminal()
    with demo_curator(answer_seconds=0.7) as curator:  # long enough to see the progress
        run_app(curator)
        for line in play(curator.checkout.root):
            say(line)


def run_app(curator: Curator, **opening: Any) -> None:
    _require_terminal()
    curator.store.read()  # a store that is BLOCKED is reported on the command line
    from memcurator.tui.app import CuratorApp

    app = CuratorApp(curator, **opening)
    app.run()
    if app.crash_log:
        raise MemcuratorError(f"the app crashed. Your decisions are kept; see {app.crash_log}")


def _require_terminal(*, piped: bool = False) -> None:
    if piped and sys.stdout.isatty():
        _take_keys_from_terminal()
    if not (os.isatty(0) and sys.stdout.isatty()):
        raise MemcuratorError(
            "the app needs a terminal. Without one, use `memcurator inbox` or "
            "`memcurator extract TRANSCRIPT`, and `memcurator apply` to store"
        )


def _take_keys_from_terminal() -> None:
    """The transcript came down a pipe, which is now spent."""
    try:
        os.dup2(os.open("CONIN$" if os.name == "nt" else "/dev/tty", os.O_RDWR), 0)
    except OSError as error:
        raise MemcuratorError("cannot read keys after a pipe here; give a file's path") from error
