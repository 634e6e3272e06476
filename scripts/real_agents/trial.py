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

        self.model.next_command = "cat prices.py"
        request = self.ask("The parcel labels again, please.", resume=True)
        yield _check("a tool call brings its entry", request, FOR_TOOL, 1)
        yield _check("no entry comes twice", request, FOR_PROMPT, 1)

        self.run(MEMCURATOR, "export", "--to", self.agent.export)
        yield _check("an exported entry comes once", self.ask("Hello."), "before planning", 1)

    def _fill_memory(self) -> None:
        """So full that two entries do not fit the start context."""
        filler = [f"Never let worker {n} write outside its own shard {n}." for n in range(200)]
        changes = [
            *({"text": text, "category": "module"} for text in (FOR_PROMPT, FOR_TOOL)),
            *({"text": text, "category": "correction"} for text in (*filler, AT_START)),
        ]
        self.run("git", "init", "-q")
        batch = {"changes": [{"op": "add", **change} for change in changes]}
        self.run(MEMCURATOR, "apply", "-", stdin=json.dumps(batch))
        self.run(MEMCURATOR, "setup", self.name, "--yes")

    def ask(self, prompt: str, resume: bool = False) -> str:
        self.model.last_request = ""
        self.run(self.program, *self.agent.arguments(prompt, resume))
        if prompt not in self.model.last_request:
            sys.exit(f"{self.name} sent the model no request with the prompt {prompt!r}")
        return self.model.last_request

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
