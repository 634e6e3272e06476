"""Plain arrays of messages, as the OpenAI, Anthropic and Gemini APIs take them."""

from collections.abc import Iterator

from memcurator.loose_json import Json
from memcurator.transcripts.builder import Builder
from memcurator.transcripts.formats import gemini_content
from memcurator.transcripts.formats.anthropic_content import add_reply, add_user_message, blocks_of
from memcurator.transcripts.formats.signatures import MESSAGE_LISTS
from memcurator.transcripts.records import records
from memcurator.transcripts.source import Source

USER, AGENT = ("user", "human"), ("assistant", "model", "ai", "agent")


def read(source: Source) -> Iterator[Builder]:
    loose = Builder(source.with_calls)
    for record in records(source):
        listed = next(filter(None, (list(record[name]) for name in MESSAGE_LISTS)), None)
        if listed is None or "role" in record:
            _add(loose, record)
            continue
        session = Builder(source.with_calls)
        session_id = record["session_id"] or record["sessionId"] or record["id"]
        session.about(id=session_id.text, title=record["title"].text)
        for message in listed:
            _add(session, message)
        yield session
    yield loose


def _add(session: Builder, message: Json) -> None:
    role, content = message["role"].text.lower(), message["content"]
    session.at(time=(message["timestamp"] or message["created_at"]).value)
    if role in ("system", "developer") or message["is_demo"]:
        session.add("injected", content.prose)
    elif role in USER and "parts" in message and not content:
        gemini_content.add_results(session, message["parts"])
        gemini_content.add_prompt(session, message["parts"])
    elif role in USER:
        add_user_message(session, blocks_of(content))
    elif role in AGENT:
        _add_reply(session, message)
    elif role in ("tool", "function") or message["type"].text == "function_call_output":
        call_id = message["tool_call_id"] or message["tool_call_ids"] or message["call_id"]
        session.result(call_id.prose, (content or message["output"]).prose)
    elif message["type"].text == "function_call":
        _add_call(session, message["call_id"].text, message)
    elif content:
        session.stranger(role, content.prose)
    else:
        session.unknown[role or message["type"].text] += 1


def _add_reply(session: Builder, message: Json) -> None:
    session.add("thought", (message["reasoning_content"] or message["reasoning"]).prose)
    if message["content"]:
        add_reply(session, blocks_of(message["content"]))
    else:
        gemini_content.add_reply(session, message["parts"])
    for call in message["tool_calls"]:
        _add_call(session, call["id"].text, call["function"])
    if message["function_call"]:
        _add_call(session, "", message["function_call"])


def _add_call(session: Builder, call_id: str, function: Json) -> None:
    session.call(call_id, function["name"].text, function["arguments"].parsed.value)
