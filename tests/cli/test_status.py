import json

from tests.sessions import CENTS, LINT, PNPM, write_session


def test_nothing_waits_in_a_new_project(cli):
    assert cli("status").stdout == "shop: nothing waits.\n"


def test_status_counts_sessions_team_changes_and_findings(cli, repo):
    write_session(repo, PNPM, CENTS)
    cli("add", LINT, "--category", "convention")
    cli("add", "The ledger is append-only. See mem:nowhere/at-all", "--category", "invariant")
    cli("export", "--to", "agents-md")
    exported = repo / "AGENTS.md"
    exported.write_text(exported.read_text().replace("the linter", "the type checker"))
    assert json.loads(cli("status", "--json").stdout) == {
        "sessions": 1,
        "lessons": 2,
        "leads": 0,
        "undrafted": 1,
        "incoming": 1,
        "findings": 1,
        "in_rule_files": 0,
        "outdated": 0,
        "due": 2,
    }
    assert cli("status").stdout == (
        "shop: 2 lessons to review, 1 session not drafted; 1 change from your team; "
        "1 finding in memory; 2 rules due for `verify`.\n"
    )
