import json

from msgspec.structs import replace

from memcurator.answers import answering
from memcurator.model.changes import Add, Prune
from tests.sessions import CENTS, LINT, PNPM, RETRIES, write_session


async def test_an_empty_inbox_says_where_it_looked(launch):
    async with launch() as user:
        assert "~/.claude/projects" in user.sees
        assert "opens any transcript file" in user.sees


async def test_sessions_are_folded_filtered_and_dismissed(launch, curator, repo):
    write_session(repo, PNPM, title="Packages")
    write_session(repo, CENTS, id="bbbb2222", title="Prices", hours_ago=2)
    write_session(repo, id="cccc3333", title="Chat", hours_ago=3)
    async with launch() as user:
        assert "Chat" not in user.sees
        await user.press("full_stop")
        assert "(trivial) Chat" in user.sees
        await user.type("/pric\n")
        assert "Packages" not in user.sees
        await user.press("d")
    assert curator.store.read().sessions["claude-code:bbbb2222"].state == "dismissed"


async def test_a_recurring_lesson_is_one_candidate_with_every_source(launch, curator, repo):
    write_session(repo, LINT, PNPM)
    write_session(repo, PNPM, id="bbbb2222", agent="codex")
    async with launch() as user:
        await user.press("b")
        assert "said in 2 sessions, to 2 agents" in user.sees
        await user.press("space", "c", "enter")
    (entry,) = curator.store.read().live
    assert (entry.text, len(entry.sources)) == (PNPM, 2)
    assert curator.inbox().tally().lessons == 1


async def test_an_unassigned_session_is_assigned_for_good(launch, tmp_path):
    write_session(tmp_path / "gone", PNPM, title="Orphan")
    async with launch() as user:
        assert "Orphan" not in user.sees
        await user.press("right_square_bracket")
        assert "Unassigned: Orphan" in user.sees
        await user.press("P", "enter")
    async with launch() as user:
        assert "Orphan" in user.sees


async def test_another_projects_lessons_go_to_its_own_store(launch, curator, tmp_path, git, cli):
    git(tmp_path, "init", "-q", "blog")
    write_session(tmp_path / "blog", PNPM)
    async with launch(everywhere=True) as user:
        await user.press("enter", "space", "c", "enter")
    assert curator.store.read().live == []
    assert PNPM in cli("list", "--project", tmp_path / "blog").stdout


async def test_a_file_of_many_conversations_gives_a_picker(launch, repo):
    records = [
        {"sessionId": id, "prompt": rule, "thought": "", "response": "Noted.", "timestamp": 1}
        for id, rule in (("one", PNPM), ("two", CENTS))
    ]
    (repo / "neo.json").write_text(json.dumps({"memories": records}))
    async with launch() as user:
        await user.type("oneo.json\n")
        assert "This file holds 2 conversations" in user.sees
        await user.press("2")
        assert "0 of 1 decided" in user.sees


async def test_a_missing_file_is_named(launch):
    async with launch() as user:
        await user.type("onowhere.jsonl\n")
        assert "nowhere.jsonl" in user.status


async def test_what_another_app_has_written_stops_waiting(launch, curator):
    ids = curator.store.apply([Add(f"{PNPM} {it}", "convention") for it in ("", "OK")], "cli").ids
    async with launch() as user:
        assert "1 to decide" in user.reads
        curator.store.apply([Prune(ids[0])], "cli")
        user.app.screen.tick()
        await user.wait()
        assert "1 to decide" not in user.reads


async def test_undo_after_a_dismissal_brings_the_session_back(launch, curator, repo):
    write_session(repo, PNPM)
    curator.staged.stage("Added", [Add("Prices are whole cents", "invariant")])
    async with launch() as user:
        await user.press("G", "d", "u")
        assert "1 session to review" in user.reads and len(curator.queue.touched) == 1
        await user.press("u")
        assert not curator.queue.touched


async def test_set_up_and_import_are_offered_once(launch, curator, repo, user_home):
    with answering(curator.home) as answers:
        answers.offered_setup = False
    (repo / "AGENTS.md").write_text(f"# Rules\n\n- {LINT}\n")
    write_session(repo, PNPM)
    async with launch() as user:
        await user.press("enter", "space", "c", "enter")
        assert "Set up Claude Code" in user.sees
        await user.press("1", "y")
        assert "session-start" in (user_home / ".claude/settings.json").read_text()

        await user.press("S", "G", "k", "enter")
        assert "AGENTS.md:3" in user.sees
        await user.press("space", "c", "enter")
        assert "Set up Claude Code" not in user.sees
    assert sorted(entry.text for entry in curator.store.read().live) == [LINT, PNPM]


async def test_a_summary_is_searched_edited_and_outlives_its_transcript(launch, curator, repo):
    curator.store.apply([Add(LINT, "convention")], "cli")
    path = write_session(repo, PNPM, title="Packages")
    async with launch(path) as user:
        await user.press("space", "s", "space", "c", "enter")
    path.unlink()
    async with launch() as user:
        await user.press("4")
        assert f"Gave {PNPM}" in user.reads and "no transcript file" in user.sees
        await user.press("e", "tab")
        await user.retype("Tooling\n")
        await user.press("c", "enter")
        assert curator.store.read().summaries[0][1].title == "Tooling"
        await user.type("/zebra\n")
        assert "Nothing matches" in user.sees
        await user.press("escape", "d", "c", "enter")
    assert curator.store.read().summaries == []


async def test_unassigned_sessions_make_a_queue_that_says_where_it_goes(
    launch, curator, repo, tmp_path
):
    write_session(tmp_path / "gone", PNPM)
    write_session(repo, CENTS, id="bbbb2222", hours_ago=5)
    async with launch(everywhere=True) as user:
        await user.press("b", "space", "c")
        assert "From unassigned sessions, to be filed in shop." in user.reads
        assert CENTS not in user.reads
        await user.press("enter")
    assert [entry.text for entry in curator.store.read().live] == [PNPM]


async def test_a_fresh_clone_offers_the_teams_memory_first_and_alone(
    launch, repo, cli, tmp_path, monkeypatch
):
    (repo / "AGENTS.md").write_text(f"# Rules\n\n- {LINT}\n")
    with monkeypatch.context() as teammate:
        teammate.setenv("MEMCURATOR_HOME", str(tmp_path / "teammate"))
        cli("add", CENTS, "--category", "convention")
        cli("export", "--to", "agents-md")
    write_session(repo, PNPM)
    async with launch() as user:
        assert "> 1 to decide From your team" in user.reads
        await user.press("enter")
        assert [item.text for item in user.app.opened[1].shown()] == [CENTS]
        await user.press("space", "c", "enter", "1")
        assert "From your team" not in user.sees
    assert CENTS in cli("list").stdout


async def test_findings_wait_in_the_inbox_and_passages_are_not_counted(launch, curator, repo):
    curator.store.apply(
        [Add(RETRIES, "decision"), Add(RETRIES.replace("5", "3"), "pitfall")], "cli"
    )
    write_session(repo, PNPM, title="Packages")
    curator.inbox().refresh()
    draft = (kept := curator.inbox().kept).load("claude-code:aaaa1111")
    kept.save(replace(draft, candidates=(replace(draft.candidates[0], lead=True),)))
    async with launch(size=(80, 24)) as user:
        assert "> 1 to decide Findings" in user.reads and "not drafted Packages" in user.reads
        await user.press("j")
        assert user.status.startswith("1 session not drafted.")
        await user.press("k", "enter", "d", "c", "enter")
        assert "Findings" not in user.sees
    assert len(curator.entries()) == 2
