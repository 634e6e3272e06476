"""Which files each agent loads in a folder, in order, and how much of each reaches the model.

Hooks call this, so it imports only what they have loaded anyway, and walks no tree of sources.
"""

import json
import os
import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from memcurator.errors import MemcuratorError
from memcurator.files import read_text
from memcurator.git import Checkout
from memcurator.known_agents import agent_folder, moved_by

LOADED, CUT, ON_DEMAND, HIDDEN = "loaded", "cut", "on-demand", "hidden"

LABELS = {
    "claude-code": "Claude Code",
    "codex": "Codex",
    "gemini-cli": "Gemini CLI",
    "opencode": "OpenCode",
    "cursor": "Cursor",
    "copilot": "Copilot",
}
FROM_DOCS = ("cursor", "copilot")  # the others were watched at work

_SIGNS = {
    "claude-code": ("CLAUDE.md", "CLAUDE.local.md", ".claude"),
    "codex": ("AGENTS.md", "AGENTS.override.md", ".codex"),
    "gemini-cli": ("GEMINI.md", ".gemini"),
    "opencode": ("opencode.json", "opencode.jsonc", ".opencode"),
    "cursor": (".cursor", ".cursorrules"),
    "copilot": (".github/copilot-instructions.md", ".github/instructions"),
}

CLAUDE_FILE_BYTES = 4 * 1024 * 1024
CLAUDE_MEMORY_LINES, CLAUDE_MEMORY_BYTES = 200, 25_000
CLAUDE_FOLDER_NAME = 200
CODEX_BYTES, CODEX_MEMORY_BYTES = 32_768, 10_000
CLAUDE_HOPS, GEMINI_HOPS, COPILOT_HOPS = 4, 5, 5

# Patterns are compiled when first used: most files need none of them.
_FRONT_MATTER = r"(?s)\A---[ \t]*\n(.*?\n)??---[ \t]*(?:\n|\Z)"
_FENCE = r"^[ \t]*(?P<fence>```+(?![^\n]*`)|~~~+).*?(?:\n[ \t]*(?P=fence)[`~]*[ \t]*$|\Z)"
_COMMENT = rf"(?ms)(?P<code>{_FENCE})|^ {{0,3}}<!--(?:(?!<!--).)*?-->[ \t]*"
_IMPORT = (
    rf"(?ms){_FENCE}|`[^`\n]*`|\n\n {{4}}[^\n]*"  # code names no file
    r"|(?<![^\s*])@(?P<name>[\w.~/](?:\\ |[^\s#*])*)"
)
_NOT_TEXT = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".pdf", ".zip")


class LoadedFile:
    """One file as one agent treats it.

    `text` is what reaches the model: at the start if `at_start`, else when the file is called
    for. A hidden file has none. `note` says why a file is not simply loaded.
    """

    def __init__(self, path: Path, state: str, text: str, note: str = "") -> None:
        self.path, self.state, self.text, self.note = path, state, text, note
        self.importer: LoadedFile | None = None  # the file whose `@` names this one
        self.lost = range(0)  # the lines, counted from 1, that a cut damages or drops

    @property
    def at_start(self) -> bool:
        return self.state in (LOADED, CUT)


def loaded_files(
    agent: str,
    folder: Path,
    *,
    below: Iterable[Path] = (),
    pending: Mapping[Path, str] | None = None,
) -> list[LoadedFile]:
    """The files of a session that starts in `folder`.

    Subfolders' files are listed only for the folders in `below`. `pending` holds files as they
    are about to be written, to ask what would be loaded then.
    """
    session = _Session(folder, below, pending or {})
    if load := _LOADERS.get(agent):
        load(session)
    return session.files


def is_in_use(agent: str, root: Path) -> bool:
    """Whether the user has this agent's folder, or the project has a file that is meant for it."""
    return os.path.isdir(home_of(agent)) or any(os.path.exists(root / it) for it in _SIGNS[agent])


def auto_memory_folder(folder: Path) -> Path:
    """Where Claude Code keeps its notes on a repository. All worktrees share them."""
    checkout = Checkout(folder, past_home=True)
    if isinstance(moved := _claude_settings(checkout.root).get("autoMemoryDirectory"), str):
        return checkout.root / os.path.expanduser(moved)
    projects, place = agent_folder("claude-code") / "projects", checkout.place
    name = os.environ.get("CLAUDE_CODE_PROJECT_DIR_NAME") or claude_folder_name(place)
    if not place.isascii() and not os.path.isdir(projects / name):
        from unicodedata import normalize

        name = claude_folder_name(normalize("NFC", place))  # macOS has two spellings of one path
        name = name if os.path.isdir(projects / name) else claude_folder_name(place)
    return projects / name / "memory"


