"""Find known sentences in a text, whatever its case, markup and line breaks."""

import re
from collections import defaultdict
from collections.abc import Iterable

from memcurator.language.sentences import sentences
from memcurator.model.tombstones import WORD

Phrase = tuple[str, ...]

_FEWEST_WORDS = 4  # anyone might say a shorter one


def phrases(texts: Iterable[str]) -> set[Phrase]:
    found = (tuple(re.findall(WORD, it.casefold())) for text in texts for it in sentences(text))
    return {phrase for phrase in found if len(phrase) >= _FEWEST_WORDS}


class Mask:
    """Called with a text, it puts a mark in the place of each of its phrases."""

    def __init__(self, hidden: Iterable[Phrase], mark: str) -> None:
        self._mark, self._by_opening = mark, defaultdict[Phrase, list[Phrase]](list)
        for phrase in hidden:
            self._by_opening[phrase[:_FEWEST_WORDS]].append(phrase)

    def __call__(self, text: str) -> str:
        words = list(re.finditer(WORD, text)) if self._by_opening else []
        spelled = tuple(word[0].casefold() for word in words)
        parts, copied = [], 0
        for at, word in enumerate(words):
            for phrase in self._by_opening.get(spelled[at : at + _FEWEST_WORDS], ()):
                if spelled[at : at + len(phrase)] == phrase:
                    parts += [text[copied : word.start()], self._mark] * (word.start() >= copied)
                    copied = max(copied, words[at + len(phrase) - 1].end())
        return "".join([*parts, text[copied:]])
