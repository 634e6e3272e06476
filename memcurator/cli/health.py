"""`memcurator check`, and how it and `audit` show findings."""

import os
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import click

from memcurator.cli.common import json_option, open_curator, print_json, project_option, remark, say
from memcurator.model.health import Finding
from memcurator.model.ids import completed
from memcurator.model.progress import Progress
from memcurator.redact import redact
from memcurator.text import clean, count, shorten

if TYPE_CHECKING:
    from memcurator.curator import Curator

RULES_SHOWN = 5
TEXT_SHOWN = 160

dismiss_option = click.option(
    "--dismiss",
    "dismissed",
    metavar="ID",
    multiple=True,
    help="Hide this finding until its rule changes.",
)


@click.command()
@click.option("--strict", is_flag=True, help="Exit with 1 if anything is found.")
@dismiss_option
@project_option
@json_option
def check(strict: bool, dismissed: tuple[str, ...], as_json: bool) -> None:
    """Find entries that repeat, conflict, went stale or did not work.

    It changes no entry. With --json, each finding's `fix` is a list of changes for `apply`.

    \b
    Example:
      memcurator check --strict
    """
    from memcurator.sharing import team

    curator = open_curator()
    with checking() as progress:
        findings = curator.health().check(progress=progress, warn=remark)
    findings = dismiss(curator, findings, dismissed, for_team=False)
    changes = len(team.proposals(curator.places()))

    if as_json:
        print_json({"findings": list(map(finding_json, findings)), "incoming": changes})
    elif findings:
        say("\n\n".join(map(_described, findings)))
        remark(f"\n{tally(each.kind for each in findings)} To fix them, run `memcurator`.")
    else:
        remark(f"Nothing to fix in {count(len(curator.entries()), 'entry')}.")
    if changes:
        remark(f"{count(changes, 'change')} from your team can be reviewed in the inbox.")
    if strict and findings:
        click.get_current_context().exit(1)


@contextmanager
def checking() -> Iterator[Progress]:
    """A long history is read once, and then takes a while."""

    def draw(done: int, total: int) -> None:
        if done and sys.stderr.isatty():
            click.echo(f"\r\x1b[KChecking: {done:,} of {total:,}\r", nl=False, err=True)

    try:
        yield draw
    finally:
        click.echo("\x1b[K" * sys.stderr.isatty(), nl=False, err=True)


def dismiss(
    curator: "Curator", findings: list[Finding], ids: Iterable[str], *, for_team: bool
) -> list[Finding]:
    """Returns those that are left."""
    left = {finding.id: finding for finding in findings}
    for id in {completed(each, left, "finding") for each in ids}:
        curator.batch(curator.health().dismiss(left.pop(id), for_team=for_team), "cli").write()
        remark(f"Dismissed {id}.")
    return list(left.values()) if ids else findings


def finding_json(finding: Finding) -> dict[str, object]:
    fields = {name: getattr(finding, name) for name in ("id", "kind", "ids", "remedy", "fix")}
    places = [clean(os.path.expanduser(place)) for place in finding.places]
    return fields | {"places": places, "reason": clean(finding.reason)}


def how_to_mend(finding: Finding) -> str:
    return f"Fix: {finding.remedy} (or --dismiss {finding.id[:8]})"


def tally(kinds: Iterable[str]) -> str:
    counted = Counter(kinds)
    each = ", ".join(f"{number:,} {kind}" for kind, number in counted.items())
    return f"{count(counted.total(), 'finding')}: {each}."


def _described(finding: Finding) -> str:
    rules = () if finding.kind == "oversize" else finding.rules
    lines = [
        "  ".join(
            [
                it.place,
                *([it.entry.topic] if it.entry else []),
                shorten(redact(it.text), TEXT_SHOWN),
            ]
        )
        for it in rules[:RULES_SHOWN]
    ]
    if len(rules) > RULES_SHOWN:
        lines.append(f"and {len(rules) - RULES_SHOWN:,} more")
    return "\n  ".join([f"{finding.kind}: {finding.reason}", *lines, how_to_mend(finding)])
