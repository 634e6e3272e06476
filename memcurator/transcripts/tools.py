"""A tool call in a line, and whether it failed."""

import re
from typing import Any

from memcurator.loose_json import Json
from memcurator.transcripts.excerpts import for_joining, opening

HEADLINE_CHARS = 300
MAX_PATHS = 20

_PATH_KEYS = ("file_path", "filePath", "path", "absolute_path", "notebook_path", "target_file")
_MAIN_KEYS = (
    *("command", "cmd", "commands", "pattern", "query"),
    *_PATH_KEYS,
    *("url", "description", "skill", "subject"),
)
_PATCHED_FILE = re.compile(r"^\*\*\* (?:Add|Update|Delete) File: (.+)", re.MULTILINE)
_EXIT_CODE = re.compile(
    r"^\(?(?:Error: )?(?:Exit code:?"
    r"|<?(?:Process |Command |shellId: \S+ )?(?:exited|completed) with (?:exit )?code) (-?\d+)",
    re.MULTILINE | re.IGNORECASE,
)


def describe(arguments: Any) -> tuple[str, tuple[str, ...]]:
    """A call's main argument, and the files that it names."""
    if type(arguments) is not dict:
        return _describe_text(_words(arguments))
    if type(command := arguments.get("command")) is str and "path" not in arguments:
        return _describe_text(command)
    paths: tuple[str, ...] = ()
    for key in _PATH_KEYS:
        if type(path := arguments.get(key)) is str and path:
            paths = (path,)
            break
    for key in _MAIN_KEYS:
        if key in arguments and (main := _words(arguments[key])):
            return (main, paths) if paths else _describe_text(main)
    if files := tuple(filter(None, (file["path"].text for file in Json(arguments)["files"]))):
        return ", ".join(files), files[:MAX_PATHS]
    # By name, since the order of an object's keys means nothing.
    others = (_words(arguments[key]) for key in sorted(arguments))
    return _describe_text(next(filter(None, others), ""))


def _describe_text(text: str) -> tuple[str, tuple[str, ...]]:
    if "*** Begin Patch" in text and (paths := tuple(_PATCHED_FILE.findall(text)[:MAX_PATHS])):
        return ", ".join(paths), paths
    return text, ()


def _words(argument: object) -> str:
    if type(argument) is str:
        return argument
    if type(argument) is not list:
        return ""
    words = [word for word in argument if type(word) is str]
    return " ".join(words[2:] if words[1:2] in (["-lc"], ["-c"]) else words)


def added_lines(diff: str) -> str:
    return "\n".join(re.findall(r"(?m)^\+(?!\+\+ )(.*)", diff))


def replacements(blocks: str) -> str:
    """The new halves of SEARCH and REPLACE blocks. A text that has none is new as a whole."""
    found = re.findall(r"(?ms)^={7}\n(.*?)^[>+]{7} REPLACE", blocks) if " REPLACE" in blocks else ()
    return "".join(found) if found else blocks


def reports_failure(output: str) -> bool:
    """Agents file a failed command as a call that worked, with its exit code at either end."""
    found = _EXIT_CODE.search(output, 0, 300) or _EXIT_CODE.search(output[-300:])
    return bool(found and found[1] != "0")


def headline(name: str, argument: str) -> str:
    if len(argument) > HEADLINE_CHARS:
        argument = opening(argument, HEADLINE_CHARS) + " ..."
    if "\n" in argument:
        argument = " ".join(for_joining(argument).split())
    return f"{name}: {argument}" if argument else name


def questions(arguments: Json) -> str:
    """What a question tool asks, with the options that it offers."""
    lines = []
    for question in list(arguments["questions"]) or [arguments]:
        lines.append((question["question"] or question["message"] or question["title"]).prose)
        for option in question["options"]:
            described = filter(None, (option["label"].text, option["description"].text))
            lines.append(f"- {option.text or ': '.join(described)}")
    return "\n".join(lines)
