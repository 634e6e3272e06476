"""The commands that show how rules have fared, and have a model propose their triggers."""

import click

from memcurator.cli.common import command, open_curator, print_json, refreshed, remark, say
from memcurator.cli.models import run_task
from memcurator.cli.options import dry_run_option, llm_option
from memcurator.config import Provider
from memcurator.curator import Curator
from memcurator.errors import MemcuratorError
from memcurator.inbox.drafting import Drafting
from memcurator.inbox.record.track import LEGEND, Track, Use
from memcurator.inbox.triggering import Triggering
from memcurator.model.proposal import Proposal
from memcurator.text import count, shorten
from memcurator.triggers.wording import sentence


@command
@click.argument("place", default="")
@click.option("--strike", metavar="SESSION", help="Strike its report as wrong, or take that back.")
@click.option("--read", type=click.IntRange(1), metavar="N", help="Read N old sessions first.")
@llm_option
@dry_run_option
def record(
    place: str,
    strike: str | None,
    read: int | None,
    llm: Provider | None,
    dry_run: bool,
    as_json: bool,
) -> None:
    """Show how rules have fared in the sessions that a model has drafted.

    PLACE, an entry's id or FILE:LINE, shows one rule with its quotes.

    $ memcurator record CLAUDE.md:12
    """
    curator = open_curator(llm=llm)
    if read:
        task = Drafting(refreshed(curator.inbox()), limit=read, only_record=True)
        run_task(curator, task, llm, dry_run, as_json, field="uses", show=lambda drafts: None)
        if dry_run:
            return
    kept = curator.record()
    if strike:
        reported = kept.at(place).reported if place else []
        if len({it.reading.id for it in reported if _session_id(it).startswith(strike)}) != 1:
            raise MemcuratorError("--strike needs a PLACE, and one session that its record lists")
        for use in (it for it in reported if _session_id(it).startswith(strike)):
            kept.strike(use)
    tracks = [kept.at(place)] if place else sorted(kept.tracks, key=lambda it: it.sort_key)
    if as_json:
        print_json(list(map(_track_json, tracks)))
    elif place:
        say(f"{tracks[0].rule.text}\n{tracks[0].strip}  {tracks[0].summary}")
        for use in tracks[0].reported:
            say(f"\n{_session_id(use)[:8]}  {use}\n  {use.report.how}".rstrip())
            say(f'  turn {use.report.evidence.turn}: "{use.report.evidence.quote}"')
    elif kept.readings:
        say("".join(f"{home}: {said}.\n" for home, said in curator.overview(kept).items()))
        for it in filter(lambda track: track.looked, tracks):
            say(f"{it.strip:>13}  {it.rule.place}: {it.summary}")
            say(f"{'':15}{shorten(it.rule.text, 200)}")
        remark(f"\n{LEGEND}\nAdd a place for its quotes.")
    else:
        remark("The record is empty. `memcurator draft` fills it, and --read N adds old sessions.")


def _session_id(use: Use) -> str:
    return use.report.evidence.session.partition(":")[2]


def _track_json(track: Track) -> dict[str, object]:
    uses = [
        {"session_id": _session_id(use), "outcome": use.report.outcome, "how": use.report.how}
        | {"turn": use.report.evidence.turn, "quote": use.report.evidence.quote}
        | {"trigger": use.trigger or None, "told": use.told or None}
        for use in track.uses
    ]
    rule = {"place": track.rule.place, "text": track.rule.text, "standing": track.standing}
    return rule | {"strip": track.strip, "looked": len(track.looked), "uses": uses}


@command
@click.argument("places", metavar="[PLACE]...", nargs=-1)
@llm_option
@dry_run_option
def triggers(places: tuple[str, ...], llm: Provider | None, dry_run: bool, as_json: bool) -> None:
    """Have a model propose triggers for rules that have none. They wait for your review.

    $ memcurator triggers CLAUDE.md:12 --llm claude-code
    """
    curator = open_curator(llm=llm)
    inbox = refreshed(curator.inbox())

    def show(results: list[list[Proposal]]) -> None:
        _print_proposals(curator, [each for group in results for each in group], as_json)

    task = Triggering(inbox, places)
    run_task(curator, task, llm, dry_run, as_json, field="proposals", show=show)


def _print_proposals(curator: Curator, proposals: list[Proposal], as_json: bool) -> None:
    rows, backtest = [], curator.backtest()
    for it in proposals:
        tested = backtest.run(when := getattr(it.changes[0], "when", ()))
        place = it.places[0]
        rows.append(
            {"place": place, "reason": it.reason, "changes": it.changes, "backtest": tested}
        )
        if not as_json:
            moments = "".join(f"\n  It {sentence(each)}." for each in when)
            say(f"{place}  {it.text}{moments}\n  {tested}.")
    if as_json:
        print_json({"proposals": rows})
    remark(f"Triggers for {count(len(rows), 'rule')} wait in `memcurator`. None is stored yet.")
