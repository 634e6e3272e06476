"""Commands that open the terminal app."""

import os
import sys
from typing import TYPE_CHECKING, Any, get_args

import click

from memcurator.cli.common import project_folder, project_option, say
from memcurator.cli.sessions import read_transcript, session_option
from memcurator.config import Provider
from memcurator.errors import MemcuratorError

if TYPE_CHECKING:
    from memcurator.curator import Curator
    from memcurator.model.proposal import Proposal


@click.command()
@click.argument("name", metavar="[TRANSCRIPT]", default="")
@session_option
@click.option("--all", "everywhere", is_flag=True, help="Span all projects in the inbox.")
@click.option(
    "--llm",
    type=click.Choice(get_args(Provider)),
    help="Draft with this model, without asking.",
)
@project_option
def review(name: str, session_id: str, everywhere: bool, llm: str | None) -> None:
    """Open the app: the inbox, or one transcript's review.

    The word `review` can be left out. TRANSCRIPT is a path, - for stdin, a session id or its
    prefix, or `last`.

    \b
    Example:
      memcurator last
    """
    from memcurator.curator import Curator

    curator = Curator(project_folder(), llm=llm)  # the app itself shows its notices
    if not (name or session_id):
        _run(curator, everywhere=everywhere)
        return

    from memcurator.inbox import piles
    from memcurator.inbox.locate import NoTranscript
    from memcurator.transcripts import SeveralSessions

    try:
        transcript = read_transcript(curator, name, session_id)
    except SeveralSessions as several:
        if name == "-":
            raise
        _run(curator, choices=list(several.sessions))
    except NoTranscript as gone:
        pile = piles.of_session(curator.inbox(), gone.session.key)
        _run(curator, everywhere=everywhere, opened=curator.review(pile))
    else:
        _require_terminal(piped=name == "-")
        pile = piles.of_transcript(curator.inbox(), transcript)
        _run(curator, everywhere=everywhere, opened=curator.review(pile))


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
        _run(curator)
        for line in play(curator.checkout.root):
            say(line)


def open_app(curator: "Curator", imported: "list[Proposal]") -> None:
    _run(curator, opened=curator.review(curator.import_pile(imported)))


def _run(curator: "Curator", **opening: Any) -> None:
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
