"""Have a model draft sessions. The app, the commands and the background process all come here."""

import asyncio
from collections.abc import Iterator, Sequence
from functools import cache, partial
from typing import Any

from msgspec.structs import replace

from memcurator.errors import Blocked, Cancelled
from memcurator.extraction.assisted.answer import Answer, parse
from memcurator.extraction.assisted.digest import Chunk, Cleared, digest, unread
from memcurator.extraction.assisted.drafting import drafted
from memcurator.extraction.assisted.known import Known, shown_in
from memcurator.extraction.assisted.prompt import requests_for
from memcurator.extraction.assisted.quotes import verified
from memcurator.extraction.draft import blank_draft, is_long_enough, updated, without_forgotten
from memcurator.inbox.inbox import Inbox
from memcurator.inbox.knowledge import backtest_of, known_to, own_inbox, record_of, waiting_drafts
from memcurator.inbox.linking import linked
from memcurator.inbox.locate import transcript_of
from memcurator.inbox.record.readings import Readings
from memcurator.llm.job import cause_of
from memcurator.llm.protocol import ModelError
from memcurator.llm.task import Ask, Question, Task, Unit
from memcurator.model.draft import NEWEST, Draft
from memcurator.model.progress import Progress
from memcurator.model.transcript import Session, Transcript


class Drafting(Task[Draft]):
    doing, noun = "Drafting", "session"
    sends = "What was said in each session, pieces of its tool output, and all but personal rules."

    def __init__(
        self,
        inbox: Inbox,
        given: Sequence[Session | Transcript] | None = None,
        *,
        limit: int | None = NEWEST,
        again: bool = False,
        keep: bool = True,
        only_record: bool = False,
    ) -> None:
        """The `given` sessions, or else the newest that wait in a refreshed inbox.

        Only what a model has not read is sent, unless `again`. Without `keep`, nothing is saved.
        `only_record` reads the sessions that the record lacks, and leaves their drafts alone.
        """
        self._inbox, self._given, self._only_record = inbox, given, only_record
        self.again, self.keeps = again or only_record, keep and not only_record
        self.records = keep or only_record
        self._limit = limit if given is None else None

    def units(self, room: int, progress: Progress) -> Iterator["SessionDraft"]:
        find = unrecorded if self._only_record else undrafted
        waiting = find(self._inbox) if self._given is None else self._given
        total = min(self._limit or len(waiting), len(waiting))
        known = cache(known_to)
        sessions: list[Session] = []
        self.sessions, self.left = sessions, 0
        for at, each in enumerate(waiting):
            if len(sessions) == total:
                self.left = len(waiting) - at
                return
            progress(len(sessions), total)
            session = each if isinstance(each, Session) else each.session
            inbox = own_inbox(self._inbox, session)
            unit = SessionDraft(self, inbox, session, follows_another=bool(sessions))
            try:
                transcript = transcript_of(each) if isinstance(each, Session) else each
                if not unit.take(transcript, room, known(inbox).cleared):
                    continue
                unit.tell(known(inbox))
                sessions.append(unit.session)
            except (Blocked, Cancelled):
                raise
            except Exception as error:  # one strange file must not hold up the others
                unit.problem = cause_of(error, inbox.home)
            yield unit

    def finish(self) -> None:
        if self.keeps:
            self._inbox.catch_up()


