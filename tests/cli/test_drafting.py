import json
import subprocess
import sys

import pytest

from tests.llm.server import TOKENS, answer, google_error, lesson, server_fixture  # noqa: F401

CHAT = [
    ("user", "Can you add a lockfile check to the build?"),
    ("assistant", "Added a lockfile check that runs npm ci."),
    (
        "user",
        "No, always use pnpm in this repo, never npm, because npm breaks the curator links.",
    ),
    ("assistant", "Understood. I switched the check to pnpm."),
]
RULE = lesson("Install with pnpm: npm breaks curator links.", "always use pnpm in this repo", 2)


def saved(path, chat):
    path.write_text(json.dumps([{"role": role, "content": text} for role, text in chat]))
    return path


@pytest.fixture
def chat(tmp_path):
    return saved(tmp_path / "chat.json", CHAT)


@pytest.fixture
def run(cli):
    def run_json(*arguments, exit_code=0):
        result = cli(*arguments, "--json")
        assert result.exit_code == exit_code, result.stderr
        return json.loads(result.stdout)

    return run_json


def test_a_key_alone_calls_no_model(run, cli, chat, server):
    result = run("extract", chat)
    first = result["candidates"][0]
    assert "pnpm" in first["text"]
    assert (first["evidence"][0]["turn"], first["relation"]) == (2, "new")
    assert result["summary"].startswith("Goals: Add a lockfile check to the build.")
    assert (result["author"], result["model"], result["warnings"]) == ("assembled", None, [])
    assert "assembled" in cli("extract", chat).stdout
    assert "assembled" in cli("summarize", chat).stdout
    assert (server.received, run("list"), run("sessions")) == ([], [], [])


def test_extract_without_a_model_stays_light(chat, repo):
    code = (
        "import sys; from memcurator.cli import main;"
        f"main(['extract', {str(chat)!r}, '--llm', 'none'], standalone_mode=False);"
        "print({'google.genai', 'httpx2', 'memcurator.llm.clients', 'textual'} & set(sys.modules))"
    )
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert result.stdout.endswith("set()\n")


def test_candidates_are_held_against_the_store(run, chat):
    first = run("extract", chat)["candidates"][0]
    entry = run("add", first["text"], "--category", first["category"], "--topic", "pnpm")
    again = run("extract", chat)["candidates"][0]
    assert (again["relation"], again["matches"][0]["id"]) == ("duplicate", entry["id"])
    assert again["topic"] == entry["topic"]


def test_what_was_forgotten_is_not_offered_or_cached(run, cli, chat, server, home):
    server.will(answer(RULE))
    run("extract", chat, "--llm", "openai")
    entry = run("add", RULE["text"], "--category", "convention")
    assert cli("forget", entry["id"], "--yes").exit_code == 0
    assert not [path for path in home.data.rglob("*.json") if RULE["text"] in path.read_text()]
    offered = [each["text"] for each in run("extract", chat, "--llm", "openai")["candidates"]]
    assert not [text for text in offered if text == RULE["text"] or "forgotten" in text]


def test_a_trivial_session_is_neither_summarised_nor_sent(run, cli, tmp_path, server):
    short = saved(tmp_path / "short.json", [("user", "What time is it?"), ("assistant", "Noon.")])
    result = run("extract", short, "--llm", "gemini")
    assert (result["candidates"], result["summary"]) == ([], None)
    assert "Nothing cleared the bar" in cli("extract", short).stderr
    assert run("summarize", short, "--llm", "gemini", "--approve")["summary"] is None
    assert "fewer than 3 messages" in cli("summarize", short).stderr
    assert (server.received, run("sessions")) == ([], [])


