"""Our own memory, as it comes back in a transcript. Nothing may be learned from it again."""

import re

from memcurator.tags import CONTEXT_TAG

LEFT_OUT = "[memory from memcurator]"

# Gemini CLI escapes a hook's angle brackets for HTML, and scripts print them escaped for JSON.
_TAG = re.compile(rf"(?:<|&lt;|\\u003[cC])(\\?/)?{CONTEXT_TAG}\b.{{0,200}}?(?:>|&gt;|\\u003[eE])")
_EMPTIED_WRAPPER = re.compile(r"<(hook_context|system-reminder)>\s*</\1>")
# Agents join the server's name to the tool's, each in its own way.
_OUR_TOOL = re.compile(r"(?:mcp[_.:-]+)?(?:\w+[_:])?memcurator(?:[_./:-]| - )")
_OUR_COMMAND = re.compile(r"(?:\S*[/\\])?memcurator(?:\.exe)? [a-z-]")


def split(text: str) -> tuple[str, list[str]]:
    """The text without what our hooks put in it, and each piece that was taken out."""
    kept, taken = [], []
    position, opened = 0, None
    for tag in _TAG.finditer(text):
        if not tag[1]:
            opened = tag if opened is None or not _opens_line(opened) else opened
        elif opened or _opens_line(tag):  # the agent may have cut the opening tag away
            start = opened.start() if opened else position
            kept.append(text[position:start])
            taken.append(text[start : tag.end()])
            position, opened = tag.end(), None
    end = opened.start() if opened and _opens_line(opened) else len(text)  # or the closing one
    kept.append(text[position:end])
    if end < len(text):
        taken.append(text[end:])
    return _EMPTIED_WRAPPER.sub("", "".join(kept)) if taken else text, taken


def _opens_line(tag: re.Match[str]) -> bool:
    """A lone tag within a line is only mentioned."""
    before = tag.string[max(tag.start() - 20, 0) : tag.start()]
    return not before or before.endswith(("\n", "<hook_context>"))


def is_our_call(headline: str) -> bool:
    """Whether a tool call, given as `name: argument`, goes to our MCP server or our command."""
    name, _, argument = headline.partition(": ")
    return bool(_OUR_TOOL.match(name) or _OUR_COMMAND.match(argument))
