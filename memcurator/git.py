"""Recognise a checkout from its files, and ask git about it. Nothing else starts git."""

import os
import re
from pathlib import Path

TYPE_CHECKING = False  # hooks import this module, and `typing` would slow them
if TYPE_CHECKING:
    from subprocess import CompletedProcess

# Patterns are compiled when first used, which most hooks never do.
_REMOTE = r'(?m)^\s*\[remote "([^"]+)"\][^\[]*?^\s*url\s*=\s*"?([^"\n]+)'
_ADDRESS = r"(?:\w[\w+]*://)?(?:[^/]*@)?([^/:]+)(?::\d+(?=/))?[:/]+(.+)"
_SECOND = 1_000_000_000

# A checkout's settings must not run programs, fetch, or change the shape of the output.
_SETTINGS = (
    "core.fsmonitor=false",
    "protocol.allow=never",
    "log.showSignature=false",
    "log.showRoot=true",
    "log.follow=false",
    "color.ui=false",
)
_VARIABLES = {"GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1", "LC_ALL": "C"}
# Inside a git hook, these would point every command at the hook's repository.
_LOCAL_VARIABLES = (
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_OBJECT_DIRECTORY",
    "GIT_LITERAL_PATHSPECS",
)


class Checkout:
    """The work tree around a folder, or the folder itself when it is in none.

    A repository at the home folder keeps dotfiles, and holds no other folder. Agents make no such
    exception, and `past_home` sees it as they do.
    """

    def __init__(self, folder: Path, *, past_home: bool = False) -> None:
        self.root = folder = Path(os.path.realpath(folder))
        self.git_dir: Path | None = None  # the one that all worktrees share
        ceiling = "" if past_home else _home()
        for parent in (folder, *folder.parents):
            if parent != folder and str(parent) == ceiling:
                break
            if git_dir := _common_git_dir(parent / ".git"):
                self.root, self.git_dir = parent, git_dir
                break

    @property
    def place(self) -> str:
        """What all of a repository's subfolders and worktrees have in common."""
        git_dir = self.git_dir
        if git_dir is None:
            return str(self.root)
        return str(git_dir.parent if git_dir.name == ".git" else git_dir)

    @property
    def needs_repair(self) -> bool:
        """Whether it is a worktree whose main checkout has moved."""
        return self.git_dir is not None and not os.path.exists(self.git_dir)

    @property
    def remote(self) -> str:
        """`origin`, else the first remote, normalised; empty if there is none."""
        named = self._named_remotes()
        return named.get("origin") or next(iter(named.values()), "")

    @property
    def remotes(self) -> set[str]:
        return set(self._named_remotes().values())

    def _named_remotes(self) -> dict[str, str]:
        named, config = {}, _read(self.git_dir / "config") if self.git_dir else ""
        for name, address in re.findall(_REMOTE, config):
            if address.startswith(".") or os.path.isabs(address):
                address = os.path.normpath(os.path.join(self.place, address))
            named[name] = normalise_remote(address)
        return named

    @property
    def branch(self) -> str:
        """Empty if none is checked out."""
        own = _read(self.root / ".git").removeprefix("gitdir:").strip() or ".git"
        return _read(self.root / own / "HEAD").partition("ref: refs/heads/")[2].strip()

    @property
    def birth(self) -> int:
        """When git made this repository, going by a file that it writes only then; 0 if unknown."""
        try:
            return (self.git_dir / "description").stat().st_mtime_ns if self.git_dir else 0
        except OSError:
            return 0

    def head(self) -> str:
        """The commit that is checked out; empty if there is none."""
        named = output(self.root, "rev-parse", "--verify", "HEAD") if self.git_dir else b""
        return named.decode().strip()

    def born_at(self, birth: int) -> bool:
        """Archives and some file systems round a time down, by up to a second."""
        return bool(birth) and 0 <= birth - self.birth < _SECOND


def run(
    root: Path, *arguments: str, stdin: bytes = b"", seconds: float = 30
) -> "CompletedProcess[bytes]":
    """Raises OSError where there is no git, and subprocess.TimeoutExpired."""
    import subprocess

    settings = [word for setting in _SETTINGS for word in ("-c", setting)]
    inherited = {name: value for name, value in os.environ.items() if name not in _LOCAL_VARIABLES}
    return subprocess.run(
        ["git", "-C", str(root), *settings, *arguments],
        input=stdin,
        capture_output=True,
        env={"GIT_CEILING_DIRECTORIES": _home()} | inherited | _VARIABLES,
        timeout=seconds,
    )


def output(root: Path, *arguments: str, stdin: bytes = b"", seconds: float = 30) -> bytes:
    """What git prints; nothing if it fails, is missing or takes too long."""
    from subprocess import TimeoutExpired

    try:
        done = run(root, *arguments, stdin=stdin, seconds=seconds)
    except (OSError, TimeoutExpired):
        return b""
    return b"" if done.returncode else done.stdout


def contents(root: Path, names: list[str]) -> list[bytes]:
    """What each named object holds. A missing one is empty, and if git fails there are none."""
    request = os.fsencode("".join(f"{name}\n" for name in names))
    printed = output(root, "cat-file", "--batch", stdin=request) if names else b""
    found, position = [], 0
    for _ in names if printed else ():
        start = printed.index(b"\n", position) + 1
        size = printed[position:start].split()[-1]
        position = start + int(size) + 1 if size.isdigit() else start
        found.append(printed[start:position].removesuffix(b"\n"))
    return found


def normalise_remote(address: str) -> str:
    """`host/owner/name` whatever the protocol, with no credentials."""
    address = address.strip().removeprefix("file://").rstrip("/").removesuffix(".git").rstrip("/")
    found = None if os.path.isabs(address) else re.fullmatch(_ADDRESS, address)
    return f"{found[1]}/{found[2]}".lower() if found else address


def _home() -> str:
    return os.path.realpath(os.path.expanduser("~"))


def _common_git_dir(marker: Path) -> Path | None:
    link = _read(marker)
    git_dir = marker.parent / link.removeprefix("gitdir:").strip() if link else marker
    if os.path.exists(git_dir / "HEAD"):
        return Path(os.path.realpath(git_dir / _read(git_dir / "commondir").strip()))
    # A worktree still points to where its main checkout was, and that is how we know the project.
    former = Path(os.path.realpath(git_dir.parent.parent))
    return former if git_dir.parent.name == "worktrees" and not os.path.exists(former) else None


def _read(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8", errors="replace")
    except (OSError, ValueError):
        return ""
