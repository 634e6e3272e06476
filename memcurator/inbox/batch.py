"""Have a model draft sessions: the plan and its cost first, then one draft after another.

The inbox, a review, `memcurator draft` and the background process all draft through here.
Planning reads transcripts, so a screen does it in a thread. It sends nothing.
"""

import asyncio
from collections.abc import Callable, Iterable

from msgspec import Struct
from msgspec.structs import replace

from memcurator import log
from memcurator.config import Provider
from memcurator.errors import Blocked, Cancelled, MemcuratorError
from memcurator.extraction.assisted.known import Known
from memcurator.extraction.assisted.merging import combine
from memcurator.extraction.draft import is_long_enough, updated
from memcurator.inbox.assistant import Assistant, Report, client_for
from memcurator.inbox.inbox import Inbox
from memcurator.inbox.knowledge import known_to, own_inbox, waiting_drafts
from memcurator.inbox.linking import linked
from memcurator.inbox.locate import transcript_of
from memcurator.llm.protocol import NotSetUp, RateLimited
from memcurator.model.draft import NEWEST, Draft
from memcurator.model.progress import Progress
from memcurator.model.transcript import Session, Transcript
from memcurator.redact import redact
from memcurator.text import count, one_line


class Result(Struct, frozen=True):
    """What became of one session."""

    session: Session
    draft: Draft | None = None  # as it is now kept
    error: str = ""


class _Job(Struct, frozen=True):
    inbox: Inbox  # of the session's own project
    by_rules: Draft
    assistant: Assistant


class Batch:
    def __init__(self, inbox: Inbox, provider: Provider) -> None:
        self._inbox, self._provider = inbox, provider
        self._jobs: list[_Job] = []
        self._known: dict[str, Known] = {}  # by project, as the plan found it
        self.client = client_for(provider, inbox.settings)
        self.results: list[Result] = []  # so far; an unreadable session is here from the start
        self.left = 0  # how many more sessions wait than the limit let in

    def add(self, transcript: Transcript, *, again: bool = False) -> None:
        """Plan a session, unless it is too short or drafted already. `again` sends all of it."""
        if not is_long_enough(transcript, self._inbox.settings.min_messages):
            return
        inbox = own_inbox(self._inbox, transcript.session)
        by_rules = inbox.draft_by_rules(transcript)
        kept = updated(inbox.kept.load(transcript.session.key), by_rules)
        if kept.drafted and not again:
            return
        if inbox.project.id not in self._known:
            self._known[inbox.project.id] = known_to(inbox)
        known, earlier = self._known[inbox.project.id], None if again else kept
        assistant = Assistant(
            inbox.store, inbox.settings, transcript, self._provider, known, earlier
        )
        self._jobs.append(_Job(inbox, by_rules, assistant))

    @property
    def sessions(self) -> list[Session]:
        return [job.by_rules.session for job in self._jobs]

    @property
    def unseen(self) -> int:
        """How many of them the model's vendor has not seen already, through its own agent."""
        return sum(each.format not in self.client.seen_formats for each in self.sessions)

    @property
    def requests(self) -> int:
        return sum(job.assistant.requests for job in self._jobs)

    @property
    def tokens(self) -> int:
        """An estimate, to two figures. An agent adds a prompt of its own to each request."""
        return int(float(f"{sum(job.assistant.tokens for job in self._jobs):.2g}"))

    @property
    def cost(self) -> str:
        """`3 sessions in 4 requests, about 52,000 tokens`."""
        sessions = count(len(self._jobs), "session")
        if not self.requests:
            return f"{sessions} from earlier answers, with no request"
        return f"{sessions} in {count(self.requests, 'request')}, about {self.tokens:,} tokens"

    @property
    def unfinished(self) -> list[Session]:
        done = {result.session.key for result in self.results}
        return [session for session in self.sessions if session.key not in done]

    def bodies(self) -> list[tuple[Session, list[object]]]:
        """Each session's requests, as they would go out."""
        return [(job.by_rules.session, job.assistant.bodies()) for job in self._jobs]

    def preview(self) -> str:
        """The requests as they stand. Each also carries the lessons answered before its turn."""
        return "\n\n".join(
            f"=== {job.by_rules.session.citation}\n\n{job.assistant.preview()}"
            for job in self._jobs
        )

    async def run(
        self,
        on_result: Callable[[Result], None] = lambda result: None,
        progress: Progress = lambda done, total: None,
        report: Report | None = None,
    ) -> list[Result]:
        """Draft each session, and save it before `on_result` hears of it.

        `progress` counts requests. To stop, cancel the task or raise Cancelled from a callback.
        RateLimited, NotSetUp and Blocked end the run too, as the rest would fail alike. Any other
        failure is only that session's result. However it ends, `results` holds what was done.
        """
        costs = [job.assistant.requests for job in self._jobs]
        done, total = 0, sum(costs)

        def advance() -> None:
            nonlocal done
            progress(min(done := done + 1, total), total)

        try:
            for at, job in enumerate(self._jobs):
                progress(done := sum(costs[:at]), total)
                self.results.append(await self._attempt(job, report, advance))
                on_result(self.results[-1])
        finally:
            self._inbox.catch_up()
        return self.results

    async def _attempt(
        self, job: _Job, report: Report | None, on_answer: Callable[[], None]
    ) -> Result:
        session = job.by_rules.session
        try:
            if job is not self._jobs[0]:  # the lessons just drafted are waiting too
                await asyncio.to_thread(lambda: job.assistant.tell(known_to(job.inbox)))
            by_model = await job.assistant.run(report, on_answer)
            return Result(session, await asyncio.to_thread(_keep, job, by_model))
        except (RateLimited, NotSetUp, Blocked, Cancelled):
            raise
        except Exception as error:
            return _failure(self._inbox, session, error)


