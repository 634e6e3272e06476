"""The files, folders, symbols and scripts that a rule points at.

This errs towards finding too much: only what the project once held can be found to be gone.
"""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from memcurator.model.memory import Entry

Kind = Literal["path", "symbol", "script"]
Part = Literal["text", "files", "source"]

_LINK = re.compile(r"\b\w+://\S+|\bwww\.\S+|\bmem:\S+|\S*@\S+")
_TOKEN = re.compile(
    r"(?<![\w./\\~$*<>{}:-])(?:[\w./\\+-]|\[[\w.]+\]|(?<=/)\(\w+\)(?=/))+", re.ASCII
)
_FILE = re.compile(r".*\.[A-Za-z]\w{0,9}|(?:.*/)?[A-Z][a-z]+file")
_SYMBOL = re.compile(r"(?:\w+\.)*[A-Za-z_]\w{3,}")
_COMPOUND = re.compile(r"[A-Za-z]_+[A-Za-z]|[a-z][A-Z]|^_[a-z]")
_SCRIPT = re.compile(
    r"\b(?:(?:npm|pnpm|yarn|bun) run(?:-script)?|(?:(?<=`)|(?<=&& )|^)(make|just)"
    # Without `run`, a package manager's own command comes before a script of that name.
    r"|(?:npm(?= (?:test|start)\b)|pnpm|yarn|bun(?! (?:test|build)(?![\w:-])))"
    r"(?! (?:install|add|remove|up\w+|publish|version|pack|audit|link|init|deploy|run)(?![\w:-])))"
    r" (\w(?:[\w:-]*\w)?)(?![\w/-]|[:.][\w*<{])"
)
_CLAUSE_END = re.compile(r"[.;!?] ")
_ON_ITS_ABSENCE = re.compile(
    r"\b(?:(?:was|were|been|we) (?:\w+ )?(?:removed|deleted|dropped|retired)|(?:is|are) gone"
    r"|(?:was|were|been|got|we) (?:renamed|replaced|moved)|no longer exists?|does(?: not|n't) exist"
    r"|formerly|used to (?:be|live)|the (?:removed|deleted|former)|re-?introduce|re-?add"
    r"|bring back|(?:not|n't|never) (?:re-?create|restore))\b"
    r"|^(?:removed|deleted|renamed|replaced)\b",
    re.IGNORECASE,
)
# An imported rule outlives the file that it was imported from.
_AGENT_FILE = re.compile(
    r"(?:^|/)(?:(?:CLAUDE|AGENTS|GEMINI|MEMORY)[\w.]*\.md|\.\w+rules|\.[\w-]+/.*\.mdc?)$"
)


class Citation(NamedTuple):
    kind: Kind
    name: str  # a path has forward slashes, and may be only the end of one
    written: str
    within: Part


def citations(text: str, entry: Entry | None = None) -> list[Citation]:
    found = [*_in_prose(text, "text"), *scripts_cited(text)]
    if entry:
        found += (Citation("path", _normalised(file), file, "files") for file in entry.files)
        for source in entry.sources:
            cited = _in_prose(source.ref, "source") if "." in source.ref else ()
            found += (c for c in cited if c.kind == "path" and not _AGENT_FILE.search(c.name))
    return found


def scripts_cited(text: str) -> list[Citation]:
    """`make` and `just` are common words, so they count only where a command begins."""
    found = _SCRIPT.finditer(text)
    return [Citation("script", f"{it[1] or 'npm'} {it[2]}", it[0], "text") for it in found]


def speaks_of_absence(text: str, citation: Citation) -> bool:
    """Whether the rule is there to say that the thing is gone."""
    clauses = _CLAUSE_END.split(text)
    return any(citation.written in each and _ON_ITS_ABSENCE.search(each) for each in clauses)


def repointed(text: str, written: str, path: str) -> str:
    """The text with one cited path replaced, and no longer path that ends in it."""
    pattern = rf"(?<![\w./\\-]){re.escape(written)}(?![\w/\\-]|\.\w)"
    return re.sub(pattern, lambda _: path + "/" * written.endswith("/"), text, flags=re.ASCII)


def _in_prose(text: str, within: Part) -> Iterator[Citation]:
    if "@" in text or ":" in text or "www." in text:
        text = _LINK.sub(lambda link: "`" * link[0].count("`"), text)
    for index, part in enumerate(text.split("`")):
        is_code = index % 2 == 1
        is_unusual = " " in part or not part.isascii()  # only backticks show where it ends
        if is_code and is_unusual and _FILE.fullmatch(part):
            yield Citation("path", _normalised(part), part, within)
        for token in _TOKEN.finditer(part):
            word = token[0].rstrip(".")
            if not (word.isalpha() and word.islower()) or part.startswith("(", token.end()):
                yield from _readings(word, part[token.end() : token.end() + 2], is_code, within)


def _readings(word: str, after: str, is_code: bool, within: Part) -> Iterator[Citation]:
    """`config.load` may be a file or a function, so it is read as both."""
    path = _normalised(word)
    has_folder = "/" in path or word.endswith("/")
    is_path = _FILE.fullmatch(path) or (has_folder and (is_code or word.endswith("/")))
    if path and is_path and not path.startswith(("/", "../")):
        yield Citation("path", path, word, within)
    if _SYMBOL.fullmatch(word):
        is_call = after == "()" or (is_code and after.startswith("("))
        parts = word.split(".")
        for name in parts:
            is_marked = (is_call and name == parts[-1]) or (is_code and word.istitle())
            if len(name) > 3 and (is_marked or _COMPOUND.search(name)):
                yield Citation("symbol", name, name, within)


def _normalised(path: str) -> str:
    return path.replace("\\", "/").removeprefix("./").rstrip("/")
