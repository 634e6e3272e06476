"""Commands that draft candidates and a summary from one transcript."""

from typing import TYPE_CHECKING

import click
from msgspec.structs import replace

from memcurator import log
from memcurator.cli.common import command, open_curator, picked, print_json, remark, say, warn
from memcurator.cli.models import print_plan
from memcurator.cli.options import dry_run_option, llm_option, session_option
from memcurator.cli.sessions import read_transcript
from memcurator.config import Provider
from memcurator.curator import Curator
from memcurator.errors import MemcuratorError
from memcurator.inbox.drafts import Drafts
from memcurator.inbox.locate import NoTranscript
from memcurator.inbox.offers import offers
from memcurator.model.changes import Summarize
from memcurator.model.draft import Candidate, Draft, Verdict
from memcurator.model.memory import Summary
from memcurator.model.transcript import Transcript
from memcurator.text import count, one_line, shorten

if TYPE_CHECKING:
    from memcurator.llm.job import Job

QUOTE_WIDTH = 160
TOO_SHORT = "the session is too short to send to a model (min_messages)"


@command
@click.argument("name", metavar="TRANSCRIPT", default="")
@session_option
@llm_option
@dry_run_option
@click.option("--all", "weak", is_flag=True, help="Include the weaker candidates.")
def extract(
    name: str, session_id: str, llm: Provider | None, dry_run: bool, weak: bool, as_json: bool
) -> None:
    """Print a session's lessons, or without a model its passages, best first. Nothing is stored.

    TRANSCRIPT is a path, - for stdin, a session id or its prefix, or `last`.

    $ memcurator extract last --llm gemini --dry-run
    """
    try:
        curator, transcript = _open(name, session_id, llm)
    except NoTranscript as gone:
        curator = open_curator()
        kept = Drafts(curator.store).load(gone.session.key)
        if kept is None or dry_run or llm not in (None, "none"):
            raise
        remark(f"This is the draft that was kept: {gone}.")
        _print_offers(curator, kept, weak, as_json)
        return
    if dry_run and curator.settings.llm != "none":
        _print_requests(curator, transcript, as_json)
        return
    draft = curator.inbox().draft_by_rules(transcript)
    try:
        draft = _assisted(curator, transcript, draft)
    except MemcuratorError as failure:
        _print_offers(curator, draft, weak, as_json, one_line(str(failure)))
        raise
    _print_offers(curator, draft, weak, as_json)
    if dry_run:
        remark("No model is used, so there is no request to show.")


@command
@click.argument("name", metavar="[TRANSCRIPT]", default="")
@session_option
@llm_option
@dry_run_option
@click.option("--approve", is_flag=True, help="Store the summary.")
def summarize(
    name: str, session_id: str, llm: Provider | None, dry_run: bool, approve: bool, as_json: bool
) -> None:
    """Draft a session's summary, and with --approve store it.

    With no model, it is assembled from the transcript's own sentences. It is stored in the
    project where the session was recorded.

    $ memcurator summarize --session-id 3f2a --llm gemini --approve
    """
    here, transcript = _open(name, session_id, llm)
    curator = _owner(here, transcript)
    if dry_run and curator.settings.llm != "none":
        _print_requests(curator, transcript, as_json)
        return
    draft = curator.inbox().draft_by_rules(transcript)
    notes: tuple[str, ...] = ()
    if draft.summary is None:
        least = count(max(curator.settings.min_messages, 1), "message")
        notes = (f"Not summarised: the session has fewer than {least} (min_messages).",)
    else:
        draft = _assisted(curator, transcript, draft)
        _require_models_summary(curator, draft)
    stored = False
    if approve and draft.summary and not dry_run:
        written = curator.store.apply([Summarize(draft.session, draft.summary)], "cli")
        stored = True
        where = "" if curator.project == here.project else f" in {curator.project.name}"
        outcome = f"Stored{where}." if written.change_set else f"It was stored{where} already."
        notes = (*written.notes, outcome)
    if as_json:
        print_json(_draft_json(draft) | {"approved": stored, "warnings": draft.warnings})
    else:
        _print_draft(draft, [])
    remark(*notes)


def _open(name: str, session_id: str, llm: Provider | None) -> tuple[Curator, Transcript]:
    """The curator and a transcript to learn from, with a remark if it is another project's."""
    curator = open_curator(llm=llm)
    transcript = read_transcript(curator, name, session_id)
    if elsewhere := curator.inbox().recorded_elsewhere(transcript.session):
        remark(elsewhere)
    return curator, transcript


def _owner(curator: Curator, transcript: Transcript) -> Curator:
    from memcurator.inbox.knowledge import own_inbox  # slow, and needless without a model

    return curator.at(own_inbox(curator.inbox(), transcript.session).checkout.root)


def _job(curator: Curator, transcript: Transcript, provider: Provider) -> "Job[Draft]":
    from memcurator.inbox.drafting import Drafting

    owner = _owner(curator, transcript)
    return owner.job(Drafting(owner.inbox(), [transcript], again=True, keep=False), provider)


