"""Completion for a field that takes a path, with the choices in sight beneath it."""

from collections.abc import Iterable, Sequence

from textual.content import Content
from textual.widgets import Input

from memcurator.tui.text import MUTED, fit, has_words, remark
from memcurator.tui.widgets.lines import Rows

MOST_SHOWN = 3


class Choices(Rows[str]):
    """The suggestions that fit what is typed in a field. Going to one puts it there."""

    def __init__(self, field: Input, suggestions: Sequence[str]) -> None:
        super().__init__(self._row, id="choices")
        self.field, self._suggestions = field, suggestions
        self._opened_with = field.value
        self.styles.height = self.lines = min(len(suggestions), MOST_SHOWN)

    @property
    def can_complete(self) -> bool:
        typed = self.field.value
        is_partial = typed not in ("", self._opened_with, *self._suggestions)
        return is_partial and bool(completions(typed, self._suggestions))

    def follow(self) -> None:
        """Until something is typed, every suggestion is on offer."""
        typed = self.field.value
        if typed != self.current:
            self.fill(completions("" if typed == self._opened_with else typed, self._suggestions))
            self.show([remark("  Nothing like it yet, so it will be new.")])
            self.go_to(self.rows.index(typed) if typed in self.rows else 0)
        self.set_class(typed != self.current, "-idle")

    def choose(self, step: int) -> None:
        self.follow()
        if self.field.value == self.current:
            self.go_to((self.cursor + step) % len(self.rows))
        self.take()

    def take(self) -> None:
        if self.current:
            self.field.value = self.current
            self.field.cursor_position = len(self.current)

    def _range(self) -> range:
        """The cursor shows only where tab would take its choice, or has."""
        is_live = self.can_complete or self.field.value == self.current
        return super()._range() if is_live and self.field.has_focus else range(0)

    def _row(self, choice: str, width: int) -> Content:
        return fit((choice, "" if self.field.has_focus else MUTED), width)


def completions(typed: str, paths: Iterable[str]) -> list[str]:
    """The paths that hold every typed part. First come those in which a part begins that way."""
    words = typed.casefold().replace("/", " ")

    def begun(path: str) -> int:
        parts = path.replace("-", "/").split("/")
        return sum(any(part.startswith(word) for part in parts) for word in words.split())

    return sorted((path for path in paths if has_words(path, words)), key=begun, reverse=True)
