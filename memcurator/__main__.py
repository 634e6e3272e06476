"""The entry point. Hooks take a short cut, because an agent waits for them."""

import gc
import os
import sys


def main() -> None:
    arguments = sys.argv[1:]
    if arguments[:1] == ["hook"] and {"-h", "--help"}.isdisjoint(arguments):
        gc.disable()  # the process is gone before it could need the memory
        _skip_slow_imports()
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
            gc.freeze()  # or Python looks through all of them once more as it exits


def _skip_slow_imports() -> None:
    """Two detours that later Pythons have dropped. They are a sixth of a hook's time."""
    if sys.version_info < (3, 12) and sys.implementation.name == "cpython":
        # datetime.py defines every class in Python, and then replaces them with these.
        sys.modules.setdefault("datetime", __import__("_datetime"))
    if sys.version_info < (3, 13) and "urllib.parse" not in sys.modules:
        # pathlib imports urllib.parse, and with it ipaddress, for `as_uri` alone.
        def quote_from_bytes(path: bytes) -> str:
            from urllib.parse import quote_from_bytes

            return quote_from_bytes(path)

        stand_in = sys.modules["urllib.parse"] = type(sys)("urllib.parse")
        vars(stand_in)["quote_from_bytes"] = quote_from_bytes
        __import__("pathlib")
        del sys.modules["urllib.parse"]


def _drop_unwritable_output() -> None:
    """The failure has been told. Python would try again as it exits, and change the exit code."""
    try:
        if sys.stdout:
            sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


if __name__ == "__main__":
    main()
