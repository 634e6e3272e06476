import json
import os
import shlex
import sys
import tomllib

import pytest

from memcurator.agents.doctor import agent_facts
from memcurator.agents.setup import Setup, command, found_agents
from memcurator.curator import Curator
from tests.agents.hooks.agents import AGENTS, HOOK_FILES

THEIRS = {"type": "command", "command": "notify-send started"}
SETTINGS = {"hooks": {"SessionStart": [{"hooks": [THEIRS]}]}, "name": "Zoë", "key": "hunter2"}
JSON_LAYOUTS = [
    b"",
    b"{ }",
    b'{"hooks": {}, "mcpServers": {\n}}\n',
    b'{\n  "version": 1,\n  "hooks": {\n    "SessionEnd": [ ],\n    "sessionEnd": []\n  }\n}',
    b'{"a": 1.50, "b": [1,2,  3], "c": "\\u00e9"}',
    json.dumps(SETTINGS, indent=4, ensure_ascii=False).encode() + b"\n\n",
    b"\xef\xbb\xbf" + json.dumps(SETTINGS, indent="\t").replace("\n", "\r\n").encode(),
]
TOML_LAYOUTS = [b"", b'model = "a"', b'# mine\r\n[mcp_servers.db]\r\ncommand = "db"  # old\r\n\r\n']


def put(user_home, name, data):
    path = user_home / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data if isinstance(data, bytes) else json.dumps(data, indent=2).encode())
    return path


def tree(user_home):
    paths = (path for path in user_home.rglob("*") if user_home / "memcurator" not in path.parents)
    return {
        path: path.is_file() and path.read_bytes() for path in paths if path.name != "memcurator"
    }


def round_trip(cli, user_home, agent):
    before = tree(user_home)
    assert cli("setup", agent, "--yes").exit_code == 0
    installed = tree(user_home)
    assert installed != before
    assert "already set up" in cli("setup", agent, "--yes").stdout
    assert tree(user_home) == installed
    assert cli("setup", agent, "--remove", "--yes").exit_code == 0
    assert tree(user_home) == before
    assert "is not set up" in cli("setup", agent, "--remove", "--yes").stdout


@pytest.mark.parametrize("agent", AGENTS)
def test_removal_leaves_an_empty_home_empty(cli, user_home, agent):
    round_trip(cli, user_home, agent)


@pytest.mark.parametrize("agent", ["gemini-cli", "cursor"])
@pytest.mark.parametrize("original", JSON_LAYOUTS)
def test_removal_gives_back_the_original_json(cli, user_home, agent, original):
    put(user_home, HOOK_FILES[agent], original)
    round_trip(cli, user_home, agent)


@pytest.mark.parametrize("original", TOML_LAYOUTS)
def test_removal_gives_back_the_original_toml(cli, user_home, original):
    put(user_home, ".codex/config.toml", original)
    round_trip(cli, user_home, "codex")


def test_each_agent_gets_its_own_shape(cli, user_home, home):
    outputs = {agent: cli("setup", agent, "--yes") for agent in AGENTS}
    claude, codex, gemini, cursor = (
        json.loads((user_home / HOOK_FILES[agent]).read_text()) for agent in AGENTS
    )
    for settings, timeout in ((claude, 3), (codex, 3), (gemini, 3000)):
        (handler,) = settings["hooks"]["SessionEnd"][0]["hooks"]
        assert (handler["type"], handler["timeout"]) == ("command", timeout)
    assert cursor["version"] == 1
    words = shlex.split(cursor["hooks"]["sessionStart"][0]["command"])
    assert os.path.isabs(words[0])
    assert words[-6:] == [
        "hook",
        "session-start",
        "--agent",
        "cursor",
        "--home",
        home.root.as_posix(),
    ]
    for servers in (
        json.loads((user_home / ".claude.json").read_text())["mcpServers"],
        tomllib.loads((user_home / ".codex/config.toml").read_text())["mcp_servers"],
        gemini["mcpServers"],
        json.loads((user_home / ".cursor/mcp.json").read_text())["mcpServers"],
    ):
        assert "mcp" in servers["memcurator"]["args"]
    for folder in (".claude", ".agents"):
        skill = user_home / folder / "skills/memcurator-remember/SKILL.md"
        assert skill.read_text().startswith("---\nname: memcurator-remember\n")
    assert "/hooks and trust" in outputs["codex"].stderr


