import gzip
import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from memcurator.transcripts import NotATranscript, SeveralSessions, read, read_all, read_bytes
from tests.transcripts.samples import (
    MILLISECONDS,
    RULE,
    SAID,
    calls,
    human,
    opencode_database,
    parse,
    said,
    text,
)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_a_database_is_left_as_it_was(tmp_path):
    path = opencode_database(tmp_path / "open #code.db")
    before = contents(tmp_path)
    assert (said(read(path)), read(path).session.cwd) == (SAID, "/srv/ledger")
    assert contents(tmp_path) == before


def test_rows_still_in_the_write_ahead_log_are_read(tmp_path):
    path, copy = opencode_database(tmp_path / "opencode.db"), tmp_path / "copy"
    copy.mkdir()
    with closing(sqlite3.connect(path)) as writer:
        with writer:
            writer.execute("UPDATE session SET title = 'Fresh'")
        assert read(path).session.title == "Fresh"
        for name in ("opencode.db", "opencode.db-wal"):
            shutil.copy(tmp_path / name, copy)
    before = contents(copy)
    assert read(copy / "opencode.db").session.title == "Fresh"
    assert contents(copy) == before


def test_a_database_can_be_piped_and_packed(tmp_path):
    data = opencode_database(tmp_path / "opencode.db").read_bytes()
    assert said(read_bytes(gzip.compress(data))) == SAID


def test_one_session_of_many_is_chosen(tmp_path):
    path = opencode_database(tmp_path / "opencode.db", ("ses_one", "ses_two"))
    with pytest.raises(SeveralSessions) as raised:
        read(path)
    assert [session.title for session in raised.value.sessions] == [
        "About ses_one",
        "About ses_two",
    ]
    assert read(path, "tw").session.id == read(path, "ses_t").session.id == "ses_two"
    assert [said(transcript) for transcript in read_all(path)] == [SAID, SAID]


def test_another_programs_database_is_refused(tmp_path):
    with closing(sqlite3.connect(tmp_path / "other.db")) as database:
        database.execute("CREATE TABLE things (id)")
    with pytest.raises(NotATranscript, match="not OpenCode's"):
        read(tmp_path / "other.db")


def test_quotes_synthetic_parts_exit_codes_and_reverts():
    state = {
        "status": "completed",
        "input": {"command": "make"},
        "output": "no",
        "metadata": {"exit": 2},
    }
    messages = [
        {
            "info": {"role": "user"},
            "parts": [text('"Say \\"hi\\""'), text("Called a tool") | {"synthetic": True}],
        },
        {
            "info": {"role": "assistant"},
            "parts": [{"type": "tool", "tool": "bash", "state": state}],
        },
        {"info": {"role": "user", "id": "undone"}, "parts": [text(RULE)]},
    ]
    transcript = parse(
        {"info": {"id": "ses_a", "revert": {"messageID": "undone"}}, "messages": messages}
    )
    assert (human(transcript), calls(transcript)) == (['Say "hi"'], [("bash: make\nno", True)])


def test_the_older_tree_of_files(tmp_path):
    files = {
        "session/p/ses_a.json": {
            "id": "ses_a",
            "projectID": "p",
            "time": {"created": MILLISECONDS},
        },
        "message/ses_a/msg_a.json": {"id": "msg_a", "role": "user"},
        "part/msg_a/prt_a.json": text(RULE),
    }
    for name, value in files.items():
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_text(json.dumps(value))
    assert human(read(tmp_path / "session/p/ses_a.json")) == [RULE]
