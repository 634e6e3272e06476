"""A program written against any release keeps working. Additions pass; removals fail."""

import json
import tomllib
from operator import attrgetter
from string import ascii_letters, digits

import msgspec
import pytest
import tomlkit

import memcurator
from memcurator.config import Settings
from tests.released import disk, surface
from tests.released.doors import ask_server, run, run_app, run_json

SURFACES = {
    release: tomllib.loads((disk.HERE / release / "surface.toml").read_text("utf-8"))
    for release in disk.RELEASES
}
LATEST = SURFACES[disk.RELEASES[-1]]

# A value other than the default for each setting.
CHANGED_SETTINGS = {
    "llm": "command",
    "llm_timeout": 7.5,
    "llm_chunk_bytes": 9000,
    "gemini_model": "large",
    "gemini_api_version": "v1beta",
    "agent_model": "small",
    "openai_base_url": "http://localhost/v1",
    "openai_model": "small",
    "command": ["ask"],
    "min_messages": 4,
    "semantic": True,
    "folders": ["sessions"],
    "context_max_chars": 3000,
    "context_summary_chars": 300,
    "context_summaries": 2,
    "auto_export": ["json"],
    "background_drafts": True,
    "background_daily_requests": 6,
    "auto_approve_summaries": True,
    "theme": "light",
    "keys": {"copy": "Y"},
}


def assert_kept(section, today, releases=disk.RELEASES):
    for release in releases:
        assert list(surface.broken(SURFACES[release][section], today)) == [], release


def test_commands_arguments_flags_and_choices():
    assert_kept("commands", surface.commands())
    assert run("-h") == run("--help")


@pytest.mark.parametrize("release", disk.RELEASES)
def test_json_fields_and_their_types(shop, release):
    assert_kept("json", surface.json_fields(release), [release])


def test_every_op_of_apply_with_its_optional_fields(shop):
    one, two, three, four, *_ = (each["id"] for each in run_json("list", "--topic", "conventions"))
    source = {"ref": "cart.py:1", "added": "2026-03-01T09:00:00Z", "quote": "Said so."}
    source |= {"session": "codex:1", "anchor": "a", "branch": "main", "commit": "abc1234"}
    filed = {"category": "module", "topic": "cart", "sources": [source]}
    cited = filed | {"source": "cart.py:2", "files": ["cart.py"]}
    (rejection,) = run_json("export", "--to", "json")["rejections"]
    session = {"format": "codex", "id": "eeee5555"}
    changes = [
        {"op": "add", "text": "The cart is a list.", "pinned": True, "id": "0123456789"} | cited,
        {"op": "edit", "id": one, "text": "The cart is saved hourly.", "rev": 1} | cited,
        {"op": "merge", "ids": [two, three], "text": "Two in one.", "rev": 1},
        {"op": "prune", "id": four, "rev": 1},
        {"op": "restore", "id": four, "rev": 1},
        {"op": "cite", "id": four, "source": "cart.py:3", "sources": [source], "rev": 1},
        {"op": "pin", "id": four, "pinned": True, "rev": 1},
        {"op": "confirm", "id": four, "rev": 1},
        {"op": "rename", "from": "external/fax", "to": "external/paper"},
        {"op": "split", "topic": "modules/cart", "into": {"modules/saving": [one]}},
        {"op": "reject", "text": "The cart is a set."} | filed,
        {"op": "unreject", "id": rejection["id"]},
        {"op": "summarize", "session": session, "summary": {"title": "Cart", "text": "Mended."}},
        {"op": "unsummarize", "session_id": "aaaa1111"},
        {"op": "mark", "session": session, "state": "dismissed", "turns": 2, "seen": ["a"]},
    ]
    run("apply", "-", stdin=json.dumps({"changes": changes}))
    topics = {each["text"]: each["topic"] for each in run_json("list")}
    assert topics["The cart is saved hourly."] == "modules/saving"
    assert [each["title"] for each in run_json("sessions")] == ["Cart"]


