"""A file's name may be any bytes, but what is saved and shown must be Unicode."""

import os
import re
from pathlib import Path

_UNDECODED = re.compile("[\udc80-\udcff]")  # how Python holds a byte that is not UTF-8
_ESCAPED = re.compile("%([89A-F][0-9A-F])")


def printable(path: Path) -> Path:
    """The path with each such byte written as in a URL: `caf%E9.jsonl`."""
    name = str(path)
    if name.isascii():
        return path
    return Path(_UNDECODED.sub(lambda found: f"%{ord(found[0]) - 0xDC00:X}", name))


def on_disk(path: Path) -> Path:
    """The file that a printable path stands for."""
    if "%" not in str(path) or os.path.lexists(path):
        return path
    return Path(_ESCAPED.sub(lambda found: chr(0xDC00 + int(found[1], 16)), str(path)))
