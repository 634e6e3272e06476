"""How two texts stand to each other."""

from memcurator.matching.words import terms
from memcurator.model.draft import Relation
from memcurator.text import wording

RELATED = 0.28


def compare(a: str, b: str) -> Relation:
    return judge(a, b)[0]


def judge(a: str, b: str) -> tuple[Relation, str]:
    if wording(a) == wording(b):
        return "duplicate", "the same wording"
    ours, theirs = terms(a), terms(b)
    return "related" if len(ours & theirs) > RELATED * len(ours | theirs) else "new", ""
