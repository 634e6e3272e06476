"""The prompt and tool hooks."""

import json
import os
from pathlib import Path

import pytest

from memcurator import told as log
from memcurator.agents.context import indexing
from memcurator.agents.context.index import INDEX_FILE
from memcurator.agents.context.layout import CLOSING, OPENING
from memcurator.model.changes import Edit, Prune

LEDGER = "The ledger export needs UTC timestamps."
ASKED = "Why is the ledger export an hour off?"


def entries_in(text):
    return [line[2 : line.rindex(" (")] for line in text.splitlines() if line.startswith("- ")]


@pytest.mark.parametrize(
    ("prompt", "wanted"),
    [
        (ASKED, "ledger"),
        ("regenerate the protos", "protos"),
        ("退款金额怎么保存？", "退款"),
        ("Please fix the tests and push the code.", ""),
        ("ok", ""),
        ('" OR * NEAR( \x00 \ud800', ""),
    ],
)
def test_a_prompt_brings_only_what_it_calls_for(add, told, prompt, wanted):
    texts = [
        LEDGER,
        "Never edit generated/ by hand; run `make protos`.",
        "Update the changelog file when you fix a bug.",
        "退款金额一律用分保存。",
    ]
    add(*texts)
    expected = [text for text in texts if wanted and wanted in text]
    assert entries_in(told("prompt", prompt=prompt)) == expected


def test_a_word_that_the_whole_store_uses_brings_nothing(add, crowd, told):
    add(LEDGER)
    assert told("prompt", prompt="Look at the widget.") == ""
    assert entries_in(told("prompt", prompt=f"{ASKED} It is the widget.")) == [LEDGER]


def test_three_come_at_a_time_and_none_comes_twice(add, told):
    add(*(f"The ledger export of {place} is late." for place in ("Oslo", "Rome", "Bern", "Riga")))
    first, second, third = (told("prompt", prompt=ASKED) for _ in range(3))
    assert first.startswith(OPENING)
    assert first.endswith(f"{CLOSING}\n")
    assert (len(entries_in(first)), len(set(entries_in(first + second))), third) == (3, 4, "")
    assert told("prompt", prompt=ASKED, session_id="s2") == first
    assert told("prompt", prompt=ASKED, agent_id="a subagent") == first


@pytest.mark.parametrize(
    ("source", "again"), [("compact", True), ("clear", True), ("resume", False)]
)
def test_an_entry_comes_again_only_once_the_session_has_lost_it(add, crowd, told, source, again):
    add(LEDGER)
    assert LEDGER not in told("session-start")
    assert LEDGER in told("prompt", prompt=ASKED)
    told("session-start", source=source)
    assert (LEDGER in told("prompt", prompt=ASKED)) == again


@pytest.mark.parametrize("source", ["startup", "fork"])
def test_what_the_start_context_holds_does_not_come_again(add, told, source):
    add(LEDGER, files=("ledger.py",))
    told("session-start", source=source)
    assert told("prompt", prompt=ASKED) + told("tool", tool_input={"path": "ledger.py"}) == ""


def test_two_hooks_at_once_do_not_both_give_an_entry(home):
    one, other = (log.SessionLog(home, "codex", "s", "shop") for _ in range(2))
    assert one.claim("stop", {"a": "", "b": ""}) == ["a", "b"]
    assert other.claim("stop", {"b": "", "c": ""}) == ["c"]
    assert [telling.id for telling in log.told_to(home, "s")] == ["a", "b", "c"]


def test_the_notes_of_sessions_are_bounded(home, monkeypatch):
    monkeypatch.setattr(log, "MAX_LOG_BYTES", 500)
    monkeypatch.setattr(log, "MAX_SESSIONS", 10)
    for number in range(25):
        log.SessionLog(home, "codex", str(number), "shop").claim("tool", dict.fromkeys(ASKED, ""))
    sizes = [path.stat().st_size for path in (home.data / "agents" / "given").iterdir()]
    assert (len(sizes), max(sizes) <= 500) == (10, True)
    assert log.told_to(home, "24")


CITING = {
    "file": "Rounding lives in shop/prices.py:40.",
    "folder": "Never edit generated/ by hand.",
    "glob": "Each of `db/migrations/*.sql` needs a way down.",
    "make": "`make protos` needs the VPN.",
    "npm": "Use pnpm, never npm.",
    "force": "Never `git push --force`.",
    "pytest": "`pytest -n auto` hides warnings.",
    "listed": "The queue drops long names.",
}


@pytest.mark.parametrize(
    ("tool_input", "wanted"),
    [
        ({"file_path": "ROOT/shop/prices.py"}, "file"),
        ({"file_path": "ROOT/other/prices.py"}, ""),
        ({"file_path": "/elsewhere/shop/prices.py"}, ""),
        ({"file_path": "api/generated/order.py"}, "folder"),
        ({"dir_path": "generated"}, "folder"),
        ({"path": "db/migrations/0001.sql"}, "glob"),
        ({"file_path": "workers/queue.py"}, "listed"),
        ({"command": "*** Begin Patch\n*** Update File: shop/prices.py\n+npm install\n"}, "file"),
        ({"command": "sed -n 1,9p ./shop/prices.py | head"}, "file"),
        ({"command": "cd api && CI=1 make protos -j4"}, "make"),
        ({"command": "make test"}, ""),
        ({"command": ["npm", "install"]}, "npm"),
        ({"command": "git push origin main"}, "force"),
        ({"command": 'git commit -m "drop npm; make protos"'}, ""),
        ({"command": "uv run python -m pytest tests"}, "pytest"),
        ({"command": "cat <<END\nnpm install\nEND"}, ""),
        ({"command": "echo 'unclosed \0.x", "file_path": 7}, ""),
        ({"command": "\ud800 a.\ud800"}, ""),
        (None, ""),
    ],
)
def test_a_tool_call_brings_what_cites_its_subject(add, told, repo, tool_input, wanted):
    *in_words, listed = CITING.values()
    add(*in_words)
    add(listed, files=("workers/queue.py",))
    tool_input = json.loads(json.dumps(tool_input).replace("ROOT", repo.as_posix()))
    assert entries_in(told("tool", tool_input=tool_input)) == ([CITING[wanted]] if wanted else [])


