"""`share`: let a personal rule out to the team and to models."""

from pathlib import Path

import click

from memcurator.cli.common import command, open_curator, print_json, say
from memcurator.errors import MemcuratorError
from memcurator.files import real
from memcurator.model.ids import UnknownId, completed


@command
@click.argument("names", nargs=-1, metavar="[FILE|ID]...")
@click.option("--stop", is_flag=True, help="Hold them back again.")
def share(names: tuple[str, ...], stop: bool, as_json: bool) -> None:
    """Let a personal rule file, or an entry from one, into exports and model requests.

    CLAUDE.local.md, rule files that git ignores and your own files outside the project are held
    back until you share them. It then lists those that still are.

    $ memcurator share CLAUDE.local.md
    """
    curator = open_curator()
    personal, memory = curator.personal(), curator.store.read()

    def known_as(name: str) -> str:
        if name in personal.all_held_back(memory):  # which this checkout may lack
            return name
        for path in (Path(name).expanduser(), personal.files.path_of(name)):
            if path.is_file():
                return personal.files.name_of(real(path))
        try:
            return completed(name, memory.entries, "entry")
        except UnknownId as error:
            raise MemcuratorError(f"{name} is neither a file nor an entry") from error

    if names:
        personal.share([known_as(name) for name in names], shared=not stop)
    held_back = personal.all_held_back(memory)
    if as_json:
        print_json({"held_back": held_back})
    else:
        say(f"Held back as personal: {', '.join(held_back) or 'nothing'}.")
