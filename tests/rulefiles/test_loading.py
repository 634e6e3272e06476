import json
import subprocess
import sys

import pytest

from memcurator.rulefiles.discovery import auto_memory
from memcurator.rulefiles.loading import auto_memory_folder, claude_code, loaded_files


@pytest.fixture
def write(repo, user_home):
    def run(files):
        for name, text in files.items():
            path = user_home / name[2:] if name.startswith("~/") else repo / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes((text if isinstance(text, str) else json.dumps(text)).encode())

    return run


@pytest.fixture
def loads(repo, user_home):
    def run(agent, folder="", **options):
        files = loaded_files(agent, repo / folder, **options)
        names = (
            file.path.as_posix()
            .replace(f"{repo.as_posix()}/", "")
            .replace(user_home.as_posix(), "~")
            for file in files
        )
        return list(zip(names, (file.state for file in files), strict=True))

    return run


def test_claude_code_loads_in_order_and_passes_over_agents_md(write, loads, repo):
    names = ["~/.claude/CLAUDE.md", "CLAUDE.md", ".claude/rules/a.md", "CLAUDE.local.md"]
    write(dict.fromkeys([*names, "AGENTS.md", "api/CLAUDE.md"], "Rule"))
    write({".claude/rules/sql.md": "---\npaths:\n  - '**/*.sql'\n---\nRule"})
    found = loads("claude-code", below=[repo / "api"])
    assert [name for name, state in found if state == "loaded"] == names
    assert {name: state for name, state in found if state != "loaded"} == {
        ".claude/rules/sql.md": "on-demand",
        "AGENTS.md": "hidden",
        "api/CLAUDE.md": "on-demand",
    }


def test_the_users_own_claude_md_does_not_hide_agents_md(write, loads):
    write({"~/.claude/CLAUDE.md": "Mine", "AGENTS.md": "Ours"})
    assert ("AGENTS.md", "loaded") in loads("claude-code")


def test_imports_are_followed_four_deep_and_not_from_code_or_comments(write, loads):
    text = "See @1.md. `@no.md`\n```\n@no.md\n```\n<!-- @no.md -->\n@AGENTS.md me@no.md"
    write({"CLAUDE.md": text, "no.md": "x", "AGENTS.md": "@CLAUDE.md"})
    write({f"{number}.md": f"@{number + 1}.md" for number in range(1, 7)})
    names = ["CLAUDE.md", "1.md", "2.md", "3.md", "4.md", "AGENTS.md"]
    assert loads("claude-code") == [(name, "loaded") for name in names]


def test_an_import_from_outside_waits_for_approval(write, loads, repo):
    write({"CLAUDE.md": "@~/shared.md", "~/shared.md": "x"})
    assert loads("claude-code")[1] == ("~/shared.md", "hidden")
    approved = {repo.as_posix(): {"hasClaudeMdExternalIncludesApproved": True}}
    write({"~/.claude.json": {"projects": approved}})
    assert loads("claude-code")[1] == ("~/shared.md", "loaded")


def test_only_claude_code_drops_comments_on_their_own_lines(write, repo):
    write({"AGENTS.md": "<!-- a\nb -->\nRule <!-- c -->\n"})
    assert loaded_files("claude-code", repo)[0].text == "Rule <!-- c -->\n"
    assert loaded_files("codex", repo)[0].text.startswith("<!-- a")


@pytest.mark.parametrize(("line", "first_lost"), [("- note\n", 201), ("n" * 999 + "\n", 26)])
def test_auto_memory_is_cut_by_lines_or_bytes(write, repo, line, first_lost):
    write({str(auto_memory_folder(repo) / "MEMORY.md"): line * 300})
    (index,) = loaded_files("claude-code", repo)
    assert (index.state, index.lost) == ("cut", range(first_lost, 301))
    assert index.text == line * (first_lost - 1)


def test_claude_codes_folder_names():
    assert claude_code.folder_name("/a/café 😀_x") == "-a-caf-----x"
    assert claude_code.folder_name("/" + "long" * 60) == "-" + ("long" * 60)[:199] + "-z6efcv"


def test_import_finds_auto_memory_among_long_names_that_start_alike(tmp_path):
    projects = [tmp_path / ("é😀" * 40) / ("x" * 100) / name for name in "ab"]
    for project in projects:
        project.mkdir(parents=True)
        auto_memory_folder(project).mkdir(parents=True)
        (auto_memory_folder(project) / "note.md").write_text(project.name, "utf-8")
    assert [path.read_text("utf-8") for path in auto_memory(projects[1])] == ["b"]


def test_codex_stops_mid_line_and_loses_deeper_files(write, loads, repo):
    write({"~/.codex/AGENTS.md": "x" * 50_000, "api/AGENTS.md": "Rule"})
    write({"AGENTS.md": ("y" * 98 + "\r\n") * 400})
    assert [state for _, state in loads("codex", "api")] == ["loaded", "cut", "hidden"]
    cut = loaded_files("codex", repo)[1]
    assert (cut.lost.start, cut.text.rpartition("\n")[2]) == (328, "y" * 68)


def test_codexs_settings_are_obeyed(write, loads, repo):
    write({"AGENTS.md": "x" * 40_000, "~/.codex/config.toml": "project_doc_max_bytes = 65536"})
    assert loads("codex") == [("AGENTS.md", "loaded")]
    write({"~/.codex/config.toml": f"[projects.'{repo}']\ntrust_level = 'untrusted'"})
    assert loads("codex") == [("AGENTS.md", "hidden")]


