"""Give a session the entries that are due, and note that it has them and why."""

from collections.abc import Callable, Mapping, Sequence
from itertools import islice

from memcurator.agents.context import layout
from memcurator.agents.context.index import Indexed
from memcurator.agents.hooks.payload import Payload
from memcurator.agents.hooks.stores import Stores
from memcurator.deliveries import note_delivered
from memcurator.errors import MemcuratorError
from memcurator.home import Home
from memcurator.told import ROUTES, SessionLog

TYPE_CHECKING = False  # importing `typing` would slow every hook
if TYPE_CHECKING:
    from typing import TypeVar

    from memcurator.agents.context.loaded import LoadedText

    Result = TypeVar("Result")

Due = tuple[Indexed, str, str]  # an entry, its route, and why
_HELD = "held"  # due at a moment when the agent takes no context
_SKIP_RULE_FILES = ("Explore", "Plan")  # Claude Code's subagents


class Delivery:
    """A fault in keeping notes is reported. It costs the session no memory, and stops no call."""

    def __init__(self, home: Home, payload: Payload, report: Callable[[Exception], None]) -> None:
        self.home, self.payload, self._report = home, payload, report
        self.stores = Stores(home, payload.folders, payload.cwd)
        session = payload.session_id or payload.transcript
        self.log = SessionLog(home, payload.agent, session, self.stores.project_id)
        self.log.subagent = payload.subagent
        self.loads_files = payload.subagent_type not in _SKIP_RULE_FILES

    def loaded(self, reading: Sequence[str] = ()) -> "LoadedText | None":
        """The agent's rule files. None if it has none beyond those noted at its start."""
        if not self.loads_files or (self.log.held("start") and not reading):
            return None
        from memcurator.agents.context.loaded import LoadedText

        paths = [self.stores.checkout.root / path for path in reading]
        return LoadedText.of(self.payload.agent, self.stores.start, paths)

    def unknown(
        self, route: str, found: Mapping[Indexed, str], paths: Sequence[str] = ()
    ) -> list[Due]:
        """The first few of these matches by words that the session was not told, nor loads."""
        told = self.log.ids(*ROUTES) if found else ()
        new: dict[str, Indexed] = {}
        for entry in found:
            if entry.id not in told:
                new.setdefault(entry.id, entry)
        if not new:
            return []
        files = self.loaded(paths)
        due = (it for it in new.values() if not (files and files.says(it.digests.split())))
        return [(it, route, found[it]) for it in islice(due, layout.MOST_BY_WORDS)]

    def give(self, due: list[Due]) -> str:
        """These and any held earlier. If the agent would discard the text, they are held too."""
        held = {line.ids[0]: line for line in self.log.held(_HELD) if line.ids}
        if not self.payload.takes_context:
            for entry, route, because in due:
                if entry.id not in held:
                    self.attempt(self.log.add, _HELD, because, [entry.id], route)
            return ""
        waiting = held.keys() - self.log.ids("trigger", "prompt", "tool")
        earlier = (it for index in self.stores.indexes for it in index.entries(waiting, "id"))
        due = [*((it, held[it.id].mark, held[it.id].because) for it in earlier), *due]
        lines = {entry.id: entry.line(self.stores.stale) for entry, _, _ in due}
        fitting = layout.fitting(lines)
        given = self.attempt(self._claim, [it for it in due if it[0].id in fitting])
        shown = [lines[each] for each in fitting if given is None or each in given]
        return layout.wrapped(layout.CALLED_FOR, shown)

    def stop(self, due: list[Due]) -> tuple[str, str]:
        """A refusal's reason for the model, and for the person. This one call spends them all."""
        claimed = self.attempt(self._claim, due) or ()  # a stop that is not noted would never end
        entries = [entry for entry, _, _ in due if entry.id in claimed]
        if not entries:
            return "", ""
        lines = {entry.id: entry.line(self.stores.stale) for entry in entries}
        shown = [lines[each] for each in layout.fitting(lines)]
        more = len(lines) - len(shown)
        shown += [f"[...] `memcurator why` lists {more} more."] if more else []
        return layout.wrapped(layout.STOPPED, shown), "\n".join([layout.STOPPED_FOR, *shown])

    def attempt(self, note: "Callable[..., Result]", *arguments: object) -> "Result | None":
        try:
            return note(*arguments)
        except (OSError, MemcuratorError) as error:
            self._report(error)
            return None

    def _claim(self, due: list[Due]) -> set[str]:
        """Note these as given. Returns the ids of those that no parallel call's hook took first."""
        claimed = set()
        for route, folder in dict.fromkeys((route, entry.folder) for entry, route, _ in due):
            reasons = {it.id: why for it, its, why in due if (its, it.folder) == (route, folder)}
            claimed.update(won := self.log.claim(route, reasons))
            self.attempt(note_delivered, folder, route, won)
        return claimed
