"""Rules that are the user's alone. Their own agent gets them; no export or model request does."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from subprocess import TimeoutExpired
from typing import TYPE_CHECKING, TypeVar

from memcurator import clock, git, state
from memcurator.files import real
from memcurator.language.phrases import Mask, phrases
from memcurator.model.changes import Change
from memcurator.model.memory import MOVED_FROM, Entry, Memory, Source
from memcurator.model.rule import Rule

if TYPE_CHECKING:
    from memcurator.rulefiles.project import RuleFiles

Held = TypeVar("Held", Entry, Rule, Path)


class Personal:
    """A file is personal if it is named *.local.md, ignored by git, or loaded from outside the
    project. So is an entry that came from one. The user may share either, in this project.
    """

    def __init__(self, root: Path, store_folder: Path) -> None:
        self._root, self._path = real(root), store_folder / "shared.json"
        self._shared = set(state.load(self._path, list[str]) or ())  # ids, and names of files
        self._notes_path = store_folder / "personal.json"
        self._names: dict[Path, str] = {}  # of the private files; empty for the others
        self.held_back: dict[str, None] = {}  # the files that `without` has kept something of

    @cached_property
    def files(self) -> "RuleFiles":
        from memcurator.rulefiles.project import RuleFiles  # most entries come from no file

        return RuleFiles(self._root)

    def without(self, items: Iterable[Held]) -> list[Held]:
        """The entries, rules or files that may go to the team or to a model."""
        kept = []
        for item in items:
            if name := self.file_of(item):
                self.held_back[name] = None
            else:
                kept.append(item)
        return kept

    @property
    def notes(self) -> list[str]:
        """What to tell the user after `without`."""
        names = ", ".join(self.held_back)
        return [f"Held back as personal: {names}. `memcurator share` lets it out."] if names else []

    def all_held_back(self, memory: Memory) -> list[str]:
        """The personal files that exist or that entries came from, less those that are shared."""
        self.without(self.files.paths)
        self.without(memory.live)
        return list(self.held_back)

    def clearing(self, memory: Memory) -> Callable[[str], str]:
        """Makes a text fit for a model. An agent that reads a personal file often quotes it."""
        said: dict[bool, list[str]] = {True: [], False: []}  # by whether it is personal
        for file in self.files.readable(self.files.paths):
            prose = (node for node in file.nodes if node.kind not in ("code", "comment"))
            said[bool(self.file_of(file.path))] += (it for node in prose for it in node.wordings)
        for entry in memory.live:
            said[bool(self.file_of(entry))].append(entry.text)
        hidden = phrases(said[True])
        mask = Mask(hidden and hidden - phrases(said[False]), "[redacted personal rule]")
        return lambda text: mask(memory.safe_text(text))

    def file_of(self, item: Entry | Rule | Path) -> str:
        """The personal file that it is, lies in or came from; empty if it may be shared."""
        if isinstance(item, Rule):
            return self.file_of(item.entry or self.files.path_of(item.file))
        if isinstance(item, Path):
            return self._unshared(self._name_if_private(item))
        if item.id in self._shared or not any(map(self._origin, item.sources)):
            return ""
        origins = [(self._unshared(self._origin(source)), source.quote) for source in item.sources]
        public = {quote for name, quote in origins if quote and not name}
        return next((name for name, quote in origins if name and quote not in public), "")

    def share(self, names: Iterable[str], *, shared: bool = True) -> None:
        """Ids of entries, and files as `RuleFiles.name_of` names them."""
        before = set(state.load(self._path, list[str]) or ())
        self._shared = before.union(names) if shared else before.difference(names)
        state.save(self._path, sorted(self._shared), sync=True)

    def allow(self, paths: Iterable[Path]) -> None:
        """For now, and for writing to those very files: what came from them may go back."""
        self._shared = self._shared.union(self.files.name_of(path) for path in paths)

    def is_private(self, path: Path) -> bool:
        """Whether teammates cannot see a file, shared with them by way of memory or not."""
        found = real(path)
        is_outside = self._root not in found.parents and self._is_the_users(found)
        return _is_local(path) or found in self._linked_to_local or is_outside or _is_ignored(found)

    def note(self, cited: Iterable[Change | Entry]) -> None:
        """Which of their sources are private files. Another checkout may be unable to tell."""
        sources = (source for each in cited for source in getattr(each, "sources", ()))
        new = {_key(source): name for source in sources if (name := self._origin(source))}
        if not new.items() <= self._noted.items():
            state.save(self._notes_path, self._noted | new, sync=True)

    @cached_property
    def _noted(self) -> dict[str, str]:
        """The personal file that a source cited when it was stored."""
        return state.load(self._notes_path, dict[str, str]) or {}

    def _unshared(self, name: str) -> str:
        return "" if name in self._shared else name

    def _name_if_private(self, path: Path) -> str:
        if path not in self._names:
            self._names[path] = self.files.name_of(real(path)) if self.is_private(path) else ""
        return self._names[path]

    def _is_the_users(self, path: Path) -> bool:
        is_hidden = self.files.name_of(path).startswith("~/.")
        return is_hidden or self.files.is_global(path) or path in map(real, self.files.named)

    @cached_property
    def _linked_to_local(self) -> set[Path]:
        return set(map(real, self._root.glob("*.local.md")))

    def _origin(self, source: Source) -> str:
        """The private file that it cites, shared or not."""
        if not (cited := _cited(source)):
            return ""
        path = self.files.cited(cited)
        if name := self._name_if_private(path):
            return name
        if (name := self._noted.get(_key(source), "")) and not self.files.line_of(source):
            return name
        if cited.startswith(("memory/", "rules/")) and not path.parent.exists():
            return cited  # one of an agent's own notes, which has been deleted
        # A source may give a file's bare name, and the project has since got one of that name.
        for file in self.files.readable(
            self.files.namesakes(cited) if source.imported_from else ()
        ):
            if self.files.line_of(source, file) and not self.files.line_of(source):
                return self._name_if_private(file.path)
        return ""


def _cited(source: Source) -> str:
    """The file that it was imported or moved from, if any."""
    if place := source.imported_from:
        return place.file
    return source.ref.removeprefix(MOVED_FROM) if source.ref.startswith(MOVED_FROM) else ""


def _key(source: Source) -> str:
    return f"{source.ref} {source.added or clock.today()}"


def _is_local(path: Path) -> bool:
    return path.name.lower().endswith((".local.md", ".local.mdc"))


def _is_ignored(path: Path) -> bool:
    """Asked where it lies, which may be a submodule. If git cannot say, it may well be."""
    folder = next(each for each in path.parents if each.is_dir())
    checkout = git.Checkout(folder)
    with suppress(OSError, TimeoutExpired):
        if checkout.git_dir:
            answer = git.run(folder, "check-ignore", "-q", "--", str(path)).returncode
            if answer in (0, 1):
                return not answer
    return bool(checkout.git_dir) and (checkout.root / ".gitignore").exists()