def plan(
    inbox: Inbox,
    provider: Provider,
    limit: int | None = NEWEST,
    progress: Progress = lambda done, total: None,
) -> Batch:
    """For the newest sessions that wait for a model. The inbox should have been refreshed."""
    batch, sessions = Batch(inbox, provider), undrafted(inbox)
    total = min(limit or len(sessions), len(sessions))
    for at, session in enumerate(sessions):
        if len(batch.sessions) == total:
            batch.left = len(sessions) - at
            break
        progress(len(batch.sessions), total)
        try:
            batch.add(transcript_of(session))
        except Blocked:
            raise
        except Exception as error:
            batch.results.append(_failure(inbox, session, error))
    return batch


def plan_for(
    inbox: Inbox, provider: Provider, transcripts: Iterable[Transcript], *, again: bool = False
) -> Batch:
    """For these sessions, whatever their state and their project."""
    batch = Batch(inbox, provider)
    for transcript in transcripts:
        batch.add(transcript, again=again)
    return batch


def undrafted(inbox: Inbox) -> list[Session]:
    """The unreviewed sessions that a model has not read to their end, the newest first.

    Only this project's, even in an inbox that spans all: consent is given project by project.
    """
    rows = (row for row in inbox.all_rows(others=False) if row.mine and row.unreviewed and row.size)
    keys = (row.session.key for row in rows if row.session.kind == "interactive")
    drafts = filter(None, map(inbox.kept.load, keys))
    # A session under min_messages has no summary.
    return [draft.session for draft in drafts if draft.summary and not draft.drafted]


def _keep(job: _Job, by_model: Draft) -> Draft:
    kept, key = job.inbox.kept, by_model.session.key
    others = [each for each in waiting_drafts(job.inbox) if each.session.key != key]
    draft = combine(job.by_rules, linked(by_model, others, kept))

    def in_place_of(latest: Draft | None) -> Draft:
        if latest is None or (draft.session.path and latest.turns <= draft.turns):
            return draft
        # A rescan has found the session longer meanwhile, or knows the file of what was piped in.
        by_rules = tuple(each for each in latest.candidates if each.origin == "rules")
        return updated(draft, replace(latest, candidates=by_rules))

    return kept.update(key, in_place_of) if draft.session.path or kept.load(key) else draft


def _failure(inbox: Inbox, session: Session, error: Exception) -> Result:
    if isinstance(error, MemcuratorError):
        return Result(session, error=redact(one_line(str(error))))
    where = log.record_crash(inbox.home, "drafting", error)
    return Result(session, error=redact(f"it could not be drafted; see {where}"))
