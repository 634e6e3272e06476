"""Write memory to agents' own files, never over a change that nobody has looked at."""

import shlex
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from memcurator import log
from memcurator.delivery.exports import TARGETS, backup
from memcurator.delivery.exports.overlap import overlaps
from memcurator.delivery.sync.destination import Destination, read_bytes, real
from memcurator.delivery.sync.incoming import Incoming
from memcurator.delivery.sync.state import Options
from memcurator.errors import MemcuratorError
from memcurator.files import decode, encoding_of, write_atomically
from memcurator.model.topics import is_global
from memcurator.text import count
from memcurator.workspace.core import Workspace
from memcurator.workspace.exchange.places import (
    compare,
    destination_for,
    global_destinations,
    in_turn,
    states_of,
)

BACKUP_NAME = "export.json"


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
        return _export_backup(workspace, output)
    if target not in TARGETS:
        raise MemcuratorError(f"cannot export to {target}; use one of {', '.join(TARGETS)}, json")
    destination = destination_for(workspace, target, output)
    warnings = [] if output else list(_link_warnings(workspace, target, destination))
    apart = everywhere and not output and TARGETS[target].global_destination is not None
    options = Options(everywhere and not apart, quotes)
    parts = [_write(workspace, target, destination, options, force)]
    for shared in global_destinations() if apart else ():
        parts.append(_write(workspace, target, shared, Options(True, quotes), force))
    warnings += [warning for part in parts for warning in part.warnings]
    if not output:
        warnings += overlaps(target, workspace.root, _hooked_agents(workspace))
    changed = tuple(name for part in parts for name in part.changed)
    entries = sum(part.entries for part in parts)
    return Exported(target, str(destination.path), entries, changed, tuple(warnings))


def auto_export(workspace: Workspace) -> list[str]:
    """Export as the setting asks, each target as it last was. Returns what to tell the user."""
    notes: list[str] = []
    states = {state.path: state for state in states_of(workspace).all()}
    for target in workspace.settings.auto_export:
        try:
            last = (
                states.get(str(destination_for(workspace, target).path))
                if target in TARGETS
                else None
            )
            options = last.options if last else Options()
            done = export(workspace, target, everywhere=options.everywhere, quotes=options.quotes)
            notes += () if last and last.target else done.warnings  # once is enough
        except MemcuratorError as error:
            log.record(workspace.home, "export", str(error))
            notes.append(f"Saved, but not exported to {target}: {error}")
    return notes


def reexport_all(workspace: Workspace) -> list[str]:
    """After `forget`: take erased text out of every export, even where a change waits."""
    notes = []
    states = states_of(workspace).all()
    states += [
        state for each in global_destinations() for state in states_of(workspace, each).all()
    ]
    shared = {str(each.path): each for each in global_destinations()}
    for state in (state for state in states if state.target in TARGETS):
        destination = shared.get(state.path) or destination_for(
            workspace, state.target, Path(state.path)
        )
        try:
            destination.erase(workspace.memory().is_forgotten)
            if any(destination.managed()):
                _write(workspace, state.target, destination, state.options, force=False)
        except MemcuratorError as error:
            notes.append(f"Look through {state.path}, which could not be exported again: {error}")
    if (workspace.folder / BACKUP_NAME).exists():
        _export_backup(workspace, None)
    return notes


def backup_bytes(workspace: Workspace) -> bytes:
    return backup.encode(backup.backup_of(workspace.memory()))


def _write(
    workspace: Workspace, target: str, destination: Destination, options: Options, force: bool
) -> Exported:
    with in_turn(workspace, destination) as states:
        comparison = compare(workspace, destination)
        if comparison.incoming and not force:
            raise _refusal(destination, comparison.incoming)
        lines = comparison.outgoing(options)
        if destination in global_destinations():
            lines = [line for line in lines if is_global(line.topic)]
        contents = destination.contents(lines)
        warnings = list(_cautions(workspace, target, destination, contents))
        changed = destination.write(contents)
        state = comparison.agree_on_export(lines)
        state.target, state.options = target, options
        states.save(state)
    return Exported(target, state.path, len(lines), tuple(map(str, changed)), tuple(warnings))


def _refusal(destination: Destination, waiting: list[Incoming]) -> MemcuratorError:
    first = waiting[0].line
    place = shown(first.path) + (f":{first.number}" if first.number else "")
    command = f"memcurator import {shlex.quote(shown(destination.path))}"
    return MemcuratorError(
        f"nothing was exported, because it would overwrite {count(len(waiting), 'change')} made "
        f"by hand or by a teammate (see {place}); review with `{command}`, or discard with --force"
    )


def shown(path: Path) -> str:
    """As the user would type it."""
    here = real(Path.cwd())
    return str(path.relative_to(here) if path.is_relative_to(here) else path)


def _cautions(
    workspace: Workspace, target: str, destination: Destination, contents: dict[Path, bytes]
) -> Iterator[str]:
    texts = {path: decode(data, str(path)) for path, data in contents.items() if data}
    if destination not in global_destinations():
        yield from TARGETS[target].cautions(workspace.root, texts)
    for path in texts:
        if not encoding_of(contents[path]).startswith("utf-8"):
            yield f"{path.name} is not UTF-8, and was kept so; agents may be unable to read it."
    if left_out := [topic for topic in workspace.memory().topics if destination.protects(topic)]:
        yield f"Left alone, as {target}'s own settings ask: {', '.join(left_out)}."


def _link_warnings(workspace: Workspace, target: str, destination: Destination) -> Iterator[str]:
    """A checkout must not be able to aim an export at any file that the user owns."""
    usual = TARGETS[target].destination(workspace.root).path
    if usual.is_relative_to(workspace.root) and not destination.path.is_relative_to(workspace.root):
        leads = f"{shown(usual)} is a link to {destination.path}, outside this project"
        if not destination.per_topic and destination.path.suffix not in (".md", ".mdc"):
            raise MemcuratorError(f"{leads}; to write there all the same, name it with --output")
        yield f"{leads}: whatever else reads that gets this project's memory too."


def _hooked_agents(workspace: Workspace) -> list[str]:
    from memcurator.delivery.setup import AGENTS
    from memcurator.delivery.setup.plan import is_installed

    hooked = []
    for agent in AGENTS.values():
        try:
            if is_installed(agent.files(workspace.home.root, mcp=False)[0]):
                hooked.append(agent.label)
        except MemcuratorError:  # `doctor` reports settings that cannot be read
            continue
    return hooked


def _export_backup(workspace: Workspace, output: Path | None) -> Exported:
    path = real(output) if output else workspace.folder / BACKUP_NAME
    data, before = backup_bytes(workspace), read_bytes(path)
    if output and before.strip() and backup.FORMAT.encode() not in before:
        raise MemcuratorError(f"{output} exists and is not a backup; choose another name")
    if data != before:
        try:
            write_atomically(path, data)
        except OSError as error:
            raise MemcuratorError(f"cannot write {path}: {error.strerror}") from error
    in_git = output and workspace.checkout.git_dir and path.is_relative_to(workspace.root)
    warnings = ("A backup holds global entries, quotes and summaries: keep it out of git.",)
    changed = (str(path),) if data != before else ()
    return Exported(
        "json", str(path), len(workspace.memory().live), changed, warnings * bool(in_git)
    )
