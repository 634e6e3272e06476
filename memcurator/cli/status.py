"""The command that says in one line what waits."""

from msgspec import to_builtins

from memcurator.cli.common import (
    command,
    open_curator,
    picked,
    print_json,
    progress_bar,
    refreshed,
    remark,
    say,
)
from memcurator.inbox.inbox import Tally
from memcurator.sharing import team
from memcurator.text import count


@command
def status(as_json: bool) -> None:
    """Say in one line what waits for you. No model is asked.

    It counts lessons, sessions that are not drafted, your team's changes, findings, and the rules
    that are outdated or due for `verify`.

    $ git pull && memcurator status
    """
    curator = open_curator()
    inbox = refreshed(curator.inbox())
    with progress_bar() as progress:
        health = curator.health().counts(progress, remark)
    tally, incoming = Tally.of(inbox.rows()), len(team.proposals(curator.places()))
    if as_json:
        found = picked(health, "findings", "in_rule_files", "outdated", "due")
        print_json(to_builtins(tally) | {"incoming": incoming} | found)
        return
    counts = [
        (incoming, "change", "from your team"),
        (len(curator.queue.kept()), "proposal", "to decide"),
        (health.outdated, "rule", "out of date"),
        (health.findings, "finding", "in memory"),
        (health.in_rule_files, "finding", "in rule files"),
        (health.due, "rule", "due for `verify`"),
    ]
    parts = [str(tally), *(f"{count(n, noun)} {what}" for n, noun, what in counts if n)]
    where = "All projects" if inbox.everywhere else curator.project.name
    say(f"{where}: {'; '.join(filter(None, parts)) or 'nothing waits'}.")
