"""Findings that a team has dismissed, in a file that it commits."""

from contextlib import suppress
from pathlib import Path

from memcurator.errors import MemcuratorError
from memcurator.files import read_text
from memcurator.health.rules import Rules
from memcurator.model.changes import AppendLine
from memcurator.model.health import Finding

FILE_NAME = ".memcurator-dismissed"


def dismissed(root: Path) -> set[str]:
    """A line's first word is a finding's id, and the rest is for people."""
    with suppress(MemcuratorError):
        return {
            line.split()[0] for line in read_text(root / FILE_NAME).splitlines() if line.strip()
        }
    return set()


def is_shared(finding: Finding, rules: Rules) -> bool:
    paths = (rules.survey.path_of(rule.file) for rule in finding.rules)
    return not finding.ids and not any(map(rules.personal.is_private, paths))


def dismissal(finding: Finding) -> AppendLine:
    files = ", ".join(dict.fromkeys(rule.file for rule in finding.rules))
    return AppendLine(FILE_NAME, f"{finding.id} {finding.kind} in {files}")