def claude_folder_name(path: str) -> str:
    """Claude Code works on UTF-16 units, and ends a name that it cuts with Java's string hash."""
    encoded = path.encode("utf-16-le" if sys.byteorder == "little" else "utf-16-be", "replace")
    units = memoryview(encoded).cast("H")
    name = "".join(chr(unit) if unit < 128 and chr(unit).isalnum() else "-" for unit in units)
    if len(name) <= CLAUDE_FOLDER_NAME:
        return name
    number = 0
    for unit in units:
        number = (number * 31 + unit) % 2**32
    number, digits = min(number, 2**32 - number), ""
    while number:
        number, digit = divmod(number, 36)
        digits = "0123456789abcdefghijklmnopqrstuvwxyz"[digit] + digits
    return f"{name[:CLAUDE_FOLDER_NAME]}-{digits or 0}"


class _Session:
    """Gathers one agent's files. Each is listed once, however many names lead to it."""

    def __init__(self, folder: Path, below: Iterable[Path], pending: Mapping[Path, str]) -> None:
        self.folder = Path(os.path.realpath(folder))
        self.root = Checkout(folder, past_home=True).root
        self.outside_in = [*reversed(self.folder.parents), self.folder]
        self.from_root = self.outside_in[self.outside_in.index(self.root) :]
        self.below = [each for each in below if self.folder in each.parents]
        self.files: list[LoadedFile] = []
        self.excluded: list[str] = []  # globs from the agent's settings
        self._pending = {os.path.realpath(path): text for path, text in pending.items()}
        self._listed: dict[str, LoadedFile] = {}

    def has(self, path: Path) -> bool:
        if self._pending and os.path.realpath(path) in self._pending:
            return True
        return os.path.isfile(path)

    def existing(self, folder: Path, *names: str) -> list[Path]:
        return [path for name in names if self.has(path := folder / name)]

    def under(self, folder: Path, *suffixes: str) -> list[Path]:
        found = {Path(path) for path in self._pending if folder in Path(path).parents}
        walked = set()
        for inner, folders, names in os.walk(folder, followlinks=True):
            if (real := os.path.realpath(inner)) in walked:
                folders.clear()
            else:
                walked.add(real)
                found.update(Path(inner, name) for name in names)
        return sorted(path for path in found if path.name.endswith(suffixes))

    def add(self, path: Path, state: str = LOADED, note: str = "") -> LoadedFile | None:
        """The new entry, unless the file is missing, unreadable, hidden or listed already."""
        if not self.has(path):
            return None
        real = os.path.realpath(path)
        if earlier := self._listed.get(real):
            if earlier.at_start or state in (HIDDEN, earlier.state):
                return None
            self.files.remove(earlier)
        file = self._listed[real] = LoadedFile(path, state, "", note)
        self.files.append(file)
        if state != HIDDEN:
            try:
                file.text = self._pending[real] if real in self._pending else read_text(path)
            except MemcuratorError:
                _hide(file, "cannot be read as text")
        return None if file.state == HIDDEN else file

    def first_of(self, paths: list[Path]) -> LoadedFile | None:
        """Of files that stand in for each other, the first loads and hides the rest."""
        file = self.add(paths[0]) if paths else None
        for path in paths[1:]:
            self.add(path, HIDDEN, f"{paths[0].name} is read instead")
        return file

    def data(self, file: LoadedFile) -> bytes:
        """The bytes that a limit counts, a Windows line ending as two."""
        if os.path.realpath(file.path) not in self._pending:
            with suppress(OSError):
                return file.path.read_bytes()
        return file.text.encode(errors="replace")

    def imports(self, file: LoadedFile, punctuation: str = "") -> Iterator[Path]:
        """The files that it names with a bare `@`. `punctuation` may follow a name."""
        for found in re.finditer(_IMPORT, file.text) if "@" in file.text else ():
            if found["name"] and not found["name"].lower().endswith(_NOT_TEXT):
                name = os.path.expanduser(found["name"].replace("\\ ", " ").rstrip(punctuation))
                if self.has(path := Path(os.path.normpath(file.path.parent / name))):
                    yield path

    def follow(self, file: LoadedFile | None, hops: int, within: Path) -> None:
        """Add what a file imports, and what those import."""
        for path in self.imports(file) if file and hops else ():
            if file and within in path.parents and (imported := self.add(path, file.state)):
                imported.importer = file
                self.follow(imported, hops - 1, within)

    def when_working_in(self, folder: Path) -> str:
        return f"when it works in {folder.relative_to(self.folder).as_posix()}/"


