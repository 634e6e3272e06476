"""What the commands that ask a model share: their options, the choice of model, and progress."""

import sys
from typing import TYPE_CHECKING, get_args

import click

from memcurator.config import Provider
from memcurator.errors import MemcuratorError

if TYPE_CHECKING:
    from memcurator.curator import Curator

BAR_WIDTH = 30

llm_option = click.option(
    "--llm",
    type=click.Choice(get_args(Provider)),
    help="Send a redacted digest to this model. Default: the llm setting, else none.",
)
dry_run_option = click.option(
    "--dry-run", is_flag=True, help="Print the exact request to the model, and send nothing."
)


def required_model(curator: "Curator", dry_run: bool) -> Provider:
    consent = curator.consent()
    if consent.chosen != "none":
        return consent.chosen
    offered = consent.offered()
    if dry_run:
        return offered[0] if offered else "gemini"
    if offered:
        raise MemcuratorError(f"no model is chosen; pass --llm {' or --llm '.join(offered)}")
    raise MemcuratorError(
        "no model is chosen; install Claude Code, Codex or Gemini CLI, or set GEMINI_API_KEY, "
        "and name it with --llm"
    )


class RequestBar:
    """Requests answered so far, on a terminal's stderr."""

    def __init__(self, label: str) -> None:
        self._label, self._is_shown = label, sys.stderr.isatty()

    def draw(self, done: int, total: int) -> None:
        if self._is_shown and total:
            filled = "#" * (done * BAR_WIDTH // total)
            line = f"{self._label} [{filled:{BAR_WIDTH}}] {done} of {total}; Ctrl-C stops"
            click.echo(f"\r{line}", nl=False, err=True)

    def clear(self) -> None:
        if self._is_shown:
            click.echo("\r\x1b[K", nl=False, err=True)
