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
from rich.console import Console
from textual.pilot import Pilot

from memcurator.demo import demo_curator
from memcurator.demo.agent import play
from memcurator.tui.app import CuratorApp
from scripts.user import User

FOLDER = Path(__file__).resolve().parent.parent / "screenshots"
NOW = datetime(2026, 12, 24, 17, 2, tzinfo=UTC)
WIDE, NARROW = (120, 32), (80, 24)

QUEUE = "enter y"  # yes to a model, and yes to verifying
DECIDED = f"{QUEUE} space space space"
WRITTEN = f"{DECIDED} c enter escape"
# A picture's name, then its window, its theme and the keys that lead to it.
STILLS = {
    "first-run": (WIDE, "dark", ""),
    "inbox": (WIDE, "dark", f"{QUEUE} 1"),
    "review": (WIDE, "dark", QUEUE),
    "review-80x24": (NARROW, "dark", QUEUE),
    "outdated": (WIDE, "dark", f"{QUEUE} j"),
    "conflict": (WIDE, "dark", f"{QUEUE} j j j j j"),
    "preview": (WIDE, "dark", f"{DECIDED} c"),
    "changelog": (WIDE, "dark", f"{WRITTEN} L tab"),
    "memory": (WIDE, "dark", f"{WRITTEN} 3 n"),
    "audit": (WIDE, "dark", f"{QUEUE} 6 enter n"),
    "record": (WIDE, "dark", f"{QUEUE} 6 O"),
    "theme-light": (WIDE, "light", QUEUE),
}
STORY = ("", "enter", "y", "space", "space", "space c", "enter")


@contextmanager
def fixed_demo(theme: str = "dark") -> Iterator[CuratorApp]:
    """The demo, with the same time and the same ids on every run."""
    serial = itertools.count(0x3A7C51E90B, 0x1D83F26A47)

    def urandom(size: int) -> bytes:
        return (next(serial) % 256**size).to_bytes(size)

    with (
        patch("memcurator.clock.now", lambda: NOW),
        patch("memcurator.tui.dialogs.base.REACTION_SECONDS", 0),
        patch("memcurator.model.ids.os", urandom=urandom),
        patch.dict(os.environ, TZ="UTC", MEMCURATOR_THEME=theme),
        demo_curator() as curator,
    ):
        if hasattr(time, "tzset"):
            time.tzset()
        yield CuratorApp(curator)


async def press(pilot: Pilot[None], *keys: str) -> None:
    """Press each key, and wait for all that it set going."""
    user = User(pilot)
    await user.wait()
    await user.press(*keys)


def picture(svg: str) -> Image.Image:
    svg = svg.replace("Fira Code", "DejaVu Sans Mono")
    return Image.open(io.BytesIO(bytes(resvg_py.svg_to_bytes(svg_string=svg))))


async def still(name: str, size: tuple[int, int], theme: str, keys: str) -> None:
    with fixed_demo(theme) as app:
        async with app.run_test(size=size) as pilot:
            await press(pilot, *keys.split())
            picture(app.export_screenshot(title="memcurator")).convert("RGB").quantize(
                256, Image.Quantize.FASTOCTREE
            ).save(FOLDER / f"{name}.png", optimize=True)


async def animation() -> None:
    """From the first question to a commit that is stopped, and then goes through."""
    width, height = 110, 30
    with fixed_demo() as app:
        async with app.run_test(size=(width, height)) as pilot:
            screens = []
            for keys in STORY:
                await press(pilot, *keys.split())
                screens.append(app.export_screenshot(title="memcurator"))
        terminal = Console(width=width, record=True, file=io.StringIO(), highlight=False)
        lines = "\n".join(play(app.curator.checkout.root)).split("\n")
        terminal.print("\n".join([*lines, *[""] * (height - len(lines))]), markup=False)
        screens.append(terminal.export_svg(title="memcurator"))
    first, *rest = (picture(svg).convert("RGB") for svg in screens)
    seconds = [3000] * len(rest) + [7000]
    first.save(FOLDER / "review.gif", append_images=rest, duration=seconds, loop=0)


if __name__ == "__main__":
    for name, shot in STILLS.items():
        asyncio.run(still(name, *shot))
    asyncio.run(animation())
