import os
import re
import time
from pathlib import Path

import pytest

from memcurator.curator import Curator
from memcurator.demo.recordings import record
from memcurator.model.changes import Add
from memcurator.model.memory import Source
from tests.llm.server import answer, server_fixture  # noqa: F401

DAY = 24 * 3600


class Shop:
    """A project whose sessions a stand-in model drafts as the test says."""

    def __init__(self, root, cli, server):
        self.root, self.cli, self.server = root, cli, server

    @property
    def curator(self):
        return Curator(self.root)

    def write(self, *changes):
        return self.curator.batch(changes, "cli").write().ids[0]

    def entry(self, text, **fields):
        return self.write(Add(text, "convention", sources=(Source("me", "2020-01-01"),), **fields))

    def rule_file(self, text, name="CLAUDE.md", days_ago=30):
        (self.root / name).write_text(text)
        os.utime(self.root / name, (time.time() - days_ago * DAY,) * 2)

    def session(self, id, hours_ago, *commands):
        turns = [
            ["you", "Please mend the checkout page."],
            ["agent", f"I will look at the page, {id}."],
        ]
        turns += [["shell", command, "done"] for command in commands]
        turns += [["you", "Thank you, that will do."], ["agent", "You are welcome."]]
        about = {"agent": "claude-code", "id": id, "hours_ago": hours_ago, "branch": "main"}
        return record(about | {"turns": turns}, Path.home(), self.root)

    def reporting(self, outcomes, **fields):
        def reply(received):
            names = {text: name for name, text in self.shown(received)}
            quoted = {"turn": 0, "quote": "mend the checkout page", "how": "It came up."} | fields
            reports = (quoted | {"rule": names[it], "outcome": outcomes[it]} for it in outcomes)
            return answer(reports=list(reports))

        self.server.will(reply)

    def draft(self, outcomes, **fields):
        self.reporting(outcomes, **fields)
        result = self.cli("draft", "--llm", "openai")
        assert result.exit_code == 0, result.stderr

    def shown(self, received):
        section = received.content.partition("<rules>\n")[2].partition("</rules>")[0]
        return re.findall(r"^(\w+) (.*)", section, re.M)

    def track(self, text):
        return next(it for it in self.curator.record().tracks if it.rule.text == text)

    def proposals(self):
        return list(self.curator.advice().proposals())


@pytest.fixture
def shop(repo, cli, server):
    return Shop(repo, cli, server)
