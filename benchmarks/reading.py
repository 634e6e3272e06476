"""Reading transcripts: speed beside claude-code-transcripts, and memory at a gigabyte."""

import json
import os
import random
import subprocess
import sys
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple
from uuid import UUID

from benchmarks.harness import Row, rules

PEER = "claude-code-transcripts==0.6"
PEERS_FOLDER = Path(__file__).parent.parent / ".venv-peers"
MB = 1_000_000
START = datetime(2026, 3, 1)

OURS = "from memcurator.transcripts import read"
THEIRS = "from claude_code_transcripts import parse_session_file as read"
# Each reader runs in a process of its own. A first call on a small file takes the lazy imports
# out of the timing, as the eager ones are.
TIMED = """
import pathlib, sys, time
{load}
read(pathlib.Path(sys.argv[2]))
start = time.process_time()
result = read(pathlib.Path(sys.argv[1]))
print(time.process_time() - start)
try:
    import resource
    print(resource.getrusage(0).ru_maxrss * (1 if sys.platform == "darwin" else 1024))
except ImportError:
    print(0)
"""

Record = dict[str, Any]


class Run(NamedTuple):
    seconds: float
    peak_bytes: float


def measure(scratch: Path, full: bool) -> Iterator[Row]:
    path = write(scratch / "session.jsonl", claude_code, 50 * MB)
    peer = peer_python()
    rounds = [(run(sys.executable, OURS, path), run(peer, THEIRS, path)) for _ in range(7)]
    ours, theirs = (min(side).seconds for side in zip(*rounds, strict=True))
    yield Row(
        "Read 50 MB of Claude Code JSONL",
        f"{ours:.2f} s; {PEER}, {theirs:.2f} s ({theirs / ours:.2f}×)",
        "≥ 2× faster",
        theirs / ours >= 2,
    )
    for label, records in (("Claude Code", claude_code), ("Codex", codex)) if full else ():
        tenth = run(sys.executable, OURS, write(path, records, 100 * MB))
        whole = run(sys.executable, OURS, write(path, records, 1000 * MB, longest_line=16 * MB))
        growth = whole.seconds / tenth.seconds
        work = f"Read 1 GB of {label} JSONL with a 16 MB line"
        peak = whole.peak_bytes / MB
        yield Row(f"{work}: memory", f"{peak:.0f} MB", "< 300 MB", peak < 300 if peak else None)
        time = f"{whole.seconds:.1f} s, {growth:.1f}× that of 100 MB"
        yield Row(f"{work}: time", time, "linear (≤ 15×)", growth <= 15)


def run(python: str | Path, load: str, path: Path) -> Run:
    small = path.with_name("small.jsonl")
    with path.open("rb") as file:
        small.write_bytes(file.readline() + file.readline())
    command = [python, "-c", TIMED.format(load=load), path, small]
    printed = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    return Run(*map(float, printed.split()))


def peer_python() -> Path:
    python = PEERS_FOLDER / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    if not python.exists():
        subprocess.run([sys.executable, "-m", "venv", PEERS_FOLDER], check=True)
    subprocess.run(
        [python, "-m", "pip", "install", "-q", "--disable-pip-version-check", PEER], check=True
    )
    return python


class Material:
    """Seeded stand-ins for prose, code and ids."""

    def __init__(self) -> None:
        self.chance = random.Random(0)
        self._sentences = rules(2000)
        self._code = [
            f'    {words[1]} = {words[2]}("{words[3]}", {words[4]})'
            for words in map(str.split, self._sentences)
        ]

    def id(self) -> str:
        return str(UUID(int=self.chance.getrandbits(128)))

    def prose(self, sentences: int) -> str:
        joint = self.chance.choice([" ", " ", "\n\n", " — "])
        return joint.join(self.chance.choices(self._sentences, k=self.chance.randint(1, sentences)))

    def code(self, mean_lines: int, numbered: bool = False) -> str:
        lines = self.chance.choices(self._code, k=1 + int(self.chance.expovariate(1 / mean_lines)))
        if numbered:
            lines = [f"{number:6}→{line}" for number, line in enumerate(lines, 1)]
        return "\n".join(lines)


