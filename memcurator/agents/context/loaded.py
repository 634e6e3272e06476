"""Whether an agent already reads an entry's words in the files that it loads.

Words decide, not ids or line numbers: an entry that was reworded since its export, or whose line
was deleted or lies past a cut, is one that the agent does not have.
"""

import re
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from zlib import crc32

from memcurator.agents.loading import loaded_files

_CLAUSE_ENDS = b"\r.:;!?()[]|<>#"
_WIDE_CLAUSE_ENDS = "—。：；！？（）"
_WIDE_SPACES = "\xa0\u202f\u3000\u200b"
_ENDS_AS_LINES = bytes.maketrans(_CLAUSE_ENDS, b"\n" * len(_CLAUSE_ENDS))
_MARKUP = bytes(code for code in range(128) if not chr(code).isalnum()).translate(
    None, b"\n" + _CLAUSE_ENDS
)
_SORTED_BYTES = 120


class LoadedText:
    def __init__(self, text: str) -> None:
        self._text = text

    @classmethod
    def at_start(cls, agent: str, folder: Path) -> "LoadedText":
        return cls("\n".join(file.text for file in loaded_files(agent, folder) if file.at_start))

    @classmethod
    def working_in(cls, agent: str, folder: Path, below: list[Path]) -> "LoadedText":
        """With the rule files that an agent adds as it reads a project's files."""
        files = loaded_files(agent, folder, below=below)
        own = (file for file in files if file.at_start or folder in file.path.parents)
        return cls("\n".join(file.text for file in own))

    def __bool__(self) -> bool:
        return bool(self._text)

    @property
    def checksum(self) -> str:
        return f"{crc32(self._text.encode(errors='replace')):08x}"

    def states(self, text: str, imported_words: str = "") -> bool:
        """Import joins a rule to its lead-in or its table's heads, so those may stand apart."""
        if not self._text:
            return False
        parts = _clauses(imported_words) if imported_words else [b"".join(_clauses(text))]
        return any(parts) and all(map(self._has, parts))

    def _has(self, part: bytes) -> bool:
        """As whole clauses, so that "use npm" is not found in "never use npm"."""
        from bisect import bisect_left

        letters, edges, openings = self._layout
        opening = part[:_SORTED_BYTES]
        for at in range(bisect_left(openings, (opening, 0)), len(openings)):
            following, start = openings[at]
            if not following.startswith(opening):
                break
            if start + len(part) in edges and letters.startswith(part, start):
                return True
        return False

    @cached_property
    def _layout(self) -> tuple[bytes, set[int], list[tuple[bytes, int]]]:
        """The letters, where their clauses meet, and what follows each such place, sorted."""
        clauses = _clauses(self._text)
        letters, edges = b"".join(clauses), {0, *accumulate(map(len, clauses))}
        return letters, edges, sorted([(letters[at : at + _SORTED_BYTES], at) for at in edges])


def _clauses(text: str) -> list[bytes]:
    """Only letters and digits, which no wrapping, emphasis or escaping changes."""
    if "&#" in text:
        text = re.sub(r"&#(\d\d\d?);", lambda entity: chr(int(entity[1])), text)
    text = text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
    if not text.isascii():
        for end in _WIDE_CLAUSE_ENDS:
            text = text.replace(end, "\n")
        for space in _WIDE_SPACES:
            text = text.replace(space, "")
    return text.lower().encode(errors="replace").translate(_ENDS_AS_LINES, _MARKUP).split()
