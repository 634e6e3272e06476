"""What `codex exec --json` prints. It is not a rollout, and leaves out the prompt."""

from collections.abc import Iterator

from memcurator.loose_json import Json
from memcurator.transcripts.builder import Builder
from memcurator.transcripts.records import records
from memcurator.transcripts.source import Source


def read(source: Source) -> Iterator[Builder]:
    session = Builder(source.with_calls)
    session.kind = "headless"
    for record in records(source):
        session.about(id=record["thread_id"].text)
        if record["type"].text == "item.completed":
            _add(session, record["item"])
        elif record["type"].text in ("error", "turn.failed"):
            session.add("injected", record.prose)
    yield session


def _add(session: Builder, item: Json) -> None:
    kind = (item["type"] or item["item_type"]).text
    if kind in ("agent_message", "assistant_message"):
        session.add("agent", item["text"].text)
    elif kind == "reasoning":
        session.add("thought", item["text"].text)
    else:
        named = {name: item[name].value for name in ("command", "query") if item[name]}
        arguments = named or item["arguments"].value or {"files": item["changes"].value}
        session.call("", item["tool"].text or kind, arguments)
        failed = bool(item["exit_code"]) or item["status"].text == "failed"
        session.result("", (item["aggregated_output"] or item).prose, failed)
