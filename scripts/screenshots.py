"""Regenerate screenshots/ from the real app, on the demo's samples and a fixed clock.

Needs the font DejaVu Sans Mono.
"""

import asyncio
import io
import itertools
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from unittest.mock import patch

import resvg_py
from PIL import Image
from textual.pilot import Pilot

from memcurator.demo import demo_curator
from memcurator.tui.app import CuratorApp

FOLDER = Path(__file__).resolve().parent.parent / "screenshots"
NOW = datetime(2026, 12, 24, 17, 2, tzinfo=UTC)
WIDE, NARROW = (120, 32), (80, 24)

DRAFTED = "enter"  # the answer to the first question
TO_CONFLICT = f"{DRAFTED} enter space"
DECIDED = f"{TO_CONFLICT} space 2 space space space space"
WRITTEN = f"{DECIDED} c enter"
# A picture's name, then its window, its theme and the keys that lead to it.
STILLS = {
    "first-run": (WIDE, "dark", ""),
    "inbox": (WIDE, "dark", DRAFTED),
    "review": (WIDE, "dark", TO_CONFLICT),
    "review-80x24": (NARROW, "dark", TO_CONFLICT),
    "editor-80x24": (NARROW, "dark", f"{DRAFTED} enter e"),
    "transcript": (WIDE, "dark", f"{TO_CONFLICT} enter"),
    "preview": (WIDE, "dark", f"{DECIDED} c"),
    "changelog": (WIDE, "dark", f"{WRITTEN} L tab"),
    "backlog": (WIDE, "dark", f"{DRAFTED} b"),
    "memory": (WIDE, "dark", f"{WRITTEN} 3 n"),
    "sessions": (WIDE, "dark", f"{WRITTEN} 4 / w e b h o o k enter j"),
    "history": (WIDE, "dark", f"{WRITTEN} 5"),
    "audit": (WIDE, "dark", "escape 6 n"),
    "help": (WIDE, "dark", f"{DRAFTED} enter ?"),
    "theme-light": (WIDE, "light", TO_CONFLICT),
    "theme-high-contrast": (WIDE, "high-contrast", TO_CONFLICT),
    "theme-terminal": (WIDE, "terminal", TO_CONFLICT),
}


@contextmanager
def fixed_demo(theme: str = "dark") -> Iterator[CuratorApp]:
    """The demo, with the same time and the same ids on every run."""
    serial = itertools.count(0x3A7C51E90B, 0x1D83F26A47)

    def urandom(size: int) -> bytes:
        return (next(serial) % 256**size).to_bytes(size)

    with (
        patch("memcurator.clock.now", lambda: NOW),
        patch("memcurator.model.ids.os", urandom=urandom),
        patch.dict(os.environ, TZ="UTC", MEMCURATOR_THEME=theme),
        demo_curator() as curator,
    ):
        if hasattr(time, "tzset"):
            time.tzset()
        yield CuratorApp(curator)


async def press(pilot: Pilot[None], *keys: str) -> None:
    """Press each key, and wait for all that it set going."""
    for key in (None, *keys):
        await (pilot.press(key) if key else pilot.pause())
        while not all(worker.is_finished for worker in pilot.app.workers):
            await pilot.pause(0.02)
        await pilot.pause()


def picture(app: CuratorApp) -> Image.Image:
    svg = app.export_screenshot(title="memcurator").replace("Fira Code", "DejaVu Sans Mono")
    return Image.open(io.BytesIO(bytes(resvg_py.svg_to_bytes(svg_string=svg))))


async def still(name: str, size: tuple[int, int], theme: str, keys: str) -> None:
    with fixed_demo(theme) as app:
        async with app.run_test(size=size) as pilot:
            await press(pilot, *keys.split())
            picture(app).convert("RGB").quantize(256, Image.Quantize.FASTOCTREE).save(
                FOLDER / f"{name}.png", optimize=True
            )


async def animation() -> None:
    with fixed_demo() as app:
        async with app.run_test(size=(110, 30)) as pilot:
            frames = []
            for key in _review_keys(app):
                await press(pilot, *key.split())
                frames.append(picture(app).convert("RGB"))
    frames[0].save(FOLDER / "review.gif", append_images=frames[1:], duration=2200, loop=0)


def _review_keys(app: CuratorApp) -> Iterator[str]:
    """Approve everything, replace what conflicts, and write."""

    def is_conflict() -> bool:
        return "conflict" in app.opened.warnings(app.main.subject) if app.main.in_hand else False

    yield from ("", DRAFTED, "enter")
    while "All decided" not in app.main.status.content.plain:
        yield from ("space", "2") if is_conflict() else ("space",)
    yield from ("c", "enter", "L tab")


if __name__ == "__main__":
    for name, shot in STILLS.items():
        asyncio.run(still(name, *shot))
    asyncio.run(animation())
