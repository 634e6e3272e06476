"""A rule's life on screen: its triggers, its record, verifying it, and keeping it personal."""

import asyncio
import json

import pytest
from msgspec.structs import replace

from memcurator.curator import Curator
from memcurator.model.changes import Add
from memcurator.model.triggers import Trigger
from memcurator.sharing.importing import approve_import
from tests.health.verify.test_verify import rules_in, saying
from tests.inbox.record.conftest import Shop
from tests.llm.server import answer, lesson
from tests.sessions import CENTS, LINT, PNPM

PRIVATE = "Always call me Marmot in every answer."
STOP = Trigger(runs="git push", stop=True)


@pytest.fixture
def shop(repo, cli, server):
    return Shop(repo, cli, server)


async def test_a_trigger_is_tested_softened_edited_and_dropped(launch, curator, shop):
    for number in range(6):
        path = shop.session(f"s{number}", number + 1, "git status", *["git push"] * (number == 5))
    when = [{"runs": "git push", "stop": True}]
    shop.server.will(answer(lesson(LINT, "mend the checkout page", when=when)))
    curator.inbox().refresh()
    shop.curator.consent().choose("openai")
    async with launch(path, (200, 40)) as user:
        assert "It stops `git push`. Would have fired in 1 of 6 sessions." in user.reads
        await user.press("B")
        assert "session s5" in user.reads and "stopped git push" in user.reads
        await user.press("escape", "S")
        assert "(reminds)" in user.sees
        await user.press("W")
        await user.retype('runs "git status"\n')
        assert "(in most sessions)" in user.reads and "6 of 6 sessions" in user.reads
        await user.type("W")
        await user.retype("\n")
        assert "Would have fired" not in user.reads
        await user.type("uu c\n")
    assert [entry.when for entry in curator.entries()] == [(replace(STOP, stop=False),)]


async def test_one_key_proposes_triggers_and_the_file_stays_as_it_is(launch, curator, shop):
    shop.rule_file(f"- {LINT}\n")
    shop.curator.consent().choose("openai")
    when = {"when": [{"runs": ["git push*"]}]}
    shop.server.will(lambda sent: json.dumps({"rules": [{"id": rules_in(sent)[0]["id"]} | when]}))
    async with launch() as user:
        await user.press("6", "W", "y", "1", "enter")
        assert "It reminds at `git push*`" in user.reads
        await user.type(" c\n")
    assert [entry.when for entry in curator.entries()] == [(Trigger(runs="git push*"),)]
    assert (shop.root / "CLAUDE.md").read_text() == f"- {LINT}\n"


@pytest.mark.parametrize(
    ("reply", "cause"), [("You're out of extra usage", "credit"), ("Hello.", "not the JSON")]
)
async def test_a_run_that_fails_says_why(launch, shop, reply, cause):
    shop.rule_file(f"- {LINT}\n")
    shop.curator.consent().choose("openai")
    shop.server.will(reply)
    async with launch() as user:
        await user.press("6", "W", "y")
        assert cause in user.status


async def test_a_teammates_stop_is_chosen_never_approved_in_passing(
    launch, curator, cli, tmp_path, monkeypatch
):
    with monkeypatch.context() as teammate:
        teammate.setenv("MEMCURATOR_HOME", str(tmp_path / "teammate"))
        Curator(".").store.apply([Add(LINT, "convention", when=(STOP,))], "cli")
        cli("export", "--to", "agents-md")
    async with launch() as user:
        await user.press("enter", "A")
        assert "one by one" in user.status
        await user.type(" 2c\n")
    assert [entry.when for entry in curator.entries()] == [(replace(STOP, stop=False),)]