def test_gemini_clis_setting_adds_names(write, loads):
    settings = '{"context": {"fileName": ["AGENTS.md"]} // shared\n}'
    write({".gemini/settings.json": settings, "AGENTS.md": "a", "GEMINI.md": "g"})
    assert loads("gemini-cli") == [("AGENTS.md", "loaded"), ("GEMINI.md", "loaded")]


def test_cursor_rules(write, loads):
    write({".cursor/rules/a.mdc": "---\nalwaysApply: true\n---\nx", ".cursor/rules/c.md": "x"})
    write({".cursor/rules/b.mdc": "---\nglobs: *.py\nalwaysApply: false\n---\nx"})
    assert [state for _, state in loads("cursor")] == ["loaded", "on-demand", "hidden"]


def test_a_file_that_is_about_to_be_written_counts(loads, repo):
    pending = {repo / ".claude/rules/new.md": "x"}
    assert loads("claude-code", pending=pending) == [(".claude/rules/new.md", "loaded")]


def test_damaged_files_and_settings_stop_nothing(write, loads):
    write({"CLAUDE.md": "\0\1\2\0\0\7" * 9, ".claude/settings.json": "[1,"})
    assert loads("claude-code") == [("CLAUDE.md", "hidden")]


def test_it_imports_nothing_that_would_slow_a_hook():
    code = "import sys, memcurator.rulefiles.loading; print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert not {"msgspec", "tomllib", "markdown_it", "dataclasses"} & set(done.stdout.split())


@pytest.mark.parametrize(
    ("option", "loaded"),
    [
        ("claude-md-or-agents-md", ["CLAUDE.md"]),
        ("claude-md-and-agents-md", ["CLAUDE.md", "AGENTS.md"]),
        ("managed-only", []),
    ],
)
def test_claude_codes_option_chooses_the_files(write, loads, option, loaded):
    plugins = {"agents-md@builtin": {"options": {"instructionFiles": option}}}
    write({"CLAUDE.md": "x", "AGENTS.md": "x", ".claude/settings.json": {"pluginConfigs": plugins}})
    assert loads("claude-code") == [("CLAUDE.md", "loaded"), ("AGENTS.md", "hidden")]
    write({"~/.claude/settings.json": {"pluginConfigs": plugins}})
    assert [name for name, state in loads("claude-code") if state == "loaded"] == loaded


def test_exclusions_add_up_and_spare_the_managed_file(write, loads, user_home, monkeypatch):
    monkeypatch.setattr(claude_code, "MANAGED", user_home / "etc")
    write(dict.fromkeys(["~/etc/CLAUDE.md", "CLAUDE.md", "CLAUDE.local.md"], "x"))
    write({"~/.claude/settings.json": {"claudeMdExcludes": ["**/CLAUDE.md"]}})
    write({".claude/settings.local.json": {"claudeMdExcludes": ["**/*.local.md"]}})
    assert [state for _, state in loads("claude-code")] == ["loaded", "hidden", "hidden"]


@pytest.mark.parametrize("mention", ["**@a.md**", "@a.md#part", "@a.md, and", "(see @a.md)"])
def test_gemini_cli_takes_all_up_to_a_space_for_a_name(write, loads, mention):
    write({"CLAUDE.md": mention, "GEMINI.md": mention, "a.md": "x"})
    assert ("a.md", "loaded") in loads("claude-code")
    assert loads("gemini-cli") == [("GEMINI.md", "loaded")]


@pytest.mark.parametrize(
    ("agent", "name", "head"),
    [
        ("claude-code", ".claude/rules/a.md", "paths:\n  - 'api/**/*.{sql,ddl}'"),
        ("cursor", ".cursor/rules/a.mdc", "globs: *.ddl, *.sql"),
        ("copilot", ".github/instructions/a.instructions.md", "applyTo: '**/*.sql'"),
        ("copilot", "~/.copilot/instructions/b/a.instructions.md", "applyTo: api/**"),
        ("copilot", "api/.claude/CLAUDE.md", "a: b"),
        ("cursor", "api/CLAUDE.md", "a: b"),
        ("opencode", "api/AGENTS.md", "a: b"),
        ("gemini-cli", "api/GEMINI.md", "a: b"),
    ],
)
def test_a_file_on_demand_comes_only_with_its_own_paths(write, repo, agent, name, head):
    write({name: f"---\n{head}\n---\nRule"})
    (file,) = loaded_files(agent, repo, below=[repo / "api"])
    assert not file.at_start
    assert file.comes_with(repo / "api/db/orders.sql")
    assert not file.comes_with(repo / "web/app.ts")


def test_opencodes_instructions_are_read_but_a_repository_names_only_its_own(write, loads):
    write({"docs/a/b.md": "x", "~/mine.md": "x", "~/diary.md": "x"})
    write({"opencode.jsonc": '{"instructions": ["docs/**/*.md", "~/diary.md",], // ours\n}'})
    write({"~/.config/opencode/opencode.json": {"instructions": ["~/mine.md"]}})
    assert loads("opencode") == [("~/mine.md", "loaded"), ("docs/a/b.md", "loaded")]


def test_agents_take_a_dotfiles_repository_for_the_project(write, user_home, git):
    git(user_home, "init")
    write({"~/AGENTS.md": "x", "~/notes/a.txt": ""})
    assert [file.path.name for file in loaded_files("codex", user_home / "notes")] == ["AGENTS.md"]
