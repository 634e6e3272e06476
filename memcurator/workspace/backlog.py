"""All of a project's unreviewed sessions as one review, the best ten lessons at a time."""

from itertools import filterfalse, islice

from memcurator.curation.decisions import Decisions
from memcurator.curation.known import Known
from memcurator.curation.recurrence import rank
from memcurator.errors import MemcuratorError
from memcurator.model.draft import SHORTLIST, Candidate, Draft
from memcurator.model.progress import Progress
from memcurator.workspace import sidecar
from memcurator.workspace.core import Workspace
from memcurator.workspace.drafts import Drafts
from memcurator.workspace.inbox import Inbox
from memcurator.workspace.sitting import Sitting, saved_path


def open_backlog(
    workspace: Workspace, progress: Progress, *, unassigned: bool = False
) -> tuple[Sitting, int]:
    """The review, and how many more lessons wait behind it.

    With `unassigned`, the queue is of the sessions that belong to no project, to be filed here.
    """
    name = "unassigned" if unassigned else "backlog"
    drafts, elsewhere = _gather(workspace, progress, unassigned)
    known = Known(workspace.memory())
    ours = [candidate for draft in drafts for candidate in known.settled.remaining(draft)]
    queue = [lesson for lesson in rank(ours, elsewhere, progress) if not lesson.weak]
    batch = list(islice(filterfalse(known.bars, queue), SHORTLIST))
    if not batch:
        where = "unassigned sessions" if unassigned else workspace.project.name
        raise MemcuratorError(f"No lesson is waiting in {where}.")

    saved = sidecar.load(workspace.home, saved_path(workspace, name), Decisions) or Decisions()
    shown = batch + [item.proposed for item in saved.items]
    keys = {key for lesson in shown for key in lesson.keys}
    behind = [draft for draft in drafts if any(keys.intersection(c.keys) for c in draft.candidates)]
    # A staged decision keeps its source, even if that session has been dismissed since.
    quoted = {each.session for lesson in shown for each in lesson.evidence}
    missing = sorted(quoted - {draft.session.key for draft in behind})
    behind += filter(None, map(Drafts(workspace.home).load, missing))
    sitting = Sitting(workspace, behind, queue=batch, key=name)
    if unassigned:
        sitting.elsewhere = f"From unassigned sessions, to be filed in {workspace.project.name}."
    return sitting, len(queue) - queue.index(batch[-1]) - 1


def _gather(
    workspace: Workspace, progress: Progress, unassigned: bool
) -> tuple[list[Draft], list[tuple[str, Candidate]]]:
    """The unreviewed drafts to queue, and the shortlists of every other project."""
    inbox = Inbox(workspace)
    inbox.index.catch_up()
    rows = inbox.all_rows(others=False)
    rows = [row for row in rows if row.unreviewed and row.session.kind == "interactive"]
    kept = Drafts(workspace.home)
    drafts: list[Draft] = []
    elsewhere: list[tuple[str, Candidate]] = []
    for done, row in enumerate(rows):
        progress(done, len(rows))
        draft = kept.load(row.session.key)
        if draft and (not row.place if unassigned else row.mine):
            drafts.append(draft)
        elif draft and row.place and not row.mine:
            elsewhere += [(row.place, each) for each in draft.candidates if not each.weak]
    return drafts, elsewhere
