import json

import pytest

from tests.sessions import CENTS, PNPM, write_session


def test_a_transcript_is_named_by_path_id_prefix_last_or_stdin(cli, repo):
    path = write_session(repo, PNPM)
    write_session(repo, CENTS, id="bbbb2222", hours_ago=9)
    for name in (path, "aaaa1111", "aaa", "last", "-"):
        shown = json.loads(cli("show", name, "--json", stdin=path.read_bytes()).stdout)
        assert (shown["format"], shown["session_id"]) == ("claude-code", "aaaa1111")
        assert shown["turns"][2] == {"index": 2, "role": "human", "text": PNPM}


def test_an_ambiguous_prefix_lists_the_sessions(cli, repo):
    write_session(repo, PNPM, id="abc1")
    write_session(repo, PNPM, id="abc2")
    done = cli("show", "abc")
    assert (done.exit_code, "claude-code:abc2" in done.stderr) == (1, True)


@pytest.mark.parametrize("command", [["show"], ["extract"], []])
@pytest.mark.parametrize("content", [None, b"", b"\x89PNG\r\n\x1a\n\0\0\0", b"Just a note.\n"])
def test_a_bad_file_gets_one_line_and_exit_1(cli, repo, command, content):
    if content is not None:
        (repo / "chat.jsonl").write_bytes(content)
    done = cli(*command, "chat.jsonl")
    assert (done.exit_code, done.stdout, done.stderr.count("\n")) == (1, "", 1)
    assert "chat.jsonl" in done.stderr


@pytest.mark.parametrize("arguments", [[], ["last"], ["--all"], ["demo"]])
def test_without_a_terminal_the_app_names_a_command(cli, repo, arguments):
    write_session(repo, PNPM)
    done = cli(*arguments)
    assert (done.exit_code, "memcurator extract" in done.stderr) == (1, True)


def test_inbox_and_sessions(cli, repo):
    path = write_session(repo, PNPM, title="Packages")
    (row,) = json.loads(cli("inbox", "--json").stdout)
    assert (row["path"], row["state"], row["candidates"]) == (str(path), "new", 1)
    assert cli("summarize", "--session-id", "aaaa", "--approve").exit_code == 0
    assert json.loads(cli("sessions", "packages", "--json").stdout)[0]["session_id"] == "aaaa1111"
    assert json.loads(cli("sessions", "zebra", "--json").stdout) == []


def test_extract_falls_back_on_the_draft_of_a_deleted_transcript(cli, repo):
    path = write_session(repo, PNPM)
    cli("inbox")
    path.unlink()
    done = cli("extract", "aaaa1111", "--json")
    assert [each["text"] for each in json.loads(done.stdout)["candidates"]] == [PNPM]
    assert "has been deleted" in done.stderr


def test_a_forgotten_text_does_not_return_from_the_transcript(cli, repo, home):
    secret = "Always unlock the staging vault with the phrase purple otter."
    write_session(repo, secret, PNPM)
    entry = json.loads(cli("add", secret, "--category", "convention", "--json").stdout)
    cli("forget", entry["id"], "--yes")
    printed = cli("extract", "last", "--all").stdout
    assert PNPM in printed
    kept = "".join(file.read_text() for file in home.data.rglob("*.json"))
    assert "purple otter" not in printed + kept


def test_other_files_in_an_added_folder_are_no_problem(cli, repo, monkeypatch):
    (repo / "notes.md").write_text("Just a note.\n")
    monkeypatch.setenv("MEMCURATOR_FOLDERS", json.dumps([str(repo)]))
    assert "warning" not in cli("inbox").stderr
