"""Whether an agent already reads an entry's words in the files that it loads.

Words decide, not ids or line numbers: an entry that was reworded since its export, or whose line
was deleted or lies past a cut, is one that the agent does not have.
"""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from zlib import crc32

_CLAUSE_ENDS = b"\r.:;!?()[]|<>#"
_WIDE_CLAUSE_ENDS = "—。：；！？（）"
_WIDE_SPACES = "\xa0\u202f\u3000\u200b"
_ENDS_AS_LINES = bytes.maketrans(_CLAUSE_ENDS, b"\n" * len(_CLAUSE_ENDS))
_MARKUP = b"\t\v\f \"$%&'*+,-/=@\\^_`{}~"
_SORTED_BYTES = 120
_SEARCHED_BYTES = 50_000  # in less, a plain search rules most entries out sooner than sorting would


class LoadedText:
    def __init__(self, text: str) -> None:
        self._text = text

    @classmethod
    def at_start(cls, agent: str, folder: Path) -> "LoadedText":
        from memcurator.rulefiles.loading import loaded_files  # most prompts never need it

        return cls("\n".join(file.text for file in loaded_files(agent, folder) if file.at_start))

    @classmethod
    def working_in(cls, agent: str, folder: Path, below: list[Path]) -> "LoadedText":
        """With the rule files that an agent adds as it reads a project's files."""
        from memcurator.rulefiles.loading import loaded_files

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
        letters, edges = self._layout
        if len(letters) < _SEARCHED_BYTES and part not in letters:
            return False
        return any(
            start + len(part) in edges and letters.startswith(part, start)
            for start in self._starts(part[:_SORTED_BYTES])
        )

    def _starts(self, opening: bytes) -> Iterator[int]:
        from bisect import bisect_left

        at = bisect_left(self._openings, (opening, 0))
        while at < len(self._openings) and self._openings[at][0].startswith(opening):
            yield self._openings[at][1]
            at += 1

    @cached_property
    def _layout(self) -> tuple[bytes, set[int]]:
        """The letters, and where their clauses meet."""
        clauses = _clauses(self._text)
        return b"".join(clauses), {0, *accumulate(map(len, clauses))}

    @cached_property
    def _openings(self) -> list[tuple[bytes, int]]:
        letters, edges = self._layout
        return sorted([(letters[at : at + _SORTED_BYTES], at) for at in edges])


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
