import json
import sys
import time
from datetime import timedelta

import pytest

from memcurator import clock, log
from memcurator.activity import Activity
from memcurator.cli.background import main
from memcurator.config import save_setting
from memcurator.curator import Curator
from memcurator.inbox import background
from memcurator.inbox.drafts import Drafts
from memcurator.model.changes import Mark, Summarize
from memcurator.model.memory import Summary
from tests.agents.hooks.agents import LESSON, payload, write_transcript

ANSWER = {
    "title": "Currency on orders",
    "goals": ["Add a currency field."],
    "candidates": [
        {
            "text": "Regenerate generated/ with make protos; never edit it by hand.",
            "category": "correction",
            "evidence": [{"quote": LESSON}, {"quote": "run the linter before you commit"}],
        }
    ],
}


@pytest.fixture
def end_session(home, repo, tmp_path, monkeypatch):
    monkeypatch.setattr(background, "SETTLE_SECONDS", 0)
    save_setting(home, "background_drafts", True)

    def end(session="one", lesson=LESSON):
        path = write_transcript(tmp_path / f"{session}.jsonl", repo, session, lesson)
        Activity(home).enqueue({"path": str(path), "cwd": str(repo), "session_id": session})
        main()
        return Drafts(Curator(repo).store).load(f"claude-code:{session}")

    return end


@pytest.fixture
def calls(home, tmp_path):
    """Makes a script the model, and counts its runs that our hooks would know for our own."""
    tally = tmp_path / "calls"
    tally.touch()
    script = (
        "import os, sys; open(sys.argv[1], 'a').write(os.environ['MEMCURATOR_INTERNAL_RUN']);"
        "print(sys.argv[2])"
    )
    save_setting(home, "command", [sys.executable, "-c", script, str(tally), json.dumps(ANSWER)])
    save_setting(home, "llm", "command")
    return lambda: len(tally.read_text())


def test_no_model_is_used_unless_the_setting_names_one(end_session, calls, home, repo):
    save_setting(home, "llm", "ask")
    draft = end_session()
    assert (calls(), draft.model, draft.summary.author) == (0, "", "assembled")
    assert Activity(home).waiting(str(repo))[0] == 1
    assert Curator(repo).store.history() == []


@pytest.mark.parametrize(("background", "requests"), [(False, 0), (True, 1)])
def test_the_apps_choice_holds_only_if_it_says_so(end_session, calls, home, background, requests):
    save_setting(home, "llm", "ask")
    Curator().consent().choose("command", background=background)
    end_session()
    assert calls() == requests


def test_the_daily_cap_holds_and_rules_still_draft(end_session, calls, home, monkeypatch):
    save_setting(home, "background_daily_requests", 1)
    assert end_session().candidates[0].origin == "model"
    assert end_session().model
    assert Curator().inbox().background_failure() == ""

    other = "Always run the linter before you commit."
    assert end_session("two", other).candidates[0].origin == "rules"
    assert calls() == 1
    assert "background_daily_requests" in Curator().inbox().background_failure()

    tomorrow = clock.now() + timedelta(days=1)
    monkeypatch.setattr(clock, "now", lambda: tomorrow)
    assert end_session("two", other).model
    assert (calls(), Curator().inbox().background_failure()) == (2, "")


def test_a_failure_is_logged_and_shown(end_session, home, cli):
    save_setting(home, "llm", "command")
    save_setting(home, "command", [sys.executable, "-c", "exit('out of credit')"])
    assert end_session().candidates
    assert "out of credit" in Curator().inbox().background_failure()
    assert "background: " in log.log_file(home).read_text()
    assert "out of credit" in cli("inbox").stderr


def test_summaries_can_be_approved_automatically_but_never_entries(end_session, home, repo, cli):
    save_setting(home, "auto_approve_summaries", True)
    end_session()
    curator = Curator(repo)
    ((_, summary),) = curator.store.read().summaries
    assert summary.automatic
    assert curator.store.read().entries == {}
    assert [change_set.route for change_set in curator.store.history()] == ["automatic"]
    assert "automatic summary" in cli("hook", "session-start", stdin="{}").stdout


@pytest.mark.parametrize("kept", [Summary("Mine", "Goals: my own words."), None])
def test_a_persons_decision_is_never_overruled(end_session, home, repo, kept):
    session, curator = end_session().session, Curator(repo)
    curator.store.apply([Summarize(session, kept) if kept else Mark(session, "reviewed", 2)], "app")
    save_setting(home, "auto_approve_summaries", True)
    end_session()
    assert curator.store.read().sessions[session.key].summary == kept


def test_the_hook_starts_a_detached_process(end_session, process, home, repo, tmp_path):
    fields = payload("claude-code", "End", repo, write_transcript(tmp_path / "a.jsonl", repo))
    assert process("hook", "session-end", stdin=json.dumps(fields), cwd=tmp_path).returncode == 0
    deadline = time.monotonic() + 60
    while Activity(home).waiting(str(repo))[0] == 0 and time.monotonic() < deadline:
        time.sleep(0.05)
    drafts = Drafts(Curator(repo).store)
    assert "make protos" in drafts.load_file(next(iter(drafts.versions()))).candidates[0].text
