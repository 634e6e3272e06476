import asyncio
import json
import os
import sys
import tomllib
from pathlib import Path

import pytest

from memcurator.config import Settings
from memcurator.llm.clients import AGENTS, CLIENTS, available
from memcurator.llm.protocol import ModelError, NotSetUp, RateLimited, Reply, Request
from memcurator.llm.retry import ask
from memcurator.model.memory import Memory
from memcurator.transcripts.formats import FORMATS

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the stand-ins need #! lines")
every_agent = pytest.mark.parametrize("provider", AGENTS)

STAND_IN = """\
import json, os, pathlib, sys, time
files = {str(p): p.read_text() for p in pathlib.Path().rglob("*") if p.is_file()}
run = dict(arguments=sys.argv[1:], stdin=sys.stdin.read(), files=files, env=dict(os.environ))
print(STDOUT, flush=True)
print(STDERR, file=sys.stderr, flush=True)
pathlib.Path(sys.argv[0] + ".part").write_text(json.dumps(run))
os.rename(sys.argv[0] + ".part", sys.argv[0] + ".json")
"""


def answered(provider, text):
    usage = {"input_tokens": 100, "output_tokens": 20}
    return {
        "claude-code": [{"type": "result", "result": text, "usage": usage}],
        "codex": [
            {"type": "error", "message": "Reconnecting... 1/5"},
            {"type": "item.completed", "item": {"type": "agent_message", "text": text}},
            {"type": "item.completed", "item": {"type": "reasoning", "text": "Hmm."}},
            {"type": "turn.completed", "usage": usage},
        ],
        "gemini-cli": [
            {"type": "message", "role": "user", "content": "The prompt."},
            *({"type": "message", "role": "assistant", "content": each} for each in text),
            {"type": "result", "stats": {"total_tokens": 120}},
        ],
    }[provider]


