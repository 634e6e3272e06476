"""Claude Code's JSONL. These files are the largest and most common, so records are typed."""

import re
from collections.abc import Iterator
from typing import Any

from msgspec import Raw, Struct
from msgspec.json import decode

from memcurator.loose_json import Json, prose
from memcurator.transcripts.authorship import reason_for_refusal
from memcurator.transcripts.builder import OUTPUT_CHARS, Builder
from memcurator.transcripts.excerpts import PEM_KEY
from memcurator.transcripts.formats.anthropic_content import ContentBlock
from memcurator.transcripts.formats.branches import Branches
from memcurator.transcripts.records import UNDECODABLE, typed_records
from memcurator.transcripts.source import LENIENT, Source

# Several of these repeat the conversation's text. None adds to it.
BOOKKEEPING = {
    *("progress", "system", "file-history-snapshot", "last-prompt", "permission-mode", "mode"),
    *("pr-link", "tools-used", "atis-latch", "cost-state", "declined-call", "tag", "result"),
    *("agent-name", "agent-color", "agent-setting"),
}
TITLES = ("custom-title", "ai-title", "summary")  # best first

MAX_QUEUED = 20

_COMMAND = re.compile(r"/[\w:-]+(?:\s|$)")


class LazyBlock(ContentBlock):
    content: Raw = Raw(b"null")  # a tool's output, of which only the ends get decoded


class Message(Struct, gc=False):
    id: str = ""
    model: str = ""
    content: str | list[LazyBlock | str] | LazyBlock = ""


class Origin(Struct, gc=False):
    kind: str = "human"


class Outcome(Struct, gc=False):
    answers: Any = None
    annotations: Any = None


class Attachment(Struct, gc=False, rename="camel"):
    type: str = ""
    prompt: Any = None
    command_mode: str = "prompt"
    is_meta: bool = False
    origin: Origin | None = None


class Record(Struct, gc=False, rename="camel"):
    # In the order in which files give them, since msgspec looks for each from the one before.
    parent_uuid: str | None = None
    is_sidechain: bool = False
    cwd: str = ""
    session_id: str = ""
    git_branch: str = ""
    type: str = ""
    message: Message | None = None
    uuid: str = ""
    timestamp: str | float = ""
    tool_use_result: Outcome | str | list[Any] | None = None
    agent_id: str = ""
    is_meta: bool = False
    is_compact_summary: bool = False
    origin: Origin | None = None
    prompt_source: str = ""
    entrypoint: str = ""
    plan_content: str = ""
    user_feedback: str = ""
    attachment: Attachment | None = None
    operation: str = ""
    content: Any = None
    summary: str = ""
    custom_title: str = ""
    ai_title: str = ""
    leaf_uuid: str = ""


def read(source: Source) -> Iterator[Builder]:
    reader = _Reader(source)
    for record in typed_records(source, Record):
        if record.uuid:
            reader.branches.follow(record.uuid, record.parent_uuid)
        if record.type in ("assistant", "user") and record.message is not None:
            reader.add_message(record, record.message)
        elif record.type not in BOOKKEEPING:
            reader.add_other(record)
    yield reader.finish()


