"""Findings in the queue. Rejecting one dismisses it; a team does that in a file that it commits."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from memcurator.errors import MemcuratorError
from memcurator.files import read_text
from memcurator.health.rules import Rules
from memcurator.model.changes import AppendLine, Confirm
from memcurator.model.draft import Evidence
from memcurator.model.health import TITLES, Finding
from memcurator.model.proposal import Option, Proposal
from memcurator.model.rule import Rule
from memcurator.rulefiles.discovery import DISMISSED

ORIGIN = "Findings"


def all_of(outdated: list[Proposal], findings: list[Finding], rules: Rules) -> list[Proposal]:
    """A rule that the code has left behind is offered once, and its imported copy follows it."""
    judged = {place for each in outdated for place in each.places}
    stale = {each.places[0] for each in findings if each.kind == "stale"}

    def is_offered(finding: Finding) -> bool:
        original = rules.original(finding.rules[0])
        return original.place in judged | stale if original else finding.places[0] in judged

    fresh = (each for each in findings if not (each.kind == "stale" and is_offered(each)))
    return [*outdated, *(of(finding, rules) for finding in fresh)]


def of(finding: Finding, rules: Rules) -> Proposal:
    options = [each for each in finding.options if each.changes]
    must_choose = bool(finding.advice) or not options
    advice = "" if options else f"; {finding.remedy}"
    if is_shared(finding, rules):
        options.append(Option("dismiss it for the team", (dismissal(finding),)))
    proposal = replace(
        showing(finding.rules, finding.id, options, rules),
        group=TITLES[finding.kind].capitalize(),
        reason=f"{finding.reason}{advice}.",
        # Agents are given a stale entry as doubtful until it is confirmed.
        rejecting=tuple(map(Confirm, finding.ids)) if finding.kind == "stale" else (),
        must_choose=must_choose,
        finding=finding.kind,
        worth=0.3 if finding.kind in ("duplicate", "oversize") else 0.45,
    )
    if finding.kind == "unseen":  # it is about a whole file, and may explain why rules are broken
        first = Evidence(0, proposal.text, ref=finding.places[0])
        reason, worth = advice.removeprefix("; "), 0.45 if must_choose else 0.85
        return replace(proposal, text=finding.reason, reason=reason, evidence=(first,), worth=worth)
    if finding.kind == "oversize" and (entry := finding.rules[0].entry):
        return replace(proposal, text=entry.topic, evidence=(), places=())
    return proposal


def showing(some: Sequence[Rule], id: str, options: Iterable[Option], rules: Rules) -> Proposal:
    """The first rule is its text, and the others are its evidence."""
    safe = rules.memory.safe_text
    choices = tuple(Option(it.label[0].upper() + it.label[1:], it.changes) for it in options)
    others = tuple(Evidence(it.line, safe(it.text), ref=it.place) for it in some[1:])
    return Proposal(id, ORIGIN, safe(some[0].text), choices, evidence=others).about(*some)


def dismissed(root: Path) -> set[str]:
    """A line's first word is a finding's id, and the rest is for people."""
    with suppress(MemcuratorError):
        return {
            word for line in read_text(root / DISMISSED).splitlines() for word in line.split()[:1]
        }
    return set()


def is_shared(finding: Finding, rules: Rules) -> bool:
    paths = (rules.survey.path_of(rule.file) for rule in finding.rules)
    return not finding.ids and not any(map(rules.personal.is_private, paths))


def dismissal(finding: Finding) -> AppendLine:
    files = ", ".join(dict.fromkeys(rule.file for rule in finding.rules))
    return AppendLine(DISMISSED, f"{finding.id} {finding.kind} in {files}")
