"""A project's rule files, read once: their lines, and which of them are the user's alone."""

from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from memcurator import git
from memcurator.errors import MemcuratorError
from memcurator.files import real
from memcurator.known_agents import AGENTS, agent_folder
from memcurator.model.memory import Memory, Source
from memcurator.model.rule import Rule
from memcurator.rulefiles import discovery, loading
from memcurator.rulefiles.lines import RuleLine, lines_of
from memcurator.rulefiles.quotes import Quotes
from memcurator.rulefiles.reading import parse
from memcurator.rulefiles.tree import RuleFile, citation
from memcurator.text_file import TextFile

MAX_BYTES = 2_000_000


class RuleFiles:
    """Files are read when first asked for, and not again."""

    def __init__(self, root: Path) -> None:
        self.root = real(root)
        self._files: dict[Path, RuleFile] = {}
        self._cited: dict[str, Path] = {}
        self._lines: dict[RuleFile, list[RuleLine]] = {}
        self._quotes: dict[RuleFile, Quotes] = {}

    @cached_property
    def paths(self) -> list[Path]:
        """All that agents load here, then the project's other files for agents."""
        found = [file.path for file in self._loaded if file.state != loading.HIDDEN]
        with suppress(MemcuratorError):  # whatever state Serena's settings are in
            found += discovery.instruction_files(self.root)
        return list(dict.fromkeys(found))

    @cached_property
    def named(self) -> list[Path]:
        """Those, and any that an agent is pointed to but leaves out."""
        return list(dict.fromkeys([*self.paths, *(file.path for file in self._loaded)]))

    @cached_property
    def _loaded(self) -> list[loading.LoadedFile]:
        return [it for agent in AGENTS for it in loading.loaded_files(agent, self.root)]

    @cached_property
    def lines(self) -> list[RuleLine]:
        """The rules of all those files. Exported memory is not among them: it is entries."""
        return [line for file in self.readable(self.paths) for line in self.rules_in(file)]

    def rules(self, memory: Memory) -> list[Rule]:
        """The live entries, then the lines that none of them stands for."""
        imported = {
            it for entry in memory.live for source in entry.sources for it in self._quoted(source)
        }
        return [*map(Rule.of, memory.live), *(it.rule for it in self.lines if it not in imported)]

    def file(self, path: Path) -> RuleFile:
        """One that does not exist is empty."""
        path = real(path)
        if path not in self._files:
            if path.is_file() and (size := path.stat().st_size) > MAX_BYTES:
                raise MemcuratorError(
                    f"{path} has {size:,} bytes, and a rule file may have {MAX_BYTES:,}: split it"
                )
            # Of two threads that read it at once, both must hold the same nodes.
            self._files.setdefault(path, parse(TextFile.read(path), self.name_of(path)))
        return self._files[path]

    def readable(self, paths: Iterable[Path]) -> list[RuleFile]:
        found = []
        for path in paths:
            with suppress(MemcuratorError):
                found.append(self.file(path))
        return list(dict.fromkeys(found))

    def committed(self, versions: list[tuple[str, str]]) -> list[RuleFile]:
        """As git has them. Each version is a commit and a file's name."""
        found, objects = [], [f"{commit}:./{name}" for commit, name in versions]
        for (_, name), data in zip(versions, git.contents(self.root, objects), strict=False):
            with suppress(MemcuratorError):
                found.append(parse(TextFile(self.root / name, data), name))
        return found

    def lines_in(self, file: RuleFile) -> list[RuleLine]:
        """With those that are taken for no rule."""
        if file not in self._lines:
            self._lines[file] = lines_of(file, [it for it in file.nodes if not it.is_exported])
        return self._lines[file]

    def rules_in(self, file: RuleFile) -> list[RuleLine]:
        return [line for line in self.lines_in(file) if not line.left_out_as]

    def at(self, place: str) -> RuleLine:
        """By FILE:LINE, for any of the lines that a rule takes up."""
        name, _, number = place.rpartition(":")
        lines = self.lines_in(self.file(self.path_of(name))) if name and number.isdecimal() else []
        for line in lines:
            if any(int(number) - 1 in node.span for node in line.nodes):
                return line
        raise MemcuratorError(f"there is no rule at {place}")

    def line_of(self, source: Source, file: RuleFile | None = None) -> RuleLine | None:
        """The line that a source was imported from, if it still stands in its file, or in this."""
        return next(iter(self._quoted(source, file)), None)

    def imported(self, file: RuleFile, sources: Iterable[Source]) -> set[RuleLine]:
        """The lines of one file that these sources were imported from."""
        places = ((source, place.file) for source in sources if (place := source.imported_from))
        own = (it for it, name in places if name == file.citation or self.cited(name) == file.path)
        return {line for source in own for line in self._quoted(source, file)}

    def _quoted(self, source: Source, file: RuleFile | None = None) -> list[RuleLine]:
        if not (place := source.imported_from):
            return []
        path = self.cited(place.file)
        if not (file := file or self._files.get(path) or next(iter(self.readable([path])), None)):
            return []
        if file not in self._quotes:
            self._quotes[file] = Quotes(self.lines_in(file))
        return self._quotes[file].lines(source, place.line)

    def name_of(self, path: Path) -> str:
        """From the project's root, or from the home folder."""
        for folder, prefix in ((self.root, ""), (Path.home(), "~/"), (real(Path.home()), "~/")):
            if folder in path.parents:
                return prefix + path.relative_to(folder).as_posix()
        return str(path)

    def citation(self, path: Path) -> str:
        return citation(path, self.name_of(path))

    def path_of(self, name: str) -> Path:
        return real(Path.home() / name[2:] if name.startswith("~/") else self.root / name)

    def cited(self, name: str) -> Path:
        """Of a file outside the project, a source gives only the end of its path."""
        if name not in self._cited:
            path = self._cited[name] = self.path_of(name)
            if name.startswith("../") or not path.exists():
                self._cited[name] = next(map(real, self.namesakes(name)), path)
        return self._cited[name]

    def namesakes(self, name: str) -> list[Path]:
        """The files outside the project that a source could mean."""
        return [
            it for it in self._outside if it.as_posix().endswith(f"/{name.removeprefix('../')}")
        ]

    @cached_property
    def _outside(self) -> list[Path]:
        return [path for path in self.named if self.root not in path.parents]

    def is_global(self, path: Path) -> bool:
        """Whether a file speaks for all of the user's projects."""
        homes = (real(agent_folder(agent)) for agent in AGENTS)
        notes = real(loading.auto_memory_folder(self.root))
        is_elsewhere = self.root not in path.parents and notes not in path.parents
        return is_elsewhere and any(home in path.parents for home in homes)
