"""What only the second release stored opens whole."""

import json
import subprocess

import pytest

from tests.released import disk
from tests.released.doors import entries, run, run_json

TICKET = "- Keep each branch to one ticket.\n"
REBASE = "- Rebase before asking for a review.\n"


@pytest.fixture
def release():
    return "second"


def test_an_edit_of_a_rule_file_is_undone(shop):
    edited = (shop / "CLAUDE.md").read_text()
    assert TICKET not in edited
    run("undo")
    assert (shop / "CLAUDE.md").read_text() == edited.replace(REBASE, TICKET + REBASE)


def test_archived_history_is_listed_and_undone(shop, user_home):
    assert list(user_home.glob("memcurator/projects/*/history/*.json"))
    *_, oldest = run_json("history")
    assert len(oldest["changes"]) == 13
    run("undo", oldest["id"])
    assert entries().keys() == {
        "Answer in British English.",
        "Never rename the queue, because the warehouse listens to it.",
    }


def test_forgotten_words_stay_forgotten(shop):
    with pytest.raises(AssertionError, match="erased with `forget`"):
        run("add", "The safe is behind the green painting.", "--category", "module")


def test_the_inbox_keeps_its_sessions_with_the_one_assigned_by_hand(shop):
    states = {row["session_id"]: row["state"] for row in run_json("inbox")}
    assert states.keys() >= {"bbbb2222", "cccc3333", "dddd4444", "eeee5555"}
    assert states["aaaa1111"] == "reviewed"
    assert [each["title"] for each in run_json("sessions")] == ["Checkout 1"]


def test_a_models_draft_and_an_agents_proposal_outlast_their_transcripts(shop):
    (proposal,) = (row["session_id"] for row in run_json("inbox") if row["format"] == "agent")
    for session, lesson in (
        ("dddd4444", "Never reuse a coupon code, because refunds look it up."),
        (proposal, "The courier's sandbox forgets parcels at midnight."),
    ):
        (candidate,) = run_json("extract", session)["candidates"]
        assert (candidate["text"], candidate["by"]) == (lesson, "model")


def test_what_was_delivered_is_still_counted(shop):
    assert "1 at session start" in run("get", "1111111111")


def test_a_refusal_here_outranks_the_model_for_all_projects(shop, tmp_path):
    def complaint(folder):
        command = [disk.PROGRAM, "tidy", "--project", folder]
        run("add", "Carts expire.", "--category", "module", "--project", str(folder))
        return subprocess.run(command, capture_output=True, text=True).stderr

    assert "--llm" in complaint(shop)
    assert "GEMINI_API_KEY" in complaint(tmp_path)  # it would ask Gemini, and has no key


def test_exports_show_only_the_teammates_changes(shop):
    assert run_json("export", "--to", "markdown")["changed"] == []
    offered = {each["text"] for each in run_json("import", "GEMINI.md")["candidates"]}
    assert "Prices are whole pence." in offered
    assert offered <= {"Prices are whole pence.", "Gift wrap is free all year."}


def test_the_installed_prompt_and_tool_hooks_answer_before_any_command_has_run(shop, user_home):
    disk.delete_exports(shop)
    lines = disk.installed_hooks(user_home, "claude-code")
    fields = {"cwd": str(shop), "session_id": "ffff6666", "tool_name": "Read"}
    fields |= {"prompt": "Why does the fax gateway drop long pages?"}
    fields |= {"tool_input": {"file_path": str(shop / "cart.py")}}
    for event, name in (("prompt", "UserPromptSubmit"), ("tool", "PostToolUse")):
        line = next(line for line in lines if f" hook {event} " in line)
        payload = json.dumps(fields | {"hook_event_name": name})
        done = subprocess.run(line, shell=True, input=payload, capture_output=True, text=True)
        assert (done.returncode, done.stderr) == (0, "")
        assert event == "tool" or "The fax gateway drops long pages." in done.stdout