def _assisted(curator: Curator, transcript: Transcript, draft: Draft) -> Draft:
    provider = curator.consent().unattended
    if provider == "none":
        return draft
    import asyncio

    job = _job(curator, transcript, provider)
    if not asyncio.run(job.run()):
        return replace(draft, warnings=(*draft.warnings, TOO_SHORT))
    [outcome] = job.outcomes
    if outcome.result is None:
        raise MemcuratorError(outcome.error)
    if outcome.tokens:
        remark(f"{job.client.name} used {count(outcome.tokens, 'token')}.")
    elif not job.requests:
        remark(f"{job.client.name} answered this before; nothing was sent.")
    return outcome.result


def _require_models_summary(curator: Curator, draft: Draft) -> None:
    """The assembled summary must not be stored in place of the one that was asked for."""
    if draft.model and draft.summary and draft.summary.author != draft.model:
        message = f"{draft.model} gave no summary; try again, or use another model or --llm none"
        log.record(curator.home, "model", message)
        raise MemcuratorError(message)


def _print_offers(
    curator: Curator, draft: Draft, weak: bool, as_json: bool, failure: str = ""
) -> None:
    shown = offers(curator.lookup(progress=True), draft, weak=weak)
    if as_json:
        candidates = [_candidate_json(*each) for each in shown]
        warnings = [*draft.warnings, *filter(None, [failure])]
        print_json({"candidates": candidates, **_draft_json(draft), "warnings": warnings})
    else:
        _print_draft(draft, shown)
    if not (shown or failure):
        remark(_nothing_to_show(draft, weak))


def _print_requests(curator: Curator, transcript: Transcript, as_json: bool) -> None:
    """With no model chosen, what Gemini would be sent: that is what the app would ask about."""
    chosen = curator.settings.llm
    job = _job(curator, transcript, "gemini" if chosen == "ask" else chosen)
    client = job.client
    cost = f"{client.label} would read {job.cost}. {job.notice}"
    remark(cost if job.units else next(iter(job.failures), TOO_SHORT))
    plan = {"destination": client.destination, "requests": job.bodies()}
    print_plan(job, plan if as_json else None)


def _nothing_to_show(draft: Draft, weak: bool) -> str:
    reviewed = any(not candidate.weak for candidate in draft.candidates)
    verdict = "Nothing new cleared the bar" if reviewed else "Nothing cleared the bar"
    if draft.model and not reviewed:
        verdict += f", says {draft.model}"
    has_more = not weak and any(candidate.weak for candidate in draft.candidates)
    return verdict + ("; --all lists what fell short." if has_more else ".")


def _draft_json(draft: Draft) -> dict[str, object]:
    summary = draft.summary
    return {
        "session_id": draft.session.id,
        "title": summary.title if summary else draft.session.title,
        "summary": summary.text if summary else None,
        "author": summary.author if summary else None,
        "model": draft.model or None,
        "tokens": draft.tokens,
    }


def _candidate_json(candidate: Candidate, verdict: Verdict) -> dict[str, object]:
    fields = ("text", "category", "topic", "why", "origin", "by", "files", "stated")
    marks = ("ready", "lead", "weak", "reword", "inferred")
    evidence = [picked(each, "turn", "quote", "role") for each in candidate.evidence]
    support = {"score": round(candidate.score, 3), "evidence": evidence}
    return picked(candidate, *fields, *marks) | support | picked(verdict, "relation", "matches")


def _print_draft(draft: Draft, shown: list[tuple[Candidate, Verdict]]) -> None:
    warn(*draft.warnings)
    for number, (candidate, verdict) in enumerate(shown, 1):
        marks = [name for name in ("weak", "inferred", "reword") if getattr(candidate, name)]
        writer = f"by {draft.model or 'a model'}" if candidate.by == "model" else "without a model"
        if candidate.lead:
            writer = "a passage found without a model, to put in your own words"
        text = f'"{candidate.text}"' if candidate.lead else candidate.text
        say(f"{number:>2}. {text}")
        say(f"    {'; '.join(filter(None, [candidate.topic, writer, candidate.why, *marks]))}")
        for each in candidate.evidence[:1]:
            quote = f': "{shorten(one_line(each.quote), QUOTE_WIDTH)}"'
            say(f"    turn {each.turn}, {each.role}{'' if candidate.lead else quote}")
        if candidate.stated:
            say(f"    already stated in {candidate.stated}")
        if candidate.overruled_by:
            say(f"    overruled by a later session: {candidate.overruled_by}")
        for match in verdict.matches[:1]:
            say(f"    {match.relation}: {match.text} [{match.id}]")
        say("")
    if draft.summary:
        say(f"{draft.summary.title}  [{_byline(draft.summary)}]\n{draft.summary.text}")


def _byline(summary: Summary) -> str:
    if summary.author == "assembled":
        return "assembled from the transcript, without a model"
    return f"drafted by {summary.author}"
