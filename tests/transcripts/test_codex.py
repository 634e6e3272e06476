import json

import zstandard

from memcurator.transcripts import discovery, read
from tests.transcripts.samples import (
    ASK,
    RECORDS,
    RULE,
    SAID,
    THREAD,
    TIME,
    TURNS,
    calls,
    codex,
    codex_item,
    codex_meta,
    codex_said,
    human,
    jsonl,
    parse,
    said,
)


def rollout(folder, name, first_ordinal, *records):
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"rollout-2026-03-04T05-06-{name}.jsonl"
    path.write_bytes(jsonl(*(r | {"ordinal": n} for n, r in enumerate(records, first_ordinal))))
    return path


def base(thread, end):
    return {"history_base": {"thread_id": THREAD(thread), "end_ordinal_exclusive": end}}


def test_the_session_is_described():
    git = {
        "branch": "main",
        "commit_hash": "abc",
        "repository_url": "https://u:p@host.test/o/r.git",
    }
    session = parse(codex_meta(git=git, source="exec"), *codex_said("user", ASK)).session
    assert (session.branch, session.commit, session.remote) == ("main", "abc", "host.test/o/r")
    assert (session.cwd, session.kind) == ("/srv/ledger", "headless")


def test_the_oldest_shape_has_no_envelope():
    context = "<environment_context>\n<cwd>/srv/old</cwd>\n</environment_context>"
    items = [codex_item(*turn)["payload"] for turn in [("user", context), *TURNS]]
    transcript = parse(
        {"id": "old", "timestamp": TIME, "instructions": None}, {"record_type": "state"}, *items
    )
    assert (said(transcript), transcript.session.id, transcript.session.cwd) == (
        SAID,
        "old",
        "/srv/old",
    )


def test_repeated_words_are_all_kept_with_anchors_of_their_own():
    transcript = parse(codex_meta(), *codex_said("user", "yes") * 2)
    assert human(transcript) == ["yes", "yes"]
    assert len({turn.anchor for turn in transcript.turns}) == 2


def test_a_user_item_with_no_event_is_not_the_humans():
    assert human(
        parse(codex_meta(), codex_item("user", "Injected."), *codex_said("user", ASK))
    ) == [ASK]


def test_exit_codes_and_patched_files():
    patch = "*** Begin Patch\n*** Update File: a.py\n@@\n*** End Patch"
    applied = json.dumps({"output": "Done", "metadata": {"exit_code": 0}})
    items = [
        {"type": "function_call", "name": "shell", "arguments": '{"command":["sh","-c","make"]}'},
        {"type": "function_call_output", "output": "Wall time: 1\nProcess exited with code 2"},
        {"type": "custom_tool_call", "name": "apply_patch", "input": patch},
        {"type": "custom_tool_call_output", "output": applied},
    ]
    transcript = parse(
        codex_meta(), *(codex("response_item", call_id="c", **item) for item in items)
    )
    assert calls(transcript) == [
        ("shell: make\nProcess exited with code 2", True),
        ("apply_patch: a.py\nDone", False),
    ]
    assert transcript.turns[1].paths == ("a.py",)


def test_compaction_repeats_nothing():
    compacted = codex(
        "compacted", message="So far: a lock", replacement_history=[codex_item("user", ASK)]
    )
    assert said(parse(*RECORDS["codex"], codex_item("assistant", "a lock"), compacted)) == SAID


def test_undo_drops_turns():
    undo = codex("event_msg", type="thread_rolled_back", num_turns=1)
    assert said(parse(*RECORDS["codex"], undo)) == SAID[:2]


def test_a_subagents_prompts_are_another_agents():
    transcript = parse(codex_meta(source={"subagent": {}}), *codex_said("user", RULE))
    assert [(turn.role, turn.kind) for turn in transcript.turns] == [("injected", "subagent")]


