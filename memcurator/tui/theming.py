"""Themes are TOML files: the shipped ones, and the user's own in the config folder."""

import tomllib
from pathlib import Path

import msgspec
from msgspec import Struct
from textual.color import Color, ColorParseError
from textual.theme import Theme

from memcurator.errors import MemcuratorError
from memcurator.files import read_text
from memcurator.home import Home

DEFAULT = "dark"
WITHOUT_COLOUR = "terminal"


class _Colours(Struct, forbid_unknown_fields=True):
    background: str
    foreground: str
    muted: str
    border: str
    cursor: str
    primary: str
    accent: str
    success: str
    warning: str
    error: str
    dark: bool = True


def load_themes(home: Home) -> tuple[dict[str, Theme], list[str]]:
    """The themes by name, and a complaint for each file that was skipped."""
    themes, complaints = {}, []
    for path in (*sorted(_shipped().glob("*.toml")), *sorted(home.themes.glob("*.toml"))):
        try:
            colours = msgspec.convert(tomllib.loads(read_text(path)), _Colours)
            themes[path.stem] = _theme(path.stem, colours)
        except (MemcuratorError, ValueError, msgspec.ValidationError, ColorParseError) as error:
            complaints.append(f"Skipped the theme {path}: {error}")
    return themes, complaints


def _shipped() -> Path:
    package = Path(__file__).parent.parent
    in_wheel = package / "themes"
    return in_wheel if in_wheel.is_dir() else package.parent / "themes"


def _theme(name: str, colours: _Colours) -> Theme:
    for value in msgspec.structs.astuple(colours):
        if isinstance(value, str):
            Color.parse(value)
    return Theme(
        name=name,
        dark=colours.dark,
        ansi=colours.background.startswith("ansi_"),
        background=colours.background,
        surface=colours.background,
        panel=colours.background,
        foreground=colours.foreground,
        primary=colours.primary,
        accent=colours.accent,
        success=colours.success,
        warning=colours.warning,
        error=colours.error,
        variables={
            "muted": colours.muted,
            "frame": colours.border,
            "cursor": colours.cursor,
            "scrollbar": colours.border,
            "scrollbar-background": colours.background,
            "block-cursor-background": colours.cursor,
            "block-cursor-foreground": colours.foreground,
            "ansi-background": "ansi_default",
            "ansi-foreground": "ansi_default",
        },
    )