class _Reader:
    def __init__(self, source: Source) -> None:
        self.session = Builder(source.with_calls)
        self.branches = Branches(self.session)
        self.queue = _Queue(self.session)
        self.file_id = source.path.name.partition(".")[0] if source.path else ""
        self.session_ids: dict[str, None] = {}
        self.agent_id = self.git_branch = self.reply_id = ""
        self.has_main_thread = False
        self.titles: dict[str, str] = {}
        self.summaries: dict[str, str] = {}
        self.entrypoints: list[str] = []  # of each prompt

    def add_other(self, record: Record) -> None:
        kind = record.type
        if kind == "attachment":
            self._attachment(record, record.attachment or Attachment())
        elif kind == "queue-operation":
            self.session.at("", record.timestamp)
            self.queue.apply(record.operation, prose(record.content))
        elif kind == "summary":
            self.summaries[record.leaf_uuid] = record.summary
        elif kind in TITLES:
            self.titles[kind] = record.custom_title or record.ai_title
        elif not kind.startswith("api-"):  # these log the same messages again
            self.session.unknown[kind] += 1

    def add_message(self, record: Record, message: Message) -> None:
        if record.session_id not in self.session_ids or record.git_branch != self.git_branch:
            self.session_ids[record.session_id] = None
            self.git_branch = record.git_branch
            self.agent_id = self.agent_id or record.agent_id
            self.session.about(cwd=record.cwd)
        if not record.is_sidechain:
            self.has_main_thread = True
        session = self.session
        session.at(record.uuid, record.timestamp)
        content = message.content
        texts = []
        for part in content if isinstance(content, list) else [content]:
            block = LazyBlock(text=part) if isinstance(part, str) else part
            if block.type == "tool_use":
                session.cwd, session.branch = record.cwd, record.git_branch
                session.call(block.id, block.name, block.input)
            elif block.type == "tool_result":
                self._result(record, block)
            elif block.type == "thinking":
                session.add("thought", block.thinking)
            elif block.text and record.type == "assistant":
                self._agent_text(record, message, block.text)
            elif block.text:
                texts.append(block.text)
        if texts:
            self._user_text(record, texts)

    def _agent_text(self, record: Record, message: Message, text: str) -> None:
        if message.model == "<synthetic>":  # an error or a stock phrase, shown as a reply
            self.session.add("injected", text)
        elif record.is_sidechain and self.has_main_thread:
            self.session.add("injected", text, "subagent")
        elif message.id and message.id == self.reply_id and not self.branches.replayed:
            self.session.extend_reply(text)
        else:
            self.session.add("agent", text)
        self.reply_id = message.id

    def _result(self, record: Record, block: LazyBlock) -> None:
        # An error is read in full, since a refusal holds the human's words.
        output = _output(block.content, whole=bool(block.is_error))
        self.session.result(block.tool_use_id, output, bool(block.is_error))
        outcome = record.tool_use_result
        if block.is_error:
            if record.user_feedback and not reason_for_refusal(output):
                self.session.prompt(record.user_feedback, kind="rejection")
        elif isinstance(outcome, Outcome) and outcome.answers:
            notes = Json(outcome.annotations)
            self.session.answer(
                words.prose
                for question, answer in Json(outcome.answers).items()
                for words in (answer, notes[question]["notes"])
            )

    def _user_text(self, record: Record, texts: list[str]) -> None:
        text = "\n".join(texts)
        self.queue.delivered(text, mid_turn=False)
        if record.is_sidechain:
            self.session.add("injected", text, "subagent")
        elif record.is_compact_summary:
            self.session.add("injected", text, "compaction")
        elif record.plan_content:
            self.session.add("injected", text, "plan")
        elif record.is_meta or record.prompt_source == "system" or not _by_human(record.origin):
            self.session.add("injected", text)
        else:
            start = len(self.session.turns)
            suggested = record.prompt_source == "suggestion_accepted"  # chosen, not worded
            by_human = self.session.prompt(*texts, kind="answer" if suggested else "")
            if by_human or "<command-name>" in text:
                self.branches.fork(record.uuid, record.parent_uuid, start, by_human)
            if by_human:
                self.queue.end_turn()
                # A fork stamps its own entry point on the prompts that it copies.
                scripted = (record.prompt_source or record.entrypoint).startswith("sdk")
                self.entrypoints.append((record.entrypoint or "sdk-cli") if scripted else "")

    def _attachment(self, record: Record, attachment: Attachment) -> None:
        if attachment.type != "queued_command":
            return
        text = prose(attachment.prompt)
        self.queue.delivered(text, mid_turn=True)
        self.session.at(record.uuid, record.timestamp)
        typed = attachment.command_mode == "prompt" and _by_human(attachment.origin)
        if typed and not (attachment.is_meta or record.is_sidechain):
            self.session.prompt(text)
        else:
            self.session.add("injected", text)

    def finish(self) -> Builder:
        session = self.session
        self.branches.drop_abandoned()
        # A resumed file can open with records, and summaries, of the sessions before it.
        ids = [self.file_id] if self.file_id in self.session_ids else self.session_ids
        session_id = next(filter(None, ids), "")
        for leaf, summary in self.summaries.items():
            if not leaf or leaf in self.branches:
                self.titles["summary"] = summary
        if self.session_ids and not self.has_main_thread:
            session.kind = "subagent"
            session_id = self.agent_id and f"agent-{self.agent_id}"
        elif self._is_headless():
            session.kind = "headless"
        if self._is_observer():
            session.by_program = True
        session.about(id=session_id, branch=self.git_branch)
        for kind in TITLES:
            session.about(title=self.titles.get(kind, ""))
        return session

    def _is_headless(self) -> bool:
        """Desktop apps drive the SDK too, but with a person who goes on talking."""
        prompts = self.entrypoints
        return set(prompts) == {"sdk-cli"} or (len(prompts) == 1 and prompts[0].startswith("sdk"))

    def _is_observer(self) -> bool:
        """Memory tools feed a session of their own through the SDK, and take data from it."""
        turns = self.session.turns
        is_scripted = self.entrypoints and all(self.entrypoints)
        if not is_scripted or any(turn.role == "tool" for turn in turns):
            return False
        first = next((turn.text for turn in turns if turn.role == "human"), "")
        replies = [turn.text for turn in turns if turn.role == "agent"]
        in_markup = sum(reply.startswith(("<", "```xml")) for reply in replies)
        return first.startswith(("You are a ", "You are an ")) or in_markup > len(replies) / 2


