import json

import pytest

from memcurator.curator import Curator
from memcurator.health.audit.effects import Effects
from memcurator.rulefiles import edits
from memcurator.text import estimated_tokens

LINT = "- Run the linter before every commit.\n"
TABS, SPACES = "- Use tabs for indentation.\n", "- Use spaces for indentation.\n"


def test_a_repeat_names_the_copy_to_keep_first(project):
    project.write({"CLAUDE.md": f"@AGENTS.md\n\n## Git\n{LINT}", "AGENTS.md": f"## Style\n{LINT}"})
    assert project.findings() == [("duplicate", "AGENTS.md:2", "CLAUDE.md:4")]


def test_the_stricter_of_two_copies_is_never_the_one_to_go(project):
    wide, strict = (
        "- Always keep the raster tiles in the bucket.",
        "- Keep only raster tiles in the bucket.",
    )
    project.write({"CLAUDE.md": f"{wide}\n{strict}\n"})
    assert ("duplicate", "CLAUDE.md:1", "CLAUDE.md:2") not in project.findings()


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
        {"CLAUDE.md": f"## Recipes\n{TABS}## Menus\n{SPACES}"},
        {"CLAUDE.md": f"In recipes:\n{TABS}\nIn menus:\n{SPACES}"},
        {"CLAUDE.md": f"## Habits\n{LINT}## Don't\n{LINT}"},
        {"CLAUDE.md": f"# Shop\n## Modules\n### Cart\n{TABS}{LINT}### Till\n{SPACES}{LINT}"},
        {"CLAUDE.md": f"{LINT}```\n{LINT}```\n<!--\n{LINT}-->\n"},
        {"CLAUDE.md": "- Ask ann@shop-mail.org about /home/ann/shop.\n- Set API_KEY=<your key>\n"},
        {"AGENTS.md": "- `make db` makes new tables.\n- `make db-test` makes new tables."},
        {"AGENTS.md": "- /a/[id] lists paid orders.\n- /a/[id]/[day] lists paid orders."},
        {"AGENTS.md": "- Run rake db to make new tables.\n- Run rake db:test to make new tables."},
        {"CLAUDE.md": "Ask @ann about @acme/ui.\n\n@~/.claude/mine.md\n\nWrite `@notes.md` so."},
        {"CLAUDE.md": f"## Admin app\n{LINT}## Storefront\n{LINT}"},
        {"CLAUDE.md": "- Run `ls -r` to list the logs.\n- Run `ls -R` to list the logs.\n"},
        {"CLAUDE.md": "- @acme/ui\n- Import from @lib/dates.ts, as @vue/core.js does.\n"},
        {"CLAUDE.md": "@mine.md\n", ".gitignore": "mine.md\n"},
        {"CLAUDE.md": LINT, "AGENTS.md": f"# Shop\n\n{LINT}"},
        {"CLAUDE.md": "Read AGENTS.md first.", "AGENTS.md": LINT},
        {"CLAUDE.md": f"@AGENTS.md\n\n{LINT}", "AGENTS.md": TABS, "opencode.json": "{}"},
        {"AGENTS.override.md": TABS, "AGENTS.md": LINT},
        {"CLAUDE.md": "- Pools live in `src/db/never_existed.py`.\n"},
    ],
)
def test_what_only_looks_wrong_is_no_finding(project, files):
    project.write(files)
    assert project.findings() == []


def test_a_preview_holds_no_entry_against_a_line_that_it_rewrites(project, cli):
    project.write({"CLAUDE.md": TABS})
    cli("import", "--approve")
    curator = Curator(project.root)
    line = curator.personal().files.at("CLAUDE.md:1")
    batch = curator.batch(edits.restating(line, SPACES[2:]), "app")
    assert curator.health().check(batch.plan.memory)
    assert curator.health().preview(batch, lambda *_: None) == []


def test_deleted_code(project, git):
    project.write({"db/pool.py": "x = 1\n", "CLAUDE.md": "# Shop\n- Connect through `db/pool.py`."})
    git(project.root, "add", ".")
    git(project.root, "commit", "-m", "Add")
    git(project.root, "rm", "db/pool.py")
    assert project.findings() == [("stale", "CLAUDE.md:2")]


@pytest.mark.parametrize(
    ("files", "kind", "mended", "text"),
    [
        ({"CLAUDE.md": f"@docs/gone.md\n\n{LINT}"}, "broken-ref", "CLAUDE.md", LINT),
        ({"CLAUDE.md": f"@docs/gone\n\n{LINT}"}, "broken-ref", "CLAUDE.md", LINT),
        ({"CLAUDE.md": LINT, "AGENTS.md": TABS}, "unseen", "CLAUDE.md", f"{LINT}\n@AGENTS.md\n"),
        (
            {"CLAUDE.md": "@AGENTS.md\n", "AGENTS.md": LINT, "api/AGENTS.md": TABS},
            "unseen",
            "api/CLAUDE.md",
            "@AGENTS.md\n",
        ),
        ({"CLAUDE.md": LINT + TABS + LINT}, "duplicate", "CLAUDE.md", LINT + TABS),
    ],
)
def test_a_fix_can_be_piped_to_apply(project, cli, files, kind, mended, text):
    project.write(files)
    [finding] = json.loads(cli("audit", "--json").stdout)["findings"]
    cli("apply", "-", stdin=json.dumps({"changes": finding["fix"]}))
    assert (finding["kind"], project.read(mended), project.findings()) == (kind, text, [])


def test_a_dismissal_can_be_committed_and_lasts_until_the_line_changes(project, cli, git, tmp_path):
    project.write({"CLAUDE.md": TABS + SPACES})
    [finding] = json.loads(cli("audit", "--json").stdout)["findings"]
    assert cli("audit", "--strict", "--dismiss", finding["id"][:8]).exit_code == 0
    project.write({"CLAUDE.md": LINT + TABS + SPACES})
    git(project.root, "add", ".")
    git(project.root, "commit", "-m", "Rules")
    git(tmp_path, "clone", project.root, "ci")
    assert cli("audit", "--strict", "--project", tmp_path / "ci").exit_code == 0
    project.write({"CLAUDE.md": TABS + SPACES.replace("Use", "Always use")})
    assert cli("audit", "--strict").exit_code == 1


def test_a_personal_files_finding_is_dismissed_in_private(project, cli):
    project.write({"CLAUDE.md": TABS, "CLAUDE.local.md": SPACES})
    [finding] = json.loads(cli("audit", "--json").stdout)["findings"]
    cli("audit", "--dismiss", finding["id"])
    assert project.findings() == [] and not project.path(".memcurator-dismissed").exists()


def test_the_cost_at_the_start_includes_what_our_hook_gives_back(project, cli):
    project.write({"CLAUDE.md": f"{LINT}- {'Keep prices in whole cents. ' * 20}\n"})
    cli("setup", "claude-code", "--yes")
    curator = Curator(project.root)
    survey = curator.survey()
    moved = survey.file(project.path("CLAUDE.md")).nodes[1:]
    changes = edits.remembering(moved, survey.files, curator.store.read())
    batch = curator.batch(changes, "app")
    effects = Effects(survey, changes, batch.rewrites, curator.personal(), batch.plan.memory)
    foretold = effects.after.agents[0].tokens
    batch.write()
    [agent] = json.loads(cli("audit", "--agent", "claude-code", "--json").stdout)["agents"]
    assert agent["memory_tokens"] == estimated_tokens(curator.context()) > 140
    assert foretold == agent["tokens"] == agent["files"][0]["tokens"] + agent["memory_tokens"]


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
    assert "not read, though Cursor loads it" in shown.stdout
