"""The files, folders and commands that an entry cites, and those that a tool call is about.

Both become keys of one form, so that the index can match them: `path:src/api/`, `run:make protos`.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import takewhile

from memcurator.triggers.shell import simple_commands, unquoted

PATH, RUN = "path:", "run:"
COMMAND_WORDS, MAX_COMMANDS = 3, 50

# These say nothing about the work at hand, unless a flag or a subcommand comes with them.
_EVERYDAY = """
    awk bash cat cd cp echo find gh git go grep head ls make mkdir mv node python python3 rg rm sed
    sh tail test touch wc
"""
# Their names are no ordinary words, so prose cites them without backticks.
_TOOLS = """
    alembic black bun bundler cargo cmake composer curl deno docker dotnet eslint gradle helm jest
    kubectl maven mvn mypy npm npx pip pipenv playwright pnpm poetry prettier prisma psql pytest
    ruff terraform tox tsc uv vitest yarn
"""
# What follows these is a command again.
_RUNNERS = "-m bunx dlx env exec npx run sudo time uvx xargs"
EVERYDAY, TOOLS, RUNNERS = (frozenset(each.split()) for each in (_EVERYDAY, _TOOLS, _RUNNERS))

# Patterns are compiled when first used: a hook needs one of them at most.
_CODE_SPAN = r"`+([^`]+)`+"
_PATH_IN_TEXT = r"[\w@.*-]*(?:/[\w@.*\[\]-]*)+|[\w*-]*(?:\.[\w-]+)+"


def cited_by(text: str, files: Iterable[str]) -> set[str]:
    keys = {key for path in files for key in _cited_path(path, may_be_folder=True)}
    dotted = (word for word in text.split() if "/" in word or "." in word.rstrip("."))
    for path in re.findall(_PATH_IN_TEXT, " ".join(word for word in dotted if len(word) < 300)):
        keys.update(_cited_path(path, may_be_folder="/" in path))
    for span in re.findall(_CODE_SPAN, text):
        for words in simple_commands(span):
            keys.update(_cited_command([unquoted(word) for word in words]))
        if span.isalnum():
            keys.add(PATH + span)  # such as Makefile
    prose = [word.strip(".,;:()") for word in re.sub(_CODE_SPAN, " ", text).lower().split()]
    keys.update(RUN + word for word in TOOLS.intersection(prose))
    keys.update(f"{RUN}git {prose[at + 1]}" for at, word in enumerate(prose[:-1]) if word == "git")
    return keys


def call_keys(commands: list[list[str]], paths: list[str]) -> list[str]:
    """The most particular first. Paths are from the project's root, with `/`."""
    keys = [key for words in commands[:MAX_COMMANDS] for key in _command_keys(words)]
    keys += (key for path in paths for key in _path_keys(path))
    return sorted(dict.fromkeys(keys), key=lambda key: key.endswith("/") or "*" in key)


def _path_keys(path: str) -> list[str]:
    parts = path.split("/")
    tails = ["/".join(parts[start:]) for start in range(len(parts))]
    folders = [
        "/".join(parts[start:end]) + "/" for end in range(len(parts), 0, -1) for start in range(end)
    ]
    _, dot, extension = parts[-1].rpartition(".")
    kinds = [f"*.{extension}"] if dot else []
    return [PATH + each for each in (*tails, *folders, *kinds)]


def _command_keys(words: list[str]) -> Iterator[str]:
    for start in (0, *(at + 1 for at, word in enumerate(words[:-1]) if word in RUNNERS)):
        run = [words[start].rpartition("/")[2], *words[start + 1 : start + COMMAND_WORDS]]
        yield from (RUN + unquoted(" ".join(run[:end])) for end in range(len(run), 0, -1))


def _cited_path(path: str, may_be_folder: bool) -> Iterator[str]:
    path = re.sub(r"(?::\d[\d:-]*|\.+)$", "", path.replace("\\", "/"))
    path = path.removeprefix("./").removeprefix("**/").lstrip("/")
    if "*" in path and "/" in path:
        path = path.partition("*")[0].rpartition("/")[0] + "/"
    if path.strip("/"):
        yield PATH + path
        if may_be_folder and not path.endswith("/"):
            yield f"{PATH}{path}/"


def _cited_command(words: list[str]) -> Iterator[str]:
    """The program and its subcommands, whatever arguments follow."""
    program = words[0].rpartition("/")[2]
    named = [program, *takewhile(_is_subcommand, words[1:COMMAND_WORDS])]
    if len(named) == 1 and program in EVERYDAY:
        named = [program, *words[1:COMMAND_WORDS]] if words[1:2] == ["-m"] else words[:2]
    if len(named) > 1 or program not in EVERYDAY:
        yield RUN + " ".join(named)


def _is_subcommand(word: str) -> bool:
    return word[:1].isalpha() and word.islower() and not {"/", ".", "="} & set(word)
