"""`doctor`: where everything is, and what is wrong."""

import click

from memcurator.cli.common import json_option, open_curator, print_json, project_option, say
from memcurator.errors import Blocked


@click.command()
@project_option
@json_option
def doctor(as_json: bool) -> None:
    """Show paths, settings, stores, readers and hooks.

    Exits 3 if a store is BLOCKED, after naming the way to restore it.

    \b
    Example:
      memcurator doctor
    """
    from memcurator.agents.doctor import examine, reader_facts
    from memcurator.sharing.team import proposals

    def team() -> str:
        waiting = proposals(curator.places())
        faults = [each.reason for each in waiting if not each.options]
        return (
            "; ".join([f"{len(waiting):,} to review in the inbox", *faults]) if waiting else "none"
        )

    curator = open_curator()
    inbox, project = curator.inbox(), curator.project
    named = f"{project.name} ({project.id}) at {curator.checkout.root}"
    readers = reader_facts(inbox.places(), inbox.failures())
    report, sound = examine(curator.store, curator.settings, named, readers, team)
    if as_json:
        print_json(report)
    else:
        for section, facts in report.items():
            width = max(map(len, facts))
            say(section.title())
            say("".join(f"  {name:<{width}}  {value}\n" for name, value in facts.items()))
    if not sound:
        raise Blocked("a store cannot be used; the report names the way to mend it")
