"""When entries arrive: `backtest` for what would have happened, and `why` for what did."""

import click
import msgspec

from memcurator import clock, told
from memcurator.cli.common import command, open_curator, print_json, refreshed, remark, say
from memcurator.cli.views import entry_named
from memcurator.model.ids import completed
from memcurator.text import shorten
from memcurator.triggers.wording import parse_when, sentence


@command
@click.argument("entry_id", metavar="[ID]", required=False)
@click.option("--when", metavar="TRIGGERS", help="Try these triggers instead of the entry's own.")
def backtest(entry_id: str | None, when: str | None, as_json: bool) -> None:
    """Show where an entry's triggers would have fired in past sessions.

    It calls no model. --when takes JSON or the one-line form of `add`, and needs no ID.

    $ memcurator backtest 3f9a
    $ memcurator backtest --when '[{"runs": "git push*", "on_branch": "main", "stop": true}]'
    """
    if entry_id is None and when is None:
        raise click.UsageError("name an entry, or give --when")
    curator = open_curator()
    own = entry_named(curator.store, entry_id).when if entry_id else ()
    triggers = own if when is None else parse_when(when)
    if not triggers:
        remark("There is no trigger to test. Give --when, or run `memcurator triggers`.")
    refreshed(curator.inbox())
    result = curator.backtest().run(triggers)
    if as_json:
        print_json(msgspec.structs.asdict(result) | {"fires_in_most": result.fires_in_most})
    elif triggers:
        say("\n".join([*(f"It {sentence(each)}." for each in triggers), f"{result}."]))
        for it in result.fired:
            did = "stop" if it.stop else "remind"
            say(f"  {it.day:10}  {it.session_id[:8]}  turn {it.turn:<4}  {did:6}  {it.excerpt}")


@command
@click.argument("session", required=False)
def why(session: str | None, as_json: bool) -> None:
    """Show what a session was told, and why. The default is the latest.

    SESSION is the agent's id for it, or the start of that.

    $ memcurator why
    """
    curator = open_curator()
    here = curator.project.id, told.unknown_at(curator.checkout)
    known = list(dict.fromkeys(told.sessions_told(curator.home, *here)))
    chosen = (
        known[:1]
        if session in (None, "last")
        else [completed(session, known, "session in which a hook ran")]
    )
    entries = curator.store.read().entries
    tellings = [it for id in chosen for it in told.told_to(curator.home, id) if it.id in entries]
    if as_json:
        print_json([vars(it) | {"text": entries[it.id].text} for it in tellings])
        return
    if not tellings:
        remark("It was told nothing." if chosen else "No hook has run in this project yet.")
    heading = ""
    for it in tellings:
        if not heading:
            say(f"{it.agent} session {it.session_id}")
        if heading != (heading := f"{clock.minute(it.at)}  {it}"):
            say(heading)
        say(f"  {it.id}  {shorten(entries[it.id].text, 100)}")
