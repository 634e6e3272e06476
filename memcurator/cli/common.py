"""What commands share: their options, the workspace, and the two output streams."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
import msgspec

from memcurator.files import decode, read_text
from memcurator.text import clean

if TYPE_CHECKING:
    from memcurator.workspace import Workspace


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
    folder: Path = click.get_current_context().meta.get("project") or Path.cwd()
    return folder


def open_workspace(**flags: Any) -> "Workspace":
    """The chosen project. `flags` override the settings of the same names."""
    from memcurator.workspace import Workspace

    return Workspace(project_folder(), **flags)


def read_input(name: str) -> str:
    """The text of a file, or of standard input for `-`."""
    return decode(sys.stdin.buffer.read(), "stdin") if name == "-" else read_text(Path(name))


def print_json(value: object) -> None:
    click.echo(msgspec.json.format(msgspec.json.encode(value)).decode())


def say(text: str) -> None:
    """A result, on stdout."""
    click.echo(clean(text))


def remark(text: str) -> None:
    """Anything that is not the result, on stderr."""
    click.echo(clean(text), err=True)
