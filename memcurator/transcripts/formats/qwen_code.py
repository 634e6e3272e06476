"""Qwen Code: Claude Code's envelope around Gemini's parts."""

from collections.abc import Iterator

from memcurator.transcripts.builder import Builder
from memcurator.transcripts.formats import gemini_content
from memcurator.transcripts.formats.branches import Branches
from memcurator.transcripts.records import records
from memcurator.transcripts.source import Source

PROGRAMS_PROMPTS = {"notification", "cron"}


def read(source: Source) -> Iterator[Builder]:
    session = Builder(source.with_calls)
    branches = Branches(session)
    for record in records(source):
        kind, content = record["type"].text, record["message"]["parts"]
        uuid, parent = record["uuid"].text, record["parentUuid"].text
        session.cwd, session.branch = record["cwd"].text, record["gitBranch"].text
        session.about(id=record["sessionId"].text, cwd=session.cwd, branch=session.branch)
        session.at(uuid, record["timestamp"].value)
        if uuid:
            branches.follow(uuid, parent)
        if kind == "assistant":
            gemini_content.add_reply(session, content)
        elif kind == "tool_result":
            failed = record["toolCallResult"]["status"].text in ("error", "cancelled")
            gemini_content.add_results(session, content, failed)
        elif kind == "system":
            session.about(title=record["systemPayload"]["customTitle"].text)
        elif kind != "user":
            session.unknown[kind] += 1
        elif record["isSidechain"] or record["subtype"].text in PROGRAMS_PROMPTS:
            session.add("injected", content.prose, "subagent" if record["isSidechain"] else "")
        else:
            start = len(session.turns)
            gemini_content.add_results(session, content)
            if gemini_content.add_prompt(session, content):
                branches.fork(uuid, parent, start, by_human=True)
    branches.drop_abandoned()
    yield session