def failed(provider, cause):
    return {
        "claude-code": [{"type": "result", "is_error": True, "result": cause}],
        "codex": [{"type": "turn.failed", "error": {"message": cause}}],
        "gemini-cli": [{"type": "result", "error": {"message": cause}}],
    }[provider]


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Puts a stand-in for an agent on PATH, and gives the file in which it records its run."""
    monkeypatch.setenv("PATH", str(tmp_path))

    def put(provider, events=None, stderr="", then=""):
        events = answered(provider, "{}") if events is None else events
        stdout = "\n".join(["A notice.", *map(json.dumps, events)])
        program = tmp_path / CLIENTS[provider](Settings()).program
        printed = f"STDOUT, STDERR = {stdout!r}, {stderr!r}"
        program.write_text(f"#!{sys.executable} -S\n{printed}\n{STAND_IN}{then}")
        program.chmod(0o700)
        return program.with_suffix(".json")

    return put


@pytest.fixture
def run(install, question):
    async def recorded(provider, request=question, **settings):
        record = install(provider)
        await CLIENTS[provider](Settings(**settings)).send(request, print)
        return json.loads(record.read_text())

    return recorded


def after(flag, run):
    arguments = run["arguments"]
    return [arguments[at + 1] for at, argument in enumerate(arguments) if argument == flag]


@every_agent
async def test_the_reply_and_its_tokens_are_read(install, call, provider):
    install(provider, answered(provider, '{"a": "何\u2028"}'))
    assert await call(provider) == Reply('{"a": "何\u2028"}', 120)


@every_agent
async def test_it_gets_the_previewed_body_away_from_the_project(repo, run, question, provider):
    ran = await run(provider)
    body = CLIENTS[provider](Settings()).body(question)
    assert (ran["stdin"], ran["files"]["instructions.md"]) == (body["prompt"], body["instructions"])
    assert ran["env"]["MEMCURATOR_INTERNAL_RUN"] == "1"
    assert not Path(ran["env"]["PWD"]).exists()


@every_agent
async def test_the_model_is_the_agents_own_unless_set(run, provider, monkeypatch):
    monkeypatch.setenv("GEMINI_MODEL", "their-own")
    assert not any(each.startswith("--model") for each in (await run(provider))["arguments"])
    assert "--model=small" in (await run(provider, agent_model="small"))["arguments"]
    own, chosen = (CLIENTS[provider](Settings(agent_model=model)) for model in ("", "small"))
    assert own.destination != chosen.destination  # so their answers are cached apart


async def test_claude_code_runs_without_tools_hooks_or_attachments(run):
    entry = {"type": "object", "properties": {"required": {}}, "required": ["required"]}
    ran = await run("claude-code", Request("", "", {"type": "array", "items": entry}))
    flags = {"--safe-mode", "--strict-mcp-config", "--no-session-persistence"}
    assert flags <= set(ran["arguments"])
    assert after("--tools", ran) == [""]
    assert ran["env"]["CLAUDE_CODE_DISABLE_ATTACHMENTS"] == "1"
    sent = json.loads(*after("--json-schema", ran))
    assert sent["items"] == {"type": "object", "properties": {"required": {}}}


async def test_no_argument_holds_what_a_windows_shim_would_act_on(run):
    schema = {"description": "a & b | <c> ^ 100%PATH%!\n"}
    ran = await run("claude-code", Request("", "", schema))
    assert set("".join(ran["arguments"])).isdisjoint("&|<>^%!\n")
    assert json.loads(*after("--json-schema", ran)) == schema


async def test_codex_keeps_its_provider_and_loses_its_servers(run, tmp_path, monkeypatch):
    monkeypatch.setenv("CODEX_HOME", str(tmp_path))
    (tmp_path / "config.toml").write_text('[mcp_servers.docs]\n[mcp_servers."a.b"]\n')
    ran = await run("codex")
    [servers] = [each for each in after("-c", ran) if each.startswith("mcp_servers")]
    off = {"enabled": False}
    assert tomllib.loads(servers) == {"mcp_servers": {"docs": off, "a.b": off}}
    assert {"features.hooks=false", "features.shell_tool=false"} <= set(after("-c", ran))
    assert after("--sandbox", ran) == ["read-only"]
    assert "--ephemeral" in ran["arguments"]
    assert "--ignore-user-config" not in ran["arguments"]

    (tmp_path / "config.toml").write_text("[mcp_servers")
    with pytest.raises(NotSetUp, match=r"config\.toml"):
        await run("codex")


async def test_gemini_cli_runs_without_hooks_or_tools(run):
    ran = await run("gemini-cli")
    assert json.loads(ran["files"][".gemini/settings.json"])["hooksConfig"] == {"enabled": False}
    assert ran["env"]["GEMINI_SANDBOX"] == "false"
    rules = tomllib.loads(ran["files"][after("--policy", ran)[0]])["rule"]
    unconditional = [rule for rule in rules if "argsPattern" not in rule]
    assert [(rule["toolName"], rule["decision"]) for rule in unconditional] == [("*", "deny")]


async def test_only_our_own_gemini_cli_session_is_removed(install, call, user_home):
    other = user_home / ".gemini/tmp/memcurator-fork"
    other.mkdir(parents=True)
    (other / ".project_root").write_text(str(user_home))
    saves = (
        "ours = pathlib.Path.home() / '.gemini/tmp/memcurator-run'; ours.mkdir();"
        "(ours / '.project_root').write_text(os.getcwd()); sys.exit(1)"
    )
    install("gemini-cli", then=saves)
    with pytest.raises(ModelError, match="exit status 1"):
        await call("gemini-cli")
    assert list(other.parent.iterdir()) == [other]


@pytest.mark.parametrize("ascii_only", [True, False])
@pytest.mark.parametrize(("provider", "mention"), [("gemini-cli", " @notes"), ("codex", "$deploy")])
async def test_a_mention_stays_text_and_comes_back_whole(install, provider, mention, ascii_only):
    text = r"Read @notes.md and \@this, then run $deploy for 5$."
    client, request = CLIENTS[provider](Settings()), Request("", text, {})
    prompt = client.body(request)["prompt"]
    assert mention not in prompt
    install(provider, answered(provider, json.dumps(prompt, ensure_ascii=ascii_only)))
    assert json.loads((await client.send(request, print)).text) == text


@pytest.mark.parametrize("provider", ["claude-code", "gemini-cli"])
@pytest.mark.parametrize("text", ["/clear", "\n !ls"])
def test_a_prompt_never_opens_with_a_command(provider, text):
    prompt = CLIENTS[provider](Settings()).body(Request("", text, {}))["prompt"]
    assert prompt[0].isalpha()
    assert prompt.endswith(text)


@every_agent
@pytest.mark.parametrize(
    ("cause", "kind", "message"),
    [
        ("Not logged in", NotSetUp, "not logged in.*to log in, run"),
        ("status 401", NotSetUp, "401.*to log in"),
        ("last status: 429", RateLimited, "usage limit.*429"),
        ("You've hit your weekly limit. Resets Monday", RateLimited, "Monday"),
        ("You're out of usage credits", RateLimited, "credit.*used up"),
        ("You're out of extra usage", RateLimited, "credit.*used up"),
        ("Increase your spend cap to continue", RateLimited, "credit.*used up"),
        ("You have no credits remaining", RateLimited, "credit.*used up"),
        ("Prompt is too long", ModelError, "llm_chunk_bytes"),
        ("The model x is not supported", NotSetUp, "agent_model"),
        ("Out of ink", ModelError, "Out of ink.*in a terminal"),
    ],
)
async def test_a_failure_gives_the_next_step(install, call, provider, cause, kind, message):
    install(provider, failed(provider, cause), then="sys.exit(1)")
    with pytest.raises(ModelError, match=message) as caught:
        await call(provider)
    assert type(caught.value) is kind


@pytest.mark.parametrize(
    ("provider", "stderr", "status", "message"),
    [
        ("claude-code", "error: unknown option '--safe-mode'", 1, "too old.*--safe-mode"),
        ("codex", "error: unexpected argument '--json' found\n\nUsage:\n...", 2, "too old.*--json"),
        ("gemini-cli", "Unknown argument: policy\nUsage:\n...", 1, "too old.*policy"),
        ("gemini-cli", "Choose a method first.", 41, "not logged in"),
    ],
)
async def test_a_refusal_to_start_is_explained(install, call, provider, stderr, status, message):
    install(provider, [], stderr, then=f"sys.exit({status})")
    with pytest.raises(NotSetUp, match=message):
        await call(provider)


@every_agent
async def test_a_missing_or_silent_agent_is_explained(install, call, provider):
    with pytest.raises(NotSetUp, match=r"not installed.*npm install"):
        await call(provider)
    install(provider, [])
    with pytest.raises(ModelError, match="empty reply"):
        await call(provider)


@every_agent
@pytest.mark.parametrize(
    ("status", "kind", "message"),
    [(503, ModelError, "still retrying.*503"), (429, RateLimited, "429")],
)
async def test_the_deadline_says_why_it_was_retrying(
    install, question, monkeypatch, provider, status, kind, message
):
    retries = [
        {"type": "system", "subtype": "api_retry", "error_status": status, "error": "busy"},
        {"type": "error", "message": f"Reconnecting... 1/5 (status {status})"},
    ]
    record = install(provider, retries, f"Attempt 1 failed with {status}", then="time.sleep(600)")
    deadline = asyncio.timeout(60)
    monkeypatch.setattr(asyncio, "timeout_at", lambda _: deadline)
    task = asyncio.create_task(ask(CLIENTS[provider](Settings()), question, Memory(), 60, print))
    while not (record.exists() or task.done()):
        await asyncio.sleep(0.01)
    deadline.reschedule(0)
    with pytest.raises(kind, match=message):
        await task


async def test_cancelling_ends_the_agents_children_too(install, call, tmp_path):
    os.mkfifo(fifo := tmp_path / "held")
    retrying = [{"type": "error", "message": "Reconnecting..."}]
    install("codex", retrying, then=f"os.fork() or (f := open('{fifo}', 'w')); time.sleep(600)")
    task = asyncio.create_task(call("codex"))
    with await asyncio.to_thread(fifo.open) as held:
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task
        assert held.read() == ""  # which returns only once the child has gone


def test_what_is_available_is_found_without_running_it(install, monkeypatch):
    assert available(Settings(command=("absent",), openai_model="m")) == []
    records = [install("gemini-cli"), install("claude-code")]
    monkeypatch.setenv("GEMINI_API_KEY", "dummy")
    assert available(Settings()) == ["gemini", "claude-code", "gemini-cli"]
    set_up = Settings(command=("claude",), openai_base_url="http://localhost:1", openai_model="m")
    assert available(set_up)[3:] == ["openai", "command"]
    assert not any(record.exists() for record in records)


def test_a_repository_cannot_supply_an_agent(install, tmp_path, monkeypatch):
    install("codex")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", ".")
    assert available(Settings()) == []


@pytest.mark.parametrize("provider", CLIENTS)
def test_each_client_says_who_receives_the_text(provider):
    client = CLIENTS[provider](Settings())
    assert client.label
    assert client.destination
    assert client.seen_formats <= {each.name for each in FORMATS}


@pytest.mark.parametrize(
    ("saved", "flags"),
    [
        ("{}", ["--model=flash"]),
        ('{"model": {"name": "auto-gemini-3"}}', ["--model=flash"]),
        ('{\n// "model": {"name": "gemini-pro"}\n}', ["--model=flash"]),
        ('{\n// mine\n"model": {"maxSessionTurns": 5, "name": "gemini-pro"}}', []),
    ],
)
async def test_gemini_cli_spends_no_request_on_choosing_a_model(run, user_home, saved, flags):
    (user_home / ".gemini").mkdir(exist_ok=True)
    (user_home / ".gemini/settings.json").write_text(saved)
    assert [it for it in (await run("gemini-cli"))["arguments"] if "--model" in it] == flags


@pytest.mark.parametrize(
    ("provider", "file", "log_in"),
    [
        ("claude-code", ".claude.json", '{"oauthAccount": {"displayName": "Dev"}}'),
        ("codex", ".codex/auth.json", "{}"),
        (
            "gemini-cli",
            ".gemini/settings.json",
            '{"security":{"auth":{"selectedType":"oauth-personal"}}}',
        ),
    ],
)
async def test_an_exported_key_pays_only_without_a_log_in_and_says_so(
    run, user_home, monkeypatch, provider, file, log_in
):
    monkeypatch.setenv(key := AGENTS[provider].key_variable, "dummy")
    assert f"key in {key} pays" in CLIENTS[provider](Settings()).notice
    assert key in (await run(provider))["env"]
    (user_home / file).parent.mkdir(exist_ok=True)
    (user_home / file).write_text(log_in)
    assert "own log-in there pays" in CLIENTS[provider](Settings()).notice
    assert key not in (await run(provider))["env"]


async def test_a_gateway_keeps_its_key_and_is_named(run, monkeypatch):
    for name in ("ANTHROPIC_API_KEY", "CLAUDE_CODE_OAUTH_TOKEN", "ANTHROPIC_BASE_URL"):
        monkeypatch.setenv(name, "dummy")
    notice = CLIENTS["claude-code"](Settings()).notice
    assert "ANTHROPIC_BASE_URL is set" in notice and "ANTHROPIC_API_KEY" in notice
    assert "ANTHROPIC_API_KEY" in (await run("claude-code"))["env"]
    monkeypatch.delenv("ANTHROPIC_BASE_URL")
    monkeypatch.setenv("CLAUDE_CODE_USE_BEDROCK", "0")
    assert "ANTHROPIC_API_KEY" not in (await run("claude-code"))["env"]
