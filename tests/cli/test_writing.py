import json

from memcurator import clock


def batch(*changes):
    return json.dumps({"changes": changes})


def test_add_prints_the_entry_as_list_does(cli):
    options = "--category", "invariant", "--topic", "Money", "--source", "cart.py:12", "--json"
    entry = json.loads(cli("add", "Prices are cents", *options).stdout)
    assert entry.items() >= {"topic": "invariants/money", "text": "Prices are cents"}.items()
    assert entry["sources"] == [{"ref": "cart.py:12", "added": clock.today()}]
    assert json.loads(cli("list", "--json").stdout) == [entry]


def test_add_global_reaches_another_project(cli, tmp_path):
    cli("add", "Be brief", "--category", "preference", "--global", "--pin")
    assert (
        "global/preferences/general  (pinned) Be brief" in cli("list", "--project", tmp_path).stdout
    )


def test_add_remarks_on_stderr(cli):
    result = cli("add", "Write to ada@corp-mail.io", "--category", "convention", "--json")
    assert json.loads(result.stdout)["text"] == "Write to [redacted email]"
    assert "Redacted" in result.stderr
    result = cli("add", " ", "--category", "convention")
    assert (result.exit_code, result.stderr) == (1, "memcurator: the text is empty\n")


def test_apply_prints_the_change_set(cli):
    addition = batch({"op": "add", "text": "One", "category": "pitfall", "source": "a.py:1"})
    written = json.loads(cli("apply", "-", "--json", stdin=addition).stdout)
    assert written["changes"] == [
        {"topic": "pitfalls/general", "verb": "written", "source": "a.py:1"}
    ]
    assert written["id"] == json.loads(cli("history", "--json").stdout)[0]["id"]
    again = json.loads(cli("apply", "-", "--json", stdin=addition).stdout)
    assert again == {"id": None, "at": None, "changes": [], "ids": written["ids"]}


def test_a_bad_apply_names_the_change_and_writes_nothing(cli):
    changes = batch({"op": "add", "text": "One", "category": "pitfall"}, {"op": "prune", "id": "x"})
    result = cli("apply", "-", stdin=changes)
    assert (result.exit_code, result.stderr) == (
        1,
        "memcurator: change 2: no entry has the id 'x'\n",
    )
    assert cli("list", "--json").stdout == "[]\n"


def test_a_null_field_counts_as_left_out(cli):
    change = {"op": "add", "text": "Use pnpm", "category": "convention", "topic": None}
    assert (
        "conventions/general" in cli("apply", "-", stdin=json.dumps({"changes": [change]})).stdout
    )
    done = cli("apply", "-", stdin=json.dumps({"changes": [change, change | {"text": None}]}))
    assert "change 2: Object missing required field `text`" in done.stderr
