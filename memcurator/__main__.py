"""The entry point. Hooks take a short cut, because an agent waits for them."""

import gc
import os
import sys


def main() -> None:
    arguments = sys.argv[1:]
    if arguments[:1] == ["hook"] and {"-h", "--help"}.isdisjoint(arguments):
        from memcurator.hooks import run

        run(arguments[1:])
        os._exit(0)  # all is flushed; tidying up takes time, and could fail on a closed pipe
    else:
        # Imports and decoding make many objects and no cycles; looking for some costs a fifth.
        gc.set_threshold(100_000)
        from memcurator import cli

        cli.main(prog_name="memcurator")


if __name__ == "__main__":
    main()
