"""Read files as one draft: other people's rules, and changes to what we exported."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from memcurator.errors import MemcuratorError
from memcurator.extraction.known_topics import KnownTopics
from memcurator.extraction.topics import category_for, coin_topic
from memcurator.files import real
from memcurator.model.changes import Add, Edit, Prune
from memcurator.model.draft import Candidate, Draft
from memcurator.model.memory import Memory
from memcurator.model.transcript import Session
from memcurator.rulefiles import discovery
from memcurator.rulefiles.omissions import Omission, tally
from memcurator.sharing import restoring
from memcurator.sharing.exports.destination import Destination, is_managed
from memcurator.sharing.imports.document import Document, citation
from memcurator.sharing.places import Places
from memcurator.sharing.selection import Selection
from memcurator.sharing.sync.comparison import anchors_in
from memcurator.text import count, fingerprint, wording

TELLING_LENGTH = 30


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
                name, number = citation(change.line.path, places.root), change.line.number
                yield change.candidate(f"{name}:{number}" if number else name)


def _statements(
    places: Places, selection: Selection, warnings: list[str], left_out: list[Omission]
) -> list[Candidate]:
    memory = places.store.read()
    found: list[Candidate] = []
    for file in selection.files:
        try:
            document = Document(file, places.root)
        except MemcuratorError as error:
            if file in selection.paths:
                raise
            warnings.append(f"Skipped: {error}")
            continue
        found += document.candidates(category_for)
        left_out += document.left_out()
    if left_out:
        warnings.append(f"Left out {tally(left_out)}; `memcurator import --left-out` lists them.")
    anchors, lines = anchors_in(memory), _lines_in(memory)
    decided = {wording(entry.text) for entry in memory.entries.values()}
    decided |= {wording(rejection.text) for rejection in memory.rejections.values()}
    return [
        each
        for each in found
        if each.evidence[0].anchor not in anchors
        and _line(each.evidence[0].ref, each.evidence[0].quote) not in lines
        and wording(each.text) not in decided
        and not memory.is_forgotten(each.text)
    ]


def _lines_in(memory: Memory) -> set[tuple[str, str]]:
    """Those that have been imported, however the release of the day worded their entries."""
    entries = (*memory.entries.values(), *(each.as_entry() for each in memory.rejections.values()))
    sources = (source for entry in entries for source in entry.sources if source.imported_from)
    return {_line(source.ref, source.quote) for source in sources}


def _line(ref: str, quote: str) -> tuple[str, str]:
    """A few words may stand under several headings, and mean something else under each."""
    is_telling = len(quote) >= TELLING_LENGTH
    return ref.rpartition(":")[0] if is_telling else ref, wording(quote)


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
    try:
        return not is_managed(path) or bool(Document(path, places.root).outline.statements)
    except MemcuratorError:
        return False
