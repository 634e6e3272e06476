"""What stops an export, and what the user should be told about one."""

import shlex
from collections.abc import Iterable, Iterator
from pathlib import Path

from memcurator.errors import MemcuratorError
from memcurator.files import real
from memcurator.known_agents import AGENTS
from memcurator.rulefiles import serena
from memcurator.rulefiles.loading import CUT, HIDDEN, LOADED, ON_DEMAND, loaded_files
from memcurator.sharing.exports.destination import Destination, is_managed
from memcurator.sharing.exports.targets import SERENA, TARGETS
from memcurator.sharing.places import Places, shown
from memcurator.sharing.recommending import readers
from memcurator.sharing.sync.comparison import Incoming
from memcurator.text import count
from memcurator.text_file import TextFile

_MARKDOWN = (".md", ".mdc", ".markdown", ".cursorrules")
_NOT_WHOLE = {
    HIDDEN: "ignores {name} here: {note}.",
    CUT: "cuts {name}. It {note}.",
    ON_DEMAND: "loads {name} only {note}.",
}


def refuse_overwriting(destination: Destination, waiting: list[Incoming]) -> None:
    if not waiting:
        return
    first = waiting[0].line
    place = shown(first.path) + (f":{first.number}" if first.number else "")
    command = f"memcurator import --team {shlex.quote(shown(destination.path))}"
    raise MemcuratorError(
        f"nothing was exported, because it would overwrite {count(len(waiting), 'change')} made "
        f"by hand or by a teammate (see {place}); review with `{command}`, or discard with --force"
    )


def refuse_sparse(left_out: set[Path]) -> None:
    """Written afresh, such a file would lose whatever a teammate has put in it."""
    if left_out:
        raise MemcuratorError(
            f"nothing was exported, because {shown(min(left_out))} is not checked out; "
            "add it with `git sparse-checkout add`"
        )


def refuse_stray_links(paths: Iterable[Path]) -> None:
    """A checkout must not be able to aim an export at a script or a shell profile."""
    for path in paths:
        if path.is_symlink() and not real(path).name.endswith(_MARKDOWN):
            raise MemcuratorError(
                f"{shown(path)} is a link to {real(path)}, which is not Markdown; remove the link"
            )


def refuse_nesting(places: Places, destination: Destination) -> None:
    """One export inside another's folder would be taken for one of its topics."""
    for other in places.known_destinations():
        nested = destination.holds(other.path) or other.holds(destination.path)
        if nested and other.path != destination.path and other.path.exists():
            raise MemcuratorError(
                f"{shown(destination.path)} overlaps {shown(other.path)}; "
                "give the export a place of its own"
            )


def contents_warnings(
    places: Places, target: str, destination: Destination, files: list[TextFile]
) -> Iterator[str]:
    """Whether the agent would cut or ignore what is about to be written."""
    texts = {file.path: file.text for file in files if file.data}
    written = set(map(real, texts))
    for agent, advice in TARGETS[target].agents.items():
        for file in loaded_files(agent, places.root, pending=texts):
            if real(file.path) in written and file.state != LOADED:
                told = _NOT_WHOLE[file.state].format(name=file.path.name, note=file.note)
                yield f"{AGENTS[agent].label} {told} {advice}".rstrip()
    if target == SERENA and not destination.is_global:
        core = destination.path / "core.md"
        if not destination.files():
            yield "Serena skips its onboarding once a project has memories, as this one now does."
        elif core.exists() and "mem:project_overview" not in serena.peek(core):
            yield "Serena starts from core.md: mention `mem:project_overview` there."
    for path in (file.path for file in files if file.encoding != "utf-8"):
        yield f"{path.name} is not UTF-8, and was kept so; agents may be unable to read it."
    if left_out := [topic for topic in places.store.read().topics if destination.protects(topic)]:
        yield f"Left alone, as {target}'s own settings ask: {', '.join(left_out)}."


def place_warnings(places: Places, target: str) -> Iterator[str]:
    """Who else is reached through the target's usual place, and who is reached twice."""
    usual = TARGETS[target].destination(places.root).path
    if usual.is_relative_to(places.root) and not real(usual).is_relative_to(places.root):
        yield (
            f"{shown(usual)} leads to {real(usual)}, outside this project: "
            "whatever else reads that gets this project's memory too."
        )
    own = readers(places.root, target)
    for name, other in TARGETS.items():
        path = other.destination(places.root).path
        is_export = real(path) != real(usual) and path.is_file() and is_managed(path)
        if is_export and (both := own & readers(places.root, name)):
            labels = " and ".join(sorted(AGENTS[agent].label for agent in both))
            route = path.relative_to(places.root).as_posix()
            yield f"{labels} will get this memory twice: also through {route}."
