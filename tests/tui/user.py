"""Drives the app as a person would: by keys, and by what is on the screen."""

import asyncio
import math

from textual import events
from textual.keys import key_to_character

from memcurator.tui.dialogs.base import Waiting

NAMES = {"\n": "enter", "/": "slash", " ": "space", "\b": "backspace"}
CHARACTERS = {"slash": "/"}


class User:
    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app

    async def press(self, *keys):
        for key in keys:
            await self.rush(key)
            await self.wait()

    async def rush(self, *keys):
        """Without waiting for the work that they set going."""
        for key in keys:
            self.app.post_message(events.Key(key, CHARACTERS.get(key) or key_to_character(key)))
            await self.pilot.pause(0)

    async def type(self, text):
        """All at once, as a fast typist does; a line break is the enter key."""
        for letter in text:
            self.app.post_message(events.Key(NAMES.get(letter, letter), letter))
        await self.wait()

    async def retype(self, text):
        await self.press("ctrl+u")
        await self.type(text)

    async def wait(self):
        """Until no work runs, and any question takes keys."""
        await self.pilot.pause()
        while self._is_busy():
            await asyncio.gather(*(it.wait() for it in self.app.workers), return_exceptions=True)
            await self.pilot.pause()
        for _ in ("lay out", "draw to fit"):
            await self.pilot.pause(0)

    def _is_busy(self):
        screen = self.app.screen
        is_opening = isinstance(screen, Waiting) or getattr(screen, "_open_from", 0) == math.inf
        return is_opening or not all(each.is_finished for each in self.app.workers)

    @property
    def sees(self):
        return "\n".join(strip.text for strip in self.app.screen._compositor.render_strips())

    @property
    def reads(self):
        """The screen's words in one line, for a sentence that a dialog has wrapped."""
        return " ".join(self.sees.replace("│", " ").split())

    @property
    def status(self):
        return " ".join(self.app.screen.status.content.plain.split())
