import codecs
import os

import pytest

from memcurator import text_file
from memcurator.curator import Curator
from memcurator.errors import Clash, MemcuratorError
from memcurator.health.audit.effects import Effects
from memcurator.health.audit.survey import Survey
from memcurator.model.changes import Add, Cite
from memcurator.rulefiles import edits

CENTS = "Always store prices as whole cents in the ledger."
RULES = f"""# Shop

## Money

- {CENTS}
- Round tax for each line, and never for the whole
  order at once.

## Tests

Never do this:

- Call the live payment service from a test.
  - Not even in a sandbox.

| Command | Runs |
|---|---|
| `make unit` | the quick tests |
| `make all` | every test |
"""
SECRET = "Xk29fjq0Lm3z"


@pytest.fixture
def shop(desk):
    desk.write({"CLAUDE.md": RULES})
    return desk


def effects(desk):
    rewrites, personal = desk.batch.rewrites, desk.curator.personal()
    return Effects(Survey(desk.root), desk.staged, rewrites, personal)


def test_a_heading_takes_its_section_and_leaves_one_blank_line(shop):
    shop.delete("## Money").save()
    assert shop.read() == "# Shop\n\n" + RULES[RULES.index("## Tests") :]


def test_a_rewording_keeps_the_bullet_and_the_width(shop):
    shop.reword("Round tax", "Round " + "each line " * 8)
    shop.save()
    assert "- Round" + " each line" * 5 + "\n  each line each line each line\n\n## " in shop.read()


@pytest.mark.parametrize(
    ("mark", "encoding", "newline"),
    [
        (b"", "utf-8", "\r\n"),
        (b"", "cp1252", "\r"),
        (codecs.BOM_UTF8, "utf-8", "\n"),
        (codecs.BOM_UTF16_BE, "utf-16-be", "\r\n"),
    ],
)
def test_every_other_byte_stays_and_undo_restores_them_all(desk, mark, encoding, newline):
    def saved(*lines):
        return mark + newline.join(lines).encode(encoding)

    before = saved("- Première règle", "- Café  ", "- Old words", "- Dernière")
    desk.write({"CLAUDE.md": before})
    desk.delete("Première", "Dernière")
    desk.reword("Old", "Déjà vu")
    desk.save()
    assert desk.path("CLAUDE.md").read_bytes() == saved("- Café  ", "- Déjà vu")
    desk.store.undo()
    assert desk.path("CLAUDE.md").read_bytes() == before


@pytest.mark.skipif(os.name == "nt", reason="links and modes differ there")
@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_links_and_permissions_hold(desk, link):
    desk.write({"real.md": RULES})
    desk.path("real.md").chmod(0o640)
    link(desk.path("real.md"), desk.path("CLAUDE.md"))
    desk.delete(CENTS).save()
    assert CENTS not in desk.read("real.md")
    assert desk.path("CLAUDE.md").samefile(desk.path("real.md"))
    assert desk.path("real.md").stat().st_mode & 0o777 == 0o640


def test_a_file_that_changed_since_the_preview_is_not_overwritten(shop):
    shop.remember(CENTS)
    batch = shop.batch
    shop.write({"CLAUDE.md": RULES + "\nNew.\n"})
    with pytest.raises(MemcuratorError, match="has changed"):
        batch.write()
    assert (shop.read(), shop.store.history()) == (RULES + "\nNew.\n", [])
    shop.save()
    assert shop.read() == RULES.replace(f"- {CENTS}\n", "") + "\nNew.\n"


def test_a_failed_write_leaves_the_files_and_the_store_as_they_were(shop, monkeypatch):
    def save(file, original=text_file._save):
        if file.name == "CLAUDE.md":
            raise OSError(28, "No space left on device")
        original(file)

    monkeypatch.setattr(text_file, "_save", save)
    shop.move("Call the live")
    shop.remember(CENTS)
    with pytest.raises(MemcuratorError, match="No space"):
        shop.save()
    assert (shop.texts, list(shop.root.rglob("tests.md"))) == ([], [])


def test_a_change_whose_line_has_changed_is_named(shop):
    shop.delete(CENTS, "make all")
    shop.write({"CLAUDE.md": "Read this first.\n\n" + RULES.replace("every test", "all tests")})
    with pytest.raises(Clash, match="change 2: the line has changed"):
        shop.save()


def test_a_moved_rule_takes_along_what_it_stood_under(shop):
    shop.move("Call the live", "make all")
    [saving] = effects(shop).savings()
    assert saving.startswith("Claude Code saves") and not effects(shop).cautions()
    written = shop.save()
    moved = RULES[RULES.index("## Tests") :].replace("| `make unit` | the quick tests |\n", "")
    moved = moved.replace("| Command", "---\n\n| Command")
    assert shop.read(".claude/rules/tests.md") == f'---\npaths:\n  - "tests/**"\n---\n\n{moved}'

    undone = shop.store.undo(written.change_set.id)
    assert (shop.read(), shop.path(".claude").exists()) == (RULES, False)
    shop.store.undo(undone.change_set.id)
    assert moved in shop.read(".claude/rules/tests.md")