def _claude_code(session: _Session) -> None:
    home = agent_folder("claude-code")
    session.excluded = _strings(_claude_settings(session.folder).get("claudeMdExcludes"))
    own = [home / "CLAUDE.md", *session.under(home / "rules", ".md")]
    for path in own:
        _claude_file(session, path, personal=True)
    names = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")
    present = (path for folder in session.outside_in for path in session.existing(folder, *names))
    hider = next((path for path in present if path != own[0]), None)
    for folder in (*session.outside_in, *session.below):
        later = session.when_working_in(folder) if session.folder in folder.parents else ""
        rules = session.under(folder / ".claude" / "rules", ".md")
        for path in (*session.existing(folder, *names[:2]), *rules):
            _claude_file(session, path, later)
        for path in session.existing(folder, "AGENTS.md", ".claude/AGENTS.md"):
            if hider:
                session.add(path, HIDDEN, f"{hider.name} is read instead")
            else:
                _claude_file(session, path, later)
        _claude_file(session, folder / names[2], later)
    _claude_memory(session)


def _claude_file(
    session: _Session,
    path: Path,
    later: str = "",
    *,
    personal: bool = False,
    importer: LoadedFile | None = None,
    hops: int = CLAUDE_HOPS,
) -> None:
    if not (file := session.add(path, ON_DEMAND if later else LOADED, later)):
        return
    file.importer = importer
    if any(_matches(path, glob) for glob in session.excluded):
        _hide(file, "listed in claudeMdExcludes")
        return
    if len(file.text.encode(errors="replace")) > CLAUDE_FILE_BYTES:
        _hide(file, "larger than 4 MiB")
        return
    globs = _field(file.text, "paths") if "rules" in path.parts and not importer else ""
    if globs not in ("", "**"):
        file.state, file.note = ON_DEMAND, f"when it reads {globs}"
    file.text = _without_comments(_body(file.text))
    for named in session.imports(file, ".,;:") if hops else ():
        if personal or session.folder in named.parents or _claude_may_leave(session):
            # What a path-scoped rule imports is loaded at the start all the same.
            _claude_file(session, named, later, personal=personal, importer=file, hops=hops - 1)
        else:
            session.add(named, HIDDEN, "imported from outside this folder, and not yet approved")


def _claude_may_leave(session: _Session) -> bool:
    state = _json((moved_by("CLAUDE_CONFIG_DIR") or Path.home()) / ".claude.json")
    project = _table(_table(state, "projects"), Path(Checkout(session.root).place).as_posix())
    return project.get("hasClaudeMdExternalIncludesApproved") is True


def _claude_memory(session: _Session) -> None:
    folder = auto_memory_folder(session.root)
    if not (notes := session.under(folder, ".md")):
        return
    switched_off = os.environ.get("CLAUDE_CODE_DISABLE_AUTO_MEMORY", "").lower() in ("1", "true")
    if switched_off or _claude_settings(session.root).get("autoMemoryEnabled") is False:
        session.add(folder / "MEMORY.md", HIDDEN, "auto memory is switched off")
        return
    if index := session.add(folder / "MEMORY.md"):
        kept: list[str] = []
        size = -1
        for number, line in _uncommented_lines(index.text.rstrip()):
            size += len(line.encode(errors="replace")) + 1
            if len(kept) == CLAUDE_MEMORY_LINES or size > CLAUDE_MEMORY_BYTES:
                by_size = size > CLAUDE_MEMORY_BYTES
                limit = f"{CLAUDE_MEMORY_BYTES:,} bytes" if by_size else f"{len(kept)} lines"
                _cut(index, "".join(kept), number, limit)
                break
            kept.append(line + "\n")
        else:
            index.text = "".join(kept)
    for path in notes:
        session.add(path, ON_DEMAND, "when it opens this note")


