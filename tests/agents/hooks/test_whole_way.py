"""From a transcript, through approval and set-up, into each agent's next session."""

import json
import os

import pytest

from memcurator.curator import Curator
from memcurator.model.changes import Add
from tests.agents.hooks.agents import AGENTS, context_in, payload, run_installed, write_transcript


@pytest.mark.skipif(os.name == "nt", reason="runs the command in a POSIX shell")
@pytest.mark.parametrize("agent", AGENTS)
def test_an_approved_lesson_reaches_the_next_session(
    agent, cli, repo, git, tmp_path, user_home, monkeypatch
):
    monkeypatch.setenv("MEMCURATOR_HOME", str(tmp_path / "Jo's memory home"))
    assert cli("setup", agent, "--yes").exit_code == 0
    transcript = write_transcript(tmp_path / "session.jsonl", repo)
    assert run_installed(user_home, agent, payload(agent, "End", repo, transcript)) == ""

    curator = Curator(repo)
    inbox = curator.inbox()
    inbox.refresh()
    (draft,) = inbox.drafts()
    start = payload(agent, "Start", repo)
    assert context_in(run_installed(user_home, agent, start)) == ""
    curator.store.apply([Add(it.text, it.category) for it in draft.candidates], "app")

    if agent == "gemini-cli":
        assert run_installed(user_home, agent, start) == ""
        start = start | {"session_id": "s2", "hook_event_name": "BeforeAgent", "prompt": "Hello."}
    output = run_installed(user_home, agent, start)
    assert "make protos" in context_in(output)
    assert context_in(output) == cli("context").stdout
    if agent == "cursor":
        assert list(json.loads(output)) == ["additional_context"]
    else:
        assert json.loads(output) == {
            "hookSpecificOutput": {
                "hookEventName": start["hook_event_name"],
                "additionalContext": context_in(output),
            }
        }
        assert run_installed(user_home, agent, start | {"source": "resume"}) == ""

    namesake = tmp_path / "elsewhere" / repo.name
    git(tmp_path, "init", "-q", namesake)
    elsewhere = payload(agent, "Start", namesake) | {"hook_event_name": start["hook_event_name"]}
    assert run_installed(user_home, agent, elsewhere | {"session_id": "s3"}) == ""
