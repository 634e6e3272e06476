import pytest

from memcurator.curator import Curator
from memcurator.errors import MemcuratorError
from memcurator.inbox.lessons import of_session
from memcurator.inbox.proposals import MAX_WAITING_SUMMARIES, Proposals
from memcurator.model.changes import Add, Mark, Reject
from memcurator.model.lessons import AgentLesson


@pytest.fixture
def curator(repo):
    return Curator(repo)


def drafts(curator):
    return list(curator.inbox().drafts())


def batch(start):
    return [
        AgentLesson(f"Service {n} needs flag {n}.", "pitfall") for n in range(start, start + 10)
    ]


def test_each_proposal_is_held_against_memory(curator):
    curator.store.apply(
        [Add("Always use pnpm to install packages.", "convention"), Reject("Be very careful.")],
        "cli",
    )
    texts = [
        "always use pnpm to install packages",
        "Never use pnpm to install packages.",
        "Never use pnpm to install packages.",
        "Be very careful.",
        " ",
        "word " * 200,
    ]
    outcomes = Proposals(curator.inbox()).propose_entries(
        [AgentLesson(t, "convention") for t in texts]
    )
    assert [outcome.waiting for outcome in outcomes] == [False, True, False, False, False, False]
    reasons = ["already stored", "conflict", "already awaits", "rejected", "1 to 500", "1 to 500"]
    for outcome, reason in zip(outcomes, reasons, strict=True):
        assert reason in outcome.remark


def test_an_agent_cannot_choose_the_global_scope(curator):
    Proposals(curator.inbox()).propose_entries(
        [AgentLesson("Answer briefly.", "preference", "global/tone")]
    )
    assert drafts(curator)[0].candidates[0].topic == "preferences/tone"


def test_the_number_waiting_is_bounded_until_the_user_reviews(curator):
    def taken(proposals, start):
        return sum(outcome.waiting for outcome in proposals.propose_entries(batch(start)))

    first = Proposals(curator.inbox())
    with pytest.raises(MemcuratorError, match="at most 10"):
        first.propose_entries(batch(0) + batch(10))
    assert [taken(first, 0), taken(first, 10)] == [10, 0]
    (draft,) = drafts(curator)
    assert [taken(Proposals(curator.inbox()), start) for start in (20, 30)] == [10, 0]
    changes = [each for it in of_session(draft, curator.lookup()) for each in it.changes]
    curator.store.apply([*changes, Mark(draft.session, "reviewed")], "app")
    assert taken(first, 40) == 10
    assert curator.inbox().tally().lessons == 20


def test_summaries_are_bounded_too(curator):
    for _ in range(MAX_WAITING_SUMMARIES):
        proposals = Proposals(curator.inbox())
        proposals.propose_summary("A title", "Goals: one.")
    proposals.propose_summary("A better title", "Goals: one.")
    with pytest.raises(MemcuratorError, match="enough summaries"):
        Proposals(curator.inbox()).propose_summary("One more", "Goals: two.")
    assert len(drafts(curator)) == MAX_WAITING_SUMMARIES
