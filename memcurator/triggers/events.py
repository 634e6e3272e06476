"""What a tool call does, in the terms of triggers, whichever agent makes it."""

import os
from collections.abc import Iterator

from memcurator.triggers.shell import simple_commands, unquoted, written_by

# A trigger's moment; the command, path, prompt or output; and for an edit, its new text.
Step = tuple[str, str, str]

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
        self.command, self.commands = command, simple_commands(command)
        for words in self.commands:
            for word in written_by(words):
                self._edit("" if "$" in word else unquoted(word), command)
            if words[0] == "tee":  # it opens its files before what is piped into it has run
                self.steps.sort(key=lambda step: step[0] != "edits")
            self.steps.append(("runs", " ".join(words), ""))
            if words[0] == "apply_patch":
                self._patch(command)
            elif words[0] in ("cd", "pushd"):
                target = unquoted(words[1]) if words[1:] else "~"
                self._folder = os.sep if "$" in target else self._absolute(target)
            for word in words:
                if ("/" in word or "." in word) and not word.startswith("-"):
                    self._name(unquoted(word).partition("::")[0])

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
        if name and (path := self._in_project(self._name(name))):
            self.steps.append(("edits", path, written))

    def _name(self, name: str) -> str:
        self._named.append(self._absolute(name))
        return self._named[-1]

    def _absolute(self, name: str) -> str:
        in_home = name.partition("/")[0] == "~"
        return os.path.join(self._folder, os.path.expanduser(name) if in_home else name)

    def _in_project(self, path: str) -> str:
        real, root = os.path.realpath(path) if path.isprintable() else "", self._root + os.sep
        return real[len(root) :].replace(os.sep, "/") if real.startswith(root) else ""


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
