"""Give a session the entries that are due, and note that it has them and why."""

from collections.abc import Callable, Sequence

from memcurator.agents.context import layout
from memcurator.agents.context.index import Indexed
from memcurator.agents.context.relevance import Match
from memcurator.agents.hooks.payload import Payload
from memcurator.agents.hooks.stores import Stores
from memcurator.deliveries import note_delivered
from memcurator.errors import MemcuratorError
from memcurator.home import Home
from memcurator.told import ROUTES, SessionLog, unknown_at

TYPE_CHECKING = False  # importing `typing` would slow every hook
if TYPE_CHECKING:
    from typing import TypeVar

    from memcurator.agents.context.loaded import LoadedText

    Result = TypeVar("Result")

_HELD = "held"  # due at a moment when the agent takes no context
_SKIP_RULE_FILES = ("Explore", "Plan")  # Claude Code's subagents


class Due:
    def __init__(self, entry: Indexed, route: str, because: str) -> None:
        self.id, self.entry, self.route, self.because = entry.id, entry, route, because


class Delivery:
    """A fault in keeping notes is reported. It costs the session no memory, and stops no call."""

    def __init__(self, home: Home, payload: Payload, report: Callable[[Exception], object]) -> None:
        self.home, self.payload, self._report = home, payload, report
        self.stores = Stores(home, payload.folders, payload.cwd)
        project = (
            self.stores.project_id if self.stores.is_known else unknown_at(self.stores.checkout)
        )
        self.log = SessionLog(
            home, payload.agent, payload.session_id or payload.transcript, project
        )
        self.log.subagent = payload.subagent
        self.loads_files = payload.subagent_type not in _SKIP_RULE_FILES

    def loaded(self, reading: Sequence[str] = ()) -> "LoadedText | None":
        """The agent's rule files. None if it has none beyond those noted at its start."""
        if not self.loads_files or (self.log.held("start") and not reading):
            return None
        from memcurator.agents.context.loaded import LoadedText

        paths = [self.stores.checkout.root / path for path in reading]
        return LoadedText.of(self.payload.agent, self.stores.start, paths)

    def holds(self, entry: Indexed) -> bool:
        if not entry.link:
            return True
        from memcurator.agents.context.loaded import holds

        return holds(entry.link, self.stores.checkout.root)

    def unknown(self, route: str, found: list[Match], reading: Sequence[str] = ()) -> list[Due]:
        """The first few of these matches by words that the session was not told, nor loads."""
        told = self.log.ids(*ROUTES) if found else ()
        new: dict[str, Due] = {}
        for entry, because in found:
            if entry.id not in told and self.holds(entry):
                new.setdefault(entry.id, Due(entry, route, because))
        files = self.loaded(reading) if new else None
        due = [it for it in new.values() if not (files and files.says(it.entry.digests.split()))]
        return due[: layout.MOST_BY_WORDS]

    def give(self, due: list[Due]) -> str:
        """These and any held earlier. If the agent would discard the text, they are held too."""
        held = {entry_id: line for line in self.log.held(_HELD) for entry_id in line.ids}
        if not self.payload.takes_context:
            for each in due:
                if each.id not in held:
                    self.attempt(self.log.add, _HELD, each.because, [each.id], each.route)
            return ""
        waiting = held.keys() - self.log.ids("trigger", "prompt", "tool")
        earlier = (it for index in self.stores.indexes for it in index.entries(waiting, "id"))
        due = [*(Due(it, held[it.id].mark, held[it.id].because) for it in earlier), *due]
        lines = self.lines(due)
        given = self.attempt(self._claim, [each for each in due if each.id in lines])
        return layout.called_for([lines[it] for it in lines if given is None or it in given])

    def stop(self, due: list[Due]) -> tuple[str, str]:
        """A refusal's reason for the model, and for the person. This one call spends them all."""
        claimed = self.attempt(self._claim, due)  # a stop that is not noted would never end
        if not claimed:
            return "", ""
        shown = list(self.lines([each for each in due if each.id in claimed]).values())
        more = len(claimed) - len(shown)
        shown += [f"[...] `memcurator why` lists {more} more."] if more else []
        return layout.wrapped(layout.STOPPED, shown), "\n".join([layout.STOPPED_FOR, *shown])

    def lines(self, due: list[Due]) -> dict[str, str]:
        """By id, those that fit one reply. The first always does."""
        lines, room = dict[str, str](), layout.MAX_BYTES
        for each in due:
            line = layout.entry_line(each.entry.text, each.entry.day, each.id in self.stores.stale)
            if (size := len(line.encode()) + 1) <= room or not lines:
                lines[each.id], room = line, room - size
        return lines

    def attempt(self, note: "Callable[..., Result]", *arguments: object) -> "Result | None":
        try:
            return note(*arguments)
        except (OSError, MemcuratorError) as error:
            self._report(error)
            return None

    def _claim(self, due: list[Due]) -> set[str]:
        """Note these as given. Returns the ids of those that no parallel call's hook took first."""
        claimed = set()
        for route, folder in dict.fromkeys((each.route, each.entry.folder) for each in due):
            alike = (it for it in due if (it.route, it.entry.folder) == (route, folder))
            claimed.update(won := self.log.claim(route, {it.id: it.because for it in alike}))
            self.attempt(note_delivered, folder, route, won)
        return claimed
