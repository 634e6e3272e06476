"""Recall in two tiers: approved summaries, then what people and agents said in every session."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

from memcurator import log, transcripts
from memcurator.errors import Blocked, MemcuratorError
from memcurator.inbox.inbox import Inbox, Row
from memcurator.language.markdown import prose
from memcurator.model.memory import Memory, SessionRecord, Summary
from memcurator.model.progress import Progress
from memcurator.model.transcript import Session, Transcript
from memcurator.project import Registry
from memcurator.recall.index import Index, Passage
from memcurator.recall.query import Query
from memcurator.store import Store
from memcurator.text import fingerprint
from memcurator.version import __version__

LIMIT = 20
PER_SESSION = 3  # any more come last, so that one long session does not fill the list
_WRITTEN_AT_ONCE = 50
_SUMMARY = "summary of "


class Past(NamedTuple):
    """A session, and where it belongs."""

    session: Session
    title: str
    project: str
    place: str  # empty while the session is unassigned
    record: SessionRecord | None = None  # if it has an approved summary

    @property
    def summary(self) -> Summary | None:
        return self.record.summary if self.record else None


class Hit(NamedTuple):
    past: Past
    turn: int | None  # None for a summary
    role: str
    sentence: str  # the one that fits best
    text: str


class Recall:
    """Over this inbox's sessions as it last found them: call its `refresh` first."""

    def __init__(self, inbox: Inbox) -> None:
        self._inbox, everywhere = inbox, inbox.everywhere
        # Another release may cut words or redact differently.
        self._index = Index(inbox.home.cache / f"recall-{__version__}.sqlite")
        self._memories = {inbox.checkout.place: inbox.store.read()}
        self.summarised = summarised(inbox.store.read(), inbox.project.name, inbox.checkout.place)
        for project in Registry(inbox.home).projects() if everywhere else ():
            if project.id != inbox.project.id and project.places:
                with suppress(Blocked):  # which opening that project reports
                    memory = Store(inbox.home, project.id).read()
                    self._memories |= dict.fromkeys(project.places, memory)
                    self.summarised += summarised(memory, project.name, project.places[-1])
        self._readable = {row.session.key: row for row in inbox.all_rows(others=False) if row.size}
        self._summaries = {_summary_key(past): past for past in self.summarised}
        titles = {past.session.key: past.title for past in self.summarised}
        self._sessions = {
            key: Past(row.session, titles.get(key, row.title), row.project, row.place)
            for key, row in self._readable.items()
            if everywhere or row.mine
        }

    @property
    def projects(self) -> list[str]:
        return sorted({past.project for past in (*self.summarised, *self._sessions.values())})

    def update(self, progress: Progress = lambda done, total: None) -> None:
        """Index what is new or has changed. `progress` counts bytes, and may cancel."""
        known = self._index.versions()
        here = tuple(f"{_SUMMARY}{place} " for place in self._memories)
        self._index.remove(
            [
                key
                for key in known.keys() - self._readable.keys() - self._summaries.keys()
                if key.startswith(here) or not key.startswith(_SUMMARY)
            ]
        )
        texts = {key: _summary_text(past) for key, past in self._summaries.items()}
        self._index.put(
            (key, version, [Passage(None, "summary", text)])
            for key, text in texts.items()
            if known.get(key) != (version := fingerprint(text))
        )
        rows = (self._readable[key] for key in self._sessions)
        documents = self._read(
            [r for r in rows if known.get(r.session.key) != _version(r)], progress
        )
        while some := list(islice(documents, _WRITTEN_AT_ONCE)):
            self._index.put(some)

    def find(self, query: Query, limit: int = LIMIT, project: str = "") -> list[Hit]:
        summaries = self._hits(query, self._summaries, limit, project)
        return [*summaries, *self.said(query, limit, project)][:limit]

    def said(self, query: Query, limit: int = LIMIT, project: str = "") -> list[Hit]:
        """The lower tier alone. A fork repeats its parent's turns, which are given once."""
        hits: dict[str, tuple[bool, Hit]] = {}
        taken = Counter[str]()
        for hit in self._hits(query, self._sessions, limit * 4, project):
            if hit.text not in hits:
                taken[hit.past.session.key] += 1
                hits[hit.text] = taken[hit.past.session.key] > PER_SESSION, hit
        return [hit for _, hit in sorted(hits.values(), key=itemgetter(0))[:limit]]

    def _hits(
        self, query: Query, among: dict[str, Past], limit: int, project: str
    ) -> Iterator[Hit]:
        keys = {key for key, past in among.items() if project in ("", past.project)}
        memory = self._inbox.store.read()
        for key, (turn, role, indexed) in self._index.find(query, keys, limit):
            text = memory.without_forgotten(indexed)  # another project may have indexed it
            if text == indexed or query.marks(text):
                yield Hit(among[key], turn, role, query.best_sentence(text), text)

    def _read(
        self, rows: list[Row], progress: Progress
    ) -> Iterator[tuple[str, str, list[Passage]]]:
        by_file: dict[str, list[Row]] = defaultdict(list)
        for row in rows:
            by_file[row.session.path].append(row)
        done, total = 0, sum(within[0].size for within in by_file.values())
        for path, within in by_file.items():
            progress(done, total)
            found = self._transcripts_in(path)
            for row in within:
                transcript = found.get(row.session.key)
                passages = _passages(transcript, self._memory_of(row)) if transcript else []
                yield row.session.key, _version(row), passages
            done += within[0].size

    def _transcripts_in(self, path: str) -> dict[str, Transcript]:
        try:
            found = transcripts.read_all(Path(os.path.expanduser(path)))
            return {transcript.session.key: transcript for transcript in found}
        except MemcuratorError as error:  # the inbox lists the files that cannot be read
            log.record(self._inbox.home, "recall", str(error))
            return {}

    def _memory_of(self, row: Row) -> Memory:
        """Our own is read afresh, as something may have been forgotten during a long build."""
        theirs = None if row.mine else self._memories.get(row.place)
        return theirs or self._inbox.store.read()


def summarised(memory: Memory, project: str, place: str) -> list[Past]:
    return [Past(it.session, summary.title, project, place, it) for it, summary in memory.summaries]


def summaries_with(typed: str, pasts: list[Past]) -> list[Past]:
    """Without the index, so that a summary that is only staged is found too."""
    from memcurator.matching import Search

    if not typed.strip():
        return pasts
    texts = [f"{_summary_text(past)} {past.session.id}" for past in pasts]
    return [pasts[at] for at in Search(texts).find(typed)]


def _passages(transcript: Transcript, memory: Memory) -> list[Passage]:
    said = ((turn, prose(memory.safe_text(turn.text))) for turn in transcript.messages)
    return [Passage(turn.index, turn.role, text) for turn, text in said if text]


def _version(row: Row) -> str:
    return f"{row.turns} {row.size} {row.session.updated}"


def _summary_key(past: Past) -> str:
    return f"{_SUMMARY}{past.place} {past.session.key}"


def _summary_text(past: Past) -> str:
    return f"{past.title}\n{past.summary.text if past.summary else ''}"
