"""A scripted model on loopback that speaks each agent's API and keeps what it is sent."""

import json
import threading
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from uuid import uuid4

Event = dict[str, object]
Step = str | tuple[str, dict[str, object]]  # a shell command, or a tool and its arguments

SHELL_TOOLS = ('"Bash"', '"bash"', "exec_command", '"run_shell_command"')


class Model(ThreadingHTTPServer):
    """It answers "Done.", once it has taken the steps that it was given, one a request."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.steps: list[Step] = []
        self.requests: list[
            str
        ] = []  # those that offer tools, which a request for a title does not
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def answer(self, path: str, request: str) -> Iterator[Event]:
        step: Step = ""
        if any(tool in request for tool in SHELL_TOOLS):
            self.requests.append(request)
            step = self.steps.pop(0) if self.steps else ""
        if "/messages" in path:
            return _anthropic(step)
        return _openai(str(step)) if "/responses" in path else _google(step)


class _Handler(BaseHTTPRequestHandler):
    server: Model

    def do_POST(self) -> None:
        request = self.rfile.read(int(self.headers["Content-Length"])).decode()
        if "count" in self.path:
            self._send("application/json", '{"input_tokens": 1, "totalTokens": 1}')
        elif ":generateContent" in self.path:
            self._send("application/json", json.dumps(next(_google(""))))
        else:
            events = self.server.answer(self.path, request)
            self._send("text/event-stream", "".join(map(_streamed, events)))

    def _send(self, kind: str, text: str) -> None:
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_: object) -> None:
        pass


def _streamed(event: Event) -> str:
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n"


def _anthropic(step: Step) -> Iterator[Event]:
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": uuid4().hex, "type": "message", "role": "assistant", "model": "scripted"}
    if step:
        tool, arguments = ("Bash", {"command": step}) if isinstance(step, str) else step
        block = {"type": "tool_use", "id": f"toolu_{uuid4().hex}", "name": tool, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(arguments)}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": "Done."}
    yield {"type": "message_start", "message": message | {"content": [], "usage": usage}}
    yield {"type": "content_block_start", "index": 0, "content_block": block}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    stop = {"stop_reason": "tool_use" if step else "end_turn"}
    yield {"type": "message_delta", "delta": stop, "usage": usage}
    yield {"type": "message_stop"}


def _openai(command: str) -> Iterator[Event]:
    if command:
        script = f"text(await tools.exec_command({json.dumps({'cmd': command})}));"
        item = {"type": "custom_tool_call", "call_id": uuid4().hex, "name": "exec", "input": script}
    else:
        content = [{"type": "output_text", "text": "Done."}]
        item = {"type": "message", "role": "assistant", "id": "m", "content": content}
    yield {"type": "response.created", "response": {"id": "r"}}
    yield {"type": "response.output_item.done", "output_index": 0, "item": item}
    yield {"type": "response.completed", "response": {"id": "r"}}


def _google(step: Step) -> Iterator[Event]:
    tool, arguments = ("run_shell_command", {"command": step}) if isinstance(step, str) else step
    call = {"functionCall": {"name": tool, "args": arguments}}
    content = {"role": "model", "parts": [call if step else {"text": "Done."}]}
    yield {"candidates": [{"content": content, "finishReason": "STOP"}]}
