"""Uses the second release as a person would, and leaves every kind of decision unwritten."""

import json
import os
import subprocess
import sys
from unittest.mock import patch

from tests.released import disk
from tests.released.doors import ask_server, run, run_app, run_json
from tests.released.recording import record, write_session

CLAUDE_MD = """\
# Shop

## Git

- Sign every commit that touches billing.
- Keep each branch to one ticket.
- Rebase before asking for a review.
- Tag a release from the main branch only.

## Tests

- Freeze the clock in tests of delivery dates.
- Give each fixture its own warehouse.
- Run the type checker before every push.
"""
OWN_FILES = disk.OWN_FILES | {
    "shop/CLAUDE.md": CLAUDE_MD,
    "shop/.claude/rules/checks.md": "- Run the type checker before every push.\n",
    "shop/NOTES.md": "# Pitfalls\n\n- Never resize images in a request, because it times out.\n"
    "- Never trust the browser's postcode, because it is often stale.\n"
    "- Never print labels in parallel, because the printer jams.\n"
    "- Never sort invoices as text, because their numbers differ in length.\n",
}
# Each id is one digit, ten times.
ENTRIES = {
    "1": ("Prices are whole cents.", "invariant", "money"),
    "2": ("Deploy on weekdays.", "convention", "deploys"),
    "3": ("Seed the database before the browser tests.", "pitfall", "seeds"),
    "4": ("Browser tests need the sample catalogue.", "pitfall", "seeds"),
    "5": ("The fax gateway drops long pages.", "external", "fax"),
    "6": ("Install packages with pnpm.", "convention", "tools"),
    "7": ("The package manager here is pnpm, not npm.", "convention", "tools"),
    "8": ("The search box was being restyled last week.", "module", "search"),
    "9": ("Whenever you are about to ship a parcel, be sure to weigh it.", "convention", "parcels"),
    "a": ("Retry failed webhooks five times.", "convention", "webhooks"),
    "b": ("Stock levels come from the warehouse feed.", "module", "stock"),
    "c": ("Gift wrap is free in December.", "decision", "gifts"),
    "d": ("The returns desk closes at four.", "external", "returns"),
}
SESSIONS = {
    "aaaa1111": [
        "Never rename the queue, because the warehouse listens to it.",
        "Never log card numbers, because the logs are shipped to a vendor.",
    ],
    "bbbb2222": [
        "Never email from a worker, because retries send it twice.",
        "Never delete a customer row, because invoices point to it.",
        "Never round the tax per line, because the totals drift.",
        "Retry failed webhooks five times, with a growing pause.",
        "Stock levels come from the warehouse feed.",
        "Never cache the basket page, because it shows live stock.",
    ],
    "cccc3333": [
        "Never store weights as floats, because the courier wants grams.",
        "Never hide the returns link, because the law requires it.",
    ],
    "dddd4444": ["Never reuse a coupon code, because refunds look it up."],
}
TIDYING = [
    {"kind": "merge", "ids": ["6" * 10, "7" * 10], "text": "Use pnpm, not npm."},
    {"kind": "drop", "ids": ["8" * 10]},
    {"kind": "shorten", "ids": ["9" * 10], "text": "Weigh each parcel."},
    {"kind": "drop", "ids": ["d" * 10]},
]


def use_the_release(home):
    project = home / "shop"
    for name, text in OWN_FILES.items():
        disk.write(home / name, text)
    disk.start_repository(project, "second")
    os.chdir(project)
    _fill_the_store()
    for agent in disk.AGENTS:
        run("setup", agent, "--yes")
    start, *_ = disk.installed_hooks(home, "claude-code")
    payload = json.dumps({"cwd": str(project), "session_id": "cccc3333", "source": "startup"})
    subprocess.run(start, shell=True, input=payload, text=True, capture_output=True, check=True)

    transcripts = {id: _draft(home, id, rules) for id, rules in SESSIONS.items()}
    run_app("aaaa1111", typing=[" ", "d", "s", " ", "c", "\n"])
    run_app(typing=["6", *_rule("one ticket"), "d", "c", "\n"])
    for target in ("gemini-md", "markdown"):
        run("export", "--to", target)
    run("export", "--to", "json", "--output", str(home / "backup.json"))
    _be_a_teammate(project)
    _leave_decisions_unwritten(home)
    transcripts["dddd4444"].unlink()

    lesson = {"text": "The courier's sandbox forgets parcels at midnight.", "category": "external"}
    tools, prompts, _ = ask_server(
        [str(disk.PROGRAM), "mcp"], dict(os.environ), ("propose_entries", {"entries": [lesson]})
    )
    write_session(home, "eeee5555", ["Never ship on Sundays, because nobody collects."], "gone")
    _answer_questions(home)
    run("inbox")
    for older in sorted(home.glob("memcurator/projects/*/backups/*"))[:-1]:
        older.unlink()  # they are all alike, and long
    (home / "memcurator/logs/memcurator.log").unlink(missing_ok=True)  # it names this checkout
    return tools, prompts