def _claude_settings(root: Path) -> dict[str, object]:
    settings = _json(agent_folder("claude-code") / "settings.json")
    for name in ("settings.json", "settings.local.json"):
        settings |= _json(root / ".claude" / name)
    return settings


def _codex(session: _Session) -> None:
    home = agent_folder("codex")
    personal = _codex_settings(home / "config.toml")
    settings = personal | _codex_settings(session.root / ".codex" / "config.toml")
    if _table(settings, "features").get("memories") is True:
        _codex_memory(session.add(home / "memories" / "memory_summary.md"))
    names = ["AGENTS.override.md", "AGENTS.md"]
    session.first_of([path for path in session.existing(home, *names) if _peek(path).strip()])
    names += _strings(settings.get("project_doc_fallback_filenames"))
    limit = settings.get("project_doc_max_bytes")
    room = limit = limit if isinstance(limit, int) else CODEX_BYTES
    trust = _table(_table(personal, "projects"), str(session.root)).get("trust_level")
    for folder in session.from_root:
        if not (file := session.first_of(session.existing(folder, *names))):
            continue
        data = session.data(file)
        if trust == "untrusted":
            _hide(file, "the project is marked untrusted")
        elif room <= 0:
            _hide(file, f"the files before it fill Codex's {limit:,} bytes")
        elif len(data) > room:
            kept = data[:room].decode(errors="ignore").replace("\r\n", "\n")
            _cut(file, kept, kept.count("\n") + 1, f"{limit:,} bytes")
        room -= len(data)
    for folder in session.below:
        for path in session.existing(folder, *names):
            session.add(path, HIDDEN, "read only by a session that starts in its folder")


def _codex_memory(file: LoadedFile | None) -> None:
    data = file.text.encode(errors="replace") if file else b""
    if file and len(data) > CODEX_MEMORY_BYTES:
        half = CODEX_MEMORY_BYTES // 2
        head, tail = data[:half].decode(errors="ignore"), data[-half:].decode(errors="ignore")
        file.lost = range(head.count("\n") + 1, file.text.count("\n") - tail.count("\n") + 2)
        file.state, file.text = CUT, f"{head}\n{tail}"
        file.note = f"drops the middle, to leave about {CODEX_MEMORY_BYTES:,} bytes"


def _codex_settings(path: Path) -> dict[str, object]:
    text = _peek(path)
    if any(word in text for word in ("project_doc_", "untrusted", "memories")):
        import tomllib

        with suppress(tomllib.TOMLDecodeError):
            return tomllib.loads(text)
    return {}


def _gemini_cli(session: _Session) -> None:
    home = agent_folder("gemini-cli")
    context = _table(_json(home / "settings.json"), "context")
    context |= _table(_json(session.folder / ".gemini" / "settings.json"), "context")
    names = [*_strings(context.get("fileName")), "GEMINI.md"]
    for path in session.existing(home, *names):
        session.follow(session.add(path), GEMINI_HOPS, home)
    if project := _table(_json(home / "projects.json"), "projects").get(str(session.folder)):
        session.add(home / "tmp" / str(project) / "memory" / "MEMORY.md")
    for folder in session.from_root:
        for path in session.existing(folder, *names):
            session.follow(session.add(path), GEMINI_HOPS, session.root)
    for folder in session.below:
        for path in session.existing(folder, *names):
            file = session.add(path, ON_DEMAND, session.when_working_in(folder))
            session.follow(file, GEMINI_HOPS, session.root)


def _opencode(session: _Session) -> None:
    personal = session.existing(home_of("opencode"), "AGENTS.md")
    session.first_of(personal + session.existing(Path.home() / ".claude", "CLAUDE.md"))
    has_own = any(session.has(folder / "AGENTS.md") for folder in session.from_root)
    for folder in session.from_root:
        session.add(folder / "AGENTS.md")
        if has_own:
            session.add(folder / "CLAUDE.md", HIDDEN, "AGENTS.md is read instead")
        else:
            session.add(folder / "CLAUDE.md")


def _cursor(session: _Session) -> None:
    session.add(session.root / ".cursorrules")
    for folder in (*session.from_root, *session.below):
        later = session.when_working_in(folder) if session.folder in folder.parents else ""
        state = ON_DEMAND if later else LOADED
        for path in session.under(folder / ".cursor" / "rules", ".mdc", ".md"):
            if path.suffix == ".md":
                session.add(path, HIDDEN, "a rule's name must end in .mdc")
            elif file := session.add(path, state, later):
                if _field(file.text, "alwaysApply") != "true":
                    file.state, file.note = ON_DEMAND, _when_cursor_attaches(file.text)
                file.text = _body(file.text)
        session.add(folder / "AGENTS.md", state, later)


