"""Score sentences with the fitted weights, and pick the best that do not repeat each other."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from heapq import nlargest
from math import sqrt
from pathlib import Path
from typing import NamedTuple

import msgspec

from memcurator.extraction.rules.dialogue import Message, Sentence, continuation
from memcurator.extraction.rules.features import described
from memcurator.extraction.rules.grammar import StatedRule

Weights = Mapping[str, float]

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
BIAS = "bias"
POOL = 40

# In log odds.
BAR = -0.6
_WEAK_BAR = -2.0
_LIKENESS_COST = 2.0
_SAME_MESSAGE_COST = 0.7

_REPEAT = 0.4  # the likeness at which two sentences tell one lesson
_LONGEST_PASSAGE = 260  # characters, unless one sentence is longer


class Lead(NamedTuple):
    sentences: Sequence[Sentence]  # next to each other
    repeats: Sequence[Sentence]
    score: float


@cache
def fitted_weights() -> Weights:
    return msgspec.json.decode(WEIGHTS_FILE.read_bytes(), type=dict[str, float])


def scored(messages: Sequence[Message], weights: Weights) -> dict[Sentence, float]:
    """The likeliest sentences, each with the log odds that it tells a lesson."""
    scores = {
        sentence: weights[BIAS]
        + sum(weights.get(name, 0) * size for name, size in features.items())
        for sentence, features in described(messages)
    }
    return {each: scores[each] for each in nlargest(POOL, scores, key=scores.__getitem__)}


def leads(scores: Mapping[Sentence, float], rules: Sequence[StatedRule]) -> Iterator[Lead]:
    """Take the best sentence, fold in its repeats, mark down what resembles it, and go again."""
    left = {each: score for each, score in scores.items() if not _restates(each, rules)}
    while left and (score := max(left.values())) >= _WEAK_BAR:
        best = max(left, key=left.__getitem__)
        passage = _passage(best, left)
        others = [each for each in left if each not in passage]
        repeats = [each for each in others if _likeness(best, each) >= _REPEAT]
        yield Lead(passage, repeats, score)
        left = {
            each: min(left[each], scores[each] - _cost(best, each))
            for each in others
            if each not in repeats
        }


def _likeness(first: Sentence, second: Sentence) -> float:
    return len(first.terms & second.terms) / sqrt(len(first.terms) * len(second.terms))


def _cost(taken: Sentence, other: Sentence) -> float:
    cost = _LIKENESS_COST * _likeness(taken, other)
    return cost + _SAME_MESSAGE_COST if taken.message is other.message else cost


def _restates(sentence: Sentence, rules: Sequence[StatedRule]) -> bool:
    """Whether it is part of a stated rule, a repeat of it, or the agent's promise to obey."""
    for rule in rules:
        first = rule.sentences[0]
        if sentence.message.exchange < first.message.exchange:
            continue
        replies = not sentence.message.human and sentence.message.exchange == first.message.exchange
        if sentence in rule.sentences or _likeness(first, sentence) >= _REPEAT:
            return True
        if replies and 2 * len(first.terms & sentence.terms) >= len(first.terms):
            return True
    return False


def _passage(best: Sentence, likely: Mapping[Sentence, float]) -> list[Sentence]:
    """The sentence, with the next one if that is likely too and there is room."""
    return [best] + [
        each
        for each in continuation(best)[:1]
        if each in likely
        and each.end - best.start <= _LONGEST_PASSAGE
        and each.text[-1] not in ":："
    ]
