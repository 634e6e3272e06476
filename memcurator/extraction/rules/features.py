"""Describe each sentence to the ranker: its shape, its place in the session, and its phrasing."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from math import log1p

from memcurator.extraction.rules.dialogue import Message, Sentence
from memcurator.extraction.rules.wording import CODE_SPAN
from memcurator.language.words import has_unspaced, words

Features = dict[str, float]

_FEWEST_TERMS = 3
_ONE_INSTANCE = re.compile(r"://|#\d|/(?:Users|home)/|\b[0-9a-f]{7,40}\b")

# Kinds of phrase. No single word has a weight, so no project's vocabulary can be learned.
_PHRASES = {
    "cause": """root cause, the cause, caused by, turns out, ursache, la cause, causa, 原因, 根因,
        원인""",
    "problem": "the problem, the issue, the bug, the reason, 問題, 问题",
    "reason": """because, since, due to, weil, parce, porque, 因為, 因为, 由於, 由于, ため, ので,
        때문""",
    "result": """so, therefore, means, causes, causing, otherwise, sonst, sinon, 所以, 導致, 导致,
        否則, 否则, 因此""",
    "negation": """not, no, never, cannot, without, t, nicht, kein, pas, 不, 沒, 没, 無, 无, ない,
        않, 없""",
    "necessity": """must, always, never, require, requires, required, need to, needs to, has to,
        have to, muss, doit, debe, 必須, 必须, 需要, 一律""",
    "advice": "should, shouldn, ought, sollte, devrait, deberia, 應該, 应该, べき",
    "contrast": "instead, rather than, but, however, statt, sondern, mais, pero, 而不, 而非, 但",
    "limit": "only, nur, seulement, solo, 只, 僅, 仅",
    "condition": "when, whenever, if, unless, before, after, until, wenn, quand, cuando, 如果",
    "every": "every, each, all, any, jede, chaque, cada, 每, 所有",
    "trap": """silently, ignores, ignored, fails, breaks, crashes, conflict, stale, race, overrides,
        overwrites, actually, default, gotcha, deliberately, intentionally""",
    "guess": "might, may, maybe, could, would, likely, probably, seems, perhaps, 可能",
    "narration": "let me, i ll, i will, i need, i m, now i, 讓我, 让我, 我來, 我来",
    "progress": "now, successfully, done, 已, 完成",
    "state": "already, still, currently, yet, 目前",
    "we": "we, our, wir, nous, 我們, 我们",
    "you": "you, your, 你",
}
_KINDS = {kind: frozenset(re.split(r",\s+", phrases)) for kind, phrases in _PHRASES.items()}


def described(messages: Sequence[Message]) -> Iterator[tuple[Sentence, Features]]:
    """Each sentence that is long enough to say something."""
    in_messages = Counter(term for message in messages for term in message.terms)
    by_speaker: dict[bool, set[str]] = {True: set(), False: set()}
    for message in messages:
        by_speaker[message.human] |= message.terms
    size = log1p(sum(len(message.sentences) for message in messages))
    heard: set[str] = set()
    for at, message in enumerate(messages):
        setting = {
            "session length": size,
            "place in session": at / len(messages),
            "human": message.human,
            "typed": message.typed,
            "opening request": message.human and message.exchange == 1,
            "plan": message.turn.kind == "plan",
            "message length": log1p(len(message.sentences)),
            "before human": at + 1 == len(messages) or messages[at + 1].human,
        }
        paragraphs = Counter(sentence.line for sentence in message.sentences)
        for place, sentence in enumerate(message.sentences):
            if len(terms := sentence.terms) < _FEWEST_TERMS:
                continue
            recurring = {term for term in terms if in_messages[term] > 1}
            echoed = terms & by_speaker[not message.human]
            among_others = {
                "first in message": place == 0,
                "place in message": place / len(message.sentences),
                "paragraph length": log1p(paragraphs[sentence.line]),
                "new terms": len(terms - heard) / len(terms),
                "terms that recur": len(recurring) / len(terms),
                "terms of the other speaker": len(echoed) / len(terms),
            }
            yield sentence, {**setting, **among_others, **_shape(sentence), **_wording(sentence)}
        heard |= message.terms


def _shape(sentence: Sentence) -> Features:
    plain = sentence.plain
    return {
        "length": log1p(len(sentence.terms)),
        "short": len(sentence.terms) < 6,
        "question": sentence.asks,
        "ends in colon": plain.endswith((":", "：")),
        "ends in full stop": plain.endswith((".", "。")),
        "code": "`" in plain,
        "code spans": log1p(plain.count("`") // 2),
        "bold": "**" in sentence.text,
        "digit": any(map(str.isdigit, plain)),
        "one commit or address": bool(_ONE_INSTANCE.search(plain)),
        "unspaced": has_unspaced(plain),
    }


def _wording(sentence: Sentence) -> Features:
    prose = CODE_SPAN.sub(" ", sentence.plain)
    said = words(prose)
    phrases = {*said, *map(" ".join, pairwise(said)), *(prose if has_unspaced(prose) else "")}
    return {
        **{f"says {kind}": 1 for kind, known in _KINDS.items() if not known.isdisjoint(phrases)},
        "agent says I": "i" in phrases and not sentence.message.human,
        "opens in the past": any(word.endswith("ed") for word in said[:1]),
    }
