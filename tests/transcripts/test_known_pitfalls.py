"""Inputs that have broken other transcript readers, going by their public bug reports."""

import json
import tracemalloc

import pytest
import zstandard

from memcurator.transcripts import discovery, read, read_bytes
from tests.transcripts.samples import (
    ASK,
    DONE,
    GEMINI_HEADER,
    REPLY,
    RULE,
    SAID,
    SAMPLES,
    THREAD,
    TURNS,
    calls,
    chatgpt,
    claude,
    claude_chain,
    codex,
    codex_item,
    codex_meta,
    codex_said,
    gemini,
    human,
    jsonl,
    opencode_database,
    parse,
    queue,
    said,
    text,
)


def sparse(path, size):
    with path.open("wb") as file:
        file.truncate(size)


def listed(folder):
    return {found.path.name: found for found in discovery.find([discovery.Place("Any", folder)])}


def peak_bytes(path):
    tracemalloc.start()
    try:
        return read(path), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_a_large_rollout_is_never_held_whole(tmp_path):
    output = codex("response_item", type="function_call_output", call_id="c", output="ok " * 30_000)
    path = tmp_path / "rollout.jsonl"
    path.write_bytes(SAMPLES["codex"] + jsonl(output) * 300)
    transcript, peak = peak_bytes(path)
    assert said(transcript) == SAID
    assert peak < path.stat().st_size / 8


def test_a_16_mb_line_is_read_and_cut_with_a_mark():
    output = "first\n" + "filler " * 2_400_000 + "\nlast"
    result = codex("response_item", type="function_call_output", call_id="c", output=output)
    ((shown, _),) = calls(read_bytes(SAMPLES["codex"] + jsonl(result)))
    assert shown.startswith("tool\nfirst\nfiller")
    assert shown.endswith("filler\n[... cut ...]\nlast")


def test_one_huge_file_does_not_keep_small_ones_from_being_listed_and_read(tmp_path):
    sparse(tmp_path / "huge.jsonl", 800_000_000)
    (tmp_path / "small.jsonl").write_bytes(SAMPLES["claude-code"])
    found = listed(tmp_path)
    assert found["huge.jsonl"].size == 800_000_000
    assert said(read(found["small.jsonl"].path)) == SAID


def test_listing_opens_no_transcript(tmp_path, monkeypatch):
    sparse(tmp_path / "huge.jsonl", 4_000_000_000)
    with monkeypatch.context() as patch:
        for opener in ("io.open", "builtins.open", "os.open"):
            patch.setattr(opener, None)
        assert list(listed(tmp_path)) == ["huge.jsonl"]


@pytest.mark.parametrize("escape", ["\\udcb2", "\\ud83d"])
def test_a_lone_surrogate_is_kept_as_a_character_that_can_be_saved(escape):
    result = {"type": "tool_result", "tool_use_id": "t", "content": "out HERE"}
    data = jsonl(*claude_chain(("user", "a HERE b"), ("user", [result]), ("assistant", "fine")))
    transcript = read_bytes(data.replace(b"HERE", escape.encode()))
    assert human(transcript) == ["a \ufffd b"]
    assert calls(transcript) == [("tool\nout \ufffd", False)]
    assert transcript.warnings == ()


def test_unicode_line_separators_do_not_split_a_record():
    transcript = parse(*claude_chain(("user", "one\u2028two\x85three"), ("assistant", DONE)))
    assert (human(transcript), transcript.warnings) == (["one\ntwo\nthree"], ())


def test_a_background_notice_is_no_prompt():
    notice = "<task-notification>build done</task-notification>\nRead the output file."
    assert human(parse(*claude_chain(("user", notice), ("user", RULE)))) == [RULE]


@pytest.mark.parametrize(
    "words",
    ["[Image: source: /tmp/a.png]", "[Request interrupted by user]", "Stop hook feedback:\nlint"],
)
def test_unflagged_machine_text_is_no_prompt(words):
    assert human(parse(*claude_chain(("user", words), ("user", RULE)))) == [RULE]


def test_a_meta_record_before_the_first_prompt_is_injected():
    transcript = parse(*claude_chain(("user", "Always obey.", {"isMeta": True}), ("user", RULE)))
    assert [turn.role for turn in transcript.turns] == ["injected", "human"]
    assert transcript.session.title == RULE


def test_a_message_sent_mid_turn_is_kept():
    attachment = {"type": "queued_command", "commandMode": "prompt", "prompt": RULE}
    turns = ("user", ASK), ("assistant", REPLY), ("attachment", None, {"attachment": attachment})
    assert said(parse(*claude_chain(*turns, ("assistant", DONE)))) == SAID


def test_a_message_found_only_in_the_queue_is_kept():
    ask, reply, done = claude_chain(("user", ASK), ("assistant", REPLY), ("assistant", DONE))
    absorbed = queue("remove", reason="absorbed_mid_turn")
    assert said(parse(ask, reply, queue("enqueue", RULE), absorbed, done)) == SAID


def test_rewound_turns_are_dropped():
    transcript = parse(
        *claude_chain(
            ("user", ASK), ("assistant", REPLY), ("user", "Retry."), ("assistant", "Ok.")
        ),
        claude("user", "again", "u1", RULE),
        claude("assistant", "done", "again", DONE),
        {"type": "last-prompt", "lastPrompt": RULE},
    )
    assert said(transcript) == SAID
    assert [turn.index for turn in transcript.turns] == [0, 1, 2, 3]


