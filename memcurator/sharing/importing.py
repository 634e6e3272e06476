"""Read files as one draft: other people's rules, and changes to what we exported."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from memcurator.errors import MemcuratorError
from memcurator.extraction.known_topics import KnownTopics
from memcurator.files import real
from memcurator.language.topics import coin_topic
from memcurator.model.changes import Add, Edit, Prune
from memcurator.model.draft import Candidate, Draft
from memcurator.model.transcript import Session
from memcurator.rulefiles import discovery
from memcurator.rulefiles.omissions import Omission
from memcurator.rulefiles.personal import Personal
from memcurator.rulefiles.project import RuleFiles
from memcurator.sharing import restoring
from memcurator.sharing.exports.destination import Destination, is_managed
from memcurator.sharing.places import Places
from memcurator.sharing.rule_import import read_rules
from memcurator.sharing.selection import Selection
from memcurator.text import count, fingerprint, wording


def importable(places: Places) -> list[Path]:
    """The project's files for agents, and those of our exports that hold something new."""
    found = discovery.instruction_files(places.root)
    found += discovery.auto_memory(Path(places.checkout.place))
    found = [path for path in found if _has_its_own_text(places, path)]
    listed = set(map(real, found))
    exports = (each for each in places.known_destinations() if each.path not in listed)
    return found + [each.path for each in exports if _has_news(places, each)]


def import_draft(
    places: Places, paths: Sequence[Path], left_out: list[Omission] | None = None
) -> Draft:
    """What the files say that has been neither approved nor rejected. Nothing is stored.

    What is no rule is added to `left_out`.
    """
    selection = Selection(places, paths)
    warnings: list[str] = []
    found = [*_shared_changes(places, selection)]
    for file in selection.backups:
        found += restoring.candidates(places.store, file)
        warnings.append(f"{file.name} is a backup: only --approve restores all that it holds.")
    found += _statements(places, selection, warnings, [] if left_out is None else left_out)
    names = [str(path) for path in selection.paths]
    title = selection.paths[0].name if len(names) == 1 else count(len(names), "file")
    session = Session(
        "import",
        fingerprint(*names),
        os.pathsep.join(names),
        f"Import of {title}",
        cwd=str(places.root),
    )
    candidates = tuple(_filed(places, _folded(found)))
    return Draft(session, candidates, warnings=tuple(warnings))


def mark_synced(places: Places, paths: Sequence[Path]) -> None:
    """Note what now agrees. A change that was left undecided is offered again."""
    given = Selection(places, [path for path in paths if path.exists()]).destinations
    # The same change has often reached the other exports as well.
    for destination in dict.fromkeys([*given, *places.known_destinations()]):
        with suppress(MemcuratorError), places.in_turn(destination) as states:
            if any(destination.managed()):
                states.save(places.compare(destination).agree_on_files())


def _shared_changes(places: Places, selection: Selection) -> Iterator[Candidate]:
    for destination in selection.destinations:
        for change in places.compare(destination).incoming:
            if selection.includes(change, destination):
                name, number = RuleFiles(places.root).citation(change.line.path), change.line.number
                yield change.candidate(f"{name}:{number}" if number else name)


def _statements(
    places: Places, selection: Selection, warnings: list[str], left_out: list[Omission]
) -> list[Candidate]:
    personal = Personal(places.root, places.store.folder)
    found = read_rules(selection.files, places.store.read(), personal, selection.paths)
    warnings += found.warnings
    left_out += found.left_out
    return [
        Candidate(
            it.text, add.category, add.topic, it.evidence, it.worth, it.reason, "import", change=add
        )
        for it in found.proposals
        for add in it.changes
        if isinstance(add, Add)
    ]


def _folded(candidates: list[Candidate]) -> list[Candidate]:
    """One candidate for each entry and each wording. Of two that disagree, the second waits."""
    kept: list[Candidate] = []
    positions: dict[tuple[str, str], int] = {}
    for candidate in candidates:
        names = _names(candidate)
        at = next((positions[name] for name in names if name in positions), len(kept))
        positions |= dict.fromkeys(names, at)
        if at == len(kept):
            kept.append(candidate)
        elif _agree(kept[at], candidate):
            kept[at] = replace(kept[at], evidence=kept[at].evidence + candidate.evidence)
    return kept


def _names(candidate: Candidate) -> list[tuple[str, str]]:
    change, words = candidate.change, ("words", wording(candidate.text))
    if isinstance(change, Edit | Prune):
        return [("id", change.id)]
    return [("id", change.id), words] if isinstance(change, Add) and change.id else [words]


def _agree(first: Candidate, second: Candidate) -> bool:
    same_fate = isinstance(first.change, Prune) == isinstance(second.change, Prune)
    return same_fate and wording(first.text) == wording(second.text)


def _filed(places: Places, candidates: list[Candidate]) -> Iterator[Candidate]:
    topics = KnownTopics(places.store.read().topics)
    for each in candidates:
        if not each.topic:
            each = replace(each, topic=coin_topic(each.text, each.category))
            each = replace(each, topic=topics.reuse(each))
        yield each


def _has_news(places: Places, destination: Destination) -> bool:
    try:
        return any(destination.managed()) and bool(places.compare(destination).incoming)
    except MemcuratorError:
        return True  # importing it says what is wrong


def _has_its_own_text(places: Places, path: Path) -> bool:
    files = RuleFiles(places.root)
    try:
        return not is_managed(path) or bool(files.rules_in(files.file(path)))
    except MemcuratorError:
        return False