def _when_cursor_attaches(rule: str) -> str:
    if globs := _field(rule, "globs"):
        return f"when it reads {globs}"
    return "when its description fits" if _field(rule, "description") else "when you mention it"


def _copilot(session: _Session) -> None:
    root = session.root
    session.add(home_of("copilot") / "copilot-instructions.md")
    for name in (".github/copilot-instructions.md", "AGENTS.md", "CLAUDE.md"):
        session.follow(session.add(root / name), COPILOT_HOPS, root)
    session.add(root / "GEMINI.md")
    for path in session.under(root / ".github" / "instructions", ".instructions.md"):
        if file := session.add(path, ON_DEMAND):
            globs = _field(file.text, "applyTo")
            file.note = f"when it works on {globs}" if globs else "when you attach it"
            file.text = _body(file.text)


_LOADERS = {
    "claude-code": _claude_code,
    "codex": _codex,
    "gemini-cli": _gemini_cli,
    "opencode": _opencode,
    "cursor": _cursor,
    "copilot": _copilot,
}


def home_of(agent: str) -> Path:
    if agent == "opencode":
        return (moved_by("XDG_CONFIG_HOME") or Path.home() / ".config") / "opencode"
    if agent == "copilot":
        return moved_by("COPILOT_HOME") or Path.home() / ".copilot"
    return agent_folder(agent)


def _hide(file: LoadedFile, why: str) -> None:
    file.state, file.text, file.note = HIDDEN, "", why


def _cut(file: LoadedFile, kept: str, first_lost: int, limit: str) -> None:
    file.lost = range(first_lost, file.text.rstrip("\n").count("\n") + 2)
    file.state, file.text = CUT, kept
    file.note = f"stops at {limit}: line {file.lost.start:,} and all after it are lost"


def _matches(path: Path, glob: str) -> bool:
    from fnmatch import fnmatchcase

    return fnmatchcase(path.as_posix(), glob)


def _body(text: str) -> str:
    return re.sub(_FRONT_MATTER, "", text) if text.startswith("---") else text


def _field(text: str, key: str) -> str:
    """A value of the front matter. The items of a list are joined by commas."""
    head = text[: len(text) - len(_body(text))]
    found = re.search(rf"(?m)^{key}:(.*(?:\n[ \t]*- .*)*)", head) if key in head else None
    items = re.split(r"\n[ \t]*- ", re.sub(r"[\"']| #.*", "", found[1])) if found else []
    return ", ".join(filter(None, (item.strip().strip("[]") for item in items)))


def _without_comments(text: str) -> str:
    return "\n".join(line for _, line in _uncommented_lines(text)) if "<!--" in text else text


def _uncommented_lines(text: str) -> Iterator[tuple[int, str]]:
    """Each line that is not part of a comment on lines of its own, with its number."""

    def marked(found: re.Match[str]) -> str:
        return found[0] if found["code"] else "\0\n" * found[0].count("\n") + "\0"

    lines = (re.sub(_COMMENT, marked, text) if "<!--" in text else text).split("\n")
    return ((at, line.replace("\0", "")) for at, line in enumerate(lines, 1) if line != "\0")


def _peek(path: Path) -> str:
    with suppress(MemcuratorError):
        return read_text(path)
    return ""


def _json(path: Path) -> dict[str, object]:
    """An agent's settings. They may hold comments, and those that cannot be read say nothing."""
    text = _peek(path)
    with suppress(ValueError, RecursionError):
        try:
            value = json.loads(text or "{}")
        except ValueError:
            value = json.loads(re.sub(r'(?s)("(?:[^"\\]|\\.)*")|//[^\n]*|/\*.*?\*/', r"\1", text))
        return value if isinstance(value, dict) else {}
    return {}


def _table(settings: Mapping[str, object], key: str) -> dict[str, object]:
    value = settings.get(key)
    return value if isinstance(value, dict) else {}


def _strings(value: object) -> list[str]:
    values = value if isinstance(value, list) else [value]
    return [each for each in values if isinstance(each, str)]