@pytest.mark.parametrize(
    ("agent", "variable", "files"),
    [
        ("claude-code", "CLAUDE_CONFIG_DIR", ["settings.json", ".claude.json"]),
        ("codex", "CODEX_HOME", ["hooks.json", "config.toml"]),
        ("gemini-cli", "GEMINI_CLI_HOME", [".gemini/settings.json"]),
    ],
)
def test_moved_folders_are_honoured(cli, tmp_path, user_home, monkeypatch, agent, variable, files):
    monkeypatch.setenv(variable, str(tmp_path / "moved"))
    cli("setup", agent, "--yes")
    assert all((tmp_path / "moved" / name).exists() for name in files)
    assert not (user_home / HOOK_FILES[agent]).exists()


@pytest.mark.skipif(os.name == "nt", reason="POSIX permissions and links")
def test_layout_permissions_and_links_are_kept(cli, user_home):
    real = put(user_home, "dotfiles/settings.json", JSON_LAYOUTS[-1])
    real.chmod(0o640)
    link = user_home / ".claude/settings.json"
    link.parent.mkdir()
    link.symlink_to(real)
    cli("setup", "claude-code", "--yes", "--no-mcp")
    settings = json.loads(real.read_bytes())
    assert settings["hooks"]["SessionStart"][0] == {"hooks": [THEIRS]}
    assert len(settings["hooks"]["SessionStart"]) == 2
    assert real.read_bytes()[3:] == json.dumps(settings, indent="\t").replace("\n", "\r\n").encode()
    assert (link.is_symlink(), real.stat().st_mode & 0o777) == (True, 0o640)
    assert not (user_home / ".claude.json").exists()


@pytest.mark.parametrize("indent", [None, 2])
def test_without_consent_it_shows_only_its_own_lines(cli, user_home, indent):
    put(user_home, ".gemini/settings.json", json.dumps(SETTINGS, indent=indent).encode())
    before = tree(user_home)
    result = cli("setup", "gemini-cli", stdin="")
    assert (result.exit_code, tree(user_home)) == (1, before)
    assert "hook session-start" in result.stdout
    assert "--yes" in result.stderr
    assert "hunter2" not in result.output


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("hooks.json", b'{"hooks": {},}'),
        ("hooks.json", b"// mine\n{}"),
        ("hooks.json", b"[]"),
        ("hooks.json", b'{"hooks": []}'),
        ("hooks.json", b'{"hooks": {"SessionEnd": null}}'),
        ("hooks.json", "{}".encode("utf-16")),
        ("config.toml", b"model = "),
        ("config.toml", b"mcp_servers = {}"),
    ],
)
def test_one_unparsable_file_stops_every_change(cli, user_home, name, data):
    path = put(user_home, f".codex/{name}", data)
    before = tree(user_home)
    result = cli("setup", "codex", "--yes")
    assert (result.exit_code, tree(user_home)) == (1, before)
    assert f"cannot edit {path}" in result.stderr


def test_what_the_user_added_since_survives_removal(cli, user_home):
    config = put(user_home, ".codex/config.toml", b'model = "a"')
    cli("setup", "codex", "--yes")
    config.write_bytes(config.read_bytes() + b"\n# trusted\n[projects.shop]\ntrust = true\n")
    hooks = json.loads((user_home / ".codex/hooks.json").read_text())
    hooks["hooks"]["SessionStart"][0]["hooks"].append(THEIRS)
    path = put(user_home, ".codex/hooks.json", hooks)
    cli("setup", "codex", "--remove", "--yes")
    assert json.loads(path.read_text()) == {"hooks": {"SessionStart": [{"hooks": [THEIRS]}]}}
    assert config.read_bytes() == b'model = "a"\n\n# trusted\n[projects.shop]\ntrust = true\n'


