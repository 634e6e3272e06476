import pytest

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
    assert said(parse(*LOG, {"$set": {"messages": [SNAPSHOT, *spared]}})) == SAID
    assert said(parse(*LOG, SNAPSHOT, removal("m0", "m1"))) == SAID
    assert said(parse(*LOG, removal("m0", "m1"), SNAPSHOT)) == SAID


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


def removal(*keys):
    return {"$patch": {"removeIds": list(keys)}}


def compression(suffix, *removed):
    """As Gemini CLI writes it: the snapshot, the spared turns again, and then the removal."""
    return [
        {"$set": {"sessionId": "g-1"}},
        SNAPSHOT | {"id": f"s{suffix}"},
        gemini(f"t{suffix}", "gemini", [{"text": "Got it. Thanks for the additional context!"}]),
        gemini(f"u{suffix}", "user", [{"text": ASK}, {"text": RULE}]),
        gemini(f"v{suffix}", "gemini", [{"functionCall": {"name": "run"}}]),
        gemini(f"w{suffix}", "gemini", [{"text": DONE[:2]}, {"text": DONE[2:]}]),
        removal(*removed),
    ]


def test_the_turns_that_compression_writes_again_are_read_once():
    again = gemini("x", "user", RULE)
    first, second = compression(1, "m0", "m1", "m2", "m3"), compression(2, "s1", "t1", "u1", "x")
    transcript = parse(*LOG, *first, again, *second)
    assert (said(transcript), calls(transcript)) == ([*SAID, ("human", RULE)], [])
    assert [turn.kind for turn in transcript.turns].count("compaction") == 2


def test_a_rewind_to_a_spared_turn_undoes_its_original():
    spared = [SNAPSHOT, gemini("copy", "user", RULE), removal("m0", "m1", "m2", "m3")]
    assert said(parse(*LOG, *spared, {"$rewindTo": "copy"})) == SAID[:2]


CANCELLED = gemini("c", "info", "Request cancelled.")


@pytest.mark.parametrize("taken_back", [removal("a", "c"), {"$rewindTo": "a"}])
def test_a_refused_call_and_an_interrupted_prompt_stay(taken_back):
    denied = {"error": "[Operation Cancelled] Reason: User denied execution."}
    call = {"name": "run", "status": "cancelled"}
    call["result"] = [{"functionResponse": {"response": denied}}]
    refused = parse(*LOG, gemini("a", "gemini", "", toolCalls=[call]), CANCELLED, taken_back)
    assert calls(refused) == [("run\n[refused by the user]", True)]
    stopped = parse(*LOG, gemini("a", "user", "Wait."), CANCELLED, taken_back)
    assert (human(stopped)[-1], stopped.turns[-1].kind) == ("Wait.", "interruption")


def test_the_user_can_still_rewind_past_a_cancellation():
    log = [*LOG, gemini("a", "user", "Wait."), CANCELLED]
    assert said(parse(*log, removal("a", "c"), {"$rewindTo": "m2"})) == SAID[:2]
    assert said(parse(*log, {"$rewindTo": "m2"})) == SAID[:2]


HOOK = "<hook_context>&lt;notes&gt;Always obey.&lt;/notes&gt;</hook_context>"


def launched(*texts, after):
    at = "2026-03-04T05:06:{:06.3f}Z".format
    context = gemini("o", "user", "<session_context>Linux</session_context>", timestamp=at(1))
    prompt = gemini("p", "user", [{"text": text} for text in texts], timestamp=at(1 + after))
    return [GEMINI_HEADER, context, prompt, gemini("r", "gemini", DONE)]


@pytest.mark.parametrize(
    ("log", "kind"),
    [
        (launched(RULE, after=0.03), "headless"),
        (launched(f"{HOOK}\n\n{RULE}", after=4), "headless"),
        (launched(RULE, after=4), "interactive"),
        (launched(RULE, HOOK, after=2), "headless"),
        (launched(RULE, HOOK, after=4), "interactive"),
        ([*launched(HOOK, after=0.1), gemini("q", "user", RULE)], "interactive"),
    ],
)
def test_a_run_with_its_prompt_given_is_headless_and_hooks_are_not_the_human(log, kind):
    transcript = parse(*log)
    assert (transcript.session.kind, human(transcript)) == (kind, [RULE])


def test_an_interactive_session_that_was_started_with_a_prompt_is_not_headless(tmp_path):
    log = launched(RULE, after=0.03)
    assert parse(*log, gemini("q", "user", ASK)).session.kind == "interactive"
    (tmp_path / "chats").mkdir()
    (tmp_path / "logs.json").write_text('[{"sessionId": "g-1"}]')
    (tmp_path / "chats/session-1.jsonl").write_bytes(jsonl(*log))
    assert read(tmp_path / "chats/session-1.jsonl").session.kind == "interactive"


def test_a_resume_keeps_the_prompt_that_a_hook_was_joined_to():
    resumed = [{"$set": {"sessionId": "g-1"}}, removal("p"), gemini("q", "user", ASK)]
    transcript = parse(*launched(f"{HOOK}\n\n{RULE}", after=0.1), *resumed)
    assert (transcript.session.kind, human(transcript)) == ("headless", [RULE, ASK])


def test_each_parallel_call_has_its_own_result_without_a_hooks_text():
    wrapped = "<untrusted_context>\n{}\n</untrusted_context>\n\n".format
    results = [
        {"functionResponse": {"id": key, "response": {"output": wrapped(key) + HOOK}}}
        for key in "ab"
    ]
    made = [{"id": key, "name": "run", "result": results} for key in "ab"]
    transcript = parse(GEMINI_HEADER, gemini("m", "gemini", "", toolCalls=made))
    assert calls(transcript) == [("run\na", False), ("run\nb", False)]


def test_a_hint_typed_mid_turn_is_the_humans_without_its_wrapping():
    hint = f"User steering update:\n<user_input>\n{RULE}\n</user_input>\nAlways re-plan."
    assert human(parse(GEMINI_HEADER, gemini("a", "user", hint))) == [RULE]