def _fill_the_store():
    changes = [
        {"op": "add", "id": digit * 10, "text": text, "category": category, "topic": topic}
        | {"source": f"cart.py:{int(digit, 16)}"}
        for digit, (text, category, topic) in ENTRIES.items()
    ]
    with patch("memcurator.store.archive.MAX_INLINE_DELTAS", 10):  # 500 would make a long record
        run("apply", "-", stdin=json.dumps({"changes": changes}))
    run("add", "Answer in British English.", "--category", "preference", "--global")
    leaked = run_json("add", "The safe is behind the green painting.", "--category", "module")
    run("forget", leaked["id"], "--yes")


def _draft(home, id, rules):
    transcript = write_session(home, id, rules)
    lessons = [
        {"text": rule, "category": "convention", "topic": "orders"}
        | {"evidence": [{"turn": 2 * number, "quote": rule}]}
        for number, rule in enumerate(rules, 1)
    ]
    summary = {"title": f"Checkout {id[-1]}", "goals": [f"Mend step {id[-1]} of the checkout."]}
    _with_a_model(summary | {"candidates": lessons}, "draft")
    return transcript


def _with_a_model(answer, command):
    program = [sys.executable, "-c", "import os; print(os.environ['ANSWER'])"]
    variables = {"MEMCURATOR_COMMAND": json.dumps(program), "ANSWER": json.dumps(answer)}
    with patch.dict(os.environ, variables):
        run(command, "--llm", "command")


def _be_a_teammate(project):
    exported = project / "GEMINI.md"
    text = exported.read_text().replace("whole cents", "whole pence")
    exported.write_text(text.replace("free in December", "free all year"))
    disk.commit(project, ".")


def _leave_decisions_unwritten(home):
    for keys in (
        ["/worker\n", " "],
        ["/customer\n", "d"],
        ["/drift\n", "e", " Ask first.\n"],
        ["/webhooks\n", "m", "\n"],
        ["/feed\n", " "],
        ["s", " "],
    ):
        run_app("bbbb2222", typing=keys)
    for keys in (["/grams\n", "p", "*", " "], ["/coupon\n", "d"]):
        run_app(typing=["b", *keys])
    for keys in (["/resize\n", " "], ["/postcode\n", "d"], ["/labels\n", "e", " Queue them.\n"]):
        run_app("import", "NOTES.md", typing=keys)
    for keys in (["/pence\n", " "], ["/year\n", "d"]):
        run_app(typing=["g", "\n", *keys])
    for keys in (
        ["/weekdays\n", "e", " Not on Fridays.\n"],
        ["/seeds\n", "v", "j", "m", "\n"],
        ["/fax\n", "d"],
    ):
        run_app(typing=["3", *keys])
    for keys in (
        ["n", "f", "\n"],
        [*_rule("Sign every"), "d"],
        [*_rule("Rebase"), "e", " Squash too.\n"],
        [*_rule("Tag a release"), "M", "2"],
        [*_rule("Freeze"), "M", "1", "tests/**\n"],
    ):
        run_app(typing=["6", "[", "[", *keys])
    _with_a_model(
        {"proposals": [each | {"reason": "It reads better."} for each in TIDYING]}, "tidy"
    )
    run_app(typing=["3", "C", " ", "d"])


def _rule(words):
    return ["\n", f"/{words}\n"]


def _answer_questions(home):
    from memcurator.answers import answering
    from memcurator.curator import Curator

    curator = Curator()
    curator.consent().choose("gemini", all_projects=True)
    curator.consent().choose("none")
    with answering(curator.home) as answers:
        answers.assigned["claude-code:eeee5555"] = str(home / "shop")


if __name__ == "__main__":
    record("second", "88d5dbc", use_the_release)
