"""What every kind of file that set-up edits has to offer."""

from pathlib import Path
from typing import Protocol

from msgspec import Struct


class Receipt(Struct, omit_defaults=True):
    """What removal cannot tell from a file alone. It holds none of the user's settings."""

    blank: str | None = None  # the file as it was, if it existed and said nothing
    empty: dict[str, str] = {}  # containers that existed with nothing in them, as written
    defaults: list[str] = []  # required keys that were missing
    hooks_lacked_them: bool = False  # the user had hooks even so
    folders: list[str] = []  # that had to be made, innermost first


class AgentFile(Protocol):
    """A text of None is a file that does not exist. ValueError refuses a file."""

    @property
    def path(self) -> Path: ...

    def ours(self, text: str | None) -> str:
        """Only what set-up put there, to be shown in a diff: the rest may hold secrets."""

    def added(self, text: str | None, receipt: Receipt) -> str | None: ...

    def removed(self, text: str, receipt: Receipt) -> str | None: ...

    def remarks(self, text: str | None, removing: bool) -> list[str]:
        """Whatever in the file would surprise someone who had just run set-up."""
