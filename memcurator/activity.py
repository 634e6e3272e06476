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

    def note_began(self, place: str, conversation: str) -> None:
        append_line(self._folder / "began" / short(place), short(conversation), MAX_BEGAN_BYTES)

    def latest_conversation(self, place: str) -> str:
        """It changes whenever a session begins here. Empty if no hook has run."""
        return "".join(load_lines(self._folder / "began" / short(place))[-1:])

    def note_ended(self, place: str, session: Note) -> None:
        _write(self._ended / f"{short(place)}-{short(session['path'])}.json", session)
        evict(self._ended, MAX_ENDED)

    def enqueue(self, session: Note) -> None:
        _write(self.queue / f"{short(session['path'])}.json", session)

    def ended(self) -> list[Note]:
        notes = map(read_note, notes_in(self._ended))
        return [note for note in notes if "path" in note and "cwd" in note]

    def note_waiting(self, place: str, lessons: int, undrafted: int = 0) -> None:
        self.save(f"waiting/{short(place)}", lessons=str(lessons), undrafted=str(undrafted))

    def waiting(self, place: str) -> tuple[int, int]:
        """The lessons and the sessions not drafted, as last counted, with those ended since."""
        count = self._folder / "waiting" / f"{short(place)}.json"
        counted = os.stat(count).st_mtime_ns if count.exists() else 0
        ended = notes_in(self._ended, f"{short(place)}-")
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
    return f"{clock.minute(note['at'])}: {note['message']}" if "message" in note else ""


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


def short(name: str) -> str:
    """What stands for a path or an id in a file's name."""
    return f"{crc32(name.encode(errors='replace')):08x}"
