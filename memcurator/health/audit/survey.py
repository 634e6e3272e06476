"""What every agent loads in one folder, side by side."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from memcurator.errors import MemcuratorError
from memcurator.files import real
from memcurator.git import Checkout
from memcurator.known_agents import AGENTS
from memcurator.model.memory import Memory
from memcurator.rulefiles import discovery, loading
from memcurator.rulefiles.loading import LoadedFile
from memcurator.rulefiles.project import RuleFiles
from memcurator.rulefiles.tree import Node, RuleFile
from memcurator.text import estimated_tokens

# What our hook gives an agent that starts with these files: from this memory, or the stored one.
StartContext = Callable[[str, list[LoadedFile], Memory | None], str]


class Agent(NamedTuple):
    name: str
    files: list[LoadedFile]  # those of the start in their order, then on-demand, then hidden
    memory_tokens: int = 0  # what our own hook adds at the start

    @property
    def label(self) -> str:
        return AGENTS[self.name].label

    @property
    def from_docs(self) -> bool:
        return AGENTS[self.name].from_docs

    @property
    def at_start(self) -> list[LoadedFile]:
        return [file for file in self.files if file.at_start]

    @property
    def tokens(self) -> int:
        """What every session start costs."""
        return sum(map(tokens_of, self.at_start)) + self.memory_tokens

    @property
    def lines_lost(self) -> int:
        return sum(len(file.lost) for file in self.files)


def tokens_of(file: LoadedFile) -> int:
    return estimated_tokens(file.text)


class Survey:
    """Reads, and never writes. `pending` files and `memory` are as they would be after a change."""

    def __init__(
        self,
        folder: Path,
        only: str = "",
        context: StartContext = lambda agent, files, memory: "",
        pending: Mapping[Path, str] | None = None,
        memory: Memory | None = None,
        subfolders: Sequence[Path] | None = None,
    ) -> None:
        self.folder, self.checkout = real(folder), Checkout(folder)
        self.root, self._only, self._context = self.checkout.root, only, context
        self._subfolders = discovery.rule_folders(self.folder) if subfolders is None else subfolders
        self.everyone = [self._agent(name, pending, memory) for name in AGENTS]
        self.files = RuleFiles(self.root)
        self.file, self.name_of = self.files.file, self.files.name_of
        self.path_of = self.files.path_of

    def _agent(self, name: str, pending: Mapping[Path, str] | None, memory: Memory | None) -> Agent:
        files = loading.loaded_files(name, self.folder, below=self._subfolders, pending=pending)
        files.sort(key=lambda it: (not it.at_start, it.state == "hidden"))
        given = self._context(name, [file for file in files if file.at_start], memory)
        return Agent(name, files, estimated_tokens(given))

    def with_pending(self, pending: Mapping[Path, str], memory: Memory | None = None) -> "Survey":
        folders = sorted({*self._subfolders, *(path.parent for path in pending)})
        return Survey(self.folder, self._only, self._context, pending, memory, folders)

    @cached_property
    def in_use(self) -> list[Agent]:
        return [agent for agent in self.everyone if loading.is_in_use(agent.name, self.root)]

    @cached_property
    def agents(self) -> list[Agent]:
        """The one that was asked for, else those that this user or this project has set up."""
        asked = [agent for agent in self.everyone if agent.name == self._only]
        return asked or self.in_use or [agent for agent in self.everyone if agent.at_start]

    @property
    def others(self) -> list[Agent]:
        """Those that show no sign of use here, but would load something."""
        idle = [agent for agent in self.everyone if agent.at_start and agent not in self.agents]
        return [] if self._only else idle

    def treatment(self, agent: Agent, path: Path) -> LoadedFile | None:
        """How an agent treats a file, under whatever name it reaches it."""
        files = self._by_real_path[agent.name]
        return files.get(path) or files.get(real(path))

    def reaches(self, agent: Agent, path: Path) -> bool:
        """At the start or on demand."""
        file = self.treatment(agent, path)
        return file is not None and file.state != loading.HIDDEN

    def is_given(self, agent: Agent, node: Node) -> bool:
        file = self.treatment(agent, node.file.path)
        return bool(file and file.text and node.line not in file.lost)

    def is_always(self, agent: Agent, node: Node) -> bool:
        """Whether every session starts with it."""
        return (
            self.is_given(agent, node) and self.treatment(agent, node.file.path) in agent.at_start
        )

    @cached_property
    def _by_real_path(self) -> dict[str, dict[Path, LoadedFile]]:
        return {each.name: {real(file.path): file for file in each.files} for each in self.everyone}

    def unseen_by(self, agent: Agent) -> dict[Path, list[str]]:
        """The project's files that other agents start with and this one lacks, and those agents."""
        unseen: dict[Path, list[str]] = {}
        for other in self.in_use:
            for file in other.at_start:
                says_more = any(not word.startswith("@") for word in file.text.split())
                is_ours = says_more and self.root in file.path.parents
                if is_ours and not self.treatment(agent, file.path):
                    unseen.setdefault(file.path, []).append(other.label)
        return unseen

    @cached_property
    def unloaded(self) -> list[Path]:
        """Files that are named like an agent's, in a place where none of them looks."""
        if self._only or self.folder != self.root:
            return []
        found = discovery.agent_files(self.root)
        return [it for it in found if not any(self.treatment(a, it) for a in self.everyone)]

    def rule_files(self) -> Iterator[RuleFile]:
        """Each file that can reach one of the agents, once."""
        paths = (real(it.path) for agent in self.agents for it in agent.files if it.text)
        for path in dict.fromkeys(paths):
            with suppress(MemcuratorError):  # it went or was damaged just now
                yield self.file(path)

    def is_personal(self, path: Path) -> bool:
        """Whether a file speaks for more projects than this one."""
        return self.root not in path.parents and not self.is_auto_memory(path)

    def is_users_own(self, path: Path) -> bool:
        """Whether it speaks for all of the user's projects."""
        return self.files.is_global(path)

    def short_name(self, path: Path) -> str:
        """Auto memory's folder has a name as long as the project's path."""
        if self.is_auto_memory(path):
            return f"auto memory/{path.name}"
        return self.name_of(path)

    def is_auto_memory(self, path: Path) -> bool:
        return self._auto_memory in real(path).parents and self.root not in path.parents

    @cached_property
    def _auto_memory(self) -> Path:
        return real(loading.auto_memory_folder(self.root))
