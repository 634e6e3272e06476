"""Telling a mistyped command from a transcript's name, which may stand in a command's place."""

import os
import re
from collections.abc import Collection

import click
from rapidfuzz import process
from rapidfuzz.distance import OSA

# What other tools call our commands.
OTHER_NAMES = {
    "delete": "prune",
    "remove": "prune",
    "rm": "prune",
    "ls": "list",
    "find": "search",
    "grep": "search",
    "log": "history",
    "init": "setup",
    "help": "--help",
    "version": "--version",
}
_WORD = re.compile(r"[A-Za-z][A-Za-z-]*")
_START_OF_AN_ID = re.compile(r"[a-f-]+|ses")
_LONG_WORD = 6  # from this length, a word may hold two slips


def refuse_if_mistyped(ctx: click.Context, args: list[str], commands: Collection[str]) -> None:
    name = args[0]
    if ctx.resilient_parsing or name == "last" or os.path.exists(name) or not _WORD.fullmatch(name):
        return
    meant = _meant(name.lower(), commands)
    has_arguments = len(args) > 1 and not args[1].startswith("-")  # a transcript takes none
    if has_arguments or (meant and not _START_OF_AN_ID.fullmatch(name)):
        hint = f"; did you mean {' or '.join(meant)}?" if meant else "."
        ctx.fail(f"No command or file is named {name}{hint}")


def _meant(word: str, commands: Collection[str]) -> list[str]:
    if word in OTHER_NAMES:
        return [OTHER_NAMES[word]]
    slips = 2 if len(word) >= _LONG_WORD else 1
    near = process.extract(word, list(commands), scorer=OSA.distance, score_cutoff=slips)
    nearest = [command for command, distance, _ in near if distance == near[0][1]]
    return [command for command in commands if command.startswith(word)] or nearest
