"""A review tied to a project: opened or resumed, kept in step with the disk, and written.

Other windows decide and write, a model drafts, and `forget` erases while a review is open. So
every save and every write first takes in what they did, under the store's lock.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import NamedTuple

from msgspec.structs import replace

from memcurator.errors import Blocked, InvalidChange, MemcuratorError
from memcurator.extraction.draft import without_forgotten
from memcurator.inbox.inbox import Inbox
from memcurator.inbox.lookup import MemoryLookup
from memcurator.inbox.offers import still_open
from memcurator.inbox.settled import summary_due
from memcurator.language.topics import category_for, coin_topic
from memcurator.model.changes import Change
from memcurator.model.draft import Candidate, Draft
from memcurator.model.history import Route
from memcurator.model.memory import Memory
from memcurator.model.topics import Category, category_of, topic_path
from memcurator.redact import redact
from memcurator.review.decisions import Decisions, Work, changed
from memcurator.review.excerpt import Transcripts
from memcurator.review.item import Item, SummaryItem
from memcurator.review.review import Changes, Review, quoted, typed_topic
from memcurator.review.saved_work import Incoming, SavedWork
from memcurator.rulefiles.stated import already_stated
from memcurator.sharing.places import Places
from memcurator.sharing.team import settle
from memcurator.store import Written
from memcurator.store.plan import Plan, plan
from memcurator.text import count


class Queue(NamedTuple):
    """Lessons drawn from many sessions. `pick` draws them again, once their drafts have changed."""

    name: str
    lessons: Sequence[Candidate]
    pick: Callable[[Sequence[Draft], MemoryLookup], Sequence[Candidate]]


class OpenReview:
    """The review of one session, of an import, or of a `queue`."""

    def __init__(
        self,
        inbox: Inbox,
        look_up: Callable[[], MemoryLookup],
        drafts: Sequence[Draft],
        queue: Queue | None = None,
    ) -> None:
        self.inbox, self.store, self._look_up, self._queue = inbox, inbox.store, look_up, queue
        self.session = drafts[0].session
        self.is_backlog = queue is not None
        self.is_import = self.session.format == "import"
        self.elsewhere = "" if self.is_backlog else inbox.recorded_elsewhere(self.session)
        self.transcripts = Transcripts(lambda: self.review.lookup.memory)
        self._lessons = queue.lessons if queue else drafts[0].candidates
        self._news: list[str] = []

        key = queue.name if queue else self.session.key
        self._saved = SavedWork(inbox.saved_reviews.path(key), key)
        self.review = Review(drafts, Decisions(), look_up(), self._save, is_queue=self.is_backlog)
        self._resume()

    @property
    def title(self) -> str:
        if self.is_backlog:
            return "All unreviewed sessions"
        draft = self.review.drafts[0]
        return draft.summary.title if draft.model and draft.summary else draft.session.title

    @property
    def dismissible(self) -> int:
        """How many a write could dismiss. What an import leaves undecided stays in its file."""
        return 0 if self.is_import else len(self.review.waiting())

    def is_same_as(self, other: "OpenReview") -> bool:
        ours, theirs = self.review, other.review
        same_work = (ours.drafts, ours.decisions) == (theirs.drafts, theirs.decisions)
        return same_work and self._saved.path == other._saved.path

    def warnings(self, item: Item) -> list[str]:
        return self.review.warnings(item)

    def passages(self, key: str) -> list[str]:
        """An item's evidence for a model, as it stands once any `forget` has been taken in."""
        self.refresh()
        return [self.transcripts.passage(each) for each in self.review.item(key).proposed.evidence]

    def by_hand(self, text: str, topic: str) -> Candidate:
        text = self.review.storable(text)
        category, topic = filing(text, typed_topic(topic, self.review.lookup.memory))
        return Candidate(text, category, topic, why="you wrote it", origin="user")

    def refresh(self) -> None:
        """Take in what has happened outside this review."""
        self._catch_up(self.store.read())
        if self.review.work != self._saved.last_seen:
            self._save(self.review.work)

    def take_news(self) -> str:
        """What the user should be told of that, once."""
        news, self._news = " ".join(dict.fromkeys(self._news)), []
        return news

    def plan(self, changes: Changes) -> Plan:
        with self._handing_back(changes) as bare:
            return plan(self.store.read(), bare, "app")

    def write(self, changes: Changes) -> Written:
        """Write what was previewed, unless another window has changed or written some of it."""
        previewed = self.review.work
        route: Route = "import" if self.is_import else "app"

        def planned(memory: Memory) -> Plan:
            self._catch_up(memory)
            if not {each for each in changes if each[0]} <= set(self.review.changes()):
                why = self.take_news() or "The review has changed."
                raise MemcuratorError(f"{why} Nothing was written here: preview it again.")
            return plan(memory, bare, route)

        with self._handing_back(changes) as bare:
            written = self.store.write(planned, route)
        done = self.review.finished_by(changes)
        left = {
            key: row
            for key, row in self.review.work.items()
            if key not in done or row != previewed.get(key)
        }
        self.review.steps.start_over(left)
        self._save(left)
        if self.is_import:
            settle(Places(self.store, self.inbox.checkout))
        return written

    @contextmanager
    def _handing_back(self, changes: Changes) -> Iterator[list[Change]]:
        """Undecide the one item whose stored entry moved on; the other decisions stand."""
        try:
            yield [change for _, change in changes]
        except InvalidChange as clash:
            if not isinstance(self.review.work.get(key := changes[clash.position][0]), Item):
                raise
            self.review.reopen(key)
            raise MemcuratorError(f"{clash.reason}. That candidate is undecided again.") from clash

    def _resume(self) -> None:
        review = self.review
        self._versions = {key: self._version(key) for key in review.sessions}
        work = changed({}, self._saved.pull({}).agreed)
        work = {key: row for key, row in work.items() if not _is_settled(row, review.lookup)}
        review.steps.start_over(_without_forgotten(work, review.lookup.memory))
        self.resumed = bool(review.work)
        self._load_drafts()
        self._offer()
        self.refresh()

    def _save(self, _: Work) -> None:
        """`forget` holds the same lock, so nothing is saved between its erasing and its record."""
        with self.store.lock():
            memory = self.review.lookup.memory
            with suppress(Blocked):  # a damaged store must not cost the decision
                memory = self.store.read()
            self._catch_up(memory)
            self._saved.save(self.review.work, memory)

    def _catch_up(self, memory: Memory) -> None:
        review, before = self.review, self.review.lookup
        incoming = self._saved.pull(review.work)
        if memory is not before.memory:
            review.lookup = self._look_up()
        if memory.forgotten != before.memory.forgotten:
            self._forget(incoming)
            return
        if incoming.agreed or incoming.clashing:
            self._merge(incoming)
        if review.lookup is not before:
            self._drop_written(before)
        if self._load_drafts() or review.lookup is not before:
            self._offer()

    def _merge(self, incoming: Incoming) -> None:
        """In a clash this window's later decision stands, and undoing it leaves the other's."""
        self._news += _told(incoming, self.review.work)
        self.review.steps.amend(lambda work: changed(work, incoming.agreed))
        self.review.steps.amend(lambda work: changed(work, incoming.clashing), present=False)

    def _drop_written(self, before: MemoryLookup) -> None:
        """The same lesson may have been written from another review: a queue's, say."""

        def is_written(row: Item | SummaryItem) -> bool:
            return _is_settled(row, self.review.lookup) and not _is_settled(row, before)

        for row in filter(is_written, self.review.work.values()):
            self._news.append(f"A decision on {quoted(row)} was written elsewhere, and stands.")
        self.review.steps.amend(
            lambda work: {key: row for key, row in work.items() if not is_written(row)}
        )
        if self.is_import:
            self._lessons = [each for each in self._lessons if not is_written(Item.of(each))]

    def _forget(self, incoming: Incoming) -> None:
        """Only the files that `forget` went through are sure to be clear, so start from those."""
        review, saved = self.review, self._saved.last_seen
        review.steps.start_over(changed(review.work, incoming.agreed | incoming.clashing))
        self._versions.clear()
        self._load_drafts()
        self.transcripts.forget_excerpts()
        keys = {key for draft in review.drafts for each in draft.candidates for key in each.keys}
        summaries = {draft.session.key: draft.summary for draft in review.drafts}

        def as_on_disk(row: Item | SummaryItem) -> Item | SummaryItem | None:
            if row.key in saved:
                return row
            if isinstance(row, Item):
                return row if row.is_own or keys.issuperset(row.proposed.keys) else None
            kept = summaries.get(row.key)
            return replace(row, summary=kept) if kept and not row.edited else row

        work = changed({}, {key: as_on_disk(row) for key, row in review.work.items()})
        review.steps.start_over(_without_forgotten(work, review.lookup.memory))
        self._offer()
        self._news.append("Something was forgotten meanwhile, and is gone from this review too.")

    def _load_drafts(self) -> bool:
        """Those that have changed, and those that a queue's work cites. Says whether any were."""
        review, kept = self.review, self.inbox.kept
        drafts = {draft.session.key: draft for draft in review.drafts}
        cited = (key for row in review.work.values() for key in row.sessions if self.is_backlog)
        versions = {key: self._version(key) for key in (*drafts, *cited)}
        stale = [key for key, version in versions.items() if version != self._versions.get(key)]
        if not stale:
            return False
        self._versions = versions
        drafts |= {key: draft for key in stale if versions[key] and (draft := kept.load(key))}
        review.drafts = [without_forgotten(each, review.lookup.memory) for each in drafts.values()]
        self.session = review.drafts[0].session
        pick = self._queue and self._queue.pick
        self._lessons = pick(review.drafts, review.lookup) if pick else review.drafts[0].candidates
        return True

    def _version(self, session_key: str) -> int:
        kept = self.inbox.kept
        return 0 if self.is_import else kept.version(kept.path(session_key))

    def _offer(self) -> None:
        lookup, lessons = self.review.lookup, self._lessons
        if not self.is_import:
            lessons = still_open(lessons, lookup)
            places = already_stated(self.inbox.checkout.root, [each.text for each in lessons])
            pairs = zip(lessons, places, strict=True)
            lessons = [replace(each, stated=place or each.stated) for each, place in pairs]
        summaries = (
            SummaryItem(draft.session.key, summary)
            for draft in self.review.drafts
            if (summary := summary_due(draft, lookup.memory))
        )
        self.review.offer(Decisions(tuple(map(Item.of, lessons)), tuple(summaries)))


