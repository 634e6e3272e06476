"""Whether a text repeats, contradicts or only resembles another; search; word diffs."""

from memcurator.matching.diff import merged_text, shared_words, word_diff
from memcurator.matching.matcher import Matcher
from memcurator.matching.pairing import Pair, pairs
from memcurator.matching.relation import compare
from memcurator.matching.search import Search
from memcurator.matching.semantic import Embedder
from memcurator.matching.statements import states

__all__ = [
    "Embedder",
    "Matcher",
    "Pair",
    "Search",
    "compare",
    "merged_text",
    "pairs",
    "shared_words",
    "states",
    "word_diff",
]
