"""SpecStory's Markdown copies of other agents' sessions."""

import re
from collections.abc import Iterable, Iterator

from memcurator.transcripts.builder import Builder
from memcurator.transcripts.formats.markdown import fenced, sections, without_rule
from memcurator.transcripts.source import Source
from memcurator.transcripts.tools import reports_failure
from memcurator.transcripts.values import stamp

_HEADING = re.compile(r"(?i)_\*\*(User|Agent|Assistant)( - sidechain)?(?: \((.*)\))?\*\*_\s*$")
_TIME = re.compile(r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d(?::\d\d)?(?:Z|[+-]\d\d:?\d\d)?")
_SESSION = re.compile(r"<!-- .{0,60}?Session (\S+)")
_TITLE = re.compile(r"^# (.*)", re.MULTILINE)
_ASIDE = re.compile(r"^<(think|tool-use|details)\b[^>\n]*>", re.MULTILINE)
_TOOL_NAME = re.compile(r'data-tool-name="([^"]+)"|Tool use: \*\*([^*]+)\*\*')
_SUMMARY = re.compile(r"<summary>(.{0,1000}?)</summary>", re.DOTALL)
_WRAPPING = re.compile(r"</?details>")
_CODE = re.compile(r"`([^`]+)`")
_ANSWER = re.compile(r'^\*\*Answer:\*\* (.+?)(?:" selected preview:)?$', re.MULTILINE)
_SHELLS = {"bash", "shell", "run_terminal_cmd", "run_shell_command", "exec_command"}


def read(source: Source) -> Iterator[Builder]:
    session = Builder()
    if source.path and source.path.parent.parent.name == ".specstory":
        session.about(cwd=str(source.path.parents[2]))
    command_at = None
    for heading, lines in sections(_quoted_headings_indented(source.text_lines()), _HEADING):
        text = without_rule(lines)
        if heading is None:
            _describe(session, text)
            continue
        speaker, sidechain, details = heading.groups("")
        if time := _TIME.search(details):
            session.at(time=time[0])
        if speaker.lower() != "user":
            _add_reply(session, text, bool(sidechain) or "<synthetic>" in details, bool(sidechain))
        elif sidechain or details == command_at:  # a custom command's body follows it at once
            session.add("injected", text, "subagent" if sidechain else "")
        else:
            session.prompt(text)
        command_at = details if text.startswith("<command-message>") else None
    yield session


def _quoted_headings_indented(lines: Iterable[str]) -> Iterator[str]:
    """A tool can print another session's file. Its headings are older than the call."""
    in_tool, latest = False, ""
    for line in lines:
        if _HEADING.match(line):
            time = "".join(_TIME.findall(line))
            if in_tool and time < latest:
                line = f" {line}"
            else:
                in_tool, latest = False, time
        elif line.startswith("<tool-use"):
            in_tool = True
        in_tool = in_tool and not line.rstrip().endswith("</tool-use>")
        yield line


def _describe(session: Builder, preamble: str) -> None:
    if found := _SESSION.search(preamble):
        session.about(id=found[1])
    if found := _TIME.search(preamble):
        session.about(started=stamp(found[0]))
    if found := _TITLE.search(preamble):
        session.about(title=_TIME.sub("", found[1]).removesuffix("()").strip())


def _add_reply(session: Builder, text: str, injected: bool, sidechain: bool) -> None:
    for tag, piece in _pieces(text):
        if tag == "think":
            session.add("thought", _WRAPPING.sub("", _SUMMARY.sub("", piece.partition(">")[2], 1)))
        elif tag:
            _add_tool(session, piece)
        elif injected:
            session.add("injected", piece, "subagent" if sidechain else "")
        else:
            session.add("agent", without_rule([piece]).removeprefix("---\n"))


def _pieces(text: str) -> Iterator[tuple[str, str]]:
    """Prose, with no tag, and elements without their closing tags."""
    position = 0
    while found := _ASIDE.search(text, position):
        yield "", text[position : found.start()]
        end = text.find(f"</{found[1]}>", found.end())
        end = len(text) if end < 0 else end
        yield found[1], text[found.start() : end]
        position = end + len(found[1]) + 3
    yield "", text[position:]


def _add_tool(session: Builder, element: str) -> None:
    named, summary = _TOOL_NAME.search(element, 0, 500), _SUMMARY.search(element, 0, 1500)
    name = (named[1] or named[2]) if named else "tool"
    body = _WRAPPING.sub("", element[summary.end() :] if summary else element.partition(">")[2])
    lines = body.strip().split("\n")
    blocks = list(fenced(lines))
    above = "\n".join(lines[: blocks[0].start] if blocks else lines)
    results = [block for block in blocks if lines[block.start].strip("` ") in ("", "text")]
    output = "\n".join(lines[results[-1].start + 1 : results[-1].stop - 1]) if results else ""
    if name == "AskUserQuestion":
        session.call("", name, {"question": above.partition("**Answer:**")[0]})
    elif name.lower() in _SHELLS and blocks and blocks[0] not in results:
        session.call("", name, "\n".join(lines[blocks[0].start + 1 : blocks[0].stop - 1]))
    else:
        session.call("", name, _argument(name, above, summary[1] if summary else ""))
    session.result(
        "", output, output.startswith("<tool_use_error>") or reports_failure(output) or None
    )
    if name == "AskUserQuestion":
        session.answer(_ANSWER.findall(body))


def _argument(name: str, above: str, summary: str) -> object:
    if name.lower() in _SHELLS and (command := _CODE.search(above, max(above.find("\n`"), 0))):
        return command[1]
    if code := _CODE.search(above):
        is_path = code[0] == above.strip().partition("\n")[0] and " " not in code[1]
        return {"path": code[1]} if is_path else code[1]
    action, _, path = summary.rpartition("•")[2].partition(" file: ")
    if path:
        return {"path": path}
    return above.strip() or ("" if action.startswith("Tool use") else action.strip())
