import json

import pytest


@pytest.fixture
def first(cli):
    for number in (1, 2):
        cli("add", f"Rule {number}", "--category", "pitfall", "--source", f"a.py:{number}")
    return json.loads(cli("history", "--json").stdout)[-1]["id"]


def test_changelog_since_a_change_set(cli, first):
    lines = json.loads(cli("changelog", "--since", first, "--json").stdout)
    assert lines == [{"topic": "pitfalls/general", "verb": "written", "source": "a.py:2"}]


def test_changelog_to_a_file(cli, first, repo):
    assert cli("changelog", "--output", "docs/log.md").stdout == ""
    assert (repo / "docs/log.md").read_text("utf-8") == cli("changelog").stdout
    assert "cannot write" in cli("changelog", "--output", "docs/log.md/x").stderr


def test_undo_by_id_shows_in_the_history(cli, first):
    assert cli("undo", first[:5]).stdout == "pitfalls/general — deleted — a.py:1\n"
    rows = cli("history").stdout.splitlines()
    assert rows[0].endswith(f"1 deleted (undoes {first})")
    assert rows[2].endswith("1 written (undone)")


def test_nothing_to_undo_is_a_failure(cli):
    assert (cli("undo").exit_code, cli("undo", "beef").exit_code) == (1, 1)
