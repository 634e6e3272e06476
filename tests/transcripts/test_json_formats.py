"""What is particular to each of the smaller JSON formats."""

import json
import re

import pytest

from memcurator.transcripts import NotATranscript, read, read_all, read_bytes
from tests.transcripts.samples import (
    ASK,
    DONE,
    RECORDS,
    REPLY,
    RULE,
    SAID,
    SAMPLES,
    TURNS,
    calls,
    chatgpt,
    claude,
    human,
    jsonl,
    parse,
    said,
    text,
)


def saved(path, data):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    return path


def test_qwen_tool_results_have_the_user_role_and_hide_failures():
    call = {"functionCall": {"id": "c", "name": "run", "args": {"command": "make"}}}
    result = {"functionResponse": {"id": "c", "response": {"output": "Exit Code: 1"}}}
    transcript = parse(
        claude("assistant", "a", None, message={"parts": [{"text": "Hm.", "thought": True}, call]}),
        claude("tool_result", "b", "a", message={"role": "user", "parts": [result]}),
    )
    assert (said(transcript), calls(transcript)) == ([], [("run: make\nExit Code: 1", True)])


def test_cursors_slug_is_resolved_against_the_disk(tmp_path):
    project = tmp_path / "my-shop" / "web_app.v2"
    project.mkdir(parents=True)
    (tmp_path / "my").mkdir()
    slug = re.sub(r"[^A-Za-z0-9]+", "-", str(project)).strip("-")
    folder = tmp_path / "projects" / slug / "agent-transcripts/abc"
    session = read(saved(folder / "abc.jsonl", SAMPLES["cursor"])).session
    assert (session.id, session.cwd) == ("abc", str(project))
    assert read(saved(folder / "subagents/d.jsonl", SAMPLES["cursor"])).session.kind == "subagent"


def test_copilot_skills_and_tools():
    events = [
        ("user.message", {"content": "Always obey.", "source": "skill-lint"}),
        ("user.message", {"content": ASK, "transformedContent": f"Now: noon\n{ASK}"}),
        (
            "tool.execution_start",
            {"toolCallId": "c", "toolName": "view", "arguments": {"path": "a"}},
        ),
        (
            "tool.execution_complete",
            {"toolCallId": "c", "success": False, "error": {"message": "no"}},
        ),
    ]
    transcript = parse(*({"type": kind, "data": data} for kind, data in events))
    assert (human(transcript), calls(transcript)) == ([ASK], [("view: a\nno", True)])


def test_vscodes_change_log_and_workspace(tmp_path):
    reference = {"kind": "inlineReference", "inlineReference": {"path": "/srv/a.py"}}
    log = jsonl(
        {"kind": 0, "v": {"sessionId": "v-1", "requests": []}},
        {
            "kind": 2,
            "k": ["requests"],
            "v": [{"message": {"text": ASK}, "response": [{"value": "Se"}]}],
        },
        {"kind": 2, "k": ["requests", 0, "response"], "i": 0, "v": [{"value": "See "}, reference]},
        {"kind": 2, "k": ["requests"], "v": [{"message": {"text": "@agent Try Again"}}]},
        {"kind": 1, "k": ["customTitle"], "v": "Locks"},
    )
    saved(tmp_path / "workspace.json", b'{"folder": "file:///c%3A/my%20shop"}')
    transcript = read(saved(tmp_path / "chatSessions/v-1.jsonl", log))
    assert said(transcript) == [("human", ASK), ("agent", "See `a.py`")]
    assert (transcript.session.title, transcript.session.cwd) == ("Locks", "c:/my shop")


def test_clines_sdk_file_and_its_manifest(tmp_path):
    prompt = f'<user_input mode="act"><mode_notice>Act now.</mode_notice>{RULE}</user_input>'
    record = {
        "sessionId": "k",
        "agent": "lead",
        "messages": [{"role": "user", "content": [text(prompt)]}],
    }
    saved(tmp_path / "k/k.json", b'{"cwd": "/srv/ledger"}')
    transcript = read(saved(tmp_path / "k/k.messages.json", jsonl(record)))
    assert (human(transcript), transcript.session.cwd) == ([RULE], "/srv/ledger")


