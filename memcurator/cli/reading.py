"""The commands that look entries up."""

import click

from memcurator.cli import views
from memcurator.cli.common import (
    command,
    open_curator,
    print_each,
    print_json,
    read_input,
    say,
    warn,
)
from memcurator.cli.options import all_option
from memcurator.matching import Matcher, Search
from memcurator.model.topics import CATEGORIES, is_global

semantic_option = click.option(
    "--semantic/--no-semantic",
    default=None,
    help="Also compare by meaning, with a local model. Needs the `semantic` extra.",
)


@command
@click.option("--category", type=click.Choice(CATEGORIES, case_sensitive=False))
@click.option("--topic", default="", help="Only this topic, or those in this folder.")
@click.option(
    "--source",
    default="",
    help="Only those from this file or session; `imported` for any file.",
)
@click.option("--global", "only_global", is_flag=True, help="Only those of all your projects.")
@click.option("--pruned", is_flag=True, help="Show the pruned entries instead.")
def list_command(
    category: str | None, topic: str, source: str, only_global: bool, pruned: bool, as_json: bool
) -> None:
    """List this project's entries and the global ones.

    $ memcurator list --topic pitfalls
    """
    part = f"/{topic.removeprefix('mem:').strip('/').lower()}/"
    entries = [
        entry
        for entry in open_curator().store.read().entries.values()
        if entry.pruned == pruned
        and category in (None, entry.category)
        and (not topic or part in f"/{entry.topic}/")
        and (not source or entry.has_source(source))
        and (not only_global or is_global(entry.topic))
    ]
    entries.sort(key=lambda entry: entry.topic)
    print_each(entries, as_json, views.entry_json, views.entry_line, "No entries.")


@command
@click.argument("query", nargs=-1, required=True)
@click.option("--limit", type=click.IntRange(min=1), help="Show at most this many.")
@all_option
@semantic_option
def search(
    query: tuple[str, ...],
    limit: int | None,
    everywhere: bool,
    semantic: bool | None,
    as_json: bool,
) -> None:
    """Find entries by their text or topic, best first.

    $ memcurator search migrations
    """
    curator = open_curator(semantic=semantic)
    projects, warnings = curator.memories(everywhere=everywhere)
    warn(*warnings)
    owned = [
        ("global" if is_global(entry.topic) else project.name, entry)
        for project, memory in projects
        for entry in memory.live
        if project is curator.project or not is_global(entry.topic)
    ]
    index = Search([entry.searchable for _, entry in owned], curator.embedder())
    found = [owned[position] for position in index.find(" ".join(query), limit)]
    if not (everywhere and found):
        entries = [entry for _, entry in found]
        print_each(entries, as_json, views.entry_json, views.entry_line, "No entry matches.")
    elif as_json:
        print_json([views.entry_json(entry) | {"project": project} for project, entry in found])
    else:
        say("\n".join(f"{project}: {views.entry_line(entry)}" for project, entry in found))


@command
@click.argument("file", metavar="FILE|-")
@semantic_option
def match(file: str, semantic: bool | None, as_json: bool) -> None:
    """Hold each line of a file against the store.

    Each is a duplicate, a conflict, related or new, and comes with its nearest three entries.

    $ echo "Use pnpm, not npm" | memcurator match -
    """
    texts = [text for line in read_input(file).split("\n") if (text := line.strip())]
    curator = open_curator(semantic=semantic)
    verdicts = Matcher(curator.store.read().live, curator.embedder()).match(texts)
    if as_json:
        print_json(verdicts)
        return
    for verdict in verdicts:
        nearest = [f"  {near.score:.2f}  {near.id}  {near.text}" for near in verdict.matches]
        say("\n".join([f"{verdict.relation}: {verdict.text}", *nearest]))
