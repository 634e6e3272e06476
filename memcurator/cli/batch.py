"""The command that has a model draft all the sessions that wait."""

from typing import TYPE_CHECKING, get_args

import click

from memcurator.cli.common import (
    json_option,
    open_curator,
    print_json,
    project_option,
    remark,
    say,
)
from memcurator.cli.models import RequestBar, dry_run_option, required_model
from memcurator.cli.sessions import progress_bar
from memcurator.config import Provider
from memcurator.errors import MemcuratorError
from memcurator.model.draft import NEWEST
from memcurator.text import count, one_line, shorten

if TYPE_CHECKING:
    from memcurator.inbox.batch import Batch, Result
    from memcurator.model.draft import Draft
    from memcurator.model.transcript import Session


@click.command()
@click.option(
    "--llm",
    type=click.Choice(get_args(Provider)),
    help="Send redacted digests to this model. Default: the llm setting, or the app's choice.",
)
@click.option(
    "--limit",
    type=click.IntRange(min=1),
    default=NEWEST,
    show_default=True,
    metavar="N",
    help="How many sessions to draft.",
)
@dry_run_option
@project_option
@json_option
def draft(llm: Provider | None, limit: int, dry_run: bool, as_json: bool) -> None:
    """Have a model draft the waiting sessions, the newest first. No entry is stored.

    Each draft is kept as soon as it is answered, so a run that was stopped can be resumed.

    \b
    Example:
      memcurator draft --llm claude-code --limit 3
    """
    from memcurator.inbox.batch import plan

    curator = open_curator(llm=llm)
    provider, inbox = required_model(curator, dry_run), curator.inbox()
    with progress_bar() as progress:
        inbox.refresh(progress)
    batch = plan(inbox, provider, limit)
    for result in batch.results:
        remark(_result_line(result))
    if batch.sessions:
        verb = "would draft" if dry_run else "will draft"
        remark(f"{batch.client.label} {verb} {batch.cost}. {batch.client.notice}")
    elif not batch.results:
        remark(f"No session of {curator.project.name} is waiting for a model.")
    if batch.left:
        remark(f"That leaves {count(batch.left, 'older session')} for another run, or --limit.")
    if dry_run:
        _print_plan(batch, as_json)
    else:
        _run(batch, as_json)


def _print_plan(batch: "Batch", as_json: bool) -> None:
    if as_json:
        planned = [_result_json(each) | {"requests": bodies} for each, bodies in batch.bodies()]
        print_json(
            [_result_json(each.session, error=each.error) for each in batch.results] + planned
        )
    elif batch.sessions:
        say(batch.preview())
    remark("Nothing was sent.")


def _run(batch: "Batch", as_json: bool) -> None:
    """What was done is printed however the run ends."""
    import asyncio

    bar, stopped = RequestBar("Drafting"), ""

    def show(result: "Result") -> None:
        bar.clear()
        (remark if as_json or result.error else say)(_result_line(result))

    try:
        asyncio.run(batch.run(show, bar.draw))
    except (MemcuratorError, KeyboardInterrupt) as error:
        stopped = one_line(str(error)) or "interrupted"
        raise
    finally:
        bar.clear()
        _print_outcome(batch, stopped, as_json)
    if failed := sum(bool(result.error) for result in batch.results):
        raise MemcuratorError(f"{count(failed, 'session')} could not be drafted")


def _print_outcome(batch: "Batch", stopped: str, as_json: bool) -> None:
    drafts = [result.draft for result in batch.results if result.draft]
    if as_json:
        rows = [_result_json(each.session, each.draft, each.error) for each in batch.results]
        print_json(rows + [_result_json(each, error=stopped) for each in batch.unfinished[:1]])
    if stopped:
        done = f"{len(drafts)} of {count(len(batch.sessions), 'session')}"
        remark(f"Stopped with {done} drafted and kept. `memcurator draft` goes on from there.")
    elif drafts:
        lessons = count(sum(map(_lessons, drafts)), "lesson")
        tokens = sum(each.tokens for each in drafts)
        used = f", for {count(tokens, 'token')}" if tokens else ""
        remark(f"{lessons} from {count(len(drafts), 'session')}{used}. `memcurator` reviews them.")


def _lessons(draft: "Draft") -> int:
    return sum(not candidate.weak for candidate in draft.candidates)


def _result_line(result: "Result") -> str:
    draft, name = result.draft, f"{result.session.id[:13]:<13}"
    if draft is None:
        return f"{name}  failed: {result.error}"
    title = draft.summary.title if draft.summary else draft.session.title
    notes = "".join(f"\n{'':<13}  warning: {warning}" for warning in draft.warnings)
    return f"{name}  {count(_lessons(draft), 'lesson'):<10}  {shorten(title, 60)}{notes}"


def _result_json(
    session: "Session", draft: "Draft | None" = None, error: str = ""
) -> dict[str, object]:
    return {
        "session_id": session.id,
        "title": draft.summary.title if draft and draft.summary else session.title,
        "candidates": _lessons(draft) if draft else 0,
        "tokens": draft.tokens if draft else 0,
        "error": error or None,
    }
