import pytest
from msgspec.structs import replace

from memcurator.curator import Curator
from memcurator.errors import MemcuratorError
from memcurator.inbox import piles
from memcurator.inbox.offers import is_stated
from memcurator.model.changes import Add, Edit, Merge, Prune, Reject
from memcurator.model.draft import Candidate, Draft, Evidence
from memcurator.model.memory import Source, Summary
from memcurator.model.proposal import Option, Proposal
from memcurator.model.transcript import Session
from memcurator.model.triggers import Trigger
from memcurator.review import amending
from memcurator.review.piles import of_origin
from memcurator.review.settled import Settled
from tests.review.reviewing import approve, best, marks, row, shown, write
from tests.sessions import CENTS, LINT, PNPM, RETRIES

THRICE = RETRIES.replace("5", "3")


@pytest.fixture
def curator(repo):
    return Curator(repo)


@pytest.fixture
def session(repo):
    return Session("codex", "aaaa1111", cwd=str(repo))


@pytest.fixture
def review_of(curator, session):
    def review(*candidates, stored=(), summary=None):
        curator.store.apply([Add(text, "convention") for text in stored], "cli")
        curator.inbox().kept.save(Draft(session, candidates, summary=summary))
        return curator.review(piles.of_session(curator.inbox(), session.key))

    return review


def lesson(text, quote="", **fields):
    evidence = Evidence(2, quote or text, anchor="turn-2", session="codex:aaaa1111")
    return Candidate(text, "convention", "conventions/general", (evidence,), **fields)


def change(id, *changes, places=()):
    revisions = dict.fromkeys(places, 1)
    options = (Option("Do it", changes),)
    return Proposal(id, "Tidying", id, options, places=places, revisions=revisions)


def texts(memory):
    return [entry.text for entry in memory.live]


def merge(review, text, into):
    proposal = row(review, text)
    review.merge(proposal, review.closeness.to(proposal)[0], into)


def test_editing_a_merged_candidate_edits_what_is_written(review_of):
    review = review_of(lesson(RETRIES), stored=[THRICE])
    merge(review, RETRIES, RETRIES)
    review.edit(row(review, RETRIES), "Retry webhooks 7 times.", approve=False)
    assert texts(write(review)) == ["Retry webhooks 7 times."]


def test_likely_twins_are_neighbours_and_merge_into_one_entry(review_of):
    twin = "Always use pnpm for installing packages, and commit its lock file."
    review = review_of(lesson(PNPM), lesson(CENTS), lesson(twin))
    assert shown(review) == [PNPM, twin, CENTS]
    merge(review, PNPM, "Use pnpm.")
    review.edit(row(review, twin), "Use pnpm, always.", approve=False)
    (entry,) = write(review).live
    assert entry.text == "Use pnpm, always."
    assert {source.quote for source in entry.sources} == {PNPM, twin}


def test_a_line_with_its_clauses_the_other_way_round_is_shown_beside_it(review_of, repo):
    (repo / "AGENTS.md").write_text("- Run the migrations first, and seed the database after.\n")
    text = "Seed the database after the migrations have run."
    review = review_of(lesson(text))
    assert [(it.kind, it.id) for it in review.closeness.to(row(review, text))] == [
        ("line", "AGENTS.md:1")
    ]
    assert "AGENTS.md" in marks(review, text)[0]


def test_a_line_that_is_nearly_the_same_comes_before_a_vaguely_like_entry(review_of, curator, repo):
    (repo / "AGENTS.md").write_text("- In tests, use the Postgres fixture and mock no database.\n")
    like = "Fixtures share one database, so a test that commits leaks rows."
    curator.store.apply([Add(like, "pitfall")], "cli")
    text = "Mock no database in tests; use the Postgres fixture, as mocks hid a broken migration."
    review = review_of(lesson(text))
    assert [it.kind for it in review.closeness.to(row(review, text))] == ["line", "entry"]


def test_the_best_put_what_was_stated_before_what_was_inferred(review_of, repo):
    review_of(lesson(CENTS, origin="model", inferred=True), lesson(PNPM, origin="model"))
    assert shown(best(repo)) == [PNPM, CENTS]


