"""The few settings that hooks obey, read without the cost of `memcurator.config`."""

import os

from memcurator.errors import MemcuratorError
from memcurator.files import read_text
from memcurator.home import Home

# A test holds these equal to the defaults of config.Settings.
CONTEXT_DEFAULTS = {
    "context_max_chars": 6000,
    "context_summary_chars": 2000,
    "context_summaries": 5,
}


def context_settings(home: Home) -> list[int]:
    """In the order of CONTEXT_DEFAULTS."""
    given = _given(home, list(CONTEXT_DEFAULTS))
    for name, value in given.items():
        if not value.isdecimal():
            raise MemcuratorError(f"bad value for {name}: it must be a whole number")
    return [int(given.get(name, default)) for name, default in CONTEXT_DEFAULTS.items()]


def drafts_in_background(home: Home) -> bool:
    given = _given(home, ["background_drafts"])
    return given.get("background_drafts", "").lower() in ("true", "1")


def _given(home: Home, names: list[str]) -> dict[str, str]:
    given = {}
    text = read_text(home.settings_file) if os.path.exists(home.settings_file) else ""
    if any(name in text for name in names):
        import tomllib

        try:
            values = tomllib.loads(text)
        except tomllib.TOMLDecodeError as error:
            raise MemcuratorError(f"{home.settings_file} is not valid TOML: {error}") from error
        given = {name: str(values[name]) for name in names if name in values}
    for name in names:
        if value := os.environ.get(f"MEMCURATOR_{name.upper()}"):
            given[name] = value
    return given
