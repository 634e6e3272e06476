"""One list of candidates from those of a long session's chunks."""

from collections.abc import Sequence

from msgspec.structs import replace

from memcurator.matching import compare
from memcurator.model.draft import SHORTLIST, Candidate

_BEST_SCORE, _SCORE_STEP = 0.95, 0.02


def merged(by_chunk: Sequence[Sequence[Candidate]]) -> tuple[Candidate, ...]:
    """Best first. A repeat adds its quotes, and a later chunk's reversal beats an earlier claim."""
    kept: list[tuple[int, int, Candidate]] = []  # its rank within its chunk, that chunk, itself
    for chunk, candidates in enumerate(by_chunk):
        for rank, candidate in enumerate(candidates):
            for at, (old_rank, old_chunk, old) in enumerate(kept):
                relation = "" if old.weak else _relation(candidate, old)
                if relation == "duplicate":
                    kept[at] = min(rank, old_rank), chunk, backed(old, candidate)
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


def _relation(new: Candidate, old: Candidate) -> str:
    """The model has seen the lessons from before the session grew, and may have named one."""
    if old.key in new.same_as:
        return "duplicate"
    return "conflict" if old.key in new.opposes else compare(new.text, old.text)


def backed(lesson: Candidate, repeat: Candidate) -> Candidate:
    """With the repeat's evidence, so that a decision on either settles both."""
    known = {each.key for each in lesson.evidence}
    return replace(
        lesson,
        evidence=(*lesson.evidence, *(each for each in repeat.evidence if each.key not in known)),
        files=tuple(dict.fromkeys(lesson.files + repeat.files)),
        when=lesson.when or repeat.when,
        loosens=lesson.loosens or repeat.loosens,
        stated=lesson.stated or repeat.stated,
        repeats=lesson.repeats or repeat.repeats,
        contradicts=lesson.contradicts or repeat.contradicts,
    )