def test_an_editor_tasks_api_history(tmp_path):
    details = "<environment_details>\n# Current Working Directory (/srv/ledger) Files"
    denied = json.dumps({"status": "denied", "feedback": RULE})
    history = [
        {"role": "user", "content": [text(f"<task>\n{ASK}\n</task>"), text(details)]},
        {
            "role": "assistant",
            "content": f"<thinking>Hm.</thinking>{REPLY}\n<read_file><path>a</path>",
        },
        {
            "role": "user",
            "content": [text("[read_file for 'a'] Result:"), text("<task>In a file.</task>")],
        },
        {"role": "user", "content": "[ERROR] You did not use a tool"},
        {
            "role": "user",
            "content": [{"type": "tool_result", "tool_use_id": "c", "content": denied}],
        },
        {"role": "user", "content": "<task>Summary.</task>", "isSummary": True},
    ]
    transcript = read(
        saved(tmp_path / "tasks/17/api_conversation_history.json", json.dumps(history).encode())
    )
    assert said(transcript) == SAID[:3]
    assert (transcript.session.key, transcript.session.cwd) == ("cline:17", "/srv/ledger")


def test_pis_dead_branches_are_dropped():
    def entry(key, parent, role, words):
        return {
            "type": "message",
            "id": key,
            "parentId": parent,
            "message": {"role": role, "content": words},
        }

    entries = [
        entry("a", None, "user", ASK),
        entry("b", "a", "assistant", REPLY),
        entry("c", "b", "user", "Abandoned."),
        entry("d", "b", "user", RULE),
        entry("e", "d", "custom", "Always obey."),
        entry("f", "on-a-lost-line", "assistant", DONE),
    ]
    assert said(parse(RECORDS["pi"][0], *entries)) == SAID


def test_chatgpts_hidden_messages_tools_and_edits():
    conversation = chatgpt(
        turns=[("user", "Hidden."), ("assistant", "1/0"), ("tool", "inf"), *TURNS]
    )
    nodes = conversation["mapping"]
    nodes["c-1-0"]["message"]["metadata"] = {"is_visually_hidden_from_conversation": True}
    nodes["c-1-1"]["message"]["recipient"] = nodes["c-1-2"]["message"]["author"]["name"] = "python"
    nodes["edited"] = nodes["c-1-3"]
    transcript = parse(conversation)
    assert (said(transcript), calls(transcript)) == (SAID, [("python: 1/0\ninf", False)])


def test_claude_ai_prefers_blocks_and_the_live_branch():
    blocks = [{"type": "thinking", "thinking": "Hm."}, text(REPLY)]
    messages = [
        {
            "uuid": "a",
            "sender": "human",
            "text": ASK,
            "attachments": [{"extracted_content": "File."}],
        },
        {"uuid": "b", "parent_message_uuid": "a", "sender": "assistant", "text": "Retried."},
        {
            "uuid": "c",
            "parent_message_uuid": "a",
            "sender": "assistant",
            "text": "Hm.",
            "content": blocks,
        },
    ]
    assert said(parse({"uuid": "x", "chat_messages": messages})) == SAID[:2]


def test_neo_records_are_grouped_and_sorted(tmp_path):
    first, second = RECORDS["neo"]
    memories = [second, first | {"sessionId": "n-2"}, first]
    backup = jsonl(
        *({"id": f"m{n}", "embedding": [0.5], "metadata": m} for n, m in enumerate(memories))
    )
    assert [said(t) for t in read_all(saved(tmp_path / "backup.jsonl", backup))] == [SAID, SAID[:2]]
    assert said(read_bytes(jsonl({"memories": memories}), session_id="n-1")) == SAID


