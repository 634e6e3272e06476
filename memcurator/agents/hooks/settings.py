"""The few settings that hooks obey, read without the cost of `memcurator.config`."""

import os
from contextlib import suppress

from memcurator.errors import MemcuratorError
from memcurator.files import read_text
from memcurator.home import Home

# A test holds these equal to the defaults of config.Settings.
CONTEXT_DEFAULTS = {
    "context_max_chars": 6000,
    "context_summary_chars": 2000,
    "context_summaries": 5,
}

_PADDING = " \t\"'"


def context_settings(home: Home) -> list[int]:
    """In the order of CONTEXT_DEFAULTS."""
    given = _given(home)
    return [_number(name, given.get(name, str(usual))) for name, usual in CONTEXT_DEFAULTS.items()]


def drafts_in_background(home: Home) -> bool:
    return _given(home).get("background_drafts", "").lower() in ("true", "1")


def _given(home: Home) -> dict[str, str]:
    """These settings are numbers and switches, each on one line, so tomllib is not needed."""
    text = read_text(home.settings_file) if os.path.exists(home.settings_file) else ""
    lines = (line.partition("#")[0].partition("=") for line in text.splitlines())
    given = {name.strip(_PADDING): value.strip(_PADDING) for name, _, value in lines}
    for name in (*CONTEXT_DEFAULTS, "background_drafts"):
        if value := os.environ.get(f"MEMCURATOR_{name.upper()}"):
            given[name] = value
    return given


def _number(name: str, text: str) -> int:
    with suppress(ValueError):
        if (number := int(text, base=0)) >= 0:
            return number
    raise MemcuratorError(f"bad value for {name}: it must be a whole number")
