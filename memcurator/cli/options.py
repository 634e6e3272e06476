"""The options and arguments that several commands take."""

from pathlib import Path
from typing import get_args

import click

from memcurator.config import Provider


def _remember_folder(ctx: click.Context, _: click.Parameter, folder: Path | None) -> None:
    if folder:
        ctx.meta["project"] = folder


project_option = click.option(
    "--project",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    metavar="DIR",
    expose_value=False,
    callback=_remember_folder,
    help="Work on this folder's project instead of the current one's.",
)
all_option = click.option("--all", "everywhere", is_flag=True, help="Span all projects.")
yes_option = click.option("--yes", "-y", is_flag=True, help="Do not ask first.")
strict_option = click.option("--strict", is_flag=True, help="Exit with 1 if anything is found.")
session_option = click.option(
    "--session-id", default="", metavar="ID", help="One session of a file that holds many."
)
llm_option = click.option(
    "--llm", type=click.Choice(get_args(Provider)), help="Send the redacted requests to this model."
)
dry_run_option = click.option(
    "--dry-run", is_flag=True, help="Print the exact requests to the model, and send nothing."
)
