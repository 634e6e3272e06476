"""`export` and `import`: agents' own memory files, out and in."""

import sys
from collections import Counter
from pathlib import Path
from typing import get_args

import click

from memcurator.cli.common import command, open_curator, picked, print_json, remark, say
from memcurator.config import Target
from memcurator.curator import Curator
from memcurator.errors import MemcuratorError
from memcurator.model.changes import Add, Reject
from memcurator.model.proposal import Proposal
from memcurator.review.effects import effects, tally
from memcurator.rulefiles import omissions
from memcurator.sharing import backups, recommending
from memcurator.sharing.exporting import export as export_to
from memcurator.sharing.importing import approve_import, importable, read_import
from memcurator.sharing.places import shown
from memcurator.sharing.rule_import import RuleImport
from memcurator.text import count


@command
@click.option(
    "--to",
    "target",
    type=click.Choice(get_args(Target)),
    help="By default, the target that this project's agents load.",
)
@click.option(
    "-o",
    "--output",
    type=click.Path(path_type=Path),
    help="Write here instead: a folder for serena and markdown, else a file.",
)
@click.option("--global", "everywhere", is_flag=True, help="Include your global entries.")
@click.option("--quotes", is_flag=True, help="Include each entry's evidence quote.")
@click.option("--force", is_flag=True, help="Discard changes that were made in the files.")
def export(
    target: str | None,
    output: Path | None,
    everywhere: bool,
    quotes: bool,
    force: bool,
    as_json: bool,
) -> None:
    """Write approved entries to an agent's own files, or print a backup.

    Only a marked block is written, and never over a change that waits to be imported.

    $ memcurator export
    $ memcurator export --to json > backup.json
    """
    curator = open_curator()
    if target == "json" and output in (None, Path("-")):
        click.echo(backups.backup_bytes(curator.store), nl=False)
        return
    places = curator.places()
    chosen = target or recommending.recommended(places)
    advice = [] if target or output else recommending.advice(places, chosen)
    if target == "markdown" and not places.destination_for(target, output).is_in_use:
        usual = recommending.recommended(places)
        advice.append(f"No agent loads these files by itself. For that, export --to {usual}.")
    done = export_to(places, chosen, output, everywhere=everywhere, quotes=quotes, force=force)
    place, entries = shown(Path(done.path)), count(done.entries, "entry")
    if as_json:
        print_json(done)
    elif done.changed:
        say(f"Exported {entries} to {place}; {count(len(done.changed), 'file')} changed.")
    else:
        say(f"{place} is up to date, with {entries}.")
    remark(*(f"Warning: {warning}" for warning in done.warnings))
    if done.changed and done.with_triggers:
        advice.append(
            "For the triggers to fire too, a teammate runs `memcurator import --team` and "
            "`memcurator setup`, and approves each stop."
        )
    remark(*advice)


@command
@click.argument("paths", nargs=-1, type=click.Path(path_type=Path))
@click.option("--approve", is_flag=True, help="Store it all, except what needs you to choose.")
@click.option("--team", "team_only", is_flag=True, help="Only the changes in exported memory.")
@click.option("--left-out", "list_left_out", is_flag=True, help="List what is taken for no rule.")
def import_command(
    paths: tuple[Path, ...], approve: bool, team_only: bool, list_left_out: bool, as_json: bool
) -> None:
    """Review the rules and memories in files or folders, or restore a backup.

    With no path, it reads the project's files for agents. In exported files it finds what a
    teammate has added, edited or deleted.

    $ memcurator import CLAUDE.md .cursor/rules
    $ memcurator import --team --approve
    """
    if approve and list_left_out:
        raise click.UsageError("--left-out only lists, so it cannot go with --approve")
    curator = open_curator()
    chosen = [_existing(path, curator) for path in paths] or importable(curator.places())
    if approve:
        _approve(curator, chosen, team_only, as_json)
        return
    found = read_import(curator.places(), chosen, team_only=team_only)
    if list_left_out and not as_json:
        for each in found.left_out:
            say(f"{each.place}  {each.kind}  {each.text}")
        remark(f"Left out {omissions.tally(found.left_out) or 'nothing'}.")
    elif found.proposals and not as_json and sys.stdin.isatty() and sys.stdout.isatty():
        from memcurator.cli.app import run_app

        remark(*found.warnings)
        run_app(curator, opened=curator.review(curator.import_pile(found.proposals)))
    else:
        _list(found, as_json)


def _existing(path: Path, curator: Curator) -> Path:
    """With --project, a path may also be given from that project's root."""
    for found in (path, curator.checkout.root / path):
        if found.exists():
            return found
    raise MemcuratorError(f"cannot import {path}: there is no such file or folder")


def _list(found: RuleImport, as_json: bool) -> None:
    if as_json:
        print_json(_import_json(found))
    elif found.proposals:
        say("\n".join(map(_row, found.proposals)))
    remark(*found.warnings)
    if found.proposals:
        number = count(len(found.proposals), "candidate")
        remark(f"{number}; nothing was stored. Review in a terminal, or add --approve.")
    else:
        remark("Nothing new to import.")


def _approve(curator: Curator, paths: list[Path], team_only: bool, as_json: bool) -> None:
    writes, left = approve_import(curator.places(), paths, team_only=team_only)
    change_sets = [written.change_set for written in writes if written.change_set]
    deltas = [delta for change_set in change_sets for delta in change_set.deltas]
    if as_json:
        ids = [change_set.id for change_set in change_sets]
        verbs = Counter(it.verb if it.kind == "entry" else "other" for it in effects(deltas))
        print_json({"change_sets": ids, "changes": dict(verbs), **_import_json(left)})
    elif deltas:
        say(f"Imported: {tally(deltas)}.")
    elif not left.proposals:
        say("Nothing new to import.")
    remark(*[*left.warnings, *(note for written in writes for note in written.notes)])
    if left.proposals:
        remark(*map(_row, left.proposals))
        raise MemcuratorError(
            f"{count(len(left.proposals), 'change')} left for you to decide: "
            "run the same import in a terminal, without --approve"
        )


def _row(proposal: Proposal) -> str:
    fields = _candidate_json(proposal)
    why = f"\n    {fields['why']}" if proposal.kind == "change" else ""
    return f"{proposal.evidence[0].ref}  {fields['topic']}  {proposal.text}{why}"


def _import_json(found: RuleImport) -> dict[str, object]:
    return {
        "candidates": list(map(_candidate_json, found.proposals)),
        "warnings": found.warnings,
        "left_out": [each._asdict() for each in found.left_out],
    }


def _candidate_json(proposal: Proposal) -> dict[str, object]:
    filed = next(
        it for it in (*proposal.changes, *proposal.rejecting) if isinstance(it, Add | Reject)
    )
    return {
        "text": proposal.text,
        "category": filed.category,
        "topic": filed.topic,
        "why": " ".join([proposal.reason, *(caution.text for caution in proposal.cautions)]),
        "evidence": [picked(each, "ref", "quote") for each in proposal.evidence],
        "change": proposal.changes[0],
    }
