"""What stops an export, and what the user should be told about one."""

import shlex
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from memcurator.errors import MemcuratorError
from memcurator.files import decode, encoding_of
from memcurator.sharing.exports import TARGETS
from memcurator.sharing.exports.overlap import overlaps
from memcurator.sharing.places import Places, global_destinations, shown
from memcurator.sharing.sync.destination import Destination, real
from memcurator.sharing.sync.incoming import Incoming
from memcurator.text import count

_MARKDOWN = (".md", ".mdc", ".markdown", ".cursorrules")


def refuse_overwriting(destination: Destination, waiting: list[Incoming]) -> None:
    if not waiting:
        return
    first = waiting[0].line
    place = shown(first.path) + (f":{first.number}" if first.number else "")
    command = f"memcurator import {shlex.quote(shown(destination.path))}"
    raise MemcuratorError(
        f"nothing was exported, because it would overwrite {count(len(waiting), 'change')} made "
        f"by hand or by a teammate (see {place}); review with `{command}`, or discard with --force"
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


def about_contents(
    places: Places, target: str, destination: Destination, contents: dict[Path, bytes]
) -> Iterator[str]:
    """Whether the agent would cut or ignore what is about to be written."""
    texts = {path: decode(data, str(path)) for path, data in contents.items() if data}
    if destination not in global_destinations():
        yield from TARGETS[target].cautions(places.root, texts)
    for path in texts:
        if not encoding_of(contents[path]).startswith("utf-8"):
            yield f"{path.name} is not UTF-8, and was kept so; agents may be unable to read it."
    if left_out := [topic for topic in places.store.read().topics if destination.protects(topic)]:
        yield f"Left alone, as {target}'s own settings ask: {', '.join(left_out)}."


def about_place(places: Places, target: str) -> Iterator[str]:
    """Who else is reached through the target's usual place, and who is reached twice."""
    usual = TARGETS[target].destination(places.root).path
    if usual.is_relative_to(places.root) and not real(usual).is_relative_to(places.root):
        yield (
            f"{shown(usual)} leads to {real(usual)}, outside this project: "
            "whatever else reads that gets this project's memory too."
        )
    yield from overlaps(target, places.root, list(_hooked_agents(places)))


def _hooked_agents(places: Places) -> Iterator[str]:
    from memcurator.agents.setup import AGENTS
    from memcurator.agents.setup.plan import is_installed

    for agent in AGENTS.values():
        with suppress(MemcuratorError):  # `doctor` reports settings that cannot be read
            if is_installed(agent.files(places.store.home.root, mcp=False)[0]):
                yield agent.label
