"""The commands that store memory directly. Running one is the user's own approval."""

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
from memcurator.errors import InvalidChange, MemcuratorError
from memcurator.model.changes import Add
from memcurator.model.topics import CATEGORIES, Category, rescoped, topic_path


@click.command()
@click.argument("text")
@click.option("--category", required=True, type=click.Choice(CATEGORIES, case_sensitive=False))
@click.option("--topic", default="", help="A subject or a whole path. The default is `general`.")
@click.option("--source", default="", help="Where it comes from: a file and line, or a commit.")
@click.option("--global", "everywhere", is_flag=True, help="Apply it to all of your projects.")
@click.option("--pin", is_flag=True, help="Deliver it first, and keep it out of bulk prunes.")
@project_option
@json_option
def add(
    text: str,
    category: Category,
    topic: str,
    source: str,
    everywhere: bool,
    pin: bool,
    as_json: bool,
) -> None:
    """Store one entry.

    \b
    Example:
      memcurator add "Prices are whole cents" --category invariant --topic money
    """
    if everywhere:
        from memcurator.redact import redact

        topic = rescoped(topic_path(redact(topic), category), category, everywhere=True)
    curator = open_curator()
    try:
        written = curator.store.apply([Add(text, category, topic, source, pinned=pin)], "cli")
    except InvalidChange as error:
        raise MemcuratorError(error.reason) from error
    views.print_notes(written.notes)
    entry = curator.store.read().entries[written.ids[0]]
    if as_json:
        print_json(views.entry_json(entry))
    else:
        say(views.entry_line(entry))


@click.command()
@click.argument("file", metavar="FILE|-")
@project_option
@json_option
def apply(file: str, as_json: bool) -> None:
    """Store a batch of changes, all or nothing.

    FILE holds {"changes": [...]}. The ops are add, edit, merge, prune, restore, cite, pin,
    confirm, rename, split, reject, unreject, summarize, unsummarize and mark; docs/store.md
    gives their fields.

    \b
    Example:
      echo '{"changes": [{"op": "prune", "id": "3f9a"}]}' | memcurator apply -
    """
    from memcurator.store.plan import parse_changes

    changes = parse_changes(read_input(file))
    views.print_written(open_curator().store.apply(changes, "cli"), as_json)
