"""Uses the first release as a person would."""

import json
import os
import socket
from unittest.mock import patch

from tests.released import disk
from tests.released.doors import ask_server, run, run_app, run_json
from tests.released.recording import record, write_session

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
    disk.start_repository(project, "first")
    os.chdir(project)
    transcripts = {id: write_session(home, id, rules) for id, rules in SESSIONS.items()}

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
    return tools, prompts


if __name__ == "__main__":
    record("first", "a39bd6b", use_the_release)
