"""A review while other windows, a model and `forget` act on the same project."""

from contextlib import suppress

import pytest
from msgspec.structs import replace

from memcurator.curator import Curator
from memcurator.errors import MemcuratorError
from memcurator.extraction.rewording import Rewording
from memcurator.inbox.excerpt import Transcripts
from memcurator.inbox.piles import take_line
from memcurator.model.changes import Add
from memcurator.model.memory import Summary
from memcurator.review import amending
from tests.review.reviewing import approve, best, of_file, preview, row, shown, write
from tests.sessions import CENTS, LINT, PNPM, RETRIES, write_session

SECRET = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"


@pytest.fixture
def window(repo):
    """Opens the same session, as another process would."""
    path = write_session(repo, PNPM, CENTS, LINT, RETRIES)
    return lambda: of_file(path)


def work(review):
    return {amending.headline(it): it.choice for it in review.staged.queue.touched.values()}


def summaries(review):
    return [each for each in review.rows.values() if each.kind == "summary"]


def add(review, text, topic=""):
    review.approve(amending.by_hand(text, topic, review.pile.origin, review.lookup.memory))


def stored(repo):
    return sorted(entry.text for entry in Curator(repo).entries())


def on_disk(repo):
    files = (path for path in Curator(repo).home.data.rglob("*") if path.is_file())
    return b"".join(path.read_bytes() for path in files).decode(errors="replace").lower()


def by_model(repo, *texts, summary="A model's title"):
    """Leaves a model's draft on disk, with each lesson resting on the quote of one rule."""
    inbox = Curator(repo).inbox()
    inbox.catch_up()
    for draft in inbox.drafts():
        pairs = zip(draft.candidates, texts, strict=False)
        lessons = tuple(replace(rule, text=text, origin="model") for rule, text in pairs)
        rest = tuple(replace(rule, weak=True) for rule in draft.candidates[len(texts) :])
        inbox.kept.save(
            replace(
                draft,
                candidates=lessons + rest,
                summary=Summary(summary, "Goals: Ship.", "a-model"),
                model="a-model",
                read_to=draft.ending,
                read_turns=draft.turns,
            )
        )


def test_two_windows_both_keep_their_decisions(window):
    first, second = window(), window()
    approve(first, PNPM, CENTS, LINT)
    first.approve(summaries(first)[0])
    second.reject(row(second, RETRIES))
    assert sorted(each.choice for each in second.rows.values()) == ["approved"] * 4 + ["rejected"]


def test_the_later_decision_stands_and_undo_takes_the_other(window):
    first, second = window(), window()
    approve(first, PNPM)
    second.reject(row(second, PNPM))
    assert first.refresh() and row(first, PNPM).choice == "rejected"
    second.staged.queue.undo()
    assert work(window()) == {PNPM: "approved"}


def test_a_write_leaves_the_work_that_another_window_did_behind_the_preview(window, repo):
    first, second = window(), window()
    approve(first, PNPM)
    enter = preview(first, dismiss=True)
    approve(second, CENTS)
    second.edit(row(second, LINT), "Lint first.", approve=False)
    enter()
    assert work(window()) == {CENTS: "approved", "Lint first.": "undecided"}
    write(second)
    assert stored(repo) == [PNPM, CENTS]


def test_what_one_window_wrote_is_not_written_by_the_other(window, repo):
    first, second = window(), window()
    approve(first, PNPM)
    add(first, "Deploy on weekdays.")
    approve(second, CENTS)
    enter = preview(second)
    write(first)
    with pytest.raises(MemcuratorError, match="since the preview"):
        enter()
    second.refresh()
    assert (work(second), set(shown(second))) == ({}, {LINT, RETRIES})
    assert len(Curator(repo).store.history()) == 1


def test_a_decision_changed_behind_the_preview_is_not_written(window, repo):
    first, second = window(), window()
    approve(first, PNPM)
    enter = preview(first)
    second.reject(row(second, PNPM))
    with pytest.raises(MemcuratorError, match="since the preview"):
        enter()
    assert stored(repo) == []


def test_a_lesson_decided_among_the_best_is_decided_in_its_own_session(window, repo):
    single, queue = window(), best(repo)
    single.edit(row(single, PNPM), "Use pnpm.", approve=True)
    approve(queue, PNPM)
    write(queue)
    write(single)
    assert PNPM not in shown(single)
    assert stored(repo) == [PNPM]


