"""Run the benchmarks in a scratch home, and print each figure beside its target."""

import os
import pkgutil
import subprocess
import sys
import tempfile
from importlib import import_module
from pathlib import Path

import click

import benchmarks
from benchmarks.harness import path_without_agents

KEPT_VARIABLES = ("PATH", "LANG", "SYSTEMROOT", "TMP", "TEMP", "PIP_", "SSL_", "REQUESTS_CA")


@click.command()
@click.argument("names", nargs=-1)
@click.option("--full", is_flag=True, help="Add the largest sizes: 1 GB and 100,000 entries.")
def main(names: tuple[str, ...], full: bool) -> None:
    """Run the named benchmarks, or all of them. Exits 1 if a target is missed."""
    for variable in [name for name in os.environ if not name.startswith(KEPT_VARIABLES)]:
        del os.environ[variable]
    found = [module.name for module in pkgutil.iter_modules(benchmarks.__path__)]
    names = names or tuple(name for name in found if name != "__main__")
    if len(names) == 1:
        sys.exit(_missed_a_target(names[0], full))
    # A process each: one's heap would slow the next, and count towards its children's memory.
    command = [sys.executable, "-m", "benchmarks", *(["--full"] if full else [])]
    sys.exit(max([subprocess.call([*command, name]) for name in names]))


def _missed_a_target(name: str, full: bool) -> bool:
    measure = getattr(import_module(f"benchmarks.{name}"), "measure", None)
    missed = False
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["HOME"] = os.environ["USERPROFILE"] = scratch
        os.environ["MEMCURATOR_HOME"] = os.path.join(scratch, "memcurator")
        os.environ["PATH"] = path_without_agents(Path(scratch))
        for row in measure(Path(scratch), full) if measure else ():
            verdict = {True: "met", False: "MISSED", None: ""}[row.met]
            print(f"| {row.work} | {row.measured} | {row.target} | {verdict} |", flush=True)
            missed |= row.met is False
    return missed


if __name__ == "__main__":
    main()
