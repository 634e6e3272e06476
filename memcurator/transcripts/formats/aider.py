"""Aider's chat history. Each launch is a session."""

import re
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter

from memcurator.model.transcript import Turn
from memcurator.text import fingerprint
from memcurator.transcripts.builder import Builder
from memcurator.transcripts.formats.sections import sections
from memcurator.transcripts.source import Source

_LAUNCH = re.compile(r"# aider chat started at (\d{4}-\d\d-\d\d \d\d:\d\d:\d\d)")
_MARK = re.compile(r"(####|>)(?: |$)")
_COMMAND = re.compile(r"(/[\w-]+(?=\s|$)|!)\s*(.*)", re.DOTALL)
_THINKING = re.compile(r"</?thinking-content-\w+>")
_EDITED = re.compile(r"^Applied edit to (.+)", re.MULTILINE)
_REPLACEMENT = re.compile(
    r"^(\S+)\n(?:```.*\n)?<{7} SEARCH\n(?s:.*?)^={7}\n((?s:.*?))^>{7} REPLACE", re.MULTILINE
)
_COST = re.compile(r"> Tokens: |> \d+ prompt tokens")
_FAILURE = re.compile(r"^(?:litellm\.\w+|Traceback|The LLM did not conform|FAILED )", re.MULTILINE)

PROSE_COMMANDS = ("/ask", "/code", "/architect", "/context", "/help")
SHELL_COMMANDS = ("/run", "/test", "/git", "!")


def read(source: Source) -> Iterator[Builder]:
    for launch, lines in sections(source.text_lines(), _LAUNCH):
        session = Builder(source.with_calls)
        if source.path and source.path.name.startswith(".aider"):
            session.about(cwd=str(source.path.parent))
        session.at(time=launch and launch[1])
        _add_launch(session, lines)
        first = next((turn.text for turn in session.turns if turn.role == "human"), "")
        session.about(id=fingerprint(launch[1] if launch else "", first))
        if launch or first:
            yield session


def _add_launch(session: Builder, lines: list[str]) -> None:
    echo = None  # `/ask text` is logged a second time, without the command
    for voice, run in groupby(_voices(lines), itemgetter(0)):
        text = "\n".join(line for _, line in run).strip()
        if voice == "user":
            echo = None if text == echo else _add_input(session, text)
        elif voice == "aider":
            _add_output(session, text)
        elif text:
            echo = None
            for number, piece in enumerate(_THINKING.split(text)):
                session.add("thought" if number % 2 else "agent", piece)


def _voices(lines: list[str]) -> Iterator[tuple[str, str]]:
    """Who wrote each line.

    The model's headings and quotations start as the user's and Aider's lines do, but those end in
    two spaces. Where an editor has trimmed them, a reply is taken to last until its cost is given.
    """
    trimmed = not any(line.endswith("  ") for line in lines if _MARK.match(line))
    last_cost = max((number for number, line in enumerate(lines) if _COST.match(line)), default=0)
    spoke, output_end = "aider", 0
    for number, line in enumerate(lines):
        mark = _MARK.match(line)
        if mark and mark[1] == ">" and number >= output_end:
            output_end = _end_of_output(lines, number, trimmed)
        if number < output_end:
            voice = "aider"
        elif mark and mark[1] == "####":
            replying = spoke == "model" and number < last_cost
            voice = "user" if (not replying if trimmed else line.endswith("  ")) else "model"
        else:
            voice = "model"
        spoke = voice if line.strip() else spoke
        yield voice, line if voice == "model" else line[mark.end() if mark else 0 :].rstrip()


def _end_of_output(lines: list[str], start: int, trimmed: bool) -> int:
    """Output of many lines has a mark on its first only. A quotation ends where it starts."""
    for number in range(start, len(lines)):
        line = lines[number]
        if number > start and (_MARK.match(line) or (trimmed and not line.strip())):
            return number if trimmed else start
        if line.endswith("  ") and not trimmed:
            return number + 1
    return len(lines) if trimmed else start


def _add_input(session: Builder, text: str) -> str | None:
    """Returns the words that will be logged again, if any."""
    command = _COMMAND.fullmatch(text)
    if command is None:
        session.prompt("" if text == "<blank>" else text)
    elif command[1] in PROSE_COMMANDS and command[2]:
        session.prompt(command[2])
        return command[2]
    elif command[1] in SHELL_COMMANDS:
        line = f"git {command[2]}" if command[1] == "/git" else command[2]
        session.call("", command[1].strip("/!") or "run", command[2], {"command": line})
    else:
        session.add("injected", text)
    return None


def _add_output(session: Builder, text: str) -> None:
    text = "\n".join(line for line in text.split("\n") if not _COST.match(f"> {line}"))
    last = session.turns[-1] if session.turns else None
    if last is None or last.role == "injected":
        session.add("injected", text)
    elif text.strip():
        if last.role != "tool" or "\n" in last.text:
            edited = [_edit(last, path) for path in _EDITED.findall(text)]
            session.call("", "edit" if edited else "aider", {"files": edited})
        session.result("", text, bool(_FAILURE.search(text)))


def _edit(reply: Turn, path: str) -> dict[str, str]:
    written = (new for named, new in _REPLACEMENT.findall(reply.text) if named == path)
    return {"path": path, "content": "".join(written)}
