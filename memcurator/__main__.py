"""The entry point. Hooks take a short cut, because an agent waits for them."""

import gc
import os
import sys


def main() -> None:
    arguments = sys.argv[1:]
    if arguments[:1] == ["hook"] and {"-h", "--help"}.isdisjoint(arguments):
        from memcurator.agents.hooks import run

        run(arguments[1:])
        os._exit(0)  # all is flushed; tidying up takes time, and could fail on a closed pipe
    else:
        # Imports and decoding make many objects and no cycles; looking for some costs a fifth.
        gc.set_threshold(100_000)
        from memcurator import cli

        try:
            cli.main(prog_name="memcurator")
        finally:
            _drop_unwritable_output()


def _drop_unwritable_output() -> None:
    """The failure has been told. Python would try again as it exits, and change the exit code."""
    try:
        if sys.stdout:
            sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


if __name__ == "__main__":
    main()
