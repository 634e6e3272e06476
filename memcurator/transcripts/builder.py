"""Collects what a reader finds, and gives every format's turns the same guarantees."""

from collections import Counter
from collections.abc import Iterable
from typing import Any, Literal

from msgspec.structs import force_setattr, replace

from memcurator.loose_json import Json, stamp
from memcurator.model.draft import REQUEST_TAG
from memcurator.model.transcript import RecordedCall, Role, Session, Transcript, Turn, TurnKind
from memcurator.redact import redact
from memcurator.redact.personal import bare_home
from memcurator.tags import CONTEXT_TAG
from memcurator.text import fingerprint, one_line
from memcurator.transcripts import authorship, own_memory, tools
from memcurator.transcripts.excerpts import clean, excerpt
from memcurator.transcripts.titles import title_of

MESSAGE_CHARS = 200_000
LONG_ASIDE_CHARS = 20_000  # thoughts, plans, summaries and pastes
INJECTED_CHARS = 2_000
FAILURE_CHARS = 1_200
OUTPUT_CHARS = 450
TOOL_NAME_CHARS = 100
MAX_WARNINGS = 5
# Once a session holds this much text that is not conversation, the rest of it is cut to a stub.
ASIDE_BUDGET_CHARS = 24_000_000
STUB_CHARS = 90
REFUSED = "[refused by the user]"

# A first prompt with one of these is our own request to a model, or another memory tool's.
_PROGRAMS_REQUESTS = (f"<{REQUEST_TAG}", "<observed_from_primary_session>\n")
_QUESTION_TOOLS = {
    *("AskUserQuestion", "AskQuestion", "ask_user", "question"),
    *("request_user_input", "request_user_input_async"),
}
_PLAN_TOOLS = {"ExitPlanMode", "exit_plan_mode", "CreatePlan"}
_SUBAGENT_TOOLS = {"Task", "Agent", "task", "spawn_agent"}


