"""Running the user's own editor on a text."""

import os
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path

from memcurator.errors import MemcuratorError
from memcurator.files import read_text


def edit_text(text: str) -> str:
    """The text as the editor leaves it."""
    editor = os.environ.get("VISUAL", "").strip() or os.environ.get("EDITOR", "").strip()
    if not editor:
        raise MemcuratorError('Set $EDITOR first, to vim or "code --wait" for example.')
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "memory.md")
        path.write_text(text + "\n", encoding="utf-8")
        try:
            code = subprocess.call([*command_words(editor), path])
        except (OSError, ValueError) as error:
            failure = f"could not be started ({error})"
        else:
            if not code:
                return read_text(path)
            failure = f"exited with {code}"
    raise MemcuratorError(f"{editor} {failure}; the text is unchanged.")


def command_words(editor: str, *, windows: bool = os.name == "nt") -> list[str]:
    """Quotes group words on every system, but on Windows a backslash is part of a path."""
    if os.path.isfile(editor):  # a path with a space, which nobody quoted
        return [editor]
    words = shlex.shlex(editor, posix=True)
    words.whitespace_split, words.commenters = True, ""
    if windows:
        words.escape, words.quotes = "", '"'
    program, *arguments = words
    # Windows would not find `code`, which is `code.cmd`, by itself.
    return [shutil.which(os.path.expanduser(program)) or program, *arguments]
