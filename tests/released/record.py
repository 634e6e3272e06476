"""Made disk.toml and surface.toml, by using the first release as a person would.

Never record them with later code: when a test here fails, mend the code or add a migration.
To record more, copy this folder into a checkout of a39bd6b, and there run
`python -m tests.released.record`.
"""

import json
import os
import re
import socket
import tempfile
from itertools import cycle
from pathlib import Path
from unittest.mock import patch

import msgspec
import tomlkit

from memcurator.config import Settings
from tests.released import disk, surface
from tests.released.doors import ask_server, run, run_app, run_json

HERE = Path(__file__).resolve().parent
HEADER = "# Recorded from the first release, a39bd6b, by record.py. Do not edit.\n\n"

SESSIONS = {
    "aaaa1111": [
        "Never log card numbers, because the logs are shipped to a vendor.",
        "Never rename the queue, because the warehouse listens to it.",
    ],
    "bbbb2222": [
        "Never cache the basket page, because it shows live stock.",
        "Never round the tax per line, because the totals drift.",
        "Never delete a customer row, because invoices point to it.",
        "Never email from a worker, because retries send it twice.",
    ],
    "cccc3333": ["Never store prices as floats, because prices are whole cents."],
    "dddd4444": ["Never reuse a coupon code, because refunds look it up."],
}
ENTRIES = [
    ("Prices are whole cents.", "invariant", "money", "--pin", "--source", "cart.py:12"),
    ("Answer in British English.", "preference", "language", "--global"),
    ("Deploy on weekdays.", "convention", "deploys"),
    ("Seed the database before the browser tests.", "pitfall", "seeds", "--source", "first"),
    ("Browser tests need the sample catalogue.", "pitfall", "seeds", "--source", "second"),
    ("The fax gateway drops long pages.", "external", "fax"),
    ("Use pnpm to install packages in this repository.", "convention", "tools"),
    ("Use pnpm to install packages in the repository.", "convention", "tools"),
]


def use_the_release(home):
    project = home / "shop"
    for name, text in disk.OWN_FILES.items():
        disk.write(home / name, text)
    disk.start_repository(project)
    os.chdir(project)
    transcripts = {id: _write_session(home, id, rules) for id, rules in SESSIONS.items()}

    for text, category, topic, *flags in ENTRIES:
        run("add", text, "--category", category, "--topic", topic, *flags)
    run("import", "CLAUDE.md", "--approve")
    old = run_json("add", "The shop runs on one server.", "--category", "decision")
    run("apply", "-", stdin=json.dumps({"changes": [{"op": "prune", "id": old["id"]}]}))
    for agent in disk.AGENTS:
        run("setup", agent, "--yes")

    # The question about uploads is put only where there is a key. The answer is no.
    with socket.create_server(("127.0.0.1", 0)) as server, patch.dict(os.environ):
        address = f"http://127.0.0.1:{server.getsockname()[1]}"
        os.environ.update(GEMINI_API_KEY="dummy", GOOGLE_GEMINI_BASE_URL=address)
        run_app("aaaa1111", typing=["n", " ", "d", "s", " ", "c", "\n"])
    run_app("bbbb2222", typing=[" ", "d", "e", " Ask first.\n"])
    run("inbox")
    transcripts["dddd4444"].unlink()
    lesson = {"text": "The courier's sandbox forgets parcels at midnight.", "category": "external"}
    tools, prompts, _ = ask_server(
        [str(disk.PROGRAM), "mcp"], dict(os.environ), ("propose_entries", {"entries": [lesson]})
    )
    run("inbox")

    for target in disk.EXPORTS:
        run("export", "--to", target)
    run("export", "--to", "json", "--output", str(home / "backup.json"))
    for keys in (
        ["/weekdays\n", "e", " Not on Fridays.\n"],
        ["/seeds\n", "v", "j", "m", "\n"],
        ["/fax\n", "d"],
    ):
        run_app(typing=["3", *keys])
    return {"tools": surface.mcp_tools(tools), "prompts": [each.name for each in prompts]}


def _write_session(home, id, rules):
    turns = ["Please look at the checkout page.", "I have had a look."]
    for rule in rules:
        turns += [rule, "Noted."]
    roles = cycle(["user", "assistant"])
    records = [
        {
            "type": role,
            "uuid": f"{id}-{number}",
            "parentUuid": f"{id}-{number - 1}" if number else None,
            "sessionId": id,
            "timestamp": f"2026-03-0{id[-1]}T09:{number:02}:00Z",
            "cwd": str(home / "shop"),
            "message": {"role": role, "content": text},
        }
        for number, (role, text) in enumerate(zip(roles, turns, strict=False))
    ]
    path = home / f".claude/projects/shop/{id}.jsonl"
    disk.write(path, "".join(json.dumps(each) + "\n" for each in records))
    return path


def packed(home):
    paths = sorted(path for path in home.rglob("*") if ".git" not in path.parts)
    placeholders = {
        digest(str(path)): f"<{name} {path}>"
        for path in paths
        for name, digest in disk.HASHES.items()
    }
    placeholders |= {str(disk.PROGRAM): "<PROGRAM>", str(home): "<HOME>"}

    def blanked(text):
        for value, placeholder in placeholders.items():
            text = text.replace(value, placeholder)
        return text

    return "\n".join(
        f"\"{blanked(str(path.relative_to(home)))}\" = '''\n{blanked(path.read_text())}'''\n"
        for path in paths
        if path.is_file()
    )


def described(mcp):
    keys = (HERE.parents[1] / "docs/keys.md").read_text()
    actions = sorted(set(re.findall(r"`(\w+)` \|$", keys, re.MULTILINE)))
    commands = surface.commands()
    del commands["memcurator hook"]  # click does not parse its arguments, so the tests run it
    return {
        "actions": tomlkit.item(actions).multiline(True),
        "settings": json.loads(msgspec.json.encode(Settings())),
        "commands": commands,
        "json": surface.json_fields(),
        "mcp": mcp,
        "python": surface.python_api(),
    }


def _move_into(home):
    path = os.environ["PATH"]
    os.environ.clear()
    os.environ.update(HOME=str(home), MEMCURATOR_HOME=str(home / "memcurator"), PATH=path)
    return home


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        home = _move_into(Path(scratch).resolve() / "recorded")
        mcp = use_the_release(home)
        disk.RECORDING.write_text(HEADER + packed(home))
        os.chdir(disk.unpack(_move_into(home.with_name("unpacked"))))
        (HERE / "surface.toml").write_text(HEADER + tomlkit.dumps(described(mcp)))
