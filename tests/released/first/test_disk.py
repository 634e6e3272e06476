"""What the first release stored opens whole. record.py shows how each thing came to be there."""

import json
import subprocess

import pytest

from tests.llm.server import server_fixture  # noqa: F401
from tests.released import disk
from tests.released.doors import entries, run, run_app, run_json

CENTS = "Prices are whole cents."
QUEUE = "Never rename the queue, because the warehouse listens to it."
WORKER = "Never email from a worker, because retries send it twice."
MIGRATIONS = "Name each migration after the table that it changes."


def test_the_history_is_undone_to_its_start(shop):
    history = run_json("history")
    assert len(history) == 12
    run("undo")
    assert QUEUE not in entries()
    assert run_json("sessions") == []
    for _ in history[1:]:
        run("undo")
    assert entries() == {}


def test_the_inbox_keeps_its_states_and_the_drafts_that_have_no_transcript(shop):
    rows = run_json("inbox")
    (proposal,) = (row["session_id"] for row in rows if row["format"] == "agent")
    assert {row["session_id"]: row["state"] for row in rows} == {
        "aaaa1111": "reviewed",
        "bbbb2222": "in progress",
        "cccc3333": "new",
        "dddd4444": "new",
        proposal: "new",
    }
    for session, lesson in (
        ("dddd4444", "Never reuse a coupon code, because refunds look it up."),
        (proposal, "The courier's sandbox forgets parcels at midnight."),
    ):
        assert [each["text"] for each in run_json("extract", session)["candidates"]] == [lesson]


def test_what_was_approved_or_rejected_is_not_offered_again(shop):
    offered = json.dumps(run_json("extract", "aaaa1111")["candidates"])
    assert "rename the queue" not in offered
    assert "log card numbers" not in offered
    assert entries()[MIGRATIONS]["sources"][0]["ref"] == "CLAUDE.md:3"
    assert run_json("import", "CLAUDE.md")["candidates"] == []


@pytest.mark.parametrize("transcript", ["kept", "deleted"])
def test_a_half_finished_review_resumes_with_its_decisions(shop, user_home, transcript):
    if transcript == "deleted":
        (user_home / ".claude/projects/shop/bbbb2222.jsonl").unlink()
    before = entries()
    opening, *_ = run_app("bbbb2222", typing=["/drift\n", " ", "c", "\n"])
    assert "Never cache the basket page" in opening
    assert entries().keys() - before.keys() == {
        "Deploy on weekdays. Not on Fridays.",  # what was staged in Memory is written with them
        "Browser tests need the sample catalogue. Seed the database before the browser tests.",
        WORKER,
        "Never round the tax per line, because the totals drift. Ask first.",  # edited, left open
    }
    rejected = [each["text"] for each in run_json("export", "--to", "json")["rejections"]]
    assert "Never delete a customer row, because invoices point to it." in rejected


def test_a_project_that_refused_uploads_is_not_asked_again_and_sends_nothing(shop, server):
    (screen,) = run_app("cccc3333")
    assert "Never store prices as floats" in screen
    assert server.url not in screen  # the question names where the session would go
    assert server.received == []


def test_staged_changes_are_there_and_can_be_written(shop):
    before = entries()
    run_app(typing=["3", "c", "\n"])
    after = entries()
    edited = "Deploy on weekdays. Not on Fridays."
    merged = "Browser tests need the sample catalogue. Seed the database before the browser tests."
    assert after.keys() - before.keys() == {edited, merged, WORKER}
    assert after[edited]["id"] == before["Deploy on weekdays."]["id"]
    assert {source["ref"] for source in after[merged]["sources"]} == {"first", "second"}
    assert "The fax gateway drops long pages." in entries("--pruned")


def test_exported_files_show_no_change(shop):
    assert run_json("import", *disk.EXPORTS.values())["candidates"] == []
    for target in disk.EXPORTS:
        assert run_json("export", "--to", target)["changed"] == [], target


def test_the_sync_state_tells_our_change_from_a_teammates(shop):
    edit = {"op": "edit", "id": entries()[CENTS]["id"], "text": "Prices are whole pence."}
    run("apply", "-", stdin=json.dumps({"changes": [edit]}))
    for target in disk.EXPORTS:
        assert run_json("export", "--to", target)["changed"], target


def test_a_teammates_edit_of_an_exported_file_is_imported(shop):
    id = entries()[CENTS]["id"]
    exported = shop / "AGENTS.md"
    exported.write_text(exported.read_text().replace("whole cents", "whole pence"))
    disk.commit(shop, "AGENTS.md")
    run("import", "AGENTS.md", "--approve")
    assert entries()["Prices are whole pence."]["id"] == id


def test_the_hook_takes_a_project(shop, user_home):
    disk.delete_exports(shop)
    command = [disk.PROGRAM, "hook", "session-start", "--project", shop]
    started = subprocess.run(command, cwd=user_home, input="{}", capture_output=True, text=True)
    assert CENTS in started.stdout
