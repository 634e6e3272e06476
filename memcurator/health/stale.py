"""Rules that cite a file, symbol or script which the project has lost since they were written."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from typing import get_args

from memcurator import clock
from memcurator.health.codebase.citations import (
    Citation,
    Kind,
    citations,
    repointed,
    scripts_cited,
    speaks_of_absence,
)
from memcurator.health.codebase.folder import Folder
from memcurator.health.codebase.losses import Loss
from memcurator.health.codebase.repository import Repository
from memcurator.health.remedies import pruning, removal, rewording
from memcurator.health.rules import Rules, row_of
from memcurator.model.changes import Confirm, Edit, Prune
from memcurator.model.health import Finding
from memcurator.model.memory import Entry
from memcurator.model.proposal import Option
from memcurator.model.rule import Rule
from memcurator.store.check_notes import CheckNotes
from memcurator.text import fingerprint

Gone = Mapping[Citation, Loss]


def find(some: Iterable[Rule], rules: Rules, notes: CheckNotes) -> Iterator[Finding]:
    """`notes` is brought up to date in place."""
    history, survey = rules.history, rules.survey
    cited = [(rule, *each) for rule in some for each in _parts(rule, rules) if each[1]]
    written = {rule: rules.written(rule) for rule, _, _ in cited}
    folder = Folder(survey.root, notes.seen, history.troubles)
    project = Repository(history, set(written.values())) if survey.checkout.git_dir else folder
    every = {citation for _, _, found in cited for citation in found}
    losses = {
        kind: project.lost(kind, {it.name for it in every if it.kind == kind})
        for kind in get_args(Kind)
    }
    if history.troubles:
        rules.warn(f"Some rules about deleted code may have been missed: {history.troubles[0]}.")

    noticed, notes.noticed = notes.noticed, {}
    for rule, part, found in cited:
        gone = {it: losses[it.kind][it.name] for it in found if it.name in losses[it.kind]}
        unknown = {}
        for citation, loss in gone.items():
            # A deletion is often noticed, and the entry confirmed, before it is committed.
            key = fingerprint(citation.name)
            since = notes.noticed[key] = noticed.get(key, clock.stamp())
            is_known = history.knew(written[rule], loss.when) or _is_confirmed(rule, loss, since)
            if not is_known and not _allows_for(part.text, citation, loss, found):
                unknown[citation] = loss
        if unknown:
            reason = "; ".join({it.name: _told(it, loss) for it, loss in unknown.items()}.values())
            remains = any(it.kind == "path" and it not in gone for it in found)
            if rule.entry:
                options, advice = _for_entry(rule.entry, unknown, remains)
                if rules.original(rule) and isinstance(options[0].changes[0], Prune):
                    advice = "reword it, or prune it"  # a line often says much besides
                yield Finding("stale", (part,), reason, options, advice)
            else:
                yield Finding("stale", (part,), reason, *_for_line(part, unknown, rules))


def _parts(rule: Rule, rules: Rules) -> Iterator[tuple[Rule, list[Citation]]]:
    """A line answers for its own words. In a block of code, only a script is sure to be meant."""
    if rule.entry:
        found = citations(rule.text, rule.entry)
        if original := rules.original(rule):  # whose block of code the entry has run into its words
            meant = {it.name for _, cited in _parts(original, rules) for it in cited}
            found = [it for it in found if it.kind != "symbol" or it.name in meant]
        yield rule, found
        return
    line = rules.lines[rule]
    blocks = [node for node in line.nodes if node.kind == "code"]
    yield rule, citations(" ".join(node.text for node in line.nodes if node not in blocks))
    for row in (row_of(line.file, at + 1) for node in blocks for at in node.span):
        yield row, scripts_cited(row.text.removeprefix("$ "))


def _is_confirmed(rule: Rule, loss: Loss, noticed: str) -> bool:
    confirmed = rule.entry.confirmed if rule.entry else ""
    since = min(noticed, clock.stamp(_time(loss))) if loss.when.commit else noticed
    return bool(confirmed) and confirmed >= since[: len(confirmed)]


def _allows_for(text: str, citation: Citation, loss: Loss, cited: Sequence[Citation]) -> bool:
    """Whether the rule already cites the new path, or says that the thing is gone."""
    if any(other.name == loss.moved_to and other.within == citation.within for other in cited):
        return True
    in_text = (
        c for c in cited if c.within == "text" and f"/{citation.name}".endswith(f"/{c.name}")
    )
    return any(speaks_of_absence(text, mention) for mention in in_text)


def _time(loss: Loss) -> datetime:
    return datetime.fromtimestamp(loss.when.at, UTC)


def _told(citation: Citation, loss: Loss) -> str:
    if loss.moved_to:
        return f"{citation.name} was renamed to {loss.moved_to}"
    name = citation.name if citation.kind == "path" else f"`{citation.written}`"
    if not loss.when.commit:
        return f"{name} is gone"
    day = _time(loss).astimezone().date()
    return f"{name} was removed on {day} in commit {loss.when.commit[:7]}"


def _for_line(rule: Rule, gone: Gone, rules: Rules) -> tuple[tuple[Option, ...], str]:
    if rule not in rules.lines:
        return (), "correct the command, or delete it"
    options = [Option("delete the line", removal(rule, rules))]
    if not all(loss.moved_to for loss in gone.values()):
        return tuple(options), "reword it, or delete it"
    changes = rewording(rule, _repointed(rules.lines[rule].own, gone), rules)
    return (Option(_citing(gone), changes), *options), ""


def _for_entry(entry: Entry, gone: Gone, others_remain: bool) -> tuple[tuple[Option, ...], str]:
    removed = {citation.within for citation, loss in gone.items() if not loss.moved_to}
    has_moves = any(loss.moved_to for loss in gone.values())
    if "text" in removed or (removed and not has_moves and not others_remain):
        return pruning(entry)
    if has_moves or "files" in removed:
        label = _citing(gone) if has_moves else "drop that file from the entry"
        return (Option(label, (_updated(entry, gone),)),), ""
    return (Option("confirm that it still holds", (Confirm(entry.id, rev=entry.rev),)),), ""


def _citing(gone: Gone) -> str:
    return f"cite {', '.join(dict.fromkeys(it.moved_to for it in gone.values() if it.moved_to))}"


def _repointed(text: str, gone: Gone) -> str:
    for citation, loss in gone.items():
        if citation.within == "text":
            text = repointed(text, citation.written, loss.moved_to)
    return text


def _updated(entry: Entry, gone: Gone) -> Edit:
    """Sources are history, so a moved one is cited afresh and never rewritten."""
    moves = {it.written: loss.moved_to for it, loss in gone.items() if it.within == "files"}
    files = tuple(dict.fromkeys(filter(None, (moves.get(file, file) for file in entry.files))))
    sources = (loss.moved_to for it, loss in gone.items() if it.within == "source")
    source = next(filter(None, sources), "")
    return Edit(entry.id, _repointed(entry.text, gone), files=files, source=source, rev=entry.rev)
