"""The commands for when something has gone wrong: a leaked secret, or a damaged store."""

import click

from memcurator import clock
from memcurator.agents.context.refresh import refresh_context
from memcurator.cli.common import command, confirm, open_curator, remark, say
from memcurator.cli.options import yes_option
from memcurator.store import Store, forget, recovery
from memcurator.text import count, shorten


@command
@click.argument("entry_id", metavar="ID")
@yes_option
def forget_command(entry_id: str, yes: bool) -> None:
    """Erase an entry and its history for good.

    This is for a leaked secret, and cannot be undone. To remove an entry that is merely wrong,
    prune it.

    $ memcurator forget 3f9a --yes
    """
    curator = open_curator()
    entry = forget.find(curator.store, entry_id)
    if not yes:
        remark(f"{entry.id}  {entry.topic}  {shorten(entry.text, 200)}")
        for other in forget.bystanders(curator.store, entry.id):
            remark(f"The same words would be erased from {other.id}: {shorten(other.text, 200)}")
        confirm("Erase it, its history and every copy? There is no undo.", "nothing was erased")
    remark(*curator.forget(entry.id))
    say(f"Forgot {entry.id}.")


@command
@click.argument("backup", default="")
@click.option("--list", "listing", is_flag=True, help="Show the backups, and change nothing.")
@click.option("--empty", is_flag=True, help="Start afresh where no backup can be read.")
def restore(backup: str, listing: bool, empty: bool) -> None:
    """Restore a damaged store from its newest sound backup.

    The file that it replaces is kept beside it. Name a BACKUP from --list to go back to that one,
    damaged or not. (To bring back a pruned entry, use `undo` or `apply`.)

    $ memcurator restore
    """
    curator = open_curator()
    if listing:
        _list_backups(curator.store)
        return
    if backup:
        done = [recovery.go_back(curator.store, backup)]
    else:
        done = recovery.mend(curator.store, or_empty=empty)
    if not done:
        remark("Both stores are sound, so nothing was restored.")
        return
    say("\n".join(done))
    refresh_context(curator.store)


def _list_backups(store: Store) -> None:
    rows = [
        f"{backup.name}  {scope:<7}  {clock.local(backup.at):%Y-%m-%d %H:%M:%S}  "
        + count(backup.entries, "entry")
        for scope, file in store.files.items()
        for backup in recovery.sound_backups(file)
    ]
    if rows:
        say("\n".join(rows))
    else:
        remark("There are no backups yet.")
