"""What earlier releases kept beside the store, converted once. No other code knows these forms.

The store's own file is migrated as it is read: see `store/format.py`.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from memcurator import state
from memcurator.answers import Answers, ModelChoice
from memcurator.errors import MemcuratorError
from memcurator.files import locked
from memcurator.health.tidy.prompt import Kind
from memcurator.health.tidy.proposals import GROUPS, ORIGIN
from memcurator.inbox import lessons
from memcurator.inbox.drafts import Drafts
from memcurator.model.changes import Add, Change, Edit, Reject
from memcurator.model.draft import Candidate
from memcurator.model.health import finding_id
from memcurator.model.memory import Entry, Source, Summary
from memcurator.model.proposal import IMPORT, TEAM, YOURS, Option, Proposal
from memcurator.model.rule import Rule
from memcurator.model.topics import Category
from memcurator.review import amending
from memcurator.review.queue import Queue
from memcurator.review.review import into_entry
from memcurator.review.staged import Staged
from memcurator.rulefiles import edits
from memcurator.rulefiles.project import RuleFiles
from memcurator.rulefiles.targets import Target
from memcurator.rulefiles.tree import Node
from memcurator.text import fingerprint, shorten, wording

_Choice = Literal["undecided", "approved", "cited", "merged", "replacing", "rejected"]
_FINDINGS = {"merge": "duplicate"}


class _Candidate(Candidate, frozen=True):
    origin: str = "rules"  # type: ignore[assignment]
    change: Change | None = None  # a teammate's


class _Item(Struct):
    proposed: _Candidate
    text: str
    category: Category
    topic: str
    pinned: bool = False
    choice: _Choice = "undecided"
    target: Entry | None = None
    merged: str = ""


class _SummaryItem(Struct):
    key: str
    summary: Summary
    choice: _Choice = "undecided"


class _Review(Struct):
    items: list[_Item] = []
    summaries: list[_SummaryItem] = []
    summary: Summary | None = None  # format 1
    summary_approved: bool = False


class _Edit(Struct):
    change: Change
    revisions: dict[str, int] = {}


class _Edits(Struct):
    staged: list[_Edit]


class _Suggestion(Struct):
    kind: Kind
    reason: str
    revisions: dict[str, int]
    changes: tuple[Change, ...]
    choice: _Choice = "undecided"


class _Tidy(Struct):
    proposals: list[_Suggestion] = []
    declined: list[_Suggestion] = []


class _Step(Struct):
    file: str
    rule: str
    fate: Literal["stays", "deleted", "folded", "moved", "remembered"] = "stays"
    wording: str = ""
    target: str = ""
    opening: str = ""
    kept: str = ""


class _Answers(Answers):
    uploads: dict[str, bool] = {}  # format 1's yes or no to Gemini, by project id


def convert_answers(path: Path) -> None:
    with locked(path):
        if old := state.load(path, _Answers):
            for project_id, agreed in old.uploads.items():
                old.models[project_id] = ModelChoice("gemini" if agreed else "none")
            state.save(path, replace(old, uploads={}))


def carry_over(queue: Queue, root: Path, files: Sequence[Path]) -> None:
    """Put the decisions of these files into the queue. Each goes only once they are there."""
    with locked(queue.store.folder / "migration"):
        staged = Staged(queue, root)
        for path in files:
            if path.parent.name == "reviews":
                found = list(_of_review(path, staged))
            elif path.name == "staged.json":
                found = list(_of_memory(path, staged))
            elif path.name == "tidy.json":
                found = list(_of_tidy(path, staged))
            else:
                found = list(_of_audit(path, staged, RuleFiles(root)))
            queue.step("Carried over from an earlier release", {each.id: each for each in found})
            state.remove(path)


def _of_review(path: Path, staged: Staged) -> Iterator[Proposal]:
    saved, drafts = state.load(path, _Review) or _Review(), Drafts(staged.store)
    own = drafts.load_file(path.name)  # a session's review was named as its draft is
    for item in saved.items:
        quoted = (drafts.load(each.session) for each in item.proposed.evidence if each.session)
        sessions = {it.session.key: it.session for it in (own, *quoted) if it}
        is_lesson = sessions and item.proposed.origin != "import"
        offered = lessons.lesson(item.proposed, sessions) if is_lesson else _imported(item.proposed)
        if (
            proposal := _as_left(offered, item, staged)
        ) != offered or item.proposed.origin == "user":
            yield proposal
    if saved.summary and own:
        choice: _Choice = "approved" if saved.summary_approved else "undecided"
        saved.summaries.append(_SummaryItem(own.session.key, saved.summary, choice))
    for row in saved.summaries:
        for offered in lessons.summaries(list(filter(None, [drafts.load(row.key)])), staged.stored):
            title, text = row.summary.title, row.summary.text
            summary = amending.with_summary(offered, title, text, staged.stored)
            if row.choice != "undecided" or summary.edited:
                yield _decided(summary, row.choice, summary.changes, staged)


def _imported(old: _Candidate) -> Proposal:
    sources = tuple(
        Source(it.ref, quote=it.quote, anchor=it.anchor) for it in old.evidence if it.ref
    )
    add = Add(old.text, old.category, old.topic, sources=sources, files=old.files)
    id = (
        f"team-{old.evidence[0].anchor}" if old.change else fingerprint("import", wording(old.text))
    )
    origin = TEAM if old.change else IMPORT
    return Proposal(
        id,
        origin,
        old.text,
        (Option("Take it", (old.change or add,)),),
        origin,
        old.why,
        old.evidence,
        rejecting=(Reject(old.text, old.category, old.topic, sources),),
    )


def _as_left(offered: Proposal, item: _Item, staged: Staged) -> Proposal:
    (change,) = offered.changes
    if isinstance(change, Add | Edit):
        change = replace(change, text=item.text, category=item.category, topic=item.topic)
    if isinstance(change, Add):
        change = replace(change, pinned=change.pinned or item.pinned)
    options = (Option(offered.options[0].label, (change,)),)
    proposal = replace(offered, options=options, edited=item.text != item.proposed.text)
    if not (item.target and isinstance(change, Add)):
        return _decided(proposal, item.choice, [change], staged)
    decided = _decided(proposal, item.choice, into_entry(item.target, change, item.merged), staged)
    return replace(decided, revisions={item.target.id: item.target.rev} if item.merged else {})


def _decided(
    proposal: Proposal, choice: _Choice, changes: Sequence[Change], staged: Staged
) -> Proposal:
    if choice == "undecided" or choice == "rejected":
        return replace(proposal, choice=choice)
    decided = staged.approved(proposal, changes, "merged" if choice == "replacing" else choice)
    # It holds only if its entries are still as the user saw them then.
    own = {it.id: it.rev for it in changes if isinstance(it, Edit) and it.rev}
    return replace(decided, revisions=decided.revisions | own | proposal.revisions)


def _own(about: str, changes: Sequence[Change]) -> Proposal:
    options = (Option("Your edit", tuple(changes)),) if changes else ()
    return Proposal(fingerprint(about, repr(changes)), YOURS, about, options, YOURS)


def _of_memory(path: Path, staged: Staged) -> Iterator[Proposal]:
    saved = state.load(path, _Edits | list[Change])  # type: ignore[arg-type]
    for each in saved.staged if isinstance(saved, _Edits) else map(_Edit, saved or ()):
        first = next(iter(getattr(each.change, "ids", ())), getattr(each.change, "id", ""))
        rev = getattr(each.change, "rev", None)  # format 1
        proposal = _own(staged.own_edit("An edit", [each.change]).text, [each.change])
        proposal = replace(proposal, revisions={first: rev} if rev else each.revisions)
        yield _decided(proposal, "approved", [each.change], staged)


def _of_tidy(path: Path, staged: Staged) -> Iterator[Proposal]:
    saved, entries = state.load(path, _Tidy) or _Tidy(), staged.stored.entries

    def offered(old: _Suggestion) -> Proposal:
        texts = [entries[id].text for id in old.revisions if id in entries]
        return Proposal(
            finding_id(
                _FINDINGS.get(old.kind, old.kind),
                [Rule.of(entries[id]) for id in old.revisions if id in entries],
            ),
            ORIGIN,
            next(iter(texts), old.reason),
            (Option(old.kind.capitalize(), old.changes),) if old.changes else (),
            GROUPS[old.kind],
            old.reason,
            places=tuple(old.revisions),
            revisions=old.revisions,
            must_choose=old.kind == "conflict",
        )

    staged.queue.keep(map(offered, saved.proposals))
    staged.queue.finish([replace(offered(each), choice="rejected") for each in saved.declined])
    for old in sorted(saved.proposals, key=lambda each: each.kind != "topic"):
        if old.choice != "undecided":
            yield _decided(offered(old), old.choice, old.changes, staged)


def _of_audit(path: Path, staged: Staged, files: RuleFiles) -> Iterator[Proposal]:
    """Lines that went to one place go together, as a heading did with its section."""
    together: dict[tuple[str, str, str, str], list[Node]] = {}
    steps = state.load(path, list[_Step]) or []
    for step in steps:
        if (node := _node(files, step.file, step.rule)) and step.fate != "stays":
            together.setdefault((step.fate, step.target, step.opening, step.kept), []).append(node)
    words = {_node(files, it.file, it.rule): it.wording for it in steps if it.wording}
    for node, text in words.items():
        if node and not any(node in nodes for key, nodes in together.items() if key[0] != "moved"):
            reworded = _own(f'Reword "{shorten(node.text, 32)}"', edits.rewording(node, text))
            yield staged.approved(reworded, reworded.changes)
    for (fate, target, opening, kept), nodes in together.items():
        verb = "Move" if fate in ("moved", "remembered") else "Delete"
        about = f'{verb} "{shorten(nodes[0].text, 32)}"'
        try:
            if fate == "moved":
                changes = edits.moving(nodes, Target(files.path_of(target), opening), files)
            elif fate == "remembered":
                changes = _reworded(edits.remembering(nodes, files, staged.stored), nodes, words)
            elif (copy := _node(files, target, kept) if kept else None) or not kept:
                changes = edits.deleting(nodes, copy)
            else:
                continue  # the copy that it was folded into has gone
        except MemcuratorError as error:
            yield replace(_own(about, ()), reason=f"You had staged this. {error}")
        else:
            yield staged.approved(_own(about, changes), changes)


def _reworded(
    changes: list[Change], nodes: list[Node], words: dict[Node | None, str]
) -> list[Change]:
    for node in filter(words.__contains__, nodes):
        changes = [
            replace(it, text=it.text.replace(node.text, words[node])) if isinstance(it, Add) else it
            for it in changes
        ]
    return changes


def _node(files: RuleFiles, name: str, key: str) -> Node | None:
    """Its key was made from its parent's. That may be any of the nodes that stand over it now."""
    words, _, number = key.partition("-")
    nodes = (node for file in files.readable([files.path_of(name)]) for node in file.nodes)
    found = [node for node in nodes if words in _former_words(node, name)]
    return found[int(number)] if int(number) < len(found) else None


@cache
def _former_words(node: Node, name: str) -> set[str]:
    repeats = {
        it: sum(other.source == it.source for other in it.file.nodes) for it in node.ancestors
    }
    parents = (
        f"{words}-{number}"
        for above in node.ancestors
        for words in _former_words(above, name)
        for number in range(repeats[above])
    )
    return {fingerprint(parent, node.source) for parent in (name, *parents)}
