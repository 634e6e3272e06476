"""The command palette offers whatever the current screen's keys do."""

from functools import partial

from textual.command import DiscoveryHit, Hit, Hits, Provider
from textual.types import IgnoreReturnCallbackType

from memcurator.tui import keys
from memcurator.tui.keyed import Keyed
from memcurator.tui.text import KEY, line


class Actions(Provider):
    def _actions(self) -> list[tuple[str, str, IgnoreReturnCallbackType]]:
        screen = self.screen
        if not isinstance(screen, Keyed):
            return []
        return [
            (key.help, screen.key_for(key.action), partial(screen.action_perform, key.action))
            for key in screen.KEYS
            if key not in keys.MOVING and key.action != "palette"
        ]

    async def discover(self) -> Hits:
        for text, key, run in self._actions():
            yield DiscoveryHit(line((f"{key:<8}", KEY), text), run, text)

    async def search(self, query: str) -> Hits:
        matcher = self.matcher(query)
        for text, key, run in self._actions():
            if score := matcher.match(text):
                yield Hit(score, line((f"{key:<8}", KEY), text), run, text)
