"""Anthropic's content blocks, which several formats share."""

from typing import Any

from msgspec import Struct

from memcurator.loose_json import Json, prose
from memcurator.transcripts.builder import Builder
from memcurator.transcripts.records import fit


class ContentBlock(Struct, gc=False):
    type: str = "text"
    text: str = ""
    thinking: str = ""
    id: str = ""
    name: str = ""
    input: Any = None
    tool_use_id: str = ""
    content: Any = None
    is_error: bool | None = None


def blocks_of(content: Json) -> list[ContentBlock]:
    """Content as blocks, be it a string, a block, a list of either, or null."""
    parts = (part.value for part in content.one_or_many())
    blocks = (fit({"text": part} if type(part) is str else part, ContentBlock) for part in parts)
    return list(filter(None, blocks))


def add_reply(session: Builder, blocks: list[ContentBlock]) -> None:
    for block in blocks:
        if block.type == "tool_use":
            session.call(block.id, block.name, block.input)
        elif block.type == "tool_result":
            session.result(block.tool_use_id, prose(block.content), block.is_error)
        elif block.type in ("thinking", "reasoning"):
            session.add("thought", block.thinking or block.text)
        else:
            session.add("agent", block.text)


def add_user_message(session: Builder, blocks: list[ContentBlock]) -> None:
    add_reply(session, [block for block in blocks if block.type == "tool_result"])
    session.prompt(*(block.text for block in blocks if block.type != "tool_result"))
