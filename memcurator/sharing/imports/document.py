"""One file that someone else wrote, read as candidates."""

import os
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from memcurator.errors import MemcuratorError
from memcurator.files import read_text
from memcurator.model.changes import Add
from memcurator.model.draft import Candidate, Evidence
from memcurator.model.memory import Source
from memcurator.model.topics import FOLDERS, Category, category_of
from memcurator.redact import redact
from memcurator.rulefiles import filing, front_matter, phrasing
from memcurator.rulefiles.discovery import INSTRUCTION_NAMES
from memcurator.rulefiles.omissions import Omission
from memcurator.sharing.exports import block
from memcurator.sharing.imports.statements import Outline, Statement
from memcurator.sharing.sync.comparison import text_anchor
from memcurator.store.changes.intake import MAX_TEXT
from memcurator.text import shorten

MAX_BYTES = 2_000_000
MAX_QUOTE = 300

_PRIVATE_KEY = re.compile(r"(?s)-----BEGIN [A-Z ]*PRIVATE KEY.*?(?:-----END [A-Z ]*-----|\n\n|\Z)")
# What a memory tool writes into a rule file, between tags that carry its name.
_GENERATED = re.compile(
    r"(?ms)^<([\w-]{0,40}mem[\w-]{0,40}(?:context|log|activity))>$.*?(?:^</\1>|\Z)"
)
_EVERYTHING = {"*", "**", "**/*", "**/*.*"}
_SIBLING_LINK = re.compile(r"^\s*[-*+] +\[[^\]]*\]\((?:\./)?([^/()]+\.md)\).*|^\s*[-*+] +\[\[.*")


class Imported(NamedTuple):
    """One line or paragraph, as an entry would have it."""

    text: str
    line: int
    source: Source


class Document:
    def __init__(self, path: Path, root: Path) -> None:
        """Text that we manage ourselves is passed over."""
        self.path, self.name = path, citation(path, root)
        self._blanked: list[Omission] = []
        rows = block.outside(block.side(block.split_lines(_read(path)), "ours"), path)
        text = "".join(self._unless_pointer(row, at) for at, row in enumerate(rows, 1))
        text = _GENERATED.sub(self._without_log, text)
        self.fields, body = front_matter.split(_without_private_keys(text))
        description = self._field("description")
        if self._field("type") and not body.strip():
            body = description  # a note that is all front matter
        elif description:
            body = body.replace(f"\ndescription: {description}\n", "\n\n")  # Cursor repeats it
        self._folder = _subfolder(path, root)
        self._stem = "" if _is_instructions(path) else path.name.partition(".")[0]
        title = re.sub(r"^\d+|[-_]", " ", self._field("name") or self._stem).strip()
        self._own_topic = filing.own_topic(Path(self.name))
        self.outline = Outline(body, self.name, "" if self._own_topic else title)

    def candidates(self, guess: Callable[[str], Category]) -> list[Candidate]:
        """Where neither the file nor a heading names a topic, it is left empty."""
        kept = (each for each in self.outline.statements if not self._is_overlong(each))
        return [self._candidate(statement, guess) for statement in kept]

    def rules(self) -> list[Imported]:
        """With what is left out, which the first release did import."""
        statements = self.outline.statements + self.outline.passed_over
        return [self._imported(each) for each in sorted(statements, key=lambda each: each.line)]

    def left_out(self) -> list[Omission]:
        statements = [
            *self.outline.passed_over,
            *filter(self._is_overlong, self.outline.statements),
        ]
        omissions = self._blanked + [
            Omission(
                f"{self.name}:{each.line}",
                each.left_out_as or "overlong paragraph",
                shorten(each.own_words or each.text, MAX_QUOTE),
            )
            for each in statements
        ]
        return sorted(omissions, key=lambda each: int(each.place.rpartition(":")[2]))

    def _is_overlong(self, statement: Statement) -> bool:
        """A cut could cost a rule its exception."""
        return len(self._scoped(statement)) > MAX_TEXT

    def _imported(self, statement: Statement) -> Imported:
        text = redact(self._scoped(statement))
        # Line numbers are left out of it, since they shift.
        anchor = text_anchor(_without_citations(text))
        quote = shorten(redact(statement.own_words), MAX_QUOTE)
        source = Source(f"{self.name}:{statement.line}", quote=quote, anchor=anchor)
        return Imported(text, statement.line, source)

    def _candidate(self, statement: Statement, guess: Callable[[str], Category]) -> Candidate:
        text, _, source = self._imported(statement)
        ref, quote, anchor = source.ref, source.quote, source.anchor
        category = category_of(self._own_topic) or self._category(statement, guess)
        topic = self._own_topic or self._topic(statement, category)
        kept = Source(statement.ref, statement.added, quote, anchor=anchor)
        return Candidate(
            text,
            category,
            topic,
            (Evidence(statement.line, quote, anchor=anchor, ref=ref),),
            score=0.7 if phrasing.is_rule(text) else 0.5,
            why=f"stated in {self.name}",
            origin="import",
            change=Add(text, category, topic, sources=(kept,)) if statement.ref else None,
        )

    def _category(self, statement: Statement, guess: Callable[[str], Category]) -> Category:
        told = filing.category_from(statement.headings, self._field("type"))
        if told and not (told == "module" and phrasing.is_rule(statement.own_words)):
            return told
        guessed = guess(statement.own_words)
        return "convention" if guessed == "module" and phrasing.is_rule(statement.text) else guessed

    def _topic(self, statement: Statement, category: Category) -> str:
        place = filing.subject_from([Path(self._folder).name])
        subject = filing.subject_from([redact(self._stem), statement.section])
        if category == "module" and place:
            return f"modules/{place}/{subject or 'overview'}"
        return f"{FOLDERS[category]}/{place or subject}" if place or subject else ""

    def _scoped(self, statement: Statement) -> str:
        """A rule for some files must still say so once it has left its own."""
        keys = ("paths", "applyTo", "globs")
        values = (value for key in keys for value in self.fields.get(key, ()))
        globs = [glob for value in values for glob in front_matter.commas(value)]
        if statement.ref or self._field("alwaysApply") == "true" or _EVERYTHING.intersection(globs):
            globs = []
        scopes = globs or ([f"{self._folder}/"] if self._folder else [])
        if not scopes:
            return statement.text
        return f"{statement.text.rstrip('.')} (in {', '.join(map(phrasing.code, scopes))})"

    def _unless_pointer(self, row: str, number: int) -> str:
        """A blank line in place of one that only points to another note."""
        link = _SIBLING_LINK.match(row) if self.path.name == "MEMORY.md" else None
        if not link or (link[1] and not (self.path.parent / link[1]).exists()):
            return row or "\n"
        self._blanked.append(Omission(f"{self.name}:{number}", "index line", redact(row.strip())))
        return "\n"

    def _without_log(self, log: re.Match[str]) -> str:
        number = log.string.count("\n", 0, log.start()) + 1
        self._blanked.append(Omission(f"{self.name}:{number}", "generated log", f"<{log[1]}>"))
        return "\n" * log[0].count("\n")

    def _field(self, key: str) -> str:
        return next(iter(self.fields.get(key, ())), "")


