"""Hooks and MCP servers in an agent's JSON settings."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from msgspec import Struct

from memcurator.agents.setup.command import split_line, written_by_setup
from memcurator.agents.setup.files import Receipt
from memcurator.agents.setup.json_text import JsonText, Place

SERVER_NAME = "memcurator"
OWN_SERVER = f"{{path}} has a server named {SERVER_NAME} that set-up did not write; it is kept."
VACANT: dict[str, list[object]] = {"hooks": []}  # a group that only holds a position


class Hook(Struct, frozen=True):
    event: str
    arguments: list[str]
    handler: dict[str, object]
    grouped: bool  # all agents but Cursor keep handlers in groups
    trusted_by_position: bool = False  # so a hook that moves up stops running

    @property
    def container(self) -> Place:
        return ("hooks", self.event)

    def found(self, document: JsonText) -> Iterator[Place]:
        for index, item in enumerate(_list(document.get(self.container))):
            if self._is_ours(item):
                yield (*self.container, index)
            for inner, handler in enumerate(_list(_dict(item).get("hooks"))):
                if self._is_ours(handler):
                    yield (*self.container, index, "hooks", inner)

    def add(self, document: JsonText, receipt: Receipt) -> None:
        places = list(self.found(document))
        for place in places:
            for key in ("command", "args"):
                _update(document, (*place, key), self.handler.get(key))
        groups = _list(document.get(self.container))
        if not places and self.trusted_by_position and VACANT in groups:
            document.append((*self.container, groups.index(VACANT), "hooks"), self.handler)
        elif not places:
            _ensure(document, self.container[:1], {}, receipt)
            _ensure(document, self.container, [], receipt)
            item = {"hooks": [self.handler]} if self.grouped else self.handler
            document.append(self.container, item)

    def remove(self, document: JsonText, place: Place) -> None:
        alone_in_group = place[-2] == "hooks" and len(document.get(place[:-1])) == 1
        is_last = place[2] == len(document.get(self.container)) - 1
        stays_vacant = self.trusted_by_position and not is_last
        document.remove(place[:-2] if alone_in_group and not stays_vacant else place)

    def would_move_others(self, document: JsonText) -> bool:
        """Whether a hook of the user's follows ours within its group."""
        places = self.found(document) if self.trusted_by_position else ()
        return any(place[-1] != len(document.get(place[:-1])) - 1 for place in places)

    def _is_ours(self, handler: object) -> bool:
        command, arguments = _dict(handler).get("command"), _list(_dict(handler).get("args"))
        words = list(map(str, [command, *arguments])) if arguments else split_line(command)
        return written_by_setup(words, self.arguments)


class Server(Struct, frozen=True):
    entry: dict[str, object]

    @property
    def container(self) -> Place:
        return ("mcpServers",)

    def found(self, document: JsonText) -> Iterator[Place]:
        if is_our_server(document.get((*self.container, SERVER_NAME))):
            yield (*self.container, SERVER_NAME)

    def add(self, document: JsonText, receipt: Receipt) -> None:
        for place in self.found(document):
            for key in ("command", "args"):
                _update(document, (*place, key), self.entry[key])
        if not document.source((*self.container, SERVER_NAME)):
            _ensure(document, self.container, {}, receipt)
            document.append(self.container, self.entry, SERVER_NAME)

    def remove(self, document: JsonText, place: Place) -> None:
        document.remove(place)


