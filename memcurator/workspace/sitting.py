"""A review tied to a project: opened or resumed, saved after every decision, and written."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from msgspec.structs import replace

from memcurator.curation.item import Item
from memcurator.curation.known import Known
from memcurator.curation.review import Decisions, Review, typed
from memcurator.curation.settled import Settled
from memcurator.errors import Clash, MemcuratorError
from memcurator.extraction.topics import coin_topic, reuse_topic
from memcurator.model.changes import Change
from memcurator.model.draft import Candidate, Draft
from memcurator.model.topics import Category, is_global, topic_path
from memcurator.model.transcript import Transcript
from memcurator.workspace import sidecar
from memcurator.workspace.core import Workspace, Written
from memcurator.workspace.drafts import Drafts
from memcurator.workspace.locate import recorded_elsewhere, transcript_of
from memcurator.workspace.saved import SavedReviews

BACKLOG = "backlog"


class Sitting:
    """One session's review, or that of a `queue` drawn from many."""

    def __init__(
        self,
        workspace: Workspace,
        drafts: Sequence[Draft],
        *,
        queue: Sequence[Candidate] | None = None,
        transcript: Transcript | None = None,
    ) -> None:
        self.workspace = workspace
        self.session = drafts[0].session
        self.is_backlog = queue is not None
        self.is_import = self.session.format == "import"
        self.elsewhere = "" if self.is_backlog else recorded_elsewhere(workspace, self.session)
        self._path = saved_path(workspace, BACKLOG if self.is_backlog else self.session.key)
        self._transcripts = {transcript.session.key: transcript} if transcript else {}
        self._stated: dict[str, str] = {}

        known = self._known()
        saved = sidecar.load(workspace.home, self._path, Decisions)
        self.resumed = saved is not None
        self.review = Review(drafts, _still_open(saved or Decisions(), known), known)
        record = known.memory.sessions.get(self.session.key)
        summarised = record and record.summary and not record.summary.automatic
        up_to_date = summarised and record and record.turns >= drafts[0].turns
        summary = None if self.is_backlog or up_to_date else drafts[0].summary
        self.review.receive(self._offers(drafts[0].candidates if queue is None else queue), summary)

    @property
    def title(self) -> str:
        return "All unreviewed sessions" if self.is_backlog else self.session.title

    def warnings(self, item: Item) -> list[str]:
        return self.review.warnings(item) + ["stated"] * bool(self.stated_at(item))

    def stated_at(self, item: Item) -> str:
        """Where the project's own instruction files already say this, if they do."""
        return self._stated.get(item.proposed.text, "")

    def transcript(self, session_key: str) -> Transcript:
        """Reads the file on first use, so call it from a worker."""
        session = self.review.sessions.get(session_key, self.session)
        if session.key not in self._transcripts:
            self._transcripts[session.key] = transcript_of(session)
        return self._transcripts[session.key]

    def transcript_at_hand(self, session_key: str) -> Transcript | None:
        return self._transcripts.get(session_key or self.session.key)

    def add_by_hand(self, text: str, category: Category, topic: str) -> str:
        text = typed(text)
        topic = topic_path(topic or coin_topic(text, category), category)
        return self.review.add(Candidate(text, category, topic, why="you wrote it", origin="user"))

    def receive(self, by_model: Draft) -> int:
        """Keep a model's draft and show what is new in it; returns how many candidates that is."""
        from memcurator.workspace.assist import combine

        drafts = self.review.drafts
        at = [draft.session.key for draft in drafts].index(by_model.session.key)
        drafts[at] = combine(drafts[at], by_model)
        if drafts[at].session.path:
            Drafts(self.workspace.home).save(drafts[at])
        summary = None if self.is_backlog else by_model.summary
        return self.review.receive(self._offers(by_model.candidates), summary)

    def save(self) -> None:
        decisions = self.review.decisions
        if decisions.summary_touched or not all(item.untouched for item in decisions.items):
            sidecar.save(self._path, decisions)
        else:
            sidecar.remove(self._path)

    def refresh(self) -> None:
        """Match again if anything has been written to the store meanwhile."""
        if self.workspace.memory() is not self.review.known.memory:
            self.review.known = self._known()

    def changes(self, *, dismiss_rest: bool = False) -> list[Change]:
        return [change for _, change in self.review.changes(dismiss_rest=dismiss_rest)]

    def hand_back(self, clash: Clash) -> MemcuratorError:
        """Undecide the one item whose stored entry moved on; the other decisions stand."""
        key, _ = self.review.changes()[clash.position]
        self.refresh()
        self.review.reopen(key)
        self.save()
        return MemcuratorError(f"{clash.reason}. That candidate is undecided again.")

    def write(self, *, dismiss_rest: bool = False) -> Written:
        changes = self.changes(dismiss_rest=dismiss_rest)
        written = self.workspace.apply(changes, "import" if self.is_import else "app")
        sidecar.remove(self._path)
        left = tuple(item for item in self.review.decisions.items if item.undecided)
        if not dismiss_rest and not all(item.untouched for item in left):
            sidecar.save(self._path, Decisions(left))
        if self.is_import:
            self._mark_synced()
        return written

    def _mark_synced(self) -> None:
        import os

        from memcurator.workspace.exchange import mark_synced

        mark_synced(self.workspace, [Path(path) for path in self.session.path.split(os.pathsep)])

    def _known(self) -> Known:
        embedder = None
        if self.workspace.settings.semantic:
            from memcurator.matching.semantic import load_embedder

            embedder = load_embedder(self.workspace.home, progress=False)
        return Known(self.workspace.memory(), embedder)

    def _offers(self, candidates: Iterable[Candidate]) -> list[Candidate]:
        """What is left to decide, in existing topics. What was dismissed stays a key away."""
        from memcurator.workspace.exchange import already_stated

        known, store = self.review.known, self.workspace.store
        settled, topics = Settled(known.memory), known.memory.topics
        candidates = [each for each in candidates if not store.is_forgotten(each.text)]
        known.look_up([each.text for each in candidates])
        if self.is_import:
            return candidates
        offers = []
        for candidate in candidates:
            if settled.decided(candidate.keys) or known.rejected_here(candidate):
                continue
            topic = (
                candidate.topic if is_global(candidate.topic) else reuse_topic(candidate, topics)
            )
            weak = candidate.weak or settled.covers(candidate.keys)
            offers.append(replace(candidate, topic=topic, weak=weak))
        texts = [offer.text for offer in offers]
        self._stated.update(zip(texts, already_stated(self.workspace, texts), strict=True))
        return offers


