"""The commands that look entries up."""

import click

from memcurator.cli import views
from memcurator.cli.common import (
    json_option,
    open_curator,
    print_json,
    project_option,
    read_input,
    say,
)
from memcurator.model.topics import CATEGORIES

semantic_option = click.option(
    "--semantic/--no-semantic",
    default=None,
    help="Also compare by meaning, with a local model. Needs the `semantic` extra.",
)


@click.command("list")
@click.option("--category", type=click.Choice(CATEGORIES, case_sensitive=False))
@click.option("--topic", default="", help="Only this topic, or those in this folder.")
@click.option("--pruned", is_flag=True, help="Show the pruned entries instead.")
@project_option
@json_option
def list_entries(category: str | None, topic: str, pruned: bool, as_json: bool) -> None:
    """List this project's entries and the global ones.

    \b
    Example:
      memcurator list --topic pitfalls
    """
    part = f"/{topic.removeprefix('mem:').strip('/').lower()}/"
    entries = [
        entry
        for entry in open_curator().store.read().entries.values()
        if entry.pruned == pruned
        and category in (None, entry.category)
        and (not topic or part in f"/{entry.topic}/")
    ]
    entries.sort(key=lambda entry: entry.topic)
    views.print_entries(entries, as_json, otherwise="No entries.")


@click.command()
@click.argument("query", nargs=-1, required=True)
@click.option("--limit", type=click.IntRange(min=1), help="Show at most this many.")
@semantic_option
@project_option
@json_option
def search(query: tuple[str, ...], limit: int | None, semantic: bool | None, as_json: bool) -> None:
    """Find entries by their text or topic, best first.

    \b
    Example:
      memcurator search migrations
    """
    from memcurator.matching import Search

    curator = open_curator(semantic=semantic)
    entries = curator.store.read().live
    index = Search([entry.searchable for entry in entries], curator.embedder())
    found = [entries[position] for position in index.find(" ".join(query), limit)]
    views.print_entries(found, as_json, otherwise="No entry matches.")


@click.command()
@click.argument("file", metavar="FILE|-")
@semantic_option
@project_option
@json_option
def match(file: str, semantic: bool | None, as_json: bool) -> None:
    """Hold each line of a file against the store.

    Each is a duplicate, a conflict, related or new, and comes with its nearest three entries.

    \b
    Example:
      echo "Use pnpm, not npm" | memcurator match -
    """
    from memcurator.matching import Matcher

    texts = [text for line in read_input(file).split("\n") if (text := line.strip())]
    curator = open_curator(semantic=semantic)
    verdicts = Matcher(curator.store.read().live, curator.embedder()).match(texts)
    if as_json:
        print_json(verdicts)
        return
    for verdict in verdicts:
        nearest = [f"  {near.score:.2f}  {near.id}  {near.text}" for near in verdict.matches]
        say("\n".join([f"{verdict.relation}: {verdict.text}", *nearest]))
