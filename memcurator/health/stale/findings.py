"""Entries that cite a file or symbol which the project once held and no longer does."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Protocol

from memcurator import clock
from memcurator.health.remedies import pruning
from memcurator.health.stale.citations import Citation, citations, repointed, speaks_of_absence
from memcurator.health.stale.losses import Loss
from memcurator.model.changes import Change, Confirm, Edit
from memcurator.model.health import Finding
from memcurator.model.memory import Entry
from memcurator.model.topics import is_global
from memcurator.text import fingerprint


class Codebase(Protocol):
    def lost_paths(self, names: set[str]) -> dict[str, Loss]: ...

    def lost_symbols(self, names: set[str]) -> dict[str, Loss]: ...


def find(
    entries: Sequence[Entry], codebase: Codebase, noticed: dict[str, str]
) -> Iterator[Finding]:
    """`noticed` says when each loss was first found, and is brought up to date in place."""
    cited = [(entry, citations(entry)) for entry in entries if not is_global(entry.topic)]
    every = {citation for _, found in cited for citation in found}
    losses = {
        "path": codebase.lost_paths({c.name for c in every if c.kind == "path"}),
        "symbol": codebase.lost_symbols({c.name for c in every if c.kind == "symbol"}),
    }
    keys = {fingerprint(name) for lost in losses.values() for name in lost}
    for key in noticed.keys() - keys:
        del noticed[key]
    noticed |= dict.fromkeys(keys - noticed.keys(), clock.stamp())

    for entry, found in cited:
        gone = {c: losses[c.kind][c.name] for c in found if c.name in losses[c.kind]}
        unknown = {
            citation: loss
            for citation, loss in gone.items()
            # A deletion is often noticed, and the entry confirmed, before it is committed.
            if not _confirmed_since(entry, min(loss.at, noticed[fingerprint(citation.name)]))
            and not _allows_for(entry, citation, loss, found)
        }
        if unknown:
            reason = "; ".join({c.name: _told(c, loss) for c, loss in unknown.items()}.values())
            remains = any(c.kind == "path" and c not in gone for c in found)
            yield Finding("stale", (entry.id,), reason, *_remedy(entry, unknown, remains))


def _confirmed_since(entry: Entry, moment: str) -> bool:
    return bool(entry.confirmed) and entry.confirmed >= moment[: len(entry.confirmed)]


def _allows_for(entry: Entry, citation: Citation, loss: Loss, cited: Sequence[Citation]) -> bool:
    """Whether the entry already cites the new path, or says that the thing is gone."""
    if any(other.name == loss.moved_to and other.place == citation.place for other in cited):
        return True
    in_text = (c for c in cited if c.place == "text" and f"/{citation.name}".endswith(f"/{c.name}"))
    return any(speaks_of_absence(entry.text, mention) for mention in in_text)


def _told(citation: Citation, loss: Loss) -> str:
    if loss.moved_to:
        return f"{citation.name} was renamed to {loss.moved_to}"
    name = citation.name if citation.kind == "path" else f"`{citation.name}`"
    if not loss.commit:
        return f"{name} is gone"
    return f"{name} was removed on {clock.local(loss.at).date()} in commit {loss.commit}"


def _remedy(
    entry: Entry, gone: Mapping[Citation, Loss], others_remain: bool
) -> tuple[str, tuple[Change, ...]]:
    removed = {citation.place for citation, loss in gone.items() if not loss.moved_to}
    moves = {citation: loss.moved_to for citation, loss in gone.items() if loss.moved_to}
    if "text" in removed or (removed and not moves and not others_remain):
        return pruning(entry, "prune it, or confirm that it still holds")
    if moves:
        return f"cite {', '.join(dict.fromkeys(moves.values()))}", (_updated(entry, gone),)
    if "files" in removed:
        return "drop that file from the entry", (_updated(entry, gone),)
    return "confirm that it still holds", (Confirm(entry.id, rev=entry.rev),)


def _updated(entry: Entry, gone: Mapping[Citation, Loss]) -> Edit:
    """Sources are history, so a moved one is cited afresh and never rewritten."""
    text, files, source = entry.text, list(entry.files), ""
    for citation, loss in gone.items():
        if citation.place == "text":
            text = repointed(text, citation.written, loss.moved_to)
        elif citation.place == "files":
            files = [loss.moved_to if file == citation.written else file for file in files]
        else:
            source = loss.moved_to or source
    kept = tuple(dict.fromkeys(filter(None, files)))
    return Edit(entry.id, text=text, files=kept, source=source, rev=entry.rev)
