"""Small sessions, written where their agent would keep them."""

from pathlib import Path

from memcurator.demo.recordings import record

PNPM = "Always use pnpm for installing packages in this repository."
CENTS = "Never store prices as floats in the orders table."
RETRIES = "Always retry failed webhooks 5 times with backoff."
LINT = "Always run the linter before pushing a branch."
SECRETS = "Never commit generated files under the dist folder."


def write_session(project, *rules, id="aaaa1111", agent="claude-code", hours_ago=1, title=None):
    """A session in which the human states each rule in a turn of its own."""
    turns = [["you", "Please look at the checkout page."], ["agent", "I have had a look."]]
    for rule in rules:
        turns += [["you", rule], ["agent", "Noted."]]
    session = {"agent": agent, "id": id, "hours_ago": hours_ago, "branch": "main", "turns": turns}
    return record(session | ({"title": title} if title else {}), Path.home(), project)
