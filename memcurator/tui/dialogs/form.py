"""Typing something in. A mistake keeps the form open, and leaving keeps what was typed."""

from collections.abc import Awaitable, Callable, Iterator, Sequence
from inspect import isawaitable
from typing import NamedTuple

from textual import events
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Input, TextArea
from textual.worker import Worker

from memcurator.errors import MemcuratorError
from memcurator.redact import secrets_in
from memcurator.text import clean
from memcurator.tui import keys
from memcurator.tui.dialogs.base import Dialog
from memcurator.tui.dialogs.simple import FRAME_AND_FOOT
from memcurator.tui.keyed import Outcome, settled
from memcurator.tui.text import KEY, Block, line
from memcurator.tui.widgets.choices import Choices
from memcurator.tui.widgets.lines import Pane, Rows

# Run by the rewrite key. It reads the form's `text`, and hands it a request to `wait_for_words`.
Rewrite = Callable[["Form"], Outcome]

_SCROLLING = {"pageup": "page_up", "pagedown": "page_down"}
_CHOOSING = {"up": "previous_choice", "down": "next_choice"}


class Field(NamedTuple):
    label: str
    value: str = ""
    lines: int = 1
    suggestions: Sequence[str] = ()
    paragraphs: bool = False  # enter starts a new line here


