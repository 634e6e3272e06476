"""Where agents keep their sessions, and the files that are there now. No transcript is opened."""

import os
import re
import stat
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from memcurator.transcripts.agent_places import Place, in_project, of_agents
from memcurator.transcripts.file_names import printable

__all__ = ["Found", "Place", "find", "places"]

_READABLE = re.compile(r"(?i).*\.(?:(?:jsonl?|ndjson|md|markdown|txt)(?:\.gz|\.zst)?|zip|db)")
_SIDECARS = (".meta.json", "task_metadata.json", "history_item.json", "workspace.json")
_SKIPPED_FOLDERS = {".git", ".venv", "node_modules", "__pycache__", "tool-results"}
_ROLLOUT = re.compile(r"rollout-(\d{4}-\d\d-\d\dT\d\d-\d\d-\d\d)-([0-9a-f-]{36})")
_TASK_FILES = ("api_conversation_history.json", "ui_messages.json")  # the better one last


class Found(NamedTuple):
    path: Path  # printable, and so perhaps not the name on disk; the readers take either
    size: int
    modified: int  # in nanoseconds; of a database, also of its write-ahead log


def places(projects: Iterable[Path] = (), folders: Iterable[Path] = ()) -> list[Place]:
    """Every agent's own place, those inside these projects, and the folders that the user added."""
    listed = [
        *of_agents(),
        *(place for project in projects for place in in_project(project)),
        *(Place("Added folder", Path(os.path.expanduser(folder))) for folder in folders),
    ]
    return list(dict.fromkeys(place._replace(path=place.path.absolute()) for place in listed))


def find(places: Iterable[Place]) -> Iterator[Found]:
    """Each session file once. Of several files that hold one session, the fullest."""
    best: dict[object, tuple[tuple[object, ...], Path]] = {}
    for place in places:
        for path in _files(place):
            session, rank = _twins(path)
            if session not in best or rank > best[session][0]:
                best[session] = rank, path
    seen = set()
    for _, path in best.values():
        with suppress(OSError):  # agents delete files as we look
            status = path.stat()
            identity = (status.st_dev, status.st_ino) if status.st_ino else path
            if stat.S_ISREG(status.st_mode) and status.st_size and identity not in seen:
                seen.add(identity)
                modified = max(status.st_mtime_ns, _log_modified(path))
                yield Found(printable(path), status.st_size, modified)


def _files(place: Place) -> Iterator[Path]:
    if os.path.isfile(place.path):
        yield place.path
    elif place.patterns:
        for pattern in place.patterns:
            with suppress(OSError):
                yield from (path for path in place.path.glob(pattern) if _is_readable(path.name))
    else:
        for folder, subfolders, names in os.walk(place.path):
            subfolders[:] = sorted(set(subfolders) - _SKIPPED_FOLDERS)
            yield from (Path(folder, name) for name in sorted(names) if _is_readable(name))


def _is_readable(name: str) -> bool:
    return bool(_READABLE.fullmatch(name)) and not name.endswith(_SIDECARS)


def _twins(path: Path) -> tuple[object, tuple[object, ...]]:
    """What a session's files have in common, and how this one ranks among them."""
    folder, name = os.path.split(path)
    plain = name.removesuffix(".zst").removesuffix(".gz")
    is_plain = plain == name
    if rollout := _ROLLOUT.match(name):  # a rewind goes on in a later file, which leads back
        return rollout[2], (rollout[1], os.path.splitext(plain)[0], is_plain)
    if plain in _TASK_FILES:
        return (folder, _TASK_FILES), (_TASK_FILES.index(plain), is_plain)
    stem, suffix = os.path.splitext(plain)
    if name.startswith("session-") or folder.endswith(("chatSessions", "agent-transcripts")):
        return (folder, stem, None), (suffix == ".jsonl", is_plain)
    return (folder, plain), (is_plain,)


def _log_modified(path: Path) -> int:
    if path.suffix == ".db":
        with suppress(OSError):
            return os.stat(f"{path}-wal").st_mtime_ns
    return 0
