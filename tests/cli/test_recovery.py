import json

import pytest


@pytest.fixture
def id(cli):
    return json.loads(cli("add", "The door code", "--category", "pitfall", "--json").stdout)["id"]


def test_forget_asks_first_and_says_who_else_would_lose_words(cli, id):
    cli("add", "Ask for the door code", "--category", "pitfall")
    for answer in ("", "n\n"):
        refused = cli("forget", id, stdin=answer)
        assert (refused.exit_code, "Ask for the door code" in refused.stderr) == (1, True)
    assert id in cli("list").stdout
    assert "Git history" in cli("forget", id, stdin="y\n").stderr
    assert "door code" not in cli("list").stdout


def test_a_damaged_store_exits_3_until_it_is_restored(cli, home, id):
    (path,) = home.projects.glob("*/store.json")
    path.write_text("")
    for command in (["list"], ["undo"], ["forget", id, "--yes"], ["changelog"]):
        result = cli(*command)
        assert (result.exit_code, "BLOCKED" in result.stderr) == (3, True)
    assert "store.damaged-1.json" in cli("restore").stdout
    assert id in cli("list").stdout
    assert "nothing was restored" in cli("restore").stderr


def test_going_back_to_a_listed_backup(cli, id):
    cli("add", "A mistake", "--category", "pitfall")
    oldest = cli("restore", "--list").stdout.splitlines()[-1]
    assert oldest.endswith("1 entry")
    cli("restore", oldest.split()[0])
    assert "A mistake" not in cli("list").stdout
    assert cli("restore", "12345").exit_code == 1
