"""pi's sessions: a list in version 1, and since then a tree whose last entry is the live leaf."""

from collections.abc import Iterator

from memcurator.loose_json import Json
from memcurator.transcripts.builder import Builder
from memcurator.transcripts.formats.branches import path_to
from memcurator.transcripts.records import records
from memcurator.transcripts.source import Source

BOOKKEEPING = {"model_change", "thinking_level_change", "label", "custom"}
PROGRAMS_ROLES = {"custom", "hookMessage", "branchSummary", "compactionSummary", "system"}


def read(source: Source) -> Iterator[Builder]:
    session = Builder(source.with_calls)
    parents: dict[str, str] = {}
    turns_of: dict[str, range] = {}
    leaf = ""
    for record in records(source):
        entry, start = record["id"].text, len(session.turns)
        session.at(entry, record["timestamp"].value)
        _add(session, record)
        if entry and "parentId" in record:
            parent = record["parentId"].text
            # A lost line must not cut off everything before it.
            parents[entry] = parent if not parent or parent in parents else leaf
            turns_of[entry], leaf = range(start, len(session.turns)), entry
    for entry in turns_of.keys() - path_to(leaf, parents):
        session.drop(turns_of[entry])
    yield session


def _add(session: Builder, record: Json) -> None:
    kind = record["type"].text
    if kind == "message":
        _add_message(session, record["message"])
    elif kind == "session":
        session.about(id=record["id"].text, cwd=record["cwd"].text)
    elif kind == "session_info":
        session.about(title=record["name"].text)
    elif kind in ("compaction", "branch_summary"):
        session.add("injected", record["summary"].text, "compaction")
    elif kind == "custom_message":
        session.add("injected", record["content"].prose)
    elif "message" in record:
        session.stranger(kind, record.prose)
    elif kind not in BOOKKEEPING:
        session.unknown[kind] += 1


def _add_message(session: Builder, message: Json) -> None:
    role, content = message["role"].text, message["content"]
    if role == "user":
        session.prompt(content.prose)
    elif role == "toolResult":
        session.result(message["toolCallId"].text, content.prose, bool(message["isError"]) or None)
    elif role == "bashExecution":
        if not message["excludeFromContext"]:  # `!!` keeps a command from every model
            session.call("", "bash", message["command"].text, {})  # the user ran it, not the agent
            session.result("", message["output"].text, bool(message["exitCode"]))
    elif role in PROGRAMS_ROLES:
        session.add("injected", (content or message["summary"]).prose)
    elif role != "assistant":
        session.stranger(role, content.prose)
    else:
        for block in content.one_or_many():
            if block["type"].text == "toolCall":
                session.call(block["id"].text, block["name"].text, block["arguments"].value)
            elif block["type"].text == "thinking":
                session.add("thought", block["thinking"].text)
            else:
                session.add("agent", block.prose)
        if message["stopReason"].text == "aborted":
            session.interruption()
