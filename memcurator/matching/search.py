"""Search as you type: by whole words, their beginnings, their parts and their misspellings."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from math import log

from rapidfuzz import process
from rapidfuzz.distance import OSA

from memcurator.language.index import index
from memcurator.language.words import fold, has_unspaced, split_words
from memcurator.language.words import words as words_in
from memcurator.matching.semantic import Embedder
from memcurator.matching.vocabulary import FUNCTION_WORDS, normalised, stem

# What a word of the text earns, by how it answers a word of the query.
_EXACT, _SAME_STEM, _BEGINNING, _PART, _MISSPELT = 1.0, 0.9, 0.8, 0.6, 0.5
_SHORTEST_PART = 3
_SHORTEST_MISSPELT = 4
_LONG_WORD = 8  # from this length, a word may hold two slips
_LEAST_MEANING = 0.3


class Search:
    def __init__(self, texts: Sequence[str], embedder: Embedder | None = None) -> None:
        self._texts = texts
        self._embedder = embedder
        self._holders = index(enumerate(map(searchable_words, texts)))
        self._vocabulary = list(self._holders)
        self._by_stem = index((word, [stem(word)]) for word in self._vocabulary)
        # While a query is typed, only its last word is new.
        self._credits = lru_cache(maxsize=64)(self._look_up)

    def find(self, query: str, limit: int | None = None) -> list[int]:
        """Positions, best first: the texts with every word of the query, or else with the most.

        An empty query finds every text. With an embedder, texts of like meaning are found too.
        """
        if not query.strip():
            return list(range(len(self._texts)))[:limit]
        scores = self._by_words(query)
        if self._embedder and self._texts:
            [meanings] = self._embedder.similarities([query], self._texts)
            scores = {
                at: meaning + scores.get(at, 0) / 3
                for at, meaning in enumerate(meanings)
                if meaning >= _LEAST_MEANING or at in scores
            }
        return sorted(scores, key=lambda at: (-scores[at], len(self._texts[at]), at))[:limit]

    def _by_words(self, query: str) -> dict[int, float]:
        words = list(dict.fromkeys(words_in(normalised(query))))
        if not words:
            return {at: 1 for at, text in enumerate(self._texts) if query.strip() in text}
        needed = [word for word in words if word not in FUNCTION_WORDS] or words
        credits = {word: self._credits(word) for word in words}
        weights = {word: log(1 + len(self._texts) / (len(credits[word]) + 1)) for word in words}
        complete = set(credits[needed[0]]).intersection(*(credits[word] for word in needed[1:]))

        scores: dict[int, float] = defaultdict(float)
        for word in words if complete else needed:
            for at in complete.intersection(credits[word]) if complete else credits[word]:
                scores[at] += weights[word] * credits[word][at]
        best = max(scores.values(), default=0)
        least = 0 if complete else best / 2
        return {at: score / best for at, score in scores.items() if score >= least}

    def _look_up(self, word: str) -> dict[int, float]:
        """The texts that answer one word of the query, and how well."""
        answers = self._answers(word)
        best_last = sorted(answers, key=answers.__getitem__)
        return {at: answers[answer] for answer in best_last for at in self._holders[answer]}

    def _answers(self, word: str) -> dict[str, float]:
        inside = len(word) >= _SHORTEST_PART or has_unspaced(word)
        answers = {
            known: _BEGINNING if known.startswith(word) else _PART
            for known in self._vocabulary
            if word in known and (inside or known.startswith(word))
        }
        if len(word) > 1:
            answers |= dict.fromkeys(self._by_stem.get(stem(word), ()), _SAME_STEM)
        if word in self._holders:
            answers[word] = _EXACT
        return answers or dict.fromkeys(self._misspellings(word), _MISSPELT)

    def _misspellings(self, word: str) -> list[str]:
        """Words within a slip or two of this one, or that begin so: it may be half typed."""
        if len(word) < _SHORTEST_MISSPELT or word.isdigit():
            return []
        slips = 2 if len(word) >= _LONG_WORD else 1
        beginnings = [known[: len(word)] for known in self._vocabulary]
        return [
            self._vocabulary[at]
            for choices in (self._vocabulary, beginnings)
            for _, _, at in process.extract(
                word, choices, scorer=OSA.distance, score_cutoff=slips, limit=None
            )
        ]


# Cached, so that a search over much the same texts is cheap to build again.
@lru_cache(maxsize=1 << 17)
def searchable_words(text: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(split_words(fold(normalised(text)))))