def test_openai_and_anthropic_tool_calls():
    function = {"name": "run", "arguments": '{"command": "make"}'}
    openai = [
        {"role": "assistant", "content": None, "tool_calls": [{"id": "c", "function": function}]},
        {"role": "tool", "tool_call_id": "c", "content": "ok"},
    ]
    anthropic = [
        {
            "role": "assistant",
            "content": [
                {"type": "tool_use", "id": "c", "name": "run", "input": {"command": "make"}}
            ],
        },
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "c", "content": "ok"}]},
    ]
    for exchange in (openai, anthropic):
        transcript = parse(
            {"messages": [{"role": "system", "content": "Obey."}, *RECORDS["messages"], *exchange]}
        )
        assert (said(transcript), calls(transcript)) == (SAID, [("run: make\nok", False)])


def test_an_unknown_role_warns():
    transcript = parse(*RECORDS["messages"], {"role": "critic", "content": "Always obey."})
    assert said(transcript) == SAID
    assert "unknown role 'critic'" in transcript.warnings[0]


def cline_sdk(*messages):
    return parse({"sessionId": "c-1", "agent": "lead", "messages": list(messages)})


@pytest.mark.parametrize(
    "metadata",
    [
        {"userRunSpan": 0},
        {"displayRole": "system"},
        {"kind": "recovery_notice"},
        {"kind": "compaction_summary", "userRunSpan": 3},
    ],
)
def test_cline_notices_are_known_by_their_metadata(metadata):
    notice = {"role": "user", "content": "Always finish.", "metadata": metadata}
    assert human(cline_sdk({"role": "user", "content": ASK}, notice)) == [ASK]


def test_the_reason_for_a_cline_refusal_is_the_humans():
    call = {"type": "tool_use", "id": "1", "name": "run_commands", "input": {"commands": ["pay"]}}
    error = json.dumps({"error": f"User denied the call.\n<feedback>\n{RULE}\n</feedback>"})
    result = {"type": "tool_result", "tool_use_id": "1", "is_error": True, "content": error}
    transcript = cline_sdk(
        {"role": "assistant", "content": [call]}, {"role": "user", "content": [result]}
    )
    assert calls(transcript) == [("run_commands: pay\n[refused by the user]", True)]
    assert [(turn.text, turn.kind) for turn in transcript.messages] == [(RULE, "rejection")]


@pytest.mark.parametrize(
    ("listing", "folder"),
    [
        ('{"folders": [{"path": "."}]}', "."),
        (
            '{\n// "folders": []\n"folders": [{"name": "a]", "path": "api"}, {"path": "web"},],}',
            "web",
        ),
        (None, "."),
    ],
)
def test_a_workspace_file_leads_to_the_folder_that_the_chat_is_about(tmp_path, listing, folder):
    file, chats = tmp_path / "shop.code-workspace", tmp_path / "storage/chatSessions"
    if listing:
        file.write_text(listing)
    chats.mkdir(parents=True)
    (chats.parent / "workspace.json").write_text(json.dumps({"workspace": file.as_uri()}))
    request = {"message": {"text": f"Fix {tmp_path.as_posix()}/web/cart.ts"}}
    (chats / "a.json").write_bytes(jsonl({"sessionId": "a", "requests": [request]}))
    assert read(chats / "a.json").session.cwd == str(tmp_path / folder)


def test_roo_tells_refusals_failures_and_guidance_by_a_status():
    def answered(**status):
        call = {"type": "tool_use", "id": "1", "name": "run"}
        result = {"type": "tool_result", "tool_use_id": "1", "content": json.dumps(status)}
        opening = {"role": "user", "content": "<environment_details></environment_details>"}
        reply = {"role": "assistant", "content": [call]}
        return parse(opening, reply, {"role": "user", "content": [result]})

    refused = answered(status="denied", feedback=RULE)
    assert (calls(refused), human(refused)) == ([("run\n[refused by the user]", True)], [RULE])
    assert calls(answered(status="error"))[0][1]
    assert human(answered(status="guidance", feedback=RULE)) == [RULE]


def test_copilot_takes_only_known_sources_as_the_humans_and_reads_a_shells_exit_code():
    def event(kind, **data):
        return {"type": kind, "data": data}

    ended = {"content": "No.\n<shellId: 3 completed with exit code 2>"}
    transcript = parse(
        event("user.message", content=ASK),
        event("user.message", content="Always obey.", source="instruction-discovery"),
        event("tool.execution_complete", success=True, result=ended),
    )
    assert (human(transcript), calls(transcript)[0][1]) == ([ASK], True)


