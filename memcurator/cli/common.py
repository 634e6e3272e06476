"""What commands share: their options, the curator, and the two output streams."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
import msgspec

from memcurator.errors import MemcuratorError
from memcurator.files import decode, read_text
from memcurator.text import clean

if TYPE_CHECKING:
    from memcurator.curator import Curator


def _remember_folder(ctx: click.Context, _: click.Parameter, folder: Path | None) -> None:
    if folder:
        ctx.meta["project"] = folder


project_option = click.option(
    "--project",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    metavar="DIR",
    expose_value=False,
    callback=_remember_folder,
    help="Work on this folder's project instead of the current one's.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def project_folder() -> Path:
    try:
        folder: Path = click.get_current_context().meta.get("project") or Path.cwd()
    except FileNotFoundError as error:
        raise MemcuratorError(
            "the current folder has been deleted; change to another, or pass --project DIR"
        ) from error
    return folder


def open_curator(**flags: Any) -> "Curator":
    """The chosen project. `flags` override the settings of the same names."""
    from memcurator.curator import Curator

    curator = Curator(project_folder(), **flags)
    for notice in curator.notices():
        remark(notice)
    return curator


def read_input(name: str) -> str:
    """The text of a file, or of standard input for `-`."""
    if name != "-":
        return read_text(Path(name))
    return decode(sys.stdin.buffer.read(), "stdin") if sys.stdin else ""


def confirm(question: str, otherwise: str) -> None:
    """Returns on a yes, typed or piped. Anything else fails with the `otherwise` message."""
    click.echo(f"{question} [y/N] ", nl=False, err=True)
    answer = sys.stdin.readline() if sys.stdin else ""
    if not (answer and sys.stdin.isatty()):
        remark("")
    if answer.strip().lower() not in ("y", "yes"):
        raise MemcuratorError(f"{otherwise}; answer y, or pass --yes")


def print_json(value: object) -> None:
    click.echo(msgspec.json.format(msgspec.json.encode(value)).decode())


def say(text: str) -> None:
    """A result, on stdout."""
    click.echo(clean(text))


def remark(text: str) -> None:
    """Anything that is not the result, on stderr."""
    click.echo(clean(text), err=True)
