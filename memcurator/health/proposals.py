"""Findings, as they wait in the queue. Rejecting one dismisses it."""

from memcurator.health import dismissals
from memcurator.health.rules import Rules
from memcurator.model.changes import Confirm
from memcurator.model.draft import Evidence
from memcurator.model.health import TITLES, Finding
from memcurator.model.proposal import Option, Proposal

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
    entries, safe = [rule.entry for rule in finding.rules if rule.entry], rules.memory.safe_text
    mending = (each for each in finding.options if each.changes)
    options = [Option(each.label[0].upper() + each.label[1:], each.changes) for each in mending]
    must_choose = bool(finding.advice) or not options
    advice = "" if options else f"; {finding.remedy}"
    if dismissals.is_shared(finding, rules):
        options.append(Option("Dismiss it for the team", (dismissals.dismissal(finding),)))
    shown = () if finding.kind == "oversize" else finding.rules
    return Proposal(
        id=finding.id,
        origin=ORIGIN,
        text=safe(shown[0].text) if shown else entries[0].topic,
        options=tuple(options),
        group=TITLES[finding.kind].capitalize(),
        reason=f"{finding.reason}{advice}.",
        evidence=tuple(Evidence(it.line, safe(it.text), ref=it.place) for it in shown[1:]),
        places=tuple(rule.place for rule in shown),
        revisions={entry.id: entry.rev for entry in entries},
        # Agents are given a stale entry as doubtful until it is confirmed.
        rejecting=tuple(Confirm(entry.id) for entry in entries if finding.kind == "stale"),
        must_choose=must_choose,
        finding=finding.kind,
        worth=0.3 if finding.kind in ("duplicate", "oversize") else 0.45,
    )
