import pytest
from memcurator.review.decisions import Decisions
from memcurator.review.item import Item, SummaryItem
from msgspec.structs import replace

from memcurator.errors import MemcuratorError
from memcurator.model.changes import Add, Edit, Prune, Reject
from memcurator.model.draft import Candidate, Draft, Evidence
from memcurator.model.memory import Memory, Source, Summary
from memcurator.model.transcript import Session
from memcurator.review.lookup import MemoryLookup
from memcurator.review.review import Review
from memcurator.review.settled import Settled
from memcurator.store.plan import plan
from tests.sessions import CENTS, PNPM, RETRIES

SESSION = Session("codex", "aaaa1111")


def holding(*changes):
    return plan(Memory(), changes, "cli").memory


def lesson(text, **fields):
    evidence = Evidence(2, text, anchor="turn-2", session=SESSION.key)
    return Candidate(text, "convention", "conventions/general", (evidence,), **fields)


def review_of(memory, *candidates, summary=None):
    summaries = (SummaryItem(SESSION.key, summary),) if summary else ()
    decisions = Decisions(tuple(map(Item.of, candidates)), summaries)
    return Review([Draft(SESSION, candidates)], decisions, MemoryLookup(memory))


def changes(review, **options):
    return [change for _, change in review.changes(**options)]


def written(review):
    return plan(review.lookup.memory, changes(review), "app").memory


def test_editing_a_merged_candidate_edits_what_is_written():
    new = lesson(RETRIES)
    review = review_of(holding(Add(RETRIES.replace("5", "3"), "convention")), new)
    review.merge(new.key, review.matches(review.item(new.key))[0], RETRIES)
    review.edit(new.key, "Retry webhooks 7 times.", new.topic)
    assert [entry.text for entry in written(review).live] == ["Retry webhooks 7 times."]


def test_a_topic_in_another_folder_brings_its_category():
    new = lesson(PNPM)
    review = review_of(Memory(), new)
    review.edit(new.key, PNPM, "pitfalls/installing")
    assert review.item(new.key).category == "pitfall"


def test_an_imported_edit_is_held_against_the_entry_that_it_changes():
    memory = holding(Add(CENTS, "convention"), Add(PNPM, "convention"))
    cents, pnpm = memory.live
    edit = lesson(f"{PNPM} Really.", change=Edit(cents.id, f"{PNPM} Really."))
    deletion = lesson(PNPM, change=Prune(pnpm.id))
    review = review_of(memory, edit, deletion)
    assert [match.id for match in review.matches(review.item(edit.key))] == [cents.id]
    assert review.matches(review.item(deletion.key)) == []
    with pytest.raises(MemcuratorError, match="no text to edit"):
        review.edit(deletion.key, "Other words.", deletion.topic)


def test_a_lesson_that_is_never_offered_does_not_keep_its_session_open():
    source = Source("a session", quote="other words of that turn", anchor="turn-2")
    memory = holding(Reject(PNPM, sources=(source,)))
    review = Review([Draft(SESSION, (lesson(PNPM),))], Decisions(), MemoryLookup(memory))
    assert written(review).sessions[SESSION.key].state == "reviewed"


def test_a_write_leaves_rewordings_unless_they_were_dismissed():
    first, second = lesson(PNPM), lesson(CENTS)
    review = review_of(Memory(), first, second, summary=Summary("Title", "Text", "assembled"))
    review.approve(first.key)
    review.edit(second.key, "Prices are cents.", second.topic)
    review.edit_summary(SESSION.key, "Mine", "My words")
    assert review.finished_by(review.changes()) == {first.key}
    assert review.finished_by(review.changes(dismiss_rest=True)) == set(review.work)


def test_accepting_an_edit_approves_in_one_step_and_keeping_one_does_not():
    new = lesson(PNPM)
    review = review_of(Memory(), new)
    review.edit(new.key, "Use pnpm.", new.topic, approve=True)
    assert review.item(new.key).choice == "approved"
    review.steps.undo()
    assert review.item(new.key).untouched
    review.edit(new.key, "Use pnpm.", new.topic)
    assert review.item(new.key).undecided


def test_an_accepted_edit_that_conflicts_waits_for_the_users_choice():
    new = lesson(PNPM)
    review = review_of(holding(Add(RETRIES.replace("5", "3"), "convention")), new)
    review.edit(new.key, RETRIES, new.topic, approve=True)
    assert review.item(new.key).undecided
    assert "3 times" in review.conflict(review.item(new.key)).text


@pytest.mark.parametrize(
    ("fields", "flag"),
    [
        ({"lead": True}, "lead"),
        ({"overruled_by": "Use yarn."}, "overruled"),
        ({"stated": "AGENTS.md:3"}, "stated"),
    ],
)
def test_bulk_approval_passes_over(fields, flag):
    flagged, plain = lesson(PNPM, **fields), lesson(CENTS)
    review = review_of(Memory(), flagged, plain)
    assert review.warnings(review.item(flagged.key)) == [flag]
    review.approve_category(review.shown(), "convention")
    assert list(review.work) == [plain.key]


def test_an_approved_lesson_says_so_once_a_later_session_overrules_it():
    new = lesson(PNPM)
    review = review_of(Memory(), new)
    review.approve(new.key)
    review.offer(Decisions((Item.of(replace(new, overruled_by="Use yarn.")),)))
    assert review.item(new.key).choice == "approved"
    assert review.warnings(review.item(new.key)) == ["overruled"]


def test_deciding_one_lesson_does_not_hide_another_from_the_same_quote():
    first = lesson(PNPM)
    review = review_of(Memory(), first, replace(first, text=CENTS))
    review.approve(first.key)
    assert [item.text for item in review.shown()] == [PNPM, CENTS]


def test_an_assembled_summary_is_offered_only_on_request():
    review = review_of(Memory(), summary=Summary("Title", "Text", "assembled"))
    assert (review.summaries(), len(review.summaries(assembled=True))) == ([], 1)


def test_picking_the_line_of_a_decided_candidate_keeps_the_decision():
    new = lesson(PNPM)
    review = review_of(Memory(), new)
    review.approve(new.key)
    review.add(lesson(PNPM, origin="user"), approved=False)
    assert [item.choice for item in review.decisions.items] == ["approved"]


def test_a_rejection_settles_more_sessions_than_it_keeps_quotes_of():
    quotes = tuple(Evidence(2, PNPM, anchor=str(n), session=f"codex:{n}") for n in range(25))
    drafts = [
        Draft(Session("codex", quote.anchor), (replace(lesson(PNPM), evidence=(quote,)),))
        for quote in quotes
    ]
    folded = replace(lesson(PNPM), evidence=quotes)
    review = Review(drafts, Decisions((Item.of(folded),)), MemoryLookup(Memory()))
    review.reject(folded.key)
    assert [each for draft in drafts for each in Settled(written(review)).remaining(draft)] == []
