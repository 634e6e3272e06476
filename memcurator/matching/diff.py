"""Where two texts differ or agree, and a first offer for one text that says both."""

import re
from itertools import groupby

from rapidfuzz.distance import LCSseq

from memcurator.language.sentences import sentences
from memcurator.language.words import has_unspaced
from memcurator.matching.clauses import read_rule
from memcurator.matching.relation import compare
from memcurator.matching.vocabulary import terms

Runs = list[tuple[str, bool]]

# A word, a gap or one other character. Scripts without spaces go a character at a time.
_TOKEN = r"[^\W\u3005-\ud7a3]+|\s+|."


def word_diff(old: str, new: str) -> tuple[Runs, Runs]:
    """Each text as runs that join to it again, marked True where the other text differs."""
    before, after = re.findall(_TOKEN, old), re.findall(_TOKEN, new)
    ours, theirs = _visible(before), _visible(after)
    edits = LCSseq.editops([before[at] for at in ours], [after[at] for at in theirs])
    deleted = {ours[edit.src_pos] for edit in edits if edit.tag == "delete"}
    inserted = {theirs[edit.dest_pos] for edit in edits if edit.tag == "insert"}
    return _runs(before, deleted), _runs(after, inserted)


def shared_words(first: str, second: str) -> tuple[Runs, Runs]:
    """Each text as runs, marked True where the other has that word in any form or place."""
    return _shared(first, second), _shared(second, first)


def _shared(text: str, other: str) -> Runs:
    theirs, tokens = terms(other), list(re.finditer(_TOKEN, text))

    def is_shared(token: re.Match[str]) -> bool:
        if not has_unspaced(token[0]):
            return not theirs.isdisjoint(terms(token[0]))
        pairs = (text[at : at + 2] for at in (token.start() - 1, token.start()))
        return any(len(pair) == 2 and pair.isalpha() and pair in other for pair in pairs)

    return _runs([it[0] for it in tokens], {at for at, it in enumerate(tokens) if is_shared(it)})


def _visible(tokens: list[str]) -> list[int]:
    return [at for at, token in enumerate(tokens) if not token.isspace()]


def _runs(tokens: list[str], marked: set[int]) -> Runs:
    # A gap between two marked words is marked too.
    marked |= {at + 1 for at in marked if at + 2 in marked and tokens[at + 1].isspace()}
    runs = groupby(enumerate(tokens), key=lambda item: item[0] in marked)
    return [("".join(token for _, token in run), is_marked) for is_marked, run in runs]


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
