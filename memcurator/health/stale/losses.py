"""What a project no longer holds, and the means of recognising it."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

# Prose can go on naming a symbol after the code has dropped it; our own exports do.
PROSE_SUFFIXES = (".md", ".mdc", ".mdx", ".rst", ".txt", ".json", ".jsonl", ".lock", ".svg", ".map")
FOREIGN_FOLDERS = ("node_modules", "vendor", "third_party", "site-packages", "__pycache__")
MAX_FILE_BYTES = 512_000

_DEFINITION = re.compile(
    r"[ \t]*+(?:(?:export|default|declare|pub(?:\(\w+\))?|public|private|protected|internal|static"
    r"|abstract|final|sealed|partial|override|virtual|async|unsafe|data|open|inline) )*+"
    r"(?:(?:def(?: self\.)?|defp|class|function\*?|func(?: \([^)]*\))?|fn|fun|type|struct|enum"
    r"|interface|trait|module|record|object|#define) ?(?<=[ .])(\w+)"
    r"|(?:(?<![ \t])|(?<=export )|(?<=pub ))(?:(?:const|let|var|val) )?"
    r"(\w+)(?::[^=]+)? ?=(?!=| ?require)"
    r"|(?!(?:if|for|while|switch|return|else|catch|new|await|go|defer)\b)"
    r"(?:[\w<>\[\],*&:?]+ ){0,3}\*?(\w+)\([^()]*\)(?:: [^={]+| throws [\w, ]+| const)? ?\{"
    r"|(?:(?<=public )|(?<=private )|(?<=static )|(?<=async ))[\w<>\[\],?]+ (\w+)\()",
    re.ASCII,
)
_LONGEST_LINE = 300


class Loss(NamedTuple):
    at: str  # a stamp, or empty when all we know is that it is not committed yet
    commit: str = ""
    moved_to: str = ""


def defined_by(line: str) -> str:
    """The name that a line of code defines, in the common languages; empty if it defines none."""
    found = _DEFINITION.match(line[:_LONGEST_LINE])
    return found[found.lastindex or 0] if found else ""


def is_foreign(path: str) -> bool:
    """Whether a file is a copy of someone else's package."""
    return any(part in FOREIGN_FOLDERS for part in path.split("/"))


class Paths:
    """Files and their folders, found by how they end: `db/pool.py` finds `src/db/pool.py`."""

    def __init__(self, files: Iterable[str]) -> None:
        self._by_name: defaultdict[str, dict[str, None]] = defaultdict(dict)
        for path in files:
            while path:
                folder, _, name = path.rpartition("/")
                if path in self._by_name[name]:
                    break
                self._by_name[name][path] = None
                path = folder

    def ending_in(self, cited: str) -> list[str]:
        namesakes = self._by_name.get(cited.rpartition("/")[2], {})
        if cited in namesakes:
            return [cited]
        return [path for path in namesakes if path.endswith(f"/{cited}")]

    def only_namesake(self, path: str) -> str:
        """The one path with the same last part, if there is exactly one."""
        namesakes = self._by_name.get(path.rpartition("/")[2], {})
        return next(iter(namesakes)) if len(namesakes) == 1 else ""