class SessionDraft(Unit[Draft]):
    def __init__(
        self, task: Drafting, inbox: Inbox, session: Session, *, follows_another: bool
    ) -> None:
        """`inbox` is that of the session's own project."""
        self._task, self.inbox, self.session = task, inbox, session
        self._follows_another = follows_another
        self.name = session.citation

    def take(self, transcript: Transcript, room: int, cleared: Cleared) -> bool:
        """Says whether there is anything to send."""
        inbox = self.inbox
        if not is_long_enough(transcript, inbox.settings.min_messages):
            return False
        self._blank, self._by_rules = blank_draft(transcript), inbox.draft_by_rules(transcript)
        self.session, self._room = self._by_rules.session, room
        kept = None if self._task.again else inbox.kept.load(self.session.key)
        earlier = self._earlier = updated(kept, self._by_rules)
        rest = unread(transcript, earlier.read_to)
        summary = earlier.summary_by_model
        so_far = cleared(f"{summary.title}\n{summary.text}") if summary else ""
        self._so_far = so_far if len(rest.turns) < len(transcript.turns) else None
        self._chunks = [] if earlier.drafted else digest(rest, room, cleared)
        return bool(self._chunks)

    def tell(self, known: Known) -> None:
        """Send this with the session, in place of what was known before."""
        self._known = known
        requests = requests_for(self._chunks, known, self._room // 12, self._so_far)
        # Answers are cached by these, so none is paid for again because the project has moved on.
        bare = requests_for(self._chunks, Known(), 0, self._so_far)
        self.questions = [
            Question(
                request,
                partial(self._read, chunk),
                key,
                partial(self._is_final, chunk),
                noted={"shown": shown_in(request.content)},
            )
            for chunk, request, key in zip(self._chunks, requests, bare, strict=True)
        ]

    async def run(self, ask: Ask) -> Draft:
        if self._follows_another:  # the lessons just drafted are waiting too
            await asyncio.to_thread(lambda: self.tell(known_to(self.inbox)))
        answers = []
        try:
            for question in self.questions:
                answers.append(await ask(question))
        except ModelError as error:
            if (parts := len(self.questions)) > 1:
                error.args = (f"{error} (part {len(answers) + 1} of {parts})",)
            raise
        return await asyncio.to_thread(self._finished, answers, ask)

    def failed(self, cause: str) -> None:
        if self._task.keeps:
            self.inbox.kept.amend(self.session.key, lambda draft: replace(draft, failure=cause))

    def _read(self, chunk: Chunk, fields: dict[str, Any]) -> Answer | None:
        answer = parse(fields)
        if answer and self._task.records and _is_invented(answer, chunk):
            raise ModelError(
                "none of the model's quotes is in the session; try again, or use a more capable one"
            )
        return answer

    def _is_final(self, chunk: Chunk, answer: Answer) -> bool:
        return bool(answer.parts) and not _is_invented(answer, chunk)

    def _finished(self, answers: list[Answer], ask: Ask) -> Draft:
        blank, answered = self._blank, list(zip(self._chunks, answers, strict=True))
        blank = replace(
            blank, model=ask.model, tokens=ask.tokens, read_to=blank.ending, read_turns=blank.turns
        )
        draft = drafted(blank, answered, self._known, self._earlier)
        by_model = without_forgotten(draft, self.inbox.store.read())
        if self._task.records:
            record_of(self.inbox).add(by_model)
        return self._kept(by_model) if self._task.keeps else updated(by_model, self._by_rules)

    def _kept(self, by_model: Draft) -> Draft:
        kept, key = self.inbox.kept, self.session.key
        if any(trigger.stop for lesson in by_model.candidates for trigger in lesson.when):
            tempered = backtest_of(self.inbox).tempered
            lessons = (replace(it, when=tempered(it.when)) for it in by_model.candidates)
            by_model = replace(by_model, candidates=tuple(lessons))
        others = [each for each in waiting_drafts(self.inbox) if each.session.key != key]
        draft = updated(linked(by_model, others, kept), self._by_rules)

        def in_place_of(latest: Draft | None) -> Draft:
            if latest is None or (draft.session.path and latest.turns <= draft.turns):
                return draft
            # A rescan has found the session longer meanwhile, or knows the file of what was piped.
            by_rules = tuple(each for each in latest.candidates if each.origin == "rules")
            return updated(draft, replace(latest, candidates=by_rules))

        return kept.update(key, in_place_of) if draft.session.path or kept.load(key) else draft


def undrafted(inbox: Inbox) -> list[Session]:
    """The unreviewed sessions that a model has not read to their end, the newest first.

    Only this project's, even in an inbox that spans all: consent is given project by project.
    """
    return [row.session for row in inbox.own_rows() if row.awaits_model]


def unrecorded(inbox: Inbox) -> list[Session]:
    """The sessions that the record lacks, and that drafting would not read: the newest first."""
    passed = {key for reading in Readings(inbox.store).all() for key in reading.sessions}
    rows = (it for it in inbox.own_rows() if it.size and it.state != "dismissed")
    sessions = (row.session for row in rows if not row.awaits_model)
    return [each for each in sessions if each.kind == "interactive" and each.key not in passed]


def _is_invented(answer: Answer, chunk: Chunk) -> bool:
    """It makes claims, and nothing that it quotes was said."""
    claims = (*answer.lessons, *answer.reports)
    return bool(claims) and not any(verified(claim, chunk) for claim in claims)
