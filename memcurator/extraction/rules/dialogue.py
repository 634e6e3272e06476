"""What the human and the agent said, as messages cut into sentences of prose."""

import re
from collections.abc import Iterator
from functools import cached_property

from memcurator.language.markdown import marker, prose_lines, without_markup
from memcurator.language.sentences import sentence_spans
from memcurator.language.words import terms
from memcurator.model.transcript import Transcript, Turn

LONGEST_SENTENCE = 600  # anything longer is data, or too tangled to store

# In characters of prose. Beyond these, a human's message was pasted or comes from a template.
_LONGEST_TYPED = 1200
_LONGEST_TYPED_MARKDOWN = 500

_NOT_PROSE = re.compile(
    r"[$>|⎿│├└╭╰─✓✗✔✘❯{}<=]|//|#+ |at \S+ \(|File \"|\[?\d{2,4}[-/:]\d\d|\S+:\d+:"
    r"|(?:\w*Error|error|warning|fatal|panic)[:\[]|\[?(?:ERROR|WARN|INFO|DEBUG|FAIL|npm ERR)"
)
_MARKDOWN = re.compile(r"^#+ |\*\*", re.MULTILINE)
_THINKING = re.compile(r"^<thinking>$.*?(?:^</thinking>$|\Z)", re.MULTILINE | re.DOTALL)


class Sentence:
    def __init__(self, message: "Message", start: int, end: int, line: int, listed: bool) -> None:
        self.message, self.start, self.end = message, start, end
        self.line = line  # where its line starts, which it shares with the rest of its paragraph
        self.listed = listed
        self.text = message.turn.text[start:end]
        self.plain = without_markup(self.text).replace("’", "'")
        self.terms = frozenset(terms(self.plain))

    @property
    def asks(self) -> bool:
        return self.plain.rstrip('*_"”) ').endswith(("?", "？", "؟"))


class Message:
    def __init__(self, turn: Turn, exchange: int) -> None:
        self.turn = turn
        self.human = turn.role == "human"
        self.exchange = exchange  # how many times the human has spoken, this message included
        self.sentences = list(self._sentences())

    @cached_property
    def typed(self) -> bool:
        """Whether these are the human's own words."""
        limit = _LONGEST_TYPED_MARKDOWN if _MARKDOWN.search(self.turn.text) else _LONGEST_TYPED
        length = sum(len(sentence.text) for sentence in self.sentences)
        return self.human and self.turn.kind != "pasted" and length <= limit

    @cached_property
    def terms(self) -> frozenset[str]:
        return frozenset().union(*(sentence.terms for sentence in self.sentences))

    def _sentences(self) -> Iterator[Sentence]:
        # Blanked and not cut, so that what follows keeps its place.
        text = _THINKING.sub(lambda found: " " * len(found[0]), self.turn.text)
        for offset, line in prose_lines(text):
            if _NOT_PROSE.match(line) or line.endswith(("{", "}", ";")):
                continue
            bullet = marker(line)
            words_at = offset + len(bullet)
            for start, end in sentence_spans(line.removeprefix(bullet)):
                if end - start <= LONGEST_SENTENCE:
                    yield Sentence(self, words_at + start, words_at + end, offset, bool(bullet))


def read_dialogue(transcript: Transcript) -> list[Message]:
    """The two speakers' messages, with any plan or paste. Nothing else can teach a lesson."""
    messages = []
    exchange = 0
    for turn in transcript.turns:
        exchange += turn.role == "human"
        if turn.role in ("human", "agent") or turn.kind in ("plan", "pasted"):
            messages.append(Message(turn, exchange))
    return messages


def continuation(first: Sentence) -> list[Sentence]:
    """The sentences that follow it in its paragraph."""
    same_line = (each for each in first.message.sentences if each.line == first.line)
    return [each for each in same_line if each.start > first.start]