def test_rewinds_and_forks_are_followed_across_folders(tmp_path):
    first = rollout(
        tmp_path / "archived_sessions",
        f"01-{THREAD(1)}",
        0,
        codex_meta(1),
        *codex_said("user", ASK),
        *codex_said("user", "Abandoned."),
    )
    first.with_suffix(".jsonl.zst").write_bytes(zstandard.compress(first.read_bytes()))
    first.unlink()
    day = tmp_path / "sessions/2026/03/04"
    rewound = rollout(
        day,
        f"02-{THREAD(1)}_{THREAD(2)}",
        3,
        codex_meta(1, **base(1, 3)),
        *codex_said("user", RULE),
    )
    fork = rollout(
        day, f"03-{THREAD(3)}", 6, codex_meta(3, **base(2, 6)), *codex_said("user", "Forked.")
    )

    assert (read(fork).session.id, human(read(fork))) == (THREAD(3), [ASK, RULE, "Forked."])
    assert read(fork).turns[:2] == read(rewound).turns
    assert {found.path for found in discovery.find([discovery.Place("Codex", tmp_path)])} == {
        rewound,
        fork,
    }


def test_a_missing_or_circular_history_warns(tmp_path):
    for thread in (1, 9):
        path = rollout(
            tmp_path,
            f"01-{THREAD(1)}",
            5,
            codex_meta(1, **base(thread, 5)),
            *codex_said("user", RULE),
        )
        assert human(read(path)) == [RULE]
        assert "starts midway" in read(path).warnings[0]


def scripted(*items, output="Script completed", after=()):
    """A script's call, the events of what it did, its output, and any later events."""
    events = [codex("event_msg", type="item_completed", item=item) for item in (*items, *after)]
    return parse(
        codex_meta(),
        codex("response_item", type="custom_tool_call", call_id="s", name="exec", input="go()"),
        *events[: len(items)],
        codex("response_item", type="custom_tool_call_output", call_id="s", output=output),
        *events[len(items) :],
    )


def command(status, **fields):
    words = ["/bin/bash", "-lc", "make"]
    return {"type": "CommandExecution", "id": "e", "command": words, "status": status, **fields}


def test_what_a_script_did_is_read_in_its_place():
    patch = {"type": "FileChange", "id": "p", "changes": {"/srv/a.py": {}}, "status": "completed"}
    lookup = {"type": "McpToolCall", "id": "m", "server": "memcurator", "tool": "search_memory"}
    lookup |= {"arguments": {"query": "pay"}, "result": {"content": [{"text": RULE}]}}
    transcript = scripted(command("failed", exit_code=2, aggregated_output="No."), patch, lookup)
    assert calls(transcript) == [
        ("exec_command: make\nNo.", True),
        ("apply_patch: /srv/a.py", False),
        ("mcp__memcurator__search_memory: pay\n[memory from memcurator]", False),
    ]
    assert transcript.turns[1].paths == ("/srv/a.py",)


def test_a_refusal_is_told_after_the_scripts_output():
    transcript = scripted(output="aborted by user after 2.0s", after=[command("declined")])
    assert calls(transcript) == [("exec_command: make\n[refused by the user]", True)]


def test_a_scripts_own_fault_is_kept():
    fault = "Script failed\nTypeError"
    assert calls(scripted(output=fault)) == [(f"exec: go()\n{fault}", True)]
    assert calls(scripted(command("completed"), output=fault))[1] == (f"exec\n{fault}", True)


def test_an_event_does_not_repeat_a_direct_call():
    transcript = parse(
        codex_meta(),
        codex("response_item", type="function_call", call_id="e", name="shell"),
        codex("event_msg", type="item_completed", item=command("failed")),
        codex("response_item", type="function_call_output", call_id="e", output="No."),
    )
    assert calls(transcript) == [("shell\nNo.", True)]


def test_an_interruption_is_marked_once():
    event = codex("event_msg", type="turn_aborted", reason="interrupted")
    message = codex_item("user", "<turn_aborted>Stopped.</turn_aborted>")
    for told in ([event], [event, message], [message, event]):
        turns = parse(codex_meta(), *codex_said("user", ASK), *told).turns
        assert [turn.kind for turn in turns] == ["", "interruption"]


def test_sessions_that_nobody_started_are_headless():
    for meta in ({"source": {"internal": "memory_consolidation"}}, {"thread_source": "automation"}):
        assert parse(codex_meta(**meta), *codex_said("user", ASK)).session.kind == "headless"
