"""The changelog of some change sets, to read, copy or save."""

import os
from typing import NamedTuple

from memcurator.model.history import ChangeSet
from memcurator.review.effects import Effect
from memcurator.sharing import changelog
from memcurator.tui import keys
from memcurator.tui.common_view import effect_blocks
from memcurator.tui.dialogs.simple import Pager
from memcurator.tui.system import copy
from memcurator.tui.text import MUTED, WARNING, Block, remark

NOTES_SHOWN = 20


class _Form(NamedTuple):
    name: str
    net: bool
    words: bool


_FORMS = (
    _Form("every change", net=False, words=False),
    _Form("net effect, with the words", net=True, words=True),
    _Form("net effect", net=True, words=False),
)


class Changelog(Pager):
    KEYS = keys.CHANGELOG + keys.MOVING

    def __init__(self, change_sets: list[ChangeSet], notes: tuple[str, ...] = ()) -> None:
        super().__init__("Changelog", [])
        self._change_sets, self._notes, self._form = change_sets, notes, _FORMS[0]

    def _lines(self) -> list[Effect]:
        found = changelog.lines(self._change_sets, net=self._form.net)
        places = self.curator.places()
        return changelog.for_others(found, places)[0] if self._form.words else found

    def _markdown(self) -> str:
        if self._form.words:
            return changelog.markdown_with_words(self._lines(), self.curator.checkout.root)
        return changelog.markdown(self._change_sets, self.curator.personal(), net=self._form.net)

    def on_mount(self) -> None:
        self._show()

    def _show(self) -> None:
        found = self._lines()
        if self._form.words:
            by_topic = (each for _, effects in changelog.by_topic(found) for each in effects)
            blocks = effect_blocks(by_topic)
        else:
            blocks = [Block(str(line), ("- ", MUTED)) for line in found]
        blocks = blocks or [remark("No entry or summary was changed.")]
        self.text.entitle("Changelog", self._form.name)
        self.text.show(blocks + [remark(note, WARNING) for note in self._notes[:NOTES_SHOWN]])

    def do_pane(self) -> None:
        self._form = _FORMS[(_FORMS.index(self._form) + 1) % len(_FORMS)]
        self._show()

    def do_copy(self) -> str:
        return copy(self.app, self._markdown())

    async def do_save(self) -> None:
        from memcurator.tui.dialogs.form import Field, Form

        field = Field("File", "memory-changelog.md")
        await self.app.push_screen(Form("Save the changelog", [field], self._save, undoable=False))

    def _save(self, name: str) -> str:
        path = self.curator.checkout.root / os.path.expanduser(name.strip())
        changelog.save(path, self._markdown())
        return f"Saved to {path}."
