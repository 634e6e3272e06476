import json

import pytest

from memcurator.curator import Curator
from memcurator.text_file import Rewrite, TextFile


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
    assert "Not a directory" in cli("changelog", "--output", "docs/log.md/x").stderr


def test_undo_by_id_shows_in_the_history(cli, first):
    assert cli("undo", first[:5]).stdout == "pitfalls/general — deleted — a.py:1\n"
    rows = cli("history").stdout.splitlines()
    assert rows[0].endswith(f"1 deleted (undoes {first})")
    assert rows[2].endswith("1 written (undone)")


def test_nothing_to_undo_is_a_failure(cli):
    assert (cli("undo").exit_code, cli("undo", "beef").exit_code) == (1, 1)


def test_changelog_replaces_only_a_changelog(cli, first, repo):
    (mine := repo / "NEWS.md").write_text("# News\n")
    assert "--force" in cli("changelog", "--output", "NEWS.md").stderr
    assert mine.read_text() == "# News\n"
    for flag in ("--force", "--json", "--text"):
        assert cli("changelog", "--output", "NEWS.md", flag).exit_code == 0


def test_history_and_undo_name_the_files_that_change(cli, repo):
    (repo / "CLAUDE.md").write_text("- One\n- Two\n")
    file = TextFile.read(repo / "CLAUDE.md")
    Curator(repo).store.apply([], "app", [Rewrite("CLAUDE.md", file, file.saying("- One\n"))])
    assert cli("history").stdout.endswith("CLAUDE.md edited\n")
    assert json.loads(cli("history", "--json").stdout)[0]["files"] == ["CLAUDE.md"]
    assert cli("undo").stdout == "CLAUDE.md — edited — at line 2\n"
