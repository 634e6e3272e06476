"""Gemini, coding agents, OpenAI-compatible servers and commands, behind one small protocol."""

from collections.abc import Callable

from memcurator import known_agents
from memcurator.config import Provider, Settings
from memcurator.llm.agent import Agent
from memcurator.llm.claude_code import ClaudeCode
from memcurator.llm.codex import Codex
from memcurator.llm.command import Command
from memcurator.llm.gemini import Gemini, key_variable
from memcurator.llm.gemini_cli import GeminiCli
from memcurator.llm.openai import OpenAI
from memcurator.llm.programs import find_program
from memcurator.llm.protocol import Client

AGENTS: dict[Provider, type[Agent]] = {
    "claude-code": ClaudeCode,
    "codex": Codex,
    "gemini-cli": GeminiCli,
}
CLIENTS: dict[Provider, Callable[[Settings], Client]] = {
    "gemini": Gemini,
    **AGENTS,
    "openai": OpenAI,
    "command": Command,
}


def available(settings: Settings) -> list[Provider]:
    """What could be offered here, the best first. No port is probed and no program is run."""
    here: dict[Provider, object] = {
        "gemini": key_variable(),
        **{name: find_program(known_agents.AGENTS[name].program) for name in AGENTS},
        "openai": settings.openai_base_url and settings.openai_model,
        "command": settings.command and find_program(settings.command[0]),
    }
    return [provider for provider, found in here.items() if found]
