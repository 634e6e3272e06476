"""Stand-ins for agents: their payloads, their transcripts, and their way of running a hook."""

import json
import subprocess

AGENTS = ("claude-code", "codex", "gemini-cli", "cursor")
HOOK_FILES = {
    "claude-code": ".claude/settings.json",
    "codex": ".codex/hooks.json",
    "gemini-cli": ".gemini/settings.json",
    "cursor": ".cursor/hooks.json",
}
LESSON = "Never edit the files in generated/ by hand, always run make protos instead."


def payload(agent, event, folder, transcript=None, source="startup"):
    """`event` is Start or End."""
    path = transcript and str(transcript)
    if agent == "cursor":
        return {
            "conversation_id": "c1",
            "hook_event_name": f"session{event}",
            "cursor_version": "2.4.0",
            "workspace_roots": [str(folder)],
            "transcript_path": path,
        }
    fields = {"session_id": "s1", "transcript_path": path, "cwd": str(folder)}
    fields["hook_event_name"] = f"Session{event}"
    fields |= {"source": source} if event == "Start" else {"reason": "other"}
    if agent == "gemini-cli":
        fields["timestamp"] = "2026-03-01T10:00:00Z"
    if agent == "codex" and event == "Start":
        fields["model"] = "a-model"
    return fields


def server_of(curator):
    from memcurator.agents.mcp import build_server
    from memcurator.inbox.proposals import Proposals

    return build_server(lambda: curator.store, lambda: Proposals(curator.inbox()))


def context_in(output):
    reply = json.loads(output or "{}")
    specific = reply.get("hookSpecificOutput", {})
    return reply.get("additional_context") or specific.get("additionalContext", "")


def run_installed(user_home, agent, fields):
    """As an agent would: through a shell, from another folder, with next to no environment."""
    hooks = json.loads((user_home / HOOK_FILES[agent]).read_text())["hooks"]
    (item,) = hooks[fields["hook_event_name"]]
    handler = item if agent == "cursor" else item["hooks"][0]
    done = subprocess.run(
        handler["command"],
        shell=True,
        input=json.dumps(fields),
        cwd=user_home,
        env={"HOME": str(user_home), "PATH": ""},
        capture_output=True,
        encoding="utf-8",
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def write_transcript(path, folder, session="11111111-aaaa", lesson=LESSON):
    """A short Claude Code session in which the user corrects the agent."""
    said = [
        ("user", "Add a currency field to the order message."),
        ("assistant", "I added the field to generated/order_pb2.py."),
        ("user", f"No, that is wrong. {lesson}"),
        ("assistant", "I changed order.proto and regenerated the files. The tests pass."),
    ]
    records = [
        {
            "type": role,
            "uuid": f"{session}-{number}",
            "parentUuid": f"{session}-{number - 1}" if number else None,
            "sessionId": session,
            "cwd": str(folder),
            "timestamp": f"2026-03-01T10:0{number}:00Z",
            "message": {"role": role, "content": [{"type": "text", "text": text}]},
        }
        for number, (role, text) in enumerate(said)
    ]
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path
