"""What commands share: how they are declared, the curator, and the two output streams."""

import inspect
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import click
import msgspec

from memcurator.cli.options import project_option
from memcurator.curator import Curator
from memcurator.errors import MemcuratorError
from memcurator.files import decode, read_text
from memcurator.inbox.inbox import Inbox
from memcurator.model.progress import Progress
from memcurator.text import clean

BAR_FROM_BYTES = 20_000_000
BAR_WIDTH = 20

Item = TypeVar("Item")


def command(function: Callable[..., None]) -> click.Command:
    """It takes --project, and --json if it has an `as_json`. Its examples each open with `$`."""
    about, *examples = inspect.cleandoc(function.__doc__ or "").split("\n$ ")
    made = click.command(help="\n  ".join([f"{about}\n\b\nExample:", *examples]))(function)
    project_option(made)
    if "as_json" in function.__annotations__:
        click.option("--json", "as_json", is_flag=True, help="Print JSON.")(made)
    return made


def project_folder() -> Path:
    try:
        folder: Path = click.get_current_context().meta.get("project") or Path.cwd()
    except FileNotFoundError as error:
        raise MemcuratorError(
            "the current folder has been deleted; change to another, or pass --project DIR"
        ) from error
    return folder


def open_curator(**flags: Any) -> Curator:
    """The chosen project. `flags` override the settings of the same names."""
    curator = Curator(project_folder(), **flags)
    remark(*curator.notices())
    return curator


def refreshed(inbox: Inbox) -> Inbox:
    with progress_bar() as progress:
        inbox.refresh(progress)
    return inbox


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


def picked(source: object, *names: str) -> dict[str, object]:
    """Some attributes, for JSON under their own names."""
    return {name: getattr(source, name) for name in names}


def print_json(value: object) -> None:
    click.echo(msgspec.json.format(msgspec.json.encode(value)).decode())


def print_each(
    items: Sequence[Item],
    as_json: bool,
    fields: Callable[[Item], object],
    words: Callable[[Item], str],
    otherwise: str = "",
) -> None:
    if as_json:
        print_json(list(map(fields, items)))
    elif items:
        say("\n".join(map(words, items)))
    elif otherwise:
        remark(otherwise)


def say(text: str) -> None:
    """A result, on stdout."""
    click.echo(clean(text))


def remark(*lines: str) -> None:
    """Anything that is not the result, on stderr."""
    for line in lines:
        click.echo(clean(line), err=True)


def warn(*warnings: str) -> None:
    remark(*(f"warning: {warning}" for warning in warnings))


def status_line(label: str = "", done: int = 0, total: int = 0) -> None:
    """Redraws a terminal's last line. With no label, it wipes it."""
    bar = f" [{'#' * (BAR_WIDTH * done // total):{BAR_WIDTH}}]" if total else ""
    if sys.stderr.isatty():
        click.echo(f"\r{label}{bar}\x1b[K", nl=False, err=True)


@contextmanager
def progress_bar(label: str = "Reading", least: int = BAR_FROM_BYTES) -> Iterator[Progress]:
    """It is drawn only for work big enough to be waited for."""
    shown = -1

    def draw(done: int, total: int) -> None:
        nonlocal shown
        if total >= least and shown != (shown := 100 * done // total):
            status_line(f"{label} {shown:3}%", done, total)

    try:
        yield draw
    finally:
        if shown >= 0:
            status_line()
