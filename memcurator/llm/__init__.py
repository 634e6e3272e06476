"""Gemini, OpenAI-compatible and command clients, behind one small protocol."""

from collections.abc import Callable

from memcurator.config import Provider, Settings
from memcurator.llm.command import Command
from memcurator.llm.gemini import Gemini
from memcurator.llm.openai import OpenAI
from memcurator.llm.protocol import Client

CLIENTS: dict[Provider, Callable[[Settings], Client]] = {
    "gemini": Gemini,
    "openai": OpenAI,
    "command": Command,
}
