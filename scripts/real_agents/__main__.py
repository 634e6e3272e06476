"""See memory and rule files arrive in the real agents. Linux only; not run in CI.

    python -m scripts.real_agents [--prefix FOLDER] [AGENT...]

The agents are npm copies of this script's own. They run with a scratch home and a dummy key, in
namespaces where only loopback exists and every process ends with the script.
"""

import fcntl
import json
import os
import socket
import struct
import subprocess
import sys
import tempfile
from itertools import chain
from pathlib import Path

import click

from scripts.real_agents import loading
from scripts.real_agents.agents import AGENTS
from scripts.real_agents.trial import Trial

SET_INTERFACE_FLAGS, UP = 0x8914, 1  # SIOCSIFFLAGS and IFF_UP


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(list(AGENTS)))
@click.option("--prefix", type=Path, default=Path(sys.prefix, "agents"), help="For npm's copies.")
@click.option("--isolated", is_flag=True, hidden=True)
def main(names: tuple[str, ...], prefix: Path, isolated: bool) -> None:
    names, modules = names or tuple(AGENTS), prefix.absolute() / "node_modules"
    if not isolated:
        _install(names, modules)
        sys.exit(_run_isolated())
    _enter_loopback()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        passed = [_try(name, modules, Path(scratch, name)) for name in names]
    sys.exit(not all(passed))


def _install(names: tuple[str, ...], modules: Path) -> None:
    def is_installed(package: str, version: str) -> bool:
        manifest = modules / package / "package.json"
        return manifest.exists() and json.loads(manifest.read_text())["version"] == version

    wanted = [(AGENTS[name].package, AGENTS[name].version) for name in names]
    if missing := ["@".join(each) for each in wanted if not is_installed(*each)]:
        command = ["npm", "install", "--ignore-scripts", "--prefix", modules.parent, *missing]
        subprocess.run(command, check=True)


def _run_isolated() -> int:
    unshare = ["unshare", "--net", "--pid", "--fork", "--kill-child", "--mount-proc"]
    as_root = ["--map-root-user"] if os.geteuid() else []
    again = [sys.executable, "-m", "scripts.real_agents", "--isolated", *sys.argv[1:]]
    return subprocess.run([*unshare, *as_root, *again]).returncode


def _enter_loopback() -> None:
    if os.getpid() != 1 or [name for _, name in socket.if_nameindex()] != ["lo"]:
        sys.exit("The agents were not started: they would not be cut off from the network.")
    with socket.socket() as handle:
        fcntl.ioctl(handle, SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", UP))


def _try(name: str, modules: Path, scratch: Path) -> bool:
    print(f"{name} {AGENTS[name].version}", flush=True)
    passed = True
    checks = loading.checks(name, modules, scratch)
    if AGENTS[name].export:
        memory, triggers = (Trial(name, modules, scratch / it) for it in ("memory", "triggers"))
        checks = chain(memory.checks(), triggers.trigger_checks(), checks)
    for claim, text, expected, found in checks:
        passed &= found == expected
        verdict = "ok  " if found == expected else "FAIL"
        print(f"  {verdict} {claim:<42} {found} x {text!r}", flush=True)
    return passed


if __name__ == "__main__":
    main()
