"""Name the project's files that a lesson concerns."""

import re

from memcurator.model.transcript import Transcript
from memcurator.redact import redact

_MAX_FILES = 3
_FILE_NAME = re.compile(r"(?<![\w./\[\]-])[\w./\[\]-]{1,200}\.[A-Za-z]\w{0,7}\b")
_ABSOLUTE = re.compile(r"[/~]|[A-Za-z]:|\.\./")


def files_named(text: str, transcript: Transcript) -> tuple[str, ...]:
    """Relative to the project. A mere name counts if the agent touched one file that it fits."""
    root = transcript.session.cwd.replace("\\", "/").rstrip("/") + "/"

    def inside(path: str) -> str:
        path = path.replace("\\", "/").removeprefix(root if root != "/" else "")
        return "" if _ABSOLUTE.match(path) else path.removeprefix("./")

    names = [name.removeprefix("./") for name in _FILE_NAME.findall(text.replace("\\", "/"))]
    paths = {path for turn in transcript.turns for path in turn.paths} if names else ()
    touched, found = set(map(inside, paths)) - {""}, []
    for name in names:
        fitting = [it for it in touched if f"/{it}".endswith(f"/{name}") or name.endswith(f"/{it}")]
        folder, slash, _ = name.partition("/")
        if len(fitting) == 1:
            found.append(fitting[0])
        elif not fitting and slash and "." not in folder[1:]:  # a path, and no address
            found.append(inside(name))
    return tuple(map(redact, dict.fromkeys(filter(None, found))))[:_MAX_FILES]
