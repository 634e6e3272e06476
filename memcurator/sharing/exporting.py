"""Write memory to agents' own files, never over a change that nobody has looked at."""

from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

from memcurator import log
from memcurator.errors import MemcuratorError
from memcurator.files import real
from memcurator.sharing import safeguards
from memcurator.sharing.backups import own_backup, write_backup
from memcurator.sharing.exports.contents import Contents
from memcurator.sharing.exports.destination import Destination
from memcurator.sharing.exports.targets import SERENA, TARGETS, global_destination
from memcurator.sharing.places import Places
from memcurator.sharing.sync.state import Options
from memcurator.sharing.sync.update import note_written, update
from memcurator.text_file import write


class Exported(Struct):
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
        return _export_backup(places, output, force)
    if target not in TARGETS:
        raise MemcuratorError(f"cannot export to {target}; use one of {', '.join(TARGETS)}, json")
    destination = places.destination_for(target, output)
    if output:
        safeguards.refuse_nesting(places, destination)
    elif not destination.per_topic:
        safeguards.refuse_stray_links([TARGETS[target].destination(places.root).path])
    is_apart = everywhere and target == SERENA and not output
    done = _write(places, target, destination, Options(everywhere and not is_apart, quotes), force)
    if is_apart:
        more = _write(places, target, global_destination(), Options(True, quotes), force)
        done.entries += more.entries
        done.changed += more.changed
        done.warnings += more.warnings
    done.warnings += () if output else tuple(safeguards.place_warnings(places, target))
    return done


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
    for destination in (*places.exported(), global_destination()):
        if not (state := places.state_of(destination)).target:
            continue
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
    destination = places.destination_for(target)
    is_apart = target == SERENA and bool(places.state_of(global_destination()).target)
    with places.in_turn(destination):
        state, memory = places.state_of(destination), places.store.read()
        if state.target and not is_apart and update(state, destination, memory, places.personal()):
            places.save(destination, state)
            places.agreement(destination).note()
            return ()
    everywhere = state.options.everywhere or is_apart
    done = export(places, target, everywhere=everywhere, quotes=state.options.quotes)
    return () if state.target else done.warnings


def _write(
    places: Places, target: str, destination: Destination, options: Options, force: bool
) -> Exported:
    with places.in_turn(destination):
        comparison = places.compare(destination)
        if not force:
            safeguards.refuse_overwriting(destination, comparison.incoming)
        personal = places.personal()
        personal.note(comparison.memory.live)  # a file may have been ignored since its import
        lines = comparison.outgoing(options, personal)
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
        places.save(destination, state)
        places.agreement(destination).note()
    return Exported(
        target, state.path, len(lines), changed, warnings, sum(bool(it.when) for it in lines)
    )


def _export_backup(places: Places, output: Path | None, force: bool) -> Exported:
    path = real(output) if output else own_backup(places.store)
    changed = (str(path),) if write_backup(places.store, path, force=force) else ()
    in_git = places.checkout.git_dir and path.is_relative_to(places.root)
    warning = "A backup holds global entries, quotes and summaries: keep it out of git."
    warnings = (warning,) if in_git and output else ()
    return Exported("json", str(path), len(places.store.read().live), changed, warnings)
