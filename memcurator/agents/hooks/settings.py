"""The few settings that hooks obey. `memcurator.config` reads them, and hooks keep its answer."""

import os
from contextlib import suppress
from zlib import crc32

from memcurator import state
from memcurator.home import Home
from memcurator.version import __version__

# A test holds these equal to the defaults of config.Settings.
DEFAULTS = {
    "context_max_chars": 6000,
    "context_summary_chars": 2000,
    "context_summaries": 5,
    "background_drafts": False,
}


def hook_settings(home: Home) -> dict[str, int]:
    variables = [os.environ.get(f"MEMCURATOR_{name.upper()}", "") for name in DEFAULTS]
    text = home.settings_file.read_bytes() if os.path.isfile(home.settings_file) else b""
    if not text and not any(variables):
        return DEFAULTS
    made_from = crc32(ascii([__version__, variables, text]).encode())
    path = home.cache / "hook-settings.json"
    with suppress(LookupError, TypeError, ValueError):
        saved = state.load_plain(path)
        if saved["made_from"] == made_from:
            return {name: int(saved[name]) for name in DEFAULTS}

    from memcurator.config import load_settings

    settings = load_settings(home)
    values = {name: getattr(settings, name) for name in DEFAULTS}
    with suppress(OSError):  # the next hook is then slow too, and no less right
        state.save_plain(path, {"made_from": made_from, **values})
    return values


def drafts_in_background(home: Home) -> bool:
    return bool(hook_settings(home)["background_drafts"])
