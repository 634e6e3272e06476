"""The user's editor and clipboard."""

from contextlib import suppress

from textual.app import App, SuspendNotSupported

from memcurator.editor import edit_text
from memcurator.errors import MemcuratorError
from memcurator.model.memory import Summary


def edit_outside(app: App[None], text: str) -> str:
    """The text as the user's editor leaves it."""
    try:
        with app.suspend():
            try:
                return edit_text(text)
            except (MemcuratorError, OSError) as error:
                failure = error  # raised here, it would leave the screen suspended for good
    except SuspendNotSupported:
        return edit_text(text)
    raise failure


def edit_summary_outside(app: App[None], summary: Summary) -> tuple[str, str]:
    """The first line is the title, as in a commit message."""
    title, _, text = edit_outside(app, f"{summary.title}\n\n{summary.text}").partition("\n")
    return title, text


def copy(app: App[None], text: str) -> str:
    """Copy through the terminal, which works over ssh, and the system, which works elsewhere."""
    import pyperclip

    app.copy_to_clipboard(text)
    if not app.is_headless:
        with suppress(pyperclip.PyperclipException, OSError):
            pyperclip.copy(text)
    return "Copied."
