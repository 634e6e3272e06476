"""claude.ai's data export."""

from collections.abc import Iterator

from memcurator.loose_json import Json
from memcurator.transcripts.builder import Builder
from memcurator.transcripts.errors import NotATranscript
from memcurator.transcripts.formats.anthropic_content import add_reply, add_user_message, blocks_of
from memcurator.transcripts.formats.branches import path_to
from memcurator.transcripts.formats.signatures import lists_downloads
from memcurator.transcripts.records import records
from memcurator.transcripts.source import Source


def read(source: Source) -> Iterator[Builder]:
    for conversation in records(source):
        if lists_downloads(conversation):
            raise NotATranscript(
                f"{source.name} only lists the parts of a claude.ai export; download the one "
                "named conversations-000.zip from its link, and open that"
            )
        session = Builder(source.with_calls)
        session.about(
            id=conversation["uuid"].text,
            title=conversation["name"].text,
            started=conversation["created_at"].time,
        )
        for message in _live(conversation):
            session.at(message["uuid"].text, message["created_at"].value)
            # The flat text can have the reasoning mixed in, so it serves only without blocks.
            blocks = blocks_of(message["content"] or message["text"])
            for attachment in message["attachments"]:
                session.add("injected", attachment["extracted_content"].text)
            sender = message["sender"].text
            if sender == "human":
                add_user_message(session, blocks)
            elif sender == "assistant":
                add_reply(session, blocks)
            else:
                session.stranger(sender, message.prose)
        yield session


def _live(conversation: Json) -> list[Json]:
    """Edits and retries sit side by side. Parent links, where there are any, tell them apart."""
    messages = list(conversation["chat_messages"])
    by_id = {message["uuid"].text: message for message in messages}
    parents = {key: message["parent_message_uuid"].text for key, message in by_id.items()}
    if not any(parent and parent in by_id for parent in parents.values()):
        return messages
    leaf = conversation["current_leaf_message_uuid"].text
    leaf = leaf if leaf in by_id else messages[-1]["uuid"].text
    return [by_id[key] for key in path_to(leaf, parents)]
