import json

import pytest

from memcurator.curator import Curator
from memcurator.deliveries import note_delivered


@pytest.fixture(autouse=True)
def entries(cli):
    changes = [
        {
            "op": "add",
            "text": "Run migrations before the tests",
            "category": "pitfall",
            "topic": "db",
            "source": "docs/DB.md:4",
            "id": "migrations",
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
        (["list", "--source", "./docs/db.md"], ["Run"]),
        (["list", "--global"], []),
        (["search", "mìgrâtions"], ["Run"]),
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


def test_search_spans_projects_only_when_asked(cli, tmp_path):
    (blog := tmp_path / "blog").mkdir()
    cli("add", "Squash migrations", "--category", "convention", "--project", blog)
    cli("add", "Explain migrations", "--category", "preference", "--global")
    assert "Squash" not in cli("search", "migrations").stdout
    assert cli("list", "--global").stdout.count("\n") == 1
    found = json.loads(cli("search", "migrations", "--all", "--json").stdout)
    assert sorted(entry["project"] for entry in found) == ["blog", "global", "shop"]

    (Curator(blog).store.folder / "store.json").write_text("{")
    done = cli("search", "migrations", "--all")
    assert "shop: migrations" in done.stdout
    assert "blog was not searched" in done.stderr


def test_get_tells_an_entrys_whole_story(cli):
    assert json.loads(cli("get", "migr", "--json").stdout)["deliveries"] is None
    cli("edit", "migrations", "Migrate first", "--topic", "tests")
    for route in ("start", "start", "prompt"):
        note_delivered(Curator().store.folder, route, ["migrations"])

    found = json.loads(cli("get", "migr", "--json").stdout)
    assert (found["text"], found["deliveries"]["count"]) == ("Migrate first", 3)
    assert [step["verb"] for step in found["history"]] == ["written", "edited"]
    page = cli("get", "migr").stdout
    for part in (
        "docs/DB.md:4",
        "- Run migrations",
        "moved from pitfalls/db",
        "2 at session start",
    ):
        assert part in page
    assert "pruned" in cli("get", "old").stdout
