"""Codex rollouts, in all three shapes: bare items, legacy events and paginated items."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from memcurator.git import normalise_remote
from memcurator.loose_json import Json, path_of_uri
from memcurator.model.transcript import Role
from memcurator.transcripts.builder import Builder
from memcurator.transcripts.records import records
from memcurator.transcripts.source import Source
from memcurator.transcripts.tools import added_lines

BOOKKEEPING = {
    *("world_state", "token_usage_record", "ghost_snapshot", "compaction", "state"),
    "additional_tools",
}
# Events that say how an action ended, by their paginated and their legacy names.
COMMANDS = ("CommandExecution", "exec_command_end")
PATCHES = ("FileChange", "patch_apply_end")
ACTIONS = {*COMMANDS, *PATCHES, "McpToolCall"}
CALLS = {
    *("function_call", "custom_tool_call", "local_shell_call"),
    *("web_search_call", "tool_search_call"),
}
ROOTS = ("sessions", "archived_sessions")
MISSING_HISTORY = "this session goes on from a rollout file that is missing; it starts midway"

_CWD = re.compile(r"<cwd>([^<\n]+)</cwd>|Current working directory: (.+)")
_SCRIPTED_COMMAND = re.compile(r'\bcmd"?: ?("(?:[^"\\]|\\.)*+")')
_OUTPUT_HEADER = re.compile(r"^(?:Chunk ID|Wall time|Original token count): .*\n", re.MULTILINE)
_LAST_ID = re.compile(r"([0-9a-f-]{36})\.jsonl(?:\.zst|\.gz)?$")


def read(source: Source) -> Iterator[Builder]:
    reader = _Reader(source)
    for record in _with_history(source):
        reader.take(record)
    yield reader.session


class _Reader:
    """Most messages are stored twice. The human's are taken from events, which hold nothing that
    was injected, and the agent's from items. The other copy serves only when that one is absent.
    """

    def __init__(self, source: Source) -> None:
        self.session = Builder(source.with_calls)
        self.described = False
        self.trusted: set[Role] = set()
        self.stand_ins: dict[Role, list[int]] = {"human": [], "agent": []}
        self.prompts: list[int] = []  # where each turn that can be undone starts
        self.direct_calls: dict[str, bool | None] = {}  # whether each failed, once an event says
        self.scripts: dict[str, int] = {}  # the turn of each script since the last prompt
        self.replaced_scripts: set[str] = set()

    def take(self, record: Json) -> None:
        kind, payload = (record["type"] or record["record_type"]).text, record["payload"]
        self.session.at(time=record["timestamp"].value)
        if kind == "response_item":
            self._item(payload["type"].text, payload, enveloped=True)
        elif kind == "event_msg":
            self._event(payload)
        elif kind == "session_meta" or (not kind and "id" in record):
            self._describe(payload or record)
        elif kind == "turn_context":
            self.session.cwd = payload["cwd"].text
            self.session.about(cwd=self.session.cwd)
        elif kind == "compacted":
            self._compacted(payload["message"].text)
        else:
            self._item(kind, record, enveloped=False)

    def _describe(self, meta: Json) -> None:
        session, git = self.session, meta["git"]
        session.lineage = meta["id"].text  # a fork's ancestors follow it, the eldest last
        if self.described:
            return
        self.described = True
        session.about(id=meta["id"].text, cwd=meta["cwd"].text, branch=git["branch"].text)
        session.about(commit=git["commit_hash"].text)
        session.about(remote=normalise_remote(git["repository_url"].text))
        is_scheduled = meta["thread_source"].text == "automation"
        if "subagent" in meta["source"]:
            session.kind = "subagent"
        elif meta["source"].text == "exec" or "internal" in meta["source"] or is_scheduled:
            session.kind = "headless"

    def _event(self, event: Json) -> None:
        kind = event["type"].text
        if kind == "item_completed":
            event = event["item"]
            kind = event["type"].text
        if kind in ("user_message", "UserMessage"):
            self._trust("human")
            self.scripts.clear()
            self.prompts.append(len(self.session.turns))
            self.session.prompt((event["message"] or event["content"]).prose)
        elif kind in ("agent_message", "AgentMessage") and "agent" not in self.trusted:
            start = len(self.session.turns)
            self.session.add("agent", (event["message"] or event["content"]).prose)
            self.stand_ins["agent"] += range(start, len(self.session.turns))
        elif kind in ACTIONS:
            self._action(kind, event)
        elif kind == "turn_aborted" and event["reason"].text in ("", "interrupted"):
            self.session.interruption()
        elif kind == "thread_rolled_back":
            self._roll_back(event["num_turns"].number)
        elif kind == "thread_name_updated":
            self.session.about(title=event["thread_name"].text)

    def _item(self, kind: str, item: Json, enveloped: bool) -> None:
        session = self.session
        if kind == "message" and item["role"].text == "assistant":
            self._trust("agent")
            text = item["content"].prose
            session.add("agent", text, "plan" if "<proposed_plan>" in text else "")
        elif kind == "message" and item["role"].text == "user":
            self._user_item(item, enveloped)
        elif kind == "reasoning":
            session.add("thought", (item["summary"] or item["content"]).prose)
        elif kind in CALLS:
            self._call(kind, item)
        elif kind.endswith("_output"):
            self._result(item["call_id"].text, item["output"])
        elif kind not in BOOKKEEPING and kind != "message":
            session.unknown[kind] += 1

    def _user_item(self, item: Json, enveloped: bool) -> None:
        session = self.session
        labels = list(item["internal_chat_message_metadata_passthrough"]["content_item_kinds"])
        typed = []
        for number, block in enumerate(item["content"].one_or_many()):
            text = block.prose
            if text.startswith("<environment_context>") and (cwd := _CWD.search(text)):
                session.about(cwd=cwd[1] or cwd[2])
            label = labels[number].text if number < len(labels) else ""
            if text.startswith("<turn_aborted>"):
                session.interruption(text)
            elif label in ("", "unknown") or label.startswith("user."):
                typed.append(text)
            else:
                session.add("injected", text)
        start = len(session.turns)
        by_human = session.prompt(*typed)
        added = range(start, len(session.turns))
        if enveloped and (by_human or (added and session.turns[-1].kind == "subagent")):
            self.stand_ins["human"] += added[-1:]
            if "human" in self.trusted:
                self._trust("human")

    def _call(self, kind: str, item: Json) -> None:
        call_id, name = item["call_id"].text, item["name"].text or kind.removesuffix("_call")
        if name == "exec" and kind == "custom_tool_call":
            self.scripts[call_id] = len(self.session.turns)
        else:
            self.direct_calls[call_id] = None
        if item["namespace"].text.startswith("mcp__"):
            name = f"{item['namespace'].text.rstrip('_')}__{name}"
        arguments = item["arguments"].parsed or item["input"] or item["action"]
        quoted = _SCRIPTED_COMMAND.findall(arguments.text) if call_id in self.scripts else ()
        in_full = {"commands": Json(f"[{','.join(quoted)}]").parsed.texts} if quoted else None
        self.session.call(call_id, name, arguments.value, in_full)

    def _action(self, kind: str, event: Json) -> None:
        """A script "completes" whatever befalls its calls, so those are shown in its place."""
        session, status = self.session, event["status"].text
        action_id = (event["call_id"] or event["id"]).text
        failed = bool(
            status in ("failed", "declined") or event["exit_code"] or event["result"]["isError"]
        )
        if action_id in self.direct_calls:
            self.direct_calls[action_id] = failed if status or "exit_code" in event else None
            return
        if self.scripts and event["source"].text != "user_shell":
            self.replaced_scripts.add(script := next(reversed(self.scripts)))
            session.drop([self.scripts[script]])
        if kind in COMMANDS:
            arguments = {"command": event["command"].value}
            in_full = arguments | {"workdir": path_of_uri(event["cwd"].text)}
            session.call(action_id, "exec_command", arguments, in_full)
        elif kind in PATCHES:
            files = [_changed(path, change) for path, change in event["changes"].items()]
            session.call(action_id, "apply_patch", {"files": files})
        else:
            name = f"mcp__{event['server'].text}__{event['tool'].text}"
            session.call(action_id, name, event["arguments"].value)
        if status == "declined":
            session.refusal(action_id)
        else:
            outputs = ("aggregated_output", "result", "error", "stderr", "stdout")
            output = next(filter(None, (event[name].prose for name in outputs)), "")
            session.result(action_id, output, failed)

    def _result(self, call_id: str, output: Json) -> None:
        body = output.parsed
        code = body["metadata"]["exit_code"].value
        failed = bool(code) if code is not None else body["success"].value is False or None
        text = (body if "output" in body or "content" in body else output).prose
        if text.startswith(("Script failed", "aborted by user")):
            failed = True
        elif failed is None:
            failed = self.direct_calls.get(call_id)
        if call_id in self.replaced_scripts and text.startswith("Script failed"):
            self.session.call(call_id, "exec", None)  # the fault is the script's own
        self.session.result(call_id, _OUTPUT_HEADER.sub("", text[:300]) + text[300:], failed)
        if answers := [answer["answers"].prose for _, answer in body["answers"].items()]:
            self.session.answer(answer.removeprefix("user_note: ") for answer in answers)

    def _trust(self, role: Role) -> None:
        self.trusted.add(role)
        self.session.drop(self.stand_ins[role])
        self.stand_ins[role].clear()

    def _roll_back(self, turns: int) -> None:
        starts = self.prompts or self.stand_ins["human"]
        if turns > 0 and starts:
            self.session.drop(range(starts[-turns:][0], len(self.session.turns)))
            del starts[-turns:]

    def _compacted(self, summary: str) -> None:
        for turn in self.session.turns[-1:]:  # the summary is first written as a reply
            if turn.role == "agent" and turn.text[:200] in summary:
                self.session.drop([turn.index])
        self.session.add("injected", summary, "compaction")


def _changed(path: str, change: Json) -> dict[str, str]:
    written = (change if change["type"].text == "add" else change["add"])["content"].text
    diff = (change["update"] or change)["unified_diff"].text
    return {"path": path, "content": written or added_lines(diff)}


def _with_history(source: Source) -> Iterator[Json]:
    """A rewind or fork starts a new file that only points at the turns before it.

    Gives the headers from this file's back to the first one's, then all other records in order.
    """
    files: list[tuple[Source, object]] = [(source, None)]  # each with the record where it is left
    for file, _ in files:
        header = next(records(file), Json())
        if header["type"].text == "session_meta":
            yield header
        if base := header["payload"]["history_base"]:
            path = source.path and _rollout(base["thread_id"].text, source.path)
            if path and all(path != known.path for known, _ in files):
                files.append((Source.of_file(path), base["end_ordinal_exclusive"].value))
            else:
                source.warn(MISSING_HISTORY)
    for file, end in reversed(files[1:]):
        file.progress = lambda *_: source.report(0)  # keeps the reading cancellable
        for number, record in islice(enumerate(records(file)), 1, None):
            ordinal = record["ordinal"].number if "ordinal" in record else number
            if isinstance(end, int) and ordinal >= end:
                break
            yield record
        source.warn_as(file)
    yield from islice(records(source), 1 if files[1:] else 0, None)


def _rollout(rollout_id: str, near: Path) -> Path | None:
    """The file whose name ends in this id: beside the one given, or under the same Codex home."""
    searches = [near.parent.glob("rollout-*")]
    for folder in near.parents[:4]:
        if folder.name in ROOTS:
            searches += [(folder.parent / root).rglob("rollout-*") for root in ROOTS]
    for paths in searches:
        named = (path for path in paths if _LAST_ID.findall(path.name) == [rollout_id])
        if found := min(named, default=None):  # a plain file sorts before its packed twin
            return found
    return None
