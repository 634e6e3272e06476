"""The entry for a line of a rule file, filed as far as its file and its headings tell how."""

import re
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from memcurator.errors import MemcuratorError
from memcurator.language.topics import category_for, coin_topic
from memcurator.model.changes import Add
from memcurator.model.topics import FOLDERS, GLOBAL, Category, category_of, slug, topic_path
from memcurator.model.triggers import Trigger, checked
from memcurator.redact import redact
from memcurator.rulefiles import phrasing, scope
from memcurator.rulefiles.lines import RuleLine
from memcurator.rulefiles.project import RuleFiles

MAX_SUBJECT_WORDS = 3

_HEADING_CUES: tuple[tuple[Category, str], ...] = (
    ("pitfall", "pitfall|gotcha|troubleshoot|issues|problems|caveat|mistakes|traps|quirk|陷阱"),
    ("decision", "decision|rationale|trade-?off|决策"),
    ("invariant", "invariant|constraint|security|约束"),
    ("external", "external|third.party|upstream|vendor"),
    ("preference", "preference|communication|\\btone|persona"),
    ("convention", "convention|style|naming|workflow|commands|guideline|standard|規約|规范"),
    ("module", "architecture|structure|layout|stack|entry points|layer|purpose|架构|概要|構成"),
)
# As Claude Code marks its notes.
_MEMORY_TYPES: dict[str, Category] = {
    "user": "preference",
    "feedback": "correction",
    "reference": "external",
}
_EMPTY_WORDS = (
    "a about agents an and best claude common conventions copilot cursorrules feedback for gemini "
    "general guide guidelines how important in index instructions it key local md memory new notes "
    "of on or override practices project reference rules the this to user what when with"
)


def adding(line: RuleLine, files: RuleFiles, when: tuple[Trigger, ...] = ()) -> Add:
    """It cites the line, and leaves the file alone."""
    file, named = line.file, _own_topic(Path(line.file.name))
    headings = [node for node in line.node.ancestors if node.kind == "heading"]
    category = category_of(named) or _category(line, [node.text for node in headings])
    sections = (phrasing.title(node.text) for node in headings if node.level > 1)
    place = _subject(Path(scope.folder(file)).name)
    subject = _subject(redact(scope.stem(file)), *sections)
    if category == "module" and place:
        topic = f"modules/{place}/{subject or 'overview'}"
    elif place or subject:
        topic = f"{FOLDERS[category]}/{place or subject}"
    else:
        topic = coin_topic(line.own, category)
    topic = GLOBAL * (not file.is_in_project and files.is_global(file.path)) + (named or topic)
    return Add(line.text, category, topic, sources=(line.source,), when=when or triggers(line))


def triggers(line: RuleLine) -> tuple[Trigger, ...]:
    """A rule for some paths has its moment when one of them is edited."""
    globs = tuple(f"{path}**" if path.endswith("/") else path for path in line.paths)
    with suppress(MemcuratorError):  # a trigger cannot hold every pattern
        return checked([Trigger(edits=globs)]) if globs else ()
    return ()


def _category(line: RuleLine, headings: list[str]) -> Category:
    cued = filter(None, map(_cued, [*reversed(headings), scope.title(line.file)]))
    told = _MEMORY_TYPES.get(line.file.field("type")) or next(cued, None)
    category = told or category_for(line.own)
    return "convention" if category == "module" and phrasing.is_rule(line.own) else category


@lru_cache(maxsize=256)
def _cued(heading: str) -> Category | None:
    return next((it for it, cues in _HEADING_CUES if re.search(cues, heading, re.IGNORECASE)), None)


@lru_cache(maxsize=256)
def _subject(*names: str) -> str:
    """The first of these names that says something, as part of a topic."""
    empty = _EMPTY_WORDS.split()
    for name in names:
        words = slug(re.sub(r"\(.*|\s[-—–:].*", "", name)).replace("_", "-").split("-")
        telling = [word for word in words if word not in empty and not word.isdigit()]
        if subject := slug("-".join(telling[:MAX_SUBJECT_WORDS])[:40]):
            return subject
    return ""


def _own_topic(path: Path) -> str:
    """The topic of a file that is already named like one, such as `pitfalls/tests.md`."""
    parts = path.with_suffix("").parts[-4:]
    for start in reversed(range(len(parts) - 1)):
        if category_of(parts[start]):
            with suppress(MemcuratorError):
                return topic_path("/".join(parts[start:]), "convention")
    return ""
