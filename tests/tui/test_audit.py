from pathlib import Path

from memcurator.tui.screens.audit import show_rule

LINT = "- Run the linter before every commit.\n"
RULES = (
    f"# Shop\n\n## Git\n\n{LINT}- Keep [b]commits small.\n\n## Tests\n\n- Never mock the clock.\n"
)


async def test_slimming_a_file_and_undoing_it_after_a_restart(launch, repo):
    (repo / "CLAUDE.md").write_text(RULES, "utf-8")
    (repo / "CLAUDE.local.md").write_text(LINT, "utf-8")
    async with launch(size=(80, 24)) as user:
        await user.press("6")
        assert "Said twice" in user.sees
        await user.press("n", "f", "enter")
        await show_rule(user.app, Path("CLAUDE.md"), 6)
        await user.press("e")
        await user.retype("Commit often.\n")
        await user.press("j", "M", "1")
        await user.type("tests/**\n")
        await user.press("c")
        assert "tokens at every start" in user.reads and "Keep [b]commits small." in user.reads
        assert (repo / "CLAUDE.md").read_text("utf-8") == RULES
        await user.press("enter")
        assert "CLAUDE.md edited, .claude/rules/tests.md written" in user.status
    assert (repo / "CLAUDE.md").read_text("utf-8") == f"# Shop\n\n## Git\n\n{LINT}- Commit often.\n"

    async with launch() as user:
        await user.press("5", "u", "y")
    assert (repo / "CLAUDE.md").read_text("utf-8") == RULES
    assert (repo / "CLAUDE.local.md").read_text("utf-8") == LINT


async def test_a_project_without_rule_files_says_so(launch):
    async with launch() as user:
        await user.press("6", "enter", "n", "f", "]", "d", "c")
        assert "No rule file" in user.reads
        assert "nothing to write" in user.status


async def test_an_edit_of_one_line_leaves_the_other_staged_edits_standing(launch, repo):
    (repo / "CLAUDE.md").write_text("".join(f"- Keep rule {it} in mind.\n" for it in "ABCD"))
    async with launch() as user:
        await user.press("6")
        await show_rule(user.app, Path("CLAUDE.md"), 1)
        await user.press("v", "j", "j", "d", "g", "d", "j", "e")
        await user.retype("Mind rule B.\n")
        await user.press("M", "2")
        assert "new words first" in user.status
        await user.press("M", "1")
        await user.type("src/**\nc\n")
    assert (repo / "CLAUDE.md").read_text() == "- Keep rule A in mind.\n- Keep rule D in mind.\n"
    assert "- Mind rule B." in (repo / ".claude/rules/src.md").read_text()


async def test_a_line_that_is_spared_keeps_the_ban_that_it_stands_under(launch, repo):
    (repo / "CLAUDE.md").write_text("## Never\n\n- Squash a merge\n- Amend a tag\n")
    async with launch() as user:
        await user.press("6")
        await show_rule(user.app, Path("CLAUDE.md"), 1)
        await user.press("d", "G", "d", "c", "enter")
    assert (repo / "CLAUDE.md").read_text() == "## Never\n\n- Amend a tag\n"
