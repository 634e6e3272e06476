"""The commands that look entries up."""

import click

from memcurator.cli import views
from memcurator.cli.common import (
    json_option,
    open_curator,
    print_json,
    project_option,
    read_input,
    remark,
    say,
)
from memcurator.model.ids import completed
from memcurator.model.topics import CATEGORIES, is_global

semantic_option = click.option(
    "--semantic/--no-semantic",
    default=None,
    help="Also compare by meaning, with a local model. Needs the `semantic` extra.",
)


@click.command("list")
@click.option("--category", type=click.Choice(CATEGORIES, case_sensitive=False))
@click.option("--topic", default="", help="Only this topic, or those in this folder.")
@click.option(
    "--source",
    default="",
    help="Only those from this file or session; `imported` for any file.",
)
@click.option("--global", "only_global", is_flag=True, help="Only those of all your projects.")
@click.option("--pruned", is_flag=True, help="Show the pruned entries instead.")
@project_option
@json_option
def list_entries(
    category: str | None, topic: str, source: str, only_global: bool, pruned: bool, as_json: bool
) -> None:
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
        and (not source or entry.has_source(source))
        and (not only_global or is_global(entry.topic))
    ]
    entries.sort(key=lambda entry: entry.topic)
    views.print_entries(entries, as_json)


@click.command()
@click.argument("entry_id", metavar="ID")
@project_option
@json_option
def get(entry_id: str, as_json: bool) -> None:
    """Show one entry with its sources, its history and its deliveries to agents.

    The first four characters of an ID are enough, here and in every other command.

    \b
    Example:
      memcurator get 3f9a
    """
    from memcurator.cli import entry_page
    from memcurator.told import told_of

    curator = open_curator()
    store = curator.store
    entries = store.read().entries
    entry = entries[completed(entry_id, entries, "entry")]
    history = entry_page.revisions(entry, store.history())
    delivered = curator.deliveries().get(entry.id)
    told = told_of(curator.home, curator.project.id, entry.id)
    if as_json:
        deliveries = vars(delivered) | {"count": delivered.count} if delivered else None
        print_json(
            views.entry_json(entry)
            | {"history": history, "deliveries": deliveries, "told": list(map(vars, told))}
        )
    else:
        say("\n".join(entry_page.lines(entry, history, delivered, told)))


@click.command()
@click.argument("query", nargs=-1, required=True)
@click.option("--limit", type=click.IntRange(min=1), help="Show at most this many.")
@click.option("--all", "everywhere", is_flag=True, help="Span all projects.")
@semantic_option
@project_option
@json_option
def search(
    query: tuple[str, ...],
    limit: int | None,
    everywhere: bool,
    semantic: bool | None,
    as_json: bool,
) -> None:
    """Find entries by their text or topic, best first.

    \b
    Example:
      memcurator search migrations
    """
    from memcurator.matching import Search

    curator = open_curator(semantic=semantic)
    projects, warnings = curator.memories(everywhere=everywhere)
    for warning in warnings:
        remark(f"warning: {warning}")
    owned = [
        ("global" if is_global(entry.topic) else project.name, entry)
        for project, memory in projects
        for entry in memory.live
        if project is curator.project or not is_global(entry.topic)
    ]
    index = Search([entry.searchable for _, entry in owned], curator.embedder())
    found = [owned[position] for position in index.find(" ".join(query), limit)]
    if not (everywhere and found):
        views.print_entries([entry for _, entry in found], as_json, otherwise="No entry matches.")
    elif as_json:
        print_json([views.entry_json(entry) | {"project": project} for project, entry in found])
    else:
        say("\n".join(f"{project}: {views.entry_line(entry)}" for project, entry in found))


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
