"""What the user can change in a proposal before deciding: its words, its filing, its triggers."""

from collections.abc import Callable
from typing import Any

from msgspec.structs import replace

from memcurator.errors import MemcuratorError
from memcurator.language.topics import category_for, coin_topic
from memcurator.model.changes import Add, Change, Edit, FileChange, Merge, RewordLine, Summarize
from memcurator.model.ids import new_id
from memcurator.model.memory import FORGOTTEN, Memory, Summary
from memcurator.model.proposal import YOURS, Option, Proposal
from memcurator.model.topics import FOLDERS, category_of, topic_path
from memcurator.model.triggers import Trigger
from memcurator.redact import redact
from memcurator.text import clean, one_line


def addition(proposal: Proposal) -> Add | None:
    """The new entry, if that is all that it proposes."""
    changes = proposal.options[0].changes if proposal.options else ()
    only = changes[0] if len(changes) == 1 and not proposal.is_about_rules else None
    return only if isinstance(only, Add) else None


def new_words(proposal: Proposal) -> str:
    """What an entry or a line would say. Empty if it changes no words."""
    worded = (each for each in proposal.changes if _has_words(each, proposal))
    return next((getattr(each, "text", "") for each in worded), "")


def headline(proposal: Proposal) -> str:
    """The words that stand for it in a list."""
    if summary := summary_of(proposal):
        return summary.title
    return (addition(proposal) and new_words(proposal)) or proposal.text


def summary_of(proposal: Proposal) -> Summary | None:
    return next((it.summary for it in proposal.changes if isinstance(it, Summarize)), None)


def triggers_of(proposal: Proposal) -> tuple[Trigger, ...]:
    whens = (each.when for each in proposal.changes if isinstance(each, Add | Edit))
    return next(filter(None, whens), ())


def subjects(proposal: Proposal) -> list[str]:
    """The entries and the lines whose words it may hold."""
    found = [*proposal.places, *proposal.revisions, *(each.ref for each in proposal.evidence)]
    for change in proposal.changes:
        found += [source.ref for source in getattr(change, "sources", ())]
        found += getattr(change, "ids", [getattr(change, "id", "")])
        found += [f"{change.file}:1"] if isinstance(change, FileChange) else []
    return found


def editable(proposal: Proposal) -> str:
    if words := new_words(proposal):
        return words
    raise MemcuratorError("This proposes no words to edit: approve it or reject it.")


def reworded(proposal: Proposal, typed: str, memory: Memory) -> Proposal:
    """Every option that gave the old words gives the new ones."""
    old, text = editable(proposal), storable(typed, memory)
    if any(isinstance(change, RewordLine) for change in proposal.changes):
        if redact(typed) != typed:
            raise MemcuratorError("memcurator keeps no new private data: type that into the file.")
        text = clean(typed).strip("\n") if "\n" in old else text

    def says_it(change: Change) -> bool:
        return _has_words(change, proposal) and getattr(change, "text", "") == old

    return proposal if text == old else replace(_with(proposal, says_it, text=text), edited=True)


def with_summary(proposal: Proposal, title: str, text: str, memory: Memory) -> Proposal:
    old, new = summary_of(proposal), typed_summary(title, text, memory)
    if old and (old.title, old.text) == (new.title, new.text):
        return proposal
    amended = _with(proposal, lambda change: isinstance(change, Summarize), summary=new)
    return replace(amended, edited=True)


def in_topic(proposal: Proposal, name: str, memory: Memory) -> Proposal:
    if (add := addition(proposal)) is None:
        return proposal
    topic = topic_path(typed_topic(name, memory), add.category)
    if topic == add.topic:
        return proposal
    return refiled(proposal, topic=topic, category=category_of(topic) or add.category)


def by_hand(text: str, topic: str, origin: str, memory: Memory) -> Proposal:
    add = typed_entry(text, topic, memory)
    options = (Option("Store it as a new entry", (add,)),)
    return Proposal(new_id(), origin or YOURS, add.text, options, "Added by you", kind="lesson")


def with_triggers(proposal: Proposal, when: tuple[Trigger, ...]) -> Proposal:
    def takes_them(change: Change) -> bool:
        return isinstance(change, Add) or (isinstance(change, Edit) and change.when is not None)

    if not any(map(takes_them, proposal.changes)):
        raise MemcuratorError("This gives no entry a trigger. That is done in Memory.")
    return _with(proposal, takes_them, when=when)


def softened(proposal: Proposal) -> Proposal:
    """Its stops become reminders. If it has none, those that can stop a call do."""
    when = triggers_of(proposal)
    stop = not any(each.stop for each in when)
    toggled = (replace(it, stop=stop and it.moment in ("runs", "edits")) for it in when)
    return with_triggers(proposal, tuple(toggled))


def refiled(proposal: Proposal, **fields: Any) -> Proposal:
    """With another `topic`, `category` or `pinned` for its new entry."""
    add, amended = addition(proposal), _with(proposal, lambda it: isinstance(it, Add), **fields)
    if add and proposal.group == FOLDERS[add.category].title():
        return replace(amended, group=FOLDERS[fields.get("category", add.category)].title())
    return amended


def storable(text: str, memory: Memory) -> str:
    """What the user typed for an entry, redacted. Erased words are refused."""
    if not (line := redact(one_line(text))):
        raise MemcuratorError("An entry needs some text.")
    if FORGOTTEN in memory.without_forgotten(line):
        raise MemcuratorError("That holds words that were erased with `forget`; take them out.")
    return line


def typed_summary(title: str, text: str, memory: Memory) -> Summary:
    if not (title.strip() and text.strip()):
        raise MemcuratorError("A summary needs a title and some text.")
    return Summary(storable(title, memory), memory.safe_text(clean(text)).strip())


def typed_topic(name: str, memory: Memory) -> str:
    """A path cannot hold a redaction mark, and once a secret is made a path it goes unnoticed."""
    if memory.safe_text(name) != name:
        raise MemcuratorError("A topic cannot hold a secret or erased words. Give it another name.")
    return name


def typed_entry(text: str, topic: str, memory: Memory) -> Add:
    """Its category and topic are guessed where the user gave none."""
    text, topic = storable(text, memory), typed_topic(topic, memory).strip()
    category = category_of(topic) or category_for(text)
    return Add(text, category, topic_path(topic or coin_topic(text, category), category))


def _has_words(change: Change, proposal: Proposal) -> bool:
    """An entry that comes from a line has the line's words, not its own."""
    if isinstance(change, Add):
        return not proposal.is_about_rules
    return isinstance(change, Edit | Merge | RewordLine) and change.text is not None


def _with(proposal: Proposal, applies: Callable[[Change], bool], **fields: Any) -> Proposal:
    def amended(changes: tuple[Change, ...]) -> tuple[Change, ...]:
        return tuple(replace(each, **fields) if applies(each) else each for each in changes)

    options = tuple(Option(each.label, amended(each.changes)) for each in proposal.options)
    return replace(proposal, options=options, chosen=amended(proposal.chosen))
