"""One file that someone else wrote, read as candidates."""

import re
from collections.abc import Callable
from pathlib import Path

from memcurator.files import read_text
from memcurator.model.changes import Add
from memcurator.model.draft import Candidate, Evidence
from memcurator.model.memory import Source
from memcurator.model.topics import FOLDERS, Category, category_of
from memcurator.redact import redact
from memcurator.sharing import front_matter
from memcurator.sharing.exports import block
from memcurator.sharing.imports import filing, phrasing
from memcurator.sharing.imports.discovery import INSTRUCTION_NAMES
from memcurator.sharing.imports.statements import Outline, Statement
from memcurator.sharing.sync.comparison import text_anchor
from memcurator.text import shorten

MAX_LENGTH = 1500
MAX_QUOTE = 300

_PRIVATE_KEY = re.compile(r"(?s)-----BEGIN [A-Z ]*PRIVATE KEY.*?(?:-----END [A-Z ]*-----|\n\n|\Z)")
_EVERYTHING = {"*", "**", "**/*", "**/*.*"}
_SIBLING_LINK = re.compile(r"^\s*[-*+] +\[[^\]]*\]\((?:\./)?([^/()]+\.md)\).*|^\s*[-*+] +\[\[.*")


class Document:
    def __init__(self, path: Path, root: Path) -> None:
        """Text that we manage ourselves is passed over."""
        self.path, self.name = path, citation(path, root)
        rows = block.outside(block.side(block.split_lines(read_text(path)), "ours"), path)
        text = "".join(row if row and not self._is_pointer(row) else "\n" for row in rows)
        self.fields, body = front_matter.split(_without_private_keys(text))
        description = self._field("description")
        if self._field("type") and not body.strip():
            body = description  # a note that is all front matter
        elif description:
            body = body.replace(f"\ndescription: {description}\n", "\n\n")  # Cursor repeats it
        self._folder = _subfolder(path, root)
        self._stem = "" if path.name in INSTRUCTION_NAMES else path.name.partition(".")[0]
        title = re.sub(r"^\d+|[-_]", " ", self._field("name") or self._stem).strip()
        self.outline = Outline(body, self.name, "" if filing.own_topic(Path(self.name)) else title)

    def candidates(self, guess: Callable[[str], Category]) -> list[Candidate]:
        """Where neither the file nor a heading names a topic, it is left empty."""
        return [self._candidate(statement, guess) for statement in self.outline.statements]

    def _candidate(self, statement: Statement, guess: Callable[[str], Category]) -> Candidate:
        text = redact(self._scoped(statement))
        ref = f"{self.name}:{statement.line}"
        if len(text) > MAX_LENGTH:
            text = f"{shorten(text, MAX_LENGTH)} (see {ref})"
        topic = filing.own_topic(Path(self.name))
        category = category_of(topic) or self._category(statement, guess)
        topic = topic or self._topic(statement, category)
        # Line numbers are left out of it, since they shift.
        anchor = text_anchor(_without_citations(text))
        quote = shorten(redact(statement.own_words), MAX_QUOTE)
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

    def _is_pointer(self, row: str) -> bool:
        """Whether a line only points to another note."""
        link = _SIBLING_LINK.match(row) if self.path.name == "MEMORY.md" else None
        pointer = link and (not link[1] or (self.path.parent / link[1]).exists())
        return bool(pointer)

    def _field(self, key: str) -> str:
        return next(iter(self.fields.get(key, ())), "")


def citation(path: Path, root: Path) -> str:
    """A file's name in a source, which may be exported: it never shows the user's folders."""
    if path.is_relative_to(root):
        return redact(path.relative_to(root).as_posix())
    parts = path.parts
    starts = [at for at, part in enumerate(parts) if part in (".serena", ".cursor", ".github")]
    named = filing.own_topic(path) or path.parent.name in ("memory", "rules")
    return redact("/".join(parts[starts[-1] if starts else -2 if named else -1 :]))


def _subfolder(path: Path, root: Path) -> str:
    """The part of the project that a nested instruction file speaks for."""
    if not path.is_relative_to(root):
        return ""
    parts = path.relative_to(root).parent.parts
    hidden = next((at for at, part in enumerate(parts) if part.startswith(".")), None)
    if hidden is None and path.name not in INSTRUCTION_NAMES:
        return ""
    return "/".join(parts[:hidden])


def _without_private_keys(text: str) -> str:
    """A key is known by its lines, so it goes before they are joined. Other lines keep numbers."""
    return _PRIVATE_KEY.sub(lambda key: redact(key[0]).strip() + "\n" * key[0].count("\n"), text)


def _without_citations(text: str) -> str:
    return re.sub(r" \(see \S+:\d+\)", "", text)
