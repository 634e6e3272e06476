"""What the commands that ask a model share: their options, the choice of model, and the run."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from memcurator.cli.common import print_json, remark, say, status_line
from memcurator.config import Provider
from memcurator.curator import Curator
from memcurator.errors import MemcuratorError
from memcurator.llm.consent import HOW_TO_GET_A_MODEL
from memcurator.text import count, one_line

if TYPE_CHECKING:  # `extract` imports this, and mostly asks no model
    from memcurator.llm.job import Job, Outcome
    from memcurator.llm.task import Result, Task


def run_task(
    curator: Curator,
    task: "Task[Result]",
    llm: Provider | None,
    dry_run: bool,
    as_json: bool,
    *,
    field: str,
    show: Callable[[list["Result"]], None],
) -> None:
    """All of a command that asks a model. `llm` is the flag, which `curator` was opened with too.

    `show` prints the results, also of a run that failed in part or was stopped. `field` is what
    its JSON calls them: a dry run prints that empty, beside `requests`.
    """
    job = planned(curator, task, llm, dry_run)
    if not dry_run:
        run(job, lambda stopped: show(job.results))
    else:
        print_plan(job, {field: [], "requests": job.bodies()} if as_json else None)


def planned(
    curator: Curator, task: "Task[Result]", llm: Provider | None, dry_run: bool
) -> "Job[Result]":
    """Says what it will cost, and who pays."""
    job = curator.job(task, _model(curator, task, llm, dry_run))
    remark(*job.failures)
    if job.units:
        verb = "would read" if dry_run else "will read"
        remark(f"{job.client.label} {verb} {job.cost}. {job.notice}")
    if job.units and task.sends_code:
        remark(f"This sends source code. {task.sends}")
    return job


def print_plan(job: "Job[Any]", as_json: object) -> None:
    if as_json is not None:
        print_json(as_json)
    elif job.units:
        say(job.preview())
    remark("Nothing was sent.")


def run(
    job: "Job[Result]",
    at_end: Callable[[str], None],
    each: Callable[["Result"], None] = lambda result: None,
) -> None:
    """`at_end` is called however the run ends, with what stopped it if anything did."""
    import asyncio

    stopped = ""

    def progress(done: int, total: int) -> None:
        status_line(f"{job.task.doing} (Ctrl-C stops): {job.done} done", done, total)

    def report(words: str) -> None:
        status_line()
        remark(words)

    def ended(outcome: "Outcome[Result]") -> None:
        status_line()
        if outcome.error:
            remark(outcome.failure)
        elif outcome.result is not None:
            each(outcome.result)

    try:
        asyncio.run(job.run(ended, progress, report))
    except (MemcuratorError, KeyboardInterrupt) as error:
        stopped = one_line(str(error)) or "interrupted"
        raise
    finally:
        status_line()
        at_end(stopped)
        if stopped:
            remark(f"Stopped with {job.done} done and kept. The same command goes on from there.")
    if failed := sum(outcome.unit.size for outcome in job.outcomes if outcome.error):
        raise MemcuratorError(f"{job.task.doing.lower()} failed for {count(failed, job.task.noun)}")


def _model(curator: Curator, task: "Task[Any]", llm: Provider | None, dry_run: bool) -> Provider:
    consent = curator.consent()
    chosen = consent.chosen
    if chosen != "none" and (llm or dry_run or not task.sends_code):
        return chosen
    offered = consent.offered() if chosen == "none" else [chosen]
    if dry_run:
        return offered[0] if offered else "gemini"
    flags = " or ".join(f"--llm {provider}" for provider in offered)
    how = f"pass {flags}" if offered else f"{HOW_TO_GET_A_MODEL}, and name it with --llm"
    why = "this sends source code, which no setting covers"
    raise MemcuratorError(f"{why if task.sends_code else 'no model is chosen'}; {how}")
