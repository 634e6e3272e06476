"""Write memory to agents' own files, never over a change that nobody has looked at."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec import Struct

from memcurator import log
from memcurator.errors import MemcuratorError
from memcurator.files import real
from memcurator.model.topics import is_global
from memcurator.sharing import safeguards
from memcurator.sharing.backups import own_backup, write_backup
from memcurator.sharing.exports.contents import Contents
from memcurator.sharing.exports.destination import Destination
from memcurator.sharing.exports.targets import TARGETS
from memcurator.sharing.places import Places, global_destination, global_destinations
from memcurator.sharing.sync.state import Options, SyncState
from memcurator.sharing.sync.update import note_written, update
from memcurator.text_file import write


class Exported(Struct, frozen=True):
    target: str
    path: str
    entries: int
    changed: tuple[str, ...]  # the files that were written or removed
    warnings: tuple[str, ...] = ()
    with_triggers: int = 0


def export(
    places: Places,
    target: str,
    output: Path | None = None,
    *,
    everywhere: bool = False,
    quotes: bool = False,
    force: bool = False,
) -> Exported:
    """`everywhere` adds global entries. `force` discards changes that wait in the files."""
    if target == "json":
        return _export_backup(places, real(output) if output else own_backup(places.store), force)
    if target not in TARGETS:
        raise MemcuratorError(f"cannot export to {target}; use one of {', '.join(TARGETS)}, json")
    destination = places.destination_for(target, output)
    if output:
        safeguards.refuse_nesting(places, destination)
    elif not destination.per_topic:
        safeguards.refuse_stray_links([TARGETS[target].destination(places.root).path])
    apart = global_destination(target) if everywhere and not output else None
    parts = [_write(places, target, destination, Options(everywhere and not apart, quotes), force)]
    if apart:
        parts.append(_write(places, target, apart, Options(True, quotes), force))
    warnings = [warning for part in parts for warning in part.warnings]
    warnings += () if output else safeguards.place_warnings(places, target)
    changed = tuple(name for part in parts for name in part.changed)
    entries = sum(part.entries for part in parts)
    return Exported(
        target, str(destination.path), entries, changed, tuple(warnings), parts[0].with_triggers
    )


def auto_export(places: Places, targets: Sequence[str]) -> list[str]:
    """Export as the setting asks. Returns what the user should be told."""
    notes: list[str] = []
    for target in targets:
        try:
            notes += _export_again(places, target)
        except MemcuratorError as error:
            log.record(places.store.home, "export", str(error))
            notes.append(f"Saved, but not exported to {target}: {error}")
    return notes


def reexport_all(places: Places) -> list[str]:
    """After `forget`: take erased text out of every export, even where a change waits."""
    notes = []
    for destination, state in _past_exports(places):
        try:
            write(Contents(destination).without(places.store.read().is_forgotten))
            if destination.is_in_use:
                _write(places, state.target, destination, state.options, force=False)
        except MemcuratorError as error:
            notes.append(f"Look through {state.path}, which could not be exported again: {error}")
    if own_backup(places.store).exists():
        write_backup(places.store, own_backup(places.store))
    return notes


def _export_again(places: Places, target: str) -> tuple[str, ...]:
    """With the options of last time. Warnings are given the first time only."""
    if target not in TARGETS:
        return export(places, target).warnings
    destination, apart = places.destination_for(target), global_destination(target)
    shared = apart and places.states_of(apart).of(apart.path)
    is_apart = bool(shared and shared.target)
    with places.in_turn(destination) as states:
        state = states.of(destination.path) or SyncState(str(destination.path))
        memory = places.store.read()
        if state.target and not is_apart and update(state, destination, memory, places.personal()):
            states.save(state)
            places.agreement(destination).note()
            return ()
    everywhere = state.options.everywhere or is_apart
    done = export(places, target, everywhere=everywhere, quotes=state.options.quotes)
    return () if state.target else done.warnings


def _past_exports(places: Places) -> Iterator[tuple[Destination, SyncState]]:
    for own in places.states_of().all():
        if own.target in TARGETS:
            yield places.destination_for(own.target, Path(own.path)), own
    for shared in global_destinations():
        if (state := places.states_of(shared).of(shared.path)) and state.target:
            yield shared, state


def _write(
    places: Places, target: str, destination: Destination, options: Options, force: bool
) -> Exported:
    with places.in_turn(destination) as states:
        comparison = places.compare(destination)
        if not force:
            safeguards.refuse_overwriting(destination, comparison.incoming)
        personal = places.personal()
        lines = comparison.outgoing(options, personal)
        if destination in global_destinations():
            lines = [line for line in lines if is_global(line.topic)]
        safeguards.refuse_sparse(comparison.git.left_out)
        rewrites = comparison.contents.holding(lines)
        files = [each.after for each in rewrites]
        safeguards.refuse_stray_links(file.path for file in files)
        warnings = (
            *safeguards.contents_warnings(places, target, destination, files),
            *personal.notes,
        )
        changed = tuple(comparison.contents.write(rewrites))
        state = comparison.agree_on_export(lines)
        state.target, state.options = target, options
        note_written(state, comparison.contents, comparison.memory, personal)
        states.save(state)
        places.agreement(destination).note()
    return Exported(
        target, state.path, len(lines), changed, warnings, sum(bool(it.when) for it in lines)
    )


def _export_backup(places: Places, path: Path, force: bool) -> Exported:
    changed = (str(path),) if write_backup(places.store, path, force=force) else ()
    in_git = places.checkout.git_dir and path.is_relative_to(places.root)
    warning = "A backup holds global entries, quotes and summaries: keep it out of git."
    warnings = (warning,) if in_git and path != own_backup(places.store) else ()
    return Exported("json", str(path), len(places.store.read().live), changed, warnings)