def _read(path: Path) -> str:
    with suppress(OSError):  # reading it says why
        if (size := os.path.getsize(path)) > MAX_BYTES:
            raise MemcuratorError(
                f"{path} has {size:,} bytes, and a rule file may have {MAX_BYTES:,}: split it"
            )
    return read_text(path)


def citation(path: Path, root: Path) -> str:
    """A file's name in a source, which may be exported: it never shows the user's folders."""
    if path.is_relative_to(root):
        return redact(path.relative_to(root).as_posix())
    parts = path.parts
    starts = [at for at, part in enumerate(parts) if part in (".serena", ".cursor", ".github")]
    named = filing.own_topic(path) or path.parent.name in ("memory", "rules")
    name = "/".join(parts[starts[-1] if starts else -2 if named else -1 :])
    return redact(f"../{name}" if (root / name).exists() else name)  # not the project's namesake


def _is_instructions(path: Path) -> bool:
    return path.stem + path.suffix.lower() in INSTRUCTION_NAMES


def _subfolder(path: Path, root: Path) -> str:
    """The part of the project that a nested instruction file speaks for."""
    if not path.is_relative_to(root):
        return ""
    parts = path.relative_to(root).parent.parts
    hidden = next((at for at, part in enumerate(parts) if part.startswith(".")), None)
    if hidden is None and not _is_instructions(path):
        return ""
    return "/".join(parts[:hidden])


def _without_private_keys(text: str) -> str:
    """A key is known by its lines, so it goes before they are joined. Other lines keep numbers."""
    return _PRIVATE_KEY.sub(lambda key: redact(key[0]).strip() + "\n" * key[0].count("\n"), text)


def _without_citations(text: str) -> str:
    return re.sub(r" \(see \S+:\d+\)", "", text)