class JsonFile(Struct, frozen=True):
    path: Path
    parts: list[Hook | Server]
    required: dict[str, object] = {}
    declined: list[Hook] = []  # taken out if an earlier set-up added them
    comments: bool = False  # whether the agent allows them

    def ours(self, text: str | None) -> str:
        document = self._parse(text)
        shown = []
        for part in (*self.parts, *self.declined):
            written = part.handler if isinstance(part, Hook) else part.entry
            for place in part.found(document):
                value = document.get(place)
                # The user may have added to our entry, an `env` with a key in it for one.
                value = {key: value[key] for key in written if key in value}
                if "env" in value:
                    value["env"] = written["env"]
                name = ".".join(map(str, place[:2]))
                shown.append(f"{name}: {json.dumps(value, indent=2, ensure_ascii=False)}\n")
        return "".join(shown)

    def added(self, text: str | None, receipt: Receipt) -> str:
        document = self._parse(text)
        if not document.get(()):
            receipt.blank = text
        for key, value in self.required.items():
            if not document.source((key,)):
                document.append((), value, key)
                receipt.defaults.append(key)
                receipt.hooks_lacked_them = bool(document.get(("hooks",)))
        for part in self.parts:
            part.add(document, receipt)
        _take_out(document, self.declined, receipt)
        return document.text

    def removed(self, text: str, receipt: Receipt) -> str | None:
        if not self.ours(text):
            return text
        document = self._parse(text)
        _take_out(document, self.parts, receipt)
        # Hooks that the user has added since may rely on the required keys.
        if receipt.hooks_lacked_them or not any(_dict(document.get(("hooks",))).values()):
            for key in receipt.defaults:
                if document.source((key,)):
                    document.remove((key,))
        is_blank = "".join(document.text.split()) == "{}"
        return receipt.blank if is_blank else document.text

    def lacking(self, text: str | None) -> list[str]:
        """The events that have no hook of ours."""
        document, hooks = self._parse(text), [it for it in self.parts if isinstance(it, Hook)]
        return [hook.event for hook in hooks if not any(hook.found(document))]

    def remarks(self, text: str | None, removing: bool) -> list[str]:
        document = self._parse(text)
        hooks = [part for part in self.parts if isinstance(part, Hook)]
        remarks = [
            f"Your own {hook.event} hook in {self.path} moves up, so trust it again in /hooks."
            for hook in (hooks if removing else self.declined)
            if hook.would_move_others(document)
        ]
        if removing:
            return remarks
        settings = document.get(())
        server = _dict(settings.get("mcpServers")).get(SERVER_NAME)
        if server and not is_our_server(server):
            remarks.append(OWN_SERVER.format(path=self.path))
        switched_off = _dict(settings.get("hooksConfig")).get("enabled") is False
        if switched_off or settings.get("disableAllHooks") is True:
            remarks.append(f"{self.path} turns all hooks off, so these will not run.")
        return remarks

    def _parse(self, text: str | None) -> JsonText:
        try:
            document = JsonText(text if text and text.strip() else "{}\n", comments=self.comments)
        except (json.JSONDecodeError, RecursionError) as error:
            raise ValueError(f"it is not plain JSON ({error})") from error
        if not isinstance(document.get(()), dict):
            raise ValueError("it does not hold a JSON object")
        return document


def is_our_server(entry: object) -> bool:
    words = [_dict(entry).get("command"), *_list(_dict(entry).get("args"))]
    return written_by_setup(list(map(str, words)), ["mcp"])


def _take_out(document: JsonText, parts: Sequence[Hook | Server], receipt: Receipt) -> None:
    for part in reversed(parts):
        for place in reversed(list(part.found(document))):
            part.remove(document, place)
            _drop_if_emptied(document, part.container, receipt)


def _ensure(document: JsonText, place: Place, empty: object, receipt: Receipt) -> None:
    source, name = document.source(place), ".".join(map(str, place))
    if not source:
        document.append(place[:-1], empty, str(place[-1]))
        receipt.empty.pop(name, None)
    elif not isinstance(document.get(place), type(empty)):
        raise ValueError(f"its `{name}` is not {'a list' if empty == [] else 'an object'}")
    elif not document.get(place):
        receipt.empty[name] = source


def _update(document: JsonText, place: Place, value: object) -> None:
    """None stands for no such key."""
    if document.get(place) == value:
        return
    if value is None:
        document.remove(place)
    elif not document.source(place):
        document.append(place[:-1], value, str(place[-1]))
    else:
        document.rewrite(place, json.dumps(value))


def _drop_if_emptied(document: JsonText, place: Place, receipt: Receipt) -> None:
    while place and not document.get(place):
        if original := receipt.empty.get(".".join(map(str, place))):
            document.rewrite(place, original)
            return
        if document.has_comments(place):
            return
        document.remove(place)
        place = place[:-1]


def _dict(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _list(value: object) -> list[Any]:
    return value if isinstance(value, list) else []