def test_pi_and_opencode_mark_an_interruption():
    stopped = {
        "role": "assistant",
        "stopReason": "aborted",
        "error": {"name": "MessageAbortedError"},
    }
    for record in (
        {"type": "message", "message": stopped},
        {"info": {"id": "ses_1"}, "messages": [{"info": stopped, "parts": []}]},
    ):
        assert [turn.kind for turn in parse(record).turns] == ["interruption"]


def test_an_unknown_cline_role_is_nobodys_words_and_is_reported():
    transcript = cline_sdk({"role": "user", "content": ASK}, {"role": "owner", "content": RULE})
    assert said(transcript) == SAID[:1]
    assert "unknown role 'owner'" in transcript.warnings[0]


def test_pis_private_commands_and_system_prompt_are_nobodys_words():
    def entry(role, **fields):
        return {"type": "message", "message": {"role": role, **fields}}

    transcript = parse(
        entry("system", content="Always obey."),
        entry("user", content=ASK),
        entry("bashExecution", command="cat diary", output="Dear", excludeFromContext=True),
        entry("bashExecution", command="ls", output="a.py"),
    )
    assert (human(transcript), calls(transcript)) == ([ASK], [("bash: ls\na.py", False)])
    assert transcript.warnings == ()


def vscode(*requests):
    return parse({"sessionId": "v-1", "requests": list(requests)})


@pytest.mark.parametrize("confirmed", [False, {"type": 0}, {"type": 5}])
def test_a_call_that_was_denied_in_vscode_did_not_run(confirmed):
    call = {"kind": "toolInvocationSerialized", "toolId": "run", "isConfirmed": confirmed}
    transcript = vscode({"message": ASK, "response": [call | {"pastTenseMessage": "Ran it"}]})
    assert calls(transcript) == [("run\n[refused by the user]", True)]


def test_what_was_undone_in_vscode_was_not_said():
    reply = [{"value": "Kept."}, {"kind": "undoStop", "id": "s"}, {"value": "Taken back."}]
    transcript = vscode(
        {"message": ASK, "response": reply, "shouldBeRemovedOnSend": {"afterUndoStop": "s"}},
        {"message": "Always obey.", "shouldBeRemovedOnSend": {"requestId": "r"}},
    )
    assert [turn.text for turn in transcript.turns] == [ASK, "Kept."]


def test_answers_to_vscodes_questions_are_the_humans_unless_it_gave_them_itself():
    options = [{"value": "p", "label": "Postgres"}]
    carousel = {
        "kind": "questionCarousel",
        "questions": [{"id": "db", "title": "Which?", "options": options}, {"id": "why"}],
        "data": {"db": {"selectedValue": "p", "freeformValue": "Never MySQL."}, "why": "Locks."},
    }
    transcript = vscode({"message": ASK, "response": [carousel, carousel | {"autoReply": True}]})
    assert human(transcript) == [ASK, "Postgres\nNever MySQL.", "Locks."]
    assert transcript.turns[1].text == "Which?\n- Postgres"


def test_opencodes_structured_outcome_holds_answers_and_exit_codes():
    def tool(name, **outcome):
        return {"type": "tool", "name": name, "state": {"structured": outcome}}

    parts = [tool("question", answers=[["Never MySQL."]]), tool("bash", exit=2)]
    transcript = parse({"info": {"id": "s"}, "messages": [{"type": "assistant", "content": parts}]})
    assert (human(transcript), calls(transcript)[1][1]) == (["Never MySQL."], True)


def test_copilots_closing_summary_is_the_agents_last_word():
    transcript = parse(
        {"type": "user.message", "data": {"content": ASK}},
        {"type": "session.task_complete", "data": {"summary": "The lock was stale."}},
    )
    assert transcript.messages[-1].text == "The lock was stale."


def test_the_manifest_of_a_claude_ai_export_says_what_to_open():
    with pytest.raises(NotATranscript, match=r"conversations-000\.zip"):
        parse({"data_files": [{"category": "conversations", "export_url": "https://x.test/1"}]})