async def test_the_record_is_read_without_colour_sorted_and_struck(launch, shop, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    shop.rule_file(f"- {PNPM}\n- {CENTS}\n- {LINT}\n")
    for id, outcome in (("a", "followed"), ("b", "broken")):
        shop.session(id, 2 if id == "a" else 1)
        await asyncio.to_thread(shop.draft, {PNPM: "followed", LINT: outcome})
    async with launch() as user:
        await user.press("6", "O")
        assert "3 rules over 2 sessions: 1 followed, 1 broken, 1 never called for" in user.reads
        await user.press("escape", "enter", "s")
        assert f"> 3 {LINT} +x" in user.reads
        await user.type("/unused\n")
        assert CENTS in user.sees and PNPM not in user.sees
        await user.press("escape", "g", "H")
        assert "> you mend the checkout page" in user.reads
        await user.press("d")
    assert "x" not in shop.track(LINT).strip


async def test_verifying_asks_anew_and_its_proposal_has_the_code_beside_it(
    launch, curator, server, repo, git
):
    (repo / "pool.py").write_text("POOL_SIZE = 20\n")
    (repo / "CLAUDE.md").write_text("- The `POOL_SIZE` in pool.py is 5.\n")
    (repo / "CLAUDE.local.md").write_text(f"- {PRIVATE}\n")
    git(repo, "add", "pool.py", "CLAUDE.md")
    git(repo, "commit", "-m", "Start")
    curator.consent().choose("gemini")
    fix = {"path": "pool.py", "quote": "POOL_SIZE = 20", "wording": "`POOL_SIZE` in pool.py is 20."}
    server.will(saying(verdict="outdated", reason="It has grown.", **fix))
    async with launch() as user:
        await user.press("6", "V")
        assert "This sends source code" in user.reads and "CLAUDE.local.md" in user.reads
        assert not server.received
        await user.press("y", "n")
        assert "POOL_SIZE = 20" in user.reads
        await user.press("1", "enter", "b")
        assert [label.split()[0] for _, label in user.app.screen.rows.rows] == [
            "Correct",
            "Delete",
            "Keep",
        ]
        await user.press("1", "c", "enter")
    assert (repo / "CLAUDE.md").read_text() == "- `POOL_SIZE` in pool.py is 20.\n"
    assert not any("Marmot" in sent.content for sent in server.received)


@pytest.mark.parametrize("keys", ["3e", "3vjm", "6\nM23/marmot\ne", "6\ne Do.\n1\ne"])
async def test_a_personal_rule_reaches_no_model_from_an_editor(launch, curator, server, repo, keys):
    (local := repo / "CLAUDE.local.md").write_text(f"- {PRIVATE}\n")
    if keys.startswith("3"):
        approve_import(curator.places(), [local])
        curator.store.apply([Add(PNPM, "preference", "zzz")], "cli")
    curator.consent().choose("gemini")
    async with launch() as user:
        await user.type(keys)
        await user.press("ctrl+g")
        assert "This is personal" in user.status and not server.received


async def test_one_key_shares_a_personal_rule_and_takes_that_back(launch, curator, repo):
    (repo / "CLAUDE.local.md").write_text(f"- {PRIVATE}\n")
    async with launch() as user:
        await user.type("6\nP")
        assert not curator.is_personal("CLAUDE.local.md:1")
        await user.type("P")
        assert curator.is_personal("CLAUDE.local.md:1")


async def test_audit_counts_our_own_start_context(launch, curator, repo, cli):
    (repo / "CLAUDE.md").write_text(f"- {LINT}\n")
    cli("setup", "claude-code", "--yes")
    curator.store.apply([Add(PNPM, "convention")], "cli")
    (tokens,) = (it.memory_tokens for it in curator.survey().agents if it.name == "claude-code")
    async with launch() as user:
        await user.press("6")
        assert f"memory, through our hook {tokens}" in user.reads
        await user.press("j", "enter")
        assert PNPM in user.sees


async def test_an_entrys_page_says_what_sessions_were_told(launch, curator, repo, cli):
    curator.store.apply([Add(LINT, "convention", when=(STOP,))], "cli")
    call = {"session_id": "abc12345", "cwd": str(repo), "hook_event_name": "PreToolUse"}
    call |= {"tool_name": "Bash", "tool_input": {"command": "git push"}}
    cli("hook", "tool", "--agent", "claude-code", stdin=json.dumps(call))
    async with launch() as user:
        await user.type("3\n")
        told = user.reads.partition("Told to sessions")[2]
        assert "abc12345" in told and "git push" in told
