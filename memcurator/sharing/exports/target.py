"""What an export target has to say about itself."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from memcurator.errors import MemcuratorError
from memcurator.files import read_text
from memcurator.sharing.sync.destination import Destination

Texts = dict[Path, str]  # each file as it is about to be


class Target(Struct, frozen=True):
    """Each function is given the root of the checkout."""

    destination: Callable[[Path], Destination]
    agents: dict[str, str] = {}  # those that it is meant for, and what to do if one ignores it
    cautions: Callable[[Path, Texts], Iterable[str]] = lambda *_: ()
    global_destination: Callable[[], Destination] | None = None  # if those live apart


def longer_than(limit: int, texts: Texts, advice: str) -> Iterator[str]:
    for path, text in texts.items():
        if (lines := text.count("\n")) > limit:
            yield f"{path.name} has {lines:,} lines, and {advice.format(limit=limit)}."


def peek(path: Path) -> str:
    """A file that only informs a warning. One that cannot be read is empty."""
    with suppress(MemcuratorError):
        return read_text(path)
    return ""
