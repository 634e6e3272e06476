"""The table of formats. Each has a module here, loaded on first use, with one function:

def read(source: Source) -> Iterator[Builder]
"""

from collections.abc import Iterator
from importlib import import_module
from typing import NamedTuple

from memcurator.transcripts.builder import Builder
from memcurator.transcripts.formats import signatures as by
from memcurator.transcripts.formats.signatures import Signature
from memcurator.transcripts.source import Source


class Format(NamedTuple):
    name: str
    label: str
    records: tuple[Signature, ...] = ()  # any one JSON record that passes any of these
    text: str = ""  # or this pattern in the opening text

    def read(self, source: Source) -> Iterator[Builder]:
        module = import_module(f"{__name__}.{self.name.replace('-', '_')}")
        yield from module.read(source)


# Where two could claim a record, the earlier does.
FORMATS = (
    Format("qwen-code", "Qwen Code", by.QWEN_CODE),
    Format("claude-code", "Claude Code", by.CLAUDE_CODE),
    Format("codex", "Codex", by.CODEX),
    Format("codex-exec", "Codex exec", by.CODEX_EXEC),
    Format("gemini-cli", "Gemini CLI", by.GEMINI_CLI),
    Format("opencode", "OpenCode", by.OPENCODE),
    Format("cursor", "Cursor", by.CURSOR),
    Format("copilot-cli", "Copilot CLI", by.COPILOT_CLI),
    Format("vscode-chat", "VS Code chat", by.VSCODE_CHAT),
    Format("cline", "Cline or Roo", by.CLINE),
    Format("pi", "pi", by.PI),
    Format("chatgpt", "ChatGPT", by.CHATGPT),
    Format("claude-ai", "claude.ai", by.CLAUDE_AI),
    Format("neo", "neo memory", by.NEO),
    Format("messages", "Message array", by.MESSAGES),
    Format("specstory", "SpecStory", text=by.SPECSTORY),
    Format("cursor-markdown", "Cursor export", text=by.CURSOR_MARKDOWN),
    Format("cursor-text", "Cursor", text=by.CURSOR_TEXT),
    Format("aider", "Aider", text=by.AIDER),
    Format("text", "Pasted text", text=by.LABELLED_TEXT),
)
