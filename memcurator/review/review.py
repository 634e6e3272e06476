"""Some proposals under review. Screens call it and redraw; every decision goes to the queue."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from msgspec.structs import replace

from memcurator.errors import MemcuratorError
from memcurator.model.changes import Add, Change, Cite, Edit, Pin
from memcurator.model.health import finding_id
from memcurator.model.memory import Entry, Memory
from memcurator.model.proposal import YOURS, Caution, Option, Proposal
from memcurator.model.rule import Rule
from memcurator.model.topics import is_global, rescoped
from memcurator.model.transcript import Session, Transcript
from memcurator.model.triggers import MAX_TRIGGERS, joined
from memcurator.redact import is_redacted
from memcurator.review import amending
from memcurator.review.closeness import Close, Closeness
from memcurator.review.lookup import MemoryLookup
from memcurator.review.staged import Staged
from memcurator.text import count, shorten


class Pile(NamedTuple):
    """What one row of the Inbox opens."""

    title: str
    offers: Callable[[MemoryLookup], Sequence[Proposal]]  # cheap: it is asked again and again
    origin: str = ""  # what was decided of this origin is listed too; with none, all that was
    session: Session | None = None
    note: str = ""  # what the user must know before writing any of it
    transcript: Transcript | None = None  # if it has been read already, or came down a pipe


class Review:
    """Methods that decide something return a few words on what they did."""

    def __init__(
        self,
        pile: Pile,
        staged: Staged,
        look_up: Callable[[], MemoryLookup],
        lines: Callable[[], Sequence[Rule]] = tuple,
    ) -> None:
        self.pile, self.staged, self._look_up, self._lines = pile, staged, look_up, lines
        self.lookup = look_up()
        self._basis: object = None
        self._compared: object = None
        self.refresh()

    def refresh(self) -> bool:
        """Take in new drafts, and what other apps did. Says whether anything changed."""
        self.staged.refresh()
        if self.lookup.memory is not self.staged.stored:
            self.lookup = self._look_up()
        queue = self.staged.queue
        offers, touched = queue.standing(self.pile.offers(self.lookup)), queue.touched
        if (basis := (offers, touched, self.lookup)) == self._basis:
            return False
        self._basis, self._offers = basis, {each.id: each for each in offers}
        # A lesson that was touched stands in for whatever else rests on the same quote.
        covering = {
            key: it for it in touched.values() if it.id not in self._offers for key in it.keys
        }
        rows = [
            touched.get(it.id) or next(filter(None, map(covering.get, it.keys)), it)
            for it in offers
        ]
        rows += [each for each in touched.values() if self.pile.origin in ("", each.origin)]
        self.rows = {each.id: each for each in rows}
        listed = [each for each in self.rows.values() if each.worth or each.id in touched]
        if (compared := (self.lookup, [(it.id, it.options) for it in listed])) != self._compared:
            self._compared, self.closeness = compared, Closeness(self.lookup, self._lines, listed)
        return True

    def shown(self) -> list[Proposal]:
        return [each for members in self.groups().values() for each in members]

    def undecided_lessons(self) -> list[Proposal]:
        return [each for each in self.shown() if each.undecided and each.kind == "lesson"]

    def groups(self, *, weak: bool = False, summaries: bool = False) -> dict[str, list[Proposal]]:
        """By their headings, with a candidate's likely twin right after it."""
        touched = self.staged.queue.touched
        wanted = {
            id: each
            for id, each in self.rows.items()
            if each.worth or id in touched or (summaries if each.kind == "summary" else weak)
        }
        groups: dict[str, list[Proposal]] = {}
        for each in list(wanted.values()):
            near = self.closeness.to(each) if each.kind == "lesson" else ()
            ids = [each.id, *(it.id for it in near if it.kind == "candidate")]
            if each.id in wanted:
                members = groups.setdefault(self._heading(each), [])
                members += [wanted.pop(id) for id in ids if id in wanted]
        return groups

    def _heading(self, proposal: Proposal) -> str:
        """Where origins are mixed, a row stays where it was offered, wherever it was decided."""
        offered = self._offers.get(proposal.id, proposal)
        return proposal.group if self.pile.session else offered.group or offered.origin

    def cautions(self, proposal: Proposal) -> list[Caution]:
        """Why it is unusual, the gravest first."""
        obstacle, add = self.staged.obstacles.get(proposal.id), amending.addition(proposal)
        rejection = add and self.lookup.rejection(proposal.text, proposal.repeats)
        near = next(iter(self.closeness.to(proposal)), None)
        found = [
            obstacle and Caution("out of date", f"Not written as it stands: {obstacle}."),
            near and near.relation != "related" and Caution(near.mark, ""),
            *self._offers.get(proposal.id, proposal).cautions,  # a later session may overrule it
            rejection and Caution("rejected before", f"You rejected this on {rejection.at[:10]}."),
            add and is_redacted(add.text) and Caution("redacted", "Something in it was hidden."),
            near and near.relation == "related" and Caution(near.mark, ""),
        ]
        return [each for each in found if each]

    def must_choose(self, proposal: Proposal) -> bool:
        return proposal.must_choose or self.closeness.stored(proposal, "conflict") is not None

    def answers(self, proposal: Proposal) -> dict[str, Callable[[], str]]:
        """Every way to answer it, by its label."""
        answers = {it.label: partial(self.choose, proposal, it) for it in proposal.options}
        if stored := self.closeness.stored(proposal, "conflict"):
            words = amending.new_words(proposal)
            return {
                "Keep the stored entry, and reject the new one": partial(self.reject, proposal),
                "Replace it; its history is kept": partial(self.merge, proposal, stored, words),
                "Keep both": partial(self._keep_both, proposal, stored),
            }
        keeps = any(each.changes == proposal.rejecting for each in proposal.options)
        if proposal.is_about_rules and answers and not keeps:
            return answers | {"Leave it as it is": partial(self.reject, proposal)}
        return dict(answers)

    def _keep_both(self, proposal: Proposal, stored: Close) -> str:
        """The pair is not flagged again once it is written."""
        kept = self.staged.approved(proposal, proposal.options[0].changes)
        new = [Rule(it.id, it.text) for it in kept.chosen if isinstance(it, Add)]
        settled = finding_id("conflict", [Rule(stored.id, stored.text), *new])
        return self._put("Kept both:", replace(kept, dismisses=settled))

    def is_approved(self, proposal: Proposal) -> bool:
        stands = proposal.id not in self.staged.obstacles
        return stands and proposal.choice not in ("undecided", "rejected")

    def approve(self, proposal: Proposal) -> str:
        """With its likeliest option. A repeat of an entry becomes one more source of that."""
        approved = self._approved(proposal)
        return self._put(
            "Added a source to" if approved.choice == "cited" else "Approved", approved
        )

    def choose(self, proposal: Proposal, option: Option) -> str:
        """It becomes the first option, which is the one that is shown and edited."""
        if not option.changes:
            return self.reject(proposal)
        others = (each for each in proposal.options if each != option)
        chosen = replace(proposal, options=(option, *others))
        return self._put(f"{option.label}:", self.staged.approved(chosen, option.changes))

    def approve_all(self, proposals: Iterable[Proposal]) -> str:
        plain = [it for it in proposals if it.undecided and it.options and it.kind != "passage"]
        plain = [each for each in plain if not (each.must_choose or self.cautions(each))]
        plain = list(_apart(plain, self.lookup.memory))
        if not plain:
            raise MemcuratorError("Nothing unmarked is left here; what is marked goes one by one.")
        return self._step(f"Approved {count(len(plain), 'row')}", *map(self._approved, plain))

    def reject(self, first: Proposal, *others: Proposal) -> str:
        if first.origin == YOURS:
            return self._step(f"Gave up {_quoted(first)}", without=[first.id])
        rejected = (replace(each, choice="rejected", chosen=()) for each in (first, *others))
        return self._put("Left as it is:" if first.is_about_rules else "Rejected", *rejected)

    def take_back(self, proposal: Proposal) -> str:
        return self._put(
            "Undecided:", replace(proposal, choice="undecided", chosen=(), dismisses="")
        )

    def amend(self, verb: str, amended: Proposal) -> str:
        """Keep what the user changed in it. Whatever they decided stands."""
        add, target = amending.addition(amended), self._target(amended)
        if add and target:
            merged = amending.new_words(amended) if amended.choice == "merged" else ""
            changes = into_entry(target, add, merged)
            amended = self.staged.approved(amended, changes, amended.choice)
        return self._put(verb, amended, *self._agreeing_with(amended))

    def edit(
        self, proposal: Proposal, text: str, topic: str | None = None, *, approve: bool
    ) -> str:
        """In new words a lesson may no longer be a repeat, or may now be a conflict to settle."""
        edited = amending.reworded(proposal, text, self.lookup.memory)
        if edited != proposal and self._is_reworded_since(proposal):
            raise MemcuratorError("You have reworded this in Memory since; edit it there.")
        if topic is not None:
            edited = amending.in_topic(edited, topic, self.lookup.memory)
        if edited.choice == "cited":
            edited, approve = replace(edited, choice="undecided", chosen=()), True
        if approve and not self.is_approved(edited) and not self.must_choose(edited):
            return self.approve(edited)
        return self.amend("Edited", edited)

    def edit_summary(self, proposal: Proposal, title: str, text: str, *, approve: bool) -> str:
        edited = amending.with_summary(proposal, title, text, self.lookup.memory)
        return self.approve(edited) if approve else self.amend("Edited", edited)

    def to_merge(self, proposal: Proposal, other: Close) -> list[str]:
        """What the other says, with any merge that is staged, and then what this one says."""
        if other.kind == "line":
            raise MemcuratorError(f"That is a line of a file: reword {other.id} in Audit.")
        if proposal.choice == "merged" or other.relation == "conflict":
            return [amending.new_words(proposal)]
        staged = self.staged.memory.entries.get(other.id)
        return [staged.text if staged else other.text, amending.new_words(proposal)]

    def merge(self, proposal: Proposal, other: Close, text: str) -> str:
        """Into a stored entry, which keeps its history, or with another candidate into one."""
        text, add = amending.storable(text, self.lookup.memory), amending.addition(proposal)
        if add is None:
            raise MemcuratorError("Only a new entry can be merged here.")
        if other.kind == "entry":
            changes = into_entry(self.lookup.memory.entries[other.id], add, text)
            merged = self.staged.approved(proposal, changes, "merged")
            return self._put("Merged", merged, *self._agreeing_with(merged))
        # The store folds an exact repeat into one entry, with the sources and triggers of both.
        both = [(it, amending.addition(it) or add) for it in (proposal, self.rows[other.id])]
        filed = next((own for _, own in both if is_global(own.topic)), add)
        same = {"text": text, "topic": filed.topic, "category": filed.category}
        return self._put(
            "Merged",
            *(self.staged.approved(it, [replace(own, **same)], "merged") for it, own in both),
        )

    def _approved(self, proposal: Proposal) -> Proposal:
        if not proposal.options:
            raise MemcuratorError("This must be mended by hand. Rejecting it dismisses it.")
        add, near = amending.addition(proposal), self.closeness.stored(proposal, "duplicate")
        if add and near:
            changes = into_entry(self.lookup.memory.entries[near.id], add, "")
            return self.staged.approved(proposal, changes, "cited")
        return self.staged.approved(proposal, proposal.options[0].changes)

    def _is_reworded_since(self, proposal: Proposal) -> bool:
        staged = self.staged.memory.entries
        adds = (each for each in proposal.chosen if isinstance(each, Add))
        return any(add.id in staged and staged[add.id].text != add.text for add in adds)

    def _target(self, proposal: Proposal) -> Entry | None:
        """The stored entry that it was cited in or merged into."""
        ids = (each.id for each in proposal.chosen if isinstance(each, Edit | Cite))
        return self.lookup.memory.entries.get(next(ids, ""))

    def _agreeing_with(self, merged: Proposal) -> list[Proposal]:
        """All that go into one entry give it the same words."""
        before = self.rows.get(merged.id, merged)
        together = (
            each
            for each in self.staged.decided
            if each.choice == merged.choice == "merged" and each.id != merged.id
            if self._target(each) is self._target(merged)
            if self._target(each) or amending.new_words(each) == amending.new_words(before)
        )
        return [
            amending.reworded(each, amending.new_words(merged), self.lookup.memory)
            for each in together
        ]

    def _put(self, verb: str, first: Proposal, *others: Proposal) -> str:
        return self._step(f"{verb} {_quoted(first)}", first, *others)

    def _step(self, label: str, *rows: Proposal, without: Collection[str] = ()) -> str:
        """A row that is again as it was offered leaves the queue."""
        plain = [it.id for it in rows if replace(it, revisions={}) == self._plain(it.id)]
        touched = (each for each in rows if each.id not in plain)
        message = self.staged.put(label, *touched, without=[*without, *plain])
        self.refresh()
        return message

    def _plain(self, id: str) -> Proposal | None:
        return replace(self._offers[id], revisions={}) if id in self._offers else None


def _apart(proposals: Sequence[Proposal], memory: Memory) -> Iterator[Proposal]:
    """In bulk, no rule is changed twice, and no preference or pinned entry at all."""
    taken: set[str] = set()
    for proposal in proposals:
        entries = filter(None, map(memory.entries.get, proposal.places))
        if taken.isdisjoint(proposal.places) and not any(entry.protected for entry in entries):
            taken.update(proposal.places)
            yield proposal


def into_entry(entry: Entry, add: Add, text: str) -> list[Change]:
    """What a stored entry gains from a new one that is not stored by itself."""
    changes: list[Change] = [Cite(entry.id, sources=add.sources)] if add.sources else []
    when = joined(entry.when, add.when)[:MAX_TRIGGERS]
    if text or when != entry.when:
        changes = [Edit(entry.id, text or None, sources=add.sources, when=when)]
    if add.pinned:
        changes.append(Pin(entry.id))
    if is_global(add.topic) and not is_global(entry.topic):
        changes.append(Edit(entry.id, topic=rescoped(entry.topic, entry.category, everywhere=True)))
    return changes


def _quoted(proposal: Proposal) -> str:
    return f'"{shorten(amending.headline(proposal), 32)}"'