def _is_settled(row: Item | SummaryItem, lookup: MemoryLookup) -> bool:
    if isinstance(row, Item):
        return not row.is_own and lookup.settled.decided(row.proposed.keys)
    record = lookup.memory.sessions.get(row.key)
    return record is not None and record.summary == row.summary


def _without_forgotten(work: Work, memory: Memory) -> Work:
    if not memory.forgotten:
        return work
    return changed({}, {key: row.without_forgotten(memory) for key, row in work.items()})


def _told(incoming: Incoming, ours: Work) -> Iterator[str]:
    for row in filter(None, incoming.clashing.values()):
        yield f"Another window has {quoted(row)} as {row.choice}. Yours stands; undo takes theirs."
    rows = list(filter(None, incoming.agreed.values()))
    for row in rows:
        if row.key in ours:
            yield f"Another window changed {quoted(row)}: it is {row.choice} now."
    if new := sum(row.key not in ours for row in rows):
        yield f"Took in {count(new, 'decision')} from another window."
    if gone := len(incoming.agreed) - len(rows):
        yield f"Another window wrote or took back {count(gone, 'decision')}."


def filing(text: str, topic: str) -> tuple[Category, str]:
    """The category and topic for an entry typed by hand, guessed where the user gave none."""
    text = redact(text)  # or a topic could be coined from a secret
    category = category_of(topic.strip()) or category_for(text)
    return category, topic_path(topic.strip() or coin_topic(text, category), category)
