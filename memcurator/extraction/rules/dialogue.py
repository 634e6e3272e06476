"""The conversation as statements, each in a message that knows what came before and after it."""

from collections.abc import Iterator
from functools import cached_property

from memcurator.extraction.language.cues import Cues, cues_in, tokens
from memcurator.extraction.language.terms import COMMANDS, terms_of
from memcurator.extraction.rules.sentences import Span, sentences
from memcurator.extraction.rules.wording import POINTERS, plain
from memcurator.model.transcript import Transcript, Turn

NORM = {"obligation", "advice", "prohibition"}

_OPENING_STATEMENTS = 2
_LONGEST_TYPED = 1500
_LONGEST_TYPED_MARKDOWN = 500
_LONGEST_PAIR = 260
_CONTINUATIONS = {
    *("this", "that", "thats", "it", "its", "they", "theyre", "which"),
    *("so", "but", "otherwise", "because", "since", "however", "then", "instead", "as"),
}
_STANDS_APART = {"narration", "discovery", "concession", "record", "reversal"}


class Message:
    def __init__(self, turn: Turn) -> None:
        self.turn = turn
        self.document = _is_document(turn)
        self.human = turn.role == "human" and not self.document
        self.agent = turn.role == "agent" and not self.document
        self.statements = list(_statements(self))
        self.cues: Cues = frozenset().union(*(said.cues for said in self.statements))
        self.opening: Cues = frozenset().union(
            *(said.cues for said in self.statements[:_OPENING_STATEMENTS])
        )
        self.exchange = 0  # how many times the human has spoken, this message included
        self.prompt: Message | None = None  # what the human last said before this
        self.following: Message | None = None
        self.reply: Message | None = None  # the agent's first answer to a human's message
        self.interrupts = False  # whether the human stopped the agent to say it
        self.answer: Message | None = None  # the human's next message, if it comes straight after

    @property
    def next_prompt(self):
        return (self if self.turn.role == "human" else self.prompt or self).following

    @property
    def conceded(self) -> bool:
        return self.reply is not None and "concession" in self.reply.opening


class Statement:
    """A sentence, with the one after it if that only continues the thought."""

    def __init__(self, message: Message, position: int, span: Span) -> None:
        self.message, self.position, self.span = message, position, span
        self.text = span.text
        self.cues = cues_in(span.text)
        self.terms = terms_of(span.text)
        self.sentences = 1

    def absorb(self, following: "Statement") -> None:
        end = following.span.start + len(following.text)
        self.text = self.message.turn.text[self.span.start : end]
        self.cues |= following.cues
        self.terms |= following.terms
        self.sentences += 1

    @property
    def order(self) -> tuple[int, int]:
        return self.message.turn.index, self.position

    @property
    def asks(self) -> bool:
        return self.text.rstrip('*_"”) ').endswith(("?", "？"))

    @cached_property
    def gist(self) -> str:
        return plain(self.text)

    @cached_property
    def first_word(self) -> str:
        return next(iter(tokens(self.gist[:40])), "")

    @property
    def instructs(self) -> bool:
        return bool(self.cues & NORM) or self.first_word in COMMANDS

    @property
    def marks_another(self) -> bool:
        """Whether it only says "remember this" or "add that to AGENTS.md"."""
        if "record" not in self.cues or "always" in self.cues or len(self.terms) > 5:
            return False
        return not POINTERS.isdisjoint(tokens(self.text))

    def neighbour(self, offset: int) -> "Statement | None":
        place = self.position + offset
        statements = self.message.statements
        return statements[place] if 0 <= place < len(statements) else None


def read_dialogue(transcript: Transcript) -> list[Message]:
    """What the human and the agent said, and any plan. Nothing else can teach a lesson."""
    messages = []
    prompt: Message | None = None
    exchange, interrupted = 0, False
    for turn in transcript.turns:
        interrupted |= turn.kind in ("interruption", "rejection")
        if turn.role not in ("human", "agent") and turn.kind != "plan":
            continue
        message = Message(turn)
        message.prompt = prompt
        if turn.role == "human":
            message.interrupts = interrupted
            if prompt:
                prompt.following = message
            if messages:
                messages[-1].answer = message
            prompt, exchange, interrupted = message, exchange + 1, False
        elif message.agent and prompt and not prompt.reply:
            prompt.reply = message
        message.exchange = exchange
        messages.append(message)
    return messages


def _is_document(turn: Turn) -> bool:
    """Whether it is a plan or something pasted, and so not what a person would type."""
    if turn.kind in ("plan", "pasted"):
        return True
    formatted = "**" in turn.text or "\n#" in turn.text
    limit = _LONGEST_TYPED_MARKDOWN if formatted else _LONGEST_TYPED
    return turn.role == "human" and len(turn.text) > limit


def _statements(message: Message) -> Iterator[Statement]:
    last: Statement | None = None
    for span in sentences(message.turn.text):
        said = Statement(message, last.position + 1 if last else 0, span)
        if last and _continues(last, said):
            last.absorb(said)
        else:
            yield (last := said)


def _continues(first: Statement, second: Statement) -> bool:
    return (
        first.span.line == second.span.line
        and first.sentences == 1
        and len(first.terms) > 1
        and len(first.text) + len(second.text) < _LONGEST_PAIR
        and not (first.asks or second.asks or second.text.endswith(":"))
        and not (first.cues | second.cues) & _STANDS_APART
        and (not _CONTINUATIONS.isdisjoint(tokens(second.text[:20])[:1]) or _adds_to(first, second))
    )


def _adds_to(first: Statement, second: Statement) -> bool:
    """Whether a person's next sentence is a remark on the same thing, and not a new demand."""
    if (
        not first.message.human
        or second.instructs
        or second.cues & {"request", "errand", "always", "standing", "remember"}
    ):
        return False
    return bool(first.terms & second.terms) or len(second.terms) == 1
