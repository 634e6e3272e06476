"""What an agent loads from a file is left out of the hooks' text."""

from pathlib import Path

import pytest

from memcurator import deliveries
from memcurator.agents.context.loaded import LoadedText
from memcurator.agents.context.ranking import digest
from memcurator.curator import Curator
from memcurator.deliveries import note_delivered
from memcurator.model.changes import Add, Edit
from memcurator.rulefiles.loading import LoadedFile

LEDGER = "The ledger export in `ledger.py` needs @utc and Vec<Time> <!-- always -->."
RULES = """\
## When testing
- **Never** mock the [database](docs/db.md); use
  the real one.

| Command | Use |
|---|---|
| `make seed` | fills the sample catalogue |
"""


@pytest.mark.parametrize(
    ("file", "text", "stated"),
    [
        ("1. **Use** pnpm,\n   never npm", "Use pnpm, never npm.", True),
        ("Be brief. Use pnpm! — [source: x]", "use pnpm", True),
        ("- 金额用分保存。别用浮点数。", "别用浮点数", True),
        ("- Never use npm.", "Use npm.", False),
        ("- Use npm only in CI.", "Use npm.", False),
        ("- Use pn", "Use pnpm.", False),
        ("- ...", "???", False),
    ],
)
def test_a_file_states_an_entry_only_in_whole_clauses(file, text, stated):
    assert (
        LoadedText([LoadedFile(Path("AGENTS.md"), "loaded", file)]).says([digest(text)]) == stated
    )


def test_an_export_replaces_the_hooks_for_the_agent_that_loads_it(curator, add, told, cli):
    entry_id = add(LEDGER)
    cli("export", "--to", "gemini-md")
    assert told("session-start", "gemini-cli") == ""
    assert told("prompt", "gemini-cli", prompt="the ledger export") == ""
    assert told("tool", "gemini-cli", tool_input={"path": "ledger.py"}) == ""
    assert cli("context", "--agent", "gemini-cli").stdout == ""
    assert "ledger export" in told("session-start", "codex")
    assert curator.deliveries()[entry_id].routes == {"file": 1, "start": 1}
    curator.store.apply([Edit(entry_id, "The ledger export needs local time.")], "cli")
    assert "local time" in told("session-start", "gemini-cli")


@pytest.mark.parametrize("topic", ["pitfalls/tests", "conventions/billing"])
def test_an_exported_entry_is_known_as_loaded_under_any_topic(add, told, cli, topic):
    add(LEDGER, topic=topic)
    cli("export", "--to", "claude-rules")
    assert told("session-start", "claude-code") == ""


def test_a_running_session_has_only_what_was_exported_when_it_began(add, told, cli):
    add(LEDGER)
    cli("export", "--to", "agents-md")
    assert told("session-start", "codex") == ""
    add("The invoice mailer retries twice.")
    cli("export", "--to", "agents-md")
    brought = told("prompt", "codex", prompt="the ledger export and the invoice mailer")
    assert ("ledger export" in brought, "retries twice" in brought) == (False, True)
    assert told("prompt", "codex", prompt="the invoice mailer", session_id="s2") == ""


def test_an_imported_rule_goes_to_the_agents_that_lack_its_line(told, cli, repo):
    (repo / "CLAUDE.md").write_text(RULES)
    cli("import", "CLAUDE.md", "--approve")
    assert told("session-start") == ""
    assert "Never mock" in told("session-start", "codex")
    (repo / "CLAUDE.md").write_text(RULES.replace("**Never** mock", "Mock"))
    assert "Never mock" in told("session-start")
    assert "make seed" not in told("session-start")


def test_a_subfolders_rule_is_left_out_of_a_session_that_starts_there(told, cli, repo):
    (repo / "api").mkdir()
    (repo / "api" / "AGENTS.md").write_text(RULES)
    cli("import", "api/AGENTS.md", "--approve")
    assert "Never mock" in told("session-start", "codex")
    assert told("session-start", "codex", cwd=str(repo / "api")) == ""


