"""What an agent is meant to go by, wherever it is kept."""

from msgspec import Struct

from memcurator.model.memory import Entry
from memcurator.model.topics import is_global
from memcurator.model.triggers import Trigger
from memcurator.text import fingerprint, wording


class Rule(Struct, frozen=True):
    """An entry, or a line of a rule file."""

    place: str  # the entry's id, or FILE:LINE
    text: str
    entry: Entry | None = None
    file: str = ""
    line: int = 0
    key: str = ""  # of a line: it stays the same when the line moves
    gist: str = ""  # of a line: its text without the headings that only name its subject

    @classmethod
    def of(cls, entry: Entry) -> "Rule":
        return cls(entry.id, entry.text, entry)

    @property
    def id(self) -> str:
        """What the record knows it by. A line's is that of its words, wherever they stand."""
        return self.place if self.entry else fingerprint(wording(self.text))

    @property
    def when(self) -> tuple[Trigger, ...]:
        return self.entry.when if self.entry else ()

    @property
    def is_global(self) -> bool:
        return bool(self.entry and is_global(self.entry.topic))
