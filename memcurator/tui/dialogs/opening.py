"""Ways into a review. Those that take a while show their progress, and can be cancelled."""

from memcurator.curator import Curator
from memcurator.inbox import piles
from memcurator.inbox.locate import load_transcript
from memcurator.model.progress import Progress
from memcurator.model.transcript import Session
from memcurator.review.review import Pile
from memcurator.text import one_line
from memcurator.transcripts import SeveralSessions
from memcurator.tui.dialogs.base import wait_for
from memcurator.tui.dialogs.simple import Picker
from memcurator.tui.keyed import Keyed
from memcurator.tui.shell import shell_of
from memcurator.tui.text import day

OPENING = "Opening"


async def open_pile(screen: Keyed, owner: Curator, pile: Pile) -> None:
    """At once, so that keys can be typed ahead, unless a matching model must be loaded first."""
    shell = shell_of(screen)
    if owner.settings.semantic:
        await wait_for(
            screen, OPENING, lambda _: owner.review(pile), lambda it: shell.review(owner, it)
        )
    else:
        await shell.review(owner, owner.review(pile))


async def open_best(screen: Keyed, owner: Curator, *, unassigned: bool = False) -> None:
    def gather(progress: Progress) -> Pile:
        return owner.best(progress, unassigned=unassigned)

    await wait_for(screen, OPENING, gather, lambda pile: open_pile(screen, owner, pile))


async def open_file(screen: Keyed, name: str, session_id: str = "") -> None:
    inbox = screen.curator.inbox()

    def read(progress: Progress) -> Pile | list[Session]:
        try:
            return piles.of_transcript(inbox, load_transcript(inbox, name, session_id, progress))
        except SeveralSessions as several:
            return list(several.sessions)

    async def show(found: Pile | list[Session]) -> None:
        if isinstance(found, Pile):
            await open_pile(screen, screen.curator, found)
        else:
            await pick_session(screen, found)

    await wait_for(screen, OPENING, read, show)


async def pick_session(screen: Keyed, sessions: list[Session]) -> None:
    choices = {
        f"{day(each.updated):<12} {one_line(each.title)}  ({each.id})": each for each in sessions
    }
    title = f"This file holds {len(sessions)} conversations"
    picker = Picker(title, choices, lambda session: open_file(screen, session.path, session.id))
    await screen.app.push_screen(picker)
