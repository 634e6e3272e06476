"""Install memcurator outside the checkout, and see that its demo draws in a real terminal.

Usage: python -m scripts.check_install [wheel] [sdist] [git]
"""

import subprocess
import sys
import tempfile
import time
import venv
from pathlib import Path

from benchmarks.harness import path_without_agents
from benchmarks.terminal import Terminal

ROOT = Path(__file__).resolve().parent.parent
STEPS = (
    ("Draft with sample answers", "\r"),
    ("This sends source code", "y"),
    ("The best of what waits", "T"),
)


def source(kind: str, scratch: Path) -> str:
    if kind == "git":
        return f"git+{ROOT.as_uri()}"
    build = [sys.executable, "-m", "build", "--outdir", scratch / "dist", ROOT]
    subprocess.run(build, check=True, capture_output=True)
    return str(next((scratch / "dist").glob("*.whl" if kind == "wheel" else "*.tar.gz")))


def check(kind: str, scratch: Path) -> None:
    venv.create(scratch / "venv", with_pip=True)
    programs = scratch / "venv" / "bin"
    pins = ["--constraint", ROOT / "constraints.txt"]
    subprocess.run([programs / "pip", "install", "-q", *pins, source(kind, scratch)], check=True)
    variables = {"PATH": path_without_agents(scratch), "HOME": str(scratch), "LANG": "C.UTF-8"}
    with Terminal([programs / "memcurator", "demo"], scratch, variables) as terminal:
        for prompt, key in STEPS:
            terminal.wait_for(prompt)
            time.sleep(1)  # a dialog that opens unasked ignores the keys of its first moment
            terminal.send(key)
        terminal.wait_for("high-contrast")
    print(f"{kind}: installed, and the demo drafts, verifies and shows its themes")


if __name__ == "__main__":
    for kind in sys.argv[1:] or ("wheel", "sdist", "git"):
        with tempfile.TemporaryDirectory() as scratch:
            check(kind, Path(scratch))
