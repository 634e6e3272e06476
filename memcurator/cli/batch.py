"""The command that has a model draft all the sessions that wait."""

from typing import cast

import click

from memcurator.cli.common import command, open_curator, print_json, refreshed, remark, say
from memcurator.cli.models import planned, print_plan, run
from memcurator.cli.options import dry_run_option, llm_option
from memcurator.config import Provider
from memcurator.inbox.drafting import Drafting, SessionDraft
from memcurator.llm.job import Job
from memcurator.llm.task import Unit
from memcurator.model.draft import NEWEST, Draft
from memcurator.text import count, shorten


@command
@llm_option
@click.option(
    "--limit",
    type=click.IntRange(min=1),
    default=NEWEST,
    show_default=True,
    metavar="N",
    help="How many sessions to draft.",
)
@dry_run_option
def draft(llm: Provider | None, limit: int, dry_run: bool, as_json: bool) -> None:
    """Have a model draft the waiting sessions, the newest first. No entry is stored.

    Each draft is kept as soon as it is answered, so a run that was stopped can be resumed.

    $ memcurator draft --llm claude-code --limit 3
    """
    curator = open_curator(llm=llm)
    job = planned(curator, Drafting(refreshed(curator.inbox()), limit=limit), llm, dry_run)
    if not (job.units or job.outcomes):
        remark(f"No session of {curator.project.name} is waiting for a model.")
    if job.task.left:
        remark(f"That leaves {count(job.task.left, 'older session')} for another run, or --limit.")
    if dry_run:
        rows = [_as_json(each.unit, error=each.error) for each in job.outcomes]
        rows += [_as_json(unit) | {"requests": job.bodies(unit)} for unit in job.units]
        print_plan(job, rows if as_json else None)
    else:
        show = remark if as_json else say
        run(job, lambda stopped: _sum_up(job, stopped, as_json), lambda each: show(_line(each)))


def _sum_up(job: Job[Draft], stopped: str, as_json: bool) -> None:
    if as_json:
        rows = [_as_json(each.unit, each.result, each.error) for each in job.outcomes]
        print_json(rows + [_as_json(each, error=stopped) for each in job.unfinished[:1]])
    if (drafts := job.results) and not stopped:
        lessons = count(sum(map(_lessons, drafts)), "lesson")
        tokens = sum(each.tokens for each in job.outcomes)
        used = f", for {count(tokens, 'token')}" if tokens else ""
        remark(f"{lessons} from {count(len(drafts), 'session')}{used}. `memcurator` reviews them.")


def _lessons(draft: Draft) -> int:
    return sum(not candidate.weak for candidate in draft.candidates)


def _line(draft: Draft) -> str:
    title = shorten(draft.summary.title if draft.summary else draft.session.title, 60)
    notes = "".join(f"\n{'':<13}  warning: {warning}" for warning in draft.warnings)
    return f"{draft.session.id[:13]:<13}  {count(_lessons(draft), 'lesson'):<10}  {title}{notes}"


def _as_json(unit: Unit[Draft], draft: Draft | None = None, error: str = "") -> dict[str, object]:
    session = cast(SessionDraft, unit).session
    return {
        "session_id": session.id,
        "title": draft.summary.title if draft and draft.summary else session.title,
        "candidates": _lessons(draft) if draft else 0,
        "tokens": draft.tokens if draft else 0,
        "error": error or None,
    }
