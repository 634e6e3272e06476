"""A tool call: give the entries that cite its file, folder or command."""

import os
from collections.abc import Iterator
from pathlib import Path

from memcurator.agents.context.citations import command_keys, command_paths, path_keys
from memcurator.agents.context.loaded import LoadedText
from memcurator.agents.context.relevance import for_citations
from memcurator.agents.hooks.delivery import Delivery, reply

PATH_FIELDS = ("file_path", "notebook_path", "absolute_path", "path", "dir_path")
PATCH_HEADS = ("*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: ")
MAX_COMMAND_CHARS = 4000
MAX_PATHS = 12


def tool_called(delivery: Delivery) -> dict[str, object]:
    payload, root = delivery.payload, delivery.checkout.root
    named, command = _subjects(payload.tool_input)
    paths = list(_within(root, payload.folder, [*named, *command_paths(command)][:MAX_PATHS]))
    keys = [*command_keys(command), *(key for path in paths for key in path_keys(path))]
    keys = list(filter(str.isprintable, keys))  # SQLite takes no lone surrogate
    if not keys or not delivery.stores:
        return {}
    # What is cited exactly comes before what is cited by its folder.
    keys = sorted(dict.fromkeys(keys), key=lambda key: key.endswith("/") or "*" in key)

    def loaded() -> LoadedText:
        if not named:  # a command makes no agent load more rules
            return delivery.loaded()
        below = [root / folder for path in paths for folder in reversed(Path(path).parents)]
        return LoadedText.working_in(payload.agent, root, list(dict.fromkeys(below)))

    text = delivery.called_for("tool", for_citations(delivery.stores.indexes(), keys), loaded)
    usual = "AfterTool" if payload.agent == "gemini-cli" else "PreToolUse"
    return reply(payload.event or usual, text)


def _subjects(tool_input: dict[str, object]) -> tuple[list[str], str]:
    """The paths that a call names, and its shell command."""
    named = [path for field in PATH_FIELDS if isinstance(path := tool_input.get(field), str)]
    given = tool_input.get("command") or tool_input.get("cmd") or tool_input.get("input") or ""
    command = " ".join(map(str, given)) if isinstance(given, list) else str(given)
    if "*** Begin Patch" not in command:
        return named, command[:MAX_COMMAND_CHARS]
    heads = (line for line in command.splitlines() if line.startswith(PATCH_HEADS))
    return [*named, *(line.partition(": ")[2] for line in heads)], ""


def _within(root: Path, folder: Path, names: list[str]) -> Iterator[str]:
    """Those that lie in the project, as paths from its root."""
    for name in names:
        if name.isprintable() and root in (path := Path(os.path.realpath(folder / name))).parents:
            yield path.relative_to(root).as_posix()
