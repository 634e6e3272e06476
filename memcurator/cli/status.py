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

    It counts lessons, sessions that are not drafted, your team's changes, findings, and the rules
    that are outdated or due for `verify`.

    \b
    Example:
      git pull && memcurator status
    """
    from memcurator.inbox.inbox import Tally
    from memcurator.sharing import team

    curator = open_curator()
    inbox = curator.inbox()
    with progress_bar() as progress:
        inbox.refresh(progress)
        health = curator.health().counts(progress, remark)
    tally, incoming = Tally.of(inbox.rows()), len(team.proposals(curator.places()))
    if as_json:
        print_json(
            msgspec.to_builtins(tally) | {"incoming": incoming} | msgspec.to_builtins(health)
        )
        return
    counts = [
        (incoming, "change", "from your team"),
        (len(curator.queue.kept()), "proposal", "to decide"),
        (health.outdated, "rule", "out of date"),
        (health.findings, "finding", "in memory"),
        (health.in_rule_files, "finding", "in rule files"),
        (health.due, "rule", "due for `verify`"),
    ]
    parts = [
        str(tally),
        *(f"{count(number, noun)} {what}" for number, noun, what in counts if number),
    ]
    where = "All projects" if inbox.everywhere else curator.project.name
    say(f"{where}: {'; '.join(filter(None, parts)) or 'nothing waits'}.")
