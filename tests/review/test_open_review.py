"""A review while other windows, a model and `forget` act on the same project."""

import pytest
from msgspec.structs import replace

from memcurator import transcripts
from memcurator.curator import Curator
from memcurator.errors import MemcuratorError
from memcurator.extraction.rewording import reword_request
from memcurator.extraction.rules import from_line
from memcurator.model.changes import Add
from memcurator.model.memory import Summary
from tests.sessions import CENTS, LINT, PNPM, RETRIES, write_session

KEY = "claude-code:aaaa1111"
SECRET = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"


@pytest.fixture
def window(repo):
    """Opens the same session, as another process would."""
    path = write_session(repo, PNPM, CENTS, LINT, RETRIES)
    return lambda: Curator(repo).reviews().open_session(transcripts.read(path))


def queue_of(repo):
    curator = Curator(repo)
    curator.inbox().refresh()
    return curator.reviews().open_backlog(lambda done, total: None)[0]


def key(opened, text):
    return next(item.key for item in opened.review.decisions.items if item.proposed.text == text)


def approve(opened, *texts):
    for text in texts:
        opened.review.approve(key(opened, text))


def work(opened):
    return {row.text: row.choice for row in opened.review.work.values()}


def write(opened, **options):
    opened.refresh()
    return opened.write(opened.review.changes(**options))


def stored(repo):
    return sorted(entry.text for entry in Curator(repo).entries())


def on_disk(repo):
    files = (path for path in Curator(repo).home.data.rglob("*") if path.is_file())
    return b"".join(path.read_bytes() for path in files).decode(errors="replace").lower()


