"""Ways into a review that take a while, and so show their progress and can be cancelled."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from memcurator.curator import Curator
from memcurator.inbox.locate import load_transcript
from memcurator.model.progress import Progress
from memcurator.model.transcript import Session
from memcurator.review.open_review import OpenReview
from memcurator.text import count, one_line
from memcurator.transcripts import SeveralSessions
from memcurator.tui.dialogs.base import wait_for
from memcurator.tui.dialogs.simple import Picker
from memcurator.tui.keyed import Keyed
from memcurator.tui.shell import shell_of
from memcurator.tui.text import day

OPENING = "Opening"


async def open_file(screen: Keyed, name: str, session_id: str = "") -> None:
    app = shell_of(screen)

    def read(progress: Progress) -> OpenReview | list[Session]:
        try:
            transcript = load_transcript(app.curator.inbox(), name, session_id, progress)
        except SeveralSessions as several:
            return list(several.sessions)
        return app.curator.reviews().open_session(transcript)

    async def show(found: OpenReview | list[Session]) -> None:
        if isinstance(found, OpenReview):
            await app.review(found)
        else:
            await pick_session(screen, found)

    await wait_for(screen, OPENING, read, show)


async def open_kept(screen: Keyed, curator: Curator, key: str) -> None:
    """At once, so that keys can be typed ahead, unless a matching model must be loaded first."""
    if curator.settings.semantic:
        await wait_for(
            screen, OPENING, lambda _: curator.reviews().open_kept(key), shell_of(screen).review
        )
    else:
        await shell_of(screen).review(curator.reviews().open_kept(key))


async def open_team_changes(screen: Keyed, curator: Curator, exports: Sequence[Path]) -> None:
    from memcurator.review.team_changes import team_draft

    def read(_: Progress) -> OpenReview:
        return curator.reviews().open_draft(team_draft(curator.places(), exports))

    await wait_for(screen, OPENING, read, shell_of(screen).review)


async def pick_session(screen: Keyed, sessions: list[Session]) -> None:
    choices = {
        f"{day(each.updated):<12} {one_line(each.title)}  ({each.id})": each for each in sessions
    }
    title = f"This file holds {len(sessions)} conversations"
    picker = Picker(title, choices, lambda session: open_file(screen, session.path, session.id))
    await screen.app.push_screen(picker)


async def open_backlog(screen: Keyed, curator: Curator, *, unassigned: bool) -> None:
    async def show(found: tuple[OpenReview, int]) -> None:
        opened, behind = found
        rest = f" {count(behind, 'more lesson')} can wait." if behind else ""
        await shell_of(screen).review(opened, f"The best of your unreviewed sessions.{rest}")

    await wait_for(
        screen, OPENING, partial(curator.reviews().open_backlog, unassigned=unassigned), show
    )
