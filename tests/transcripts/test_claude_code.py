import pytest

from memcurator.transcripts import read
from tests.transcripts.samples import (
    ASK,
    DONE,
    RECORDS,
    REPLY,
    RULE,
    SAID,
    STAMP,
    TURNS,
    calls,
    claude,
    claude_chain,
    human,
    jsonl,
    parse,
    queue,
    said,
    text,
)

REFUSAL = "The user doesn't want to proceed with this tool use."


def tool_exchange(name, arguments, output, failed=False, **fields):
    call = {"type": "tool_use", "id": "t", "name": name, "input": arguments}
    result = {"type": "tool_result", "tool_use_id": "t", "content": output, "is_error": failed}
    return parse(*claude_chain(("user", ASK), ("assistant", [call]), ("user", [result], fields)))


def kinds(transcript):
    return [
        (turn.role, turn.kind, turn.text) for turn in transcript.turns[1:] if turn.role != "tool"
    ]


def test_the_session_is_described():
    titles = {"type": "custom-title", "customTitle": "Mine"}, {"type": "ai-title", "aiTitle": "Its"}
    session = parse(*RECORDS["claude-code"], *titles).session
    assert (session.id, session.title, session.kind) == ("s-1", "Mine", "interactive")
    assert (session.cwd, session.branch, session.started) == ("/srv/ledger", "main", STAMP)


def test_another_sessions_summary_is_no_title():
    summary = {"type": "summary", "summary": "Elsewhere", "leafUuid": "unknown"}
    assert parse(summary, *RECORDS["claude-code"]).session.title == ASK


def test_a_call_and_its_result_are_one_turn():
    turn = tool_exchange(
        "Edit", {"file_path": "a.py", "new_string": "x"}, [text("No match")], True
    ).turns[1]
    assert (turn.text, turn.tool, turn.failed, turn.paths) == (
        "Edit: a.py\nNo match",
        "Edit",
        True,
        ("a.py",),
    )


@pytest.mark.parametrize("line", ["plain words here", 'é → "quoted" \\ 😀'])
def test_long_output_keeps_its_ends(line):
    output = "\n".join(f"{number} {line}" for number in range(2000))
    ((shown, _),) = calls(tool_exchange("Bash", {"command": "make"}, output))
    head, tail = shown.removeprefix("Bash: make\n").split("\n[... cut ...]\n")
    assert output.startswith(head)
    assert output.endswith(f"\n{tail}")
    assert 350 < len(head + tail) <= 450


@pytest.mark.parametrize(
    ("output", "fields"),
    [
        (f"{REFUSAL} To tell you how to proceed, the user said:\n{RULE}", {}),
        (f"{REFUSAL} the user said:\n{RULE}\n\nNote: The user's next message may be a rule.", {}),
        (f"{REFUSAL} the user said:\n{RULE}", {"userFeedback": RULE}),
        ("Reworded in a later release", {"userFeedback": RULE}),
    ],
)
def test_the_reason_for_a_rejection_is_the_humans(output, fields):
    assert kinds(tool_exchange("Bash", {}, output, True, **fields)) == [
        ("human", "rejection", RULE)
    ]


def test_a_rejection_without_a_reason_or_quoted_in_output_is_not():
    assert human(tool_exchange("Bash", {}, REFUSAL, True)) == [ASK]
    assert human(tool_exchange("Bash", {}, f"{REFUSAL} the user said:\n{RULE}")) == [ASK]


def test_questions_and_answers():
    questions = {"questions": [{"question": "Which?", "options": [{"label": "Red"}]}]}
    outcome = {"answers": {"Which?": "Red"}, "annotations": {"Which?": {"notes": RULE}}}
    assert kinds(tool_exchange("AskUserQuestion", questions, "ok", toolUseResult=outcome)) == [
        ("agent", "question", "Which?\n- Red"),
        ("human", "answer", f"Red\n{RULE}"),
    ]


def test_a_plan_is_the_agents():
    assert kinds(tool_exchange("ExitPlanMode", {"plan": "Step 1"}, "ok")) == [
        ("agent", "plan", "Step 1")
    ]


