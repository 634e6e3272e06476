"""The commands that store memory directly. Running one is the user's own approval."""

from collections.abc import Sequence

import click

from memcurator.cli import views
from memcurator.cli.common import command, open_curator, print_each, read_input, remark
from memcurator.editor import edit_text
from memcurator.errors import InvalidChange, MemcuratorError
from memcurator.matching import Matcher
from memcurator.model.changes import Add, Change, Edit, Prune
from memcurator.model.memory import Entry
from memcurator.model.topics import CATEGORIES, Category, rescoped, topic_path
from memcurator.model.triggers import Trigger
from memcurator.redact import redact
from memcurator.store import Store
from memcurator.store.plan import parse_changes
from memcurator.text import count
from memcurator.triggers.wording import parse_when

when_option = click.option(
    "--when",
    metavar="TRIGGERS",
    callback=lambda _, __, text: None if text is None else parse_when(text),
    help="""When it is needed, as JSON or a line such as 'stop runs "npm install*"'. '' clears.""",
)


@command
@click.argument("text")
@click.option("--category", required=True, type=click.Choice(CATEGORIES, case_sensitive=False))
@click.option("--topic", default="", help="A subject or a whole path. The default is `general`.")
@click.option("--source", default="", help="Where it comes from: a file and line, or a commit.")
@click.option("--global", "everywhere", is_flag=True, help="Apply it to all of your projects.")
@click.option("--pin", is_flag=True, help="Deliver it first, and keep it out of bulk prunes.")
@when_option
def add(
    text: str,
    category: Category,
    topic: str,
    source: str,
    everywhere: bool,
    pin: bool,
    when: tuple[Trigger, ...] | None,
    as_json: bool,
) -> None:
    """Store one entry, and say if it repeats or contradicts another.

    $ memcurator add "Prices are whole cents" --category invariant --topic money
    """
    if everywhere:
        topic = rescoped(topic_path(redact(topic), category), category, everywhere=True)
    store = open_curator().store
    [entry] = _write(store, [Add(text, category, topic, source, pinned=pin, when=when or ())])
    _remark_on_overlaps(store, entry)
    views.print_entry(entry, as_json)


@command
@click.argument("entry_id", metavar="ID")
@click.argument("text", required=False)
@click.option("--topic", help="Move it to this subject or whole path.")
@click.option("--category", type=click.Choice(CATEGORIES, case_sensitive=False))
@when_option
def edit(
    entry_id: str,
    text: str | None,
    topic: str | None,
    category: Category | None,
    when: tuple[Trigger, ...] | None,
    as_json: bool,
) -> None:
    """Reword an entry, move it or set its triggers. It keeps its id and its sources.

    With nothing but an ID, the text opens in $EDITOR.

    $ memcurator edit 3f9a "Prices are whole cents, never floats" --topic money
    """
    store = open_curator().store
    before = views.entry_named(store, entry_id)
    if (text, topic, category, when) == (None,) * 4 and not before.pruned:
        entry = _reworded_in_editor(store, before)
    else:
        [entry] = _write(store, [Edit(before.id, text, topic, category, when=when)])
    if entry.text != before.text:
        _remark_on_overlaps(store, entry)
    elif entry == before:
        remark("Nothing changed.")
    views.print_entry(entry, as_json)


def _reworded_in_editor(store: Store, entry: Entry) -> Entry:
    text = edit_text(entry.text).strip()
    try:
        return _write(store, [Edit(entry.id, text, rev=entry.rev)])[0]
    except MemcuratorError:
        if text:
            remark(f"Not stored: {redact(text)}")  # the editor's file is gone by now
        raise


@command
@click.argument("ids", metavar="ID...", nargs=-1, required=True)
def prune(ids: tuple[str, ...], as_json: bool) -> None:
    """Take entries out of memory, all or none. `undo` brings them back.

    With --json it prints the entry, or a list if there are several IDs.

    $ memcurator prune 3f9a 71c0
    """
    store = open_curator().store
    named = dict.fromkeys(views.entry_named(store, each).id for each in ids)
    pruned = _write(store, [Prune(entry_id) for entry_id in named])
    if len(ids) == 1:
        views.print_entry(pruned[0], as_json)
    else:
        print_each(pruned, as_json, views.entry_json, views.entry_line)
    remark(f"Pruned {count(len(pruned), 'entry')}; `memcurator undo` reverts it.")


@command
@click.argument("file", metavar="FILE|-")
def apply(file: str, as_json: bool) -> None:
    """Store a batch of changes, all or nothing.

    FILE holds {"changes": [...]}. The ops are add, edit, merge, prune, restore, cite, pin,
    confirm, rename, split, reject, unreject, summarize, unsummarize and mark; and for rule files
    reword-line, delete-line, move-line and append-line. A change that lacks a field is refused,
    with the field's name.

    $ echo '{"changes": [{"op": "prune", "id": "3f9a"}]}' | memcurator apply -
    """
    changes = parse_changes(read_input(file))
    views.print_written(open_curator().batch(changes, "cli").write(), as_json)


def _write(store: Store, changes: Sequence[Change]) -> list[Entry]:
    """The entry that each change concerned, as it now is."""
    try:
        written = store.apply(changes, "cli")
    except InvalidChange as error:
        raise MemcuratorError(error.reason) from error
    remark(*written.notes)
    entries = store.read().entries
    return [entries[entry_id] for entry_id in written.ids]


def _remark_on_overlaps(store: Store, entry: Entry) -> None:
    others = [other for other in store.read().live if other.id != entry.id]
    verbs = {"duplicate": "repeats", "conflict": "contradicts"}
    for match in Matcher.for_one_text(others, entry.text).match([entry.text])[0].matches:
        if verb := verbs.get(match.relation):
            remark(f"Stored, but it {verb} entry {match.id}: {match.text}")