class Form(Dialog):
    """`submit` gets each field's text.

    With `undoable`, leaving hands any change to `keep`, or else to `submit`. `above` stays in
    view while the user types, and `rewrite` has a model word the first field.
    """

    KEYS = keys.FORM

    def __init__(
        self,
        title: str,
        fields: Sequence[Field],
        submit: Callable[..., Outcome],
        *,
        above: Sequence[Block] = (),
        undoable: bool = True,
        keep: Callable[..., Outcome] | None = None,
        rewrite: Rewrite | None = None,
        rewrite_at_once: bool = False,
    ) -> None:
        super().__init__()
        self._title, self._fields, self._submit = title, fields, submit
        self._undoable, self._keep = undoable, keep or submit
        self._rewrite, self._rewrite_at_once = rewrite, rewrite_at_once
        self._above = self.moved = Pane(above, id="above")
        self._above.display = bool(above)
        self._editors = [_editor(field) for field in fields]
        self._choices = {
            editor: Choices(editor, field.suggestions)
            for field, editor in zip(fields, self._editors, strict=True)
            if field.suggestions and isinstance(editor, Input)
        }
        self._refused: list[str] | None = None
        self._request: Worker[None] | None = None
        self._unseen = ""  # a model's words that came while the user was typing
        self._replaced: dict[str, str] = {}  # a model's words, and the user's text before them

    @property
    def text(self) -> str:
        return _text_of(self._editors[0])

    def body(self) -> Iterator[Widget]:
        parts: list[Widget] = [self._above]
        for editor in self._editors:
            parts += [editor, self._choices[editor]] if editor in self._choices else [editor]
        box = Widget(*parts, classes="box")
        box.border_title = line(self._title)
        yield box

    def on_mount(self) -> None:
        self.set_focus(self._editors[0])
        if isinstance(editor := self._editors[0], TextArea):
            editor.move_cursor(editor.document.end)
        if self._rewrite_at_once:
            self.call_later(self.attempt, self._ask_for_words)

    def draw(self) -> None:
        taken = FRAME_AND_FOOT + sum(field.lines + 2 for field in self._fields)
        taken += sum(choices.lines for choices in self._choices.values())
        self._above.styles.max_height = max(self.app.size.height - taken, 1)
        for choices in self._choices.values():
            choices.follow()
        for editor in self._editors:
            editor.border_subtitle = self._hints(editor) if editor is self.focused else ""

    def _hints(self, editor: Input | TextArea) -> Content:
        """The keys that the footer has no room for."""
        hints = {self.key_for("select_all"): "select all", self.key_for("clear"): "clear"}
        if editor in self._choices:
            hints = {"tab up down": "complete"} | hints
        elif self._above.max_scroll_y:
            hints = {"pgup pgdn": "scroll above"} | hints
        return Content("  ").join(line((key, KEY), f" {does}") for key, does in hints.items())

    def standing(self) -> str:
        if self._is_waiting:
            return ""
        if self._in_paragraphs():
            return f"Here enter starts a new line; {self.key_for('leave')} keeps the text."
        if not self._undoable:
            return ""
        return f"Leaving keeps what you typed; {self.key_for('undo')} then takes it back."

    def applies(self, action: str) -> bool:
        return {
            "submit": not self._in_paragraphs(),
            "field": len(self._editors) > 1,
            "rewrite": self._rewrite is not None,
            "leave": True,
        }.get(action, False)

    def action_for(self, event: events.Key) -> str:
        if event.key == "enter" and self._in_paragraphs():
            return ""
        if action := super().action_for(event):
            return "complete" if (action, event.key) == ("field", "tab") else action
        if self.focused in self._choices and event.key in _CHOOSING:
            return _CHOOSING[event.key]
        return _SCROLLING.get(event.key, "") if self._above.display else ""

    def on_descendant_focus(self) -> None:
        self.call_after_refresh(self.redraw)

    async def on_input_changed(self, event: Input.Changed) -> None:
        self.redraw()

    def on_rows_clicked(self, event: Rows.Clicked) -> None:
        if isinstance(event.rows, Choices):
            event.rows.take()

    async def do_field(self) -> None:
        await self._values()
        self.focus_next()

    async def do_complete(self) -> None:
        """With nothing to complete, on to the next field."""
        await self._values()
        choices = self._focused_choices()
        if choices and choices.can_complete:
            choices.choose(0)
        else:
            self.focus_next()

    async def do_next_choice(self, step: int = 1) -> None:
        await self._values()
        if choices := self._focused_choices():
            choices.choose(step)

    async def do_previous_choice(self) -> None:
        await self.do_next_choice(-1)

    async def do_select_all(self) -> None:
        await self._values()
        if isinstance(self.focused, Input | TextArea):
            self.focused.select_all()

    async def do_clear(self) -> None:
        await self._values()
        if isinstance(self.focused, Input | TextArea):
            self.focused.clear()

    async def do_rewrite(self) -> str | None:
        await self._values()
        if self._is_waiting:
            return self._cancel()
        if self._unseen:
            return self._show_words(self._unseen)
        outcome = self._ask_for_words()
        return await outcome if isawaitable(outcome) else outcome

    async def do_submit(self) -> None:
        await self._hand_in(self._submit, await self._values())

    async def do_leave(self) -> str | None:
        text, *others = await self._values()
        if self._is_waiting:
            return self._cancel()
        values = [self._replaced.get(text, text), *others]  # leaving accepts no model's words
        unchanged = values == [clean(field.value) for field in self._fields]
        if unchanged or values == self._refused or not self._undoable:
            await self.close()
        else:
            await self._hand_in(self._keep, values)
        return None

    def wait_for_words(self, model: str, words: Callable[[], Awaitable[str]]) -> None:
        """Show them in the first field when they come. Closing the form cancels the request."""
        asked_about = self.text

        def arrived(text: str) -> str:
            if self.text == asked_about:
                return self._show_words(text)
            self._unseen = text
            return f"{model} has answered; {self.key_for('rewrite')} shows its wording."

        async def wait() -> None:
            try:
                text = await words()
            except Exception as error:
                self.app.call_later(self.failed, error)
            else:
                self.app.call_later(self.attempt, lambda: arrived(text))
            self.busy("", "rewrite")

        self._request = self.run_worker(wait, group="rewrite")
        self.busy(f"Asking {model}... ({self.key_for('leave')} cancels)", "rewrite")

    @property
    def _is_waiting(self) -> bool:
        return bool(self._request and not (self._request.is_finished or self._request.is_cancelled))

    def _ask_for_words(self) -> Outcome:
        if self._rewrite is None:
            raise MemcuratorError("A model cannot help with this text.")
        return self._rewrite(self)

    def _cancel(self) -> str:
        self.workers.cancel_group(self, "rewrite")
        self.busy("", "rewrite")
        return "Cancelled the request. The text is as it was."

    def _show_words(self, words: str) -> str:
        editor, before, self._unseen = self._editors[0], self.text, ""
        if words == before or not isinstance(editor, TextArea):
            return "The model would leave it as it is."
        self._replaced[words] = self._replaced.get(before, before)
        editor.history.checkpoint()
        editor.replace(words, (0, 0), editor.document.end, maintain_selection_offset=False)
        editor.history.checkpoint()
        self.set_focus(editor)
        return f"The model's wording: {self.key_for('submit')} accepts it, ctrl+z takes it back."

    async def _hand_in(self, receiver: Callable[..., Outcome], values: list[str]) -> None:
        try:
            outcome = receiver(*values)
        except MemcuratorError:
            self._refused = values  # leaving once more gives the text up
            raise
        await self.close(lambda: outcome if isawaitable(outcome) else self._told(outcome, values))

    def _told(self, message: str | None, values: list[str]) -> str | None:
        found = secrets_in("\n".join(values)) if self._undoable else []
        return f"Redacted what you typed ({', '.join(found)}). {message}" if found else message

    async def _values(self) -> list[str]:
        await settled(self.focused or self._editors[0])
        return [_text_of(editor) for editor in self._editors]

    def _focused_choices(self) -> Choices | None:
        return self._choices.get(self.focused) if isinstance(self.focused, Input) else None

    def _in_paragraphs(self) -> bool:
        pairs = zip(self._fields, self._editors, strict=True)
        return any(field.paragraphs and editor is self.focused for field, editor in pairs)


def _text_of(editor: Input | TextArea) -> str:
    return editor.text if isinstance(editor, TextArea) else editor.value


def _editor(field: Field) -> Input | TextArea:
    editor: Input | TextArea
    if field.lines > 1:
        editor = TextArea(clean(field.value), highlight_cursor_line=False)
    else:
        editor = Input(clean(field.value), select_on_focus=False)
    editor.cursor_blink = False
    editor.styles.height = field.lines + 2
    editor.border_title = line(field.label)
    return editor.add_class("field")
