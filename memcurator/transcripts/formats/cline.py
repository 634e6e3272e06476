"""Cline and Roo Code: the SDK's messages file, and either file of an editor task."""

import re
from collections.abc import Iterator
from pathlib import Path

from memcurator.loose_json import Json, json_in, prose
from memcurator.transcripts.authorship import tagged
from memcurator.transcripts.builder import Builder
from memcurator.transcripts.formats.anthropic_content import ContentBlock, add_reply, blocks_of
from memcurator.transcripts.records import records
from memcurator.transcripts.source import Source
from memcurator.transcripts.tools import replacements

HUMAN_TAGS = ("task", "feedback", "user_message", "answer")
EDITING_TOOLS = ("editedExistingFile", "newFileCreated", "appliedDiff")
# Tools whose output is the workspace's text, where those tags could be anyone's.
_READING = re.compile(r"\[(?:read_file|search_files|list_\w+|web_\w+)\b")
_DENIAL = re.compile(r"(?:The u|U)ser (?:denied|rejected) ")
_CWD = re.compile(r"# Current (?:Working|Workspace) Directory \((.+)\) Files")
_TOOL_MARKUP = re.compile(r"^<([a-z]+(?:_[a-z]+)+)>\s*(?=<)", re.MULTILINE)


def read(source: Source) -> Iterator[Builder]:
    session = Builder(source.with_calls)
    for number, record in enumerate(records(source)):
        if "messages" in record:
            _add_sdk_session(session, record, source.path)
            continue
        session.at(time=record["ts"].value)
        if "role" in record:
            _add_api_message(session, record)
        else:
            _add_ui_message(session, record, is_first=number == 0)
    if source.path and source.path.parent.parent.name == "tasks":
        _describe_task(session, source.path.parent)
    yield session


def _describe_task(session: Builder, folder: Path) -> None:
    session.about(id=folder.name, cwd=json_in(folder / "history_item.json")["workspace"].text)
    for task in json_in(folder.parent.parent / "state/taskHistory.json"):
        if task["id"].text == folder.name:
            session.about(cwd=task["cwdOnTaskInitialization"].text)


def _add_sdk_session(session: Builder, record: Json, path: Path | None) -> None:
    session.about(id=record["sessionId"].text)
    if record["agent"].text in ("subagent", "teammate"):
        session.kind = "subagent"
    if path:
        manifest = json_in(path.parent / f"{path.parent.name}.json")
        session.about(cwd=(manifest["cwd"] or manifest["workspace_root"]).text)
    if record["origin"]["mode"].text == "automation":
        session.kind = "headless"
    for message in record["messages"]:
        session.at(message["id"].text, message["ts"].value)
        blocks = blocks_of(message["content"])
        if message["role"].text == "user":
            _add_sdk_prompt(session, blocks, message["metadata"])
        elif message["role"].text in ("assistant", "tool"):
            add_reply(session, blocks)
        else:
            session.stranger(message["role"].text, message["content"].prose)


def _add_sdk_prompt(session: Builder, blocks: list[ContentBlock], metadata: Json) -> None:
    for block in blocks:
        if block.type == "tool_result":
            _add_sdk_result(session, block)
    texts = [block.text for block in blocks if block.text and block.type != "tool_result"]
    kind = metadata["kind"].text
    if "compaction" in kind:
        session.add("injected", "\n".join(texts), "compaction")
    elif (
        kind.endswith(("_notice", "_reminder"))
        or metadata["displayRole"].text not in ("", "user")
        or metadata["userRunSpan"].value == 0  # it does not count as a turn of the user's
    ):
        session.add("injected", "\n".join(texts))
    else:
        session.prompt(*("\n".join(tagged(text, "user_input")) or text for text in texts))


def _add_sdk_result(session: Builder, block: ContentBlock) -> None:
    output = Json(block.content).parsed.prose or prose(block.content)
    if block.is_error and _DENIAL.match(output):
        session.refusal(block.tool_use_id, "\n".join(tagged(output, "feedback")))
    else:
        # One call can hold several operations, each with its own outcome.
        failed = any(part["success"].value is False for part in Json(block.content))
        session.result(block.tool_use_id, prose(block.content), failed or block.is_error)


