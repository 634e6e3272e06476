"""Commands that find and print sessions."""

import sys

import click

from memcurator import transcripts
from memcurator.cli.common import (
    command,
    open_curator,
    picked,
    print_json,
    progress_bar,
    refreshed,
    remark,
    say,
    warn,
)
from memcurator.cli.options import all_option, session_option
from memcurator.curator import Curator
from memcurator.inbox.inbox import Row
from memcurator.inbox.locate import load_transcript
from memcurator.model.transcript import Transcript
from memcurator.text import count, shorten


def read_transcript(curator: Curator, name: str, session_id: str = "") -> Transcript:
    if not (name or session_id):
        raise click.UsageError("Give a TRANSCRIPT: a path, -, a session id or `last`.")
    if name == "-":
        return transcripts.read_bytes(sys.stdin.buffer.read(), session_id=session_id)
    with progress_bar() as progress:
        return load_transcript(curator.inbox(), name, session_id, progress)


@command
@click.argument("name", metavar="TRANSCRIPT", default="")
@session_option
def show(name: str, session_id: str, as_json: bool) -> None:
    """Print a transcript's turns as they were read.

    TRANSCRIPT is a path, - for stdin, a session id or its prefix, or `last`.

    $ memcurator show last --json
    """
    transcript = read_transcript(open_curator(), name, session_id)
    session = transcript.session
    warn(*transcript.warnings)
    if not as_json:
        for turn in transcript.turns:
            say(f"{turn.index:>4} {turn.role:<8} " + turn.text.replace("\n", "\n" + " " * 14))
        return
    turns = [picked(turn, "index", "role", "text") for turn in transcript.turns]
    about = {"session_id": session.id, **picked(session, "format", "title", "cwd")}
    print_json(about | {"turns": turns, "warnings": transcript.warnings})


@command
@all_option
@click.option("--folded", is_flag=True, help="Include trivial, subagent and headless sessions.")
def inbox(everywhere: bool, folded: bool, as_json: bool) -> None:
    """List this project's sessions and their review state.

    With --json, trivial and headless sessions are listed too, and `candidates` counts the lessons
    and the passages that were found without a model.

    $ memcurator inbox --all
    """
    box = refreshed(open_curator().inbox(everywhere=everywhere))
    warn(*filter(None, [*box.failures(), box.background_failure()]))
    rows = box.rows()
    if as_json:
        print_json([_row_json(row) for row in rows if folded or row.folded != "subagent"])
        return
    shown = [row for row in rows if folded or not row.folded]
    for row in shown:
        session = row.session
        title = f"{row.project}: {row.title}" if box.everywhere else row.title
        lessons = count(row.lessons, "lesson") if row.lessons else "-"
        say(
            f"{session.id[:13]:<13}  {session.format:<11}  {session.updated[:10]:<10}  "
            f"{row.label:<12}  {lessons:<10}  {shorten(title, 60)}"
        )
    if len(rows) > len(shown):
        remark(f"{count(len(rows) - len(shown), 'session')} more with --folded.")
    if not rows:
        remark("No session was found. `memcurator PATH` opens a file. Looked in:")
        remark(*(f"  {place.path}" for place in box.places()))


def _row_json(row: Row) -> dict[str, object]:
    session = row.session
    return {
        "session_id": session.id,
        **picked(session, "format", "path", "updated"),
        **picked(row, "state", "title", "lessons"),
        "candidates": row.lessons + row.passages,
        "leads": row.passages,
        "failure": row.failure or None,
        "drafted_by": row.model or None,
        "branch": session.branch or None,
        "project": row.project if row.place else None,
        "folded": row.folded or None,
    }
