import json

import pytest

from memcurator.agents.hooks.settings import is_on
from memcurator.config import save_setting
from memcurator.curator import Curator


@pytest.fixture
def claude(tmp_path, monkeypatch):
    """On PATH, and never run."""
    program = tmp_path / "bin/claude"
    program.parent.mkdir()
    program.touch(0o755)
    monkeypatch.setenv("PATH", str(program.parent), prepend=":")
    return program


@pytest.fixture
def blog(tmp_path, git):
    git(tmp_path, "init", "-q", "blog")
    return tmp_path / "blog"


def consent(folder, **flags):
    return Curator(folder, **flags).consent()


def uses(folder):
    each = consent(folder)
    return each.chosen, each.in_background, each.unattended


def answer_as_first_release(folder, agreed):
    curator = Curator(folder)
    uploads = {"uploads": {curator.project.id: agreed}}
    (curator.home.data / "answers.json").write_text(json.dumps(uploads))


def test_an_agent_or_a_key_is_offered_and_is_no_consent(repo, claude, monkeypatch):
    monkeypatch.setenv("GEMINI_API_KEY", "dummy")
    assert consent(repo).offered() == ["gemini", "claude-code"]
    assert consent(repo).in_app() == ("gemini", "unasked")
    assert uses(repo) == ("none", "none", "none")


def test_a_choice_reaches_neither_scripts_nor_other_projects(repo, blog, claude):
    consent(repo).choose("claude-code")
    assert consent(repo).in_app() == ("claude-code", "given")
    assert uses(repo) == ("claude-code", "none", "none")
    assert consent(blog).in_app() == ("claude-code", "unasked")
    assert consent(repo, llm="none").chosen == "none"


def test_background_drafting_is_switched_for_the_hook_too(repo, blog, home, claude):
    consent(repo).choose("claude-code", background=True)
    consent(blog).choose("claude-code")
    assert is_on(home, "background_drafts")
    assert (uses(repo)[1:], uses(blog)[1]) == (("claude-code", "none"), "none")
    consent(repo).choose("none", background=True)
    assert not is_on(home, "background_drafts")


def test_background_drafting_by_rules_neither_starts_to_send_nor_stops(repo, home, claude):
    save_setting(home, "background_drafts", True)
    consent(repo).choose("claude-code")
    assert (consent(repo).in_background, is_on(home, "background_drafts")) == ("none", True)


def test_an_old_refusal_outlasts_a_yes_for_all_projects(repo, blog, claude):
    answer_as_first_release(repo, False)
    consent(blog).choose("claude-code", all_projects=True, background=True)
    assert (consent(repo).in_app()[1], uses(repo)) == ("refused", ("none", "none", "none"))
    consent(repo).choose("claude-code", all_projects=True)
    assert consent(repo).in_app() == ("claude-code", "given")


def test_an_old_yes_is_to_gemini_alone(repo, claude, monkeypatch):
    answer_as_first_release(repo, True)
    assert consent(repo).in_app() == ("none", "given")
    monkeypatch.setenv("GEMINI_API_KEY", "dummy")
    assert consent(repo).in_app() == ("gemini", "given")
    assert uses(repo) == ("gemini", "none", "none")


def test_no_model_for_all_projects_withdraws_every_yes(repo, blog, claude):
    consent(blog).choose("claude-code")
    consent(repo).choose("none", all_projects=True)
    assert consent(blog).chosen == "none"


def test_a_yes_to_one_server_is_none_to_another(repo):
    def at(address):
        return consent(repo, openai_base_url=address, openai_model="small")

    at("http://localhost:8080/v1").choose("openai")
    assert at("http://localhost:8080/v1").in_app() == ("openai", "given")
    assert at("http://localhost:9090/v1").in_app() == ("openai", "unasked")


def test_source_code_is_agreed_to_for_one_project_and_destination(repo, blog, claude):
    consent(repo).choose("claude-code", all_projects=True)
    assert not consent(repo, llm="claude-code").allows_code("Anthropic")
    consent(repo).allow_code("Anthropic")
    assert consent(repo).allows_code("Anthropic")
    assert not (consent(repo).allows_code("Google") or consent(blog).allows_code("Anthropic"))
    consent(repo).choose("none")
    assert not consent(repo).allows_code("Anthropic")