def test_a_folder_that_many_entries_cite_brings_none(add, told):
    add(*(f"Rule {n} holds in src/ only." for n in range(7)), "src/app.py starts twice.")
    assert entries_in(told("tool", tool_input={"path": "src/app.py"})) == [
        "src/app.py starts twice."
    ]


@pytest.mark.parametrize(
    ("agent", "event", "name"),
    [
        ("codex", "prompt", "UserPromptSubmit"),
        ("codex", "tool", "PreToolUse"),
        ("gemini-cli", "tool", "AfterTool"),
    ],
)
def test_the_reply_holds_context_and_no_decision(add, cli, agent, event, name):
    add(LEDGER, files=("a.py",))
    fields = json.dumps({"prompt": ASKED, "tool_input": {"path": "a.py"}})
    reply = json.loads(cli("hook", event, "--agent", agent, stdin=fields).stdout)
    assert list(reply) == ["hookSpecificOutput"]
    assert list(reply["hookSpecificOutput"]) == ["hookEventName", "additionalContext"]
    assert reply["hookSpecificOutput"]["hookEventName"] == name


def test_the_index_follows_each_write(curator, add, told):
    entry_id = add(LEDGER)
    curator.store.apply([Edit(entry_id, "The invoice mailer retries twice.")], "cli")
    assert told("prompt", prompt=ASKED) == ""
    assert "retries twice" in told("prompt", prompt="the invoice mailer")
    curator.store.apply([Prune(entry_id)], "cli")
    assert told("prompt", prompt="the invoice mailer", session_id="s2") == ""
    curator.store.undo()
    assert "retries twice" in told("prompt", prompt="the invoice mailer", session_id="s2")


@pytest.mark.parametrize("fault", ["missing", "damaged", "outdated"])
def test_a_bad_index_is_rebuilt(curator, add, told, fault, monkeypatch):
    monkeypatch.setattr(indexing, "BATCH", 2)
    add("One.", "Two.", "Three.")
    path = curator.store.folder / INDEX_FILE
    earlier = path.read_bytes()
    add(LEDGER)
    path.unlink()
    if fault != "missing":
        path.write_bytes(earlier if fault == "outdated" else b"no database" * 500)
    assert LEDGER in told("prompt", prompt=ASKED)
    assert LEDGER.encode() in path.read_bytes()


def test_a_write_catches_up_an_index_that_missed_the_one_before(curator, add, told):
    add("One.")
    earlier = (path := curator.store.folder / INDEX_FILE).read_bytes()
    add(LEDGER)
    path.write_bytes(earlier)
    add("Two.")
    assert LEDGER in told("prompt", prompt=ASKED)


def test_an_index_damaged_within_costs_one_prompt(curator, add, told, cli):
    add(LEDGER)
    path = curator.store.folder / INDEX_FILE
    path.write_bytes(path.read_bytes()[:8192].ljust(path.stat().st_size, b"x"))
    failed = cli("hook", "prompt", stdin=json.dumps({"prompt": ASKED}))
    assert (failed.exit_code, failed.stdout, "malformed" in failed.stderr) == (0, "", True)
    assert LEDGER in told("prompt", prompt=ASKED)


def test_another_project_gets_only_global_entries(add, told, tmp_path):
    add(LEDGER)
    add("A ledger export is never mailed.", topic="global/mail")
    brought = told("prompt", prompt=ASKED, cwd=str(tmp_path))
    assert entries_in(brought) == ["A ledger export is never mailed."]


def test_no_prompt_secret_or_forgotten_text_is_kept(curator, add, told, home):
    def kept(word):
        files = filter(Path.is_file, home.data.rglob("*"))
        return {path.name for path in files if word.encode() in path.read_bytes()}

    entry_id = add(LEDGER)
    add("The export token is PLACEHOLDER.")
    key = "ghp_" + os.urandom(18).hex()
    store_file = curator.store.folder / "store.json"
    store_file.write_text(store_file.read_text().replace("PLACEHOLDER", key))
    assert key not in told("prompt", prompt=f"{ASKED} The export token is zanzibar.")
    told("tool", tool_input={"command": "zanzibar a.py"})
    assert (kept("zanzibar"), kept(key[4:])) == (set(), {"store.json"})
    curator.forget(entry_id)
    assert kept("timestamp") == set()


def test_context_shows_what_a_prompt_would_bring(add, told, cli):
    add(LEDGER)
    shown = cli("context", "--prompt", ASKED)
    assert shown.stdout == told("prompt", prompt=ASKED)
    assert "The start context holds 1 of these" in shown.stderr
    assert "no entry" in cli("context", "--prompt", "Hello.").stderr
