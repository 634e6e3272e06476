"""A loopback stand-in for Gemini and for OpenAI-compatible servers.

Import `server_fixture` into a test module or a conftest, and ask for `server`. Both clients use it:

    server.will(answer(lesson("Use pnpm.", "we use pnpm here", turn=2)))
    server.will(google_error(503, "UNAVAILABLE"), answer())   # in order; the last one repeats
    server.will(Response(answer(), gate=threading.Event()))   # held until the test sets the gate
"""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import repeat

import pytest

KEY = "dummy-" + "not-a-real-one"
TOKENS = 2200


@dataclass
class Response:
    """A str body is the model's text, which is wrapped to suit the API. The rest go as they are."""

    body: str | dict | bytes | list  # a list is sent a piece at a time, slowly
    status: int = 200
    headers: dict = field(default_factory=dict)
    gate: threading.Event | None = None
    drop: bool = False  # close the connection without a word
    drip: bytes = b""  # send this again and again


@dataclass
class Received:
    path: str
    headers: dict
    body: dict

    @property
    def content(self):
        if "contents" in self.body:
            return self.body["contents"][0]["parts"][0]["text"]
        return self.body["messages"][-1]["content"]


def lesson(text, quote, turn=0, **fields):
    evidence = [{"turn": turn, "quote": quote}]
    return {
        "text": text,
        "category": "convention",
        "topic": "tooling",
        "evidence": evidence,
    } | fields


def answer(*lessons, **fields):
    summary = {"title": "Mend the nightly export", "goals": ["Make the export finish"]}
    return json.dumps(summary | {"candidates": lessons} | fields)


def google_error(code, status, message="Something is wrong.", *details):
    error = {"code": code, "status": status, "message": message, "details": details}
    return Response({"error": error}, code)


def gemini_reply(text, finish="STOP", **fields):
    candidate = {"finishReason": finish, "content": {"role": "model", "parts": [{"text": text}]}}
    return {"candidates": [candidate], "usageMetadata": {"totalTokenCount": TOKENS}} | fields


def openai_reply(text, finish="stop", read=TOKENS - 200):
    choice = {"finish_reason": finish, "message": {"role": "assistant", "content": text}}
    return {"choices": [choice], "usage": {"prompt_tokens": read, "completion_tokens": 200}}


class ModelServer(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.received = []
        self.pages = {}  # what it tells about itself, by path
        self.asked = threading.Event()
        self.hung_up = threading.Event()  # the client left a dripping reply
        self.closing = threading.Event()
        self.will(answer())

    def will(self, *responses):
        """Each is a Response, its body, or a function from a Received to either."""
        self._responses = list(responses)

    def respond(self, received):
        self.received.append(received)
        self.asked.set()
        response = self._responses.pop(0) if self._responses[1:] else self._responses[0]
        response = response(received) if callable(response) else response
        return response if isinstance(response, Response) else Response(response)


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        page = self.server.pages.get(self.path)
        self._send(Response(page) if page else Response(b"404 page not found", 404))

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path in self.server.pages:
            self.do_GET()
            return
        headers = {name.lower(): value for name, value in self.headers.items()}
        response = self.server.respond(Received(self.path, headers, body))
        while response.gate and not (response.gate.wait(0.01) or self.server.closing.is_set()):
            pass
        if response.drip:
            self._drip(repeat(response.drip))
        elif isinstance(response.body, list) and isinstance(response.body[0], bytes):
            self._drip(response.body)
        elif not response.drop:
            with suppress(ConnectionError):
                self._send(response)

    def _send(self, response):
        body = response.body
        if isinstance(body, str):
            read = max(TOKENS - 200, int(self.headers["Content-Length"]) // 7)
            is_gemini = "generateContent" in self.path
            body = gemini_reply(body) if is_gemini else openai_reply(body, read=read)
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(response.status)
        for name, value in ({"Content-Length": len(data)} | response.headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)

    def _drip(self, pieces):
        try:
            self.send_response(200)
            self.end_headers()
            for piece in pieces:
                if self.server.closing.wait(0.01):
                    return
                self.wfile.write(piece)
        except ConnectionError:
            self.server.hung_up.set()

    def log_message(self, *_):
        pass


@pytest.fixture(name="server")
def server_fixture(user_home, monkeypatch):
    with ModelServer() as running:
        threading.Thread(target=running.serve_forever, args=[0.005], daemon=True).start()
        monkeypatch.setenv("GEMINI_API_KEY", KEY)
        monkeypatch.setenv("GOOGLE_GEMINI_BASE_URL", running.url)
        monkeypatch.setenv("MEMCURATOR_OPENAI_BASE_URL", f"{running.url}/v1")
        monkeypatch.setenv("MEMCURATOR_OPENAI_MODEL", "small-model")
        monkeypatch.setattr("memcurator.llm.retry.BACKOFF_SECONDS", (0, 0, 0))
        yield running
        running.closing.set()
        running.shutdown()
