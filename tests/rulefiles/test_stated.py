from memcurator.rulefiles.loading import auto_memory_folder
from memcurator.rulefiles.stated import already_stated


def test_a_rule_is_found_within_a_line_and_in_every_file_that_agents_load(repo, user_home):
    files = {
        repo / "CLAUDE.md": "@docs/more.md\n\n- Keep commits small, and never push to main.\n",
        repo / "docs/more.md": "Before every release, update the changelog.\n",
        user_home / ".codex/AGENTS.md": "# Me\n\n- Always answer in British English.\n",
        auto_memory_folder(repo) / "queue.md": "The job queue needs Redis 7 or later.\n",
    }
    for path, text in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, "utf-8")
    expected = {
        "Never push to main": "CLAUDE.md:3",
        "Update the changelog before every release": "docs/more.md:1",
        "Always answer in British English": "~/.codex/AGENTS.md:3",
        "The job queue needs Redis 7 or later": "memory/queue.md:1",
        "Always push to main": "",
    }
    assert already_stated(repo, list(expected)) == list(expected.values())