def test_a_server_that_the_user_extended_is_removed_without_showing_their_keys(cli, user_home):
    config = put(user_home, ".codex/config.toml", b'model = "a"\n')
    cli("setup", "codex", "--yes")
    config.write_bytes(config.read_bytes() + b'env = { KEY = "hunter2" }\n')
    assert "hunter2" not in cli("setup", "codex", "--remove", "--yes").output
    assert tomllib.loads(config.read_text()) == {"model": "a"}


def test_the_users_own_memcurator_entries_are_not_ours(cli, user_home):
    by_hand = {"command": "memcurator hook session-start --agent cursor"}
    put(user_home, ".cursor/hooks.json", {"version": 1, "hooks": {"sessionStart": [by_hand]}})
    put(user_home, ".cursor/mcp.json", {"mcpServers": {"memcurator": {"command": "uvx"}}})
    put(user_home, ".cursor/skills/memcurator-remember/SKILL.md", b"My own.")
    assert cli("setup", "cursor", "--yes").stderr.count("it is kept") == 2
    cli("setup", "cursor", "--remove", "--yes")
    assert (user_home / ".cursor/skills/memcurator-remember/SKILL.md").read_bytes() == b"My own."
    round_trip(cli, user_home, "cursor")


def test_a_moved_installation_updates_its_entries_in_place(cli, repo, user_home, monkeypatch):
    cli("setup", "codex", "--yes")
    monkeypatch.setattr(command.sysconfig, "get_path", lambda name: str(repo))
    monkeypatch.setattr(sys, "executable", "/opt/my tools/python")
    assert "another installation" in agent_facts(Curator(repo).home)["Codex"]
    cli("setup", "codex", "--yes")
    (group,) = json.loads((user_home / ".codex/hooks.json").read_text())["hooks"]["SessionStart"]
    words = shlex.split(group["hooks"][0]["command"])
    assert words[:5] == ["/opt/my tools/python", "-P", "-m", "memcurator", "hook"]
    assert "/opt/my tools/python" in (user_home / ".codex/config.toml").read_text()
    cli("setup", "codex", "--remove", "--yes")
    assert tree(user_home) == {}


def test_a_save_by_the_agent_between_the_diff_and_the_answer_is_kept(repo, user_home):
    planned = Setup(Curator(repo).home, "claude-code")
    state = put(user_home, ".claude.json", {"startups": 2})
    planned.apply()
    assert list(json.loads(state.read_text())) == ["startups", "mcpServers"]


def test_hooks_that_are_switched_off_are_pointed_out(cli, user_home):
    put(user_home, ".claude/settings.json", {"disableAllHooks": True})
    assert "turns all hooks off" in cli("setup", "claude-code", "--yes").stderr


def test_a_windows_command_is_quoted_and_known_again():
    words = ["C:/Program Files/memcurator.exe", "mcp"]
    line = command.hook_command(words, "codex", windows=True)["command"]
    assert line == '& "C:/Program Files/memcurator.exe" mcp'
    assert command.written_by_setup(command.split_line(line), ["mcp"])


def test_claude_code_on_windows_runs_a_path_with_a_space_without_a_shell(cli, user_home):
    arguments = ["hook", "prompt", "--agent", "claude-code"]
    words = ["C:/Program Files/memcurator.exe", *arguments]
    handler = command.hook_command(words, "claude-code", windows=True)
    assert handler == {"command": words[0], "args": arguments}
    hooks = {"hooks": {"UserPromptSubmit": [{"hooks": [handler]}]}}
    path = put(user_home, HOOK_FILES["claude-code"], hooks)
    cli("setup", "claude-code", "--yes")
    (group,) = json.loads(path.read_text())["hooks"]["UserPromptSubmit"]
    assert "Program Files" not in str(group)
    assert "args" not in group["hooks"][0]


