"""What a query asks for, and where a text answers it."""

import re
from collections.abc import Iterator

from memcurator.language.sentences import sentence_spans
from memcurator.language.words import STOP_WORDS, has_unspaced, stem, words
from memcurator.text import one_line

Span = tuple[int, int]

MAX_TERMS = 12
EXCERPT_LENGTH = 200
_ASKING_WORDS = "decide decided say said discuss discussed mention mentioned talk agree agreed know"
_ASKING = frozenset(_ASKING_WORDS.split())
_LEAD_IN = 40
_SHORTEST_BEGINNING = 3
# With the marks that belong to a letter. Where no space parts the words, each character is one.
_UNSPACED = "\u0e00-\u0eff\u3005-\u30ff\u3400-\u9fff\uac00-\ud7a3"
_WORD = re.compile(
    rf"(?:[^\W_{_UNSPACED}]|[\u0300-\u036f\u0591-\u06ed\u0900-\u0dff])+|[{_UNSPACED}]"
)


def terms_of(text: str) -> list[str]:
    """What is indexed for a text."""
    return [word if has_unspaced(word) else stem(word) for word in words(text)]


class Query:
    def __init__(self, text: str) -> None:
        typed = words(text)
        telling = [word for word in typed if word not in STOP_WORDS] or typed
        if len(telling) < len(typed):  # it is worded as a question
            telling = [word for word in telling if word not in _ASKING] or telling
        self.terms = list(dict.fromkeys(terms_of(" ".join(telling))))[:MAX_TERMS]

    def is_beginning(self, term: str) -> bool:
        """The last word may be half typed, and one Chinese character begins the pairs it is in."""
        if has_unspaced(term):
            return len(term) == 1
        return term == self.terms[-1] and len(term) >= _SHORTEST_BEGINNING

    def marks(self, text: str) -> list[Span]:
        return [span for span, _ in self._matches(text)]

    def best_sentence(self, text: str) -> str:
        """The first of those that hold the most terms."""
        matches = list(self._matches(text))

        def held(sentence: Span) -> int:
            return len({term for (at, _), term in matches if sentence[0] <= at < sentence[1]})

        start, end = max(sentence_spans(text), key=held, default=(0, 0))
        return one_line(text[start:end])

    def excerpt(self, sentence: str) -> str:
        """A long one is cut around its first match."""
        if len(sentence) <= EXCERPT_LENGTH:
            return sentence
        first = next(iter(self.marks(sentence)), (0, 0))[0]
        start = max(min(first - _LEAD_IN, len(sentence) - EXCERPT_LENGTH), 0)
        start = sentence.find(" ", start, first) + 1 or start if start else 0
        end = start + EXCERPT_LENGTH
        return f"{'...' if start else ''}{sentence[start:end]}{'...' if sentence[end:] else ''}"

    def _matches(self, text: str) -> Iterator[tuple[Span, str]]:
        for word in _WORD.finditer(text):
            start, end = word.span()
            is_unspaced = has_unspaced(word[0])
            for own in terms_of(text[start : end + 1] if is_unspaced else word[0])[:1]:
                for term in self.terms:
                    if own == term or (self.is_beginning(term) and own.startswith(term)):
                        yield (start, start + len(term) if is_unspaced else end), term
