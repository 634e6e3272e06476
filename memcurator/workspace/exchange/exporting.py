"""Write memory to agents' own files, never over a change that nobody has looked at."""

from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from memcurator import log
from memcurator.delivery.exports import TARGETS
from memcurator.delivery.sync.destination import Destination, real
from memcurator.delivery.sync.state import Options, SyncState
from memcurator.errors import MemcuratorError
from memcurator.model.topics import is_global
from memcurator.workspace.core import Workspace
from memcurator.workspace.exchange import checks, places
from memcurator.workspace.exchange.backups import own_backup, write_backup


class Exported(Struct, frozen=True):
    target: str
    path: str
    entries: int
    changed: tuple[str, ...]  # the files that were written or removed
    warnings: tuple[str, ...] = ()


def export(
    workspace: Workspace,
    target: str,
    output: Path | None = None,
    *,
    everywhere: bool = False,
    quotes: bool = False,
    force: bool = False,
) -> Exported:
    """`everywhere` adds global entries. `force` discards changes that wait in the files."""
    if target == "json":
        return _export_backup(workspace, real(output) if output else own_backup(workspace))
    if target not in TARGETS:
        raise MemcuratorError(f"cannot export to {target}; use one of {', '.join(TARGETS)}, json")
    destination = places.destination_for(workspace, target, output)
    if output:
        checks.refuse_nesting(workspace, destination)
    elif not destination.per_topic:
        checks.refuse_stray_links([TARGETS[target].destination(workspace.root).path])
    apart = places.global_destination(target) if everywhere and not output else None
    parts = [
        _write(workspace, target, destination, Options(everywhere and not apart, quotes), force)
    ]
    if apart:
        parts.append(_write(workspace, target, apart, Options(True, quotes), force))
    warnings = [warning for part in parts for warning in part.warnings]
    warnings += () if output else checks.about_place(workspace, target)
    changed = tuple(name for part in parts for name in part.changed)
    entries = sum(part.entries for part in parts)
    return Exported(target, str(destination.path), entries, changed, tuple(warnings))


def auto_export(workspace: Workspace) -> list[str]:
    """Export as the setting asks. Returns what the user should be told."""
    notes: list[str] = []
    for target in workspace.settings.auto_export:
        try:
            notes += _export_again(workspace, target)
        except MemcuratorError as error:
            log.record(workspace.home, "export", str(error))
            notes.append(f"Saved, but not exported to {target}: {error}")
    return notes


def reexport_all(workspace: Workspace) -> list[str]:
    """After `forget`: take erased text out of every export, even where a change waits."""
    notes = []
    for destination, state in _past_exports(workspace):
        try:
            destination.erase(workspace.memory().is_forgotten)
            if any(destination.managed()):
                _write(workspace, state.target, destination, state.options, force=False)
        except MemcuratorError as error:
            notes.append(f"Look through {state.path}, which could not be exported again: {error}")
    if own_backup(workspace).exists():
        write_backup(workspace, own_backup(workspace))
    return notes


def _export_again(workspace: Workspace, target: str) -> tuple[str, ...]:
    """With the options of last time. Warnings are given the first time only."""
    if target not in TARGETS:
        return export(workspace, target).warnings
    usual = (places.destination_for(workspace, target), places.global_destination(target))
    earlier = [state.options for each, state in _past_exports(workspace) if each in usual]
    everywhere = any(options.everywhere for options in earlier)
    quotes = bool(earlier) and earlier[0].quotes
    done = export(workspace, target, everywhere=everywhere, quotes=quotes)
    return () if earlier else done.warnings


def _past_exports(workspace: Workspace) -> Iterator[tuple[Destination, SyncState]]:
    for state in places.states_of(workspace).all():
        if state.target in TARGETS:
            yield places.destination_for(workspace, state.target, Path(state.path)), state
    for shared in places.global_destinations():
        for state in places.states_of(workspace, shared).all():
            if state.target and state.path == str(shared.path):
                yield shared, state


def _write(
    workspace: Workspace, target: str, destination: Destination, options: Options, force: bool
) -> Exported:
    with places.in_turn(workspace, destination) as states:
        comparison = places.compare(workspace, destination)
        if not force:
            checks.refuse_overwriting(destination, comparison.incoming)
        lines = comparison.outgoing(options)
        if destination in places.global_destinations():
            lines = [line for line in lines if is_global(line.topic)]
        contents = destination.contents(lines)
        checks.refuse_stray_links(contents)
        warnings = tuple(checks.about_contents(workspace, target, destination, contents))
        changed = tuple(map(str, destination.write(contents)))
        state = comparison.agree_on_export(lines)
        state.target, state.options = target, options
        states.save(state)
    return Exported(target, state.path, len(lines), changed, warnings)


def _export_backup(workspace: Workspace, path: Path) -> Exported:
    changed = (str(path),) if write_backup(workspace, path) else ()
    in_git = workspace.checkout.git_dir and path.is_relative_to(workspace.root)
    warning = "A backup holds global entries, quotes and summaries: keep it out of git."
    warnings = (warning,) if in_git and path != own_backup(workspace) else ()
    return Exported("json", str(path), len(workspace.memory().live), changed, warnings)
