"""A model's suggestions, held to what tidying may do, as proposals for the queue."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from memcurator.errors import MemcuratorError
from memcurator.health.proposals import showing
from memcurator.health.remedies import keeping_one
from memcurator.health.rules import Rules
from memcurator.health.tidy.prompt import Kind, Suggestion
from memcurator.model.changes import Change, Edit, Merge, Prune, Rename
from memcurator.model.health import finding_id
from memcurator.model.memory import Entry, Memory
from memcurator.model.proposal import Caution, Option, Proposal
from memcurator.model.rule import Rule
from memcurator.model.topics import GLOBAL, category_of, is_global, slug
from memcurator.redact import is_redacted
from memcurator.review.queue import Queue
from memcurator.store.plan import plan
from memcurator.text import one_line, shorten

ORIGIN = "Tidying"
GROUPS: dict[Kind, str] = {
    "conflict": "Conflicts",
    "merge": "Said twice",
    "drop": "Not worth keeping",
    "shorten": "Shorter wordings",
    "topic": "Wider topics",
}

_REASON_LENGTH = 300
_A_GUESS = Caution("conflict", "The model guessed which one holds. Reject this to keep both.")


def proposals(
    suggested: Sequence[Suggestion], shown: Sequence[Rule], rules: Rules
) -> Iterator[Proposal]:
    """Those that can be made. An entry is reworded or dropped by one proposal at most."""
    by_place = {rule.place: rule for rule in shown}
    taken: set[str] = set()
    for suggestion in sorted(suggested, key=lambda each: each.kind != "merge"):
        if not by_place.keys() >= set(suggestion.ids) and suggestion.kind != "topic":
            continue  # its words may rest on the entry that it made up
        named = [by_place[each] for each in dict.fromkeys(suggestion.ids) if each in by_place]
        is_conflict = suggestion.kind == "conflict"
        proposal = (_conflict if is_conflict else _step)(suggestion, named, rules)
        if proposal and suggestion.kind in ("conflict", "topic"):
            yield proposal
        elif proposal and taken.isdisjoint(proposal.revisions):
            taken.update(proposal.revisions)
            yield proposal


def withdraw_lapsed(queue: Queue, rules: Rules) -> None:
    """The queue sees an entry move on, but not a line of a file."""

    def has_lapsed(proposal: Proposal) -> bool:
        texts = [proposal.text, *(each.quote for each in proposal.evidence)]
        said = zip(proposal.places, texts, strict=False)
        lines = {text for place, text in said if place not in proposal.revisions}
        return bool(lines and lines - {rules.memory.safe_text(it.text) for it in rules.lines})

    if lapsed := [each.id for each in queue.kept(ORIGIN) if has_lapsed(each)]:
        queue.withdraw(lapsed)


def _conflict(suggestion: Suggestion, pair: list[Rule], rules: Rules) -> Proposal | None:
    """It has the id of the finding about the same pair, so keeping both dismisses that too."""
    if len(pair) != 2 or not any(rule.entry for rule in pair):
        return None
    outdated, other = pair
    proposal = _proposal(suggestion, pair, keeping_one(outdated, other, rules), rules)
    may_go = other.is_global or not outdated.is_global
    is_obvious = outdated.entry and not outdated.entry.protected and may_go
    return replace(proposal, must_choose=not is_obvious, cautions=(_A_GUESS,), worth=0.45)


def _step(suggestion: Suggestion, named: list[Rule], rules: Rules) -> Proposal | None:
    memory = rules.memory
    entries, lines = [it.entry for it in named if it.entry], [it for it in named if not it.entry]
    text = one_line(memory.safe_text(suggestion.text))
    changes: Sequence[Change]
    match suggestion.kind, entries:
        case "merge", [_, _, *_] if not lines:
            label, changes = "Merge them", _merge(entries, text)
        case "merge", _ if lines:  # a line has no triggers, and other projects do not have it
            entries = [it for it in entries if not (it.protected or it.when or is_global(it.topic))]
            label, changes = "Leave it to the file", [Prune(it.id, it.rev) for it in entries]
        case "drop", _:
            entries = [entry for entry in entries if not entry.protected]
            label, changes = "Prune", [Prune(entry.id, entry.rev) for entry in entries]
        case "shorten", [entry] if len(text) < len(entry.text):
            label, changes = "Shorten it", [Edit(entry.id, text, rev=entry.rev)]
        case "topic", _ if memory.safe_text(suggestion.topic) == suggestion.topic:
            entries, changes = _refiled(suggestion, entries, memory)
            label = f"File under {slug(suggestion.topic.rpartition('/')[2])}"
        case _:
            return None
    hides_words = is_redacted(text) and not any(is_redacted(entry.text) for entry in entries)
    if hides_words or not _changes_something(changes, memory):
        return None
    about = [*map(Rule.of, entries), *lines]
    return _proposal(suggestion, about, [Option(label, tuple(changes))], rules)


def _proposal(
    suggestion: Suggestion, about: list[Rule], options: Sequence[Option], rules: Rules
) -> Proposal:
    kind = suggestion.kind
    return replace(
        showing(about, finding_id("duplicate" if kind == "merge" else kind, about), options, rules),
        origin=ORIGIN,
        group=GROUPS[kind],
        reason=shorten(one_line(suggestion.reason), _REASON_LENGTH) or "The model gave no reason.",
        worth=0.4 if kind == "merge" else 0.3,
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