@pytest.mark.parametrize("provider", ["gemini", "openai"])
def test_one_request_serves_both_commands(run, cli, chat, server, monkeypatch, provider):
    monkeypatch.setenv("MEMCURATOR_LLM", provider)
    server.will(answer(RULE, lesson("Invented.", "nobody ever said this")))
    result = run("extract", chat)
    assert [each["text"] for each in result["candidates"]] == [RULE["text"]]
    assert result["tokens"] == TOKENS
    assert "dropped 1 candidate" in result["warnings"][0]
    assert "nothing was sent" in cli("summarize", chat, "--approve").stderr
    [stored] = run("sessions")
    assert (stored["title"], stored["summary"]) == (result["title"], result["summary"])
    assert len(server.received) == 1


def test_a_command_gets_the_tagged_request(run, chat, monkeypatch):
    code = "import sys; assert input() == '<memcurator-request>'; print(sys.argv[1])"
    monkeypatch.setenv("MEMCURATOR_COMMAND", json.dumps([sys.executable, "-c", code, answer(RULE)]))
    assert run("extract", chat, "--llm", "command")["candidates"][0]["text"] == RULE["text"]


@pytest.mark.parametrize("response", [google_error(404, "NOT_FOUND"), "Sorry, no JSON today."])
def test_a_failure_is_one_line_and_stores_nothing(run, cli, chat, server, response):
    server.will(response)
    result = cli("extract", chat, "--llm", "gemini", "--json")
    printed = json.loads(result.stdout)
    assert (result.exit_code, result.stderr) == (1, f"memcurator: {printed['warnings'][0]}\n")
    assert printed["candidates"] == run("extract", chat)["candidates"]
    result = cli("summarize", chat, "--llm", "gemini", "--approve")
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (1, "", 1)
    assert run("sessions") == []


def test_a_missing_summary_is_neither_replaced_nor_cached(run, cli, chat, server):
    server.will('{"candidates": []}', answer())
    result = cli("summarize", chat, "--llm", "openai", "--approve")
    assert (result.exit_code, run("sessions")) == (1, [])
    assert "gave no summary" in result.stderr
    assert run("summarize", chat, "--llm", "openai")["author"] == "small-model"


def test_a_dry_run_prints_the_exact_request_and_needs_no_key(run, cli, chat, server, monkeypatch):
    with monkeypatch.context() as keyless:
        keyless.delenv("GEMINI_API_KEY")
        planned = run("extract", chat, "--dry-run")
        readable = cli("summarize", chat, "--llm", "gemini", "--dry-run", "--approve")
    assert (server.received, run("sessions")) == ([], [])
    assert cli("extract", chat, "--llm", "none", "--dry-run").exit_code == 0
    assert "free tier" in readable.stderr
    run("extract", chat, "--llm", "gemini")
    assert planned["requests"] == [sent.body for sent in server.received]
    assert server.received[0].content in readable.stdout


def test_an_assembled_summary_can_be_approved_from_stdin(run, cli, chat):
    assert cli("summarize", "-", "--approve", stdin=chat.read_text()).exit_code == 0
    assert [each["author"] for each in run("sessions")] == ["assembled"]


@pytest.mark.parametrize("command", ["extract", "summarize"])
def test_a_transcript_must_be_named_and_exist(cli, command):
    assert (cli(command).exit_code, cli(command, "missing.jsonl").exit_code) == (2, 1)


def test_the_models_list_is_the_list(run, cli, chat, server):
    server.will(answer())
    assert run("extract", chat, "--llm", "openai")["candidates"] == []
    rest = run("extract", chat, "--llm", "openai", "--all")["candidates"]
    assert {(each["by"], each["weak"]) for each in rest} == {("rules", True)}
    assert "; without a model; " in cli("extract", chat).stdout


def test_invented_quotes_are_a_warning_here_and_are_asked_for_again(run, chat, server):
    server.will(answer(lesson("Invented.", "nobody ever said this")), answer(RULE))
    assert "dropped 1 candidate" in run("extract", chat, "--llm", "openai")["warnings"][0]
    assert run("extract", chat, "--llm", "openai")["candidates"][0]["text"] == RULE["text"]
