"""A review tied to a project: opened or resumed, saved after every decision, and written."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from memcurator import state
from memcurator.config import Provider
from memcurator.errors import InvalidChange, MemcuratorError
from memcurator.extraction.topics import coin_topic, guess_category
from memcurator.inbox.inbox import Inbox
from memcurator.inbox.locate import transcript_of
from memcurator.inbox.lookup import MemoryLookup
from memcurator.inbox.offers import still_open
from memcurator.inbox.settled import summary_due
from memcurator.model.changes import Change
from memcurator.model.draft import Candidate, Draft, Evidence
from memcurator.model.progress import Progress
from memcurator.model.topics import Category, category_of, topic_path
from memcurator.model.transcript import Transcript, Turn
from memcurator.review.decisions import Decisions
from memcurator.review.excerpt import Excerpt, excerpt
from memcurator.review.item import Item
from memcurator.review.review import Changes, Review, typed
from memcurator.sharing.importing import mark_synced
from memcurator.sharing.places import Places
from memcurator.sharing.stated import already_stated
from memcurator.store import Written
from memcurator.store.plan import Plan, plan

if TYPE_CHECKING:
    from memcurator.inbox.assistant import Assistant


class OpenReview:
    """One session's review, or that of a `queue` drawn from many and saved under `key`."""

    def __init__(
        self,
        inbox: Inbox,
        look_up: Callable[[], MemoryLookup],
        drafts: Sequence[Draft],
        *,
        queue: Sequence[Candidate] | None = None,
        key: str = "",
        transcript: Transcript | None = None,
    ) -> None:
        self.inbox, self.store, self._look_up = inbox, inbox.store, look_up
        self.session = drafts[0].session
        self.is_backlog = queue is not None
        self.is_import = self.session.format == "import"
        self.elsewhere = "" if self.is_backlog else inbox.recorded_elsewhere(self.session)
        self._path = inbox.saved_reviews.path(key or self.session.key)
        self._transcripts = {transcript.session.key: transcript} if transcript else {}
        self._stated: dict[str, str] = {}
        self._excerpts: dict[Evidence, Excerpt | None] = {}

        lookup = look_up()
        saved = state.load(self._path, Decisions)
        self.resumed = saved is not None
        offers = self._offers(drafts[0].candidates if queue is None else queue, lookup)
        summary = None if self.is_backlog else summary_due(drafts[0], lookup.memory)
        fresh = Decisions(tuple(map(Item.of, offers)), summary)
        decisions = fresh.resuming(saved, lookup.memory) if saved else fresh
        self.review = Review(drafts, decisions, lookup, self._keep)
        if saved:
            self._keep(decisions)  # less what has been written since

    @property
    def title(self) -> str:
        return "All unreviewed sessions" if self.is_backlog else self.session.title

    @property
    def dismissible(self) -> int:
        """How many a write could dismiss. What an import leaves undecided stays in its file."""
        return 0 if self.is_import else sum(item.undecided for item in self.review.shown())

    def is_same_as(self, other: "OpenReview") -> bool:
        ours, theirs = self.review, other.review
        same_work = (ours.drafts, ours.decisions) == (theirs.drafts, theirs.decisions)
        return same_work and self._path == other._path

    def warnings(self, item: Item) -> list[str]:
        warnings = self.review.warnings(item)
        return [*warnings, "stated"] if self.stated_at(item) else warnings

    def approve_category(self, items: Iterable[Item], category: Category) -> str:
        """Bulk approval passes over whatever is flagged."""
        unflagged = (item for item in items if not self.warnings(item))
        return self.review.approve_category(unflagged, category)

    def stated_at(self, item: Item) -> str:
        """Where the project's own instruction files already say this, if they do."""
        return self._stated.get(item.proposed.text, "")

    def transcript(self, session_key: str, progress: Progress) -> Transcript:
        """Reads the file on first use, so call it from a worker."""
        if self.is_import:
            raise MemcuratorError(
                "An import has no transcript; each quote names its file and line."
            )
        session = self.review.sessions.get(session_key, self.session)
        if session.key not in self._transcripts:
            self._transcripts[session.key] = transcript_of(session, progress)
        return self._transcripts[session.key]

    def transcript_at_hand(self, session_key: str) -> Transcript | None:
        return self._transcripts.get(session_key or self.session.key)

    def read_ahead(self, progress: Progress) -> None:
        """Read the transcripts behind the quotes. Without one, its quotes are shown alone."""
        quoted = (item.proposed.evidence[:1] for item in self.review.decisions.items)
        keys = dict.fromkeys(
            [self.session.key, *(each.session for first in quoted for each in first)]
        )
        for key in keys:
            progress(0, 1)
            with suppress(MemcuratorError):
                self.transcript(key, progress)

    def excerpt(self, evidence: Evidence) -> Excerpt | None:
        transcript = self.transcript_at_hand(evidence.session)
        if transcript and evidence not in self._excerpts:
            self._excerpts[evidence] = excerpt(transcript, evidence)
        return self._excerpts.get(evidence)

    @property
    def wants_model(self) -> bool:
        """Whether a model should be asked unbidden: one session, long enough, not yet drafted."""
        draft = self.review.drafts[0]
        at_hand = self.session.key in self._transcripts or os.path.isfile(self.session.path)
        return at_hand and bool(draft.summary) and not (self.is_backlog or draft.model)

    def assistants(self, provider: Provider, progress: Progress) -> list["Assistant"]:
        from memcurator.inbox.assistant import Assistant

        keys = list(self.review.sessions)
        if self.is_backlog:
            keys = [key for key in keys if os.path.isfile(self.review.sessions[key].path)] or keys
        transcripts = (self.transcript(key, progress) for key in keys)
        return [Assistant(self.store, self.inbox.settings, each, provider) for each in transcripts]

    def add_from_line(self, transcript: Transcript, turn: Turn, line: str) -> str:
        from memcurator.extraction.rules import from_line

        return self.review.add(from_line(transcript, turn.index, line), approved=False)

    def add_by_hand(self, text: str, topic: str) -> str:
        text = typed(text)
        category, topic = filing(text, topic)
        return self.review.add(Candidate(text, category, topic, why="you wrote it", origin="user"))

    def receive(self, by_model: Draft, in_hand: str) -> int:
        """Keep a model's draft and show what is new in it; returns how many candidates that is."""
        from memcurator.extraction.assisted.merging import combine

        drafts = self.review.drafts
        at = [draft.session.key for draft in drafts].index(by_model.session.key)
        drafts[at] = combine(drafts[at], by_model)
        if drafts[at].session.path:
            self.inbox.kept.save(drafts[at])
        summary = None if self.is_backlog else by_model.summary
        news = [each for each in drafts[at].candidates if each.origin == "model"]
        return self.review.receive(self._offers(news, self.review.lookup), summary, in_hand)

    def refresh(self) -> None:
        """Match again if anything has been written to the store meanwhile."""
        if self.store.read() is not self.review.lookup.memory:
            self.review.hold_against(self._look_up())

    def plan(self, changes: Changes) -> Plan:
        with self._handing_back(changes) as bare:
            return plan(self.store.read(), bare, "app")

    def write(self, changes: Changes) -> Written:
        with self._handing_back(changes) as bare:
            written = self.store.apply(bare, "import" if self.is_import else "app")
        self._keep(self.review.decisions.left_after(bare))
        if self.is_import:
            paths = [Path(path) for path in self.session.path.split(os.pathsep)]
            mark_synced(Places(self.store, self.inbox.checkout), paths)
        return written

    @contextmanager
    def _handing_back(self, changes: Changes) -> Iterator[list[Change]]:
        """Undecide the one item whose stored entry moved on; the other decisions stand."""
        try:
            yield [change for _, change in changes]
        except InvalidChange as clash:
            if not (key := changes[clash.position][0]):
                raise
            self.refresh()
            self.review.reopen(key)
            raise MemcuratorError(f"{clash.reason}. That candidate is undecided again.") from clash

    def _keep(self, decisions: Decisions) -> None:
        if decisions.touched:
            state.save(self._path, decisions)
        else:
            state.remove(self._path)

    def _offers(self, candidates: Sequence[Candidate], lookup: MemoryLookup) -> list[Candidate]:
        if self.is_import:
            return list(candidates)
        offers = still_open(candidates, lookup)
        texts = [offer.text for offer in offers]
        stated = already_stated(self.inbox.checkout.root, texts)
        self._stated.update(zip(texts, stated, strict=True))
        return offers


def filing(text: str, topic: str) -> tuple[Category, str]:
    """The category and topic for an entry typed by hand, guessed where the user gave none."""
    category = category_of(topic.strip()) or guess_category(text)
    return category, topic_path(topic.strip() or coin_topic(text, category), category)
