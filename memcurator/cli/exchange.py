"""`export` and `import`: agents' own memory files, out and in."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, get_args

import click

from memcurator.cli.common import (
    json_option,
    open_curator,
    print_json,
    project_option,
    remark,
    say,
)
from memcurator.config import Target
from memcurator.errors import MemcuratorError
from memcurator.text import count

if TYPE_CHECKING:
    from memcurator.curator import Curator
    from memcurator.model.draft import Candidate, Draft
    from memcurator.rulefiles.omissions import Omission


@click.command()
@click.option("--to", "target", required=True, type=click.Choice(get_args(Target)))
@click.option(
    "-o",
    "--output",
    type=click.Path(path_type=Path),
    help="Write here instead: a folder for serena and markdown, else a file.",
)
@click.option("--global", "everywhere", is_flag=True, help="Include your global entries.")
@click.option("--quotes", is_flag=True, help="Include each entry's evidence quote.")
@click.option("--force", is_flag=True, help="Discard changes that were made in the files.")
@project_option
@json_option
def export(
    target: str, output: Path | None, everywhere: bool, quotes: bool, force: bool, as_json: bool
) -> None:
    """Write approved entries to an agent's own files, or print a backup.

    Only a marked block is written, and never over a change that waits to be imported.

    \b
    Example:
      memcurator export --to agents-md
      memcurator export --to json > backup.json
    """
    from memcurator.sharing import backups
    from memcurator.sharing.exporting import export as export_to
    from memcurator.sharing.places import shown

    curator = open_curator()
    if target == "json" and output in (None, Path("-")):
        click.echo(backups.backup_bytes(curator.store), nl=False)
        return
    done = export_to(
        curator.places(), target, output, everywhere=everywhere, quotes=quotes, force=force
    )
    place, entries = shown(Path(done.path)), count(done.entries, "entry")
    if as_json:
        print_json(done)
    elif done.changed:
        say(f"Exported {entries} to {place}; {count(len(done.changed), 'file')} changed.")
    else:
        say(f"{place} is up to date, with {entries}.")
    for warning in done.warnings:
        remark(f"Warning: {warning}")


@click.command("import")
@click.argument("paths", nargs=-1, type=click.Path(path_type=Path))
@click.option("--approve", is_flag=True, help="Store it all, except what needs you to choose.")
@click.option("--left-out", "list_left_out", is_flag=True, help="List what is taken for no rule.")
@project_option
@json_option
def import_files(
    paths: tuple[Path, ...], approve: bool, list_left_out: bool, as_json: bool
) -> None:
    """Review the rules and memories in files or folders, or restore a backup.

    With no path, it reads the project's files for agents. In exported files it finds what a
    teammate has added, edited or deleted.

    \b
    Example:
      memcurator import CLAUDE.md .cursor/rules
      memcurator import docs/memory --approve
    """
    from memcurator.rulefiles.omissions import tally
    from memcurator.sharing.importing import import_draft, importable

    curator = open_curator()
    chosen = [_existing(path, curator) for path in paths] or importable(curator.places())
    if approve and list_left_out:
        raise click.UsageError("--left-out only lists, so it cannot go with --approve")
    if approve:
        _approve(curator, chosen, as_json)
        return
    left_out: list[Omission] = []
    draft = import_draft(curator.places(), chosen, left_out)
    if list_left_out and not as_json:
        for each in left_out:
            say(f"{each.place}  {each.kind}  {each.text}")
        remark(f"Left out {tally(left_out) or 'nothing'}.")
    elif draft.candidates and not as_json and sys.stdin.isatty() and sys.stdout.isatty():
        from memcurator.cli.app import open_app

        open_app(curator, draft=draft)
    else:
        _list(draft, left_out, as_json)


def _existing(path: Path, curator: "Curator") -> Path:
    """With --project, a path may also be given from that project's root."""
    for found in (path, curator.checkout.root / path):
        if found.exists():
            return found
    raise MemcuratorError(f"cannot import {path}: there is no such file or folder")


def _list(draft: "Draft", left_out: "list[Omission]", as_json: bool) -> None:
    if as_json:
        print_json(_draft_json(draft, left_out))
    else:
        for candidate in draft.candidates:
            say(_row(candidate))
    for warning in draft.warnings:
        remark(warning)
    if draft.candidates:
        found = count(len(draft.candidates), "candidate")
        remark(f"{found}; nothing was stored. Review in a terminal, or add --approve.")
    else:
        remark("Nothing new to import.")


def _approve(curator: "Curator", paths: list[Path], as_json: bool) -> None:
    from collections import Counter

    from memcurator.model.history import EntryDelta
    from memcurator.review.importing import approve_import

    left_out: list[Omission] = []
    writes, left = approve_import(curator.places(), paths, left_out)
    change_sets = [written.change_set for written in writes if written.change_set]
    deltas = [delta for change_set in change_sets for delta in change_set.deltas]
    verbs = Counter(each.verb if isinstance(each, EntryDelta) else "other" for each in deltas)
    if as_json:
        ids = [change_set.id for change_set in change_sets]
        print_json({"change_sets": ids, "changes": dict(verbs), **_draft_json(left, left_out)})
    elif verbs:
        say(f"Imported: {', '.join(f'{number:,} {verb}' for verb, number in verbs.items())}.")
    elif not left.candidates:
        say("Nothing new to import.")
    for note in (*left.warnings, *(note for written in writes for note in written.notes)):
        remark(note)
    for candidate in left.candidates:
        remark(_row(candidate))
    if left.candidates:
        raise MemcuratorError(
            f"{count(len(left.candidates), 'change')} left for you to decide: "
            "run the same import in a terminal, without --approve"
        )


def _row(candidate: "Candidate") -> str:
    why = f"\n    {candidate.why}" if candidate.change else ""
    return f"{candidate.evidence[0].ref}  {candidate.topic}  {candidate.text}{why}"


def _draft_json(draft: "Draft", left_out: "list[Omission]") -> dict[str, object]:
    candidates = [
        {
            "text": candidate.text,
            "category": candidate.category,
            "topic": candidate.topic,
            "why": candidate.why,
            "evidence": [{"ref": each.ref, "quote": each.quote} for each in candidate.evidence],
            "change": candidate.change,
        }
        for candidate in draft.candidates
    ]
    omissions = [each._asdict() for each in left_out]
    return {"candidates": candidates, "warnings": draft.warnings, "left_out": omissions}
