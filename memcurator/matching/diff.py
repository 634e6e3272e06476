"""Where two texts differ, and a first offer for one text that says both."""

import re
from itertools import groupby

from rapidfuzz.distance import LCSseq

from memcurator.language.sentences import sentences
from memcurator.matching.clauses import read_rule
from memcurator.matching.relation import compare

Runs = list[tuple[str, bool]]

# A word, a gap or one other character. Scripts without spaces go a character at a time.
_TOKEN = r"[^\W\u3005-\ud7a3]+|\s+|."


def word_diff(old: str, new: str) -> tuple[Runs, Runs]:
    """Each text as runs that join to it again, marked True where the other text differs."""
    before, after = re.findall(_TOKEN, old), re.findall(_TOKEN, new)
    ours, theirs = _visible(before), _visible(after)
    blocks = LCSseq.editops(list(ours.values()), list(theirs.values())).as_matching_blocks()
    kept_before = {block.a + step for block in blocks for step in range(block.size)}
    kept_after = {block.b + step for block in blocks for step in range(block.size)}
    return _runs(before, kept_before), _runs(after, kept_after)


def _visible(tokens: list[str]) -> dict[int, str]:
    return {at: token for at, token in enumerate(tokens) if not token.isspace()}


def _runs(tokens: list[str], kept: set[int]) -> Runs:
    changed = {at for number, at in enumerate(_visible(tokens)) if number not in kept}
    # A gap between two changed words belongs to the change.
    changed |= {at + 1 for at in changed if at + 2 in changed and tokens[at + 1].isspace()}
    runs = groupby(enumerate(tokens), key=lambda item: item[0] in changed)
    return [("".join(token for _, token in run), differs) for differs, run in runs]


def merged_text(old: str, new: str) -> str:
    """The old text with what the new one adds. Where they disagree, the new one wins."""
    merged = sentences(old)
    for sentence in sentences(new):
        replaced = [at for at, known in enumerate(merged) if _supersedes(sentence, known)]
        if replaced:
            merged[replaced[0]] = sentence
            merged = [known for at, known in enumerate(merged) if at not in replaced[1:]]
        elif not any(_repeats(sentence, known) for known in merged):
            merged.append(sentence)
    return "".join(map(_closed, merged[:-1])) + "".join(merged[-1:])


def _supersedes(new: str, old: str) -> bool:
    return _said(new) > _said(old) > set() or compare(new, old) == "conflict"


def _repeats(new: str, old: str) -> bool:
    return set() < _said(new) <= _said(old) or compare(new, old) == "duplicate"


def _said(sentence: str) -> set[tuple[str, bool]]:
    return {(term.word.key, term.clause.negated) for term in read_rule(sentence).terms}


def _closed(sentence: str) -> str:
    """The sentence, ready for another to follow it."""
    if sentence.endswith(("。", "！", "？")):
        return sentence
    return sentence + (" " if sentence.endswith((".", "!", "?")) else ". ")
