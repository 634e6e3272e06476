"""Drives the app as a person would: by keys, and by what is on the screen.

Pilot's own `press` and `pause` take an idle processor for an idle app, which is wrong on a busy
machine. This waits for the app's own signs of work, and never for a length of time.
"""

import asyncio
import math

from textual import events
from textual.keys import key_to_character
from textual.pilot import Pilot

from memcurator.tui.dialogs.base import Waiting

NAMES = {"\n": "enter", "/": "slash", " ": "space", "\b": "backspace"}
CHARACTERS = {"slash": "/"}
# Where Textual notes what it has still to do. It has no public way to ask.
PENDING = ("_next_callbacks", "_callbacks", "_layout_required", "_scroll_required", "_resize_event")
CALM_ROUNDS = 3  # a message that is being handled is in no queue


class User:
    def __init__(self, pilot: Pilot[None]) -> None:
        self.pilot, self.app = pilot, pilot.app

    async def press(self, *keys: str) -> None:
        for key in keys:
            self._send(key)
            await self.wait()

    async def rush(self, *keys: str) -> None:
        """Without waiting for the jobs that they set going."""
        for key in keys:
            self._send(key)
            await self.look()

    async def type(self, text: str) -> None:
        """All at once, as a fast typist does; a line break is the enter key."""
        for letter in text:
            self.app.post_message(events.Key(NAMES.get(letter, letter), letter))
        await self.wait()

    async def retype(self, text: str) -> None:
        await self.press("ctrl+u")
        await self.type(text)

    async def look(self) -> None:
        """Until the screen shows all that has happened so far."""
        calm = 0
        while calm < CALM_ROUNDS:
            screen = self.app.screen
            await self.pilot.pause(0)
            calm = 0 if self.app.screen is not screen or self._is_drawing() else calm + 1

    async def wait(self) -> None:
        """Until no job runs, and any question takes keys."""
        await self.look()
        while self._is_busy():
            await asyncio.gather(*(it.wait() for it in self.app.workers), return_exceptions=True)
            await self.look()

    def _send(self, key: str) -> None:
        self.app.post_message(events.Key(key, CHARACTERS.get(key) or key_to_character(key)))

    def _is_drawing(self) -> bool:
        parts = [self.app, *self.app.screen.walk_children(with_self=True)]
        return self.app.is_running and any(
            part.message_queue_size or any(getattr(part, name, None) for name in PENDING)
            for part in parts
        )

    def _is_busy(self) -> bool:
        screen = self.app.screen
        is_opening = isinstance(screen, Waiting) or getattr(screen, "_open_from", 0) == math.inf
        return is_opening or not all(each.is_finished for each in self.app.workers)

    @property
    def sees(self) -> str:
        return "\n".join(strip.text for strip in self.app.screen._compositor.render_strips())

    @property
    def reads(self) -> str:
        """The screen's words in one line, for a sentence that a dialog has wrapped."""
        return " ".join(self.sees.replace("│", " ").split())

    @property
    def status(self) -> str:
        return " ".join(self.app.screen.status.content.plain.split())