@pytest.mark.parametrize(
    "original",
    [
        b'{\n  // my theme\n  "ui": {"theme": "a // b"} // dark\n}\n',
        b'/* mine */ {"hooks": { // none yet\r\n}, "mcpServers": {/* } */}}\r\n// end',
        b'{"hooks": {"SessionEnd": [\n  {"hooks": []} // "quoted", ]\n]}}',
        b"{\n  // nothing\n}\n",
    ],
)
def test_gemini_clis_comments_are_kept(cli, user_home, original):
    put(user_home, HOOK_FILES["gemini-cli"], original)
    round_trip(cli, user_home, "gemini-cli")


def test_comments_written_since_outlive_removal(cli, user_home):
    cli("setup", "gemini-cli", "--yes")
    path = user_home / HOOK_FILES["gemini-cli"]
    path.write_text(path.read_text().replace('"BeforeAgent"', '// ask Jo\n"BeforeAgent"'))
    cli("setup", "gemini-cli", "--remove", "--yes")
    assert "// ask Jo\n" in path.read_text()
    assert "memcurator" not in path.read_text()
    assert cli("setup", "gemini-cli", "--yes").exit_code == 0


def test_removal_keeps_the_position_by_which_codex_trusts_a_hook(cli, user_home):
    cli("setup", "codex", "--yes")
    path = user_home / HOOK_FILES["codex"]
    settings = json.loads(path.read_text())
    settings["hooks"]["SessionStart"].append({"hooks": [THEIRS]})
    put(user_home, HOOK_FILES["codex"], settings)
    assert "trust" not in cli("setup", "codex", "--remove", "--yes").stderr
    left = {"SessionStart": [{"hooks": []}, {"hooks": [THEIRS]}]}
    assert json.loads(path.read_text())["hooks"] == left
    cli("setup", "codex", "--yes")
    assert json.loads(path.read_text()) == settings

    settings["hooks"]["SessionEnd"][0]["hooks"].append(THEIRS)
    put(user_home, HOOK_FILES["codex"], settings)
    assert "Your own SessionEnd hook" in cli("setup", "codex", "--remove", "--yes").stderr


@pytest.mark.parametrize("agent", ["claude-code", "codex", "gemini-cli"])
def test_the_prompt_and_tool_hooks_can_be_left_out(cli, user_home, home, agent):
    def doctor():
        return " ".join(agent_facts(home).values())

    cli("setup", agent, "--yes", "--no-prompt-hooks")
    lean = tree(user_home)
    assert f"`memcurator setup {agent}` would add" in doctor()
    assert "stops" in doctor()
    added = cli("setup", agent, "--yes").stdout
    assert "hook prompt --agent" in added
    assert "hook tool --agent" in added
    assert "would add" not in doctor()
    cli("setup", agent, "--yes", "--no-prompt-hooks")
    assert tree(user_home) == lean


def test_three_agents_share_one_skill_until_the_last_is_removed(cli, user_home):
    def skills():
        return [path.relative_to(user_home).parts[0] for path in user_home.rglob("SKILL.md")]

    cli("setup", "codex", "--yes")
    (shared,) = user_home.rglob("SKILL.md")
    put(user_home, ".gemini/skills/memcurator-remember/SKILL.md", shared.read_bytes())
    cli("setup", "gemini-cli", "--yes")
    cli("setup", "codex", "--remove", "--yes")
    assert skills() == [".agents"]
    cli("setup", "gemini-cli", "--remove", "--yes")
    assert skills() == []


def test_agents_are_found_by_their_folders(repo, user_home, monkeypatch):
    monkeypatch.setenv("PATH", "")
    (user_home / ".gemini").mkdir()
    assert found_agents() == ["gemini-cli"]
