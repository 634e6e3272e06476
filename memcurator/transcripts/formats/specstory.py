"""SpecStory's Markdown copies of other agents' sessions."""

import html
import re
from collections.abc import Iterable, Iterator

from memcurator.language.markdown import fences
from memcurator.loose_json import Json, stamp
from memcurator.model.transcript import TurnKind
from memcurator.transcripts.builder import Builder
from memcurator.transcripts.formats.sections import sections, without_rule
from memcurator.transcripts.source import Source
from memcurator.transcripts.tools import added_lines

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
_MCP_TOOL = re.compile(r"\*Called tool\*: (\S+) - (\w+)")
# Copies of Cursor's chats from 2025 part a reply's steps with rules, and leave most tools unmarked.
_STEP_BREAK = re.compile(r"(?<![^\n]\n)^(?:---|_\*{4}_)$(?!\n[^\n])", re.MULTILINE)
_STEP_LABEL = re.compile(r"Tool use: \*\*([^*\n]+)\*\*\s*")
_READ_STEP = re.compile(r"Read file: (.+)")
_RULE_STEP = re.compile(r"### Rule: (.+)\n")
_SHELL_STEP = re.compile(r"```bash\n((?:(?!\n```).)*)\n```(?:\s*\n```\n(.*))?", re.DOTALL)
_RUNNING = re.compile(r"(?i)^(?:bash|shell|exec_command)$|run_(?:in_)?(?:terminal|shell)")
_PATCHED_FILE = re.compile(r"^\*\*(?:Add|Update|Delete): `(.+)`\*\*$", re.MULTILINE)
_WRITTEN_FILE = re.compile(
    r"^The file (.+?) has been updated|^File created successfully at: (\S+)", re.M
)
_WRITING = re.compile(r"(?i)edit|write|replace|patch")
_SHELLS = {"bash", "shell", "run_terminal_cmd", "run_shell_command", "exec_command"}


def read(source: Source) -> Iterator[Builder]:
    session = Builder(source.with_calls)
    if source.path and source.path.parent.parent.name == ".specstory":
        session.about(cwd=str(source.path.parents[2]))
    command_at, in_steps = None, True
    for heading, lines in sections(_quoted_headings_indented(source.text_lines()), _HEADING):
        text = without_rule(lines)
        if heading is None:
            _describe(session, text)
            in_steps = not _SESSION.search(text) or "<!-- cursor" in text.lower()
            continue
        speaker, sidechain, details = heading.groups("")
        if time := _TIME.search(details):
            session.at(time=time[0])
        kind: TurnKind = "subagent" if sidechain else ""
        if speaker.lower() != "user":
            for prose in _between_asides(session, text):
                if sidechain or "<synthetic>" in details:
                    session.add("injected", prose, kind)
                elif in_steps and "<tool-use" not in text:
                    _add_steps(session, prose)
                else:
                    session.add("agent", _between_rules(prose))
        elif sidechain or details == command_at:  # a custom command's body follows it at once
            session.add("injected", text, kind)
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


def _between_asides(session: Builder, reply: str) -> Iterator[str]:
    """Each piece of prose. The thought or call that follows one is added before the next."""
    position = 0
    while found := _ASIDE.search(reply, position):
        yield reply[position : found.start()]
        end = _closing_tag(reply, found[1], found.end())
        if found[1] == "think":
            session.add("thought", _WRAPPING.sub("", _SUMMARY.sub("", reply[found.end() : end], 1)))
        else:
            _add_tool(session, reply[found.start() : end])
        position = end + len(f"</{found[1]}>")
    yield reply[position:]


def _between_rules(text: str) -> str:
    return without_rule([text]).removeprefix("---\n").strip()


def _add_steps(session: Builder, text: str) -> None:
    if not session.first_reply:
        session.first_reply = _between_rules(text)
    prose: list[str] = []
    for step in _steps(text):
        label = _STEP_LABEL.match(step)
        call = _unmarked_call(step[label.end() :] if label else step)
        if not (call or label or step in ("", "undefined", "Cancelled")):
            prose.append(step)
            continue
        session.add("agent", "\n\n---\n\n".join(prose))
        prose.clear()
        if call:
            name, argument, output = call
            session.call("", label[1] if label else name, argument, _in_full(name, argument, step))
            session.result("", output)
        elif label and label.end() < len(step):  # with nothing after it, an element follows
            session.call("", label[1], None)
            session.result("", step[label.end() :])
        elif step == "Cancelled":
            session.add("injected", step, "interruption")
    session.add("agent", "\n\n---\n\n".join(prose))


