"""`memcurator check`, and how it and `audit` show findings."""

import os
from collections import Counter
from collections.abc import Iterable

import click

from memcurator.cli.common import (
    command,
    open_curator,
    picked,
    print_json,
    progress_bar,
    remark,
    say,
)
from memcurator.cli.options import strict_option
from memcurator.curator import Curator
from memcurator.model.health import Finding
from memcurator.model.ids import completed
from memcurator.redact import redact
from memcurator.sharing import team
from memcurator.text import clean, count, shorten

RULES_SHOWN = 5
TEXT_SHOWN = 160
LONG = 1000  # commits or entries: from this many, a check shows its progress

dismiss_option = click.option(
    "--dismiss",
    "dismissed",
    metavar="ID",
    multiple=True,
    help="Hide this finding until its rule changes.",
)


@command
@strict_option
@dismiss_option
def check(strict: bool, dismissed: tuple[str, ...], as_json: bool) -> None:
    """Find entries that repeat, conflict, went stale or did not work.

    It changes no entry. With --json, each finding's `fix` is a list of changes for `apply`.

    $ memcurator check --strict
    """
    curator = open_curator()
    with progress_bar("Checking", least=LONG) as progress:
        findings = curator.health().check(progress=progress, warn=remark)
    findings = dismiss(curator, findings, dismissed, for_team=False)
    changes = len(team.proposals(curator.places()))

    if as_json:
        print_json({"findings": list(map(finding_json, findings)), "incoming": changes})
    elif findings:
        say("\n\n".join(described(each, each.kind) for each in findings))
        remark(f"\n{tally(each.kind for each in findings)} To fix them, run `memcurator`.")
    else:
        remark(f"Nothing to fix in {count(len(curator.entries()), 'entry')}.")
    if changes:
        remark(f"{count(changes, 'change')} from your team can be reviewed in the inbox.")
    if strict and findings:
        click.get_current_context().exit(1)


def dismiss(
    curator: Curator, findings: list[Finding], ids: Iterable[str], *, for_team: bool
) -> list[Finding]:
    """Returns those that are left."""
    left = {finding.id: finding for finding in findings}
    for id in {completed(each, left, "finding") for each in ids}:
        curator.batch(curator.health().dismiss(left.pop(id), for_team=for_team), "cli").write()
        remark(f"Dismissed {id}.")
    return list(left.values()) if ids else findings


def finding_json(finding: Finding) -> dict[str, object]:
    fields = picked(finding, "id", "kind", "ids", "remedy", "fix")
    places = [clean(os.path.expanduser(place)) for place in finding.places]
    return fields | {"places": places, "reason": clean(finding.reason)}


def tally(kinds: Iterable[str]) -> str:
    counted = Counter(kinds)
    each = ", ".join(f"{number:,} {kind}" for kind, number in counted.items())
    return f"{count(counted.total(), 'finding')}: {each}."


def described(finding: Finding, title: str) -> str:
    rules = () if finding.kind == "oversize" else finding.rules
    lines = [f"{title}: {finding.reason}"]
    for rule in rules[:RULES_SHOWN]:
        where = f"{rule.place}  {rule.entry.topic}" if rule.entry else rule.place
        lines.append(f"{where}  {shorten(redact(rule.text), TEXT_SHOWN)}")
    if len(rules) > RULES_SHOWN:
        lines.append(f"and {len(rules) - RULES_SHOWN:,} more")
    lines.append(f"Fix: {finding.remedy} (or --dismiss {finding.id[:8]})")
    return "\n  ".join(clean(line).replace("\n", " ") for line in lines)
