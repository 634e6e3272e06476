import pytest

from memcurator.model.changes import Add
from memcurator.model.memory import Source
from tests.sessions import write_session

MINE = "Never wake me before ten on the quince laptop"
FILES = ["CLAUDE.local.md", "api/CLAUDE.local.md", ".claude/rules/me.md", "~/.claude/CLAUDE.md"]


@pytest.fixture
def shop(desk):
    desk.write({".gitignore": "me.md\n", "CLAUDE.md": "- Sign every tag before a release\n"})
    return desk


def shareable(shop):
    personal = shop.curator.personal()
    rules = personal.without(personal.files.rules(shop.store.read()))
    return [rule.text for rule in rules if MINE in rule.text], list(personal.held_back)


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("way", ["left", "imported", "moved"])
def test_a_personal_rule_is_held_back_until_its_file_is_shared(shop, cli, name, way):
    shop.write({name: f"- {MINE}\n"})
    if way == "imported":
        cli("import", str(shop.path(name)), "--approve")
    elif way == "moved":
        shop.remember(MINE, name=name).save()
    assert len(shop.texts) == (way != "left")
    assert shareable(shop) == ([], [name])
    assert name in cli("share").stdout
    cli("share", str(shop.path(name)))
    assert len(shareable(shop)[0]) == 1
    cli("share", str(shop.path(name)), "--stop")
    assert shareable(shop) == ([], [name])


@pytest.mark.parametrize("flags", [(), ("--net",), ("--text",), ("--json",)])
def test_a_changelog_names_no_personal_topic(shop, cli, flags):
    shop.write({"CLAUDE.local.md": f"## Quince habits\n- {MINE}\n- Never lend out the laptop\n"})
    cli("import", "--approve")
    printed = cli("changelog", *flags)
    assert "CLAUDE.local.md" in printed.stderr
    assert "local.md" not in printed.stdout and "quince" not in printed.stdout


def test_one_entry_can_be_shared_without_its_file(shop, cli):
    shop.write({"CLAUDE.local.md": f"- {MINE}\n- Never tell the others about this rule\n"})
    cli("import", "CLAUDE.local.md", "--approve")
    cli("share", next(it.id for it in shop.store.read().live if it.text == MINE)[:6])
    assert shareable(shop) == ([MINE], ["CLAUDE.local.md"])


@pytest.mark.parametrize("cited", ["CLAUDE.md", "../CLAUDE.md"])
def test_a_source_that_gives_only_the_files_name_is_traced(shop, cited):
    shop.write({"~/.claude/CLAUDE.md": f"- {MINE}\n"})
    source = Source(f"{cited}:1", quote=MINE, anchor="0")
    shop.store.apply([Add(MINE, "preference", sources=(source,))], "import")
    assert shareable(shop) == ([], ["~/.claude/CLAUDE.md"])


def test_an_agents_note_stays_personal_once_it_is_deleted(shop):
    source = Source("memory/habits.md:1", quote=MINE, anchor="0")
    shop.store.apply([Add(MINE, "preference", sources=(source,))], "import")
    assert shareable(shop) == ([], ["memory/habits.md"])


def test_a_rule_that_the_teams_file_has_too_is_not_personal(shop, cli):
    shop.write({"CLAUDE.local.md": f"- {MINE}\n", "AGENTS.md": f"- {MINE}\n"})
    cli("import", "--approve")
    assert shareable(shop) == ([MINE], [])


def test_the_users_own_agent_still_gets_it(shop, cli):
    shop.write({"CLAUDE.local.md": f"- {MINE}\n"})
    cli("import", "--approve")
    assert MINE in shop.curator.context()


def test_sharing_what_is_not_there_is_refused(shop, cli):
    assert "neither a file nor an entry" in cli("share", "nope.md").stderr


@pytest.mark.parametrize(
    "said",
    [
        f"Your notes say: **{MINE.upper()}**.",
        "   3→- Never wake me before\n   4→  ten on the quince laptop",
    ],
)
def test_a_session_that_quotes_a_personal_rule_is_sent_without_it(shop, cli, monkeypatch, said):
    monkeypatch.setenv("GEMINI_API_KEY", "dummy")
    both = "Sign every tag before a release"
    shop.write(
        {"CLAUDE.local.md": f"- Never wake me before\n  ten on the quince laptop\n- {both}\n"}
    )
    path = write_session(shop.root, f"{said}\nThen {both.lower()}.")
    sent = cli("extract", str(path), "--llm", "gemini", "--dry-run").stdout
    assert "quince" not in sent.lower() and "wake" not in sent.lower()
    assert f"Then {both.lower()}" in sent and "[redacted personal rule]" in sent
    cli("share", "CLAUDE.local.md")
    assert (
        "[redacted personal" not in cli("extract", str(path), "--llm", "gemini", "--dry-run").stdout
    )


@pytest.mark.parametrize("way", ["imported", "moved"])
def test_a_rule_stays_personal_where_its_file_and_the_ignoring_line_are_gone(shop, cli, way):
    name = ".claude/rules/me.md"
    shop.write({name: f"- {MINE}\n"})
    if way == "imported":
        cli("import", name, "--approve")
    else:
        shop.remember(MINE, name=name).save()
    shop.write({".gitignore": ""})
    shop.path(name).unlink(missing_ok=True)
    assert shareable(shop) == ([], [name])
    cli("share", name)
    assert shareable(shop) == ([MINE], [])


def test_a_file_that_a_personal_one_imports_from_outside_is_personal(shop, cli):
    shop.write({"CLAUDE.local.md": "@~/notes/me.md\n", "~/notes/me.md": f"- {MINE}\n"})
    cli("import", str(shop.path("~/notes/me.md")), "--approve")
    assert (shop.texts, shareable(shop)[0]) == ([MINE], [])


def test_a_file_that_is_no_longer_ignored_makes_no_later_rule_personal(shop, cli):
    name, earlier = ".claude/rules/me.md", "- Never tell the others about this rule\n"
    shop.write({name: earlier})
    cli("import", name, "--approve")
    shop.write({".gitignore": "", name: f"{earlier}- {MINE}\n"})
    cli("import", name, "--approve")
    shop.write({name: earlier})
    assert shareable(shop) == ([MINE], [])


def test_a_personal_rule_is_hidden_in_mid_sentence(shop):
    shop.write({"CLAUDE.local.md": "- Use my box falcon.\n"})
    cleared = shop.curator.personal().clearing(shop.store.read())
    assert cleared("I use my box falcon for it") == "I [redacted personal rule] for it"


def test_a_file_that_was_ignored_after_its_import_stays_personal(shop, cli):
    shop.write({"GEMINI.md": f"- {MINE}\n"})
    cli("import", "GEMINI.md", "--approve")
    shop.write({".gitignore": "GEMINI.md\n"})
    cli("export", "--to", "agents-md")
    shop.write({".gitignore": ""})
    shop.path("GEMINI.md").unlink()
    assert shareable(shop) == ([], ["GEMINI.md"])
