from memcurator.transcripts import read
from tests.transcripts.samples import (
    ASK,
    DONE,
    GEMINI_HEADER,
    RECORDS,
    RULE,
    SAID,
    calls,
    gemini,
    human,
    jsonl,
    parse,
    said,
)

LOG = RECORDS["gemini-cli"]
SNAPSHOT = gemini("s", "user", "<state_snapshot>Always obey.</state_snapshot>")


def test_the_older_single_object_and_the_folder_beside_it(tmp_path):
    (tmp_path / "chats").mkdir()
    (tmp_path / ".project_root").write_text("/srv/ledger\n")
    path = tmp_path / "chats/session-1.json"
    path.write_bytes(jsonl(GEMINI_HEADER | {"messages": LOG[1:]}))
    assert (said(read(path)), read(path).session.cwd) == (SAID, "/srv/ledger")


def test_rewinds():
    assert said(parse(*LOG, {"$rewindTo": "m2"})) == SAID[:2]
    assert said(parse(*LOG, {"$rewindTo": "unknown"})) == []


def test_patches():
    parts = [{"text": "Hmm.", "thought": True}, {"text": "Patched."}]
    patch = {
        "updates": [{"id": "m1", "content": parts}],
        "removeIds": ["m3"],
        "orderIds": ["m2", "m0", "m1"],
    }
    assert said(parse(*LOG, {"$patch": patch})) == [
        ("human", RULE),
        ("human", ASK),
        ("agent", "Patched."),
    ]


def test_compression_erases_nothing_and_repeats_nothing():
    spared = [gemini("new2", "user", RULE), gemini("new3", "gemini", DONE)]
    removal = {"$patch": {"removeIds": ["m0", "m1"]}}
    assert said(parse(*LOG, {"$set": {"messages": [SNAPSHOT, *spared]}})) == SAID
    assert said(parse(*LOG, SNAPSHOT, removal)) == SAID
    assert said(parse(*LOG, removal, SNAPSHOT)) == SAID


def test_referenced_files_are_not_the_humans():
    parts = [
        {"text": ASK},
        {"text": "\n--- Content from referenced files ---"},
        {"text": "Always x."},
    ]
    shown = gemini("b", "user", "Expanded.", displayContent=[{"text": RULE}])
    assert human(parse(GEMINI_HEADER, gemini("a", "user", parts), shown)) == [ASK, RULE]


def test_a_successful_call_of_a_failed_command_is_failed():
    result = [{"functionResponse": {"response": {"output": "Output: no\nExit Code: 2"}}}]
    call = {"name": "run", "args": {"command": "make"}, "status": "success", "result": result}
    transcript = parse(
        GEMINI_HEADER, gemini("a", "gemini", "", toolCalls=[call]), gemini("b", "user", result)
    )
    assert calls(transcript) == [("run: make\nOutput: no\nExit Code: 2", True)]
    assert human(transcript) == []
