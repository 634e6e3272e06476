"""The changelog: `topic-path — verb — source citation`, or with the words, for a pull request."""

import os
import re
from collections.abc import Iterable, Sequence
from itertools import groupby
from pathlib import Path

from memcurator import clock, git
from memcurator.errors import MemcuratorError
from memcurator.model.history import ChangeSet, EntryDelta
from memcurator.model.topics import is_global
from memcurator.review import effects
from memcurator.review.effects import Effect
from memcurator.rulefiles.personal import Personal
from memcurator.sharing.exports.escaping import CODE_SPAN
from memcurator.sharing.places import Places
from memcurator.text import count
from memcurator.text_file import replacement, write

# What Markdown could take for markup. An underscore inside a word is not.
_MARKUP = re.compile(r"[\\`*\[\]<>|~$]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])")
# In a pull request, code may stay code, and a bare @name or #12 would notify someone.
_IN_WORDS = re.compile(
    rf"(?P<code>{CODE_SPAN})|(?<![\w`])(?P<link>[@#]\w[\w/-]*)|{_MARKUP.pattern}"
)
_LINK = re.compile(r"https?://\S+|(?:(?:PR|pull request|issue) )?#\d+", re.IGNORECASE)
_COMMIT = re.compile(r"(?:commit )?([0-9a-f]{7,40})")
_TITLE = "# Memory changelog"
_OUR_OWN = rf'{_TITLE}\n|\[\s*(\]\s*$|\{{\s*"topic": "[^"]*",\s*"verb")'


def lines(change_sets: Sequence[ChangeSet], *, net: bool = False) -> list[Effect]:
    """One for each entry or summary that changed. With `net`, only those that end up different."""
    deltas = [delta for change_set in change_sets for delta in change_set.deltas]
    found = effects.effects(effects.net(deltas) if net else deltas)
    return [each for each in found if each.kind in ("entry", "summary")]


def fields(line: Effect, *, words: bool = False) -> dict[str, object]:
    """As JSON has it."""
    plain: dict[str, object] = {"topic": line.topic, "verb": line.verb, "source": line.source}
    worded = {"text": line.text, "before": line.before, "triggers": line.triggers}
    return plain | worded if words else plain


def shared(found: Iterable[Effect], personal: Personal) -> list[Effect]:
    return [line for line in found if _is_shared(line, personal)]


def for_others(
    found: Iterable[Effect], places: Places, *, summaries: bool = False, everywhere: bool = False
) -> tuple[list[Effect], list[str]]:
    """The lines whose words others may read, and what the user should be told of the rest."""
    shown: list[Effect] = []
    held: dict[tuple[str, str], set[str]] = {}
    # History may be older than a rule of redaction, or than another project's `forget`.
    clear, personal = places.store.read().safe_text, places.personal()
    for line in found:
        if line.kind == "summary" and not summaries:
            held.setdefault(("session summary", "--summaries"), set()).add(line.delta.key)
        elif is_global(line.topic) and not everywhere:
            held.setdefault(("global entry", "--global"), set()).add(line.delta.key)
        elif _is_shared(line, personal):
            shown.append(line._replace(text=clear(line.text), before=clear(line.before)))
    return shown, personal.notes + [
        f"Left out {count(len(keys), noun)}; {way} includes them."
        for (noun, way), keys in held.items()
    ]


def markdown(change_sets: Sequence[ChangeSet], personal: Personal, *, net: bool = False) -> str:
    """The plain form, which holds no entry's words. A personal one's topic may tell them."""
    if net:
        return _document(["\n".join(_bullets(lines(change_sets, net=True), personal))])
    return _document(
        "\n".join([_heading(change_set), "", *bullets])
        for change_set in change_sets
        if (bullets := _bullets(lines([change_set]), personal))
    )


def markdown_with_words(found: Sequence[Effect], root: Path) -> str:
    """It cites only what a reader of the repository at `root` can open."""
    cited = _openable({line.source for line in found}, root)
    return _document(
        "\n".join([f"## {_escaped(topic)}", "", *(_worded(it, it.source in cited) for it in group)])
        for topic, group in by_topic(found)
    )


def by_topic(found: Sequence[Effect]) -> list[tuple[str, list[Effect]]]:
    ordered = sorted(found, key=lambda line: (line.kind == "summary", line.topic))
    return [(topic, list(group)) for topic, group in groupby(ordered, lambda line: line.topic)]


def save(path: Path, text: str, *, force: bool = False) -> None:
    """Over an earlier changelog, but over nothing else."""
    if not os.path.exists(path) or path.is_file():
        write([replacement(path, text, _OUR_OWN, force=force)])
        return
    try:
        path.write_bytes(text.encode())  # a pipe or a device must not be replaced
    except OSError as error:
        raise MemcuratorError(f"cannot write {path}: {error.strerror}") from error


def _is_shared(line: Effect, personal: Personal) -> bool:
    delta = line.delta
    states = (
        [it for it in (delta.before, delta.after) if it] if isinstance(delta, EntryDelta) else []
    )
    return personal.without(states) == states


def _openable(sources: set[str], root: Path) -> set[str]:
    tracked = set(os.fsdecode(git.output(root, "ls-files", "-z")).split("\0")) - {""}
    files = {each for each in sources if re.sub(r"^\./|:[\d-]+$", "", each) in tracked}
    commits = {each: found[1] for each in sources if (found := _COMMIT.fullmatch(each))}
    known = zip(commits, git.contents(root, list(commits.values())), strict=False)
    return files | {each for each, data in known if data} | set(filter(_LINK.fullmatch, sources))


def _document(sections: Iterable[str]) -> str:
    return "\n\n".join([_TITLE, *(list(filter(None, sections)) or ["No changes."])]) + "\n"


def _bullets(found: Iterable[Effect], personal: Personal) -> list[str]:
    return [f"- {_escaped(str(line))}" for line in shared(found, personal)]


def _heading(change_set: ChangeSet) -> str:
    undoes = f", undoing {change_set.undoes}" if change_set.undoes else ""
    return f"## {clock.local(change_set.at):%Y-%m-%d %H:%M} (change set {change_set.id}{undoes})"


def _worded(line: Effect, is_cited: bool) -> str:
    asides = "; ".join([*line.notes, *([f"source: {line.source}"] if is_cited else [])])
    aside = f" ({_escaped(asides)})" if asides else ""
    head = f"**{line.outcome}**" if line.before else f"**{line.outcome}:** {_as_text(line.text)}"
    details = [f"Before: {line.before}", f"After: {line.text}"] if line.before else []
    details += (f"Trigger: {trigger}" for trigger in line.triggers)
    return "\n  - ".join([f"- {head}{aside}", *map(_as_text, details)])


def _escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", text)


def _as_text(words: str) -> str:
    def inert(found: re.Match[str]) -> str:
        return found["code"] or (f"`{found[0]}`" if found["link"] else f"\\{found[0]}")

    return _IN_WORDS.sub(inert, words)
