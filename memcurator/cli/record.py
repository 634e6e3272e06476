"""The command that shows how rules have fared."""

from typing import TYPE_CHECKING

import click

from memcurator.cli.common import json_option, open_curator, print_json, project_option, say

if TYPE_CHECKING:
    from memcurator.inbox.record.track import Track


@click.command()
@project_option
@json_option
def record(as_json: bool) -> None:
    """Show how each rule has fared in the sessions that a model has drafted."""
    tracks = sorted(open_curator().record().tracks, key=lambda track: track.sort_key)
    if as_json:
        print_json(list(map(_track_json, tracks)))
        return
    for track in tracks:
        say(f"{track.strip}  {track.rule.place}  {track.rule.text}")


def _track_json(track: "Track") -> dict[str, object]:
    uses = [
        {
            "session_id": use.report.evidence.session.partition(":")[2],
            "outcome": use.report.outcome,
            "turn": use.report.evidence.turn,
            "quote": use.report.evidence.quote,
            "how": use.report.how,
            "at": use.reading.session.started,
            "trigger": use.trigger or None,
            "told": use.told or None,
        }
        for use in track.uses
    ]
    rule = {"place": track.rule.place, "text": track.rule.text}
    return rule | {"standing": track.standing, "looked": len(track.looked), "uses": uses}
