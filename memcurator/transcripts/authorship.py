"""Whose words are whose, in text that an agent filed under the user's name."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from memcurator.model.transcript import Role, TurnKind
from memcurator.tags import CONTEXT_TAG
from memcurator.transcripts.stock_prompts import kind_of_stock_prompt


class Part(NamedTuple):
    role: Role
    text: str
    kind: TurnKind = ""


# Spans that programs add around what was typed.
_MACHINE_TAGS = (
    rf"{CONTEXT_TAG}|system[-_](?:reminder|instructions?|notification)|ide_\w+|local-command-\w+"
    r"|bash-(?:input|stdout|stderr|notification)|[\w-]+-hook|(?:task|agent)-notification"
    r"|teammate-message|command-(?:name|message|contents)|environment_(?:context|details)"
    r"|(?:session|hook|goal|codex_internal)_context|user_(?:instructions|shell_command|action|info)"
    r"|subagent_notification|recommended_plugins|hook_prompt|turn_aborted|skill(?:-context)?"
    r"|mode_notice|attached_files|additional_data|current_datetime|(?:file|folder)_content"
    r"|editor_state|manually_attached_skills|cursor_commands|claude-mem-context"
)
_SPAN = re.compile(rf"<(?<!`<)({_MACHINE_TAGS}|pasted_content|command-args)(?:\s[^<>]{{0,500}})?>")
# Agents coin new tags with every release. People seldom wrap a whole message in one.
_WHOLLY_TAGGED = re.compile(r"<([a-z]+(?:[-_][a-z]+)+)[\s>].*</\1>", re.DOTALL)
_HUMAN_WRAPPERS = ("user_message", "user_input", "user_request", "user_prompt")
_INTERRUPTION = re.compile(r"\[Request interrupted[^\]\n]*\]?")
_IMAGE_MARK = re.compile(r"\[Image(?: #\d+|: [^\]\n]{0,500})\] ?|</?image(?: name=[^>\n]{0,200})?>")
_BARE_COMMAND = re.compile(r"/[a-z][\w:-]*")
# Their argument is a setting or a name, not prose.
_SETTING_COMMAND = re.compile(
    r"<command-name>/?(?:add-dir|agents|color|config|effort|export|fast|login|mcp|model"
    r"|output-style|permissions|plugins?|rename|resume|theme)</"
)
# An editor or an app puts its own brief first, and what was typed under one of these headings.
_REQUEST_HEADING = re.compile(
    r"^## My request(?: for Codex)?:|^---\n+#{1,2} User (?:Request|Message|Prompt):?$", re.MULTILINE
)
_EXPANDED_COMMAND = re.compile(
    r"^--- Cursor Command: .*?(?:^--- End Command ---|\Z)", re.MULTILINE | re.DOTALL
)

_REFUSALS = (
    "The user doesn't want to ",
    "The user rejected ",
    "Permission for this tool use was denied",
    "[Operation Cancelled] Reason: User denied",
    "exec command rejected by user",
    "patch rejected by user",
)
_REASON = re.compile(r"(?:the user said|reason for the rejection|(?:following|User) feedback):\s")
_AFTER_REASON = re.compile(r"\n\s*(?:Note: The user's next message|<system-reminder>)")


def split_prompt(text: str) -> list[Part]:
    """A user message as its injected parts, then at most one human part."""
    text = text.strip()
    if (kind := kind_of_stock_prompt(text)) is not None:
        return [Part("injected", text, kind)]
    if text[:1].isalnum() and "<" not in text and "[Image" not in text and "\n---" not in text:
        return [Part("human", text)]  # as most are
    parts: list[Part] = []
    if stopped := _INTERRUPTION.match(text):
        parts.append(Part("injected", stopped[0], "interruption"))
        text = _INTERRUPTION.sub("", text)
    if text.startswith(("# ", "You are ")) and (marker := _REQUEST_HEADING.search(text)):
        parts.append(Part("injected", text[: marker.start()]))
        text = text[marker.end() :]
    if "--- Cursor Command: " in text:
        parts += (Part("injected", body) for body in _EXPANDED_COMMAND.findall(text))
        text = _EXPANDED_COMMAND.sub("", text)
    if "<" in text:
        text = _take_spans(text, parts)
    text = _IMAGE_MARK.sub("", text).strip()
    if not text:
        return _lone_paste_as_human(parts)
    wrapper = _WHOLLY_TAGGED.fullmatch(text)
    if wrapper and wrapper[1] in _HUMAN_WRAPPERS:
        return [*parts, Part("human", "\n\n".join(tagged(text, wrapper[1])))]
    kind = kind_of_stock_prompt(text)
    by_program = wrapper or kind is not None or _BARE_COMMAND.fullmatch(text)
    return [*parts, Part("injected" if by_program else "human", text, kind or "")]


def _take_spans(text: str, parts: list[Part]) -> str:
    """Move the tagged spans to `parts`, and return the words between them."""
    if "<user_query>" in text and (queries := list(tagged(text, "user_query"))):
        around = text[: text.index("<user_query>")] + text.rpartition("</user_query>")[2]
        if not around.strip() or around.lstrip().startswith(("<", "[Image")):
            parts.append(Part("injected", around))
            text = "\n\n".join(queries)
    words, position = [], 0
    for name, start, body, end in _spans(text):
        words.append(text[position:start])
        position = end
        if name == "pasted_content":
            parts.append(Part("injected", body, "pasted"))
        elif name == "command-name":
            parts.append(Part("injected", body))
        elif name == "command-args":
            words.append("" if _SETTING_COMMAND.search(text, 0, 500) else body)
        elif name != "command-message":
            parts.append(Part("injected", text[start:end]))
    return "".join([*words, text[position:]])


def _spans(text: str) -> Iterator[tuple[str, int, str, int]]:
    """The name, start, body and end of each outermost known span."""
    position = 0
    unclosed: set[str] = set()
    while tag := _SPAN.search(text, position):
        name, position = tag[1], tag.end()
        closing = -1 if name in unclosed else text.find(f"</{name}", position)
        if closing >= 0:
            position = text.find(">", closing) + 1 or len(text)
            yield name, tag.start(), text[tag.end() : closing], position
        elif tag.start() == 0:
            yield name, 0, text[tag.end() :], len(text)
            return
        else:
            unclosed.add(name)  # only mentioned


def _lone_paste_as_human(parts: list[Part]) -> list[Part]:
    """Beside typed words a paste is an exhibit. Alone, it is the message."""
    pasted = "\n\n".join(part.text for part in parts if part.kind == "pasted")
    others = [part for part in parts if part.kind != "pasted"]
    return [*others, Part("human", pasted, "pasted")] if pasted else parts


def tagged(text: str, name: str) -> Iterator[str]:
    """What stands inside each `<name ...>` element."""
    for piece in re.split(rf"<{name}(?:\s[^<>]{{0,500}})?>", text)[1:]:
        body, closed, _ = piece.partition(f"</{name}>")
        if closed:
            yield body.strip()


def reason_for_refusal(output: str) -> str | None:
    """What the human typed on refusing a tool call. None if the output is no refusal."""
    if not output.startswith(_REFUSALS, 7 if output.startswith("Error: ") else 0):
        return None
    reason = _REASON.search(output, 0, 500)
    return _AFTER_REASON.split(output[reason.end() :])[0] if reason else ""
