"""A review in progress. Screens call it and redraw; nothing here touches the store."""

from collections.abc import Callable, Iterable, Sequence

from msgspec.structs import replace

from memcurator.errors import MemcuratorError
from memcurator.inbox.lookup import MemoryLookup
from memcurator.matching import merged_text
from memcurator.model.changes import Change, Mark, Prune, Summarize
from memcurator.model.draft import Candidate, Draft, Match
from memcurator.model.memory import Summary
from memcurator.model.topics import (
    Category,
    category_of,
    is_global,
    recategorised,
    rescoped,
    topic_path,
)
from memcurator.redact import is_redacted, redact
from memcurator.review.decisions import Decisions
from memcurator.review.item import MAX_SOURCES, Choice, Item
from memcurator.review.undo_stack import UndoStack
from memcurator.text import clean, count, one_line, shorten

Changes = list[tuple[str, Change]]  # each with the key of the item behind it, if any


class Review:
    """Methods that decide something return a few words on what they did."""

    def __init__(
        self,
        drafts: Sequence[Draft],
        decisions: Decisions,
        lookup: MemoryLookup,
        keep: Callable[[Decisions], None] = lambda _: None,
    ) -> None:
        self.drafts = list(drafts)
        self.sessions = {draft.session.key: draft.session for draft in drafts}
        self.steps = UndoStack(decisions, keep)
        self.hold_against(lookup)

    @property
    def decisions(self) -> Decisions:
        return self.steps.state

    def hold_against(self, lookup: MemoryLookup) -> None:
        self.lookup = lookup
        lookup.look_up([item.text for item in self.decisions.items])

    def item(self, key: str) -> Item:
        return next(item for item in self.decisions.items if item.key == key)

    def shown(self, *, weak: bool = False) -> list[Item]:
        """The items by category, led by the category of the strongest."""
        items = self.decisions.items
        items = tuple(item for item in items if weak or not (item.proposed.weak and item.untouched))
        order = list(dict.fromkeys(item.category for item in items))
        return sorted(items, key=lambda item: order.index(item.category))

    def matches(self, item: Item) -> list[Match]:
        return self.lookup.matches(item.proposed, item.text)

    def warnings(self, item: Item) -> list[str]:
        """Reasons to look twice before approving, a word or two each."""
        nearest = next(iter(self.matches(item)), None)
        relation = nearest.relation if nearest and not item.proposed.change else "new"
        flags = {
            "deletion": isinstance(item.proposed.change, Prune),
            "check": item.proposed.delicate,
            "conflict": relation == "conflict",
            "duplicate": relation == "duplicate",
            "similar": relation == "related",
            "rejected before": self.lookup.rejection(item.proposed) is not None,
            "secret": is_redacted(item.text),
            "reword": item.proposed.reword and not item.edited,
            "inferred": item.proposed.inferred,
        }
        return [flag for flag, raised in flags.items() if raised]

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
        plain = [self._approved(item) for item in rest if not self.warnings(item)]
        if not plain:
            raise MemcuratorError(f"No unflagged {category} is left; flagged ones go one by one.")
        return self._put(f"Approved {count(len(plain), category)}", *plain)

    def reject(self, key: str) -> str:
        item = self.item(key)
        if item.choice == "rejected":
            return self._choose(item, "undecided", "Undecided")
        return self._choose(item, "rejected", "Rejected")

    def edit(self, key: str, text: str, topic: str) -> str:
        item = self.item(key)
        if isinstance(item.proposed.change, Prune):
            raise MemcuratorError("A deletion has no text to edit: approve it or reject it.")
        if (topic := topic_path(topic, item.category)) != item.topic:
            item = replace(item, topic=topic, category=category_of(topic) or item.category)
        if item.merged:
            return self._merge(_about("Edited", item), item, text)
        item = replace(item, text=typed(text))
        if item.choice == "cited":
            item = self._approved(item)
        return self._put(_about("Edited", item), item)

    def merge_offer(self, key: str, match: Match) -> str:
        item = self.item(key)
        if item in self._merging_into(match.id):
            return item.merged
        staged = (other.merged for other in self._merging_into(match.id))
        stored = next(staged, match.text)
        return item.text if match.relation == "conflict" else merged_text(stored, item.text)

    def merge(self, key: str, match: Match, text: str) -> str:
        """Have a stored entry say `text`. It keeps its id, its sources and its history."""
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
        item = self._approved(Item.of(candidate)) if approved else Item.of(candidate)
        others = [other for other in self.decisions.items if other.key != item.key]
        if not approved:  # picking a line again must not take back what was done to it
            worked_on = (each for each in self.decisions.items if not each.untouched)
            item = next((each for each in worked_on if each.key == item.key), item)
        decisions = replace(self.decisions, items=(*others, item))
        return self.steps.step(_about("Added", item), decisions)

    def toggle_summary(self) -> str:
        approved = not self.decisions.summary_approved
        label = "Approved the summary" if approved else "Left the summary out"
        return self.steps.step(label, replace(self.decisions, summary_approved=approved))

    def edit_summary(self, title: str, text: str) -> str:
        decisions = replace(self.decisions, summary=typed_summary(title, text))
        return self.steps.step("Edited the summary", decisions)

    def receive(self, news: Sequence[Candidate], summary: Summary | None, in_hand: str) -> int:
        """Take in late results; returns how many candidates came.

        They replace only what the user has not touched and is not looking at (`in_hand`).
        """
        items = self.decisions.items
        held = [item for item in items if not item.untouched or item.key == in_hand]
        decided = {key for item in held if not item.untouched for key in item.proposed.keys}
        taken = decided | {item.key for item in items}
        fresh = [Item.of(each) for each in news if taken.isdisjoint(each.keys)]
        self.lookup.look_up([item.text for item in fresh])
        self.steps.amend(lambda then: then.with_news(fresh, summary, {each.key for each in held}))
        return len(fresh)

    def first_changed(self, since: Decisions) -> str:
        """The key of the first item that differs from what it was, if any does."""
        earlier = {item.key: item for item in since.items}
        return next(
            (each.key for each in self.decisions.items if each != earlier.get(each.key)), ""
        )

    def reopen(self, key: str) -> str:
        """Hand back an item whose target was changed by someone else."""
        item = self.item(key)
        item = replace(item, text=item.outcome)
        return self._choose(item, "undecided", "Handed back")

    def changes(self, *, dismiss_rest: bool = False) -> Changes:
        """What a write would do."""
        items = self.decisions.items
        changes = [(item.key, change) for item in items for change in item.changes(self.sessions)]
        if self.decisions.summary and self.decisions.summary_approved:
            changes.append(("", Summarize(self.drafts[0].session, self.decisions.summary)))
        marks = self._marks(dismiss_rest)
        return changes + [("", mark) for mark in marks]

    def _marks(self, dismiss_rest: bool) -> Iterable[Mark]:
        """A session is reviewed once none of its shortlist is left open."""
        items = self.decisions.items
        passed = [item for item in self.shown() if item.undecided] if dismiss_rest else []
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
            done = all(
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
        return self._put(label, *(replace(each, merged=typed(text)) for each in together))

    def _merging_into(self, entry_id: str) -> list[Item]:
        merging = [item for item in self.decisions.items if item.merged]
        return [item for item in merging if item.target and item.target.id == entry_id]

    def _choose(self, item: Item, choice: Choice, verb: str) -> str:
        return self._put(_about(verb, item), replace(item, choice=choice, target=None, merged=""))

    def _put(self, label: str, *changed: Item) -> str:
        by_key = {item.key: item for item in changed}
        items = tuple(by_key.get(item.key, item) for item in self.decisions.items)
        return self.steps.step(label, replace(self.decisions, items=items))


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


def _about(verb: str, item: Item) -> str:
    return f'{verb} "{shorten(item.text, 32)}"'
