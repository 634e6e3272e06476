"""A review in progress. Screens call it and redraw; nothing here touches the store."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import reduce

from msgspec.structs import replace

from memcurator.errors import MemcuratorError
from memcurator.inbox.lookup import MemoryLookup
from memcurator.matching import merged_text
from memcurator.model.changes import Change, Mark, Prune
from memcurator.model.draft import Candidate, Draft, Match
from memcurator.model.memory import FORGOTTEN, Memory, Summary
from memcurator.model.topics import (
    Category,
    category_of,
    is_global,
    recategorised,
    rescoped,
    topic_path,
)
from memcurator.model.transcript import Session
from memcurator.redact import is_redacted, redact
from memcurator.review.decisions import Decisions, Work, changed
from memcurator.review.item import MAX_SOURCES, Choice, Item, SummaryItem
from memcurator.review.undo_stack import UndoStack
from memcurator.text import clean, count, one_line, shorten

Changes = list[tuple[str, Change]]  # each with the key of the row behind it, if any

_GONE = "That is no longer in this review."


class Review:
    """Methods that decide something return a few words on what they did."""

    def __init__(
        self,
        drafts: Sequence[Draft],
        offers: Decisions,
        lookup: MemoryLookup,
        keep: Callable[[Work], None] = lambda _: None,
        *,
        is_queue: bool = False,
    ) -> None:
        self.drafts, self.lookup, self._is_queue = list(drafts), lookup, is_queue
        self.steps = UndoStack[Work]({}, keep)
        self.offer(offers)

    def offer(self, offers: Decisions) -> None:
        """Put these in the place of all that the user has not touched."""
        self._offers = offers
        self._latest = {item.key: item.proposed for item in offers.items}
        self._derived = self.work, offers.with_work(self.work)
        self.lookup.look_up([item.text for item in self.decisions.items])

    @property
    def work(self) -> Work:
        return self.steps.state

    @property
    def decisions(self) -> Decisions:
        if self._derived[0] is not self.work:
            self._derived = self.work, self._offers.with_work(self.work)
        return self._derived[1]

    @property
    def sessions(self) -> dict[str, Session]:
        return {draft.session.key: draft.session for draft in self.drafts}

    def item(self, key: str) -> Item:
        if item := next((item for item in self.decisions.items if item.key == key), None):
            return item
        raise MemcuratorError(_GONE)

    def summary(self, key: str) -> SummaryItem:
        if row := next((row for row in self.decisions.summaries if row.key == key), None):
            return row
        raise MemcuratorError(_GONE)

    def latest(self, item: Item) -> Candidate:
        """As it is offered now: a later session may have overruled it since it was touched."""
        return self._latest.get(item.key, item.proposed)

    def shown(self, *, weak: bool = False) -> list[Item]:
        """The lessons by category, led by the category of the strongest, and then the leads."""
        items = self.decisions.items
        items = tuple(item for item in items if weak or not (item.proposed.weak and item.untouched))
        lessons = [item for item in items if not item.proposed.lead]
        order = list(dict.fromkeys(item.category for item in lessons))
        lessons.sort(key=lambda item: order.index(item.category))
        return lessons + [item for item in items if item.proposed.lead]

    def summaries(self, *, assembled: bool = False) -> list[SummaryItem]:
        return [row for row in self.decisions.summaries if assembled or not row.on_request]

    def topics(self) -> list[str]:
        """Those of the lessons here, which a reworded one may well belong with."""
        return [item.topic for item in self.shown() if not item.is_passage]

    def waiting(self) -> list[Item | SummaryItem]:
        """The undecided rows, which keep their sessions from counting as reviewed."""
        summaries = (row for row in self.summaries() if self._is_queue or row.edited)
        rows: list[Item | SummaryItem] = [*self.shown(), *summaries]
        return [row for row in rows if row.undecided]

    def matches(self, item: Item) -> list[Match]:
        return self.lookup.matches(item.proposed, item.text)

    def warnings(self, item: Item) -> list[str]:
        """Reasons to look twice before approving, a word or two each."""
        nearest = next(iter(self.matches(item)), None)
        relation = nearest.relation if nearest and not item.proposed.change else "new"
        latest = self.latest(item)
        flags = {
            "deletion": isinstance(item.proposed.change, Prune),
            "overruled": bool(latest.overruled_by),
            "check": item.proposed.delicate and not latest.overruled_by,
            "conflict": relation == "conflict",
            "duplicate": relation == "duplicate",
            "stated": bool(latest.stated),
            "similar": relation == "related",
            "rejected before": self.lookup.rejection(item.proposed) is not None,
            "lead": item.is_passage,
            "secret": is_redacted(item.text),
            "reword": item.proposed.reword and not (item.edited or item.proposed.lead),
            "inferred": item.proposed.inferred,
        }
        return [flag for flag, raised in flags.items() if raised]

    def conflict(self, item: Item) -> Match | None:
        """The stored entry that the user must choose against before this can be approved."""
        is_open = item.choice in ("undecided", "rejected")
        return self.matches(item)[0] if is_open and "conflict" in self.warnings(item) else None

    def approve(self, key: str, *, keep_both: bool = False) -> str:
        """Approve an item, or take an approval back. A duplicate is cited, not stored again."""
        item = self.item(key)
        if item.choice not in ("undecided", "rejected") and not (keep_both and item.target):
            return self._choose(item, "undecided", "Undecided")
        approved = self._approved(item, keep_both=keep_both)
        verb = "Cited the stored entry for" if approved.target else "Approved"
        return self._put(_about(verb, item), approved)

    def approve_category(self, items: Iterable[Item], category: Category) -> str:
        rest = [item for item in items if item.category == category and item.undecided]
        rest = [item for item in rest if not item.proposed.lead]
        plain = [self._approved(item) for item in rest if not self.warnings(item)]
        if not plain:
            raise MemcuratorError(f"No unflagged {category} is left; flagged ones go one by one.")
        return self._put(f"Approved {count(len(plain), category)}", *plain)

    def reject(self, key: str, *, toggle: bool = True) -> str:
        item = self.item(key)
        if toggle and item.choice == "rejected":
            return self._choose(item, "undecided", "Undecided")
        return self._choose(item, "rejected", "Rejected")

    def edit(self, key: str, text: str, topic: str, *, approve: bool = False) -> str:
        """`approve` approves it in the same step, unless it now has a `conflict` to settle."""
        item = self.editable(key)
        topic = topic_path(typed_topic(topic, self.lookup.memory), item.category)
        if topic != item.topic:
            item = replace(item, topic=topic, category=category_of(topic) or item.category)
        if item.merged:
            return self._merge(_about("Edited", item), item, text)
        item = replace(item, text=self.storable(text))
        if item.choice == "cited":  # in its new words it may be a duplicate no more
            item, approve = replace(item, choice="undecided", target=None), True
        if approve and item.choice != "approved" and not self.conflict(item):
            item = self._approved(item)
        verb = {"approved": "Approved", "cited": "Cited the stored entry for"}.get(item.choice)
        return self._put(_about(verb if approve and verb else "Edited", item), item)

    def editable(self, key: str) -> Item:
        item = self.item(key)
        if isinstance(item.proposed.change, Prune):
            raise MemcuratorError("A deletion has no text to edit: approve it or reject it.")
        return item

    def storable(self, text: str) -> str:
        """What the user typed for an entry, redacted. Erased words are refused."""
        if FORGOTTEN in self.lookup.memory.without_forgotten(line := typed(text)):
            raise MemcuratorError("That holds words that were erased with `forget`; take them out.")
        return line

    def to_merge(self, key: str, match: Match) -> list[str]:
        """What the entry says, with any merge that is staged, and then what the item says."""
        item, staged = self.item(key), self._merging_into(match.id)
        if item in staged:
            return [item.merged]
        if match.relation == "conflict":
            return [item.text]
        return [staged[0].merged if staged else match.text, item.text]

    def merge_offer(self, key: str, match: Match) -> str:
        return reduce(merged_text, self.to_merge(key, match))

    def merge(self, key: str, match: Match, text: str) -> str:
        """Have a stored entry say `text`. It keeps its id, its sources and its history."""
        if match.id not in self.lookup.memory.entries:
            raise MemcuratorError("That entry is no longer stored.")
        replacing = match.relation == "conflict"
        item = replace(
            self.item(key),
            choice="replacing" if replacing else "merged",
            target=self.lookup.memory.entries[match.id],
        )
        label = _about("Replaced the stored entry with" if replacing else "Merged", item)
        return self._merge(label, item, text)

    def recategorise(self, key: str, category: Category) -> str:
        item = self.item(key)
        item = replace(item, category=category, topic=recategorised(item.topic, category))
        return self._put(_about(f"Filed as {category}", item), item)

    def toggle_pin(self, key: str) -> str:
        item = self.item(key)
        label = _about("Unpinned" if item.pinned else "Pinned", item)
        return self._put(label, replace(item, pinned=not item.pinned))

    def toggle_global(self, key: str) -> str:
        item = self.item(key)
        everywhere = not is_global(item.topic)
        topic = rescoped(item.topic, item.category, everywhere=everywhere)
        label = _about("For all projects" if everywhere else "For this project", item)
        return self._put(label, replace(item, topic=topic))

    def add(self, candidate: Candidate, *, approved: bool = True) -> str:
        """An entry that the user typed, or a line that they picked and may want to reword."""
        item = Item.of(candidate)
        self.storable(item.text)
        if approved:
            return self._put(_about("Added", item), self._approved(item))
        # Picking a line again must not take back what was done to it.
        return self._put(_about("Added", item), self.work.get(item.key, item))

    def choose_summary(self, key: str, choice: Choice) -> str:
        """Making the same choice again takes it back."""
        row = self.summary(key)
        row = replace(row, choice="undecided" if row.choice == choice else choice)
        verb = {"approved": "Approved", "rejected": "Left out"}.get(row.choice, "Undecided")
        return self._put(_about(f"{verb} the summary", row), row)

    def approve_summaries(self, rows: Iterable[SummaryItem]) -> str:
        if not (rest := [replace(row, choice="approved") for row in rows if row.undecided]):
            raise MemcuratorError("No summary is left undecided.")
        return self._put(f"Approved {count(len(rest), 'summary')}", *rest)

    def edit_summary(self, key: str, title: str, text: str, *, approve: bool = False) -> str:
        row, summary = self.summary(key), typed_summary(title, text)
        if (summary.title, summary.text) != (row.summary.title, row.summary.text):
            row = replace(row, summary=summary).without_forgotten(self.lookup.memory)
        if approve:
            return self._put(_about("Approved the summary", row), replace(row, choice="approved"))
        return self._put(_about("Edited the summary", row), row)

    def first_changed(self, since: Work) -> str:
        """The key of the first row on which the work is not what it was, if there is one."""
        rows = self.decisions.rows
        return next((row.key for row in rows if self.work.get(row.key) != since.get(row.key)), "")

    def reopen(self, key: str) -> str:
        """Hand back an item whose target was changed by someone else."""
        item = self.item(key)
        item = replace(item, text=item.outcome)
        return self._choose(item, "undecided", "Handed back")

    def changes(self, *, dismiss_rest: bool = False) -> Changes:
        """What a write would do."""
        rows, sessions = self.decisions.rows, self.sessions
        changes = [(row.key, change) for row in rows for change in row.changes(sessions)]
        return changes + [("", mark) for mark in self._marks(dismiss_rest)]

    def finished_by(self, changes: Changes) -> set[str]:
        """The keys of the rows that these write or dismiss. Other work stays open after them."""
        marks = [change for _, change in changes if isinstance(change, Mark)]
        seen = {key for mark in marks for key in mark.seen}
        done = {key for key, _ in changes if key} | {
            mark.session.key for mark in marks if mark.state
        }
        for item in self.decisions.items:
            is_dismissed = item.undecided and not seen.isdisjoint(item.proposed.keys)
            if is_dismissed or (item.target and not item.changes(self.sessions)):
                done.add(item.key)
        return done

    def _marks(self, dismiss_rest: bool) -> Iterator[Mark]:
        """A session is reviewed once nothing of it is left `waiting`, nor on its shortlist."""
        items, waiting = self.decisions.items, self.waiting()
        passed = [row for row in waiting if isinstance(row, Item)] if dismiss_rest else []
        held_open = set() if dismiss_rest else {key for row in waiting for key in row.sessions}
        kept = [item for item in items if item.choice not in ("undecided", "rejected")]
        seen = {key for item in kept + passed for key in item.proposed.keys}
        rejected: set[str] = set()
        for keys in (item.proposed.keys for item in items if item.choice == "rejected"):
            rejected.update(keys[: 1 + MAX_SOURCES])
            seen.update(keys[1 + MAX_SOURCES :])  # more quotes than a rejection keeps
        settled = self.lookup.settled
        for draft in self.drafts:
            if draft.session.format == "import":
                continue
            rest = [each for each in settled.remaining(draft) if rejected.isdisjoint(each.keys)]
            done = draft.session.key not in held_open and all(
                each.weak or not seen.isdisjoint(each.keys) or self.lookup.excludes(each)
                for each in rest
            )
            keys = tuple(key for each in rest for key in each.keys if done or key in seen)
            if done or keys:
                yield Mark(draft.session, "reviewed" if done else "", draft.turns, keys)

    def _approved(self, item: Item, *, keep_both: bool = False) -> Item:
        item = replace(item, choice="approved", target=None, merged="")
        if keep_both or "duplicate" not in self.warnings(item):
            return item
        target = self.lookup.memory.entries[self.matches(item)[0].id]
        return replace(item, choice="cited", target=target)

    def _merge(self, label: str, item: Item, text: str) -> str:
        """All that go into one entry agree on its words."""
        together = [*self._merging_into(item.target.id if item.target else ""), item]
        return self._put(label, *(replace(each, merged=self.storable(text)) for each in together))

    def _merging_into(self, entry_id: str) -> list[Item]:
        merging = [item for item in self.decisions.items if item.merged]
        return [item for item in merging if item.target and item.target.id == entry_id]

    def _choose(self, item: Item, choice: Choice, verb: str) -> str:
        return self._put(_about(verb, item), replace(item, choice=choice, target=None, merged=""))

    def _put(self, label: str, *rows: Item | SummaryItem) -> str:
        return self.steps.step(label, changed(self.work, {row.key: row for row in rows}))


def approve_all(draft: Draft) -> list[Change]:
    sessions = {draft.session.key: draft.session}
    items = (replace(Item.of(candidate), choice="approved") for candidate in draft.candidates)
    return [change for item in items for change in item.changes(sessions)]


def typed(text: str) -> str:
    """What the user typed for an entry, as it can be kept."""
    if not (line := redact(one_line(text))):
        raise MemcuratorError("An entry needs some text.")
    return line


def typed_summary(title: str, text: str) -> Summary:
    if not (title.strip() and text.strip()):
        raise MemcuratorError("A summary needs a title and some text.")
    return Summary(typed(title), redact(clean(text)).strip())


def typed_topic(name: str, memory: Memory) -> str:
    """A path cannot hold a redaction mark, and once a secret is made a path it goes unnoticed."""
    if memory.safe_text(name) != name:
        raise MemcuratorError("A topic cannot hold a secret or erased words. Give it another name.")
    return name


def quoted(row: Item | SummaryItem) -> str:
    return f'"{shorten(row.text, 32)}"'


def _about(verb: str, row: Item | SummaryItem) -> str:
    return f"{verb} {quoted(row)}"
