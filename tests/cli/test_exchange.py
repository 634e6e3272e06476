import json

RULE = "Never round a price before tax is added"


def test_import_lists_until_it_is_told_to_approve(cli, repo):
    (repo / "CLAUDE.md").write_text(f"## Pricing\n- {RULE}\n", "utf-8")
    assert cli("import").stdout == f"CLAUDE.md:2  conventions/pricing  Pricing: {RULE}\n"
    (candidate,) = json.loads(cli("import", "CLAUDE.md", "--json").stdout)["candidates"]
    assert candidate["evidence"] == [{"ref": "CLAUDE.md:2", "quote": RULE}]
    assert cli("import", "CLAUDE.md", "--approve").stdout == "Imported: 1 written.\n"
    assert cli("import", "CLAUDE.md", "--approve").stdout == "Nothing new to import.\n"


def test_a_missing_path_is_named(cli):
    result = cli("import", "nowhere.md")
    assert (result.exit_code, "nowhere.md" in result.stderr) == (1, True)


def test_export_says_what_it_did_and_warns_on_stderr(cli, repo):
    cli("add", RULE, "--category", "invariant")
    (repo / "CLAUDE.md").write_text("Mine\n", "utf-8")
    result = cli("export", "--to", "agents-md")
    assert result.stdout == "Exported 1 entry to AGENTS.md; 1 file changed.\n"
    assert result.stderr.startswith("Warning: Claude Code ignores AGENTS.md")
    assert json.loads(cli("export", "--to", "agents-md", "--json").stdout)["changed"] == []
    assert json.loads(cli("export", "--to", "json").stdout)["entries"][0]["text"] == RULE


def test_approve_fails_while_a_clash_is_left(cli, repo):
    entry = json.loads(cli("add", RULE, "--category", "invariant", "--json").stdout)
    cli("export", "--to", "agents-md")
    path = repo / "AGENTS.md"
    path.write_text(path.read_text("utf-8").replace("tax", "shipping"), "utf-8")
    edit = {"op": "edit", "id": entry["id"], "text": "Round last"}
    cli("apply", "-", stdin=json.dumps({"changes": [edit]}))
    result = cli("import", "--approve")
    assert result.exit_code == 1
    assert "1 change left for you to decide" in result.stderr
    assert cli("export", "--to", "agents-md").exit_code == 1


def test_a_teams_changes_can_be_taken_without_the_files_own_rules(cli, repo):
    agents = repo / "AGENTS.md"
    agents.write_text("- Sign every tag that you push\n", "utf-8")
    (repo / "CLAUDE.md").write_text("- Use tabs in all Go files\n", "utf-8")
    cli("add", RULE, "--category", "invariant")
    cli("export", "--to", "agents-md")
    agents.write_text(agents.read_text("utf-8").replace("tax", "duty"), "utf-8")
    assert "import --team" in cli("export", "--to", "agents-md").stderr
    assert len(json.loads(cli("import", "--team", "--json").stdout)["candidates"]) == 1
    assert cli("import", "--team", "--approve").stdout == "Imported: 1 edited.\n"
