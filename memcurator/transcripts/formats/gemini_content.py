"""Gemini's content parts, which Gemini CLI and Qwen Code share."""

from memcurator.loose_json import Json
from memcurator.transcripts.builder import Builder

REFERENCED_FILES = "--- Content from referenced files ---"


def add_prompt(session: Builder, content: Json) -> bool:
    typed, mark, files = "\0".join(texts_of(content)).partition(REFERENCED_FILES)
    by_human = session.prompt(*typed.split("\0"))
    session.add("injected", mark + files.replace("\0", "\n"))
    return by_human


def add_reply(session: Builder, content: Json) -> None:
    parts = content.one_or_many()
    session.add("thought", "".join(part["text"].text for part in parts if part["thought"]))
    session.add("agent", "".join(texts_of(content)))
    for part in parts:
        if call := part["functionCall"]:
            session.call((call["id"] or call["name"]).text, call["name"].text, call["args"].value)


def add_results(session: Builder, content: Json, failed: bool = False) -> None:
    for part in content.one_or_many():
        if result := part["functionResponse"]:
            add_result(session, (result["id"] or result["name"]).text, result["response"], failed)


def add_result(session: Builder, call_id: str, response: Json, failed: bool) -> None:
    output = response.prose
    if output.rstrip().endswith(("</hook_context>", "</hook_context>\n</untrusted_context>")):
        output = output.rpartition("<hook_context>")[0].rstrip() or output  # a hook's, added last
    output = output.removeprefix("<untrusted_context>\n").removesuffix("\n</untrusted_context>")
    session.result(call_id, output, failed or bool(response["error"]) or None)
    if output.startswith('{"answers"'):
        session.answer(answer.prose for _, answer in Json(output).parsed["answers"].items())


def texts_of(content: Json) -> list[str]:
    parts = [part for part in content.one_or_many() if not part["thought"]]
    return [text for part in parts if (text := part.text or part["text"].text)]
