"""The conversation as statements, each in a message that knows what came before and after it."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from msgspec.structs import replace

from memcurator.extraction.language.cues import Cues, cues_in, tokens
from memcurator.extraction.language.terms import COMMANDS, terms_of
from memcurator.extraction.rules.sentences import Span, sentences, without_links
from memcurator.extraction.rules.standalone import POINTERS, needs_rewording
from memcurator.extraction.rules.wording import finished, plain
from memcurator.model.transcript import Transcript, Turn

NORM = {"obligation", "advice", "prohibition"}

_OPENING_STATEMENTS = 2
# In characters of prose.
_LONGEST_TYPED = 1500
_LONGEST_TYPED_MARKDOWN = 500
_LONGEST_PAIR = 260

_CONTINUATIONS = POINTERS | {"so", "but", "otherwise", "because", "since", "however", "instead"}
_STANDS_APART = {"narration", "discovery", "concession", "record", "reversal", "retraction"}
_NEW_DEMAND = {"request", "always", "standing", "remember"}
_SUBSTANCE = NORM | {"reason", "consequence", "diagnosis", "trap", "negation", "condition"}
_CHATTER = {"unnamed", "errand", "one_instance"}


class Message:
    """A turn of prose: the human's own words, the agent's, or a document from either."""

    def __init__(self, turn: Turn, prompt: "Message | None", interrupts: bool) -> None:
        spans = list(sentences(turn.text))
        self.turn = turn
        self.document = _is_document(turn, spans)
        self.human = turn.role == "human" and not self.document
        self.agent = turn.role == "agent" and not self.document
        self.statements = list(_statements(self, spans))
        self.cues = _cues_of(self.statements)
        self.opening = _cues_of(self.statements[:_OPENING_STATEMENTS])
        self.interrupts = interrupts  # whether the human stopped the agent to say it
        self.prompt = prompt  # what the human last said before this
        # How many times the human has spoken, this message included.
        self.exchange: int = (prompt.exchange if prompt else 0) + (turn.role == "human")
        self.reply: Message | None = None  # the agent's first answer to a human's message
        self.next_prompt: Message | None = None  # what the human said next
        self.closes = False  # whether the human spoke straight after it

    @property
    def conceded(self) -> bool:
        return self.reply is not None and "concession" in self.reply.opening


class Statement:
    """A sentence, with the one after it if that only continues the thought."""

    def __init__(self, message: Message, position: int, span: Span) -> None:
        self.message, self.position, self.span = message, position, span
        self.order = message.turn.index, position
        self.text = span.text
        prose = without_links(span.text)
        self.cues = cues_in(prose)
        self.terms = terms_of(prose)
        self.sentences = 1
        # "ok so don't..." opens as "don't..." does.
        if message.human and (gist := plain(span.text)) != span.text:
            self.cues |= cues_in(gist)

    def absorb(self, following: "Statement") -> None:
        end = following.span.start + len(following.text)
        self.text = self.message.turn.text[self.span.start : end]
        self.cues |= following.cues
        self.terms |= following.terms
        self.sentences += 1

    @property
    def asks(self) -> bool:
        return self.text.rstrip('*_"”) ').endswith(("?", "？", "؟"))

    @cached_property
    def gist(self) -> str:
        return plain(self.text)

    @cached_property
    def first_word(self) -> str:
        return _first_word(self.gist)

    @cached_property
    def leans_on_context(self) -> bool:
        return needs_rewording(finished(self.gist), typed=self.message.human)

    @property
    def instructs(self) -> bool:
        return bool(self.cues & NORM) or self.first_word in COMMANDS

    @property
    def acknowledges(self) -> bool:
        """Whether the agent only says that it agrees or has complied, with no why and no rule."""
        complies = self.cues & {"concession", "report", "moment", "narration"}
        return self.message.agent and bool(complies) and not self.cues & _SUBSTANCE

    @property
    def marks_another(self) -> bool:
        """Whether it only says "remember this" or "add that to AGENTS.md"."""
        if "record" not in self.cues or "always" in self.cues or ": " in self.text:
            return False
        return len(self.terms) <= 5 and not POINTERS.isdisjoint(tokens(self.text))

    def neighbour(self, offset: int) -> "Statement | None":
        place = self.position + offset
        statements = self.message.statements
        return statements[place] if 0 <= place < len(statements) else None


def read_dialogue(transcript: Transcript) -> list[Message]:
    """What the human and the agent said, and any plan. Nothing else can teach a lesson."""
    messages: list[Message] = []
    exchange: list[Message] = []
    prompt: Message | None = None
    interrupted = False
    for turn in transcript.turns:
        interrupted |= turn.kind in ("interruption", "rejection")
        if turn.kind == "pasted":  # readers set a paste apart from the words typed beside it
            turn = replace(turn, role="human")
        if turn.role not in ("human", "agent") and turn.kind != "plan":
            continue
        message = Message(turn, prompt, interrupts=interrupted and turn.role == "human")
        if turn.role == "human":
            for earlier in exchange:
                earlier.next_prompt, earlier.closes = message, earlier is exchange[-1]
            prompt, exchange, interrupted = message, [], False
        elif message.agent and prompt and not prompt.reply:
            prompt.reply = message
        exchange.append(message)
        messages.append(message)
    return messages


def _is_document(turn: Turn, spans: Sequence[Span]) -> bool:
    """Whether it is a plan or something pasted, and so not what a person would type."""
    if turn.kind in ("plan", "pasted"):
        return True
    formatted = any(span.heading or "**" in span.text or "](" in span.text for span in spans)
    limit = _LONGEST_TYPED_MARKDOWN if formatted else _LONGEST_TYPED
    return turn.role == "human" and sum(len(span.text) for span in spans) > limit


def _cues_of(statements: Iterable[Statement]) -> Cues:
    return frozenset().union(*(said.cues for said in statements))


def _first_word(text: str) -> str:
    return next(iter(tokens(text[:30])), "")


def _statements(message: Message, spans: Iterable[Span]) -> Iterator[Statement]:
    last: Statement | None = None
    for span in spans:
        said = Statement(message, last.position + 1 if last else 0, span)
        if last and _can_join(last, said) and _continues(last, said):
            last.absorb(said)
        else:
            yield (last := said)


def _can_join(first: Statement, second: Statement) -> bool:
    return (
        first.span.line == second.span.line
        and first.sentences == 1
        and len(first.terms) > 1
        and len(first.text) + len(second.text) < _LONGEST_PAIR
        and not (first.asks or second.asks or second.text.endswith(":"))
        and not (first.cues | second.cues) & _STANDS_APART
        and not second.cues & _CHATTER
    )


def _continues(first: Statement, second: Statement) -> bool:
    """Whether the second leans on the first, or is a person's remark on the same thing."""
    if first.message.human and second.cues & _NEW_DEMAND:
        return False
    if second.text.startswith("It turn"):  # a dummy "it", which points nowhere
        return False
    if _first_word(second.text) in _CONTINUATIONS:
        return first.message.human or len(second.terms) > 2
    return first.message.human and not second.instructs and bool(first.terms & second.terms)
