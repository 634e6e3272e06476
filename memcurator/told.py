"""What each session has been told, and why: for hooks, which say nothing twice, and for people.

A session has a log that is only added to, since an agent runs tools and their hooks at once. It
holds ids and a few redacted words of reason. The sessions that ended longest ago make way.
"""

import os
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

from memcurator import clock
from memcurator.activity import append_line, evict, load_lines, short
from memcurator.files import write_atomically
from memcurator.git import Checkout
from memcurator.home import Home

MAX_SESSIONS = 1000
MAX_LOG_BYTES = 500_000

# Each route, and how to say that an entry came by it.
ROUTES = {
    "start": "at session start",
    "prompt": "with a prompt",
    "tool": "with a tool call",
    "trigger": "by a trigger",
    "stop": "as a stop",
    "mcp": "over MCP",
    "file": "in a loaded file",
}
NEW_WORK = "new"  # a session starts afresh under an id that has been used
_OPENING, _CLEARED = "session", "cleared"


class Line:
    """Its `kind` is one of the `ROUTES`, or else names a note that hooks keep for themselves."""

    def __init__(self, text: str) -> None:
        self.text = text
        fields = (text + "\t" * 5).split("\t")
        self.at, self.subagent, self.kind, self.mark, self.because, self._ids = fields[:6]

    @property
    def ids(self) -> list[str]:
        return self._ids.split()


class Telling:
    """One entry, given once to one session."""

    def __init__(self, entry_id: str, line: Line, agent: str, session_id: str) -> None:
        self.id, self.agent, self.session_id = entry_id, agent, session_id
        self.at, self.route, self.subagent = line.at, line.kind, line.subagent
        self.because, self.stop = line.because, line.kind == "stop"

    def __str__(self) -> str:
        whom = ", to a subagent" if self.subagent else ""
        return f"{ROUTES[self.route]}{whom}: {self.because}"


class SessionLog:
    """A session as its hooks see it. A subagent shares the log, and has a context of its own."""

    def __init__(self, home: Home, agent: str, session_id: str, project_id: str) -> None:
        self._path = _folder(home) / f"{short(session_id)}-{agent}.told"
        self._opening = " ".join([agent, project_id, *session_id.split()])
        self.lines = _load(self._path)
        self.subagent = ""

    def held(self, *kinds: str) -> list[Line]:
        """The lines of these kinds since this context was last cleared."""
        return [line for line in self._context(self.lines) if line.kind in kinds]

    def ids(self, *kinds: str) -> set[str]:
        return {entry_id for line in self.held(*kinds) for entry_id in line.ids}

    def add(self, kind: str, because: str = "", ids: Collection[str] = (), mark: str = "") -> None:
        openings = [line.because for line in self.lines if line.kind == _OPENING]
        if kind != _OPENING and openings[-1:] != [self._opening]:
            self.add(_OPENING, self._opening)
            evict(self._path.parent, MAX_SESSIONS)
        fields = (clock.stamp(), self.subagent, kind, mark, because, " ".join(ids))
        self.lines.append(Line("\t".join(" ".join(field.split()) for field in fields)))
        append_line(self._path, self.lines[-1].text, MAX_LOG_BYTES)

    def claim(self, kind: str, reasons: dict[str, str]) -> list[str]:
        """Note these ids, each with why. Returns those that no other hook noted first."""
        mark = os.urandom(4).hex()
        for entry_id, because in reasons.items():
            self.add(kind, because, [entry_id], mark)
        lines = [line for line in self._context(_load(self._path)) if line.kind == kind]
        first = {entry_id: line.mark for line in reversed(lines) for entry_id in line.ids}
        return [entry_id for entry_id in reasons if first.get(entry_id) == mark]

    def clear(self) -> None:
        """The context has lost what it was told."""
        if self._context(self.lines):
            self.add(_CLEARED)

    def _context(self, lines: list[Line]) -> list[Line]:
        own = [line for line in lines if line.subagent == self.subagent]
        return own[max((at + 1 for at, it in enumerate(own) if it.kind == _CLEARED), default=0) :]


def told_to(home: Home, session_id: str) -> list[Telling]:
    """All that a session was told, oldest first. Empty too if no hook ran in it."""
    paths = _folder(home).glob(f"{short(session_id)}-*.told")
    return [it for path in paths for it in _tellings(path) if it.session_id == session_id]


def told_of(home: Home, project_id: str, entry_id: str) -> list[Telling]:
    """Each time that this project's sessions were told an entry, latest first."""
    found = (it for path in _logs(home) for it in _tellings(path, project_id, entry_id))
    return sorted(found, key=lambda telling: telling.at, reverse=True)


def unknown_at(checkout: Checkout) -> str:
    """Stands for the project's id in a folder that is not registered yet."""
    return f"at-{short(checkout.place)}"


def sessions_told(home: Home, *project_ids: str) -> Iterator[str]:
    """The ids of this project's sessions in which a hook ran, the latest first."""
    for path in _logs(home):
        for line in _load(path):
            if line.kind == _OPENING and _opened(line)[1] in project_ids:
                yield _opened(line)[2]


def erase(home: Home, ids: Collection[str], patterns: Collection[str]) -> None:
    """The reasons for an entry may quote it, and its `patterns` stand in for commands that ran."""
    noted = {" ".join(pattern.split()) for pattern in patterns}
    for path in _logs(home):
        lines = _load(path)
        kept = [it.text for it in lines if " ".join(it.ids) not in ids and it.because not in noted]
        if len(kept) < len(lines):
            write_atomically(path, "".join(f"{text}\n" for text in kept).encode(), sync=False)


def _tellings(path: Path, project_id: str = "", entry_id: str = "") -> Iterator[Telling]:
    agent = project = session_id = ""
    seen: set[tuple[str, str, str]] = set()
    for line in _load(path):
        if line.kind == _OPENING:
            agent, project, session_id = _opened(line)
        elif line.kind == _CLEARED:
            seen = {key for key in seen if key[0] != line.subagent}
        elif line.kind in ROUTES and project_id in ("", project) and entry_id in line.text:
            for each in line.ids:
                # Of two hooks that claimed an entry at once, only the first gave it.
                if entry_id in ("", each) and (line.subagent, line.kind, each) not in seen:
                    seen.add((line.subagent, line.kind, each))
                    yield Telling(each, line, agent, session_id)


def _opened(line: Line) -> list[str]:
    """The agent, the project's id and the session's."""
    return [*line.because.split(" ", 2), "", ""][:3]


def _logs(home: Home) -> list[Path]:
    changed = {}
    for path in _folder(home).glob("*.told"):
        with suppress(FileNotFoundError):
            changed[path] = path.stat().st_mtime_ns
    return sorted(changed, key=changed.__getitem__, reverse=True)


def _load(path: Path) -> list[Line]:
    return list(map(Line, load_lines(path)))


def _folder(home: Home) -> Path:
    return home.data / "agents" / "given"
