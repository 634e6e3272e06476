"""Recall in two tiers: approved summaries, then what people and agents said in every session."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import islice
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

from memcurator import log, transcripts
from memcurator.errors import MemcuratorError
from memcurator.language.index import index
from memcurator.language.markdown import prose
from memcurator.model.memory import Memory, Summary
from memcurator.model.progress import Progress
from memcurator.model.transcript import Session, Transcript
from memcurator.project import Project
from memcurator.recall.index import Document, FullText, Passage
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
    summary: Summary | None = None  # an approved one
    size: int = 0  # of its file

    @property
    def version(self) -> str:
        return f"{self.size} {self.session.updated}"


class Hit(NamedTuple):
    past: Past
    turn: int | None  # None for a summary
    role: str
    sentence: str  # the one that fits best
    text: str


class Recall:
    def __init__(
        self,
        store: Store,
        projects: Sequence[tuple[Project, Memory]],
        sessions: Sequence[Past],
        others: Collection[str],
    ) -> None:
        """`projects` starts with the store's own. The index is shared: `others` has the keys of
        the sessions that it keeps, but that are not searched here.
        """
        self._store, self._others = store, others
        # Another release may cut words or redact differently.
        self._index = FullText(store.home.cache / f"recall-{__version__}.fts.sqlite")
        self._places = [place for project, _ in projects for place in project.places]
        self._theirs = {place: memory for it, memory in projects[1:] for place in it.places}
        self.summarised = [past for each in projects for past in summarised(*each)]
        self._summaries = {_summary_key(past): past for past in self.summarised}
        titles = {past.session.key: past.title for past in self.summarised}
        self._sessions = {
            past.session.key: past._replace(title=titles.get(past.session.key, past.title))
            for past in sessions
        }

    def update(self, progress: Progress = lambda done, total: None) -> None:
        """Index what is new or has changed. `progress` counts bytes, and may cancel."""
        known = self._index.versions()
        here = tuple(f"{_SUMMARY}{place} " for place in self._places)
        unlisted = known.keys() - {*self._sessions, *self._others, *self._summaries}
        gone = [key for key in unlisted if key.startswith(here) or not key.startswith(_SUMMARY)]
        texts = {key: _summary_text(past) for key, past in self._summaries.items()}
        summaries = [
            (key, version, [Passage(None, "summary", text)])
            for key, text in texts.items()
            if known.get(key) != (version := fingerprint(text))
        ]
        if summaries or gone:
            self._index.put(summaries, gone)
        changed = [past for key, past in self._sessions.items() if known.get(key) != past.version]
        documents = self._read(changed, progress)
        while some := list(islice(documents, _WRITTEN_AT_ONCE)):
            self._index.put(some)

    def find(self, query: Query, limit: int = LIMIT) -> list[Hit]:
        summaries = self._hits(query, self._summaries, limit)
        return [*summaries, *self.said(query, limit)][:limit]

    def said(self, query: Query, limit: int = LIMIT) -> list[Hit]:
        """The lower tier alone. A fork repeats its parent's turns, which are given once."""
        hits: dict[str, tuple[bool, Hit]] = {}
        taken = Counter[str]()
        for hit in self._hits(query, self._sessions, limit * 4):
            if hit.text not in hits:
                taken[hit.past.session.key] += 1
                hits[hit.text] = taken[hit.past.session.key] > PER_SESSION, hit
        return [hit for _, hit in sorted(hits.values(), key=itemgetter(0))[:limit]]

    def _hits(self, query: Query, among: dict[str, Past], limit: int) -> Iterator[Hit]:
        memory = self._store.read()
        for key, (turn, role, indexed) in self._index.find(query, among, limit):
            text = memory.without_forgotten(indexed)  # another project may have indexed it
            if text == indexed or query.marks(text):
                yield Hit(among[key], turn, role, query.best_sentence(text), text)

    def _read(self, pasts: list[Past], progress: Progress) -> Iterator[Document]:
        by_file = index((past, [past.session.path]) for past in pasts)
        done, total = 0, sum(within[0].size for within in by_file.values())
        for path, within in by_file.items():
            progress(done, total)
            found = self._transcripts_in(path)
            # Ours is read afresh, as something may have been forgotten during a long build.
            ours = self._store.read()
            for past in within:
                transcript = found.get(past.session.key)
                theirs = self._theirs.get(past.place)
                passages = _passages(transcript, theirs or ours) if transcript else []
                yield past.session.key, past.version, passages
            done += within[0].size

    def _transcripts_in(self, path: str) -> dict[str, Transcript]:
        try:
            found = transcripts.read_all(Path(path).expanduser())
            return {transcript.session.key: transcript for transcript in found}
        except MemcuratorError as error:  # the inbox lists the files that cannot be read
            log.record(self._store.home, "recall", str(error))
            return {}


def summarised(project: Project, memory: Memory) -> list[Past]:
    place = "".join(project.places[-1:])
    return [
        Past(it.session, said.title, project.name, place, said) for it, said in memory.summaries
    ]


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


def _summary_key(past: Past) -> str:
    return f"{_SUMMARY}{past.place} {past.session.key}"


def _summary_text(past: Past) -> str:
    return f"{past.title}\n{past.summary.text if past.summary else ''}"
