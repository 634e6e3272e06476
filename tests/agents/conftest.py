import json

import pytest

from memcurator.curator import Curator
from memcurator.model.changes import Add
from tests.agents.hooks.agents import context_in


@pytest.fixture
def curator(repo):
    return Curator(repo)


@pytest.fixture
def add(curator):
    """Stores texts, and gives the first one's id."""

    def run(*texts, category="module", **details):
        changes = [Add(text, category, **details) for text in texts]
        return curator.store.apply(changes, "cli").ids[0]

    return run


@pytest.fixture
def crowd(add):
    """Fills the start context, so that entries of a lesser category are left out."""
    add(*(f"Widget {n} keeps its own file." for n in range(300)), category="correction")


@pytest.fixture
def told(cli, repo):
    """The text that a hook gives to the model."""

    def run(event, agent="claude-code", **fields):
        fields = {"session_id": "s1", "cwd": str(repo), "source": "startup"} | fields
        result = cli("hook", event, "--agent", agent, stdin=json.dumps(fields))
        assert (result.exit_code, result.stderr) == (0, "")
        return context_in(result.stdout)

    return run
