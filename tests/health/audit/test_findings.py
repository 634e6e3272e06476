import json

import pytest

LINT = "- Run the linter before every commit.\n"
TABS, SPACES = "- Use tabs for indentation.\n", "- Use spaces for indentation.\n"


def test_a_repeat_names_the_copy_to_keep_first(project):
    project.write({"CLAUDE.md": f"@AGENTS.md\n\n## Git\n{LINT}", "AGENTS.md": f"## Style\n{LINT}"})
    assert project.findings() == [("duplicate", "AGENTS.md:2", "CLAUDE.md:4")]


def test_a_rule_within_a_longer_one_is_a_repeat(project):
    project.write({"CLAUDE.md": f"{LINT}- Keep commits small. {LINT[2:]}"})
    assert project.findings() == [("duplicate", "CLAUDE.md:2", "CLAUDE.md:1")]


def test_a_conflict_with_the_users_own_file(project):
    project.write({"CLAUDE.md": f"## Style\n{TABS}", "~/.claude/CLAUDE.md": f"## Me\n{SPACES}"})
    assert project.findings() == [("conflict", "~/.claude/CLAUDE.md:2", "CLAUDE.md:2")]


@pytest.mark.parametrize(
    "files",
    [
        {"CLAUDE.md": LINT + TABS, "GEMINI.md": LINT + SPACES},
        {"a/CLAUDE.md": LINT, "b/CLAUDE.md": LINT, "CLAUDE.md": "Hello"},
        {"CLAUDE.md": TABS, "old/CLAUDE.md": SPACES},
        {"CLAUDE.md": f"## Backend\n{TABS}{LINT}## Frontend\n{SPACES}{LINT}"},
        {"CLAUDE.md": f"In recipes:\n{TABS}\nIn menus:\n{SPACES}"},
        {"CLAUDE.md": f"## Habits\n{LINT}## Don't\n{LINT}"},
        {"CLAUDE.md": f"# Shop\n## Modules\n### Cart\n{TABS}{LINT}### Till\n{SPACES}{LINT}"},
        {"CLAUDE.md": f"{LINT}```\n{LINT}```\n<!--\n{LINT}-->\n"},
        {"CLAUDE.md": "- Ask ann@shop-mail.org about /home/ann/shop.\n- Set API_KEY=<your key>\n"},
        {"CLAUDE.md": "- Pools live in `src/db/never_existed.py`.\n"},
    ],
)
def test_what_only_looks_wrong_is_no_finding(project, files):
    project.write(files)
    assert project.findings() == []


def test_deleted_code(project, git):
    project.write({"db/pool.py": "x = 1\n", "CLAUDE.md": "# Shop\n- Connect through `db/pool.py`."})
    git(project.root, "add", ".")
    git(project.root, "commit", "-m", "Add")
    git(project.root, "rm", "db/pool.py")
    assert project.findings() == [("stale", "CLAUDE.md:2")]


def test_the_command_reports_without_a_secret_and_writes_nothing(project, cli, user_home):
    secret = "Xk29fjq0Lm3z"
    project.write({"AGENTS.md": f"```\ncd db\nexport DB_PASSWORD={secret}\n```\n" + "word " * 7000})
    report = json.loads(cli("audit", "--agent", "codex", "--json").stdout)
    ((file,),) = [agent["files"] for agent in report["agents"]]
    assert (file["path"], file["state"]) == (str(project.path("AGENTS.md")), "cut")
    assert [(each["kind"], each["places"]) for each in report["findings"]] == [
        ("secret", ["AGENTS.md:3"]),
        ("cut", ["AGENTS.md:5"]),
    ]
    shown = cli("audit", "--strict")
    assert (shown.exit_code, secret in shown.output) == (1, False)
    assert "Codex: about 8,192 tokens at every session start" in shown.stdout
    assert list(user_home.iterdir()) == []


def test_the_command_says_who_misses_a_file_and_who_was_not_watched(project, cli):
    project.write({"CLAUDE.md": LINT, ".cursorrules": TABS})
    shown = cli("audit", "--strict")
    assert shown.exit_code == 0
    assert "Cursor (according to its docs)" in shown.stdout
    assert "not read: only Claude Code loads it" in shown.stdout
