"""The commands that search past sessions and their summaries."""

import click

from memcurator import clock
from memcurator.cli.common import (
    command,
    open_curator,
    picked,
    print_each,
    print_json,
    progress_bar,
    refreshed,
    remark,
)
from memcurator.cli.options import all_option
from memcurator.model.memory import Summary
from memcurator.model.transcript import Session
from memcurator.recall.query import Query
from memcurator.recall.search import Hit, summaries_with, summarised
from memcurator.text import clean


@command
@click.argument("words", metavar="QUERY...", nargs=-1, required=True)
@click.option("--limit", type=click.IntRange(min=1), default=20, help="Show at most this many.")
@all_option
def recall(words: tuple[str, ...], limit: int, everywhere: bool, as_json: bool) -> None:
    """Search approved summaries, then what was said in every past session.

    $ memcurator recall what did we decide about retries
    """
    curator = open_curator()
    inbox, query = refreshed(curator.inbox(everywhere=everywhere)), Query(" ".join(words))
    past = curator.recall(inbox)
    with progress_bar("Indexing") as progress:
        past.update(progress)
    hits = past.find(query, limit)
    if as_json:
        print_json([_as_json(hit, query) for hit in hits])
    elif hits:
        click.echo("\n".join(_shown(hit, query, inbox.everywhere) for hit in hits))
    else:
        remark("No summary or session says that.")


def _as_json(hit: Hit, query: Query) -> dict[str, object]:
    return {
        "session_id": hit.past.session.id,
        "title": hit.past.title,
        "turn": hit.turn,
        "excerpt": query.excerpt(hit.sentence),
        "role": hit.role,
        "project": hit.past.project,
    }


def _shown(hit: Hit, query: Query, with_project: bool) -> str:
    session, excerpt = hit.past.session, clean(query.excerpt(hit.sentence))
    facts = [
        hit.past.project if with_project else "",
        session.citation,
        clock.spoken(session.updated) if session.updated else "",
        hit.role if hit.turn is None else f"turn {hit.turn}, {hit.role}",
    ]
    text, at = "", 0
    for start, end in query.marks(excerpt):
        start, end = max(start, at), max(end, at)  # two terms may match one word
        text += excerpt[at:start] + click.style(excerpt[start:end], bold=True, underline=True)
        at = end
    return (
        clean(f"{hit.past.title} ({', '.join(filter(None, facts))})") + f"\n  {text}{excerpt[at:]}"
    )


@command
@click.argument("query", default="")
def sessions(query: str, as_json: bool) -> None:
    """List or search the approved summaries.

    $ memcurator sessions "webhook retries"
    """
    curator = open_curator()
    pasts = summarised(curator.project, curator.store.read())
    found = [(it.session, it.summary) for it in summaries_with(query, pasts) if it.summary]
    nothing = "No approved summary matches." if query else "No summary has been approved yet."
    print_each(found, as_json, _summary_json, _summary_text, nothing)


def _summary_json(found: tuple[Session, Summary]) -> dict[str, object]:
    session, summary = found
    about = {"session_id": session.id, "format": session.format, "summary": summary.text}
    return about | picked(summary, "title", "author", "automatic")


def _summary_text(found: tuple[Session, Summary]) -> str:
    session, summary = found
    how = summary.author + (", approved automatically" if summary.automatic else "")
    return f"{summary.title}  [{session.citation}; {how}]\n{summary.text}\n"
