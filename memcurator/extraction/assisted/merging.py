"""One list of candidates from several: a long session's chunks, or a model's and the rules'."""

from collections.abc import Sequence

from msgspec.structs import replace

from memcurator.language.words import terms
from memcurator.matching import compare
from memcurator.model.draft import SHORTLIST, Candidate, Draft, Evidence
from memcurator.text import wording

_BEST_SCORE, _SCORE_STEP = 0.95, 0.02
_SAME_SENTENCE = 0.8


def merged(by_chunk: Sequence[Sequence[Candidate]]) -> tuple[Candidate, ...]:
    """Best first. A repeat adds its quotes, and a later chunk's reversal beats an earlier claim."""
    kept: list[tuple[int, int, Candidate]] = []  # its rank within its chunk, that chunk, itself
    for chunk, candidates in enumerate(by_chunk):
        for rank, candidate in enumerate(candidates):
            for at, (old_rank, old_chunk, old) in enumerate(kept):
                relation = "" if old.weak else _relation(candidate, old)
                if relation == "duplicate":
                    kept[at] = min(rank, old_rank), chunk, _backed(old, candidate)
                    break
                if relation == "conflict" and old_chunk < chunk:
                    overruled = replace(old, weak=True, why="contradicted later in the session")
                    kept[at] = old_rank, old_chunk, overruled
            else:
                kept.append((rank, chunk, candidate))
    kept.sort(key=lambda each: (each[2].weak, each[0], -len(each[2].evidence)))
    return tuple(
        replace(
            candidate,
            score=round(max(_BEST_SCORE - place * _SCORE_STEP, 0), 2),
            weak=candidate.weak or place >= SHORTLIST,
        )
        for place, (_, _, candidate) in enumerate(kept)
    )


def combine(by_rules: Draft, by_model: Draft) -> Draft:
    """The model's list is the list, even an empty one.

    The rules' candidates fold into those that they repeat, or turn weak.
    """
    if not by_model.model:
        return replace(by_rules, warnings=by_rules.warnings + by_model.warnings)
    leading = by_model.by_model
    others = []
    for candidate in by_rules.candidates:
        twins = (at for at, each in enumerate(leading) if _is_same_lesson(each, candidate))
        # A lead is a whole passage, which may hold other things than the model's lesson.
        if not candidate.lead and (at := next(twins, None)) is not None:
            leading[at] = _backed(leading[at], candidate)
        else:
            others.append(replace(candidate, weak=candidate.weak or candidate.by == "rules"))
    return replace(
        by_rules,
        candidates=(*leading, *others),
        summary=by_model.summary or by_rules.summary,
        warnings=tuple(dict.fromkeys(by_rules.warnings + by_model.warnings)),
        model=by_model.model,
        tokens=by_model.tokens,
        read_to=by_model.read_to,
        read_turns=by_model.read_turns,
    )


def _relation(new: Candidate, old: Candidate) -> str:
    """The model has seen the lessons from before the session grew, and may have named one."""
    if old.key in new.same_as:
        return "duplicate"
    return "conflict" if old.key in new.opposes else compare(new.text, old.text)


def _backed(candidate: Candidate, repeat: Candidate) -> Candidate:
    """With the repeat's evidence, so that a decision on either settles both."""
    evidence = {each.key: each for each in candidate.evidence}
    for each in repeat.evidence:
        evidence.setdefault(each.key, each)
    files = dict.fromkeys(candidate.files + repeat.files)
    when = candidate.when or repeat.when
    return replace(candidate, evidence=tuple(evidence.values()), files=tuple(files), when=when)


def _is_same_lesson(first: Candidate, second: Candidate) -> bool:
    if first.key == second.key:
        return True
    relation = compare(first.text, second.text)
    if relation in ("duplicate", "conflict"):
        return relation == "duplicate"
    return any(
        _is_same_place(one, other) for one in first.evidence for other in second.evidence[:1]
    )


def _is_same_place(first: Evidence, second: Evidence) -> bool:
    if (first.turn, first.anchor) != (second.turn, second.anchor):
        return False
    one, other = wording(first.quote), wording(second.quote)
    ours, theirs = set(terms(one)), set(terms(other))
    overlap = len(ours & theirs) / (min(len(ours), len(theirs)) or 1)
    return one in other or other in one or overlap >= _SAME_SENTENCE
