"""Where some triggers would have fired in a project's past sessions."""

import os
import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from memcurator import log, state, transcripts
from memcurator.errors import MemcuratorError
from memcurator.git import Checkout
from memcurator.model.memory import Memory
from memcurator.model.progress import Progress
from memcurator.model.transcript import Session, Transcript
from memcurator.model.triggers import Trigger
from memcurator.store import Store
from memcurator.text import count, fingerprint, one_line, shorten
from memcurator.triggers.events import Call
from memcurator.triggers.matcher import Firing, Step, Work, firing, folded
from memcurator.version import __version__

EXCERPT = 200
FEWEST_FOR_MOST = 3  # firing in two sessions of three shows no habit
_OPENING = re.compile(r"^(\S+(?: [a-z][a-z:-]*(?!\S)){0,2}).*", re.S)  # up to its first argument


class Fired(Struct, frozen=True):
    session_id: str
    turn: int
    excerpt: str
    stop: bool
    session: str  # a Session.key
    day: str


class Result(Struct, frozen=True):
    sessions: int
    fired: list[Fired]

    @property
    def fired_in(self) -> int:
        return len({each.session for each in self.fired})

    @property
    def fires_in_most(self) -> bool:
        return self.fired_in >= FEWEST_FOR_MOST and self.fired_in > self.sessions / 2

    def __str__(self) -> str:
        if not self.sessions:
            return "There is no past session to test it on"
        most = ", which is most" if self.fires_in_most else ""
        return f"Would have fired in {self.fired_in} of {count(self.sessions, 'session')}{most}"


class _Event(Struct, array_like=True, gc=False):
    turn: int
    steps: list[Step]  # none for a compaction
    command: str = ""
    branch: str = ""


class _Past(Struct, array_like=True, gc=False):
    opening: str  # the same for a session and its forks
    events: list[_Event]


class Backtest:
    """Making one indexes the sessions that are new or have grown. Runs then read no file."""

    def __init__(
        self,
        store: Store,
        root: Path,
        turns: Mapping[Session, int],
        progress: Progress = lambda *_: None,
    ) -> None:
        """`turns` has the sessions, each with its length. One with no folder ran in `root`."""
        folder = store.home.cache / "backtest" / store.folder.name
        files = {
            session: folder / f"{fingerprint(__version__, session.key, str(length))}.json"
            for session, length in turns.items()
        }
        for outdated in set(folder.glob("*.json")).difference(files.values()):
            state.remove(outdated)
        pasts = {session: state.load(file, _Past) for session, file in files.items()}
        unread = {session.key: session for session in pasts if pasts[session] is None}
        paths = sorted({session.path for session in unread.values()})
        for done, path in enumerate(paths):
            progress(done, len(paths))
            try:
                for transcript in transcripts.read_all(Path(path).expanduser(), calls=True):
                    if session := unread.get(transcript.session.key):
                        events = list(_events(transcript, store.read(), root))
                        first = (turn.anchor for turn in transcript.messages[:1])
                        pasts[session] = _Past(fingerprint(session.started, *first), events)
                        state.save(files[session], pasts[session])
            except MemcuratorError as error:  # the inbox lists the files that cannot be read
                log.record(store.home, "backtest", str(error))
        self._pasts = {session: past for session, past in pasts.items() if past and past.events}

    def run(self, when: Sequence[Trigger], only: Collection[str] | None = None) -> Result:
        """As one entry's triggers: once a session. `only` holds the keys or ids of sessions."""
        fired: dict[str, list[Fired]] = {}  # of the first among forks in which it does
        for it, past in self._pasts.items():
            if (only is None or it.key in only or it.id in only) and not fired.get(past.opening):
                fired[past.opening] = [
                    Fired(it.id, turn, _excerpt(found), found.stop, it.key, it.started[:10])
                    for turn, found in _replay(when, past.events)
                ]
        return Result(len(fired), [each for its in fired.values() for each in its])

    def tempered(self, when: Sequence[Trigger]) -> tuple[Trigger, ...]:
        """As they may be proposed: a stop that would fire in most sessions only reminds."""
        noisy = [it for it in when if it.stop and self.run([it]).fires_in_most]
        calm = [it for it in when if it.stop and it not in noisy]
        noisy += calm if calm[1:] and self.run(calm).fires_in_most else []
        return tuple(dict.fromkeys(replace(it, stop=False) if it in noisy else it for it in when))

    def habits(self, most: int) -> dict[str, object]:
        """How the commonest commands open, and the commonest paths, by their number of sessions."""
        used: dict[str, Counter[str]] = {"runs": Counter(), "edits": Counter()}
        for past in self._pasts.values():
            steps = (step for event in past.events for step in event.steps if step[0] in used)
            for moment, subject in sorted({(it[0], _OPENING.sub(r"\1", it[1])) for it in steps}):
                used[moment][subject] += 1
        commonest = {moment: dict(each.most_common(most)) for moment, each in used.items()}
        return {"sessions": len(self._pasts), **commonest}


def _replay(when: Sequence[Trigger], events: list[_Event]) -> Iterator[tuple[int, Firing]]:
    plain, work, spent = [(each.patterns, each.stop) for each in when], Work(), set[bool]()
    for event in events:
        work.branch = event.branch
        if not event.steps:
            spent.clear()
        elif (found := firing(plain, event.steps, event.command, work)) and found.stop not in spent:
            spent.add(found.stop)
            yield event.turn, found
        work.add(event.steps)


def _events(transcript: Transcript, memory: Memory, usual: Path) -> Iterator[_Event]:
    session, safe = transcript.session, memory.safe_text
    start = os.path.realpath(os.path.expanduser(session.cwd) or usual)
    root = str(Checkout(Path(start)).root) if os.path.isdir(start) else start
    branch = safe(session.branch)
    for turn in transcript.turns:
        if turn.kind == "compaction":
            yield _Event(turn.index, [])
        elif turn.role == "human" and turn.kind in ("", "pasted"):
            yield _Event(turn.index, [("asked", safe(turn.text), "")], "", branch)
        elif recorded := turn.call:
            call = Call(turn.tool, recorded.arguments, recorded.cwd or start, root)
            branch = safe(recorded.branch) or branch
            # Some secrets are known only by what stands around them, so the whole call goes first.
            if (command := safe(call.command)) != call.command:
                call = Call(turn.tool, {"command": command}, recorded.cwd or start, root)
            steps = [(m, it if m == "runs" else safe(it), safe(new)) for m, it, new in call.steps]
            if steps:
                yield _Event(turn.index, steps, command, branch)
            if command and recorded.output:
                yield _Event(turn.index, [("fails", safe(recorded.output), "")], "", branch)


def _excerpt(found: Firing) -> str:
    """A long text is shown from near where it matched."""
    text, piece = one_line(found.subject), max(found.pattern.split("*"), key=len)
    start = max(folded(text).find(folded(piece)) - EXCERPT // 4, 0) if text[EXCERPT:] else 0
    return shorten(f"...{text[start:]}" if start else text, EXCERPT)