def test_a_line_past_codexs_cut_is_not_loaded(told, cli, repo):
    rules = ["- Deploy with the ship script.\n", "- Rotate the signing key monthly.\n"]
    (repo / "AGENTS.md").write_text("".join(rules))
    cli("import", "AGENTS.md", "--approve")
    (repo / "AGENTS.md").write_text(("\n" * 33_000).join(rules))
    context = told("session-start", "codex")
    assert ("ship script" in context, "signing key" in context) == (False, True)


def test_a_rule_that_loads_with_a_file_is_not_given_with_it(add, told, repo):
    add("Queue names in `api/queue.py` are short.")
    (repo / "api").mkdir()
    (repo / "api" / "CLAUDE.md").write_text("- Queue names in `api/queue.py` are short.\n")
    assert told("tool", tool_input={"file_path": "api/queue.py"}) == ""
    assert "are short" in told("tool", "codex", tool_input={"file_path": "api/queue.py"})


def test_a_scoped_rule_is_loaded_only_with_the_files_in_its_scope(add, told, repo):
    rule = "Queue names in `queue.py` are short."
    add(rule)
    (repo / ".claude/rules").mkdir(parents=True)
    (repo / ".claude/rules/api.md").write_text(f"---\npaths: api/**\n---\n- {rule}\n")
    assert told("tool", tool_input={"command": "cat api/queue.py"}) == ""
    assert rule in told("tool", tool_input={"file_path": "web/queue.py"})


def test_a_linked_entry_is_not_repeated_at_the_start_but_its_trigger_fires(told, cli, repo):
    (repo / "CLAUDE.md").write_text(RULES)
    cli("import", "CLAUDE.md", "--approve")
    curator = Curator(repo)
    (rule,) = [entry for entry in curator.entries() if "mock" in entry.text]
    curator.apply([{"op": "edit", "id": rule.id, "when": [{"edits": "tests/**"}]}])
    assert told("session-start") == ""
    assert rule.text in told("tool", tool_input={"file_path": "tests/a.py", "content": "x"})


def test_a_large_import_evicts_no_lesson_and_leaves_no_gap(curator, add, told, cli, repo):
    add("Start each change on a fresh branch.")
    (repo / "AGENTS.md").write_text("- Deploy with the ship script.\n")
    cli("import", "AGENTS.md", "--approve")
    rules = (f"- Never put widget {n} outside folder {n}.\n" for n in range(600))
    (repo / "CLAUDE.md").write_text("".join(rules))
    cli("import", "CLAUDE.md", "--approve")
    assert "fresh branch" in told("session-start", "codex")
    context = told("session-start")
    assert (context.count("\n- "), "Left out" in context) == (2, False)
    routes = [each.routes for each in curator.deliveries().values()]
    assert sum(each.get("file") == 1 for each in routes) == 601


def test_a_write_that_pushes_entries_out_says_so(curator, add):
    first = add(*(f"Widget {n} keeps its own file." for n in range(110)))
    assert curator.store.apply([Add("Dates are in UTC.", "pitfall")], "cli").notes == ()
    (note,) = curator.store.apply([Add(f"{'Very ' * 300}long.", "pitfall")], "cli").notes
    assert note.startswith("This pushed ")
    assert curator.store.read().entries[first].text not in curator.context()
    left_out = 112 - curator.context().count("\n- ")
    assert f" {left_out} entries out" in note


def test_deliveries_are_counted_by_route_outside_the_store(curator, add, crowd, told):
    ledger, shared = add(LEDGER), add("Answer briefly.", category="preference", topic="global/tone")
    stored = (curator.store.folder / "store.json").read_bytes()
    told("session-start")
    told("prompt", prompt="the ledger export")
    told("tool", tool_input={"path": "ledger.py"}, session_id="s2")
    counts = curator.deliveries()
    assert (counts[ledger].routes, counts[ledger].count) == ({"prompt": 1, "tool": 1}, 2)
    assert counts[shared].routes == {"start": 1}
    assert (curator.store.folder / "store.json").read_bytes() == stored


def test_a_long_log_is_folded_without_loss(curator, monkeypatch):
    monkeypatch.setattr(deliveries, "MAX_LOG_BYTES", 100)
    for _ in range(21):
        note_delivered(curator.store.folder, "start", ["a", "b"])
    assert (curator.store.folder / deliveries.LOG_FILE).stat().st_size <= 100
    assert [each.count for each in curator.deliveries().values()] == [21, 21]
