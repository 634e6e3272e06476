import json

import pytest

from memcurator.model.memory import Source

FILE = """## Queues
The broker is strict. These are its traps:
- Never publish from inside a transaction, since it may roll back
- Never block in a consumer for longer than a heartbeat

## Go
- Tabs

## Python
- Tabs
"""


@pytest.mark.parametrize(
    ("quote", "stood", "lines"),
    [
        ("Never block in a consumer for longer than a heartbeat", 1, [4]),
        ("Never block in a consumer", 4, []),
        ("The broker is strict.", 2, [3]),
        (
            "Never publish from inside a transaction, since it may roll back; Never block in a...",
            3,
            [3, 4],
        ),
        ("Tabs", 10, [10]),
        ("Tabs", 1, []),
    ],
)
def test_a_source_finds_its_lines_by_their_words(desk, quote, stood, lines):
    desk.write({"CLAUDE.md": FILE})
    files, source = desk.files, Source(f"CLAUDE.md:{stood}", quote=quote, anchor="other")
    linked = files.imported(files.file(desk.path("CLAUDE.md")), [source])
    assert sorted(line.line for line in linked) == lines


def changed(cli):
    findings = json.loads(cli("check", "--json").stdout)["findings"]
    return [each["reason"] for each in findings if each["kind"] == "source-changed"]


def test_a_file_that_a_sparse_checkout_leaves_out_has_lost_no_rule(desk, cli, git):
    desk.write({"ui/a.js": "", "db/AGENTS.md": "- Never drop a column in one step\n"})
    git(desk.root, "add", "-A")
    git(desk.root, "commit", "-qm", "Start")
    cli("import", "--approve")
    git(desk.root, "sparse-checkout", "set", "ui")
    assert changed(cli) == []
    git(desk.root, "sparse-checkout", "disable")
    desk.path("db/AGENTS.md").unlink()
    assert changed(cli) == ["db/AGENTS.md no longer says this"]


def test_an_entry_that_lacks_the_ban_above_its_line_is_found(desk, cli):
    desk.write({"CLAUDE.md": "- Squash the commits of a branch\n"})
    cli("import", "--approve")
    desk.write({"CLAUDE.md": "<forbidden>\n- Squash the commits of a branch\n</forbidden>\n"})
    assert changed(cli) == ['CLAUDE.md:2 means: "forbidden: Squash the commits of a branch"']
