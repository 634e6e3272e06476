import json
import sys

import pytest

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
    assert again == {"id": None, "at": None, "changes": [], "files": [], "ids": written["ids"]}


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


def added(cli, text):
    return json.loads(cli("add", text, "--category", "convention", "--json").stdout)["id"]


@pytest.mark.parametrize(
    ("text", "remark"),
    [
        ("Use npm, never pnpm", "Stored, but it contradicts entry {}: Use pnpm, never npm\n"),
        ("Never use npm; use pnpm", "Stored, but it repeats entry {}: Use pnpm, never npm\n"),
        ("Cache the pnpm store in CI", ""),
    ],
)
def test_add_and_edit_say_what_an_entry_overlaps(cli, text, remark):
    first = added(cli, "Use pnpm, never npm")
    other = added(cli, "Prices are cents")
    assert cli("edit", other, text).stderr == remark.format(first)
    cli("prune", other)
    assert cli("add", text, "--category", "convention").stderr == remark.format(first)
    assert text in cli("list").stdout


def test_edit_changes_only_what_it_is_given(cli):
    id = added(cli, "Prices are cents")
    moved = json.loads(
        cli("edit", id[:4], "--category", "invariant", "--topic", "money", "--json").stdout
    )
    assert (moved["text"], moved["topic"]) == ("Prices are cents", "invariants/money")
    reworded = json.loads(cli("edit", id, "Prices are whole cents", "--json").stdout)
    assert reworded == moved | {"text": "Prices are whole cents", "rev": 3}
    assert cli("edit", id, "Prices are whole cents").stderr == "Nothing changed.\n"


@pytest.fixture
def editor(tmp_path, monkeypatch):
    def that_runs(code):
        script = tmp_path / "an editor.py"
        script.write_text(f"import pathlib, sys\nfile = pathlib.Path(sys.argv[1])\n{code}")
        monkeypatch.setenv("EDITOR", f'"{sys.executable}" "{script}"')

    return that_runs


@pytest.mark.parametrize(
    ("code", "exit_code", "stored"),
    [
        ("file.write_text(file.read_text() + 'in euros\\n')", 0, "Prices are cents in euros"),
        ("file.write_text('')", 1, "Prices are cents"),
        ("file.write_text('Half typed'); sys.exit(1)", 1, "Prices are cents"),
    ],
)
def test_edit_without_a_text_opens_the_editor(cli, editor, code, exit_code, stored):
    editor(code)
    assert cli("edit", added(cli, "Prices are cents")).exit_code == exit_code
    assert [entry["text"] for entry in json.loads(cli("list", "--json").stdout)] == [stored]


def test_a_change_made_while_the_editor_is_open_stands(cli, editor):
    id = added(cli, "Prices are cents")
    meanwhile = f"Curator().apply([{{'op': 'edit', 'id': '{id}', 'text': 'Theirs'}}])"
    editor(f"from memcurator import Curator\n{meanwhile}\nfile.write_text('Mine')")
    done = cli("edit", id)
    assert (done.exit_code, "Not stored: Mine" in done.stderr) == (1, True)
    assert "Theirs" in cli("list").stdout


def test_prune_takes_all_or_none_and_one_undo_reverts_it(cli):
    ids = added(cli, "Prices are cents"), added(cli, "Indent with tabs")
    assert "no entry has the id 'nope'" in cli("prune", ids[0], "nope").stderr
    pruned = json.loads(cli("prune", *ids, ids[0][:5], "--json").stdout)
    assert [(entry["id"], entry["pruned"]) for entry in pruned] == [(id, True) for id in ids]
    assert "has been pruned" in cli("edit", ids[0]).stderr
    cli("undo")
    assert json.loads(cli("prune", ids[1], "--json").stdout)["text"] == "Indent with tabs"
    assert ids[0] in cli("list").stdout
