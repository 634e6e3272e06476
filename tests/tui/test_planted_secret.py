"""A secret goes into every input, and a sentence is forgotten. Neither is kept or sent."""

import asyncio
import json

from mcp import Client

from memcurator.curator import Curator
from tests.agents.hooks.agents import server_of
from tests.llm.server import answer, lesson
from tests.sessions import write_session

BODY = "q7Lm2Xv9Rt4Kp8Zw3Nc6Hb1Jd5Fg0Sa2Ye7U"
SECRET = f"ghp_{BODY}"
ERASED = "Always feed the wombat before the nightly export starts."
SAID = f"Always deploy staging with the token {SECRET} from the vault."


def kept(home):
    files = [path for path in home.root.rglob("*") if path.is_file()]
    assert sum(path.suffix == ".sqlite" for path in files) >= 2
    return {path: path.read_bytes().lower() for path in files}


def reply(received):
    if '"entries"' in received.content:
        [entry, *_] = json.loads(received.content.split(">", 1)[1].rsplit("<", 1)[0])["entries"]
        drop = {"kind": "drop", "ids": [entry["id"]], "reason": f"{SECRET} {ERASED}"}
        return json.dumps({"proposals": [drop]})
    lessons = (
        lesson(SAID, "Always deploy staging", 2, topic=SECRET, why=SECRET, files=[SECRET]),
        lesson(ERASED, "Always feed the wombat", 4, topic="wombat"),
        lesson("Go on when asked to.", "As I said", 6),
    )
    return answer(*lessons, title=f"Use {SECRET}", goals=[SAID, ERASED])


def through_commands(cli, repo):
    (repo / "AGENTS.md").write_text(f"# {SECRET}\n\n- {SAID}\n- Never print {SECRET} in CI.\n")
    change = {"op": "reject", "text": f"Skip {SECRET}", "sources": [{"ref": SECRET}]}
    prompt = {"session_id": "s1", "cwd": str(repo), "prompt": SAID, "tool_input": {"command": SAID}}
    for arguments, stdin in (
        (["add", f"Rotate {SECRET} monthly", "--category=pitfall", f"--source={SECRET}"], None),
        (["apply", "-"], json.dumps({"changes": [change]})),
        (["import", "--approve"], None),
        (["draft", "--llm", "gemini"], None),
        (["summarize", "last", "--llm", "gemini", "--approve"], None),
        (["tidy", "--llm", "gemini"], None),
        (["recall", SECRET], None),
        (["context", "--prompt", SAID], None),
        (["hook", "prompt", "--agent", "claude-code"], json.dumps(prompt)),
        (["hook", "tool", "--agent", "claude-code"], json.dumps(prompt)),
        (["export", "--to", "json", "-o", repo / "backup.json"], None),
    ):
        result = cli(*arguments, stdin=stdin)
        assert result.exit_code == 0, result.stderr
    assert cli("get", SECRET).exit_code == 1


async def through_mcp(repo):
    entry = {
        "text": f"Log in with {SECRET}.",
        "category": "external",
        "quote": SAID,
        "topic": SECRET,
    }
    async with Client(server_of(Curator(repo))) as client:
        await client.call_tool("propose_entries", {"entries": [entry]})
        await client.call_tool("propose_summary", {"title": SECRET, "summary": f"Goals: {SAID}"})
        await client.call_tool("search_memory", {"query": SECRET})


async def through_screens(user):
    for keys in (
        f"2e And {SECRET}\n",
        f"oTyped {SECRET} in a review\n",
        f"3oTyped {SECRET} in Memory\n",
        f"e Edited {SECRET}\n",
        f"2se Summed up {SECRET}",
    ):
        await user.type(keys)
    await user.press("escape")
    await user.type(f"oTriggered\nWruns {SECRET}\n")
    await user.type(f"1F{SECRET}\n")
    await user.press("escape")
    for screen, key in (("3", "M"), ("3", "R")):
        await user.press(screen, key)
        await user.retype(f"{SECRET}\n")
        await user.press("escape")
    await user.press("6", "enter", "j", "e")
    await user.type(f" Reworded {SECRET}\n")


async def test_neither_reaches_a_file_or_a_model(launch, cli, repo, home, server):
    path = write_session(repo, SAID, ERASED, title=f"Use {SECRET}")
    server.will(reply)
    erased = json.loads(cli("add", ERASED, "--category=pitfall", "--json").stdout)["id"]
    await asyncio.to_thread(through_commands, cli, repo)
    await through_mcp(repo)
    async with launch(path) as user:
        await through_screens(user)
        assert {"queue.json", "proposals.json", "store.json"} <= {it.name for it in kept(home)}
        assert not any(BODY in json.dumps(each.body) for each in server.received)
        assert [file for file, data in kept(home).items() if BODY.lower().encode() in data] == []

        cli("forget", erased, "--yes")
        server.received.clear()
        await user.press("2", "space", "u", "3", "p")
        write_session(repo, SAID, ERASED, f"As I said: {ERASED}", "Go on.")
        await asyncio.to_thread(through_commands, cli, repo)
        await user.press("1", "r", "2", "space")
    assert server.received
    assert not any("wombat" in json.dumps(each.body) for each in server.received)
    assert [file for file, data in kept(home).items() if b"wombat" in data] == []
