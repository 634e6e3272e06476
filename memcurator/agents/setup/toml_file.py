"""The MCP server in Codex's config.toml."""

import tomllib
from pathlib import Path
from typing import Any

import tomlkit
from msgspec import Struct

from memcurator.agents.setup.files import Receipt
from memcurator.agents.setup.json_file import OWN_SERVER, SERVER_NAME, is_our_server

SERVERS = "mcp_servers"


class TomlFile(Struct, frozen=True):
    path: Path
    entry: dict[str, object]

    def ours(self, text: str | None) -> str:
        server = _server(text)
        return _table(server) if is_our_server(server) else ""

    def added(self, text: str | None, receipt: Receipt) -> str:
        if text and (server := _server(text)) is not None:
            outdated = is_our_server(server) and _table(server) != _table(self.entry)
            return self._updated(text) if outdated else text
        receipt.blank = "" if text == "" else None
        extended = (text or "") + _block(self.entry, text or "")
        try:
            tomllib.loads(extended)
        except tomllib.TOMLDecodeError as error:
            raise ValueError(f"no table can be added to its `{SERVERS}`") from error
        return extended

    def removed(self, text: str, receipt: Receipt) -> str | None:
        server = _server(text)
        if not is_our_server(server):
            return text
        if text == _table(server):
            return receipt.blank
        # Cutting the text keeps the comments below the table, which tomlkit would take with it.
        before, table, after = text.partition(_block(server, text))
        if table and server.keys() == self.entry.keys():
            joins_lines = after and before[-1:] not in ("", "\n")
            return before + (_newline(text) if joins_lines else "") + after
        document: Any = tomlkit.parse(text)
        del document[SERVERS][SERVER_NAME]
        return tomlkit.dumps(document)

    def remarks(self, text: str | None, removing: bool) -> list[str]:
        server = None if removing else _server(text)
        return [OWN_SERVER.format(path=self.path)] if server and not is_our_server(server) else []

    def _updated(self, text: str) -> str:
        document: Any = tomlkit.parse(text)
        document[SERVERS][SERVER_NAME].update(self.entry)
        return tomlkit.dumps(document)


def _server(text: str | None) -> Any:
    try:
        servers = tomllib.loads(text or "").get(SERVERS)
    except tomllib.TOMLDecodeError as error:
        raise ValueError(f"it is not valid TOML ({error})") from error
    return servers.get(SERVER_NAME) if isinstance(servers, dict) else None


def _table(server: dict[str, Any]) -> str:
    keys = tomlkit.dumps({"command": server["command"], "args": server["args"]})
    return f"[{SERVERS}.{SERVER_NAME}]\n{keys}"


def _block(server: dict[str, Any], text: str) -> str:
    """The table as it stands at the end of `text`."""
    return (f"\n{_table(server)}" if text else _table(server)).replace("\n", _newline(text))


def _newline(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"
