"""What a tool call does, in the terms of triggers, whichever agent makes it."""

import os
import re
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path

from memcurator.git import Checkout
from memcurator.triggers.matcher import BRANCH, RAN, Step
from memcurator.triggers.shell import CLOSES, OPENS, unquoted, unwrapped, with_subshells, written_by

_PATHS = ("file_path", "filePath", "notebook_path", "absolute_path", "target_file", "path")
_FOLDERS = ("dir_path", "workdir", "working_directory", "directory", "cwd")
_COMMANDS = ("command", "cmd", "commands")
_NEW_TEXTS = "content contents file_text code_edit diff new_source new_string new_str new_text"
_NEW_TEXT = (*_NEW_TEXTS.split(), "newString", "newText")
_EDITING = ("edit", "write", "replace", "patch", "delete")
_PATCH_HEADS = ("*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: ")


class Call:
    """`folder` is where it was made, and `root` is the project's."""

    def __init__(self, tool: str, arguments: object, folder: str, root: str) -> None:
        given = arguments if isinstance(arguments, dict) else {"input": arguments}
        self._root, self._folder = root, os.path.join(folder, _text(given, _FOLDERS))
        self.steps: list[Step] = []
        self.command = ""  # the whole of a shell call
        self.commands: list[list[str]] = []  # and the words of each simple command in it
        self._named: list[str] = []
        self._entered = root  # the checkout in which the latest step acts
        self._branches: dict[str, str] = {}  # to which the call has switched, by checkout
        tool, path, command = tool.lower(), _text(given, _PATHS), _text(given, _COMMANDS)
        patch = command or _text(given, ("input", "patch", "patchText"))
        is_mcp = tool.startswith("mcp") or "__" in tool
        if patch.lstrip().startswith("*** Begin Patch"):
            self._patch(patch)
        elif command and not path and not is_mcp and not tool.startswith("slash"):
            self._run(command)
        else:
            self._name(path or ("." if _text(given, _FOLDERS) else root))
            files = given.get("files")
            for each in files if isinstance(files, list) else [given]:
                written = "\n".join(_new_texts(each))
                edits = written or (any(word in tool for word in _EDITING) and command != "view")
                name = _text(each, _PATHS) if edits and isinstance(each, dict) else ""
                if os.path.isabs(name) or not is_mcp:  # a server's own paths may lead anywhere
                    self._edit(name, written)

    def paths(self, most: int) -> list[str]:
        """The first few files of the project that it names, to read or to write."""
        return list(dict.fromkeys(filter(None, map(self._in_project, self._named[:most]))))

    def _run(self, command: str) -> None:
        self.command, outside, earlier = command, [], list[str]()
        for words in with_subshells(command):
            if words == OPENS:
                outside.append(self._folder)
            elif words == CLOSES:
                self._folder = outside.pop()
            elif words[0] == "popd" or words[:2] == ["cd", "-"]:
                self._folder = earlier.pop() if earlier else os.sep
            else:
                self._run_one(words)
                if words[0] in ("cd", "pushd"):
                    earlier.append(self._folder)
                    self._folder = self._folder_named(words[1] if words[1:] else "~")

    def _run_one(self, words: list[str]) -> None:
        self.commands.append(words)
        bare = unwrapped(words)
        for word in written_by(bare if bare[0] in ("tee", "sed") else words):
            self._edit("" if "$" in word else unquoted(word), self.command)
        if bare[0] == "tee":  # it opens its files before what is piped into it has run
            self.steps.sort(key=lambda step: step[0] != "edits")
        is_elsewhere = words[:2] == ["git", "-C"] and words[2:]
        self._enter(self._folder_named(words[2]) if is_elsewhere else self._folder)
        self.steps.append(("runs", " ".join(words), ""))
        if bare != words:
            self.steps.append((RAN, " ".join(bare), ""))
        if (branch := _switched_to(bare)) is not None:
            self._branches[self._entered] = branch
            self.steps.append((BRANCH, branch, ""))
        if words[0] == "apply_patch":
            self._patch(self.command)
        for word in words:
            if ("/" in word or "." in word) and not word.startswith("-"):
                self._name(unquoted(word).partition("::")[0])

    def _folder_named(self, word: str) -> str:
        if "--show-toplevel" in word:
            top = str(Checkout(Path(self._folder)).root)
            return top + unquoted(word.rpartition(")")[2])
        return os.sep if "$" in word else self._absolute(unquoted(word))

    def _enter(self, folder: str) -> None:
        """Another worktree or repository has a branch of its own."""
        checkout = self._checkout_at(folder)
        if (root := str(checkout.root) if checkout else self._root) != self._entered:
            self._entered = root
            own = (checkout.branch or "HEAD") if checkout else ""
            self.steps.append((BRANCH, self._branches.get(root, own), ""))

    def _checkout_at(self, path: str) -> Checkout | None:
        """Unless that is the session's own."""
        found = Checkout(Path(path)) if path != self._root and path.isprintable() else None
        return found if found and found.git_dir and str(found.root) != self._root else None

    def _patch(self, patch: str) -> None:
        added: list[tuple[str, list[str]]] = []
        for line in patch.splitlines():
            if line.startswith(_PATCH_HEADS):
                added.append((line.partition(": ")[2].strip(), []))
            elif added and line.startswith("+"):
                added[-1][1].append(line[1:])
        for path, lines in added:
            self._edit(path, "\n".join(lines))

    def _edit(self, name: str, written: str) -> None:
        if not name:
            return
        other = self._checkout_at(os.path.dirname(file := self._name(name)))
        is_worktree = other and other.place == Checkout(Path(self._root)).place
        root = str(other.root) if other and is_worktree else self._root
        if path := self._in_project(file, root):
            self._enter(root)
            self.steps.append(("edits", path, written))

    def _name(self, name: str) -> str:
        self._named.append(self._absolute(name))
        return self._named[-1]

    def _absolute(self, name: str) -> str:
        in_home = name.partition("/")[0] == "~"
        return os.path.join(self._folder, os.path.expanduser(name) if in_home else name)

    def _in_project(self, path: str, worktree: str = "") -> str:
        real = os.path.realpath(path) if path.isprintable() else ""
        root = (worktree or self._root) + os.sep
        return real[len(root) :].replace(os.sep, "/") if real.startswith(root) else ""


