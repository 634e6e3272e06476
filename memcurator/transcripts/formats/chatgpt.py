"""ChatGPT's data export."""

import re
from collections.abc import Iterator

from memcurator.loose_json import Json
from memcurator.transcripts.builder import Builder
from memcurator.transcripts.formats.branches import path_to
from memcurator.transcripts.records import records
from memcurator.transcripts.source import Source

CONTEXT = ("user_editable_context", "model_editable_context")

_CITATION = re.compile("\ue200[^\ue200\ue201]*\ue201|[\ue203-\ue206]")


def read(source: Source) -> Iterator[Builder]:
    for conversation in records(source):
        session = Builder(source.with_calls)
        session.about(
            id=(conversation["conversation_id"] or conversation["id"]).text,
            title=conversation["title"].text,
            started=conversation["create_time"].time,
        )
        nodes = dict(conversation["mapping"].items())
        parents = {key: node["parent"].text for key, node in nodes.items()}
        leaf = conversation["current_node"].text
        for key in path_to(leaf if leaf in nodes else _latest_leaf(nodes, parents), parents):
            message = nodes[key]["message"]
            session.at(key, message["create_time"].value)
            _add(session, message)
        yield session


def _latest_leaf(nodes: dict[str, Json], parents: dict[str, str]) -> str:
    inner = set(parents.values())
    leaves = [key for key in reversed(nodes) if key not in inner]
    return max(leaves, key=lambda key: nodes[key]["message"]["create_time"].time, default="")


def _add(session: Builder, message: Json) -> None:
    role, content = message["author"]["role"].text, message["content"]
    kind, recipient = content["content_type"].text, message["recipient"].text
    text = (content["parts"] or content).prose
    if kind in ("thoughts", "reasoning_recap"):
        session.add("thought", content["thoughts"].prose or text)
    elif kind in CONTEXT or message["metadata"]["is_visually_hidden_from_conversation"]:
        session.add("injected", text or content["user_instructions"].text)
    elif role == "user":
        session.prompt(text)
    elif role == "assistant" and recipient not in ("", "all"):
        session.call(recipient, recipient, Json(text).parsed.value)
    elif role == "assistant":
        session.add("agent", _CITATION.sub("", text))
    elif role == "tool" and text:
        session.result(message["author"]["name"].text, text, kind == "system_error" or None)
    elif role == "system":
        session.add("injected", text)
    else:
        session.stranger(role, text)
