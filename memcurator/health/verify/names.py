"""The paths, scripts and other names in a rule, and what has become of each."""

import os
import re
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from functools import cache
from typing import NamedTuple

from memcurator.health.codebase.citations import Citation, citations, scripts_cited
from memcurator.health.codebase.repository import Repository
from memcurator.health.verify.code import MANY_FILES, Code, is_prose
from memcurator.model.rule import Rule

_MOST = 12  # of each kind, in one rule
_CODE_SPAN = re.compile(r"`+([^`]{2,80})`+")
_BARE_NAME = re.compile(r"(?<![\w/-])(?:@[\w-]+/[\w.-]*\w|--[a-z][\w-]+)")
_PLACEHOLDER = re.compile(r"[*<{…]|\.\.\.|\[redacted")


class Cited(NamedTuple):
    paths: list[str]
    words: list[str]  # that code may hold letter for letter
    scripts: Sequence[str] = ()


class Names:
    """What it says never names a file that may not be sent, unless the rule does."""

    def __init__(self, code: Code, repository: Repository) -> None:
        self._code, self._repository = code, repository
        self._ignored: dict[str, bool] = {}
        self._in_unread_files: set[str] = set()  # names that only large or vendored ones have
        self.matching = cache(self._matching)

    def in_rules(self, rules: Iterable[Rule]) -> dict[Rule, Cited]:
        found = {rule: self._in_rule(rule) for rule in rules}
        self._ask_git({path for cited in found.values() for path in cited.paths})
        words = {word for cited in found.values() for word in cited.words}
        missing = {it for it in words if re.search(r"\w", it) and not self._code.holding(it)}
        self._in_unread_files = missing - self._repository.unused(missing)
        return found

    def _in_rule(self, rule: Rule) -> Cited:
        found = citations(rule.text, rule.entry)
        spans = list(map(unquoted, _CODE_SPAN.findall(rule.text)))
        globs = (span for span in spans if "*" in span and _is_path(span))
        paths = list(dict.fromkeys([*(it.name for it in found if it.kind == "path"), *globs]))
        files = " ".join(filter(self.matching, paths))
        symbols = (it.name for it in found if it.kind == "symbol" and it.name not in files)
        words = dict.fromkeys([*spans, *symbols, *_BARE_NAME.findall(rule.text)])
        scripts = {it.written: it.name for it in scripts_cited(rule.text) if self._is_script(it)}
        others = [it for it in words if it and it not in paths and it not in scripts]
        return Cited(paths[:_MOST], others[:_MOST], list(scripts.values())[:_MOST])

    def in_wish(self, wish: str) -> Cited:
        parts = list(filter(None, map(unquoted, wish.split())))
        paths = [it for it in parts if it in self._code.sendable or _is_path(it)]
        return Cited(paths[:_MOST], [it for it in parts if it not in paths][:_MOST])

    def facts(self, cited: Cited) -> list[str]:
        found = (*map(self._of_path, cited.paths), *map(self._of_script, cited.scripts))
        return list(filter(None, (*found, *map(self._of_word, cited.words))))

    def _matching(self, cited: str) -> list[str]:
        if "*" not in cited:
            return self._repository.paths.ending_in(cited)
        pattern = "*" + cited.replace("**/", "*").replace("[", "[[]")
        return [path for path in self._code.sendable if fnmatchcase(path, pattern)]

    def whereabouts(self, cited: str) -> list[str]:
        """Where a path leads today, if need be by following a move."""
        gone = None if cited in self.matching(cited) else self._repository.departures.latest(cited)
        return self.matching(cited) or self.matching(gone[1].moved_to if gone else "")

    def is_absent(self, name: str, rule: Rule) -> bool:
        """Only if that is sure: no file is so named, no code has it, and git would know."""
        scripts, is_code = scripts_cited(name), name in "`".join(_CODE_SPAN.findall(rule.text))
        bare = [*(it.written for it in citations(rule.text)), *_BARE_NAME.findall(rule.text)]
        is_bare = not name.isalpha() and unquoted(name) in map(unquoted, bare)  # not "GitHub"
        is_name = name in rule.text and (is_code or scripts or is_bare)
        name = unquoted(name) if is_name and not _PLACEHOLDER.search(name) else ""
        if not name or os.path.exists(self._repository.root / name):
            return False
        if _is_path(name) and self._is_untracked(name):
            return False
        if _is_path(name) and self._has_left(name):
            return True
        if scripts and self._is_script(scripts[0]):
            return self._repository.is_whole and scripts[0].name not in self._repository.scripts
        if not all(map(is_prose, self._code.holding(name))) or self.matching(name):
            return False
        # A large, vendored or generated file is never evidence, but may be what uses the name.
        return self._repository.is_whole and name in self._repository.unused({name})

    def _is_script(self, cited: Citation) -> bool:
        """`yarn why` may be any command, but `yarn run why` and `make why` are ours."""
        is_ours = " run " in cited.written or cited.written == cited.name
        return is_ours or cited.name in self._repository.scripts

    def _has_left(self, cited: str) -> bool:
        """A whole path has, even if the place that it went to ends in the same way."""
        gone, found = self._repository.departures.latest(cited), self.matching(cited)
        is_whole = bool(gone and gone[0] == cited and "/" in cited)
        return bool(gone) and cited not in found and (is_whole or not found)

    def _is_untracked(self, path: str) -> bool:
        self._ask_git({path})
        is_elsewhere = _is_outside(path) or self._repository.is_in_submodule(path)
        return is_elsewhere or self._ignored.get(path, False)

    def _ask_git(self, paths: set[str]) -> None:
        new = [it for it in paths - self._ignored.keys() if it[0] != "/" and not _is_outside(it)]
        ignored = self._repository.ignored(new)
        self._ignored |= {path: path in ignored for path in new}

    def _of_path(self, cited: str) -> str:
        found, sendable, files = self.matching(cited), self._code.sendable, self._repository.files
        shown = [it for it in self.whereabouts(cited) if it in sendable or it not in files]
        if not found and self._is_untracked(cited):
            return f"{cited} is not tracked here, so nothing is known of it"
        if self._has_left(cited):
            return f"{cited} was moved to {shown[0]}" if shown else f"{cited} was deleted"
        if len(found) == 1 and found[0] not in files:
            folder = f"{found[0]}/"
            below = (it.removeprefix(folder) for it in sendable if it.startswith(folder))
            if inside := sorted({"".join(it.partition("/")[:2]) for it in below}):
                return f"{folder} holds {_some(inside, 20)}"
        if found and shown in ([], [cited]):
            return f"{cited} exists"
        return f"{cited} exists as {_some(shown, 3)}" if found else self._of_no_file(cited)

    def _of_no_file(self, cited: str) -> str:
        sendable = self._code.sendable
        if code := [it for it in self._code.holding(cited) if it in sendable and not is_prose(it)]:
            return f"{cited} is no tracked file, but is named in {_some(code, 2)}"
        if "/" not in cited and not self.matching(f"*.{cited.rpartition('.')[2]}"):
            return ""  # `schema.parse` only looks like a file
        alike = [it for it in self.matching(cited.rpartition("/")[2]) if it in sendable]
        return f"{cited} is no file or folder" + (f"; there is {_some(alike, 3)}" if alike else "")

    def _of_script(self, script: str) -> str:
        tool, _, name = script.partition(" ")
        kind = "package script or dependency" if tool == "npm" else f"{tool} target"
        is_there = script in self._repository.scripts
        return f"`{name}` is {'a' if is_there else 'no'} {kind} here" * self._repository.is_whole

    def _of_word(self, word: str) -> str:
        holders = self._code.holding(word)
        if not holders:
            is_sure = self._repository.is_whole and not _PLACEHOLDER.search(word)
            is_sure = is_sure and word not in self._in_unread_files
            return f"`{word}` is in no file" if is_sure else ""
        shown = [path for path in holders if path in self._code.sendable]
        if all(map(is_prose, holders)):
            return f"`{word}` is in no code, only in documents"
        return f"`{word}` is in {_some(shown, 2)}" if 0 < len(shown) < MANY_FILES else ""


def unquoted(name: str) -> str:
    name = re.sub(r"(?:\(\)|:\d[\d-]*)$", "", name.strip("`'\",;: "))
    return name.removeprefix("./").rstrip("/")


def _is_path(name: str) -> bool:
    return " " not in name and name[:1] != "@" and bool(re.search(r"/|\.[a-z]{1,5}$", name))


def _is_outside(path: str) -> bool:
    return path.startswith("~") or ".." in path.split("/")


def _some(names: Sequence[str], most: int) -> str:
    return ", ".join(names[:most]) + (" and more" if len(names) > most else "")