def _switched_to(words: list[str]) -> str | None:
    """The branch, unless it only restores files, as `git checkout .` and `checkout main src` do."""
    if words[:2] not in (["git", "checkout"], ["git", "switch"]):
        return None
    words = list(takewhile(lambda word: ">" not in word, words[1:]))
    names = [unquoted(word) for word in words[1:] if word[0] != "-"]
    is_path = any(map(re.compile(r"^[.:]|\*|/$|[^\d]\.[a-z]+$").search, names))
    restores = is_path or len(names) > 1 or not {"--", "-p", "--patch"}.isdisjoint(words)
    is_switch = not restores or not {"switch", "-b", "-B", "--orphan"}.isdisjoint(words)
    return "".join(names[:1]) if is_switch else None


def _text(given: dict[str, object], names: tuple[str, ...]) -> str:
    for name in names:
        value = given.get(name)
        if isinstance(value, list):  # a shell's arguments, or else several commands
            words = list(map(str, value[2:] if value[1:2] in (["-lc"], ["-c"]) else value))
            value = ("\n" if name == "commands" else " ").join(words)
        if isinstance(value, str) and value:
            return value
    return ""


def _new_texts(given: object) -> Iterator[str]:
    if isinstance(given, dict):
        yield from filter(None, [_text(given, _NEW_TEXT)])
        for each in edits if isinstance(edits := given.get("edits"), list) else ():
            yield from _new_texts(each)
