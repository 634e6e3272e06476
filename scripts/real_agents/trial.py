"""One agent's headless sessions in a scratch project, judged by what reaches the model."""

import json
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from scripts.real_agents.agents import AGENTS
from scripts.real_agents.model import Model

MEMCURATOR = Path(sys.executable).with_name("memcurator")
# The whole PATH, so that nothing finds an agent that is installed on this machine.
PROGRAMS = ("node", "git", "sh", "bash", "env", "cat", "ps", "which")

AT_START = "Read `@roadmap.md` before planning."
FOR_PROMPT = "Parcel labels are printed at 203 dpi."
FOR_TOOL = "Rounding in `prices.py` must stay half-even."
UNATTACHED = "Words that no entry may bring along."
FIRST_PROMPT = "Say good morning."

STOP, REMINDER, FAILURE = "Ask before reading prices.", "Page long files.", "Fetch the files first."
TRIGGERS = {
    STOP: {"runs": "cat prices.py", "stop": True},
    REMINDER: {"runs": "cat *"},
    FAILURE: {"fails": "No such file"},
}
# The step by which an agent starts a subagent, and the one by which that ends.
_TASK = {"prompt": "Read prices.py."}
DELEGATING = {
    "claude-code": (("Agent", _TASK | {"description": "Read", "run_in_background": False}), ""),
    "gemini-cli": (
        ("invoke_agent", _TASK | {"agent_name": "generalist"}),
        ("complete_task", {"result": {"response": "Done."}}),
    ),
}


class Trial:
    def __init__(self, name: str, modules: Path, scratch: Path) -> None:
        self.name, self.agent, self.model = name, AGENTS[name], Model()
        self.program = min(modules.glob(self.agent.program))
        home, programs, self.project = scratch / "home", scratch / "bin", scratch / "shop"
        files = {home / path: text for path, text in self.agent.files(self.model.url).items()}
        files |= {self.project / "roadmap.md": UNATTACHED, self.project / "prices.py": "CENTS = 1"}
        for folder in (home, programs, scratch / "tmp", *(path.parent for path in files)):
            folder.mkdir(parents=True, exist_ok=True)
        for path, text in files.items():
            path.write_text(text)
        for program in filter(None, map(shutil.which, PROGRAMS)):
            (programs / Path(program).name).symlink_to(program)
        self.environment = self.agent.variables(self.model.url) | {
            "HOME": str(home),
            "MEMCURATOR_HOME": str(scratch / "memory"),
            "TMPDIR": str(scratch / "tmp"),
            "PATH": str(programs),
            "SHELL": str(programs / "bash"),
            "LANG": "C.UTF-8",
        }

    def checks(self) -> Iterator[tuple[str, str, int, int]]:
        """Each is a claim, a text, how often the request should hold it and how often it does."""
        self._fill_memory()
        request = self.ask(FIRST_PROMPT)
        yield _check("a new session gets the start context", request, "before planning", 1)
        yield _check("an @name attaches no file", request, UNATTACHED, 0)
        yield _check("an unrelated prompt brings nothing", request, FOR_PROMPT, 0)

        request = self.ask("Why are the parcel labels blurred?", resume=True)
        yield _check("a prompt brings its entry", request, FOR_PROMPT, 1)
        yield _check("a resumed session has its context once", request, "before planning", 1)
        yield _check("a resumed session keeps its first prompt", request, FIRST_PROMPT, 1)

        self.model.steps = ["cat prices.py"]
        request = self.ask("The parcel labels again, please.", resume=True)
        yield _check("a tool call brings its entry", request, FOR_TOOL, 1)
        yield _check("no entry comes twice", request, FOR_PROMPT, 1)

        self.run(MEMCURATOR, "export", "--to", self.agent.export)
        yield _check("an exported entry comes once", self.ask("Hello."), "before planning", 1)

    def trigger_checks(self) -> Iterator[tuple[str, str, int, int]]:
        """The store is small, so each entry has come once already, with the start context."""
        self._connect(
            [{"text": it, "category": "pitfall", "when": [TRIGGERS[it]]} for it in TRIGGERS]
        )
        self.model.steps = ["cat prices.py", "cat prices.py", "cat prices.py", "cat missing.py"]
        last = self.ask("Read the prices.")
        _, stopped, retried, *_ = self.model.requests
        yield _check("a stop gives its rule", stopped, STOP, 2)
        yield _check("the stopped call does not run", stopped, "CENTS", 0)
        yield "the same call then goes through", "CENTS", 1, "CENTS" in retried
        yield _check("it stops only once", last, STOP, 2)
        yield _check("a reminder beside a stop comes once", last, REMINDER, 2)
        yield _check("a failure brings its entry", last, FAILURE, 2)
        yield _check("`why` tells of the stop", self.run(MEMCURATOR, "why"), "as a stop", 1)
        if self.name in DELEGATING:
            leave, come_back = DELEGATING[self.name]
            self.model.steps = [leave, "cat prices.py", "cat prices.py", come_back, "cat prices.py"]
            last = self.ask("Have a helper read the prices.")
            yield _check(
                "a subagent has its context, and its stop", self.model.requests[3], STOP, 2
            )
            yield _check("its parent is still stopped", last, STOP, 2)

    def _fill_memory(self) -> None:
        """So full that two entries do not fit the start context."""
        filler = [f"Never let worker {n} write outside its own shard {n}." for n in range(200)]
        changes = [
            *({"text": text, "category": "module"} for text in (FOR_PROMPT, FOR_TOOL)),
            *({"text": text, "category": "correction"} for text in (*filler, AT_START)),
        ]
        self._connect(changes)

    def _connect(self, changes: list[dict[str, object]]) -> None:
        self.run("git", "init", "-q")
        batch = {"changes": [{"op": "add", **change} for change in changes]}
        self.run(MEMCURATOR, "apply", "-", stdin=json.dumps(batch))
        self.run(MEMCURATOR, "setup", self.name, "--yes")

    def ask(self, prompt: str, resume: bool = False) -> str:
        self.model.requests.clear()
        self.run(self.program, *self.agent.arguments(prompt, resume))
        if prompt not in "".join(self.model.requests[-1:]):
            sys.exit(f"{self.name} sent the model no request with the prompt {prompt!r}")
        return self.model.requests[-1]

    def run(self, *command: str | Path, stdin: str = "") -> str:
        done = subprocess.run(
            command,
            input=stdin,
            cwd=self.project,
            env=self.environment,
            capture_output=True,
            text=True,
            timeout=180,
        )
        if done.returncode:
            sys.exit(f"{command[0]} exited {done.returncode}:\n{done.stdout}{done.stderr}")
        return done.stdout


def _check(claim: str, request: str, text: str, expected: int) -> tuple[str, str, int, int]:
    return claim, text, expected, request.count(text)