def test_settings_keep_their_defaults():
    today = json.loads(msgspec.json.encode(Settings()))
    for released in SURFACES.values():
        assert {name: today.get(name) for name in released["settings"]} == released["settings"]


def test_each_setting_is_read_from_its_variable_as_from_the_file(shop, user_home, monkeypatch):
    assert CHANGED_SETTINGS.keys() == LATEST["settings"].keys()
    settings_file = user_home / "memcurator/config.toml"
    settings_file.write_text(tomlkit.dumps(CHANGED_SETTINGS))
    from_file = run_json("doctor")["settings"]
    assert from_file.keys() >= CHANGED_SETTINGS.keys()

    settings_file.unlink()
    for name, value in CHANGED_SETTINGS.items():
        text = value if isinstance(value, str) else json.dumps(value)
        monkeypatch.setenv(f"MEMCURATOR_{name.upper()}", text)
    assert run_json("doctor")["settings"] == from_file


def test_every_action_can_be_remapped(shop, monkeypatch):
    chords = iter(
        [*(f"alt+{key}" for key in ascii_letters + digits), *(f"f{n}" for n in range(1, 13))]
    )
    actions = sorted({action for released in SURFACES.values() for action in released["actions"]})
    keys = {action: next(chords) for action in actions}
    monkeypatch.setenv("MEMCURATOR_KEYS", json.dumps(keys))
    (screen,) = run_app()
    assert keys["quit"] in screen

    monkeypatch.setenv("MEMCURATOR_KEYS", json.dumps({"no_such_action": "Y"}))
    with pytest.raises(AssertionError, match="exited with 1"):
        run_app()


def test_the_installed_mcp_server_has_its_tools_and_gives_memory(shop, user_home):
    servers = {agent: disk.installed_server(user_home, agent) for agent in disk.AGENTS}
    (command,) = set(servers.values())  # so one run speaks for every agent
    tools, prompts, answers = ask_server(
        command,
        {"HOME": str(user_home), "CLAUDE_PROJECT_DIR": str(shop)},
        ("search_memory", {"query": "cents"}),
        ("read_session", {"session_id": "aaaa1111"}),
    )
    names = [each.name for each in prompts]
    assert_kept("mcp", {"tools": surface.mcp_tools(tools), "prompts": names})
    assert "Prices are whole cents." in answers[0]
    assert "Look at the checkout page" in answers[1]


def test_python_names_and_signatures():
    assert_kept("python", surface.python_api())
    assert issubclass(memcurator.Blocked, memcurator.MemcuratorError)
    assert issubclass(memcurator.MemcuratorError, Exception)


def test_python_results_have_their_documented_attributes(shop):
    def types(value, names):
        return [type(each) for each in attrgetter(*names.split())(value)]

    project = memcurator.Curator(shop)
    entry = project.entries()[0]
    assert isinstance(entry, memcurator.Entry)
    assert types(entry, "id text category topic pinned") == [str, str, str, str, bool]
    assert types(entry.sources[0], "ref added quote") == [str, str, str]

    candidate = project.extract("cccc3333")[0]
    assert isinstance(candidate, memcurator.Candidate)
    assert types(candidate, "text category topic why files") == [str, str, str, str, tuple]
    assert types(candidate.evidence[0], "turn quote") == [int, str]

    (verdict,) = project.match(["Prices are whole cents."])
    assert isinstance(verdict, memcurator.Verdict)
    assert (verdict.text, verdict.relation) == ("Prices are whole cents.", "duplicate")
    assert types(verdict.matches[0], "id text") == [str, str]
    assert 0 < verdict.matches[0].score <= 1

    change_set = project.apply([{"op": "add", "text": "Carts expire.", "category": "module"}])
    assert run_json("history")[0].items() >= {"id": change_set, "route": "api"}.items()
    assert "Carts expire." in project.context()
