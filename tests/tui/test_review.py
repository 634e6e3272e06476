import re
import sys

import pytest
from msgspec.structs import replace

from memcurator.model.changes import Add, Edit
from tests.sessions import CENTS, LINT, PNPM, RETRIES, SECRETS, write_session


def texts(curator):
    return sorted(entry.text for entry in curator.store.read().live)


async def go_to(user, text):
    await user.press("slash")
    await user.type(text + "\n")
    await user.press("escape")


@pytest.mark.parametrize("size", [(120, 32), (80, 24)])
async def test_approving_editing_and_rejecting_reach_the_store_only_on_enter(
    launch, curator, repo, size
):
    async with launch(write_session(repo, PNPM, CENTS, LINT), size) as user:
        await go_to(user, "pnpm")
        await user.press("space")
        await go_to(user, "prices")
        await user.press("e")
        await user.retype("Store prices as integer cents.")
        await user.press("tab")
        await user.retype("invariants/money\n")
        await go_to(user, "prices")
        await user.press("p")
        await go_to(user, "linter")
        await user.press("d", "s", "space", "c")
        assert "Store prices as integer cents." in user.sees
        assert texts(curator) == []

        await user.press("enter")
        await user.press("L")
        assert "invariants/money — written — claude-code session aaaa1111" in user.sees

    memory = curator.store.read()
    cents = next(entry for entry in memory.live if entry.topic == "invariants/money")
    assert texts(curator) == [PNPM, "Store prices as integer cents."]
    assert (cents.pinned, cents.sources[0].quote, cents.sources[0].branch) == (True, CENTS, "main")
    assert [rejection.text for rejection in memory.rejections.values()] == [LINT]
    assert [record.state for record, _ in memory.summaries] == ["reviewed"]
    assert len(curator.store.history()) == 1


async def test_five_candidates_are_cleared_from_the_inbox_in_ten_keys(launch, curator, repo):
    write_session(repo, PNPM, CENTS, LINT, RETRIES, SECRETS)
    async with launch() as user:
        await user.press("enter", *["space"] * 5, "s", "space", "c", "enter")
        assert "Nothing waits" in user.sees
    assert len(texts(curator)) == 5
    assert len(curator.store.read().summaries) == 1


async def test_keys_typed_ahead_of_the_screen_keep_their_order(launch, curator, repo):
    async with launch(write_session(repo, PNPM)) as user:
        await user.type("e Not yarn.\nc\n")
    assert texts(curator) == [f"{PNPM} Not yarn."]


async def test_approving_a_duplicate_cites_the_stored_entry(launch, curator, repo):
    curator.store.apply([Add(PNPM.replace("this", "the"), "convention")], "cli")
    async with launch(write_session(repo, PNPM)) as user:
        assert "already stored" in user.sees
        await user.press("space", "c", "enter")
    (entry,) = curator.store.read().live
    assert [source.session for source in entry.sources] == ["", "claude-code:aaaa1111"]


async def test_a_conflict_is_replaced_in_place(launch, curator, repo):
    (stored,) = curator.store.apply([Add(RETRIES.replace("5", "3"), "decision")], "cli").ids
    async with launch(write_session(repo, RETRIES), (80, 24)) as user:
        assert re.search(r"webhooks 3 .*\n.*Always retry failed webhooks 5", user.sees)
        await user.press("space")
        assert "Which shall it be?" in user.sees
        await user.press("escape")
        assert "0 of 1 decided" in user.sees
        await user.press("space", "2", "c", "enter")
    (entry,) = curator.store.read().live
    assert (entry.id, entry.text, len(entry.sources)) == (stored, RETRIES, 2)


async def test_only_a_true_clash_comes_back_to_the_user(launch, curator, repo):
    (stored,) = curator.store.apply([Add(RETRIES.replace("5", "3"), "decision")], "cli").ids
    async with launch(write_session(repo, RETRIES, PNPM)) as user:
        await go_to(user, "webhooks")
        await user.press("m", "enter")
        await go_to(user, "pnpm")
        await user.press("space", "c")
        curator.store.apply(
            [Edit(stored, "Webhooks are never retried."), Add(LINT, "convention")], "cli"
        )
        await user.press("enter")
        assert "since the preview" in user.status
        await user.press("c")
        assert "Left out" in user.sees
        await user.press("enter")
    assert texts(curator) == [LINT, PNPM, "Webhooks are never retried."]


async def test_undecided_candidates_wait_unless_they_are_dismissed(launch, curator, repo):
    write_session(repo, PNPM, CENTS)
    async with launch() as user:
        await user.press("enter", "space", "c", "enter")
        assert "in progress" in user.sees
        await user.press("enter", "c", "d", "enter")
        assert "Nothing waits" in user.sees
    assert len(texts(curator)) == 1
    assert not curator.store.read().rejections


async def test_decisions_outlast_the_process(launch, curator, repo):
    path = write_session(repo, PNPM, CENTS)
    async with launch(path) as user:
        await user.press("space", "d", "u")
        before = user.sees.splitlines()[2:5]
    async with launch(path) as user:
        assert "1 of 2 decided" in user.sees
        assert [line[2:40] for line in user.sees.splitlines()[2:5]] == [x[2:40] for x in before]
        await user.press("c", "enter")
    assert len(texts(curator)) == 1