def test_a_draft_that_arrives_keeps_what_was_touched(window, repo):
    review = window()
    first, second, third, _ = (
        each.text for each in Curator(repo).inbox().kept.load(review.pile.origin).candidates
    )
    review.amend("Pinned", amending.refiled(row(review, third), pinned=True))
    approve(review, first)
    by_model(repo, "One.", "Two.")
    review.refresh()
    assert shown(review) == [first, "Two.", third, "A model's title"]
    assert second not in [each.text for each in review.rows.values()]


def test_picking_a_line_keeps_a_decision_and_brings_a_rejection_back(window):
    review = window()
    review.reject(row(review, PNPM))
    write(review)
    approve(review, CENTS)
    take_line(review, review.pile.transcript, 2, PNPM)
    take_line(review, review.pile.transcript, 4, CENTS)
    assert work(window()) == {PNPM: "undecided", CENTS: "approved"}


def test_the_best_offer_summaries_until_each_is_decided(repo):
    write_session(repo, PNPM)
    write_session(repo, CENTS, id="bbbb2222")
    best(repo)
    by_model(repo)
    first, second = (queue := best(repo)).shown()
    queue.approve(first)
    write(queue)
    queue = best(repo)
    assert queue.shown() == [second]
    queue.reject(second)
    assert [record.session.key for record, _ in write(queue).summaries] == [first.origin]
    assert best(repo).shown() == []


def test_a_write_cites_the_session_behind_another_windows_decision(repo):
    write_session(repo, PNPM)
    first = best(repo)
    write_session(repo, CENTS, id="bbbb2222")
    approve(best(repo), CENTS)
    (entry,) = write(first).live
    assert entry.sources[0].session == "claude-code:bbbb2222"


@pytest.mark.parametrize("next_step", ["approve it", "approve another", "undo", "refresh"])
def test_forgotten_words_never_come_back(window, repo, next_step):
    review = window()
    agreed = f"We agreed that we {CENTS.lower()[:-1]}, at last."
    review.edit_summary(summaries(review)[0], "Prices", agreed, approve=False)
    review.edit(row(review, LINT), CENTS, "conventions/floats-in-orders", approve=False)
    approve(review, RETRIES)
    curator = Curator(repo)
    curator.forget(*curator.store.apply([Add(CENTS, "convention")], "cli").ids)
    with suppress(MemcuratorError):
        {
            "approve it": lambda: approve(review, CENTS),
            "approve another": lambda: approve(review, PNPM),
            "undo": review.staged.queue.undo,
            "refresh": review.refresh,
        }[next_step]()

    review.refresh()
    assert "floats" not in on_disk(repo) + repr(review.rows)
    assert work(review)[RETRIES] == "approved"
    assert (PNPM in work(review)) == (next_step == "approve another")
    with pytest.raises(MemcuratorError, match="erased"):
        review.edit(row(review, PNPM), CENTS, approve=False)


def test_forgotten_words_beside_a_quote_are_not_sent(repo):
    review = of_file(write_session(repo, f"{CENTS} Or so I hear. {PNPM}"))
    curator, (quote,) = Curator(repo), row(review, PNPM).evidence
    transcripts = Transcripts(curator.inbox(), review.pile.transcript)
    assert "orders table" in transcripts.passage(quote)
    curator.forget(*curator.store.apply([Add(CENTS, "convention")], "cli").ids)
    request = Rewording.from_evidence(PNPM, [transcripts.passage(quote)], str).request
    assert "Or so I hear" in request.content
    assert "orders table" not in request.content


def test_a_merge_into_a_forgotten_entry_is_not_written(window, repo):
    curator = Curator(repo)
    (entry_id,) = curator.store.apply([Add(RETRIES.replace("5", "3"), "decision")], "cli").ids
    review = window()
    retries = row(review, RETRIES)
    review.merge(retries, review.closeness.to(retries)[0], "Retry five times.")
    curator.forget(entry_id)
    approve(review, PNPM)
    write(review)
    assert stored(repo) == [PNPM] and "3 times" not in on_disk(repo)
    approve(review, RETRIES)
    assert len(write(review).live) == 2


def test_nothing_typed_reaches_the_disk_unredacted(window, repo):
    review = window()
    review.edit(row(review, PNPM), f"Push with {SECRET}.", approve=False)
    add(review, f"Pull with {SECRET}.")
    review.edit_summary(summaries(review)[0], SECRET, f"Used {SECRET}.", approve=False)
    with pytest.raises(MemcuratorError, match="topic cannot hold a secret"):
        review.edit(row(review, PNPM), PNPM, f"conventions/{SECRET}", approve=False)
    with pytest.raises(MemcuratorError, match="topic cannot hold a secret"):
        add(review, "Deploy on weekdays.", SECRET)
    assert "pull with [redacted" in on_disk(repo)
    assert SECRET[4:].lower() not in on_disk(repo)
