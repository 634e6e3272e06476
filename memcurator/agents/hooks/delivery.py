"""Give a session its start context, or the entries that it needs now, and note that it has them."""

from collections.abc import Callable, Iterable
from functools import cached_property
from pathlib import Path

from memcurator.activity import Activity
from memcurator.agents.context.layout import Context, Limits, called_for, compose
from memcurator.agents.context.loaded import LoadedText
from memcurator.agents.deliveries import note_delivered
from memcurator.agents.hooks.given import Given
from memcurator.agents.hooks.payload import Payload
from memcurator.agents.hooks.settings import DEFAULTS, hook_settings
from memcurator.agents.hooks.stores import Stores
from memcurator.errors import MemcuratorError
from memcurator.git import Checkout
from memcurator.home import Home

TYPE_CHECKING = False  # importing `typing` would slow every hook
if TYPE_CHECKING:
    from memcurator.agents.context.brief import Brief
    from memcurator.agents.context.index import Indexed

Report = Callable[[Exception], None]


class Delivery:
    """A fault in keeping notes is reported, and does not cost the session its memory."""

    def __init__(self, home: Home, payload: Payload, report: Report) -> None:
        self.home, self.payload, self._report = home, payload, report
        self.checkout = Checkout(payload.folder)
        self.stores = Stores(home, self.checkout)

    @cached_property
    def given(self) -> Given:
        return Given(self.home, self.payload.conversation)

    def loaded(self) -> LoadedText:
        """The files' text, unless the session's start has noted which entries it held then."""
        if not self.stores or self.given.has_start_context:
            return LoadedText("")
        return LoadedText.at_start(self.payload.agent, self.payload.folder)

    def start_context(self, *, counted: bool = True) -> str:
        """For a session that is not known to have had one."""
        briefs = self.stores.briefs(self.loaded())
        context = compose(list(briefs.values()), self._limits(), self.stores.stale())
        had = context.ids.union(*(brief.in_files for brief in briefs.values()))
        self.attempt(lambda: self.given.note_start_context(had))
        if counted:
            self.attempt(lambda: self._count_start(briefs, context))
        return context.text

    def called_for(
        self, route: str, found: "Iterable[Indexed]", loaded: Callable[[], LoadedText]
    ) -> str:
        """The first few of these that the session has neither been given nor loads."""
        candidates = {entry.id: entry for entry in found}
        if not candidates or not (unseen := candidates.keys() - self.given.ids):
            return ""
        files, stale = loaded(), self.stores.stale()
        new = {
            entry.id: entry.text
            for entry in candidates.values()
            if entry.id in unseen and not files.states(entry.text, entry.imported_words)
        }
        if ids := called_for(new.items(), stale).ids:
            self.attempt(lambda: ids.intersection_update(self.given.claim(ids)))
            self.attempt(lambda: _count(route, [candidates[each] for each in ids]))
        return called_for((pair for pair in new.items() if pair[0] in ids), stale).text

    def attempt(self, note: Callable[[], object]) -> None:
        try:
            note()
        except (OSError, MemcuratorError) as error:
            self._report(error)

    def _limits(self) -> Limits:
        try:
            settings = hook_settings(self.home)
        except (MemcuratorError, OSError) as error:
            self._report(error)
            settings = DEFAULTS
        names = ("context_max_chars", "context_summary_chars", "context_summaries")
        return Limits(*(settings[name] for name in names), for_agent=True)

    def _count_start(self, briefs: "dict[Path, Brief]", context: Context) -> None:
        Activity(self.home).note_started(self.payload.agent, self.checkout.place, len(context.text))
        for folder, brief in briefs.items():
            note_delivered(folder, "start", context.ids & {item[1] for item in brief.items})
            note_delivered(folder, "file", brief.in_files)


def reply(event: str, text: str) -> dict[str, object]:
    if not text:
        return {}
    return {"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}}


def _count(route: str, entries: "list[Indexed]") -> None:
    for folder in {entry.folder for entry in entries}:
        note_delivered(folder, route, [entry.id for entry in entries if entry.folder == folder])