class Builder:
    """One session. A reader names each record with `at`, then adds what the record holds."""

    def __init__(self, with_calls: bool) -> None:
        self.with_calls = with_calls
        self.cwd = self.branch = ""  # for the calls that follow
        self.turns: list[Turn] = []
        self.kind: Literal["interactive", "subagent", "headless"] = "interactive"
        self.by_program = False  # every prompt is a program's, as in another tool's observer
        self.lineage = ""  # the first session of a line of forks, where records have no ids
        self.first_reply = ""  # whole, where a reader splits it: saved sessions' ids rest on it
        self.warnings: list[str] = []
        self.unknown: Counter[str] = Counter()
        self._facts: dict[str, str] = {}
        self._dropped: set[int] = set()
        self._calls: dict[str, int] = {}
        self._anchor = ""
        self._time: object = None
        self._times: dict[int, object] = {}  # as the file gives them, by turn
        self._record_start = 0
        self._aside_room = ASIDE_BUDGET_CHARS
        self._prompted = False

    def about(self, **facts: str) -> None:
        """Fields of the Session. The first value given for each one stands."""
        for name, value in facts.items():
            if value and not self._facts.get(name):
                self._facts[name] = clean(value).replace("\n", " ").strip()

    def at(self, record_id: str = "", time: object = None) -> None:
        self._anchor, self._time, self._record_start = record_id, time, len(self.turns)

    def add(self, role: Role, text: str, kind: TurnKind = "") -> None:
        if (role != "injected" or kind) and CONTEXT_TAG in text:
            text, ours = own_memory.split(text)
            self.add("injected", "\n".join(ours))
        if role != "agent" and role != "human":
            is_long = kind or role == "thought"
            text = self._aside(text, LONG_ASIDE_CHARS if is_long else INJECTED_CHARS)
        elif len(text) > MESSAGE_CHARS:
            text = excerpt(text, MESSAGE_CHARS)
        if text := clean(text).strip():
            self._append(role, text, kind)

    def extend_reply(self, text: str) -> None:
        """Add to the agent's last words, if nothing has come since."""
        count = len(self.turns)
        self.add("agent", text)
        pair = self.turns[count - 1 :] if count else []
        if [(turn.role, turn.kind) for turn in pair] == [("agent", "")] * 2:
            joined = f"{pair[0].text}\n\n{pair[1].text}"
            if len(joined) < MESSAGE_CHARS:
                self.turns[-2:] = [replace(pair[0], text=joined)]

    def prompt(self, *texts: str, kind: TurnKind = "") -> bool:
        """Add the blocks of a user message. True if a human wrote any of it."""
        words, marked = [], kind
        for text in texts:
            if not self._prompted and any(mark in text for mark in _PROGRAMS_REQUESTS):
                self.by_program = True
            for part in authorship.split_prompt(text):
                if part.role == "human":
                    words.append(part.text)
                    marked = kind or part.kind
                else:
                    self.add(*part)
        if not words:
            return False
        self._prompted = True
        if self.kind == "subagent" and not kind:
            self.add("injected", "\n\n".join(words), "subagent")
            return False
        self.add("human", "\n\n".join(words), marked)
        return True

    def call(self, call_id: str, name: str, arguments: Any, in_full: Any = None) -> None:
        """`in_full` is for a format whose arguments have to be pieced together."""
        if name in _QUESTION_TOOLS:
            self.add("agent", tools.questions(Json(arguments)), "question")
        elif name in _PLAN_TOOLS:
            self.add("agent", Json(arguments)["plan"].text, "plan")
            arguments = None
        if not name.isidentifier() or not name.isascii():
            name = one_line(name[:TOOL_NAME_CHARS]) or "tool"
        argument, paths = tools.describe(arguments)
        self._calls[call_id] = len(self.turns)
        text = tools.headline(name, argument)
        shown = text + "".join(paths)
        if not (shown.isascii() and shown.isprintable()):
            text, paths = clean(text), tuple(map(clean, paths))
        kind: TurnKind = "subagent" if name in _SUBAGENT_TOOLS else ""
        self._append("tool", text, kind, name, paths)
        if self.with_calls:
            call = RecordedCall(arguments if in_full is None else in_full, self.cwd, self.branch)
            force_setattr(self.turns[-1], "call", call)

    def result(self, call_id: str, output: str, failed: bool | None = None) -> None:
        """Add a call's output to its turn. With no word on failure, the output is asked."""
        if call_id not in self._calls:
            self.call(call_id, "tool", None)
        turn = self.turns[self._calls.pop(call_id)]
        if CONTEXT_TAG in output:
            output = own_memory.split(output)[0]
        reason = None if failed is False else authorship.reason_for_refusal(output)
        if reason is not None:
            output, failed = REFUSED, True
        elif failed is None:
            failed = tools.reports_failure(output)
        if "memcurator" in turn.text and not failed and own_memory.is_our_call(turn.text):
            output = own_memory.LEFT_OUT
        shown = clean(self._aside(output, FAILURE_CHARS if failed else OUTPUT_CHARS))
        # Nobody else has seen the turn yet, and a copy for every call would show in the timings.
        force_setattr(turn, "text", f"{turn.text}\n{shown}".rstrip())
        if failed:
            force_setattr(turn, "failed", True)
        if failed and turn.call:
            turn.call.output = clean(excerpt(output, LONG_ASIDE_CHARS))
        if reason:
            self.prompt(reason, kind="rejection")

    def note_edit(self, path: str, added: str) -> None:
        """For a format that tells what the last call wrote only after it."""
        calls = (turn.call for turn in reversed(self.turns) if turn.call)
        if self.with_calls and (call := next(calls, None)) and isinstance(call.arguments, dict):
            call.arguments.setdefault("files", []).append({"path": path, "content": added})

    def refusal(self, call_id: str, reason: str = "") -> None:
        """The human refused a call, and perhaps said why."""
        self.result(call_id, REFUSED, True)
        if reason:
            self.prompt(reason, kind="rejection")

    def interruption(self, text: str = "Stopped by the user") -> None:
        """Marked once, though an event and a message may each tell of it."""
        if not self.turns or self.turns[-1].kind != "interruption":
            self.add("injected", text, "interruption")

    def answer(self, answers: Iterable[str]) -> None:
        self.add("human", "\n".join(filter(None, answers)), "answer")

    def stranger(self, speaker: str, text: str) -> None:
        """A message whose role the format is not known to have. It could be anyone's."""
        self.add("injected", text)
        note = f"a message has the unknown role {speaker[:30]!a}; it is not taken as the human's"
        if text and note not in self.warnings and len(self.warnings) < MAX_WARNINGS:
            self.warnings.append(note)

    def drop(self, positions: Iterable[int]) -> None:
        """Leave turns out of the result. Positions stay valid."""
        self._dropped.update(positions)

    def _append(
        self, role: Role, text: str, kind: TurnKind, tool: str = "", paths: tuple[str, ...] = ()
    ) -> None:
        position, anchor = len(self.turns), self._anchor
        if not anchor.isascii():
            anchor = fingerprint(anchor)
        if position > self._record_start and anchor:
            anchor = f"{anchor}.{position - self._record_start}"
        self._times[position] = self._time
        self.turns.append(Turn(position, role, text, anchor, kind, tool, False, paths))

    def _aside(self, text: str, limit: int) -> str:
        if self._aside_room <= 0:
            limit = STUB_CHARS
        if len(text) > limit:
            text = excerpt(text, limit)
        self._aside_room -= len(text)
        return text

    def finish(self, format_name: str, path: str) -> Transcript:
        turns = [turn for turn in self.turns if turn.index not in self._dropped]
        if self.by_program:
            self.kind = "headless"
            turns = [replace(t, role="injected") if t.role == "human" else t for t in turns]
        session = self._session(format_name, path, turns)
        _number(turns, self.lineage or session.id)
        session = _without_home(session, turns)
        if self._aside_room <= 0:
            self.warnings.append("the session is very long, so later tool output is cut short")
        return Transcript(session, tuple(turns), tuple(self.warnings))

    def _first_time(self, turns: Iterable[Turn]) -> str:
        return next(filter(None, (stamp(self._times[turn.index]) for turn in turns)), "")

    def _session(self, format_name: str, path: str, turns: list[Turn]) -> Session:
        ends = (self._first_time(turns), self._first_time(reversed(turns)))
        times = list(filter(None, ends))
        self.about(started=min(times, default=""))
        self._facts["updated"] = max(
            *(self._facts.get(name, "") for name in ("started", "updated")), *times
        )
        said = [turn for turn in turns if turn.role in ("human", "agent")] or turns
        # Only the opening goes into a derived id, so that it holds as the file grows.
        started = self._facts.get("started", "")
        opening = [turn.text for turn in said[: 1 if started else 2]]
        if self.first_reply and not started and [t.role for t in said[:2]] != ["human", "human"]:
            opening[1:] = [self.first_reply]
        self.about(id=fingerprint(started, *opening))
        given, branch = (self._facts.get(name, "") for name in ("title", "branch"))
        self._facts["branch"] = branch = branch and redact(branch)
        self._facts["title"] = title_of(given, turns, branch)
        return Session(format=format_name, path=path, kind=self.kind, **self._facts)


def _number(turns: list[Turn], lineage: str) -> None:
    """Close the gaps that dropped turns left, and anchor by content the turns that have no id."""
    repeats: Counter[str] = Counter()
    for index, turn in enumerate(turns):
        force_setattr(turn, "index", index)
        if not turn.anchor:
            words = turn.text.partition("\n")[0] if turn.role == "tool" else turn.text
            anchor = fingerprint(lineage, turn.role, words)
            earlier = repeats[anchor]
            repeats[anchor] += 1
            force_setattr(turn, "anchor", f"{anchor}.{earlier}" if earlier else anchor)


def _without_home(session: Session, turns: list[Turn]) -> Session:
    """Redaction takes a bare /Users/kim for a web route, not knowing that the session was Kim's."""
    clues = [f"{session.cwd}/"] if session.cwd else (turn.text for turn in turns)
    if not (bare := next(filter(None, map(bare_home, clues)), None)):
        return session
    for turn in turns:
        if bare.search(turn.text):
            force_setattr(turn, "text", bare.sub("~", turn.text))
    return replace(session, title=bare.sub("~", session.title))