def by_model(opened, *texts, summary="A model's title"):
    """Leaves a model's draft on disk, with each lesson resting on the quote of one rule."""
    for draft in opened.review.drafts:
        pairs = zip(draft.candidates, texts, strict=False)
        lessons = tuple(replace(rule, text=text, origin="model") for rule, text in pairs)
        rest = tuple(replace(rule, weak=True) for rule in draft.candidates[len(texts) :])
        opened.inbox.kept.save(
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
    first.review.choose_summary(KEY, "approved")
    second.review.reject(key(second, RETRIES))
    assert "Took in 4 decisions" in second.take_news()
    second.review.steps.undo()
    second.review.steps.redo()
    assert sorted(work(window()).values()) == ["approved"] * 4 + ["rejected"]


def test_both_are_told_of_a_clash_and_undo_takes_the_other_decision(window):
    first, second = window(), window()
    approve(first, PNPM)
    second.review.reject(key(second, PNPM))
    assert "as approved. Yours stands" in second.take_news()
    first.refresh()
    assert "it is rejected now" in first.take_news()
    second.review.steps.undo()
    assert work(window()) == {PNPM: "approved"}


def test_a_write_leaves_the_work_that_another_window_did_behind_the_preview(window, repo):
    first, second = window(), window()
    approve(first, PNPM)
    previewed = first.review.changes(dismiss_rest=True)
    approve(second, CENTS)
    second.review.edit(key(second, LINT), "Lint first.", "conventions/lint")
    first.write(previewed)
    assert work(window()) == {CENTS: "approved", "Lint first.": "undecided"}
    write(second)
    assert stored(repo) == [PNPM, CENTS]


def test_what_one_window_wrote_is_not_written_by_the_other(window, repo):
    first, second = window(), window()
    approve(first, PNPM)
    first.review.add(first.by_hand("Deploy on weekdays.", ""))
    approve(second, CENTS)
    previewed = second.review.changes()
    write(first)
    with pytest.raises(MemcuratorError, match="wrote or took back 3 decisions"):
        second.write(previewed)
    assert work(second) == {}
    assert {item.text for item in second.review.shown()} == {LINT, RETRIES}
    assert len(Curator(repo).store.history()) == 1


def test_a_decision_changed_behind_the_preview_is_not_written(window, repo):
    first, second = window(), window()
    approve(first, PNPM)
    previewed = first.review.changes()
    second.review.reject(key(second, PNPM))
    with pytest.raises(MemcuratorError, match="rejected now"):
        first.write(previewed)
    assert stored(repo) == []


def test_a_lesson_written_from_the_queue_leaves_the_sessions_own_review(window, repo):
    single, queue = window(), queue_of(repo)
    single.review.edit(key(single, PNPM), "Use pnpm.", "conventions/tools", approve=True)
    approve(queue, PNPM)
    write(queue)
    write(single)
    assert "written elsewhere" in single.take_news()
    assert stored(repo) == [PNPM]


def test_one_lesson_in_two_wordings_is_a_clash(window):
    first = window()
    first_text = first.review.drafts[0].candidates[0].text
    approve(first, first_text)
    first.review.steps.undo()
    by_model(first, "In a model's words.")
    second = window()
    approve(second, "In a model's words.")
    approve(first, first_text)
    assert work(window()) == {first_text: "approved"}
    assert "Yours stands" in first.take_news()


def test_a_draft_that_arrives_keeps_what_was_touched(window):
    opened = window()
    first, second, third, _ = (each.text for each in opened.review.drafts[0].candidates)
    opened.review.toggle_pin(key(opened, third))
    approve(opened, first)
    by_model(opened, "One.", "Two.")
    opened.refresh()
    assert [item.text for item in opened.review.shown()] == [first, "Two.", third]
    assert second not in [item.text for item in opened.review.shown(weak=True)]
    assert [row.text for row in opened.review.summaries()] == ["A model's title"]


def test_a_picked_line_is_resumed_although_it_was_once_rejected(window):
    opened = window()
    opened.review.reject(key(opened, PNPM))
    write(opened)
    opened.review.add(from_line(opened.transcripts.at_hand[KEY], 2, PNPM))
    assert work(window()) == {PNPM: "approved"}


def test_the_queue_offers_summaries_until_each_is_decided(repo):
    write_session(repo, PNPM)
    write_session(repo, CENTS, id="bbbb2222")
    by_model(queue_of(repo))
    queue = queue_of(repo)
    first, second = queue.review.summaries()
    queue.review.choose_summary(first.key, "approved")
    write(queue)
    queue = queue_of(repo)
    assert queue.review.summaries() == [second]
    queue.review.choose_summary(second.key, "rejected")
    write(queue)
    assert [record.session.key for record, _ in Curator(repo).store.read().summaries] == [first.key]
    with pytest.raises(MemcuratorError, match="No lesson is waiting"):
        queue_of(repo)


def test_a_queue_cites_the_session_behind_another_windows_decision(repo):
    write_session(repo, PNPM)
    first = queue_of(repo)
    write_session(repo, CENTS, id="bbbb2222")
    approve(queue_of(repo), CENTS)
    write(first)
    (entry,) = Curator(repo).entries()
    assert entry.sources[0].session == "claude-code:bbbb2222"


@pytest.mark.parametrize("next_step", ["approve it", "approve another", "undo", "refresh"])
def test_forgotten_words_never_come_back(window, repo, next_step):
    opened = window()
    review, cents = opened.review, key(opened, CENTS)
    review.edit_summary(KEY, "Prices", f"We agreed that we {CENTS.lower()[:-1]}, at last.")
    review.edit(key(opened, LINT), CENTS, "conventions/floats-in-orders")
    approve(opened, RETRIES)
    curator = Curator(repo)
    (entry_id,) = curator.store.apply([Add(CENTS, "convention")], "cli").ids
    curator.forget(entry_id)
    {
        "approve it": lambda: review.approve(cents),
        "approve another": lambda: approve(opened, PNPM),
        "undo": review.steps.undo,
        "refresh": opened.refresh,
    }[next_step]()

    assert "floats" not in on_disk(repo)
    assert "floats" not in repr((review.decisions, review.drafts))
    assert (work(opened).get(RETRIES) == "approved") == (next_step != "undo")
    assert (PNPM in work(opened)) == (next_step == "approve another")
    with pytest.raises(MemcuratorError, match="Nothing to undo"):
        review.steps.undo()
    with pytest.raises(MemcuratorError, match="erased"):
        review.edit(key(opened, PNPM), CENTS, "conventions/tools")


def test_forgotten_words_beside_a_quote_are_not_sent(repo):
    path = write_session(repo, f"{CENTS} Or so I hear. {PNPM}")
    curator = Curator(repo)
    opened = curator.reviews().open_session(transcripts.read(path))
    assert "orders table" in opened.passages(key(opened, PNPM))[0]
    curator.forget(*curator.store.apply([Add(CENTS, "convention")], "cli").ids)
    request = reword_request(PNPM, opened.passages(key(opened, PNPM)), curator.store.read())
    assert "Or so I hear" in request.content
    assert "orders table" not in request.content


def test_a_merge_into_a_forgotten_entry_is_handed_back(window, repo):
    curator = Curator(repo)
    (entry_id,) = curator.store.apply([Add(RETRIES.replace("5", "3"), "decision")], "cli").ids
    opened = window()
    retries = opened.review.item(key(opened, RETRIES))
    opened.review.merge(retries.key, opened.review.conflict(retries), "Retry five times.")
    curator.forget(entry_id)
    approve(opened, PNPM)
    assert work(opened) == {PNPM: "approved"}
    assert "3 times" not in on_disk(repo)


def test_nothing_typed_reaches_the_disk_unredacted(window, repo):
    opened = window()
    review, pnpm = opened.review, key(opened, PNPM)
    review.edit(pnpm, f"Push with {SECRET}.", "conventions/tools")
    review.add(opened.by_hand(f"Pull with {SECRET}.", ""))
    review.edit_summary(KEY, SECRET, f"Used {SECRET}.")
    with pytest.raises(MemcuratorError, match="topic cannot hold a secret"):
        review.edit(pnpm, PNPM, f"conventions/{SECRET}")
    with pytest.raises(MemcuratorError, match="topic cannot hold a secret"):
        opened.by_hand("Deploy on weekdays.", SECRET)
    assert "pull with [redacted" in on_disk(repo)
    assert SECRET[4:].lower() not in on_disk(repo)
