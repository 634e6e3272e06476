"""A tool call in full, as triggers are tried on it."""

import json

import pytest

from memcurator.transcripts import read_all
from tests.transcripts.samples import ASK, claude_chain, codex, codex_meta, jsonl


@pytest.fixture
def calls_in(tmp_path):
    def run(data, wanted=True):
        (path := tmp_path / "session").write_bytes(data.encode() if isinstance(data, str) else data)
        (transcript,) = read_all(path, calls=wanted)
        return [turn.call for turn in transcript.turns if turn.role == "tool"]

    return run


def test_a_call_has_its_arguments_its_folder_and_all_of_a_failure(calls_in):
    arguments, output = {"command": "make " + "all " * 200}, "warning\n" * 400 + "no rule"
    call = {"type": "tool_use", "id": "1", "name": "Bash", "input": arguments}
    result = {"type": "tool_result", "tool_use_id": "1", "content": output, "is_error": True}
    moved = {"cwd": "/srv/ledger/web", "gitBranch": "fix"}
    data = jsonl(*claude_chain(("user", ASK), ("assistant", [call], moved), ("user", [result])))
    (found,) = calls_in(data)
    assert (found.arguments, found.output) == (arguments, output)
    assert (found.cwd, found.branch) == ("/srv/ledger/web", "fix")
    assert calls_in(data, wanted=False) == [None]


def test_codexs_events_give_the_command_and_what_a_patch_adds(calls_in):
    changes = {
        "a.py": {"type": "add", "content": "new = 1"},
        "b.py": {"type": "update", "unified_diff": "+++ b.py\n-old = 1\n+old = 2\n same"},
    }
    ran, patched = calls_in(
        jsonl(
            codex_meta(),
            codex("event_msg", type="exec_command_end", command=["ls"], cwd="/srv/web"),
            codex("event_msg", type="patch_apply_end", changes=changes),
        )
    )
    assert ran.arguments == {"command": ["ls"], "workdir": "/srv/web"}
    assert [file["content"] for file in patched.arguments["files"]] == ["new = 1", "old = 2"]


VSCODE_EDIT = [
    {"kind": "toolInvocationSerialized", "toolId": "copilot_replaceString"},
    {"kind": "textEditGroup", "uri": {"path": "a.py"}, "edits": [[{"text": "tax = 2"}], []]},
]
SPECSTORY_EDIT = """\
_**Agent**_

<tool-use data-tool-name="search_replace"><details>
<summary>Tool use: **search_replace** • Edit file: a.py</summary>

```diff
-tax = 1
+tax = 2
```
</details></tool-use>
"""
AIDER_EDIT = """\
# aider chat started at 2026-03-04 05:06:07

#### Raise the tax.\x20\x20

a.py
```python
<<<<<<< SEARCH
tax = 1
=======
tax = 2
>>>>>>> REPLACE
```

> Applied edit to a.py\x20\x20
"""
CLINE_DIFF = {
    "tool": "editedExistingFile",
    "path": "a.py",
    "content": "------- SEARCH\ntax = 1\n=======\ntax = 2\n+++++++ REPLACE",
}
CLINE_EDIT = "<write_to_file>\n<path>a.py</path>\n<content>tax = 2</content>\n</write_to_file>"


@pytest.mark.parametrize(
    "data",
    [
        jsonl({"sessionId": "v", "requests": [{"message": ASK, "response": VSCODE_EDIT}]}),
        SPECSTORY_EDIT,
        SPECSTORY_EDIT.replace(" • Edit file: a.py</summary>", "</summary>\n**Update: `a.py`**"),
        AIDER_EDIT,
        jsonl(
            {"role": "user", "content": f"<task>{ASK}</task><environment_details>"},
            {"role": "assistant", "content": CLINE_EDIT},
        ),
        jsonl({"ts": 1, "type": "say", "say": "tool", "text": json.dumps(CLINE_DIFF)}),
    ],
    ids=["vscode", "specstory", "specstory patch", "aider", "cline", "cline's screen"],
)
def test_an_edit_that_is_recorded_as_text_gives_its_path_and_new_words(calls_in, data):
    (call,) = calls_in(data)
    (file,) = call.arguments.get("files", [call.arguments])
    assert (file["path"], file["content"].strip()) == ("a.py", "tax = 2")


def test_the_commands_in_a_script_of_codexs_and_in_a_copy_are_found(calls_in):
    script = 'await tools.exec_command({cmd:"echo \\"a\\""}); tools.exec_command({"cmd": "ls"})'
    item = codex("response_item", type="custom_tool_call", name="exec", call_id="c", input=script)
    assert calls_in(jsonl(codex_meta(), item))[0].arguments == {"commands": ['echo "a"', "ls"]}
    copied = (
        '_**Agent**_\n\n<tool-use data-tool-name="exec_command"><details>\n'
        "<summary>Tool use: **exec_command** `make`</summary>\n</details></tool-use>\n"
    )
    assert calls_in(copied)[0].arguments == {"command": "make"}
