"""What every release stored opens whole. Its record.py shows how each thing came to be there."""

import json
import subprocess

import pytest

from memcurator.known_agents import AGENTS
from tests.released import disk
from tests.released.doors import entries, run, run_json

pytestmark = pytest.mark.parametrize("release", disk.RELEASES)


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


@pytest.mark.parametrize("agent", disk.AGENTS)
def test_the_installed_hooks_give_memory_and_note_the_session(shop, user_home, monkeypatch, agent):
    disk.delete_exports(shop)
    recorded = (user_home / ".claude/projects/shop/cccc3333.jsonl").read_text()
    transcript = user_home / "elsewhere.jsonl"
    transcript.write_text(recorded.replace("cccc3333", "eeee5555"))
    folder = {"workspace_roots": [str(shop)]} if agent == "cursor" else {"cwd": str(shop)}
    fields = {"source": "startup", "prompt": "Hello.", "transcript_path": str(transcript)}
    payload = json.dumps(folder | fields | {"session_id": "eeee5555"})

    with monkeypatch.context() as environment:
        environment.delenv("MEMCURATOR_HOME")  # an agent may not pass it on
        runs = [
            subprocess.run(
                line, shell=True, cwd=user_home, input=payload, capture_output=True, text=True
            )
            for line in disk.installed_hooks(user_home, agent)
        ]
    assert {(each.returncode, each.stderr) for each in runs} == {(0, "")}
    given = "".join(each.stdout for each in runs)  # Gemini CLI is given it with the first prompt
    assert "Prices are whole cents." in given
    assert "Answer in British English." in given
    assert "eeee5555" in [row["session_id"] for row in run_json("inbox")]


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
        assert len(list(disk.installed_hooks(user_home, agent))) == len(AGENTS[agent].hooks), agent


def test_a_damaged_store_is_restored_from_its_backups(shop, user_home):
    before = entries()
    (store,) = user_home.glob("memcurator/projects/*/store.json")
    store.write_text("{")
    run("restore")
    assert entries() == before
