"""Setting one agent up, or undoing that: shown first, then done."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from difflib import unified_diff
from pathlib import Path

from memcurator import state
from memcurator.agents.setup.agents import hooks_file, skill_files, with_server
from memcurator.agents.setup.files import AgentFile, Receipt
from memcurator.errors import MemcuratorError
from memcurator.files import locked
from memcurator.home import Home
from memcurator.known_agents import AGENT_NAMES, AGENTS, Agent
from memcurator.text_file import Rewrite, TextFile, missing, write


class Setup:
    """Making one reads the agent's files, and refuses any that it cannot parse."""

    def __init__(
        self,
        home: Home,
        name: str,
        *,
        remove: bool = False,
        mcp: bool = True,
        prompt_hooks: bool = True,
    ) -> None:
        if name not in AGENT_NAMES:
            raise MemcuratorError(f"cannot set up {name}; the agents are {', '.join(AGENT_NAMES)}")
        self.agent = agent = AGENTS[name]
        self._remove = remove
        self._receipts_path = home.data / "agents" / "receipts.json"
        left_out = () if prompt_hooks or remove else ("prompt", "tool")
        hooks = hooks_file(
            agent, home.root, [it for it in agent.hooks if agent.hooks[it] in left_out]
        )
        self._files: list[AgentFile] = (
            with_server(agent, home.root, hooks) if mcp or remove else [hooks]
        )
        others = (AGENTS[it] for it in AGENT_NAMES if it != name) if remove else ()
        in_use = [skill_files(other)[0] for other in others if other.has_hook("session-start")]
        self._files += (it for it in skill_files(agent) if (mcp or remove) and it not in in_use)
        edits = self._edits(self._receipts())
        # Empty when there is nothing to do.
        self.diff = "".join(edit.diff for edit in edits if edit.changes)
        self.notes = [note for edit in edits for note in edit.remarks]
        if self.diff and not remove:
            self.notes.append(agent.next_step)

    def apply(self) -> None:
        """Reads the files afresh, since a running agent may have saved them meanwhile."""
        with locked(self._receipts_path):
            receipts = self._receipts()
            edits = [edit for edit in self._edits(receipts) if edit.changes]
            for edit in edits:
                edit.receipt.folders += map(str, missing(edit.path)[1:])
            write([edit.rewrite() for edit in edits])
            for edit in edits:
                receipts[str(edit.path)] = edit.receipt
            undone = [receipts.pop(str(it.path)) for it in edits if self._remove or it.deletes]
            state.save(self._receipts_path, receipts, sync=True)
            _remove_folders([folder for receipt in undone for folder in receipt.folders])

    def _edits(self, receipts: dict[str, Receipt]) -> list["_Edit"]:
        return [
            _Edit(file, receipts.get(str(file.path), Receipt()), self._remove)
            for file in self._files
        ]

    def _receipts(self) -> dict[str, Receipt]:
        """Without them, removal also drops containers that were empty to begin with."""
        return state.load(self._receipts_path, dict[str, Receipt]) or {}


def found_agents() -> list[str]:
    """Those that can be set up, and have a settings folder or a program on the PATH."""
    agents = map(AGENTS.__getitem__, AGENT_NAMES)
    return [it.name for it in agents if os.path.isdir(it.folder) or shutil.which(it.program)]


def lacking_hooks(home: Home, agent: Agent) -> tuple[list[str], bool]:
    """The events that set-up would hook, and whether it would change a hook that is there."""
    file = hooks_file(agent, home.root)
    lacking = file.lacking(_Edit(file, Receipt(), remove=True).before)
    return lacking, _Edit(hooks_file(agent, home.root, lacking), Receipt(), remove=False).changes


class _Edit:
    def __init__(self, file: AgentFile, receipt: Receipt, remove: bool) -> None:
        self.path = file.path
        self.receipt = receipt
        with _refusing(self.path):
            self._file = TextFile.read(self.path)
            if self._file.encoding != "utf-8":
                raise ValueError("it is not UTF-8")
            self.before = None if self._file.data is None else "".join(self._file.lines)
            if not remove:
                self._after: str | None = file.added(self.before, receipt)
            else:
                self._after = self.before and file.removed(self.before, receipt)
            self.remarks = file.remarks(self.before, remove)
            old, new = file.ours(self.before), file.ours(self._after)
        self.changes, self.deletes = old != new, self._after is None
        lines = unified_diff(
            old.splitlines(keepends=True),
            new.splitlines(keepends=True),
            "/dev/null" if self.before is None else str(self.path),
            "/dev/null" if self._after is None else str(self.path),
        )
        self.diff = "".join(lines)

    def rewrite(self) -> Rewrite:
        after = self._file.removed() if self._after is None else self._file.saying(self._after)
        # A new file is private, because agents go on to keep keys in theirs.
        return Rewrite(str(self.path), self._file, after, private=True)


@contextmanager
def _refusing(path: Path) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise MemcuratorError(
            f"cannot edit {path}: {error}. Nothing was changed; mend the file and try again"
        ) from error


def _remove_folders(folders: list[str]) -> None:
    for folder in sorted(folders, key=len, reverse=True):
        with suppress(OSError):  # something else has been put in it
            os.rmdir(folder)