def test_a_move_into_memory_keeps_the_meaning_and_says_who_loses_it(shop):
    shop.remember("Never do this", "make unit")
    teammates, agent = effects(shop).cautions()
    assert teammates.startswith("Teammates lose") and "no hook" in agent
    shop.save()
    assert "Never do this: Call the live payment service from a test (Not" in shop.texts[0]
    assert shop.texts[-1] == "Tests — Command: `make unit`; Runs: the quick tests"
    shop.store.undo()
    assert (shop.read(), shop.texts) == (RULES, [])


def test_folding_into_a_private_file_warns_of_teammates_and_other_agents(desk):
    desk.write({"AGENTS.md": RULES, "CLAUDE.md": "@AGENTS.md", "CLAUDE.local.md": CENTS})
    copies = desk.nodes(CENTS, name="AGENTS.md")
    desk.staged = edits.deleting(copies, *desk.nodes(CENTS, name="CLAUDE.local.md"))
    assert [each.partition(":")[0] for each in effects(desk).cautions()] == [
        "Teammates lose 1 rule",
        "Codex loses 1 rule",
    ]


def test_exported_memory_and_imports_are_not_moved(desk, cli):
    desk.write({"AGENTS.md": "# Rules\n\n@more.md\n", "more.md": "x"})
    cli("add", CENTS, "--category", "invariant")
    cli("export", "--to", "agents-md")
    with pytest.raises(MemcuratorError, match="exported memory"):
        desk.delete(CENTS, name="AGENTS.md")
    with pytest.raises(MemcuratorError, match="imports a file"):
        desk.remember("@more", name="AGENTS.md")


def test_undo_merges_with_later_edits(shop):
    shop.delete(CENTS).save()

    def later(text):
        return f"Read this first.\n\n{text}".replace("quick", "fast").replace("\n", "\r\n")

    shop.write({"CLAUDE.md": later(shop.read())})
    shop.store.undo()
    assert shop.read() == later(RULES)


def test_undo_does_not_repeat_a_rule_that_is_back_already(shop):
    shop.delete(CENTS).save()
    shop.write({"CLAUDE.md": RULES})
    assert "already" in shop.store.undo().notes[0]
    assert shop.read() == RULES


def test_undo_refuses_whole_if_the_place_is_gone(shop):
    shop.remember(CENTS)
    shop.save()
    shop.write({"CLAUDE.md": "Something\n\nelse.\n"})
    with pytest.raises(MemcuratorError, match=r"CLAUDE\.md has changed around line 5"):
        shop.store.undo()
    assert (shop.read(), shop.texts) == ("Something\n\nelse.\n", [f"Money: {CENTS}"])


def test_the_home_gets_neither_a_secret_nor_the_rest_of_the_file(shop, home):
    shop.write({"CLAUDE.md": f"{RULES}\n- Log in with password={SECRET}\n- Last\n"})
    shop.delete("Log in")
    with pytest.raises(MemcuratorError, match="private data"):
        shop.reword("Last", f"The token={SECRET}2")

    def kept():
        return b"".join(path.read_bytes() for path in home.data.rglob("*") if path.is_file())

    assert SECRET.encode() not in kept()
    shop.save()
    assert SECRET.encode() not in kept() and b"make all" not in kept()
    assert "with a mark" in shop.store.undo().notes[0]
    assert shop.read() == f"{RULES}\n- Log in with password=[redacted password]\n- Last\n"


def test_forgetting_an_entry_erases_it_from_the_logged_lines(shop, home):
    shop.remember(CENTS)
    shop.save()
    Curator(shop.root).forget(shop.store.read().live[0].id)
    assert not any(b"whole cents" in path.read_bytes() for path in home.data.rglob("*.json"))
    shop.store.undo()
    assert "forgotten" not in shop.read() and "whole cents" not in shop.read()


@pytest.fixture
def imported(shop, cli):
    cli("import", "CLAUDE.md", "--approve")
    return next(entry for entry in shop.store.read().live if "whole cents" in entry.text)


def test_an_imported_entry_follows_its_rule_in_the_same_change_set(shop, imported):
    others = [text for text in shop.texts if text != imported.text]
    shop.reword(CENTS, "Never keep a price in a **float**, anywhere at all.")
    shop.save()
    assert "Never keep a price in a float" in shop.store.read().entries[imported.id].text

    shop.move("Never keep", globs="ledger/**")
    shop.save()
    assert "ledger/**" in shop.store.read().entries[imported.id].text

    shop.delete("Never keep", name=".claude/rules/ledger.md")
    shop.save()
    assert shop.texts == others
    for _ in range(3):
        shop.store.undo()
    assert (shop.read(), shop.store.read().entries[imported.id].text) == (RULES, imported.text)


def test_an_imported_entry_stays_when_its_rule_moves_into_memory(shop, imported):
    before = sorted(shop.texts)
    shop.remember(CENTS)
    shop.save()
    assert sorted(shop.texts) == before


def test_an_entry_that_something_else_vouches_for_outlives_the_rule(shop, imported):
    shop.store.apply([Cite(imported.id, "said in review"), Add("Mine", "convention")], "cli")
    shop.delete(CENTS).save()
    assert imported.text in shop.texts
