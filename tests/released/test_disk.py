"""What the first release stored opens whole. record.py shows how each thing came to be there."""

import json
import subprocess

import pytest

from tests.llm.server import server_fixture  # noqa: F401
from tests.released import disk
from tests.released.doors import run, run_app, run_json

CENTS = "Prices are whole cents."
QUEUE = "Never rename the queue, because the warehouse listens to it."
MIGRATIONS = "Name each migration after the table that it changes."


def entries(*flags):
    return {each["text"]: each for each in run_json("list", *flags)}


def delete_exports(shop):
    """A hook leaves out what its agent loads from these."""
    for path in (shop / name for name in disk.EXPORTS.values()):
        if path.is_file():
            path.unlink()


def contains(today, released):
    """Whether every released value is still there; fields may have been added."""
    if isinstance(released, dict):
        return all(key in today and contains(today[key], released[key]) for key in released)
    if isinstance(released, list):
        return all(any(contains(each, wanted) for each in today) for wanted in released)
    return today == released


def test_the_store_holds_all_that_the_release_backed_up(shop, user_home):
    released = json.loads((user_home / "backup.json").read_text())
    run("add", "A write saves the store in today's format.", "--category", "module")
    today = run_json("export", "--to", "json")
    for table in ("entries", "sessions", "rejections"):
        assert released[table]
        assert contains(today[table], released[table]), table


def test_an_exported_backup_is_restored_into_an_empty_store(shop, user_home, monkeypatch):
    before = entries(), entries("--pruned"), run_json("sessions")
    monkeypatch.setenv("MEMCURATOR_HOME", str(user_home / "empty"))
    run("import", str(user_home / "backup.json"), "--approve")
    assert (entries(), entries("--pruned"), run_json("sessions")) == before


def test_a_damaged_store_is_restored_from_its_backups(shop, user_home):
    before = entries()
    (store,) = user_home.glob("memcurator/projects/*/store.json")
    store.write_text("{")
    run("restore")
    assert entries() == before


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
        "Never email from a worker, because retries send it twice.",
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
    assert after.keys() - before.keys() == {edited, merged}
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


@pytest.mark.parametrize("agent", disk.AGENTS)
def test_the_installed_hooks_give_memory_and_note_the_session(shop, user_home, monkeypatch, agent):
    delete_exports(shop)
    recorded = (user_home / ".claude/projects/shop/cccc3333.jsonl").read_text()
    transcript = user_home / "elsewhere.jsonl"
    transcript.write_text(recorded.replace("cccc3333", "eeee5555"))
    folder = {"workspace_roots": [str(shop)]} if agent == "cursor" else {"cwd": str(shop)}
    payload = json.dumps(folder | {"source": "startup", "transcript_path": str(transcript)})

    with monkeypatch.context() as environment:
        environment.delenv("MEMCURATOR_HOME")  # an agent may not pass it on
        start, end = (
            subprocess.run(
                line, shell=True, cwd=user_home, input=payload, capture_output=True, text=True
            )
            for line in disk.installed_hooks(user_home, agent)
        )
    assert (start.returncode, start.stderr, end.returncode, end.stderr) == (0, "", 0, "")
    assert CENTS in start.stdout
    assert "Answer in British English." in start.stdout
    assert "eeee5555" in [row["session_id"] for row in run_json("inbox")]


def test_the_hook_takes_a_project(shop, user_home):
    delete_exports(shop)
    command = [disk.PROGRAM, "hook", "session-start", "--project", shop]
    started = subprocess.run(command, cwd=user_home, input="{}", capture_output=True, text=True)
    assert CENTS in started.stdout


def test_setup_removes_what_the_release_installed_and_nothing_else(shop, user_home):
    for agent in disk.AGENTS:
        run("setup", agent, "--remove", "--yes")
    left = {
        path.relative_to(user_home).as_posix(): path.read_text()
        for path in [*user_home.glob(".*"), *user_home.glob(".*/**/*")]
        if path.is_file() and path.suffix != ".jsonl"
    }
    assert left == {name: text for name, text in disk.OWN_FILES.items() if name.startswith(".")}


def test_setting_up_again_does_not_double_the_hooks(shop, user_home):
    for agent in disk.AGENTS:
        run("setup", agent, "--yes")
        starts = [line for line in disk.installed_hooks(user_home, agent) if "-start" in line]
        assert len(starts) == 1, agent
