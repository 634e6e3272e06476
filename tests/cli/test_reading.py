import json

import pytest


@pytest.fixture(autouse=True)
def entries(cli):
    changes = [
        {
            "op": "add",
            "text": "Run migrations before the tests",
            "category": "pitfall",
            "topic": "db",
        },
        {"op": "add", "text": "Use pnpm to install packages", "category": "convention"},
        {"op": "add", "text": "Keep replies short", "category": "preference"},
        {"op": "add", "text": "Old migrations advice", "category": "pitfall", "id": "old"},
        {"op": "prune", "id": "old"},
    ]
    cli("apply", "-", stdin=json.dumps({"changes": changes}))


@pytest.mark.parametrize(
    "command, first_words",
    [
        (["list"], ["Use", "Run", "Keep"]),
        (["list", "--topic", "db"], ["Run"]),
        (["list", "--category", "preference"], ["Keep"]),
        (["list", "--pruned"], ["Old"]),
        (["search", "migratons"], ["Run"]),
        (["search", "zebra"], []),
    ],
)
def test_entries_are_found(cli, command, first_words):
    found = json.loads(cli(*command, "--json").stdout)
    assert [entry["text"].split()[0] for entry in found] == first_words


def test_match_gives_the_nearest_three_for_each_line(cli):
    lines = "use pnpm to install packages\r\n\nZebras are striped\n"
    verdicts = json.loads(cli("match", "-", "--json", stdin=lines).stdout)
    assert [(v["relation"], len(v["matches"])) for v in verdicts] == [("duplicate", 3), ("new", 3)]
    assert verdicts[0]["matches"][0].keys() >= {"id", "text", "score"}
    assert cli("match", "-", stdin=lines).stdout.startswith("duplicate: use pnpm")
