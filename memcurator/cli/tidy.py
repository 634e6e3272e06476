"""`memcurator tidy`."""

from memcurator.cli.common import command, open_curator, print_json, remark, say
from memcurator.cli.models import run_task
from memcurator.cli.options import dry_run_option, llm_option
from memcurator.config import Provider
from memcurator.health.tidy.proposals import GROUPS, ORIGIN, withdraw_lapsed
from memcurator.model.proposal import Proposal
from memcurator.text import count


@command
@llm_option
@dry_run_option
def tidy(llm: Provider | None, dry_run: bool, as_json: bool) -> None:
    """Have a model propose merges, replacements, shorter wordings and topics. No entry changes.

    Entries are also held against the rule files. The proposals wait in the app's Inbox. With
    --json, each one's `changes` suit `apply`.

    $ memcurator tidy --llm claude-code
    """
    curator = open_curator(llm=llm)
    task, kinds = curator.tidying(), {group: kind for kind, group in GROUPS.items()}

    def show(_: object) -> None:
        withdraw_lapsed(queue := task.queue, task.rules)
        waiting = [
            it for it in queue.kept(ORIGIN) if queue.touched.get(it.id, it).choice != "rejected"
        ]
        if as_json:
            print_json({"proposals": [_as_json(each, kinds[each.group]) for each in waiting]})
        elif waiting:
            say("\n\n".join(_described(each, kinds[each.group]) for each in waiting))
        if task.ignored:
            remark(f"Ignored {count(task.ignored, 'suggestion')} that tidying may not make.")
        review = " To review them, run `memcurator`." if waiting else ""
        remark(f"{count(len(waiting), 'proposal')}; no entry was changed.{review}")

    run_task(curator, task, llm, dry_run, as_json, field="proposals", show=show)


def _as_json(proposal: Proposal, kind: str) -> dict[str, object]:
    return {
        "kind": kind,
        "reason": proposal.reason,
        "ids": list(proposal.revisions),
        "places": proposal.places,
        "changes": () if proposal.must_choose else proposal.changes,
    }


def _described(proposal: Proposal, kind: str) -> str:
    texts = [proposal.text, *(each.quote for each in proposal.evidence)]
    lines = [f"{place}  {text}" for place, text in zip(proposal.places, texts, strict=False)]
    if not proposal.must_choose:
        wordings = (getattr(change, "text", None) for change in proposal.changes)
        lines.append(f"-> {next(filter(None, wordings), proposal.options[0].label)}")
    return "\n  ".join([f"{kind}: {proposal.reason}", *lines])
