"""The commands that show and revert change sets."""

from pathlib import Path

import click
import msgspec

from memcurator import clock
from memcurator.cli import views
from memcurator.cli.common import command, open_curator, print_each, remark
from memcurator.model.history import ChangeSet
from memcurator.review.effects import tally
from memcurator.sharing import changelog
from memcurator.sharing.since import since as after


@command
def history(as_json: bool) -> None:
    """List the change sets, newest first.

    $ memcurator history | head
    """
    store = open_curator().store
    undone = store.undone()

    def fields(change_set: ChangeSet) -> dict[str, object]:
        return views.change_set_json(change_set) | {"undone": change_set.id in undone}

    def row(it: ChangeSet) -> str:
        what = tally(it.deltas) + (f" (undoes {it.undoes})" if it.undoes else "")
        mark = " (undone)" if it.id in undone else ""
        return f"{it.id}  {clock.minute(it.at)}  {it.route:<9}  {what}{mark}"

    print_each(store.history()[::-1], as_json, fields, row, "Nothing has been written yet.")


@command
@click.option(
    "--since",
    metavar="X",
    help="From this date (YYYY-MM-DD), after this change set, or since HEAD left this git ref.",
)
@click.option("--net", is_flag=True, help="Only what differs between then and now.")
@click.option("--text", "words", is_flag=True, help="With the entries' words, grouped by topic.")
@click.option("--summaries", is_flag=True, help="With --text: your sessions' summaries too.")
@click.option("--global", "everywhere", is_flag=True, help="With --text: global entries too.")
@click.option(
    "--output", type=click.Path(dir_okay=False, path_type=Path), help="Write it to this file."
)
@click.option("--force", is_flag=True, help="Replace that file even if it is no changelog.")
def changelog_command(
    since: str | None,
    net: bool,
    words: bool,
    summaries: bool,
    everywhere: bool,
    output: Path | None,
    force: bool,
    as_json: bool,
) -> None:
    """Print the approved changes as Markdown, oldest first.

    $ memcurator changelog --since main --net --text
    $ memcurator changelog --since 2026-01-31 --output MEMORY-CHANGES.md
    """
    curator = open_curator()
    change_sets = curator.store.history()
    if since is not None:
        change_sets = after(change_sets, since, curator.checkout.root)
    lines, personal = changelog.lines(change_sets, net=net), curator.personal()
    if words:
        lines, held = changelog.for_others(
            lines, curator.places(), summaries=summaries, everywhere=everywhere
        )
        remark(*held)
    else:
        lines = changelog.shared(lines, personal)
        remark(*personal.notes)
    if as_json:
        rows = [changelog.fields(line, words=words) for line in lines]
        text = msgspec.json.format(msgspec.json.encode(rows)).decode() + "\n"
    elif words:
        text = changelog.markdown_with_words(lines, curator.checkout.root)
    else:
        text = changelog.markdown(change_sets, personal, net=net)
    if output is None or str(output) == "-":
        click.echo(text, nl=False)
    else:
        changelog.save(output, text, force=force)
        remark(f"Wrote {output}.")


@command
@click.argument("changeset", default="")
def undo(changeset: str, as_json: bool) -> None:
    """Revert a change set, keeping whatever later ones built on it.

    With no CHANGESET it reverts this project's latest, and repeating it walks further back.
    To redo, undo the undo by its id.

    $ memcurator undo 8c41
    """
    views.print_written(open_curator().store.undo(changeset), as_json)