def _output(raw: Raw, whole: bool) -> str:
    try:
        is_long = not whole and len(raw) > OUTPUT_CHARS * 2.5
        return (is_long and _ends_of(bytes(raw))) or prose(decode(raw))
    except UNDECODABLE:
        return Json(f"[{bytes(raw).decode(errors=LENIENT)}]").parsed.prose


def _ends_of(data: bytes) -> str:
    """As much of a JSON string as an excerpt will need. Empty if the middle cannot be skipped."""
    if not data.startswith(b'"') or PEM_KEY.encode() in data:  # a key's heading may lie far above
        return ""
    # No character or escape has a space in it.
    head, tail = data.find(b" ", OUTPUT_CHARS * 5 // 4), data.rfind(b" ", 0, -OUTPUT_CHARS * 3 // 4)
    if not 0 < head < tail:
        return ""
    start, end = decode(data[:head] + b'"'), decode(b'"' + data[tail:])
    is_enough = len(start) >= OUTPUT_CHARS * 0.9 and len(end) >= OUTPUT_CHARS / 2  # if not ASCII
    return start + end if is_enough and "Private-MAC" not in end else ""  # how a PuTTY key ends


def _by_human(origin: Origin | None) -> bool:
    return origin is None or origin.kind == "human"


class _Queued(Struct):
    text: str
    positions: range
    absorbed: bool = False


class _Queue:
    """Messages typed while the agent worked. Some are recorded nowhere else.

    Each is taken as said when it is queued, and withdrawn if it arrives again as a record of its
    own. The lines that empty the queue seldom say which message they mean.
    """

    def __init__(self, session: Builder) -> None:
        self._session = session
        self._waiting: list[_Queued] = []

    def apply(self, operation: str, text: str) -> None:
        text = text.strip()
        if operation == "enqueue" and text and not _COMMAND.match(text):
            start = len(self._session.turns)
            by_human = self._session.prompt(text)
            positions = range(start, len(self._session.turns))
            if by_human:
                self._waiting = [*self._waiting[-MAX_QUEUED:], _Queued(text, positions)]
            else:
                self._session.drop(positions)
        elif operation == "popAll":  # taken back for editing
            for queued in self._waiting[::-1]:
                if queued.text == text or not (text or queued.absorbed):
                    self._withdraw(queued)
        elif operation in ("remove", "dequeue"):
            for queued in self._waiting:
                if text in ("", queued.text):
                    queued.absorbed = operation == "remove"

    def delivered(self, text: str, mid_turn: bool) -> None:
        """Several queued messages can arrive as the lines of one."""
        lines = f"\n{text.strip()}\n"
        for queued in self._waiting[::-1]:
            if (mid_turn or not queued.absorbed) and f"\n{queued.text}\n" in lines:
                self._withdraw(queued)
                lines = lines.replace(f"\n{queued.text}\n", "\n", 1)

    def end_turn(self) -> None:
        """What the last turn absorbed can no longer arrive again."""
        self._waiting = [queued for queued in self._waiting if not queued.absorbed]

    def _withdraw(self, queued: _Queued) -> None:
        self._session.drop(queued.positions)
        self._waiting.remove(queued)
