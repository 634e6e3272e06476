"""The switches that quick hooks obey. `memcurator.config` reads them, and its answer is kept."""

import os
from contextlib import suppress
from zlib import crc32

from memcurator import state
from memcurator.home import Home
from memcurator.version import __version__

DEFAULTS = {"stops": True, "background_drafts": False}  # a test holds these equal to config's


def is_on(home: Home, name: str) -> bool:
    variable = os.environ.get(f"MEMCURATOR_{name.upper()}", "")
    text = home.settings_file.read_bytes() if os.path.isfile(home.settings_file) else b""
    if not text and not variable:
        return DEFAULTS[name]
    made_from = crc32(ascii([__version__, variable, text]).encode())
    path = home.cache / f"setting-{name}.json"
    if (saved := state.load_plain(path)) in ([made_from, True], [made_from, False]):
        return bool(saved[1])

    from memcurator.config import load_settings

    value = bool(getattr(load_settings(home), name))
    with suppress(OSError):  # the next hook is then slow too, and no less right
        state.save_plain(path, [made_from, value])
    return value
