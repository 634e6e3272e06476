"""Commands that find and print sessions."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import click

from memcurator.cli.common import (
    json_option,
    open_curator,
    print_json,
    project_option,
    remark,
    say,
)
from memcurator.model.progress import Progress
from memcurator.text import count, shorten

if TYPE_CHECKING:
    from memcurator.curator import Curator
    from memcurator.inbox.inbox import Row
    from memcurator.model.transcript import Transcript

BAR_FROM_BYTES = 20_000_000
BAR_WIDTH = 30

session_option = click.option(
    "--session-id", default="", metavar="ID", help="One session of a file that holds many."
)


@contextmanager
def progress_bar(label: str = "Reading", least: int = BAR_FROM_BYTES) -> Iterator[Progress]:
    """Draws on a terminal's stderr, for work big enough to be waited for."""
    shown = -1

    def draw(done: int, total: int) -> None:
        nonlocal shown
        if total >= least and sys.stderr.isatty() and done * 100 // total != shown:
            shown = done * 100 // total
            bar = "#" * (shown * BAR_WIDTH // 100)
            click.echo(f"\r{label} [{bar:{BAR_WIDTH}}] {shown:3}%", nl=False, err=True)

    try:
        yield draw
    finally:
        if shown >= 0:
            click.echo("\r\x1b[K", nl=False, err=True)


def read_transcript(curator: "Curator", name: str, session_id: str = "") -> "Transcript":
    from memcurator import transcripts
    from memcurator.inbox.locate import load_transcript

    if name == "-":
        return transcripts.read_bytes(sys.stdin.buffer.read(), session_id=session_id)
    with progress_bar() as progress:
        return load_transcript(curator.inbox(), name, session_id, progress)


def open_transcript(curator: "Curator", name: str, session_id: str = "") -> "Transcript":
    """A transcript to learn from, with a remark if it is another project's."""
    transcript = read_transcript(curator, name, session_id)
    if elsewhere := curator.inbox().recorded_elsewhere(transcript.session):
        remark(elsewhere)
    return transcript


@click.command()
@click.argument("name", metavar="TRANSCRIPT", default="")
@session_option
@project_option
@json_option
def show(name: str, session_id: str, as_json: bool) -> None:
    """Print a transcript's turns as they were read.

    TRANSCRIPT is a path, - for stdin, a session id or its prefix, or `last`.

    \b
    Example:
      memcurator show last --json
    """
    if not (name or session_id):
        raise click.UsageError("Give a TRANSCRIPT: a path, -, a session id or `last`.")
    transcript = read_transcript(open_curator(), name, session_id)
    session = transcript.session
    for warning in transcript.warnings:
        remark(f"warning: {warning}")
    if not as_json:
        for turn in transcript.turns:
            say(f"{turn.index:>4} {turn.role:<8} " + turn.text.replace("\n", "\n" + " " * 14))
        return
    turns = [
        {"index": each.index, "role": each.role, "text": each.text} for each in transcript.turns
    ]
    print_json(
        {
            "format": session.format,
            "session_id": session.id,
            "title": session.title,
            "cwd": session.cwd,
            "turns": turns,
            "warnings": transcript.warnings,
        }
    )


@click.command()
@click.option("--all", "everywhere", is_flag=True, help="Span all projects.")
@click.option("--folded", is_flag=True, help="Include trivial, subagent and headless sessions.")
@project_option
@json_option
def inbox(everywhere: bool, folded: bool, as_json: bool) -> None:
    """List this project's sessions and their review state.

    With --json, trivial and headless sessions are listed too, and `candidates` counts the lessons
    and the passages that were found without a model.

    \b
    Example:
      memcurator inbox --all
    """
    box = open_curator().inbox(everywhere=everywhere)
    with progress_bar() as progress:
        box.refresh(progress)
    for failure in filter(None, [*box.failures(), box.background_failure()]):
        remark(f"warning: {failure}")
    rows = box.rows()
    if as_json:
        print_json([_row_json(row) for row in rows if folded or row.folded != "subagent"])
        return
    shown = [row for row in rows if folded or not row.folded]
    spans = box.everywhere
    for row in shown:
        session = row.session
        title = f"{row.project}: {row.title}" if spans else row.title
        lessons = count(row.lessons, "lesson") if row.lessons else "-"
        say(
            f"{session.id[:13]:<13}  {session.format:<11}  {session.updated[:10]:<10}  "
            f"{row.label:<12}  {lessons:<10}  {shorten(title, 60)}"
        )
    if len(rows) > len(shown):
        remark(f"{count(len(rows) - len(shown), 'session')} more with --folded.")
    if not rows:
        remark("No session was found. `memcurator PATH` opens a file. Looked in:")
        remark("\n".join(f"  {place.path}" for place in box.places()))


def _row_json(row: "Row") -> dict[str, object]:
    session = row.session
    return {
        "session_id": session.id,
        "format": session.format,
        "path": session.path,
        "state": row.state,
        "title": row.title,
        "updated": session.updated,
        "candidates": row.lessons + row.passages,
        "lessons": row.lessons,
        "leads": row.passages,
        "failure": row.failure or None,
        "drafted_by": row.model or None,
        "branch": session.branch or None,
        "project": row.project if row.place else None,
        "folded": row.folded or None,
    }


@click.command()
@click.argument("query", default="")
@project_option
@json_option
def sessions(query: str, as_json: bool) -> None:
    """List or search the approved summaries.

    \b
    Example:
      memcurator sessions "webhook retries"
    """
    from memcurator.recall.search import summaries_with, summarised

    curator = open_curator()
    pasts = summarised(curator.project, curator.store.read())
    found = [(it.session, it.summary) for it in summaries_with(query, pasts) if it.summary]
    if as_json:
        print_json(
            [
                {
                    "session_id": session.id,
                    "title": summary.title,
                    "summary": summary.text,
                    "format": session.format,
                    "author": summary.author,
                    "automatic": summary.automatic,
                }
                for session, summary in found
            ]
        )
        return
    for session, summary in found:
        how = summary.author + (", approved automatically" if summary.automatic else "")
        say(f"{summary.title}  [{session.citation}; {how}]\n{summary.text}\n")
    if not found:
        remark("No approved summary matches." if query else "No summary has been approved yet.")