def write(
    path: Path,
    records: Callable[[Material, str], Iterator[Record]],
    size: int,
    longest_line: int = 0,
) -> Path:
    with path.open("wb") as file:
        for record in records(Material(), "x " * (longest_line // 2)):
            line = json.dumps(record, ensure_ascii=False, separators=(",", ":"))
            file.write(line.encode() + b"\n")
            if file.tell() >= size:
                break
    return path


def claude_code(material: Material, first_output: str) -> Iterator[Record]:
    """Proportioned like published sessions: 50 MB is some 19,000 records and 8,000 turns."""
    session, parent = material.id(), None
    for number, body in enumerate(_claude_bodies(material, first_output)):
        uuid = material.id()
        yield {
            "parentUuid": parent,
            "isSidechain": False,
            "userType": "external",
            "cwd": "/home/dev/shop",
            "sessionId": session,
            "version": "2.1.50",
            "gitBranch": "main",
            **body,
            "uuid": uuid,
            "timestamp": _time(number),
        }
        parent = uuid


def _claude_bodies(material: Material, first_output: str) -> Iterator[Record]:
    def reply(**block: object) -> Record:
        usage = {f"{kind}_tokens": 1234 for kind in ("input", "output", "cache_read_input")}
        usage |= {
            "cache_creation": {"ephemeral_5m_input_tokens": 0, "ephemeral_1h_input_tokens": 9}
        }
        message = {"model": "claude", "id": reply_id, "role": "assistant", "content": [block]}
        return {"type": "assistant", "requestId": reply_id, "message": message | {"usage": usage}}

    for step in count():
        reply_id, call, path = (
            material.id(),
            material.id(),
            f"/home/dev/shop/src/part{step % 90}.py",
        )
        if step % 7 == 0:
            yield {"type": "user", "message": {"role": "user", "content": material.prose(3)}}
        if step % 3 == 0:
            yield reply(type="thinking", thinking=material.prose(9), signature=call * 30)
        if step % 2 == 0:
            yield reply(type="text", text=material.prose(6))
        name, arguments, output, outcome = _claude_tool(material, step, path)
        yield reply(type="tool_use", id=call, name=name, input=arguments)
        hook = {"type": "hook_progress", "hookEvent": "PostToolUse", "hookName": name}
        yield {"type": "progress", "data": hook, "toolUseID": call}
        if step % 4:  # a subagent's own step
            message = reply(type="text", text=material.code(100))
            yield {"type": "progress", "data": {"type": "agent_progress", "message": message}}
        result = {"type": "tool_result", "tool_use_id": call, "is_error": step % 25 == 0}
        content = [result | {"content": first_output if step == 0 and first_output else output}]
        message = {"role": "user", "content": content}
        yield {"type": "user", "message": message, "toolUseResult": outcome}


def _claude_tool(material: Material, step: int, path: str) -> tuple[str, Record, str, Record]:
    if step % 4 == 0:
        listing = material.code(100, numbered=True)
        return (
            "Read",
            {"file_path": path},
            listing,
            {"file": {"filePath": path, "content": listing}},
        )
    if step % 4 == 1:
        edit = {"file_path": path, "old_string": material.code(6), "new_string": material.code(9)}
        patch = [{"oldStart": 1, "lines": material.code(20).split("\n")}]
        outcome = edit | {"originalFile": material.code(200), "structuredPatch": patch}
        return "Edit", edit, f"The file {path} has been updated.", outcome
    output = material.code(20)
    return "Bash", {"command": f"pytest -q {path}"}, output, {"stdout": output, "stderr": ""}


def codex(material: Material, first_output: str) -> Iterator[Record]:
    for number, (kind, payload) in enumerate(_codex_payloads(material, first_output)):
        yield {"timestamp": _time(number), "type": kind, "payload": payload}


def _codex_payloads(material: Material, first_output: str) -> Iterator[tuple[str, Record]]:
    def said(role: str, event: str, text: str) -> Iterator[tuple[str, Record]]:
        yield "response_item", {"type": "message", "role": role, "content": [{"text": text}]}
        yield "event_msg", {"type": event, "message": text}

    yield "session_meta", {"id": material.id(), "cwd": "/home/dev/shop"}
    for step in count():
        call = {"call_id": material.id()}
        if step % 12 == 0:
            yield from said("user", "user_message", material.prose(3))
        if step % 2 == 0:
            yield "response_item", {"type": "reasoning", "encrypted_content": material.id() * 50}
            yield from said("assistant", "agent_message", material.prose(6))
        command = {"name": "exec_command", "arguments": json.dumps({"cmd": f"cat part{step}.py"})}
        output = first_output if step == 0 and first_output else material.code(60)
        yield "response_item", {"type": "function_call", **command, **call}
        yield "event_msg", {"type": "exec_command_end", "aggregated_output": output, **call}
        yield "response_item", {"type": "function_call_output", "output": output, **call}
        yield "event_msg", {"type": "token_count", "info": {"input_tokens": step}}


def _time(number: int) -> str:
    return (START + timedelta(seconds=number)).isoformat(timespec="milliseconds") + "Z"
