"""The notes that hooks and the rest of the program leave for each other.

Each note is a small file of its own, replaced whole or added to, so a hook never waits for a lock.
"""

import os
from contextlib import suppress
from pathlib import Path
from zlib import crc32

from memcurator import clock, state
from memcurator.files import make_private_folder, write_atomically
from memcurator.home import Home

MAX_ENDED = 1000
MAX_BEGAN_BYTES = 4000
HOOK_FAULT = "hook-fault"
BACKGROUND_FAILURE = "background-failure"

Note = dict[str, str]


class Activity:
    def __init__(self, home: Home) -> None:
        self._folder = home.data / "agents"
        self._ended = self._folder / "ended"
        self.queue = self._folder / "queue"  # ended sessions that await background drafting

    def save(self, name: str, **fields: str) -> None:
        """Replace the note of this name. Its `at` is the present time."""
        _write(self._folder / f"{name}.json", fields)

    def load(self, name: str) -> Note:
        return read_note(self._folder / f"{name}.json")

    def clear(self, name: str) -> None:
        (self._folder / f"{name}.json").unlink(missing_ok=True)

    def note_started(self, agent: str, place: str, chars: int) -> None:
        if not chars:
            self.save(f"started/{agent}")
            return
        self.save(f"received/{agent}", project=os.path.basename(place), chars=str(chars))

    def note_began(self, place: str, conversation: str) -> None:
        append_line(self._folder / "began" / _short(place), _short(conversation), MAX_BEGAN_BYTES)

    def latest_conversation(self, place: str) -> str:
        """It changes whenever a session begins here. Empty if no hook has run."""
        return "".join(load_lines(self._folder / "began" / _short(place))[-1:])

    def last_received(self, agent: str) -> Note:
        return self.load(f"received/{agent}")

    def last_empty_start(self, agent: str) -> Note:
        return self.load(f"started/{agent}")

    def note_ended(self, place: str, session: Note) -> None:
        _write(self._ended / f"{_short(place)}-{_short(session['path'])}.json", session)
        evict(self._ended, MAX_ENDED)

    def enqueue(self, session: Note) -> None:
        _write(self.queue / f"{_short(session['path'])}.json", session)

    def ended(self) -> list[Note]:
        return [
            note for note in map(read_note, notes_in(self._ended)) if {"path", "cwd"} <= note.keys()
        ]

    def note_waiting(self, place: str, lessons: int, undrafted: int = 0) -> None:
        self.save(f"waiting/{_short(place)}", lessons=str(lessons), undrafted=str(undrafted))

    def waiting(self, place: str) -> tuple[int, int]:
        """The lessons and the sessions not drafted, as last counted, with those ended since."""
        count = self._folder / "waiting" / f"{_short(place)}.json"
        counted = os.stat(count).st_mtime_ns if count.exists() else 0
        ended = notes_in(self._ended, f"{_short(place)}-")
        note = read_note(count)
        lessons, undrafted = (
            int(text) if (text := note.get(name, "")).isdecimal() else 0
            for name in ("lessons", "undrafted")
        )
        return lessons, undrafted + sum(os.stat(path).st_mtime_ns > counted for path in ended)

    def may_remind(self) -> bool:
        return not (self._folder / "reminded" / clock.today()).exists()

    def claim_reminder(self) -> bool:
        """True once a day, even for sessions that start at the same moment."""
        today = self._folder / "reminded" / clock.today()
        make_private_folder(today.parent)
        try:
            today.touch(mode=0o600, exist_ok=False)
        except FileExistsError:
            return False
        for day in today.parent.iterdir():
            if day != today:
                day.unlink(missing_ok=True)
        return True


def dated_message(note: Note) -> str:
    return f"{noted_at(note)}: {note['message']}" if "message" in note else ""


def noted_at(note: Note) -> str:
    return f"{clock.local(note['at']):%Y-%m-%d %H:%M}"


def notes_in(folder: Path, prefix: str = "") -> list[Path]:
    names = os.listdir(folder) if folder.is_dir() else []
    return [folder / name for name in names if name.startswith(prefix) and name.endswith(".json")]


def read_note(path: Path) -> Note:
    note = state.load_plain(path)
    return {name: str(value) for name, value in note.items()} if isinstance(note, dict) else {}


def append_line(path: Path, line: str, max_bytes: int = 0) -> int:
    """Add to a log in one write, so that lines of two processes do not mix. Returns its size.

    A log that outgrows `max_bytes` keeps only its first line and its latest ones.
    """
    make_private_folder(path.parent)
    with open(path, "ab", 0, opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(f"{line}\n".encode(errors="replace"))
        size = file.tell()
    if size > max_bytes > 0:
        first, _, rest = path.read_bytes().partition(b"\n")
        latest = rest[-max_bytes // 2 :].partition(b"\n")[2]
        write_atomically(path, first + b"\n" + latest, sync=False)
    return size


def evict(folder: Path, most: int) -> None:
    """Delete the oldest tenth of a folder's files once there are too many."""
    if len(os.listdir(folder)) > most:
        # Other hooks may be clearing up too; whoever loses the race has nothing left to do.
        with suppress(FileNotFoundError):
            for path in sorted(folder.iterdir(), key=os.path.getmtime)[: most // 10]:
                path.unlink()


def load_lines(path: Path) -> list[str]:
    try:
        return path.read_bytes().decode(errors="replace").splitlines()
    except OSError:
        return []


def _write(path: Path, note: Note) -> None:
    state.save_plain(path, {**note, "at": clock.stamp()})


def _short(path: str) -> str:
    return f"{crc32(path.encode(errors='replace')):08x}"
