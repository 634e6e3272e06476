import asyncio
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from memcurator.llm.protocol import ModelError, NotSetUp, RateLimited, Reply

posix_only = pytest.mark.skipif(os.name == "nt", reason="needs #! lines and process groups")

REPORT = (
    "import json, os, sys;"
    "print(json.dumps([sys.argv[1:], sys.stdin.buffer.read().decode(), os.getcwd(), os.listdir()]))"
)


def python(code, *arguments):
    return (sys.executable, "-S", "-c", code, *arguments)


def prints(value):
    return python("import sys; print(sys.argv[1])", json.dumps(value))


async def test_it_pipes_the_request_with_no_shell_in_an_empty_folder(call, repo):
    reply = await call("command", command=python(REPORT, "$HOME; *", ""))
    arguments, stdin, folder, files = json.loads(reply.text)
    assert arguments == ["$HOME; *", ""]
    assert stdin == "Answer in JSON.\n\nWhat happened? 何が?\n"
    assert not Path(folder).is_relative_to(repo)
    assert (files, Path(folder).exists()) == ([], False)


@pytest.mark.parametrize("verbose", [False, True])
async def test_claude_codes_envelope_is_opened(call, verbose):
    usage = {"input_tokens": 5, "cache_read_input_tokens": 100, "output_tokens": 20, "tier": "x"}
    result = {"type": "result", "result": "{}", "usage": usage}
    printed = [{"type": "system"}, result] if verbose else result
    assert await call("command", command=prints(printed)) == Reply("{}", 125)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ((), "needs the setting command"),
        (("no-such-program-here",), "cannot find the program"),
        (python("raise SystemExit('Please log in')"), r"not logged in.*\(Please log in\)"),
        (prints({"result": "Limit reached", "is_error": True}), "Limit reached"),
        (python("pass"), "empty reply"),
    ],
)
async def test_a_failure_is_explained(call, command, message):
    with pytest.raises(ModelError, match=message):
        await call("command", command=command)


@posix_only
async def test_a_repository_cannot_supply_the_program(call, repo):
    (repo / "helper").write_text("#!/bin/sh\necho {}")
    (repo / "helper").chmod(0o700)
    with pytest.raises(ModelError, match="absolute path"):
        await call("command", command=("./helper",))


async def test_the_deadline_ends_the_program(call):
    with pytest.raises(ModelError, match="did not answer within"):
        await call("command", seconds=0.1, command=python("import time; time.sleep(600)"))


@posix_only
async def test_cancelling_ends_the_programs_children_too(call, tmp_path):
    os.mkfifo(fifo := tmp_path / "held")
    code = "import os, sys, time; os.fork() or (held := open(sys.argv[1], 'w')); time.sleep(600)"
    task = asyncio.create_task(call("command", command=python(code, str(fifo))))
    with await asyncio.to_thread(fifo.open) as held:
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task
        assert held.read() == ""  # which returns only once the child has gone


@pytest.mark.parametrize(
    ("cause", "kind"),
    [("HTTP 429", RateLimited), ("Please log in", NotSetUp), ("Out of ink", ModelError)],
)
async def test_a_failure_has_its_kind(call, cause, kind):
    with pytest.raises(ModelError) as caught:
        await call("command", command=python(f"raise SystemExit({cause!r})"))
    assert type(caught.value) is kind


async def test_a_flood_is_stopped_as_it_arrives(call):
    with pytest.raises(ModelError, match="far more than any answer"):
        await call("command", command=python("import os\nwhile True: os.write(2, b'y' * 10**6)"))


@posix_only
async def test_a_child_that_is_left_behind_neither_delays_the_reply_nor_lives_on(call, tmp_path):
    os.mkfifo(fifo := tmp_path / "held")
    code = "import os, sys, time; held = open(sys.argv[1], 'w'); os.fork() or time.sleep(600)"
    task = asyncio.create_task(call("command", command=python(f"{code}; print(1)", str(fifo))))
    with await asyncio.to_thread(fifo.open) as held:
        assert ((await task).text, held.read()) == ("1\n", "")


@posix_only
@pytest.mark.parametrize("name", ["SIGHUP", "SIGTERM"])
def test_the_program_and_its_folder_go_when_we_are_told_to(tmp_path, name):
    os.mkfifo(fifo := tmp_path / "held")
    model = "import os, sys, time; sys.stdin.read(); held = open(sys.argv[1], 'w');"
    model += "print(os.getcwd(), file=held, flush=True); time.sleep(600)"
    ours = (
        f"import asyncio, signal; signal.signal(signal.{name}, signal.SIG_DFL)\n"
        "from memcurator.llm.programs import Run\n"
        f"with Run() as run: asyncio.run(run.execute({python(model, str(fifo))}, '', {{}}))"
    )
    with subprocess.Popen([sys.executable, "-c", ours]) as process, fifo.open() as held:
        folder = Path(held.readline().strip())
        assert folder.is_dir()
        process.send_signal(number := getattr(signal, name))
        assert (held.read(), process.wait(), folder.exists()) == ("", -number, False)
