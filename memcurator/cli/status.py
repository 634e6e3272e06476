"""The command that says in one line what waits."""

import click
import msgspec

from memcurator.cli.common import json_option, open_curator, print_json, project_option, remark, say
from memcurator.cli.sessions import progress_bar
from memcurator.text import count


@click.command()
@project_option
@json_option
def status(as_json: bool) -> None:
    """Say in one line what waits for you. No model is asked.

    It counts unreviewed sessions and their lessons, your team's changes to exported files, and the
    findings of `check`.

    \b
    Example:
      git pull && memcurator status
    """
    from memcurator.inbox.inbox import Tally, lessons_and_leads
    from memcurator.sharing import team

    curator = open_curator()
    inbox = curator.inbox()
    with progress_bar() as progress:
        inbox.refresh(progress)
    tally = Tally.of(inbox.rows())
    changes = len(team.proposals(curator.places()))
    findings = len(curator.health().check(warn=remark)) if curator.entries() else 0
    if as_json:
        print_json(msgspec.structs.asdict(tally) | {"incoming": changes, "findings": findings})
        return
    parts = []
    if changes:
        parts.append(f"{count(changes, 'change')} from your team")
    if tally.sessions:
        undrafted = f"{tally.undrafted} not drafted by a model" if tally.undrafted else ""
        within = ", ".join(filter(None, [lessons_and_leads(tally), undrafted])) or "no lesson"
        parts.append(f"{count(tally.sessions, 'session')} to review ({within})")
    if findings:
        parts.append(f"{count(findings, 'finding')} in memory")
    where = "All projects" if inbox.everywhere else curator.project.name
    say(f"{where}: {'; '.join(parts) or 'nothing waits'}.")
