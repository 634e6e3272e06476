"""VS Code's chat: one JSON object, or a JSONL log of changes to one."""

import os
from collections.abc import Iterator
from contextlib import suppress
from itertools import takewhile
from pathlib import Path
from typing import Any

from memcurator.loose_json import Json, json_in, path_of_uri
from memcurator.transcripts.builder import Builder
from memcurator.transcripts.records import records
from memcurator.transcripts.source import Source
from memcurator.transcripts.tools import questions

SNAPSHOT, SET, APPEND, DELETE = range(4)
DENIED, SKIPPED = 0, 5  # of the ways in which a call is confirmed


def read(source: Source) -> Iterator[Builder]:
    for chat in _chats(source):
        session = Builder(source.with_calls)
        session.about(id=chat["sessionId"].text, title=chat["customTitle"].text)
        if source.path:
            workspace = json_in(source.path.parent.parent / "workspace.json")
            session.about(cwd=_main_folder(workspace, chat))
        for request in chat["requests"]:
            # Undone, and kept only for a redo. An undo stop takes back just part of the reply.
            undone = request["shouldBeRemovedOnSend"] or request["isHidden"]
            if undone and not undone["afterUndoStop"]:
                continue
            session.at(request["requestId"].text, request["timestamp"].value)
            text = request["message"].prose
            if request["confirmation"] or request["isSystemInitiated"]:
                session.add("injected", text)
            else:
                session.prompt(text)
            _add_response(session, request["response"], undone["afterUndoStop"].text)
        yield session


def _main_folder(window: Json, chat: Json) -> str:
    """The window's folder; of a `.code-workspace` file's, the one that the chat names most."""
    if window["folder"].text or not window["workspace"].text:
        return path_of_uri(window["folder"].text)
    file = Path(path_of_uri(window["workspace"].text))
    named = (path_of_uri(it["uri"].text) or it["path"].text for it in json_in(file)["folders"])
    folders = [os.path.normpath(file.parent / name) for name in named]
    said = str(chat.value)
    return max(folders or [str(file.parent)], key=lambda it: said.count(f"{Path(it).as_posix()}/"))


def _chats(source: Source) -> Iterator[Json]:
    state = Json()
    for record in records(source):
        if "requests" in record:
            yield record
        elif record["kind"].value == SNAPSHOT:
            state = record["v"]
        else:
            try:
                _change(state.value, record)
            except (LookupError, TypeError, AttributeError, ValueError):
                source.warn("skipped changes that do not fit the chat that they were made to")
    if state:
        yield state


def _change(target: Any, change: Json) -> None:
    *steps, last = change["k"].value
    for step in steps:
        target = target[step]
    kind, value = change["kind"].value, change["v"].value
    if kind == SET and isinstance(target, list) and last == len(target):
        target.append(value)
    elif kind == SET:
        target[last] = value
    elif kind == APPEND:
        items = target.setdefault(last, []) if isinstance(target, dict) else target[last]
        items[change["i"].number if "i" in change else len(items) :] = value or []
    elif kind == DELETE:
        with suppress(KeyError):
            del target[last]


def _add_response(session: Builder, response: Json, undo_stop: str) -> None:
    prose: list[str] = []
    for item in takewhile(lambda item: not undo_stop or item["id"].text != undo_stop, response):
        kind = item["kind"].text
        if kind in ("thinking", "toolInvocationSerialized", "questionCarousel"):
            session.add("agent", _without_edit_fences(prose))
            prose.clear()
        if kind in ("", "markdownContent", "markdownVuln"):
            prose.append(item.prose)
            session.about(cwd=path_of_uri(item["baseUri"]["path"].text).rstrip("/"))
        elif kind == "inlineReference":
            prose.append(_reference(item))
        elif kind == "thinking":
            session.add("thought", item["value"].prose)
        elif kind == "toolInvocationSerialized":
            _add_tool(session, item)
        elif kind == "questionCarousel":
            _add_questions(session, item)
        elif kind == "textEditGroup":  # what a tool wrote is stored after its call
            added = "\n".join(edit["text"].text for batch in item["edits"] for edit in batch)
            session.note_edit(path_of_uri(item["uri"]["path"].text), added)
    session.add("agent", _without_edit_fences(prose))


def _without_edit_fences(pieces: list[str]) -> str:
    """An edit is shown between two fences, which are stored as pieces of their own."""
    bare = [piece for piece in pieces if piece.strip() in ("```", "````")]
    in_code = sum(piece.count("```") for piece in pieces) > len(bare)
    return "".join(piece for piece in pieces if in_code or piece not in bare)


def _reference(item: Json) -> str:
    target = item["inlineReference"]
    path = (target["path"] or target["uri"]["path"]).text
    name = (item["name"] or target["name"]).text or path.rpartition("/")[2]
    return f"`{name}`" if name else ""


def _add_tool(session: Builder, item: Json) -> None:
    details = item["toolSpecificData"]
    command = details["commandLine"]["original"] or details["command"]
    shown = (command or item["invocationMessage"]).prose
    session.call("", item["toolId"].text, shown, {"command": command.text} if command else {})
    confirmed = item["isConfirmed"]  # once true or false, and now with a type
    if confirmed.value is False or confirmed["type"].value in (DENIED, SKIPPED):
        session.refusal("")
        return
    failed = item["resultDetails"]["isError"] or details["terminalCommandState"]["exitCode"]
    output = details["terminalCommandOutput"] or item["pastTenseMessage"]
    session.result("", output.prose, bool(failed))


def _add_questions(session: Builder, carousel: Json) -> None:
    session.add("agent", questions(carousel), "question")
    for question in carousel["questions"] if not carousel["autoReply"] else ():
        answer = carousel["data"][question["id"].text]
        labels = {option["value"].text: option["label"].text for option in question["options"]}
        chosen = (each.text for each in (answer["selectedValue"], *answer["selectedValues"]))
        typed = answer.text or answer["freeformValue"].text
        session.answer([*(labels.get(value, value) for value in chosen if value), typed])
