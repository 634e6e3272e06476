"""Writes a sample session as its agent would have, where its agent would have."""

import json
from collections.abc import Iterator
from datetime import timedelta
from pathlib import Path
from typing import Any

from memcurator import clock

Json = dict[str, Any]


def record(session: Json, home: Path, project: Path) -> Path:
    folder, records = _AGENTS[session["agent"]]
    path = home / folder.format(id=session["id"], name=project.name)
    path.parent.mkdir(parents=True, exist_ok=True)
    start = clock.now() - timedelta(hours=session["hours_ago"])
    with path.open("w", encoding="utf-8") as file:
        for minute, each in enumerate(records(session, str(project))):
            print(
                json.dumps({"timestamp": clock.stamp(start + timedelta(minutes=minute))} | each),
                file=file,
            )
    return path


def _claude_code(session: Json, cwd: str) -> Iterator[Json]:
    parent = None
    for number, (role, content) in enumerate(_anthropic_messages(session["turns"])):
        uuid = f"{session['id']}-{number}"
        yield {
            "type": role,
            "uuid": uuid,
            "parentUuid": parent,
            "sessionId": session["id"],
            "cwd": cwd,
            "gitBranch": session["branch"],
            "message": {"role": role, "content": [content]},
        }
        parent = uuid
    if "title" in session:
        yield {"type": "custom-title", "customTitle": session["title"], "sessionId": session["id"]}


def _anthropic_messages(turns: list[list[str]]) -> Iterator[tuple[str, Json]]:
    for number, (speaker, text, *output) in enumerate(turns):
        if output:
            tool, field = ("Bash", "command") if speaker == "shell" else ("Edit", "file_path")
            call = {"id": f"call-{number}", "name": tool, "input": {field: text}}
            yield "assistant", {"type": "tool_use"} | call
            yield "user", {"type": "tool_result", "tool_use_id": call["id"], "content": output[0]}
        else:
            yield "user" if speaker == "you" else "assistant", {"type": "text", "text": text}


def _codex(session: Json, cwd: str) -> Iterator[Json]:
    def item(**payload: object) -> Json:
        return {"type": "response_item", "payload": payload}

    about = {"id": session["id"], "cwd": cwd, "git": {"branch": session["branch"]}}
    yield {"type": "session_meta", "payload": about}
    for number, (speaker, text, *output) in enumerate(session["turns"]):
        if speaker == "you":
            yield {"type": "event_msg", "payload": {"type": "user_message", "message": text}}
        elif speaker == "agent":
            content = [{"type": "output_text", "text": text}]
            yield item(type="message", role="assistant", content=content)
        else:
            call, arguments = f"call-{number}", json.dumps({"cmd": text})
            yield item(type="function_call", name="exec_command", call_id=call, arguments=arguments)
            yield item(type="function_call_output", call_id=call, output=output[0])


_AGENTS = {
    "claude-code": (".claude/projects/{name}/{id}.jsonl", _claude_code),
    "codex": (".codex/sessions/rollout-{id}.jsonl", _codex),
}
