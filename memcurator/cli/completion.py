"""Shell completion."""

import click
from click.shell_completion import shell_complete


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def completion(ctx: click.Context, shell: str) -> None:
    """Print the completion script for a shell.

    \b
    Example, for ~/.bashrc:
      eval "$(memcurator completion bash)"
    """
    command = ctx.find_root().command
    ctx.exit(shell_complete(command, {}, "memcurator", "_MEMCURATOR_COMPLETE", f"{shell}_source"))
