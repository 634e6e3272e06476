"""The private copies by which edits to rule files are undone: personal data, but no secret."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from memcurator import state
from memcurator.model.history import ChangeSet, FileDelta
from memcurator.model.memory import Memory
from memcurator.redact import redact, redact_secrets
from memcurator.store.eraser import Eraser
from memcurator.store.rewrites import Reversal, delta_of
from memcurator.text_file import Rewrite, split_lines


class UndoCopies:
    """One for each change set whose log hides more than secrets."""

    def __init__(self, store_folder: Path) -> None:
        self._folder = store_folder / "undo"

    def keep(self, change_set: ChangeSet, files: Sequence[Rewrite], memory: Memory) -> None:
        copy = [delta_of(file, memory, redact_secrets) for file in files]
        if copy != _logged(change_set):
            state.save(self._path(change_set), copy, sync=True)

    def drop(self, change_set: ChangeSet) -> None:
        with suppress(OSError):
            self._path(change_set).unlink()

    def reversal(self, change_set: ChangeSet, memory: Memory) -> Reversal:
        if copy := state.load(self._path(change_set), list[FileDelta]):
            return Reversal(copy, memory, redact_secrets)
        return Reversal(_logged(change_set), memory, redact)

    def erase(self, eraser: Eraser) -> None:
        """An entry's words were redacted, so a plain search for them would miss these."""

        def cleared(text: str) -> str:
            return eraser.text(redact(text)) if eraser.mentions(redact(text)) else text

        def erased(delta: FileDelta) -> FileDelta:
            hunks = []
            for hunk in delta.hunks:
                # Line by line first, so that the neighbours of a forgotten line stay whole.
                before, after = (
                    cleared("".join(map(cleared, split_lines(side))))
                    for side in (hunk.before, hunk.after)
                )
                hunks.append(replace(hunk, before=before, after=after))
            return replace(delta, hunks=tuple(hunks))

        for path in self._folder.glob("*.json"):
            copy = state.load(path, list[FileDelta]) or []
            if (without := list(map(erased, copy))) != copy:
                state.save(path, without, sync=True)

    def _path(self, change_set: ChangeSet) -> Path:
        return self._folder / f"{change_set.id}.json"


def _logged(change_set: ChangeSet) -> list[FileDelta]:
    return [delta for delta in change_set.deltas if isinstance(delta, FileDelta)]