def test_a_topic_in_another_folder_brings_its_category(review_of):
    review = review_of(lesson(PNPM))
    review.edit(row(review, PNPM), PNPM, "pitfalls/installing", approve=True)
    assert [entry.category for entry in write(review).live] == ["pitfall"]


def test_only_what_proposes_words_can_be_edited(curator):
    curator.store.apply([Add(CENTS, "convention", id="a"), Add(PNPM, "convention", id="b")], "cli")
    edit = change("edit", Edit("a", f"{PNPM} Really."), places=("a",))
    deletion = change("deletion", Prune("b"), places=("b",))
    review = curator.review(of_origin("Tidying", [edit, deletion]))
    assert review.closeness.to(edit) == review.closeness.to(deletion) == []
    with pytest.raises(MemcuratorError, match="no words to edit"):
        review.edit(deletion, "Other words.", approve=True)


@pytest.mark.parametrize("moved", ["a", "b"])
def test_an_entry_can_be_refiled_after_its_merge_was_approved(curator, moved):
    curator.store.apply([Add(CENTS, "convention", id="a"), Add(PNPM, "convention", id="b")], "cli")
    curator.store.apply([Add(LINT, "convention", id="c")], "cli")
    merging = change("merge", Merge(("a", "b"), "Both.", 1), places=("a", "b"))
    moves = (Edit(id, topic="conventions/wide", rev=1) for id in (moved, "c"))
    review = curator.review(
        of_origin("Tidying", [merging, change("move", *moves, places=(moved,))])
    )
    approve(review, "merge", "move")
    wide = [entry.text for entry in write(review).topics["conventions/wide"]]
    assert sorted(wide) == ([LINT, "Both."] if moved == "a" else [LINT])


def test_bulk_approval_changes_no_rule_twice_and_no_preference(curator):
    categories = {"a": (PNPM, "convention"), "b": (CENTS, "convention"), "c": (LINT, "preference")}
    curator.store.apply([Add(*each, id=id) for id, each in categories.items()], "cli")
    fixes = [change(it[0], Prune(it[0]), places=it) for it in [("a",), ("b", "a"), ("c",)]]
    review = curator.review(of_origin("Tidying", fixes))
    review.approve_all(fixes)
    assert texts(write(review)) == [CENTS, LINT]


def test_a_lesson_that_is_never_offered_does_not_keep_its_session_open(review_of, curator, session):
    source = Source("a session", quote="other words of that turn", anchor="turn-2")
    curator.store.apply([Reject(PNPM, sources=(source,))], "cli")
    assert write(review_of(lesson(PNPM))).sessions[session.key].state == "reviewed"


def test_a_write_leaves_rewordings_unless_they_were_dismissed(review_of):
    review = review_of(lesson(PNPM), lesson(CENTS))
    approve(review, PNPM)
    review.edit(row(review, CENTS), "Prices are cents.", approve=False)
    write(review)
    assert shown(review) == ["Prices are cents."]
    write(review, dismiss=True)
    assert (shown(review), review.staged.queue.touched) == ([], {})


def test_accepting_an_edit_approves_in_one_step_and_keeping_one_does_not(review_of):
    review = review_of(lesson(PNPM))
    review.edit(row(review, PNPM), "Use pnpm.", approve=True)
    assert row(review, PNPM).choice == "approved"
    review.staged.queue.undo()
    review.refresh()
    assert shown(review) == [PNPM]
    review.edit(row(review, PNPM), "Use pnpm.", approve=False)
    assert row(review, PNPM).undecided


def test_an_accepted_edit_that_conflicts_waits_for_the_users_choice(review_of):
    review = review_of(lesson(PNPM), stored=[THRICE])
    review.edit(row(review, PNPM), RETRIES, approve=True)
    assert row(review, PNPM).undecided and review.must_choose(row(review, PNPM))
    assert marks(review, PNPM) == ["conflict"]


