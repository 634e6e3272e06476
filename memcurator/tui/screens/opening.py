"""Ways into a review that take a while, and so show their progress and can be cancelled."""

from functools import partial

from memcurator.model.progress import Progress
from memcurator.model.transcript import Session
from memcurator.text import count, one_line
from memcurator.transcripts import SeveralSessions
from memcurator.tui.dialogs.simple import Picker
from memcurator.tui.keyed import Keyed
from memcurator.tui.text import day
from memcurator.workspace import Workspace, backlog
from memcurator.workspace.locate import load_transcript
from memcurator.workspace.sitting import Sitting, open_draft, open_session

OPENING = "Opening"


async def open_file(screen: Keyed, name: str, session_id: str = "") -> None:
    app = screen.curator

    def read(progress: Progress) -> Sitting | list[Session]:
        try:
            transcript = load_transcript(app.workspace, name, session_id, progress)
        except SeveralSessions as several:
            return list(several.sessions)
        return open_session(app.workspace, transcript)

    async def show(found: Sitting | list[Session]) -> None:
        if isinstance(found, Sitting):
            await app.review(found)
        else:
            await pick_session(screen, found)

    await screen.wait_for(OPENING, read, show)


async def open_kept(screen: Keyed, workspace: Workspace, key: str) -> None:
    """At once, so that keys can be typed ahead, unless a matching model must be loaded first."""
    if workspace.settings.semantic:
        await screen.wait_for(OPENING, lambda _: open_draft(workspace, key), screen.curator.review)
    else:
        await screen.curator.review(open_draft(workspace, key))


async def pick_session(screen: Keyed, sessions: list[Session]) -> None:
    choices = {
        f"{day(each.updated):<12} {one_line(each.title)}  ({each.id})": each for each in sessions
    }
    title = f"This file holds {len(sessions)} conversations"
    picker = Picker(title, choices, lambda session: open_file(screen, session.path, session.id))
    await screen.app.push_screen(picker)


async def open_backlog(screen: Keyed, workspace: Workspace, *, unassigned: bool) -> None:
    async def show(found: tuple[Sitting, int]) -> None:
        sitting, behind = found
        rest = f" {count(behind, 'more lesson')} can wait." if behind else ""
        await screen.curator.review(sitting, f"The best of your unreviewed sessions.{rest}")

    await screen.wait_for(
        OPENING, partial(backlog.open_backlog, workspace, unassigned=unassigned), show
    )
