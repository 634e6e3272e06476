"""Which of a draft's candidates are still to be offered, and how they stand to the store."""

from collections.abc import Iterable

from msgspec.structs import replace

from memcurator.language.words import terms
from memcurator.model.draft import Candidate, Draft, Verdict
from memcurator.model.topics import is_global
from memcurator.review.lookup import MemoryLookup


def offers(
    lookup: MemoryLookup, draft: Draft, *, weak: bool = False
) -> list[tuple[Candidate, Verdict]]:
    """For a command: best first, each with the entries that are near it."""
    wanted = [each for each in lookup.settled.remaining(draft) if weak or not each.weak]
    candidates = still_open(wanted, lookup)
    return [(candidate, _verdict(candidate, lookup)) for candidate in candidates]


def still_open(candidates: Iterable[Candidate], lookup: MemoryLookup) -> list[Candidate]:
    """Those not yet decided, in existing topics where they fit. What was dismissed turns weak."""
    settled = lookup.settled
    undecided = [each for each in candidates if not settled.decided(each.keys)]
    lookup.look_up([each.text for each in undecided])
    return [
        replace(
            each,
            topic=each.topic if is_global(each.topic) else lookup.topics.reuse(each),
            weak=each.weak or settled.covers(each.keys),
        )
        for each in undecided
        if not lookup.excludes(each)
    ]


def named_by_model(candidate: Candidate) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """What it repeats, and what it contradicts."""
    repeats = (candidate.repeats, candidate.stated, *candidate.same_as)
    contradicts = (candidate.contradicts, *candidate.opposes)
    return tuple(filter(None, repeats)), tuple(filter(None, contradicts))


def _verdict(candidate: Candidate, lookup: MemoryLookup) -> Verdict:
    matches = tuple(lookup.matches(candidate.text, *named_by_model(candidate)))
    return Verdict(candidate.text, matches[0].relation if matches else "new", matches)


def is_stated(lesson: Candidate) -> bool:
    """Whether the user said it, in so many words. A "go ahead" is not that."""
    said = (set(terms(each.quote)) for each in lesson.evidence if each.role == "human")
    own = set(terms(lesson.text))
    return not lesson.inferred and any(len(own & it) >= min(2, len(it) or 1) for it in said)
