"""GitHub Copilot CLI's event log."""

from collections.abc import Iterator

from memcurator.loose_json import Json
from memcurator.transcripts.builder import Builder
from memcurator.transcripts.records import records
from memcurator.transcripts.source import Source

BOOKKEEPING = {"session", "system", "hook", "assistant", "tool", "subagent", "skill", "permission"}


def read(source: Source) -> Iterator[Builder]:
    session = Builder(source.with_calls)
    for record in records(source):
        kind, data = record["type"].text, record["data"]
        session.at(record["id"].text, record["timestamp"].value)
        delegated = bool(data["parentToolCallId"] or record["agentId"])
        if kind == "session.start":
            _describe(session, data)
        elif kind in ("user.message", "assistant.message") and delegated:
            session.add("injected", data["content"].prose, "subagent")
        elif kind == "user.message":
            _add_prompt(session, data)
        elif kind == "tool.execution_start":
            arguments = data["arguments"].parsed.value
            session.call(data["toolCallId"].text, data["toolName"].text, arguments)
        elif kind == "tool.execution_complete":
            _add_result(session, data)
        elif kind in ("assistant.message", "assistant.reasoning"):
            session.add("thought", data["reasoningText"].text)
            session.add("agent" if kind.endswith("message") else "thought", data["content"].prose)
        elif kind == "session.compaction_complete":
            session.add("injected", data["summaryContent"].text, "compaction")
        elif kind == "session.task_complete" and not delegated:
            session.add("agent", data["summary"].text)
        elif kind == "abort":
            session.interruption()
        elif kind.partition(".")[0] not in BOOKKEEPING:
            session.unknown[kind] += 1
    yield session


def _describe(session: Builder, data: Json) -> None:
    context = data["context"]
    session.about(
        id=data["sessionId"].text,
        cwd=(context["cwd"] or context["gitRoot"]).text,
        branch=context["branch"].text,
        commit=context["headCommit"].text,
    )
    if context["repository"].text and context["hostType"].text == "github":
        host = context["repositoryHost"].text or "github.com"
        session.about(remote=f"{host}/{context['repository'].text}".lower())


def _add_prompt(session: Builder, data: Json) -> None:
    source = data["source"].text
    typed = source in ("", "user") or source.startswith("command-")  # the last, from another device
    if not typed or data["isAutopilotContinuation"]:
        session.add("injected", data["content"].prose)
    else:
        session.prompt(data["content"].prose)


def _add_result(session: Builder, data: Json) -> None:
    output = (data["result"] or data["error"]).prose
    session.result(data["toolCallId"].text, output, data["success"].value is False or None)
    if output.startswith(("User responded: ", "User selected: ")):
        session.answer([output.partition(": ")[2]])