@pytest.mark.parametrize(
    ("fields", "marked"),
    [
        ({"lead": True}, []),
        ({"overruled_by": "Use yarn."}, ["overruled"]),
        ({"stated": "AGENTS.md:1"}, ["in AGENTS.md"]),
        ({"loosens": True}, ["relaxes a check"]),
    ],
)
def test_bulk_approval_passes_over(review_of, repo, fields, marked):
    (repo / "AGENTS.md").write_text("- Nothing but that one tool installs dependencies.\n")
    review = review_of(lesson(PNPM, **fields), lesson(CENTS))
    assert marks(review, PNPM) == marked
    review.approve_all(review.shown())
    assert texts(write(review)) == [CENTS]


def test_an_approved_lesson_says_so_once_a_later_session_overrules_it(review_of):
    approve(review_of(lesson(PNPM)), PNPM)
    review = review_of(lesson(PNPM, overruled_by="Use yarn."))
    assert (row(review, PNPM).choice, marks(review, PNPM)) == ("approved", ["overruled"])


def test_deciding_one_lesson_does_not_hide_another_from_the_same_quote(review_of):
    review = review_of(lesson(PNPM), lesson(CENTS, PNPM))
    approve(review, PNPM)
    assert shown(review) == [PNPM, CENTS]


def test_an_assembled_summary_is_offered_only_on_request(review_of):
    review = review_of(summary=Summary("Title", "Text", "assembled"))
    assert (review.groups(), list(review.groups(summaries=True))) == ({}, ["Summary"])


def test_a_repeat_brings_its_trigger_to_the_stored_entry(review_of):
    when = (Trigger(runs="npm install", stop=True),)
    review = review_of(lesson(PNPM, when=when), stored=[PNPM])
    approve(review, PNPM)
    review.amend("Softened", amending.softened(row(review, PNPM)))
    (entry,) = write(review).live
    assert (entry.when, len(entry.sources)) == ((replace(when[0], stop=False),), 2)


def test_a_rejection_settles_more_sessions_than_it_keeps_quotes_of(curator, repo):
    for number in range(25):
        session = Session("codex", str(number), cwd=str(repo))
        quote = Evidence(2, PNPM, anchor=str(number), session=session.key)
        curator.inbox().kept.save(Draft(session, (replace(lesson(PNPM), evidence=(quote,)),)))
    review = best(repo)
    review.reject(row(review, PNPM))
    settled, drafts = Settled(write(review)), list(curator.inbox().drafts())
    assert (len(drafts), [it for draft in drafts for it in settled.remaining(draft)]) == (25, [])


def test_keeping_both_leaves_no_conflict_to_ask_about(review_of, curator):
    review = review_of(lesson(THRICE), stored=[RETRIES])
    review.answers(row(review, THRICE))["Keep both"]()
    write(review)
    assert (len(curator.entries()), curator.health().check()) == (2, [])
    assert not any(entry.confirmed for entry in curator.entries())


def test_an_edit_in_review_is_not_lost_behind_an_earlier_one_in_memory(review_of, curator):
    review = review_of(lesson(PNPM))
    approve(review, PNPM)
    [staged] = curator.staged.memory.live
    curator.staged.stage("Edited", [Edit(staged.id, "Use pnpm only.")])
    with pytest.raises(MemcuratorError, match="in Memory"):
        review.edit(row(review, PNPM), "Use pnpm here.", approve=True)


def test_two_candidates_merge_into_a_global_one_if_either_was(review_of, curator):
    twin = f"{PNPM} Really."
    review = review_of(
        lesson(PNPM), replace(lesson(twin, "other words"), topic="global/conventions/a")
    )
    [close] = review.closeness.to(row(review, PNPM))
    review.merge(row(review, PNPM), close, twin)
    assert not review.staged.batch.plan.notes
    write(review)
    assert [entry.topic for entry in curator.entries()] == ["global/conventions/a"]


@pytest.mark.parametrize(("quote", "expected"), [("install with pnpm", True), ("go ahead", False)])
def test_a_lesson_is_stated_only_if_the_user_said_some_of_it(quote, expected):
    assert is_stated(lesson(PNPM, quote)) == expected
