import pytest

from memcurator.config import load_settings
from memcurator.llm.clients import CLIENTS
from memcurator.llm.protocol import Request
from memcurator.llm.retry import ask
from memcurator.model.memory import Memory
from tests.llm.server import server_fixture  # noqa: F401


@pytest.fixture
def question():
    return Request("Answer in JSON.", "What happened? 何が?", {"type": "object"})


@pytest.fixture
def call(home, question):
    """Asks a provider as the product does, with retries and a deadline."""

    def run(provider, seconds=60, progress=lambda _: None, **flags):
        return ask(
            CLIENTS[provider](load_settings(home, **flags)), question, Memory(), seconds, progress
        )

    return run