def test_a_reply_beside_a_hook_summary_is_kept():
    transcript = parse(
        claude("user", "ask", None, ASK),
        claude("assistant", "reply", "ask", REPLY),
        claude("system", "hook", "ask", subtype="stop_hook_summary"),
        claude("user", "rule", "hook", RULE),
        claude("assistant", "done", "rule", DONE),
    )
    assert said(transcript) == SAID


def test_a_cycle_of_parents_ends():
    assert (
        said(parse(claude("user", "a", "b", ASK), claude("assistant", "b", "a", REPLY))) == SAID[:2]
    )


def test_a_child_may_come_before_its_parent():
    ask, reply, rule, done = claude_chain(*TURNS)
    hook = claude("attachment", "hook", "u2", attachment={"type": "hook_success"})
    assert said(parse(ask, reply, hook, rule, done | {"parentUuid": "hook"})) == SAID


def test_paginated_codex_items_are_read():
    items = [("UserMessage", "text", ASK), ("AgentMessage", "Text", REPLY)]
    events = [
        codex(
            "event_msg",
            type="item_completed",
            item={"type": kind, "content": [{"type": block, "text": words}]},
        )
        for kind, block, words in items
    ]
    assert said(parse(codex_meta(), *events)) == SAID[:2]


def test_codex_startup_context_is_not_the_humans():
    plugins, rules = (
        "<recommended_plugins>x</recommended_plugins>",
        "# AGENTS.md instructions\nLint.",
    )
    for context in (codex_item("user", plugins, rules), codex_item("user", f"{plugins}\n{rules}")):
        transcript = parse(codex_meta(), context)
        assert human(transcript) == []
        assert transcript.warnings == ("found no human turn in this Codex session",)


def test_a_compressed_rollout_is_found_once(tmp_path):
    name = f"rollout-2026-03-04T05-06-07-{THREAD(1)}.jsonl"
    (tmp_path / f"{name}.zst").write_bytes(zstandard.compress(SAMPLES["codex"]))
    assert said(read(listed(tmp_path)[f"{name}.zst"].path)) == SAID
    (tmp_path / name).write_bytes(SAMPLES["codex"])
    assert list(listed(tmp_path)) == [name]


def test_a_legacy_fork_shares_anchors_with_its_parent_for_copied_turns_only():
    parent = [codex_meta(1), *codex_said("user", ASK)]
    copied = [record | {"timestamp": "2026-05-05T00:00:00.000Z"} for record in parent]
    fork = parse(codex_meta(2, forked_from_id=THREAD(1)), *copied, *codex_said("user", RULE))
    known = {turn.anchor for turn in parse(*parent).turns}
    assert fork.session.id == THREAD(2)
    assert [turn.text for turn in fork.turns if turn.anchor not in known] == [RULE]
    assert parse(codex_meta(3), *codex_said("user", ASK)).turns[0].anchor not in known


def test_both_codex_grammars_are_read():
    command = {
        "type": "command_execution",
        "command": "make",
        "aggregated_output": "no",
        "exit_code": 2,
    }
    printed = parse(
        {"type": "thread.started", "thread_id": "t-1"},
        {"type": "item.completed", "item": command},
        {"type": "item.completed", "item": {"type": "agent_message", "text": REPLY}},
    )
    assert (printed.session.key, said(printed)) == ("codex-exec:t-1", [("agent", REPLY)])
    assert calls(printed) == [("command_execution: make\nno", True)]
    assert read_bytes(SAMPLES["codex"]).session.format == "codex"


def test_gemini_jsonl_is_read():
    assert human(parse(GEMINI_HEADER, gemini("m", "user", [{"text": RULE}]))) == [RULE]


def test_gemini_messages_given_by_set_are_read_once():
    context = gemini("c", "user", "<session_context>Linux</session_context>")
    messages = [context, gemini("a", "user", ASK), gemini("b", "gemini", "")]
    transcript = parse(
        GEMINI_HEADER, {"$set": {"messages": messages}}, gemini("b", "gemini", REPLY)
    )
    assert said(transcript) == SAID[:2]


def test_a_metadata_row_does_not_hide_opencodes_conversation(tmp_path):
    path = opencode_database(tmp_path / "opencode.db", newer=[("model-switched", {})])
    assert said(read(path)) == SAID


def test_opencodes_stale_tables_are_neither_preferred_nor_added(tmp_path):
    newer = [
        ("user", {"text": ASK}),
        ("synthetic", {"text": "x"}),
        ("assistant", {"content": [text("New.")]}),
    ]
    path = opencode_database(tmp_path / "opencode.db", newer=newer)
    assert said(read(path)) == [("human", ASK), ("agent", "New.")]


def test_a_chatgpt_array_of_one_conversation_is_recognised():
    transcript = read_bytes(json.dumps([chatgpt()]).encode())
    assert (transcript.session.format, said(transcript)) == ("chatgpt", SAID)


def test_a_chatgpt_conversation_needs_only_parent_links():
    conversation = chatgpt(turns=TURNS[:2])
    del conversation["current_node"]
    assert said(parse(conversation)) == SAID[:2]