def saved_path(workspace: Workspace, key: str) -> Path:
    return SavedReviews(workspace.home, workspace.project.id).path(key)


def open_session(workspace: Workspace, transcript: Transcript) -> Sitting:
    """Review a transcript. Its draft is kept, so that the inbox can resume it."""
    from memcurator.workspace.drafting import draft_by_rules, updated

    drafts = Drafts(workspace.home)
    fresh = draft_by_rules(transcript, workspace.settings)
    draft = updated(drafts.load(transcript.session.key), fresh)
    drafts.save(draft)
    return Sitting(workspace, [draft], transcript=transcript)


def open_draft(workspace: Workspace, key: str) -> Sitting:
    """Review a session from what was kept of it, whether or not its file still exists."""
    draft = Drafts(workspace.home).load(key)
    if draft is None:
        raise MemcuratorError("Nothing was kept of that session. Rescan the inbox with r.")
    return Sitting(workspace, [draft])


def _still_open(saved: Decisions, known: Known) -> Decisions:
    """The saved decisions, less untouched items and whatever another review has written since."""
    settled = Settled(known.memory)
    touched = (item for item in saved.items if not item.untouched)
    items = tuple(item for item in touched if not settled.decided(item.proposed.keys))
    return replace(saved, items=items) if saved.summary_touched else Decisions(items)
