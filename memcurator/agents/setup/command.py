"""The commands that agents are told to run, and how to know them again."""

import os
import re
import shlex
import shutil
import sys
import sysconfig
from pathlib import Path, PureWindowsPath

_AS_MODULE = ["-P", "-m", "memcurator"]  # -P keeps the project's own modules off the import path


def command_words(arguments: list[str], home: Path | None) -> list[str]:
    """An agent started from a desktop has neither the user's PATH nor MEMCURATOR_HOME."""
    scripts = sysconfig.get_path("scripts")
    script = shutil.which(
        os.path.join(scripts, "memcurator.exe" if os.name == "nt" else "memcurator")
    )
    program = (
        [Path(script).as_posix()] if script else [Path(sys.executable).as_posix(), *_AS_MODULE]
    )
    return [*program, *arguments, *(["--home", home.as_posix()] if home else [])]


def hook_command(
    words: list[str], agent: str, windows: bool = os.name == "nt"
) -> dict[str, object]:
    """The fields of a hook that make it run these words.

    On Windows, Claude Code's shell is Git Bash or else PowerShell. No line with a quoted program
    suits both, so there it is told to use neither.
    """
    line = _powershell_line(words) if windows else shlex.join(words)
    if agent == "claude-code" and line.startswith("&"):
        return {"command": words[0], "args": words[1:]}
    return {"command": line}


def split_line(line: object) -> list[str]:
    try:
        return shlex.split(line.removeprefix("& ")) if isinstance(line, str) else []
    except ValueError:
        return []


def written_by_setup(words: list[str], arguments: list[str]) -> bool:
    """Whether any installation of memcurator wrote this, as against a person."""
    if not words or not (words[0].startswith("/") or PureWindowsPath(words[0]).is_absolute()):
        return False
    if words[-2:-1] == ["--home"]:
        words = words[:-2]
    as_script = PureWindowsPath(words[0]).stem == "memcurator" and words[1:] == arguments
    return as_script or words[1:] == [*_AS_MODULE, *arguments]


def _powershell_line(words: list[str]) -> str:
    """A quoted word alone is only a string there: `&` runs it."""
    line = " ".join(word if re.fullmatch(r"[\w:/.-]+", word) else f'"{word}"' for word in words)
    return f"& {line}" if line.startswith('"') else line
