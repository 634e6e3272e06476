"""Draft, propose triggers and verify against real Ollama and llama.cpp servers. Not run in CI.

    python -m scripts.real_models [--model FOLDER] [SERVER...]

`ollama` and `llama-server` must be on PATH; conda-forge has both. They listen on loopback, with a
scratch home and one thread, and end with the script. The model is far too small to write a lesson,
so this checks the protocol and not the quality: a useless answer must be a failure with its cause.
"""

import asyncio
import json
import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from memcurator.config import Settings
from memcurator.demo import recordings
from memcurator.llm import servers
from memcurator.llm.json_request import TEXT, data_request, record
from memcurator.llm.openai import OpenAI
from memcurator.llm.protocol import ModelError
from memcurator.llm.replies import answers_in
from memcurator.llm.retry import ask
from memcurator.model.memory import Memory

MEMCURATOR = Path(sys.executable).with_name("memcurator")
MODEL, NAME = "HuggingFaceTB/SmolLM2-135M-Instruct", "tiny:latest"
# Ollama is left at its default of 4,096, and must be asked for all that the model has.
CONTEXTS = {"ollama": 8192, "llama.cpp": 4096}
REPLY_TOKENS = 300  # this model may well repeat itself until the context is full
MODELFILE = '''FROM {folder}
TEMPLATE """{{{{- range .Messages }}}}<|im_start|>{{{{ .Role }}}}
{{{{ .Content }}}}<|im_end|>
{{{{ end }}}}<|im_start|>assistant
"""
PARAMETER stop <|im_end|>
PARAMETER num_thread 1
PARAMETER num_predict {tokens}
'''
RULE = "Run `make check` before each commit."
# The failures that are the model's own: the server took the whole request, and it answered.
USELESS = re.compile("cut off at its token limit|none of the model's quotes|answers nothing")

Check = tuple[str, bool, object]  # a claim, whether it holds, and what was seen


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(list(CONTEXTS)))
@click.option("--model", type=Path, help=f"A folder that holds {MODEL}. Default: download it.")
def main(names: tuple[str, ...], model: Path | None) -> None:
    passed = True
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        scratch = Path(folder)
        weights = _converted((model or _downloaded(scratch / "model")).resolve(), scratch)
        for name in names or CONTEXTS:
            print(name, flush=True)
            with _serving(name, scratch, weights) as address:
                for claim, holds, seen in Trial(address, scratch / name).checks(CONTEXTS[name]):
                    passed &= holds
                    print(f"  {'ok  ' if holds else 'FAIL'} {claim:<48} {seen}", flush=True)
    sys.exit(not passed)