def _steps(text: str) -> Iterator[str]:
    """A fetched rule file or a command's output may hold rules of its own. It ends in a fence."""
    unfinished: list[str] = []
    for piece in map(str.strip, _STEP_BREAK.split(text)):
        if not unfinished:
            label = _STEP_LABEL.match(piece)
            start = label.end() if label else 0
            shell = _SHELL_STEP.match(piece, start)
            if not (_RULE_STEP.match(piece, start) or (shell and shell[2] is not None)):
                yield piece
                continue
        unfinished.append(piece)
        if piece.endswith("```"):
            yield "\n\n---\n\n".join(unfinished)
            unfinished.clear()
    yield from unfinished


def _unmarked_call(step: str) -> tuple[str, object, str] | None:
    """The tool, its argument and its output, if the step is all of one call."""
    if found := _READ_STEP.fullmatch(step):
        return "read_file", None if found[1] == "undefined" else {"path": found[1]}, ""
    if found := _RULE_STEP.match(step):
        return "fetch_rules", ", ".join(_RULE_STEP.findall(step)), step[found.end() :].strip()
    if found := _SHELL_STEP.fullmatch(step):
        return "run_terminal_cmd", found[1], (found[2] or "").removesuffix("```").strip()
    if step.startswith("```diff\n") and step.endswith("\n```"):
        return "edit_file", None, step.removeprefix("```diff\n").removesuffix("```")
    return None


def _closing_tag(text: str, name: str, start: int) -> int:
    """A tool can print such tags too, but with a line number or other words before them."""
    own_line = re.compile(rf"^(?:(?:</details>)?(</{name}>)|<{name}\b)", re.MULTILINE)
    if (found := own_line.search(text, start)) and found[1]:
        return found.start(1)
    end = text.find(f"</{name}>", start)
    return len(text) if end < 0 else end


def _add_tool(session: Builder, element: str) -> None:
    named, summary = _TOOL_NAME.search(element, 0, 500), _SUMMARY.search(element, 0, 1500)
    name = (named[1] or named[2]) if named else "tool"
    if not named and (served := _MCP_TOOL.search(element, 0, 500)):
        name = f"{served[1]}__{served[2]}"
    body = _WRAPPING.sub("", element[summary.end() :] if summary else element.partition(">")[2])
    above, code, output = _sections_of_tool(body)
    failed = output.startswith("<tool_use_error>") or None
    if name == "AskUserQuestion":
        session.call("", name, {"question": above.partition("**Answer:**")[0]})
        session.result("", output, failed)
        session.answer(_ANSWER.findall(body))
        return
    heading = summary[1] if summary else ""
    is_script = name.lower() in _SHELLS and code is not None
    argument = code if is_script else _argument(name, above, heading)
    titled = name == "exec_command" and _CODE.search(heading)  # as Codex's commands are
    in_full = _in_full(name, titled[1] if titled else argument, body, code or "")
    session.call("", name, argument, in_full)
    session.result("", output, failed)


def _in_full(name: str, argument: object, body: str, code: str = "") -> object:
    """An edit is shown as a diff, and a new file as it is. Some name their file only afterwards."""
    if _RUNNING.search(name):
        return {"command": code or argument}
    if not _WRITING.search(name):
        return argument
    _, *patched = _PATCHED_FILE.split(body)
    told = _WRITTEN_FILE.search(body)
    path = Json(argument)["path"].text or (told[1] or told[2] if told else "")
    files = zip(patched[::2], patched[1::2], strict=True) if patched else [(path, body)]
    added = ((path, added_lines(shown) if "```diff" in shown else code) for path, shown in files)
    return {"files": [{"path": path, "content": html.unescape(text)} for path, text in added]}


def _sections_of_tool(body: str) -> tuple[str, str | None, str]:
    """The words above the first block, the code that the tool was given, and its output."""
    lines = body.strip().split("\n")
    # Tools print most of a file's lines, so only those that could be fences are parsed.
    marked = [number for number, line in enumerate(lines) if "```" in line]
    closed = (fence.lines for fence in fences([lines[number] for number in marked]) if fence.closed)
    blocks = [(marked[span[0]], marked[span[-1]]) for span in closed]
    code, output = None, ""
    for start, end in blocks:
        if lines[start].strip("` ") in ("", "text"):
            output = "\n".join(lines[start + 1 : end])
        elif start == blocks[0][0]:
            code = "\n".join(lines[start + 1 : end])
    return "\n".join(lines[: blocks[0][0]] if blocks else lines), code, output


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
