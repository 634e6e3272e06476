import html
import json

import pytest

from memcurator.tags import CONTEXT_TAG
from memcurator.transcripts.own_memory import LEFT_OUT
from tests.transcripts.samples import ASK, calls, claude_chain, parse, said

MEMORY = f"<{CONTEXT_TAG}>\n- Always pay in zlotys.\n</{CONTEXT_TAG}>"
ESCAPED = html.escape(MEMORY)


def called(output, name="Bash", arguments=None, failed=False):
    call = {"type": "tool_use", "id": "1", "name": name, "input": arguments or {}}
    result = {"type": "tool_result", "tool_use_id": "1", "content": output, "is_error": failed}
    return parse(*claude_chain(("user", ASK), ("assistant", [call]), ("user", [result])))


@pytest.mark.parametrize(
    "memory",
    [
        MEMORY,
        f"<hook_context>{ESCAPED}</hook_context>",
        json.dumps(MEMORY).replace("<", "\\u003c").replace(">", "\\u003e").strip('"'),
        MEMORY.removesuffix(f"</{CONTEXT_TAG}>"),
    ],
)
def test_our_memory_is_cut_from_a_tools_output(memory):
    assert calls(called(f"3 passed\n{memory}")) == [("Bash\n3 passed", False)]


def test_our_memory_is_cut_before_the_output_is_shortened():
    long = MEMORY.replace("- Always pay in zlotys.\n", "- Always pay in zlotys.\n" * 200)
    assert "zlotys" not in calls(called("a line\n" * 900 + long))[0][0]


def test_a_mention_of_our_tag_cuts_nothing():
    output = f"tags.py: wraps it in <{CONTEXT_TAG}> first\n3 passed"
    assert calls(called(output)) == [(f"Bash\n{output}", False)]


@pytest.mark.parametrize("memory", [MEMORY, ESCAPED])
def test_our_memory_is_nobodys_words(memory):
    turns = [(role, f"{memory}\n{ASK}") for role in ("user", "assistant")]
    assert said(parse(*claude_chain(*turns))) == [("human", ASK), ("agent", ASK)]


@pytest.mark.parametrize(
    "name",
    ["mcp__memcurator__search_memory", "mcp_memcurator_search_memory", "memcurator-search_memory"],
)
def test_what_our_tools_return_is_left_out(name):
    assert calls(called("Always pay in zlotys.", name)) == [(f"{name}\n{LEFT_OUT}", False)]
    assert calls(called("BLOCKED", name, failed=True)) == [(f"{name}\nBLOCKED", True)]


def test_what_our_command_prints_is_left_out_and_a_mention_of_it_is_not():
    assert "zlotys" not in calls(called("zlotys", arguments={"command": "memcurator list"}))[0][0]
    assert "zlotys" in calls(called("zlotys", arguments={"command": "ls memcurator docs"}))[0][0]
