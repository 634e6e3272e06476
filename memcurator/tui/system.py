"""The user's editor and clipboard."""

import os
import shlex
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

from textual.app import App, SuspendNotSupported

from memcurator.errors import MemcuratorError
from memcurator.files import read_text
from memcurator.model.memory import Summary


def edit_outside(app: App[None], text: str) -> str:
    """The text as the user's editor leaves it."""
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR")
    if not editor:
        raise MemcuratorError('Set $EDITOR first, to vim or "code --wait" for example.')
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "memory.md")
        path.write_text(text + "\n", encoding="utf-8")
        try:
            with app.suspend():
                failure = _run(editor, path)
        except SuspendNotSupported:
            failure = _run(editor, path)
        if failure:
            raise MemcuratorError(f"{editor} {failure}; the text is unchanged.")
        return read_text(path)


def edit_summary_outside(app: App[None], summary: Summary) -> tuple[str, str]:
    """The first line is the title, as in a commit message."""
    title, _, text = edit_outside(app, f"{summary.title}\n\n{summary.text}").partition("\n")
    return title, text


def _run(editor: str, path: Path) -> str:
    """Returns what went wrong: an exception would leave the screen suspended for good."""
    try:
        code = subprocess.call([*shlex.split(editor, posix=os.name != "nt"), path])
    except (OSError, ValueError) as error:
        return f"could not be started ({error})"
    return f"exited with {code}" if code else ""


def copy(app: App[None], text: str) -> str:
    """Copy through the terminal, which works over ssh, and the system, which works elsewhere."""
    import pyperclip

    app.copy_to_clipboard(text)
    if not app.is_headless:
        with suppress(pyperclip.PyperclipException, OSError):
            pyperclip.copy(text)
    return "Copied."
