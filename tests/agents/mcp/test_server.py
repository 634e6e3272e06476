import json
import os
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters

from memcurator.agents.context.layout import OPENING
from memcurator.curator import Curator
from memcurator.model.changes import Add, Summarize
from memcurator.model.memory import Summary
from memcurator.model.transcript import Session
from memcurator.text import estimated_tokens
from tests.agents.hooks.agents import server_of


@pytest.fixture
def curator(repo):
    curator = Curator(repo)
    summary = Summarize(Session("codex", "abcd1234"), Summary("Refunds", "Goals: partial refunds."))
    curator.store.apply([Add("Prices are whole cents.", "invariant", "money"), summary], "cli")
    return curator


async def call(client, tool, *, fails=False, **arguments):
    result = await client.call_tool(tool, arguments)
    assert result.is_error == fails, result.content
    return result.content[0].text


async def test_the_registered_server_reads_and_proposes_over_stdio(curator, cli, user_home, home):
    cli("setup", "claude-code", "--yes")
    entry = json.loads((user_home / ".claude.json").read_text())["mcpServers"]["memcurator"]
    server = StdioServerParameters(
        command=entry["command"],
        args=entry["args"],
        cwd=user_home,
        env={"CLAUDE_PROJECT_DIR": str(curator.checkout.root)},
    )
    stored = (curator.store.folder / "store.json").read_bytes()
    key = "ghp_" + os.urandom(18).hex()
    lesson = {"text": f"Staging needs {key} to deploy.", "category": "external", "quote": key}
    async with Client(server) as client:
        assert {tool.name for tool in (await client.list_tools()).tools} == {
            *("search_memory", "read_topic", "list_sessions", "read_session"),
            *("propose_entries", "propose_summary"),
        }
        assert "whole cents" in await call(client, "search_memory", query="prices")
        assert "mem:invariants/money (1 entry)" in await call(client, "read_topic")
        assert "whole cents" in await call(client, "read_topic", topic="mem:invariants/money")
        assert "abcd1234" in await call(client, "list_sessions")
        assert "partial refunds" in await call(client, "read_session", session_id="abcd")
        assert "1 of 1 now await" in await call(client, "propose_entries", entries=[lesson])
        await call(client, "propose_summary", title="Deploys", summary=f"Outcomes: used {key}.")
        assert "Staging" not in await call(client, "search_memory", query="staging")
        prompt = await client.get_prompt("remember")
        assert prompt.messages[0].content.text.startswith(f"{OPENING}\n\n# Remember this")

    assert (curator.store.folder / "store.json").read_bytes() == stored
    (draft,) = curator.inbox().drafts()
    assert (draft.candidates[0].origin, draft.summary.author) == ("agent", "agent")
    assert [row["format"] for row in json.loads(cli("inbox", "--json").stdout)] == ["agent"]
    files = filter(Path.is_file, home.data.rglob("*"))
    assert not any(key.encode() in path.read_bytes() for path in files)


async def test_a_long_topic_comes_in_pages(curator):
    curator.store.apply(
        [Add(f"Rule {n}: {'word ' * 40}.", "module", "big") for n in range(200)], "cli"
    )
    async with Client(server_of(curator)) as client:
        first = await call(client, "read_topic", topic="modules/big")
        shown = first.count("- Rule")
        assert estimated_tokens(first) < 10_000
        assert f"{200 - shown} more; pass offset={shown}" in first
        rest = await call(client, "read_topic", topic="modules/big", offset=shown)
        assert rest.count("- Rule") == 200 - shown


async def test_faults_reach_the_agent_and_the_server_goes_on(curator):
    async with Client(server_of(curator)) as client:
        near = await call(client, "read_topic", topic="invariant/money", fails=True)
        assert "did you mean invariants/money?" in near
        await call(client, "read_session", session_id="unknown", fails=True)
        await call(client, "propose_entries", entries=[{"text": "a", "category": "b"}], fails=True)
        store = curator.store.folder / "store.json"
        intact = store.read_bytes()
        store.write_text("{")
        assert "BLOCKED" in await call(client, "search_memory", query="prices", fails=True)
        store.write_bytes(intact)
        assert "whole cents" in await call(client, "search_memory", query="prices")


async def test_another_projects_memory_is_out_of_reach(curator, tmp_path):
    async with Client(server_of(Curator(tmp_path))) as client:
        assert "cents" not in await call(client, "search_memory", query="prices")
        assert "Refunds" not in await call(client, "list_sessions")


async def test_a_cleared_session_keeps_the_summary_of_the_one_before(curator, cli):
    def begin(session_id, source):
        cli("hook", "session-start", stdin=json.dumps({"session_id": session_id, "source": source}))

    async with Client(server_of(curator)) as client:
        for session_id, source, title in [
            ("one", "startup", "A first try"),
            ("one", "compact", "Refunds"),
            ("two", "clear", "Invoices"),
        ]:
            begin(session_id, source)
            await call(client, "propose_summary", title=title, summary="Goals: ship it.")
    assert {draft.summary.title for draft in curator.inbox().drafts()} == {"Refunds", "Invoices"}


async def test_entries_that_are_read_count_as_delivered(curator):
    curator.store.apply([Add("Dates are in UTC.", "invariant", "time")], "cli")
    async with Client(server_of(curator)) as client:
        await call(client, "read_topic")
        await call(client, "search_memory", query="prices")
        await call(client, "read_topic", topic="invariants/money")
    assert [each.routes for each in curator.deliveries().values()] == [{"mcp": 2}]
