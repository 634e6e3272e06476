"""Describes what programs can rely on, in the form that surface.toml pins."""

import inspect
import json

import click

import memcurator
from memcurator.cli import main
from tests.released.doors import run_json

BATCH = {
    "changes": [{"op": "add", "text": "Gift cards expire after a year.", "category": "decision"}]
}

# Each is run on the recorded disk, in this order, with this on its standard input.
JSON_COMMANDS = {
    "inbox": None,
    "show cccc3333": None,
    "extract cccc3333": None,
    "extract cccc3333 --llm gemini --dry-run": None,
    "summarize cccc3333": None,
    "sessions": None,
    "list": None,
    "list --pruned": None,
    "search cents": None,
    "match -": "Prices are whole cents.",
    "check": None,
    "history": None,
    "changelog": None,
    "project list": None,
    "doctor": None,
    "import NOTES.md": None,
    "import NOTES.md --approve": None,
    "add Bundles --category module --source cart.py:3": None,
    "apply -": json.dumps(BATCH),
    "undo": None,
    "export --to agents-md": None,
    "export --to json": None,
}
ADDED_JSON_COMMANDS = {
    "first": {},
    "second": {
        "status": None,
        "recall coupon": None,
        "get 1111111111": None,
        "edit 1111111111 --topic prices": None,
        "prune 1111111111": None,
        "changelog --text": None,
        "audit": None,
        "draft --llm gemini --dry-run": None,
        "tidy --llm gemini --dry-run": None,
    },
}
DOCUMENTED_METHODS = ("__init__", "apply", "context", "entries", "extract", "match")
KINDS = {dict: "object", list: "list", str: "string", bool: "bool", int: "number", float: "number"}
FREE_FORM = (".requests[]", ".readers", ".warnings")  # a provider's format, paths and advice


def commands(command=main, name="memcurator"):
    """Arguments go by position, since a caller never writes their names."""
    arguments = [each for each in command.params if isinstance(each, click.Argument)]
    options = [each for each in command.params if isinstance(each, click.Option)]
    named = {f"argument {number}": each for number, each in enumerate(arguments, 1)}
    named |= {flag: each for each in options for flag in each.opts + each.secondary_opts}
    required = [label for label, each in named.items() if each.required]
    found = {name: {label: _takes(each) for label, each in named.items()} | {"required": required}}
    if isinstance(command, click.Group):
        context = click.Context(command)
        for child in command.list_commands(context):
            found |= commands(command.get_command(context, child), f"{name} {child}")
    return found


def _takes(parameter):
    if isinstance(parameter.type, click.Choice):
        return list(parameter.type.choices)
    if getattr(parameter, "is_flag", False):
        return ["no value"]
    return ["a value", "many values"] if parameter.nargs == -1 else ["a value"]


def json_fields(release):
    """Each field as jq would name it, with its types. One that was only ever null has none."""
    found = {}
    for line, stdin in (JSON_COMMANDS | ADDED_JSON_COMMANDS[release]).items():
        kinds = found[line] = {}
        for path, kind in _fields(run_json(*line.split(), stdin=stdin)):
            kinds[path] = sorted({*kinds.get(path, ()), kind} - {None})
    return found


def _fields(value, path=""):
    yield path or ".", KINDS.get(type(value))
    if path in FREE_FORM:
        return
    if isinstance(value, dict):
        for key, each in value.items():
            yield from _fields(each, f"{path}.{key}")
    elif isinstance(value, list):
        for each in value:
            yield from _fields(each, f"{path or '.'}[]")


def mcp_tools(tools):
    return {tool.name: _arguments(tool.input_schema, tool.input_schema) for tool in tools}


def _arguments(schema, root):
    if "$ref" in schema:
        return _arguments(root["$defs"][schema["$ref"].rpartition("/")[2]], root)
    if "properties" in schema:
        fields = {name: _arguments(each, root) for name, each in schema["properties"].items()}
        return fields | {"required": schema.get("required", [])}
    if "items" in schema:
        return {"each": _arguments(schema["items"], root)}
    return schema.get("enum") or [each["type"] for each in schema.get("anyOf", [schema])]


def python_api():
    curator = memcurator.Curator
    signatures = {name: _signature(getattr(curator, name)) for name in DOCUMENTED_METHODS}
    return {"names": list(memcurator.__all__), "Curator": signatures}


def _signature(method):
    _, *parameters = inspect.signature(method).parameters.values()
    parameters = [each for each in parameters if each.kind is not each.VAR_KEYWORD]
    described = {"required": [each.name for each in parameters if each.default is each.empty]}
    for position, each in enumerate(parameters, 1):
        described[each.name] = [each.kind.description, f"position {position}"]
        if each.default is not each.empty:
            described[each.name].append(f"default {each.default!r}")
    return described


def broken(released, today, path=""):
    """What a caller of the release would miss today. Only what is required may not grow."""
    if isinstance(released, dict):
        for key, value in released.items():
            if key in today:
                yield from broken(value, today[key], f"{path} > {key}" if path else key)
            else:
                yield f"{path}: {key} is gone"
    elif path.endswith("required"):
        yield from (f"{path}: {each} is new" for each in today if each not in released)
    else:
        yield from (f"{path}: {each} is gone" for each in released if each not in today)