async def test_category_scope_and_an_entry_by_hand(launch, curator, repo):
    async with launch(write_session(repo, PNPM)) as user:
        await user.press("t", "5", "asterisk", "space", "o")
        await user.type("Mail dev" + "@corp-mail.io when the queue stalls.\n")
        assert "Redacted what you typed" in user.status
        await user.press("c", "enter")
    by_text = {entry.text: entry for entry in curator.store.read().live}
    assert by_text[PNPM].topic.startswith("global/pitfalls/")
    assert "Mail [redacted email] when the queue stalls." in by_text


async def test_a_bad_topic_keeps_the_form_and_its_text(launch, repo):
    async with launch(write_session(repo, PNPM)) as user:
        await user.type("e Truly.")
        await user.press("tab")
        await user.retype("../up\n")
        assert "cannot be a topic" in user.status
        await user.retype("tools")
        await user.press("escape")
        assert "Truly." in user.sees
        assert "0 of 1 decided" in user.sees
        await user.press("u")
        assert "Truly." not in "".join(user.sees.splitlines()[:-2])


async def test_a_line_of_the_transcript_becomes_a_candidate(launch, curator, repo):
    async with launch(write_session(repo, PNPM)) as user:
        await user.press("enter")
        assert f"> 2    you   {PNPM}" in user.sees
        await user.press("slash")
        await user.type("checkout page\n")
        await user.press("o", "space", "c", "enter")
    (entry,) = curator.store.read().live
    assert entry.sources[0].quote == "Please look at the checkout page."


async def test_the_outside_editor_and_its_failure(launch, repo, monkeypatch, tmp_path):
    editor = tmp_path / "editor.py"
    editor.write_text("import sys\nopen(sys.argv[1], 'w').write('Use\\npnpm.')")
    async with launch(write_session(repo, PNPM)) as user:
        monkeypatch.setenv("EDITOR", "no-such-editor")
        await user.press("E")
        assert "could not be started" in user.status
        monkeypatch.setenv("EDITOR", f"{sys.executable} {editor}")
        await user.press("E")
        assert "[+] Use pnpm." in user.sees


async def test_the_changelog_is_copied_and_saved_but_not_over_a_users_file(launch, repo):
    (repo / "memory-changelog.md").write_text("Earlier.\n")
    async with launch(write_session(repo, PNPM)) as user:
        await user.press("space", "c", "enter", "L", "y", "s", "enter")
        assert "— written —" in user.app.clipboard
        assert (repo / "memory-changelog.md").read_text() == "Earlier.\n"
        await user.retype("new.md\n")
        assert (repo / "new.md").read_text(encoding="utf-8") == user.app.clipboard


async def test_a_blocked_store_keeps_the_decisions(launch, curator, repo):
    curator.store.apply([Add(LINT, "convention")], "cli")
    store = curator.store.folder / "store.json"
    sound = store.read_bytes()
    async with launch(write_session(repo, PNPM)) as user:
        await user.press("space", "c")
        store.write_bytes(b"{")
        await user.press("enter")
        assert "BLOCKED" in user.status
        store.write_bytes(sound)
        await user.press("c", "enter")
    assert texts(curator) == [LINT, PNPM]


async def test_a_trivial_session_says_that_it_has_no_lesson(launch, repo):
    async with launch(write_session(repo)) as user:
        assert "No lesson waits here." in user.sees
        await user.press("space")
        assert "nothing here to decide" in user.status


async def test_another_projects_transcript_is_named_as_such(launch, tmp_path):
    async with launch(write_session(tmp_path / "blog", PNPM), (200, 60)) as user:
        assert "not in this project" in user.status
        await user.press("space", "c")
        assert "not in this project" in user.reads


async def test_the_preview_names_the_entries_behind_a_finding(launch, curator):
    texts = RETRIES, RETRIES.replace("5", "3")
    curator.store.apply([Add(text, "convention") for text in texts], "cli")
    async with launch() as user:
        await user.press("3", "p", "c")
        assert "3 times" in user.reads.partition("Worth a look")[2]


async def test_a_passage_is_quoted_and_is_worded_with_its_evidence_in_view(launch, curator, repo):
    path = write_session(repo, PNPM, CENTS)
    async with launch(path, (80, 24)) as user:
        kept = curator.inbox().kept
        draft = kept.load("claude-code:aaaa1111")
        rule, passage = draft.candidates[:2]
        kept.save(replace(draft, candidates=(rule, replace(passage, lead=True))))
        user.app.screen.follow()
        await user.wait()
        assert re.search(rf"{rule.text} +│", user.sees)
        assert re.search(rf'Passages found without a model.*\n.*"{passage.text}"', user.sees)
        await user.press("A", "A")
        assert "one by one" in user.status
        await user.press("space", "ctrl+u")
        assert f"you   {passage.text}" in user.sees
        await user.type("In my words.\n")
        assert "All decided" in user.status
        await user.press("c", "enter")
    assert texts(curator) == [rule.text, "In my words."]


async def test_a_long_lesson_is_read_whole_beside_the_line_that_it_resembles(
    launch, repo, monkeypatch
):
    monkeypatch.setenv("NO_COLOR", "1")
    (repo / "AGENTS.md").write_text("- Run the migrations first, and seed the database after.\n")
    rule = (
        "Always seed the database only after the migrations have run, also on a colleague's laptop."
    )
    async with launch(write_session(repo, rule), (80, 24)) as user:
        assert rule in user.reads and "AGENTS.md:1" in user.sees
        assert user.reads.count("*migrations*") + user.reads.count("*migrations ") == 2
