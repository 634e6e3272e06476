import pytest

from memcurator import clock
from memcurator.activity import Activity
from memcurator.agents.deliveries import Delivered
from memcurator.curator import Curator
from memcurator.health import ineffective
from memcurator.inbox.drafts import Drafts
from memcurator.model.changes import Cite, Edit, Mark
from memcurator.model.draft import Candidate, Draft, Evidence
from memcurator.model.memory import Source
from memcurator.model.transcript import Session

RULE = "Use pnpm, not npm, to install packages"


@pytest.fixture
def entry_id(shop):
    origin = Source("the first session", session="codex:origin", anchor="a0")
    return shop.add(RULE, "correction", sources=(origin,))


def session(shop, name, cwd=None):
    shop.wait(hours=1)
    return Session("codex", name, started=clock.stamp(), cwd=str(cwd or shop.root))


def correct(shop, said_in, *anchors, text=RULE, role="human"):
    evidence = tuple(Evidence(1, text, role, anchor, said_in.key) for anchor in anchors)
    candidate = Candidate(text, "correction", "corrections/tools", evidence)
    Drafts(shop.curator.store).save(Draft(said_in, (candidate,), turns=5))
    shop.curator.inbox().refresh()


def reasons(shop):
    return [finding.reason for finding in shop.findings("ineffective")]


def test_later_corrections_are_counted_and_pinning_starts_afresh(shop, entry_id):
    correct(shop, session(shop, "second"), "b1", "b2")
    correct(shop, session(shop, "third"), "c1", text=f"I told you: {RULE.lower()}!")
    finding = shop.mend("ineffective")
    assert finding.reason.startswith("saved on 3 Nov, corrected again twice; it is not delivered")
    assert "memcurator setup" in finding.remedy
    assert shop.entry(entry_id).pinned

    correct(shop, session(shop, "fourth"), "d1")
    [finding] = shop.findings("ineffective")
    assert "again once" in finding.reason
    assert (finding.fix, "reword" in finding.remedy) == ((), True)


def test_it_says_whether_the_entry_is_delivered(shop, entry_id, monkeypatch):
    correct(shop, session(shop, "second"), "b1")
    monkeypatch.setattr(Activity, "last_delivery", lambda *_: "2026-11-03T12:30:00Z")
    assert "it is delivered, and an agent last got context on 3 Nov" in reasons(shop)[0]
    shop.curator = Curator(shop.root, context_max_chars=0)
    assert "does not fit the context" in reasons(shop)[0]


@pytest.mark.parametrize(
    ("delivered", "first", "said"),
    [
        (True, "2026-11-04", "delivered (twice at session start, once with a prompt; last on"),
        (True, "2026-11-08", "first delivered only after that, on 8 Nov"),
        (False, "2026-11-04", "has never been delivered"),
    ],
)
def test_counts_tell_an_ignored_entry_from_one_that_never_came(
    shop, entry_id, delivered, first, said
):
    last = "2026-11-09T12:00:00Z"
    counts = Delivered(f"{first}T12:00:00Z", last, {"start": 2, "prompt": 1})
    delivery = ineffective.Delivery({entry_id}, last, {entry_id if delivered else "x": counts})
    mentioned = {entry_id: [ineffective.Mention("codex:b", "2026-11-06T12:00:00Z", frozenset())]}
    (finding,) = ineffective.find(shop.curator.store.read(), mentioned, [], delivery)
    assert said in finding.reason


def test_its_own_session_a_fork_and_an_earlier_one_do_not_count(shop):
    earlier = session(shop, "earlier")
    shop.add(RULE, "correction", sources=(Source("x", session="codex:origin", anchor="a0"),))
    correct(shop, earlier, "e1")
    correct(shop, session(shop, "origin"), "a1")
    correct(shop, session(shop, "fork"), "a0", "f1")
    assert reasons(shop) == []


def test_only_a_human_repeating_it_in_this_project_counts(shop, entry_id, tmp_path_factory):
    correct(shop, session(shop, "agent"), "b1", role="agent")
    correct(shop, session(shop, "reversal"), "c1", text="Use npm, not pnpm, to install packages")
    correct(shop, session(shop, "elsewhere", tmp_path_factory.mktemp("other")), "d1")
    assert reasons(shop) == []


def test_a_session_counts_once_however_it_is_known(shop, entry_id):
    second = session(shop, "second")
    correct(shop, second, "b1")
    correct(shop, session(shop, "fork-of-second"), "b1")
    shop.apply(Cite(entry_id, sources=(Source("x", session=second.key, anchor="b1"),)))
    assert "again once" in reasons(shop)[0]


def test_a_cited_source_is_dated_by_its_session(shop):
    earlier = session(shop, "earlier")
    entry_id = shop.add(RULE, "correction")
    later = session(shop, "later")
    shop.wait(days=2)
    for each in (earlier, later):
        source = Source(each.citation, session=each.key, anchor=each.id)
        shop.apply(Cite(entry_id, sources=(source,)), Mark(each, "reviewed"))
    assert "again once" in reasons(shop)[0]


def test_a_session_that_changed_the_rule_did_not_repeat_it(shop, entry_id):
    shop.wait(days=2)
    source = Source("x", session=session(shop, "second").key, anchor="b1")
    shop.apply(Edit(entry_id, "Use bun to install packages", sources=(source,)))
    assert reasons(shop) == []
