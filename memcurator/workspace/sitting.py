"""A review tied to a project: opened or resumed, saved after every decision, and written."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from memcurator.config import Provider
from memcurator.curation.decisions import Decisions
from memcurator.curation.excerpt import Excerpt, excerpt
from memcurator.curation.item import Item
from memcurator.curation.known import Known
from memcurator.curation.plan import Plan, plan
from memcurator.curation.review import Changes, Review, typed
from memcurator.curation.settled import summary_due
from memcurator.errors import InvalidChange, MemcuratorError
from memcurator.extraction.topics import coin_topic, guess_category
from memcurator.model.changes import Change
from memcurator.model.draft import Candidate, Draft, Evidence
from memcurator.model.progress import Progress
from memcurator.model.topics import Category, category_of, topic_path
from memcurator.model.transcript import Transcript, Turn
from memcurator.workspace import sidecar
from memcurator.workspace.core import Workspace, Written
from memcurator.workspace.drafts import Drafts
from memcurator.workspace.locate import recorded_elsewhere, transcript_of
from memcurator.workspace.offers import known_to, still_open
from memcurator.workspace.saved import SavedReviews

if TYPE_CHECKING:
    from memcurator.workspace.assist import Assistant


class Sitting:
    """One session's review, or that of a `queue` drawn from many and saved under `key`."""

    def __init__(
        self,
        workspace: Workspace,
        drafts: Sequence[Draft],
        *,
        queue: Sequence[Candidate] | None = None,
        key: str = "",
        transcript: Transcript | None = None,
    ) -> None:
        self.workspace = workspace
        self.session = drafts[0].session
        self.is_backlog = queue is not None
        self.is_import = self.session.format == "import"
        self.elsewhere = "" if self.is_backlog else recorded_elsewhere(workspace, self.session)
        self._path = saved_path(workspace, key or self.session.key)
        self._transcripts = {transcript.session.key: transcript} if transcript else {}
        self._stated: dict[str, str] = {}
        self._excerpts: dict[Evidence, Excerpt | None] = {}
        self._saved: Decisions | None = None

        known = known_to(workspace)
        saved = sidecar.load(workspace.home, self._path, Decisions)
        self.resumed = saved is not None
        offers = self._offers(drafts[0].candidates if queue is None else queue, known)
        summary = None if self.is_backlog else summary_due(drafts[0], known.memory)
        fresh = Decisions(tuple(map(Item.of, offers)), summary)
        self.review = Review(drafts, fresh.resuming(saved, known.memory) if saved else fresh, known)

    @property
    def title(self) -> str:
        return "All unreviewed sessions" if self.is_backlog else self.session.title

    def is_same_as(self, other: "Sitting") -> bool:
        ours, theirs = self.review, other.review
        same_work = (ours.drafts, ours.decisions) == (theirs.drafts, theirs.decisions)
        return same_work and self._path == other._path

    def warnings(self, item: Item) -> list[str]:
        return self.review.warnings(item) + ["stated"] * bool(self.stated_at(item))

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
        from memcurator.workspace.assist import Assistant

        keys = list(self.review.sessions)
        if self.is_backlog:
            keys = [key for key in keys if os.path.isfile(self.review.sessions[key].path)] or keys
        return [Assistant(self.workspace, self.transcript(key, progress), provider) for key in keys]

    def add_from_line(self, transcript: Transcript, turn: Turn, line: str) -> str:
        from memcurator.extraction.rules import from_line

        return self.review.add(from_line(transcript, turn.index, line), approved=False)

    def add_by_hand(self, text: str, topic: str) -> str:
        text = typed(text)
        category, topic = filing(text, topic)
        return self.review.add(Candidate(text, category, topic, why="you wrote it", origin="user"))

    def receive(self, by_model: Draft, in_hand: str) -> int:
        """Keep a model's draft and show what is new in it; returns how many candidates that is."""
        from memcurator.workspace.assist import combine

        drafts = self.review.drafts
        at = [draft.session.key for draft in drafts].index(by_model.session.key)
        drafts[at] = combine(drafts[at], by_model)
        if drafts[at].session.path:
            Drafts(self.workspace.home).save(drafts[at])
        summary = None if self.is_backlog else by_model.summary
        news = [each for each in drafts[at].candidates if each.origin == "model"]
        return self.review.receive(self._offers(news, self.review.known), summary, in_hand)

    def save(self) -> None:
        if (decisions := self.review.decisions) is not self._saved:
            self._keep(decisions)
            self._saved = decisions

    def refresh(self) -> None:
        """Match again if anything has been written to the store meanwhile."""
        if self.workspace.memory() is not self.review.known.memory:
            self.review.hold_against(known_to(self.workspace))

    def plan(self, changes: Changes) -> Plan:
        with self._handing_back(changes) as bare:
            return plan(self.workspace.memory(), bare, "app")

    def write(self, changes: Changes) -> Written:
        with self._handing_back(changes) as bare:
            written = self.workspace.apply(bare, "import" if self.is_import else "app")
        self._keep(self.review.decisions.left_after(bare))
        if self.is_import:
            self._mark_synced()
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
            self.save()
            raise MemcuratorError(f"{clash.reason}. That candidate is undecided again.") from clash

    def _keep(self, decisions: Decisions) -> None:
        if decisions.touched:
            sidecar.save(self._path, decisions)
        else:
            sidecar.remove(self._path)

    def _mark_synced(self) -> None:
        from memcurator.workspace.exchange import mark_synced

        mark_synced(self.workspace, [Path(path) for path in self.session.path.split(os.pathsep)])

    def _offers(self, candidates: Sequence[Candidate], known: Known) -> list[Candidate]:
        from memcurator.workspace.exchange import already_stated

        if self.is_import:
            return list(candidates)
        offers = still_open(candidates, known)
        texts = [offer.text for offer in offers]
        self._stated.update(zip(texts, already_stated(self.workspace, texts), strict=True))
        return offers


def filing(text: str, topic: str) -> tuple[Category, str]:
    """The category and topic for an entry typed by hand, guessed where the user gave none."""
    category = category_of(topic.strip()) or guess_category(text)
    return category, topic_path(topic.strip() or coin_topic(text, category), category)


def saved_path(workspace: Workspace, key: str) -> Path:
    return SavedReviews(workspace.home, workspace.project.id).path(key)


def open_session(workspace: Workspace, transcript: Transcript) -> Sitting:
    """Review a transcript. Its draft is kept, so that the inbox can resume it."""
    from memcurator.workspace.drafting import draft_by_rules, updated

    drafts = Drafts(workspace.home)
    fresh = draft_by_rules(transcript, workspace)
    saved = drafts.load(transcript.session.key)
    if saved and not fresh.session.path:  # piped in, but known from its file
        fresh = replace(fresh, session=replace(fresh.session, path=saved.session.path))
    draft = updated(saved, fresh)
    drafts.save(draft)
    return Sitting(workspace, [draft], transcript=transcript)


def open_draft(workspace: Workspace, key: str) -> Sitting:
    """Review a session from what was kept of it, whether or not its file still exists."""
    draft = Drafts(workspace.home).load(key)
    if draft is None:
        raise MemcuratorError("Nothing was kept of that session. Open its file by its path.")
    return Sitting(workspace, [draft])
