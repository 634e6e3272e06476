"""`memcurator tidy`."""

from typing import TYPE_CHECKING, get_args

import click

from memcurator.cli.common import json_option, open_curator, print_json, project_option, remark, say
from memcurator.cli.models import RequestBar, dry_run_option, required_model
from memcurator.config import Provider
from memcurator.model.memory import Memory
from memcurator.text import count

if TYPE_CHECKING:
    from memcurator.health.tidy.proposal import Proposal


@click.command()
@click.option(
    "--llm",
    type=click.Choice(get_args(Provider)),
    help="Send the entries to this model. Default: the llm setting, or the app's choice.",
)
@dry_run_option
@project_option
@json_option
def tidy(llm: Provider | None, dry_run: bool, as_json: bool) -> None:
    """Have a model propose merges, replacements, shorter wordings and topics. No entry changes.

    Review the proposals on the app's Memory screen. With --json, each one's `changes` suit `apply`.

    \b
    Example:
      memcurator tidy --llm claude-code
    """
    import asyncio

    from memcurator.health.tidy.run import Tidying

    curator = open_curator(llm=llm)
    tidying = Tidying(curator.store, curator.settings, required_model(curator, dry_run))
    client = tidying.client
    if tidying.requests:
        remark(
            f"{client.label} {'would' if dry_run else 'will'} read {tidying.cost}. {client.notice}"
        )
    if dry_run:
        if as_json:
            print_json({"proposals": [], "requests": list(map(client.body, tidying.requests))})
        else:
            say(tidying.preview())
        remark("Nothing was sent.")
        return
    bar = RequestBar("Tidying")
    try:
        asyncio.run(tidying.run(bar.draw))
    finally:
        bar.clear()
    proposals = [each for each in tidying.waiting.load().proposals if each.choice != "rejected"]
    if as_json:
        print_json({"proposals": list(map(_as_json, proposals))})
    elif proposals:
        say("\n\n".join(_described(each, curator.store.read()) for each in proposals))
    if tidying.ignored:
        remark(f"Ignored {count(tidying.ignored, 'suggestion')} that tidying may not make.")
    review = " To review them, run `memcurator` and press 3, then C." if proposals else ""
    remark(f"{count(len(proposals), 'proposal')}; no entry was changed.{review}")


def _as_json(proposal: "Proposal") -> dict[str, object]:
    return {
        "kind": proposal.kind,
        "reason": proposal.reason,
        "ids": list(proposal.revisions),
        "changes": proposal.changes,
    }


def _described(proposal: "Proposal", memory: Memory) -> str:
    entries = (memory.entries[entry_id] for entry_id in proposal.revisions)
    lines = [f"{entry.id}  {entry.topic}  {entry.text}" for entry in entries]
    if proposal.outcome:
        lines.append(f"-> {proposal.outcome}")
    return "\n  ".join([f"{proposal.kind}: {proposal.reason}", *lines])
