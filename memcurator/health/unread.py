"""What never reaches an agent: the end of a file, a whole file, or a file that is imported."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from memcurator import git
from memcurator.errors import MemcuratorError
from memcurator.health.audit.survey import Agent, Survey
from memcurator.health.remedies import removal
from memcurator.health.rules import Rules, row_of
from memcurator.language.words import terms
from memcurator.model.changes import AppendLine
from memcurator.model.health import Finding
from memcurator.model.proposal import Option
from memcurator.redact import is_redacted
from memcurator.rulefiles.loading import LoadedFile
from memcurator.rulefiles.tree import RuleFile
from memcurator.text import count

_TOLD = 0.7  # of a rule's words: then the agent's own files may well say it otherwise
_MENTION = re.compile(r"`[^`]*`|(?<![^\s*])@([\w.~](?:\\ |[^\s#*<>{}])*\w)(?![\w/-])")
_DOCUMENTS = (".md", ".mdc", ".mdx", ".markdown", ".txt", ".rst")


def cuts(survey: Survey) -> Iterator[Finding]:
    for agent in survey.agents:
        for file in agent.files:
            if file.lost:
                first = row_of(survey.file(file.path), file.lost.start)
                advice = "shorten the file, or move rules out of it"
                yield Finding("cut", (first,), f"{agent.label} {file.note}", advice=advice)


def unseen(survey: Survey) -> Iterator[Finding]:
    """Files that look as if an agent read them. One that a setting leaves out is meant to be."""
    for agent in survey.agents:
        for file in agent.files:
            is_displaced = file.note.endswith("is read instead") and "override" not in file.note
            if file.state == "hidden" and (is_displaced or file.note.endswith(".mdc")):
                with suppress(MemcuratorError):
                    yield from _unseen(survey, agent, file)


def _unseen(survey: Survey, agent: Agent, hidden: LoadedFile) -> Iterator[Finding]:
    file = survey.file(hidden.path)
    told = set(terms(" ".join(each.text for each in agent.files if each.text)))
    if not file.is_in_project or _is_meant(agent, hidden, file.content.text):
        return
    own = (line for line in survey.files.rules_in(file) if line.own[:1] != "@")
    worded = ((line.rule, set(terms(line.own))) for line in own)
    if missed := [rule for rule, words in worded if len(words & told) < _TOLD * len(words)]:
        rules = count(len(missed), "rule")
        reason = f"{agent.label} never sees {rules} of {file.name}: {hidden.note}"
        if agent.name == "claude-code":
            importer = survey.name_of(hidden.path.with_name("CLAUDE.md"))
            fix = Option(
                f"import it in {importer}", (AppendLine(importer, f"@{hidden.path.name}"),)
            )
            yield Finding("unseen", (missed[0],), reason, (fix,))
        else:
            advice = "rename the file" if ".mdc" in hidden.note else "keep shared rules in one file"
            yield Finding("unseen", (missed[0],), reason, advice=advice)


def _is_meant(agent: Agent, hidden: LoadedFile, text: str) -> bool:
    """The agent is sent there in words, or the file adds another agent's rules to its own."""
    above = [it for it in agent.files if it.text and it.path.parent in hidden.path.parents]
    named = re.compile(rf"(?<!@)(?<!@\./){re.escape(hidden.path.name)}")
    is_tied = any(named.search(it.text) or f"@{it.path.name}" in text for it in above)
    return is_tied or hidden.path.stem.lower() == "readme"


def broken_imports(rules: Rules) -> Iterator[Finding]:
    for rule, line in rules.lines.items():
        prose = " ".join(node.source for node in line.nodes if node.kind != "code")
        mentions = () if is_redacted(prose) else filter(None, _MENTION.findall(prose))
        names = (it for it in mentions if _is_import(it, prose, line.file))
        if broken := [f"@{it}" for it in names if _is_missing(it, line.file, rules.survey.root)]:
            options = (Option("delete the line", removal(rule, rules)),)
            says_more = prose.lstrip("-* ").split() != broken
            advice = "correct the path, or delete the line" if says_more else ""
            reason = f"there is no file for {', '.join(broken)}"
            yield Finding("broken-ref", (rule,), reason, options, advice)


def _is_import(name: str, prose: str, importer: RuleFile) -> bool:
    """A handle, a package or a decorator also starts with @."""
    folder, _, rest = name.partition("/")
    is_file_name = "." in rest and os.path.isdir(importer.path.parent / folder)
    stands_alone = bool(rest) and prose.strip() == f"@{name}"
    return name.endswith(_DOCUMENTS) or is_file_name or stands_alone


def _is_missing(name: str, importer: RuleFile, root: Path) -> bool:
    """A shared file may import one that each developer has, or has not, for themselves."""
    name = os.path.expanduser(name.replace("\\ ", " "))
    path = Path(os.path.normpath(importer.path.parent / name))
    if os.path.exists(path) or os.path.exists(root / name):
        return False
    if not importer.is_in_project:
        return True
    is_sparse = git.output(root, "ls-files", "-t", "--", str(path)).startswith(b"S")
    is_ignored = git.output(root, "check-ignore", "--", str(path))
    return root in path.parents and not (is_sparse or is_ignored)
