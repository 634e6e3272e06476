"""Typing something in. A mistake keeps the form open, and leaving keeps what was typed."""

from collections.abc import Callable, Iterator, Sequence
from inspect import isawaitable
from typing import NamedTuple

from textual import events
from textual.suggester import SuggestFromList
from textual.widget import Widget
from textual.widgets import Input, TextArea

from memcurator.errors import MemcuratorError
from memcurator.model.memory import Memory, Summary
from memcurator.redact import secrets_in
from memcurator.text import clean
from memcurator.tui import keys
from memcurator.tui.dialogs.base import Dialog
from memcurator.tui.keyed import Outcome, settled
from memcurator.tui.text import Block, line
from memcurator.tui.widgets.lines import Pane


class Field(NamedTuple):
    label: str
    value: str = ""
    lines: int = 1
    suggestions: Sequence[str] = ()
    paragraphs: bool = False  # enter starts a new line here


class Form(Dialog):
    """`submit` gets each field's text. With `undoable`, leaving submits any change too."""

    KEYS = keys.FORM

    def __init__(
        self,
        title: str,
        fields: Sequence[Field],
        submit: Callable[..., Outcome],
        *,
        above: Sequence[Block] = (),
        undoable: bool = True,
    ) -> None:
        super().__init__()
        self._title, self._fields, self._submit = title, fields, submit
        self._above, self._undoable = above, undoable
        self._editors = [_editor(field) for field in fields]
        self._refused: list[str] | None = None

    def body(self) -> Iterator[Widget]:
        above = [Pane(self._above)] if self._above else []
        box = Widget(*above, *self._editors, classes="box")
        box.border_title = line(self._title)
        yield box

    def on_mount(self) -> None:
        self.set_focus(self._editors[0])
        if isinstance(editor := self._editors[0], TextArea):
            editor.move_cursor(editor.document.end)

    def standing(self) -> str:
        if self._in_paragraphs():
            return f"Here enter starts a new line; {self.key_for('leave')} keeps the text."
        undo = self.key_for("undo")
        return f"Leaving keeps what you typed; {undo} then takes it back." * self._undoable

    def applies(self, action: str) -> bool:
        if action == "submit":
            return not self._in_paragraphs()
        return action != "field" or len(self._editors) > 1

    def action_for(self, event: events.Key) -> str:
        return "" if event.key == "enter" and self._in_paragraphs() else super().action_for(event)

    def on_descendant_focus(self) -> None:
        self.redraw()

    async def do_field(self) -> None:
        await self._values()
        self.focus_next()

    async def do_select_all(self) -> None:
        await self._values()
        if isinstance(self.focused, Input | TextArea):
            self.focused.select_all()

    async def do_clear(self) -> None:
        await self._values()
        if isinstance(self.focused, Input | TextArea):
            self.focused.clear()

    async def do_submit(self) -> None:
        await self._hand_in(await self._values())

    async def do_leave(self) -> None:
        values = await self._values()
        unchanged = values == [clean(field.value) for field in self._fields]
        if unchanged or values == self._refused or not self._undoable:
            await self.close()
        else:
            await self._hand_in(values)

    async def _hand_in(self, values: list[str]) -> None:
        try:
            outcome = self._submit(*values)
        except MemcuratorError:
            self._refused = values  # leaving once more gives the text up
            raise
        await self.close(lambda: outcome if isawaitable(outcome) else self._told(outcome, values))

    def _told(self, message: str | None, values: list[str]) -> str | None:
        found = secrets_in("\n".join(values)) if self._undoable else []
        return f"Redacted what you typed ({', '.join(found)}). {message}" if found else message

    async def _values(self) -> list[str]:
        await settled(self.focused or self._editors[0])
        return [each.text if isinstance(each, TextArea) else each.value for each in self._editors]

    def _in_paragraphs(self) -> bool:
        pairs = zip(self._fields, self._editors, strict=True)
        return any(field.paragraphs and editor is self.focused for field, editor in pairs)


def _editor(field: Field) -> Input | TextArea:
    editor: Input | TextArea
    if field.lines > 1:
        editor = TextArea(clean(field.value), highlight_cursor_line=False)
    else:
        suggester = SuggestFromList(field.suggestions)
        editor = Input(clean(field.value), suggester=suggester, select_on_focus=False)
    editor.cursor_blink = False
    editor.styles.height = field.lines + 2
    editor.border_title = line(field.label)
    return editor.add_class("field")


def entry_form(
    title: str, text: str, topic: str, memory: Memory, submit: Callable[[str, str], Outcome]
) -> Form:
    hint = "Topic" if topic else "Topic, such as pitfalls/tests; empty lets memcurator choose"
    fields = [Field("Text", text, lines=4), Field(hint, topic, suggestions=list(memory.topics))]
    return Form(title, fields, submit)


def summary_form(summary: Summary, submit: Callable[[str, str], Outcome]) -> Form:
    fields = [
        Field("Summary", summary.text, lines=12, paragraphs=True),
        Field("Title", summary.title),
    ]
    return Form("Edit the summary", fields, lambda text, title: submit(title, text))
