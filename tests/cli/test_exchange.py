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
