"""The ways into a review: a transcript, a kept draft, an import, or all unreviewed sessions."""

from collections.abc import Callable, Sequence
from itertools import filterfalse, islice

from msgspec.structs import replace

from memcurator.errors import MemcuratorError
from memcurator.extraction.draft import updated
from memcurator.inbox.inbox import Inbox
from memcurator.inbox.lookup import MemoryLookup
from memcurator.inbox.settled import summary_due
from memcurator.model.draft import SHORTLIST, Candidate, Draft
from memcurator.model.progress import Progress
from memcurator.model.transcript import Transcript
from memcurator.review.open_review import OpenReview, Queue
from memcurator.review.recurrence import rank


class Reviews:
    def __init__(self, inbox: Inbox, look_up: Callable[[], MemoryLookup]) -> None:
        self._inbox, self._look_up = inbox, look_up

    def open_session(self, transcript: Transcript) -> OpenReview:
        """Review a transcript. Its draft is kept, so that the inbox can resume it."""
        inbox = self._inbox
        fresh = inbox.draft_by_rules(transcript)

        def in_place_of(saved: Draft | None) -> Draft:
            # What is piped in may be known from its file.
            path = fresh.session.path or (saved.session.path if saved else "")
            return updated(saved, replace(fresh, session=replace(fresh.session, path=path)))

        opened = self.open_draft(inbox.kept.update(transcript.session.key, in_place_of))
        opened.transcripts.at_hand[transcript.session.key] = transcript
        return opened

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
        memory = inbox.store.read()
        lookup = MemoryLookup(memory)
        best, behind = _best(drafts, elsewhere, lookup, progress)
        keys = {key for lesson in best for key in lesson.keys}
        quoted = [
            each for each in drafts if any(keys.intersection(c.keys) for c in each.candidates)
        ]
        # A session in which the model found no lesson, or none that is still open, has a summary.
        summarised = [
            draft
            for draft in drafts
            if draft.summary_by_model
            and summary_due(draft, memory)
            and all(each.weak or lookup.excludes(each) for each in lookup.settled.remaining(draft))
        ]
        if not (quoted or summarised):
            where = "unassigned sessions" if unassigned else inbox.project.name
            raise MemcuratorError(f"No lesson is waiting in {where}.")

        queue = Queue(name, best, lambda drafts, lookup: _best(drafts, elsewhere, lookup)[0])
        opened = OpenReview(inbox, self._look_up, quoted + summarised[:SHORTLIST], queue)
        if unassigned:
            opened.elsewhere = f"From unassigned sessions, to be filed in {inbox.project.name}."
        return opened, behind


def _best(
    drafts: Sequence[Draft],
    elsewhere: list[tuple[str, Candidate]],
    lookup: MemoryLookup,
    progress: Progress | None = None,
) -> tuple[list[Candidate], int]:
    """Ten lessons, with leads only where those run out, and how many more lessons there are."""
    ours = [candidate for draft in drafts for candidate in lookup.settled.remaining(draft)]
    queue = [lesson for lesson in rank(ours, elsewhere, progress) if not lesson.weak]
    queue.sort(key=lambda lesson: lesson.lead)
    best = list(islice(filterfalse(lookup.excludes, queue), SHORTLIST))
    rest = queue[queue.index(best[-1]) + 1 :] if best else []
    return best, sum(not lesson.lead for lesson in rest)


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