def _add_ui_message(session: Builder, message: Json, is_first: bool) -> None:
    kind, text = (message["say"] or message["ask"]).text, message["text"].text
    body = message["text"].parsed
    if kind in ("task", "user_feedback") or (is_first and kind == "text"):
        session.prompt(text)
    elif kind in ("text", "completion_result"):
        session.add("agent", text)
    elif kind == "reasoning":
        session.add("thought", text or message["reasoning"].text)
    elif kind in ("followup", "plan_mode_respond"):
        said = (body["question"] or body["response"]).text or text
        session.add("agent", said, "question" if kind == "followup" else "plan")
    elif kind in ("tool", "command", "use_mcp_server"):
        name = (body["tool"] or body["toolName"]).text or kind
        server = body["serverName"].text
        in_full = {"command": text} if kind == "command" else {"path": body["path"].text}
        if name in EDITING_TOOLS:  # the `content` of any other is what it found
            in_full["content"] = replacements((body["diff"] or body["content"]).text)
        session.call("", f"{server}__{name}" if server else name, body.value, in_full)
    elif kind in ("command_output", "mcp_server_response", "error", "diff_error") and text:
        session.result("", text, kind.endswith("error") or None)
    elif kind == "api_req_started":
        _note_folder(session, body["request"].text)


def _add_api_message(session: Builder, message: Json) -> None:
    blocks = blocks_of(message["content"])
    if message["isSummary"] or message["isTruncationMarker"]:
        session.add("injected", message["content"].prose, "compaction")
    elif message["role"].text == "assistant":
        for block in blocks:
            if block.type == "text":
                _add_marked_up_reply(session, block.text)
            else:
                add_reply(session, [block])
    else:
        words, is_reading = [], False
        for block in blocks:
            text = block.text or prose(block.content)
            reads_on = is_reading and "feedback:" not in text[:100]
            is_reading = reads_on or bool(_READING.match(text))
            _note_folder(session, text)
            found = [] if is_reading else _human_words(text)
            status = Json(text.partition("\n")[0]).parsed["status"].text
            if block.type == "tool_result" and (status == "denied" or _DENIAL.match(text)):
                session.refusal(block.tool_use_id, "\n".join(found))
                continue
            words += found
            if block.type == "tool_result":
                failed = status == "error" or block.is_error
                session.result(block.tool_use_id, "" if found else text, failed)
            elif not found:
                session.add("injected", text)
        session.prompt(*words)


def _add_marked_up_reply(session: Builder, text: str) -> None:
    """Before native tool calls, thoughts and calls were tags in the reply."""
    for thought in list(tagged(text, "thinking")):
        session.add("thought", thought)
        before, _, rest = text.partition("<thinking>")
        text = before + rest.partition("</thinking>")[2]
    call = _TOOL_MARKUP.search(text)
    session.add("agent", text[: call.start()] if call else text)
    if call:
        markup = text[call.end() :]
        fields = ("command", "path", "result", "response", "question")
        arguments = {name: value for name in fields for value in tagged(markup, name)}
        if "command" in arguments or "path" in arguments or not arguments:
            written = replacements("\n".join([*tagged(markup, "diff"), *tagged(markup, "content")]))
            session.call("", call[1], arguments, arguments | {"content": written})
        session.add("agent", "\n".join(arguments.get(name, "") for name in fields[2:]))


def _human_words(text: str) -> list[str]:
    text = text.partition("<environment_details>")[0].partition("<file_content")[0]
    status = Json(text.partition("\n")[0]).parsed
    if status["status"].text in ("denied", "approved", "guidance") and status["feedback"].text:
        return [status["feedback"].text]
    return next(filter(None, (list(tagged(text, tag)) for tag in HUMAN_TAGS)), [])


def _note_folder(session: Builder, text: str) -> None:
    if found := _CWD.search(text):
        session.about(cwd=found[1])
