"""Tie a new draft's lessons to the waiting ones that its model says they repeat or oppose."""

from functools import partial

from msgspec.structs import replace

from memcurator.inbox.drafts import Drafts
from memcurator.model.draft import Candidate, Draft


def linked(draft: Draft, others: list[Draft], kept: Drafts) -> Draft:
    """The draft, with each tie noted on both sides, since either may be reviewed first.

    Sessions are drafted in any order, so their times alone say which one overrules the other.
    """
    for other in others:
        if _tied(other, draft) != other:
            kept.amend(other.session.key, partial(_tied, to=draft))
        draft = _tied(draft, other)
    return draft


def _tied(draft: Draft, to: Draft) -> Draft:
    is_earlier = draft.session.updated < to.session.updated

    def tied(ours: Candidate) -> Candidate:
        for theirs in to.by_model:
            if ours.key in theirs.same_as:
                ours = replace(ours, same_as=tuple(dict.fromkeys(ours.same_as + theirs.names)))
            elif is_earlier and (ours.key in theirs.opposes or theirs.key in ours.opposes):
                ours = replace(ours, overruled_by=theirs.text)
            elif ours.key in theirs.opposes:
                ours = replace(ours, opposes=tuple(dict.fromkeys(ours.opposes + theirs.names)))
        return ours

    return replace(draft, candidates=tuple(map(tied, draft.candidates)))
