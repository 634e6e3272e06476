"""`memcurator check`."""

from collections import Counter
from collections.abc import Mapping

import click

from memcurator.cli.common import (
    json_option,
    open_curator,
    print_json,
    project_option,
    remark,
    say,
)
from memcurator.errors import MemcuratorError
from memcurator.model.health import Finding
from memcurator.model.memory import Entry
from memcurator.text import count, shorten

ENTRIES_SHOWN = 5
TEXT_SHOWN = 160


@click.command()
@click.option("--strict", is_flag=True, help="Exit with 1 if anything is found.")
@project_option
@json_option
def check(strict: bool, as_json: bool) -> None:
    """Find entries that repeat, conflict, went stale or did not work.

    It changes no entry. With --json, each finding's `fix` is a list of changes for `apply`.

    \b
    Example:
      memcurator check --strict
    """
    from memcurator.sharing import team

    curator = open_curator()
    memory = curator.store.read()
    if memory.entries:
        try:
            curator.inbox().refresh()
        except MemcuratorError as error:
            remark(f"New sessions were not searched for repeated corrections: {error}")
    findings = curator.health().check(memory, warn=remark)
    changes = len(team.proposals(curator.places()))

    if as_json:
        print_json({"findings": findings, "incoming": changes})
    elif findings:
        say("\n\n".join(_described(finding, memory.entries) for finding in findings))
        kinds = Counter(finding.kind for finding in findings)
        tally = ", ".join(f"{number:,} {kind}" for kind, number in kinds.items())
        remark(
            f"\n{count(len(findings), 'finding')}: {tally}. Fix them on the app's Memory screen."
        )
    else:
        remark(f"Nothing to fix in {count(len(memory.live), 'entry')}.")
    if changes:
        remark(f"{count(changes, 'change')} from your team can be reviewed in the inbox.")
    if strict and findings:
        click.get_current_context().exit(1)


def _described(finding: Finding, entries: Mapping[str, Entry]) -> str:
    from memcurator.redact import redact

    ids = () if finding.kind == "oversize" else finding.ids
    lines = [
        f"{entry.id}  {entry.topic}  {shorten(redact(entry.text), TEXT_SHOWN)}"
        for entry in (entries[key] for key in ids[:ENTRIES_SHOWN])
    ]
    if len(ids) > ENTRIES_SHOWN:
        lines.append(f"and {len(ids) - ENTRIES_SHOWN:,} more")
    return "\n  ".join([f"{finding.kind}: {finding.reason}", *lines, f"Fix: {finding.remedy}"])
