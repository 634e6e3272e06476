"""A transcript as a model sees it: all the prose, and as much of the rest as there is room for."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from memcurator.model.transcript import Session, Transcript, Turn
from memcurator.redact import redact
from memcurator.text import count, shorten

MIN_CHUNK_BYTES = 1000

_MAX_BACKGROUND_BYTES = 60_000
_MARKUP_BYTES = 80  # the tags around a turn, and a note of what was left out before it
# What is not prose, in order of claim to the room, and the characters kept of each such turn.
_EXCERPT_LENGTHS = {
    "pasted by human": 4000,
    "plan": 1500,
    "failed tool": 600,
    "step": 340,  # a command or an edit, by which a rule is kept or broken
    "thought": 400,
    "tool": 400,
}
_OUTPUT_LENGTH = 100
_TAGS = "turn|transcript|omitted|topics|rules|later|earlier|branch|memcurator"
_STEP = re.compile(r"(?i)bash|shell|command|terminal|edit|write|patch|replace|create")
_OUR_TAG = re.compile(rf"<(?=[\s/]{{0,20}}(?:{_TAGS})\b)", re.I)

Cleared = Callable[[str], str]  # makes a text fit to be sent; it is given the text before any cut


class Passage(Struct, frozen=True):
    """A turn, or a piece of a long one. Its text is redacted."""

    turn: Turn
    text: str
    omitted: int = 0  # how many turns before it were left out

    def __str__(self) -> str:
        gap = f"<omitted>{count(self.omitted, 'turn')}</omitted>\n" if self.omitted else ""
        text, role = defused(self.text), _label(self.turn).replace("step", "tool")
        return f'{gap}<turn n="{self.turn.index}" role="{role}">\n{text}\n</turn>'


class Chunk(Struct, frozen=True):
    """What one request holds of a session."""

    session: Session
    branch: str  # as it may be sent
    passages: tuple[Passage, ...]
    has_every_step: bool  # of all that was digested
    omitted: int = 0  # how many turns at the end of the session were left out

    def __str__(self) -> str:
        gap = [f"<omitted>{count(self.omitted, 'turn')}</omitted>"] if self.omitted else []
        return "\n".join([*map(str, self.passages), *gap])


def unread(transcript: Transcript, read_to: str) -> Transcript:
    """What follows the turn with this anchor: all of it, if there is no such turn."""
    turns = transcript.turns
    start = next((at + 1 for at, turn in enumerate(turns) if turn.anchor == read_to != ""), 0)
    return replace(transcript, turns=turns[start:])


def digest(transcript: Transcript, chunk_bytes: int, cleared: Cleared = redact) -> list[Chunk]:
    """The session in chunks of about this size. No word of its prose is lost."""
    chunk_bytes = max(chunk_bytes, MIN_CHUNK_BYTES)
    session, turns = transcript.session, transcript.turns
    prose = sum(size(turn.text) + _MARKUP_BYTES for turn in transcript.messages)
    room = min(max(chunk_bytes - prose, prose // 10), _MAX_BACKGROUND_BYTES)
    root = session.cwd.rstrip("/\\")
    inside = re.compile(rf"{re.escape(root)}[/\\]" if root else "(?!)")
    background = _background(turns, room, lambda text: cleared(inside.sub("", text)))
    passages = _passages(turns, background, chunk_bytes, cleared)
    groups = list(_packed(passages, chunk_bytes))
    is_whole = len(groups) == 1 and all(it.index in background for it in turns if _is_step(it))
    gaps = (turns[-1].index - it[-1].turn.index if it is groups[-1] else 0 for it in groups)
    return [
        Chunk(session, cleared(session.branch), tuple(group), is_whole, omitted)
        for group, omitted in zip(groups, gaps, strict=True)
    ]


def defused(text: str) -> str:
    """Text that can neither close one of the prompt's tags nor open a turn of its own."""
    return _OUR_TAG.sub("‹", text)


def size(text: str) -> int:
    """Bytes follow tokens far better than characters do, across scripts."""
    return len(text.encode(errors="replace"))


def _label(turn: Turn) -> str:
    """Who speaks. Of what a harness injects, only a plan and an interruption are ever sent."""
    if turn.kind == "pasted":
        return "pasted by human"
    if turn.role == "injected":
        return turn.kind if turn.kind in ("plan", "interruption") else "injected"
    if turn.role == "tool" and turn.failed:
        return "failed tool"
    return "step" if _is_step(turn) else turn.role


def _is_step(turn: Turn) -> bool:
    return bool(_STEP.search(turn.tool))


def _excerpt(turn: Turn, cleared: Cleared) -> str:
    """Of a call that went well, what was asked matters more than what came back."""
    text = cleared(turn.text)
    if turn.role == "tool" and not turn.failed and turn.kind != "subagent":
        call, _, output = text.partition("\n")
        text = call if turn.paths else f"{call}\n{shorten(output, _OUTPUT_LENGTH)}".rstrip()
    return shorten(text, _EXCERPT_LENGTHS[_label(turn)])


def _background(turns: Sequence[Turn], room: int, cleared: Cleared) -> dict[int, str]:
    """The turns besides prose that there is room for, spread evenly over the session."""
    chosen = {}
    for label in _EXCERPT_LENGTHS:
        costs = {
            turn: size(_excerpt(turn, str)) + _MARKUP_BYTES
            for turn in turns
            if _label(turn) == label and turn.text and turn.role != "human"
        }
        share = room if label in ("step", "tool") else room * 2 // 3
        rate = share / (sum(costs.values()) or 1)
        credit = 0.0
        for turn, cost in costs.items():
            credit += cost * rate
            if credit >= cost:
                chosen[turn.index] = _excerpt(turn, cleared)
                credit, room = credit - cost, room - cost
    return chosen


def _passages(
    turns: Sequence[Turn], background: dict[int, str], chunk_bytes: int, cleared: Cleared
) -> Iterator[Passage]:
    omitted = 0
    for turn in turns:
        if turn.role in ("human", "agent"):
            texts = list(_pieces(cleared(turn.text), chunk_bytes - _MARKUP_BYTES))
        elif turn.index in background:
            texts = [background[turn.index]]
        elif _label(turn) == "interruption":
            texts = ["(The human stopped the agent here.)"]
        else:
            texts = []
        if not texts:
            omitted += 1
        for text in texts:
            yield Passage(turn, text, omitted)
            omitted = 0


def _pieces(text: str, limit: int) -> Iterator[str]:
    """A turn whole, unless it alone overflows a request; then it is split between lines."""
    start = 0
    while start < len(text):
        piece = text[start : start + limit].encode()[:limit].decode(errors="ignore")
        if start + len(piece) < len(text):
            breaks = (piece.rfind(mark, len(piece) // 2) + len(mark) for mark in ("\n", ". ", " "))
            piece = piece[: next((end for end in breaks if end > 2), len(piece))]
        yield piece
        start += len(piece)


def _packed(passages: Iterable[Passage], chunk_bytes: int) -> Iterator[list[Passage]]:
    group: list[Passage] = []
    used = 0
    for passage in passages:
        needed = size(str(passage))
        if group and used + needed > chunk_bytes:
            yield group
            group, used = [], 0
        group.append(passage)
        used += needed
    if group:
        yield group