@pytest.mark.parametrize(
    ("fields", "kind"),
    [
        ({"isCompactSummary": True}, "compaction"),
        ({"isSidechain": True}, "subagent"),
        ({"planContent": "x"}, "plan"),
        ({"promptSource": "system"}, ""),
        ({"origin": {"kind": "task-notification"}}, ""),
    ],
)
def test_flagged_records_are_injected(fields, kind):
    assert kinds(parse(*claude_chain(("user", ASK), ("user", RULE, fields)))) == [
        ("injected", kind, RULE)
    ]


def test_logged_api_traffic_is_not_read_again():
    blob = {"type": "api-request-blob", "message": {"role": "user", "content": ASK}}
    transcript = parse(*[blob] * 9, *RECORDS["claude-code"])
    assert (said(transcript), transcript.warnings) == (SAID, ())


def test_the_blocks_of_one_reply_are_merged():
    ask, *blocks = claude_chain(("user", ASK), ("assistant", "One."), ("assistant", "Two."))
    for block in blocks:
        block["message"]["id"] = "same"
    assert said(parse(ask, *blocks))[1:] == [("agent", "One.\n\nTwo.")]


@pytest.mark.parametrize(
    "fields", [{"gitBranch": None}, {"cwd": 3}, {"timestamp": {}}, {"isMeta": "no"}, {"origin": []}]
)
def test_an_odd_field_costs_only_itself(fields):
    transcript = parse(
        *claude_chain(("user", [text(ASK), 7, {"text": None}], fields), ("assistant", REPLY))
    )
    assert (said(transcript), transcript.warnings) == (SAID[:2], ())


def test_queued_messages_are_counted_once():
    attachment = {"type": "queued_command", "prompt": "second"}
    first, second, third = claude_chain(
        ("user", "first"), ("attachment", None, {"attachment": attachment}), ("user", "third")
    )
    transcript = parse(
        *(queue("enqueue", "first"), queue("dequeue"), first),
        *(queue("enqueue", "second"), queue("remove"), second),
        *(queue("enqueue", "thi"), queue("popAll", "thi"), queue("enqueue", '{"task_id":"1"}')),
        *(queue("enqueue", "third"), queue("remove"), third),  # absorbed, then typed again
    )
    assert human(transcript) == ["first", "second", "third", "third"]


def test_a_first_prompt_that_is_sent_again_replaces_the_first():
    retried = claude("user", "again", None, RULE)
    assert human(parse(*claude_chain(*TURNS[:2]), retried)) == [RULE]


def test_a_branch_that_is_taken_up_again_is_kept():
    detour, back = claude("user", "detour", "u1", "Aside."), claude("user", "back", "u3", "Go on.")
    assert {RULE, "Go on."} <= set(human(parse(*claude_chain(*TURNS), detour, back)))


def test_missing_or_redacted_parents_rewind_nothing():
    for parent in (None, "REDACTED", "lost"):
        records = [claude(role, f"u{n}", parent, words) for n, (role, words) in enumerate(TURNS)]
        assert said(parse(*records)) == SAID


def test_replayed_records_count_once():
    assert said(parse(*RECORDS["claude-code"] * 2)) == SAID


def test_a_fork_has_its_own_id_and_its_parents_anchors(tmp_path):
    path = tmp_path / "s-2.jsonl"
    path.write_bytes(
        jsonl(*RECORDS["claude-code"], claude("user", "new", "u3", "More.", sessionId="s-2"))
    )
    fork = read(path)
    assert fork.session.id == "s-2"
    assert fork.turns[:4] == parse(*RECORDS["claude-code"]).turns


def test_a_subagents_file_is_a_session_of_its_own():
    fields = {"isSidechain": True, "agentId": "a7"}
    transcript = parse(*claude_chain(("user", RULE, fields), ("assistant", DONE, fields)))
    assert (transcript.session.id, transcript.session.kind) == ("agent-a7", "subagent")
    assert said(transcript) == [("agent", DONE)]


@pytest.mark.parametrize(
    ("entrypoints", "kind"),
    [
        (["sdk-cli"] * 2, "headless"),
        (["sdk-ts"], "headless"),
        (["sdk-ts"] * 2, "interactive"),
        (["cli", "sdk-cli"], "interactive"),
    ],
)
def test_headless_runs_are_told_from_conversations(entrypoints, kind):
    prompts = (("user", RULE, {"entrypoint": entrypoint}) for entrypoint in entrypoints)
    assert parse(*claude_chain(*prompts)).session.kind == kind
