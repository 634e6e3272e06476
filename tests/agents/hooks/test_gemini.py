"""Gemini CLI's start context, which comes with a prompt whenever the session lacks it."""

import json

import pytest

RULE = "Read `@notes.md` first."
SNAPSHOT = {"id": "s", "type": "user", "content": [{"text": "<state_snapshot>So far"}]}


def message(message_id, context):
    parts = [{"text": "Hello."}, {"text": f"<hook_context>{context}</hook_context>"}]
    return {"id": message_id, "type": "user", "content": parts}


@pytest.fixture
def prompt(add, told, tmp_path):
    """Adds records to the transcript, then submits a prompt."""
    add(RULE)
    transcript = tmp_path / "chat.jsonl"

    def run(*records):
        with transcript.open("a") as file:
            file.writelines(json.dumps(record) + "\n" for record in records)
        return told("prompt", "gemini-cli", prompt="Hello.", transcript_path=str(transcript))

    return run


def test_it_comes_with_the_first_prompt_and_after_a_clear(prompt, told, cli):
    cli("setup", "gemini-cli", "--yes")
    assert told("session-start", "gemini-cli") == ""
    context = prompt()
    assert RULE in context
    assert prompt(message("a", context)) == ""
    assert told("session-start", "gemini-cli", source="resume") + prompt() == ""
    assert told("session-start", "gemini-cli", source="clear") + prompt() == context


@pytest.mark.parametrize(
    "loss", [SNAPSHOT, {"$patch": {"removeIds": ["a", "b"]}}, {"$rewindTo": "a"}]
)
def test_it_comes_again_once_the_history_has_lost_it(prompt, loss):
    context = prompt()
    assert prompt(message("a", context), {"$patch": {"removeIds": ["b"]}}) == ""
    assert prompt(loss) == context
    assert prompt(message("c", context)) == ""


def test_a_compression_that_spares_it_brings_no_copy(prompt):
    context = prompt()
    removal = {"$patch": {"removeIds": ["a"]}}
    assert prompt(message("a", context), SNAPSHOT, message("copy", context), removal) == ""


def test_without_the_prompt_hook_no_name_can_attach_a_file(prompt, told):
    assert "Read `\\@notes.md` first." in told("session-start", "gemini-cli")
    assert prompt() == ""
    told("session-start", "gemini-cli", source="resume")
    assert RULE in prompt()
