"""Gather what a session's own project knows: entries, waiting lessons and instruction files."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from memcurator.answers import load_answers
from memcurator.errors import MemcuratorError
from memcurator.extraction.assisted.known import Known
from memcurator.files import read_text
from memcurator.git import Checkout
from memcurator.inbox.inbox import Inbox
from memcurator.inbox.ownership import Owners
from memcurator.inbox.record.ages import Ages
from memcurator.inbox.record.record import Record
from memcurator.inbox.settled import Settled
from memcurator.language.markdown import code_lines, without_markup
from memcurator.language.words import words
from memcurator.model.draft import Candidate, Draft
from memcurator.model.rule import Rule
from memcurator.model.transcript import Session
from memcurator.project import Registry
from memcurator.redact import redact
from memcurator.store import Store
from memcurator.text import clean, fingerprint, one_line

# What a team shares. Personal files, such as CLAUDE.local.md, are never sent.
INSTRUCTION_FILES = (
    "AGENTS.md",
    "CLAUDE.md",
    "GEMINI.md",
    ".cursorrules",
    ".claude/CLAUDE.md",
    ".claude/rules/**/*.md",
    ".cursor/rules/**/*.mdc",
    ".github/copilot-instructions.md",
    ".github/instructions/**/*.md",
)

_MAX_RULE_BYTES = 500_000  # of all files together
_MIN_WORDS = 4
_WAITING_SESSIONS = 100  # the latest, whose lessons are the likeliest to recur
# Front matter, our exported block and entries, and comments.
_NOT_RULES = re.compile(
    r"\A---\n.*?\n---$"
    r"|<!--\s*memcurator:begin.*?(?:memcurator:end\s*-->|\Z)"
    r"|^[^\n]*— \[source: [^\n]*"
    r"|<!--.*?(?:-->|\Z)",
    re.S | re.M,
)


def own_inbox(inbox: Inbox, session: Session) -> Inbox:
    """That of the project where a session was recorded; this one if no project is known for it."""
    home = inbox.home
    place = load_answers(home).assigned.get(session.key)
    place = place or Owners(home, inbox.checkout).place(session)
    if not place or place == inbox.checkout.place:
        return inbox
    checkout = Checkout(Path(place))
    project = Registry(home).open(checkout)
    if project.id == inbox.project.id:
        return inbox
    return Inbox(Store(home, project.id), project, checkout, inbox.settings)


def known_to(inbox: Inbox) -> Known:
    memory = inbox.store.read()
    waiting = _waiting(inbox, Settled(memory))
    ages = Ages(inbox.store, inbox.checkout.root)
    return Known(rules_of(inbox), waiting, memory.safe_text, ages.existed)


def record_of(inbox: Inbox) -> Record:
    return Record(inbox.store, rules_of(inbox))


def rules_of(inbox: Inbox) -> list[Rule]:
    return [*map(Rule.of, inbox.store.read().live), *instruction_lines(inbox.checkout.root)]


def waiting_drafts(inbox: Inbox) -> list[Draft]:
    """This project's that hold a lesson to review, the newest first."""
    inbox.index.catch_up()
    rows = inbox.all_rows(others=False)
    keys = [row.session.key for row in rows if row.mine and row.unreviewed and row.candidates]
    return list(filter(None, map(inbox.kept.load, keys[:_WAITING_SESSIONS])))


def instruction_lines(root: Path) -> Iterator[Rule]:
    room = _MAX_RULE_BYTES
    for path in (path for pattern in INSTRUCTION_FILES for path in sorted(root.glob(pattern))):
        with suppress(MemcuratorError, OSError):  # a file that cannot be read is not sent
            # A link in a cloned repository must not get some other file of the user's sent.
            is_inside = path.is_file() and path.resolve().is_relative_to(root.resolve())
            if is_inside and path.stat().st_size <= room:
                room -= path.stat().st_size
                yield from _rules(path.relative_to(root).as_posix(), read_text(path))


def _rules(name: str, text: str) -> Iterator[Rule]:
    text = _NOT_RULES.sub(lambda found: "\n" * found[0].count("\n"), clean(text))
    lines = text.split("\n")
    code = code_lines(lines)
    # A secret may be known only by its neighbours: a key's first line, or a table's heading.
    safe = set(redact(text).split("\n"))
    for at, line in enumerate(lines):
        is_prose = at not in code and not line.startswith("#")
        if is_prose and line in safe and len(words(line)) >= _MIN_WORDS:
            said = one_line(without_markup(line))
            yield Rule(f"{name}:{at + 1}", said, None, name, at + 1, fingerprint(said))


def _waiting(inbox: Inbox, settled: Settled) -> list[Candidate]:
    """A model's lessons that await review, a recurring one once."""
    lessons: list[Candidate] = []
    repeated: set[str] = set()
    for draft in waiting_drafts(inbox):
        for lesson in settled.remaining(draft):
            if lesson.by == "model" and not lesson.weak and lesson.key not in repeated:
                lessons.append(lesson)
                repeated.update(lesson.same_as)
    return lessons
