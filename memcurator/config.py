"""Settings: a flag, then a MEMCURATOR_* variable, then the user's config.toml, then the default.

No file inside a repository is ever read here, so a checkout cannot turn on a model.
"""

import os
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from memcurator.errors import MemcuratorError
from memcurator.files import locked, read_text
from memcurator.home import Home

Provider = Literal["none", "gemini", "claude-code", "codex", "gemini-cli", "openai", "command"]
Target = Literal[
    "serena", "agents-md", "claude-rules", "gemini-md", "cursor", "copilot", "markdown", "json"
]
Count = Annotated[int, Meta(ge=0)]
# It becomes an argument, and on Windows a shell may read those.
ModelName = Annotated[str, Meta(pattern=r"\A[\w.:/@+\[\]-]*\Z")]


class Settings(Struct, frozen=True, kw_only=True):
    """docs/reference/settings.md explains each of these."""

    llm: Provider | Literal["ask"] = "ask"
    llm_timeout: Annotated[float, Meta(gt=0)] = 120
    llm_chunk_bytes: Count = 0  # of transcript in one request; 0 leaves it to the provider
    gemini_model: str = "gemini-3.8-flash"
    gemini_api_version: str = "v1"
    agent_model: ModelName = ""  # empty leaves it to the agent
    openai_base_url: str = ""
    openai_model: str = ""
    command: tuple[str, ...] = ()
    min_messages: Count = 3
    semantic: bool = False

    folders: tuple[str, ...] = ()

    context_max_chars: Count = 6000
    context_summary_chars: Count = 2000
    context_summaries: Count = 5
    stops: bool = True  # false turns every stop into a reminder
    auto_export: tuple[Target, ...] = ()
    background_drafts: bool = False
    background_daily_requests: Count = 10
    auto_approve_summaries: bool = False

    theme: str = "dark"
    keys: dict[str, str] = {}


_TYPES = {field.name: field.type for field in msgspec.structs.fields(Settings)}


def load_settings(home: Home, **flags: Any) -> Settings:
    """A flag that is None was not given."""
    given = {name: value for name, value in flags.items() if value is not None}
    return Settings(**_from_file(home) | _from_environment() | given)


def save_setting(home: Home, name: str, value: object) -> None:
    """Change one setting in config.toml, keeping the user's comments and layout."""
    import tomlkit

    from memcurator.text_file import Rewrite, TextFile, write

    path = home.settings_file
    with locked(path):
        _from_file(home)  # refuses a file that has become invalid
        file = TextFile.read(path)
        try:
            document = tomlkit.parse(file.text)
        except ValueError as error:
            raise MemcuratorError(f"cannot change {path}: {error}") from error
        document[name] = value
        text = tomlkit.dumps(document).replace("\n", file.newline)
        write([Rewrite(str(path), file, file.saying(text), private=True)])


def change_setting(home: Home, settings: Settings, name: str, value: object) -> None:
    """Save a setting, and have it hold at once in every part that was handed these `settings`."""
    save_setting(home, name, value)
    msgspec.structs.force_setattr(settings, name, value)


def _from_file(home: Home) -> dict[str, Any]:
    path = home.settings_file
    if not os.path.exists(path):
        return {}
    import tomllib

    try:
        values = tomllib.loads(read_text(path))
    except ValueError as error:  # also raised for a number with too many digits
        raise MemcuratorError(f"{path} is not valid TOML: {error}") from error
    except RecursionError:
        raise MemcuratorError(f"{path} is nested too deeply to read") from None
    return {name: _checked(name, value, str(path)) for name, value in values.items()}


def _from_environment() -> dict[str, Any]:
    values = {}
    for name in _TYPES:
        variable = f"MEMCURATOR_{name.upper()}"
        if text := os.environ.get(variable):
            values[name] = _checked(name, _parse_variable(name, text, variable), variable)
    return values


def _parse_variable(name: str, text: str, variable: str) -> object:
    if not isinstance(getattr(Settings(), name), tuple | dict):
        return text
    try:
        return msgspec.json.decode(text)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise MemcuratorError(f'{variable} must be JSON, such as ["a", "b"]') from error


def _checked(name: str, value: object, origin: str) -> object:
    if name not in _TYPES:
        from difflib import get_close_matches

        hint = "".join(f"; did you mean {near}?" for near in get_close_matches(name, _TYPES, 1))
        raise MemcuratorError(f"{origin}: there is no setting named {name}{hint}")
    try:
        return msgspec.convert(value, _TYPES[name], strict=False)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise MemcuratorError(f"{origin}: bad value for {name}: {error}") from error
