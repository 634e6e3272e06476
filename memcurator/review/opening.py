"""The ways into a review: a transcript, a kept draft, an import, or all unreviewed sessions."""

from collections.abc import Callable
from itertools import filterfalse, islice

from msgspec.structs import replace

from memcurator import state
from memcurator.errors import MemcuratorError
from memcurator.inbox.inbox import Inbox
from memcurator.inbox.lookup import MemoryLookup
from memcurator.model.draft import SHORTLIST, Candidate, Draft
from memcurator.model.progress import Progress
from memcurator.model.transcript import Transcript
from memcurator.review.decisions import Decisions
from memcurator.review.open_review import OpenReview
from memcurator.review.recurrence import rank


class Reviews:
    def __init__(self, inbox: Inbox, look_up: Callable[[], MemoryLookup]) -> None:
        self._inbox, self._look_up = inbox, look_up

    def open_session(self, transcript: Transcript) -> OpenReview:
        """Review a transcript. Its draft is kept, so that the inbox can resume it."""
        from memcurator.extraction.draft import updated

        inbox = self._inbox
        fresh = inbox.draft_by_rules(transcript)
        saved = inbox.kept.load(transcript.session.key)
        if saved and not fresh.session.path:  # piped in, but known from its file
            fresh = replace(fresh, session=replace(fresh.session, path=saved.session.path))
        draft = updated(saved, fresh)
        inbox.kept.save(draft)
        return OpenReview(inbox, self._look_up, [draft], transcript=transcript)

    def open_kept(self, key: str) -> OpenReview:
        """Review a session from what was kept of it, whether or not its file still exists."""
        draft = self._inbox.kept.load(key)
        if draft is None:
            raise MemcuratorError("Nothing was kept of that session. Open its file by its path.")
        return self.open_draft(draft)

    def open_draft(self, draft: Draft) -> OpenReview:
        return OpenReview(self._inbox, self._look_up, [draft])

    def open_backlog(
        self, progress: Progress, *, unassigned: bool = False
    ) -> tuple[OpenReview, int]:
        """The best ten lessons of all unreviewed sessions, and how many more wait behind them.

        With `unassigned`, the queue is of the sessions that belong to no project, to be filed here.
        """
        inbox, name = self._inbox, "unassigned" if unassigned else "backlog"
        drafts, elsewhere = _gather(inbox, progress, unassigned)
        lookup = MemoryLookup(inbox.store.read())
        ours = [candidate for draft in drafts for candidate in lookup.settled.remaining(draft)]
        queue = [lesson for lesson in rank(ours, elsewhere, progress) if not lesson.weak]
        batch = list(islice(filterfalse(lookup.excludes, queue), SHORTLIST))
        if not batch:
            where = "unassigned sessions" if unassigned else inbox.project.name
            raise MemcuratorError(f"No lesson is waiting in {where}.")

        saved = state.load(inbox.saved_reviews.path(name), Decisions) or Decisions()
        shown = batch + [item.proposed for item in saved.items]
        keys = {key for lesson in shown for key in lesson.keys}
        behind = [
            each for each in drafts if any(keys.intersection(c.keys) for c in each.candidates)
        ]
        # A staged decision keeps its source, even if that session has been dismissed since.
        quoted = {each.session for lesson in shown for each in lesson.evidence}
        missing = sorted(quoted - {draft.session.key for draft in behind})
        behind += filter(None, map(inbox.kept.load, missing))
        opened = OpenReview(inbox, self._look_up, behind, queue=batch, key=name)
        if unassigned:
            opened.elsewhere = f"From unassigned sessions, to be filed in {inbox.project.name}."
        return opened, len(queue) - queue.index(batch[-1]) - 1


def _gather(
    inbox: Inbox, progress: Progress, unassigned: bool
) -> tuple[list[Draft], list[tuple[str, Candidate]]]:
    """The unreviewed drafts to queue, and the shortlists of every other project."""
    inbox.index.catch_up()
    rows = inbox.all_rows(others=False)
    rows = [row for row in rows if row.unreviewed and row.session.kind == "interactive"]
    drafts: list[Draft] = []
    elsewhere: list[tuple[str, Candidate]] = []
    for done, row in enumerate(rows):
        progress(done, len(rows))
        draft = inbox.kept.load(row.session.key)
        if draft and (not row.place if unassigned else row.mine):
            drafts.append(draft)
        elif draft and row.place and not row.mine:
            elsewhere += [(row.place, each) for each in draft.candidates if not each.weak]
    return drafts, elsewhere
