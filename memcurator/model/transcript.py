"""A conversation as read from an agent's file, whatever its format."""

from typing import Any, Literal

from msgspec import Struct

Role = Literal["human", "agent", "thought", "tool", "injected"]
TurnKind = Literal[
    "",
    "answer",  # human: chose or typed an answer to the agent's question
    "rejection",  # human: the reason given for refusing a tool call
    "pasted",  # human: known to be pasted, so perhaps someone else's words
    "plan",  # agent or injected: a plan that the agent wrote
    "question",  # agent: a question put to the human with options
    "interruption",  # injected: the human stopped the agent here
    "compaction",  # injected: a model's summary of earlier turns
    "subagent",  # injected or tool: a brief to a subagent, or its words
]


class RecordedCall(Struct):
    """A tool call in full, of which its turn shows one line.

    Formats that record no arguments give a `command`, several `commands`, or `files` with a `path`
    and the `content` that was added.
    """

    arguments: Any
    cwd: str = ""  # at that moment, where the format says
    branch: str = ""
    output: str = ""  # only if it failed


class Turn(Struct, frozen=True, omit_defaults=True, gc=False):
    """One message or tool call. Its text is clean, but not redacted."""

    index: int
    role: Role
    text: str
    # The same in a fork and its parent, and different for the same words in another session.
    anchor: str = ""
    kind: TurnKind = ""
    tool: str = ""
    failed: bool = False
    paths: tuple[str, ...] = ()
    call: RecordedCall | None = None  # only for a reader that asked for calls


class Session(Struct, frozen=True, omit_defaults=True):
    """What identifies and describes a conversation. Whatever the file does not say is empty."""

    format: str
    id: str
    path: str = ""
    title: str = ""
    started: str = ""
    updated: str = ""
    cwd: str = ""
    branch: str = ""
    commit: str = ""
    remote: str = ""
    kind: Literal["interactive", "subagent", "headless"] = "interactive"

    @property
    def key(self) -> str:
        return f"{self.format}:{self.id}"

    @property
    def citation(self) -> str:
        return f"{self.format} session {self.id.removeprefix('ses_')[:13].rstrip('-')}"


class Transcript(Struct, frozen=True):
    session: Session
    turns: tuple[Turn, ...]
    warnings: tuple[str, ...] = ()

    @property
    def messages(self) -> list[Turn]:
        """What the human and the agent said to each other."""
        return [turn for turn in self.turns if turn.role in ("human", "agent")]
