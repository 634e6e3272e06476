"""A model's suggestion, held to what tidying may do, as changes that the user can approve."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from memcurator.errors import MemcuratorError
from memcurator.health.tidy.prompt import Kind, Suggestion
from memcurator.model.changes import Change, Edit, Merge, Prune, Rename
from memcurator.model.memory import FORGOTTEN, Entry, Memory
from memcurator.model.topics import GLOBAL, category_of, is_global, slug
from memcurator.redact import is_redacted
from memcurator.store.plan import plan
from memcurator.text import fingerprint, one_line, shorten

_REASON_LENGTH = 300


class Proposal(Struct, frozen=True, omit_defaults=True):
    kind: Kind
    reason: str
    revisions: dict[str, int]  # of its entries, when it was made
    changes: tuple[Change, ...]
    choice: Literal["undecided", "approved", "rejected"] = "undecided"

    @property
    def key(self) -> str:
        return fingerprint(
            self.kind, *(f"{id} {rev}" for id, rev in sorted(self.revisions.items()))
        )

    @property
    def text(self) -> str:
        """The new wording, if it has one."""
        return next(filter(None, (getattr(each, "text", None) for each in self.changes)), "")

    @property
    def outcome(self) -> str:
        """In a few words. Which side of a conflict holds is for the user to say."""
        if self.kind == "topic":
            topics = (
                it.new if isinstance(it, Rename) else getattr(it, "topic", "")
                for it in self.changes
            )
            return f"moved to {', '.join(dict.fromkeys(topics))}"
        return "pruned" if self.kind == "drop" else self.text

    def holds_in(self, memory: Memory) -> bool:
        """Whether its entries stand as the model saw them, and none that it drops is protected."""
        entries = [memory.entries.get(entry_id) for entry_id in self.revisions]
        dropped = {change.id for change in self.changes if isinstance(change, Prune)}
        return FORGOTTEN not in self.text and all(
            entry
            and entry.rev == self.revisions[entry.id]
            and not (entry.protected and entry.id in dropped)
            for entry in entries
        )

    def worded(self, text: str) -> "Proposal":
        changes = (replace(each, text=text) for each in self.changes)
        return replace(self, changes=tuple(changes))

    def pruning(self, entry: Entry) -> "Proposal":
        """A conflict, as the user has settled it."""
        return replace(self, changes=(Prune(entry.id, entry.rev),), choice="approved")


def proposals(
    suggested: Sequence[Suggestion], shown: Sequence[Entry], memory: Memory
) -> Iterator[Proposal]:
    """Those that can be made. An entry is reworded or dropped by one proposal at most."""
    by_id = {entry.id: entry for entry in shown}
    taken: set[str] = set()
    for suggestion in sorted(suggested, key=lambda each: each.kind != "merge"):
        proposal = _checked(suggestion, by_id, memory)
        if proposal and proposal.kind in ("conflict", "topic"):
            yield proposal
        elif proposal and taken.isdisjoint(proposal.revisions):
            taken.update(proposal.revisions)
            yield proposal


def _checked(suggestion: Suggestion, shown: Mapping[str, Entry], memory: Memory) -> Proposal | None:
    if not shown.keys() >= set(suggestion.ids) and suggestion.kind != "topic":
        return None  # its words may rest on the entry that it made up
    entries = [shown[each] for each in dict.fromkeys(suggestion.ids) if each in shown]
    text = one_line(memory.safe_text(suggestion.text))
    changes: Sequence[Change] = ()
    match suggestion.kind, entries:
        case "merge", [_, _, *_]:
            changes = _merge(entries, text)
        case "conflict", [outdated, holding]:
            is_exception = is_global(outdated.topic) and not is_global(holding.topic)
            changes = (
                [] if outdated.protected or is_exception else [Prune(outdated.id, outdated.rev)]
            )
        case "drop", [_, *_]:
            entries = [entry for entry in entries if not entry.protected]
            changes = [Prune(entry.id, entry.rev) for entry in entries]
        case "shorten", [entry] if len(text) < len(entry.text):
            changes = [Edit(entry.id, text, rev=entry.rev)]
        case "topic", _ if memory.safe_text(suggestion.topic) == suggestion.topic:
            entries, changes = _refiled(suggestion, entries, memory)
        case _:
            return None
    if suggestion.kind != "conflict" and not _changes_something(changes, memory):
        return None
    if is_redacted(text) and not any(is_redacted(entry.text) for entry in entries):
        return None
    reason = shorten(one_line(memory.safe_text(suggestion.reason)), _REASON_LENGTH)
    revisions = {entry.id: entry.rev for entry in entries}
    return Proposal(
        suggestion.kind, reason or "The model gave no reason.", revisions, tuple(changes)
    )


def _merge(entries: list[Entry], text: str) -> list[Change]:
    """The one that survives is as widely delivered, and as well protected, as any of them."""

    def standing(entry: Entry) -> tuple[bool, bool]:
        return entry.pinned, entry.category == "preference"

    survivor, *others = sorted(sorted(entries, key=lambda it: it.added), key=standing, reverse=True)
    loses_protection = any(
        other.pinned or (other.protected and survivor.category != "preference") for other in others
    )
    if loses_protection or len({is_global(entry.topic) for entry in entries}) > 1:
        return []
    return [Merge((survivor.id, *(other.id for other in others)), text, survivor.rev)]


def _refiled(
    suggestion: Suggestion, entries: list[Entry], memory: Memory
) -> tuple[list[Entry], list[Change]]:
    """Only the subject changes: an entry keeps its category's folder, and its scope."""
    subject, topics = slug(suggestion.topic.rpartition("/")[2]), memory.topics

    def beside(topic: str) -> str:
        folder = topic.removeprefix(GLOBAL).partition("/")[0] if category_of(topic) else ""
        return "/".join(filter(None, ["global" if is_global(topic) else "", folder, subject]))

    if not subject:
        return [], []
    whole = [it for it in dict.fromkeys(suggestion.topics) if it in topics and beside(it) != it]
    single = [it for it in entries if it.topic not in (*whole, beside(it.topic))]
    changes: list[Change] = [Rename(topic, beside(topic)) for topic in whole]
    changes += [Edit(entry.id, topic=beside(entry.topic), rev=entry.rev) for entry in single]
    return [*(entry for topic in whole for entry in topics[topic]), *single], changes


def _changes_something(changes: Sequence[Change], memory: Memory) -> bool:
    try:
        return bool(plan(memory, changes, "app").deltas)
    except MemcuratorError:
        return False
