"""Name the project's files that a lesson concerns."""

import re
from collections.abc import Iterable

from memcurator.model.transcript import Transcript, Turn
from memcurator.redact import redact

_MAX_FILES = 3
_MAX_EDITED = 2  # more than this is a sweep, which says nothing about one lesson
_FILE_NAME = re.compile(r"(?<![\w./\[\]-])[\w./\[\]-]{1,200}\.[A-Za-z]\w{0,7}\b")
_EDITING = ("edit", "write", "patch", "replace")
_ABSOLUTE = re.compile(r"[/~]|[A-Za-z]:|\.\./")


class ProjectFiles:
    """The files inside the project that the agent touched, relative to its folder."""

    def __init__(self, transcript: Transcript) -> None:
        self._turns = transcript.turns
        folder = transcript.session.cwd.replace("\\", "/").rstrip("/")
        self._root = folder and f"{folder}/"
        self._by_name: dict[str, list[str]] = {}
        for path in self._inside({path: None for turn in self._turns for path in turn.paths}):
            self._by_name.setdefault(path.rpartition("/")[2], []).append(path)

    def named_in(self, text: str) -> tuple[str, ...]:
        found: dict[str, None] = {}
        for name in _FILE_NAME.findall(text.replace("\\", "/")):
            fitting = self._fitting(name.removeprefix("./"))
            if len(fitting) == 1:
                found[fitting[0]] = None
        return tuple(map(redact, found))[:_MAX_FILES]

    def edited_after(self, turn: Turn) -> tuple[str, ...]:
        """What the agent went on to change before the human spoke again, if that was little."""
        edited: dict[str, None] = {}
        for later in self._turns[turn.index + 1 :]:
            if later.role == "human":
                break
            if not later.failed and any(verb in later.tool.lower() for verb in _EDITING):
                edited.update(dict.fromkeys(self._inside(later.paths)))
        return tuple(map(redact, edited)) if len(edited) <= _MAX_EDITED else ()

    def _fitting(self, name: str) -> list[str]:
        """The touched files that a name could mean; else itself, if it is a path and no address."""
        touched = self._by_name.get(name.rpartition("/")[2], [])
        fitting = [p for p in touched if f"/{p}".endswith(f"/{name}") or name.endswith(f"/{p}")]
        folder, slash, _ = name.partition("/")
        return fitting or (self._inside([name]) if slash and "." not in folder[1:] else [])

    def _inside(self, paths: Iterable[str]) -> list[str]:
        relative = (path.replace("\\", "/").removeprefix(self._root) for path in paths)
        return [path.removeprefix("./") for path in relative if not _ABSOLUTE.match(path)]