class Trial:
    def __init__(self, address: str, scratch: Path) -> None:
        self.address, self.home, self.project = address, scratch / "home", scratch / "shop"
        self.environment = {
            "HOME": str(self.home),
            "MEMCURATOR_HOME": str(scratch / "memory"),
            "MEMCURATOR_OPENAI_BASE_URL": address,
            "MEMCURATOR_OPENAI_MODEL": NAME,
            "PATH": str(Path(_program("git")).parent),
        }
        self.project.mkdir(parents=True)
        (self.project / "Makefile").write_text("check:\n\tpytest\n")
        git = ["git", "-c", "user.name=Dev", "-c", "user.email=dev@example.com"]
        for words in (["init"], ["add", "."], ["commit", "-m", "Start"]):
            self._run(*git, *words).check_returncode()
        self._run(MEMCURATOR, "add", RULE, "--category", "convention").check_returncode()

    def checks(self, context: int) -> Iterator[Check]:
        yield "it lists its models", (listed := servers.models_at(self.address)) == [NAME], listed
        learned = servers.learn(self.address, NAME, 0).context
        yield "its context is learned", learned == context, learned
        answer = self._answer_held_to(record(fine=TEXT | {"enum": ["yes", "no"]}))
        yield "an answer holds to its schema", answer in ({"fine": "yes"}, {"fine": "no"}), answer
        self._session(f"No. {RULE}")
        for command in ("draft", "triggers", "verify"):
            done = self._ask(command)
            answered = not done.returncode or bool(USELESS.search(done.stderr))
            is_asked = " in 1 request" in done.stderr
            yield f"{command}: answered, or failed for a cause", is_asked and answered, _said(done)
            again = self._ask(command, "--dry-run").stderr
            is_due = " in 1 request" in again
            yield f"{command}: asked again only if it failed", is_due == bool(done.returncode), ""

        # Longer than either context, with text that takes more tokens than most.
        self._session(*(f"Step {n}: retry `jobs/export_{n}.py` on a 502. " * 20 for n in range(40)))
        [row] = json.loads(self._ask("draft", "--dry-run").stdout)
        read = self._tokens_read(row["requests"][0])
        fits = len(row["requests"]) > 1 and context / 2 < read <= context * 3 / 4
        yield "a long session's request is read whole", fits, f"{read} tokens"
        done = self._ask("draft", MEMCURATOR_LLM_CHUNK_BYTES="100000")
        is_refused = bool(done.returncode) and "too long" in done.stderr
        yield "one that cannot fit is refused, not cut", is_refused, _said(done)
        done = self._ask("draft", MEMCURATOR_OPENAI_MODEL="")
        yield "without a model, its own are offered", NAME in done.stderr, _said(done)

    def _answer_held_to(self, schema: dict[str, Any]) -> dict[str, Any]:
        client = OpenAI(Settings(openai_base_url=self.address, openai_model=NAME))
        request = data_request("Is this rule fine?", RULE, schema)
        reply = asyncio.run(ask(client, request, Memory(), 120, print))
        return answers_in(reply.text, schema, NAME)[0]

    def _session(self, *said: str) -> None:
        turns = [["you", "Commit that."], ["agent", "Committed."]]
        turns += [turn for text in said for turn in (["you", text], ["agent", "Noted."])]
        session = {"agent": "claude-code", "id": "one", "hours_ago": 1, "branch": "main"}
        recordings.record(session | {"turns": turns}, self.home, self.project)

    def _tokens_read(self, body: dict[str, Any]) -> int:
        """By the server's own count."""
        import httpx2

        body |= {"stream": False, "max_tokens": 1}
        body.get("options", {})["num_predict"] = 1
        url = servers.learn(self.address, NAME, 0).ollama or self.address + servers.CHAT_PATH
        reply = httpx2.post(url, json=body, timeout=None, trust_env=False).json()
        return int(reply.get("prompt_eval_count") or reply["usage"]["prompt_tokens"])

    def _ask(self, *words: str, **variables: str) -> subprocess.CompletedProcess[str]:
        return self._run(MEMCURATOR, *words, "--llm", "openai", "--json", **variables)

    def _run(self, *words: str | Path, **variables: str) -> subprocess.CompletedProcess[str]:
        env = self.environment | variables
        return subprocess.run(words, cwd=self.project, env=env, capture_output=True, text=True)


def _said(done: subprocess.CompletedProcess[str]) -> str:
    return " ".join(done.stderr.splitlines()[-2:])[:200]


def _downloaded(folder: Path) -> Path:
    from huggingface_hub import snapshot_download

    wanted = ["*.json", "merges.txt", "model.safetensors"]
    return Path(snapshot_download(MODEL, local_dir=folder, allow_patterns=wanted))


def _converted(folder: Path, scratch: Path) -> Path:
    """Ollama turns the weights into a GGUF file, which llama.cpp reads too."""
    modelfile = scratch / "Modelfile"
    modelfile.write_text(MODELFILE.format(folder=folder, tokens=REPLY_TOKENS))
    with _serving("ollama", scratch, folder) as address:
        env = {"HOME": str(scratch), "OLLAMA_HOST": address.removesuffix("/v1")}
        create = [_program("ollama"), "create", NAME, "--file", str(modelfile)]
        subprocess.run(create, env=env, check=True, capture_output=True)
    blobs = (scratch / ".ollama/models/blobs").iterdir()
    return next(blob for blob in blobs if blob.read_bytes().startswith(b"GGUF"))


@contextmanager
def _serving(name: str, home: Path, weights: Path) -> Iterator[str]:
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        host, port = free.getsockname()
    command = [_program("ollama"), "serve"]
    if name == "llama.cpp":
        command = [_program("llama-server"), "--model", str(weights), "--alias", NAME]
        command += ["--host", host, "--port", str(port), "--threads", "1"]
        command += ["--ctx-size", str(CONTEXTS[name]), "--predict", str(REPLY_TOKENS)]
    env = {"HOME": str(home), "OLLAMA_HOST": f"{host}:{port}", "OLLAMA_NO_CLOUD": "1"}
    quiet, address = subprocess.DEVNULL, f"http://{host}:{port}/v1"
    with subprocess.Popen(
        command, env=env, stdout=quiet, stderr=quiet, preexec_fn=lambda: os.nice(10)
    ) as server:
        try:
            while not _is_up(address):
                if server.poll() is not None:
                    sys.exit(f"{name} ended with status {server.returncode}")
                time.sleep(0.2)
            yield address
        finally:
            server.terminate()


def _is_up(address: str) -> bool:
    try:
        servers.models_at(address)
    except ModelError:
        return False
    return True


def _program(name: str) -> str:
    return shutil.which(name) or sys.exit(f"{name} is not on PATH")


if __name__ == "__main__":
    main()
