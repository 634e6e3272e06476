"""`memcurator recall`."""

from itertools import groupby
from typing import TYPE_CHECKING

import click

from memcurator import clock
from memcurator.cli.common import json_option, open_curator, print_json, project_option, remark
from memcurator.cli.sessions import progress_bar
from memcurator.text import clean

if TYPE_CHECKING:
    from memcurator.recall.query import Query
    from memcurator.recall.search import Hit


@click.command()
@click.argument("words", metavar="QUERY...", nargs=-1, required=True)
@click.option("--limit", type=click.IntRange(min=1), default=20, help="Show at most this many.")
@click.option("--all", "everywhere", is_flag=True, help="Span all projects.")
@project_option
@json_option
def recall(words: tuple[str, ...], limit: int, everywhere: bool, as_json: bool) -> None:
    """Search approved summaries, then what was said in every past session.

    \b
    Example:
      memcurator recall what did we decide about retries
    """
    from memcurator.recall.query import Query

    curator = open_curator()
    inbox, query = curator.inbox(everywhere=everywhere), Query(" ".join(words))
    with progress_bar() as progress:
        inbox.refresh(progress)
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


def _as_json(hit: "Hit", query: "Query") -> dict[str, object]:
    return {
        "session_id": hit.past.session.id,
        "title": hit.past.title,
        "turn": hit.turn,
        "excerpt": query.excerpt(hit.sentence),
        "role": hit.role,
        "project": hit.past.project,
    }


def _shown(hit: "Hit", query: "Query", with_project: bool) -> str:
    session, excerpt = hit.past.session, clean(query.excerpt(hit.sentence))
    facts = [
        hit.past.project if with_project else "",
        session.citation,
        clock.spoken(session.updated) if session.updated else "",
        hit.role if hit.turn is None else f"turn {hit.turn}, {hit.role}",
    ]
    marked = {at for start, end in query.marks(excerpt) for at in range(start, end)}
    runs = groupby(enumerate(excerpt), lambda pair: pair[0] in marked)
    pieces = (("".join(letter for _, letter in run), is_match) for is_match, run in runs)
    text = "".join(
        click.style(it, bold=True, underline=True) if bold else it for it, bold in pieces
    )
    return clean(f"{hit.past.title} ({', '.join(filter(None, facts))})") + f"\n  {text}"
