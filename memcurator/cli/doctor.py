"""`doctor`: where everything is, and what is wrong."""

from memcurator.agents.doctor import examine, reader_facts
from memcurator.cli.common import command, open_curator, print_json, say
from memcurator.errors import Blocked
from memcurator.sharing.team import proposals


@command
def doctor(as_json: bool) -> None:
    """Show paths, settings, stores, readers and hooks.

    Exits 3 if a store is BLOCKED, after naming the way to restore it.

    $ memcurator doctor
    """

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
