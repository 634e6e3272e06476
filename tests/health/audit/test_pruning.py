import codecs
import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memcurator import text_file
from memcurator.curator import Curator
from memcurator.errors import MemcuratorError
from memcurator.health.audit import targets
from memcurator.health.audit.survey import Survey
from memcurator.model.changes import Add, Cite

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
def shop(project):
    project.write({"CLAUDE.md": RULES})
    project.open()
    return project


def scoped(shop, globs="tests/**"):
    return targets.for_globs(shop.staging.survey, shop.staging.survey.agents[0], globs, "")


def texts(shop):
    return [entry.text for entry in shop.store.read().live]


def test_a_heading_takes_its_section_and_leaves_one_blank_line(shop):
    shop.delete("## Money")
    assert shop.read() == "# Shop\n\n" + RULES[RULES.index("## Tests") :]


def test_a_rewording_keeps_the_bullet_and_the_width(shop):
    shop.staging.reword(shop.rule("Round tax"), "Round " + "each line " * 8)
    shop.proposal.write()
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
def test_every_other_byte_stays_and_undo_restores_them_all(project, mark, encoding, newline):
    def saved(*lines):
        return mark + newline.join(lines).encode(encoding)

    before = saved("- Première règle", "- Café  ", "- Old words", "- Dernière")
    project.write({"CLAUDE.md": before})
    project.open().delete([project.rule("Première"), project.rule("Dernière")])
    project.staging.reword(project.rule("Old"), "Déjà vu")
    project.proposal.write()
    assert project.path("CLAUDE.md").read_bytes() == saved("- Café  ", "- Déjà vu")
    project.store.undo()
    assert project.path("CLAUDE.md").read_bytes() == before


@pytest.mark.skipif(os.name == "nt", reason="links and modes differ there")
@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_links_and_permissions_hold(project, link):
    project.write({"real.md": RULES})
    project.path("real.md").chmod(0o640)
    link(project.path("real.md"), project.path("CLAUDE.md"))
    project.delete(CENTS)
    assert CENTS not in project.read("real.md")
    assert project.path("CLAUDE.md").samefile(project.path("real.md"))
    assert project.path("real.md").stat().st_mode & 0o777 == 0o640


def test_a_file_that_changed_since_the_preview_is_not_overwritten(shop):
    shop.staging.remember([shop.rule(CENTS)])
    proposal = shop.proposal
    shop.write({"CLAUDE.md": RULES + "\nNew.\n"})
    with pytest.raises(MemcuratorError, match="has changed"):
        proposal.write()
    assert (shop.read(), shop.store.history()) == (RULES + "\nNew.\n", [])
    assert shop.staging.rescan(Survey(shop.root)) == ""
    shop.proposal.write()
    assert shop.read() == RULES.replace(f"- {CENTS}\n", "") + "\nNew.\n"


def test_a_failed_write_leaves_the_files_and_the_store_as_they_were(shop, monkeypatch):
    def save(file, original=text_file._save):
        if file.name == "CLAUDE.md":
            raise OSError(28, "No space left on device")
        original(file)

    monkeypatch.setattr(text_file, "_save", save)
    shop.staging.move([shop.rule("Call the live")], scoped(shop))
    shop.staging.remember([shop.rule(CENTS)])
    with pytest.raises(MemcuratorError, match="No space"):
        shop.proposal.write()
    assert (texts(shop), list(shop.root.rglob("tests.md"))) == ([], [])


def test_staged_steps_outlast_the_app_unless_their_rule_changes(shop):
    shop.staging.delete([shop.rule(CENTS), shop.rule("make all")])
    shop.write({"CLAUDE.md": RULES.replace("every test", "all tests")})
    assert "1 staged change" in shop.open().rescan(Survey(shop.root))
    assert [rule.text for rule in shop.staging.steps] == [CENTS]


def test_a_moved_rule_takes_along_what_it_stood_under(shop):
    shop.staging.move([shop.rule("Call the live"), shop.rule("make all")], scoped(shop))
    ((agent, tokens),) = shop.proposal.savings()
    assert (agent.name, tokens < agent.tokens, shop.proposal.cautions()) == (
        "claude-code",
        True,
        [],
    )
    written = shop.proposal.write()
    moved = RULES[RULES.index("## Tests") :].replace("| `make unit` | the quick tests |\n", "")
    assert shop.read(".claude/rules/tests.md") == f'---\npaths:\n  - "tests/**"\n---\n\n{moved}'

    undone = shop.store.undo(written.change_set.id)
    assert (shop.read(), shop.path(".claude").exists()) == (RULES, False)
    shop.store.undo(undone.change_set.id)
    assert moved in shop.read(".claude/rules/tests.md")


def test_a_move_into_memory_keeps_the_meaning_and_says_who_loses_it(shop):
    shop.staging.remember([shop.rule("Never do this"), shop.rule("make unit")])
    teammates, agent = shop.proposal.cautions()
    assert teammates.startswith("Teammates lose") and "no hook" in agent
    shop.proposal.write()
    assert texts(shop)[0] == "Never do this: Call the live payment service from a test."
    assert texts(shop)[-1] == "Command: `make unit`; Runs: the quick tests"
    shop.store.undo()
    assert (shop.read(), texts(shop)) == (RULES, [])


def test_folding_into_a_private_file_warns_of_teammates_and_other_agents(project):
    project.write({"AGENTS.md": RULES, "CLAUDE.md": "@AGENTS.md", "CLAUDE.local.md": CENTS})
    project.open().fold(project.rule(CENTS, "CLAUDE.local.md"), [project.rule(CENTS, "AGENTS.md")])
    assert [each.partition(":")[0] for each in project.proposal.cautions()] == [
        "Teammates lose 1 rule",
        "Codex loses 1 rule",
    ]


def test_exported_memory_and_imports_are_not_moved(project, cli):
    project.write({"AGENTS.md": "# Rules\n\n@more.md\n", "more.md": "x"})
    cli("add", CENTS, "--category", "invariant")
    cli("export", "--to", "agents-md")
    with pytest.raises(MemcuratorError, match="exported memory"):
        project.open().delete([project.rule(CENTS, "AGENTS.md")])
    with pytest.raises(MemcuratorError, match="imports a file"):
        project.staging.remember([project.rule("@more", "AGENTS.md")])


def test_undo_merges_with_later_edits(shop):
    shop.delete(CENTS)

    def later(text):
        return f"Read this first.\n\n{text}".replace("quick", "fast").replace("\n", "\r\n")

    shop.write({"CLAUDE.md": later(shop.read())})
    shop.store.undo()
    assert shop.read() == later(RULES)


def test_undo_does_not_repeat_a_rule_that_is_back_already(shop):
    shop.delete(CENTS)
    shop.write({"CLAUDE.md": RULES})
    assert "already" in shop.store.undo().notes[0]
    assert shop.read() == RULES


def test_undo_refuses_whole_if_the_place_is_gone(shop):
    shop.staging.remember([shop.rule(CENTS)])
    shop.proposal.write()
    shop.write({"CLAUDE.md": "Something\n\nelse.\n"})
    with pytest.raises(MemcuratorError, match=r"CLAUDE\.md has changed around line 5"):
        shop.store.undo()
    assert (shop.read(), texts(shop)) == ("Something\n\nelse.\n", [CENTS])


def test_the_home_gets_neither_a_secret_nor_the_rest_of_the_file(shop, home):
    shop.write({"CLAUDE.md": f"{RULES}\n- Log in with password={SECRET}\n- Last\n"})
    shop.open().delete([shop.rule("Log in")])
    shop.staging.reword(shop.rule("Last"), f"The token={SECRET}2")
    assert "Undo cannot bring back" in shop.proposal.cautions()[0]

    def kept():
        return b"".join(path.read_bytes() for path in home.data.rglob("*") if path.is_file())

    assert SECRET.encode() not in kept()
    shop.proposal.write()
    assert SECRET.encode() not in kept() and b"make all" not in kept()
    assert "with a mark" in shop.store.undo().notes[0]
    assert shop.read() == f"{RULES}\n- Log in with password=[redacted password]\n- Last\n"


def test_forgetting_an_entry_erases_it_from_the_logged_lines(shop, home):
    shop.staging.remember([shop.rule(CENTS)])
    shop.proposal.write()
    Curator(shop.root).forget(shop.store.read().live[0].id)
    assert not any(b"whole cents" in path.read_bytes() for path in home.data.rglob("*.json"))
    shop.store.undo()
    assert "- [forgotten]" in shop.read()


@pytest.fixture
def imported(shop, cli):
    cli("import", "CLAUDE.md", "--approve")
    return next(entry for entry in shop.store.read().live if "whole cents" in entry.text)


def test_an_imported_entry_follows_its_rule_in_the_same_change_set(shop, imported):
    others = [text for text in texts(shop) if text != imported.text]
    shop.staging.reword(shop.rule(CENTS), "Never keep a price in a **float**, anywhere at all.")
    shop.proposal.write()
    assert "Never keep a price in a float" in shop.store.read().entries[imported.id].text

    shop.open().move([shop.rule("Never keep")], scoped(shop, "ledger/**"))
    shop.proposal.write()
    assert "ledger/**" in shop.store.read().entries[imported.id].text

    shop.open().delete([shop.rule("Never keep", ".claude/rules/ledger.md")])
    shop.proposal.write()
    assert texts(shop) == others
    for _ in range(3):
        shop.store.undo()
    assert (shop.read(), shop.store.read().entries[imported.id].text) == (RULES, imported.text)


def test_an_imported_entry_stays_when_its_rule_moves_into_memory(shop, imported):
    before = sorted(texts(shop))
    shop.staging.remember([shop.rule(CENTS)])
    shop.proposal.write()
    assert sorted(texts(shop)) == before


def test_an_entry_that_something_else_vouches_for_outlives_the_rule(shop, imported):
    shop.store.apply([Cite(imported.id, "said in review"), Add("Mine", "convention")], "cli")
    shop.delete(CENTS)
    assert imported.text in texts(shop)


LINES = ["", "", "# A", "## B", "- one", "- two", "  - in", "Do:", "words", "```", "> q", "| a |"]


def test_any_deletion_can_be_undone_to_the_byte(project):
    @given(st.lists(st.sampled_from(LINES), max_size=14), st.sets(st.integers(0, 8), min_size=1))
    def run(lines, chosen):
        project.write({"CLAUDE.md": "\n".join(lines)})
        rules = project.open().survey.file(project.path("CLAUDE.md")).rules
        if picked := [rule for at, rule in enumerate(rules) if at in chosen]:
            project.staging.delete(picked)
            project.proposal.write()
            assert project.read() != "\n".join(lines)
            project.store.undo()
            assert project.read() == "\n".join(lines)

    run()


def test_two_windows_keep_each_others_steps(project):
    project.write({"CLAUDE.md": "- Use tabs.\n- Sign tags.\n- Keep it short.\n"})
    first, tabs = project.open(), project.rule("tabs")
    second, tags = project.open(), project.rule("tags")
    first.delete([tabs])
    second.delete([tags])
    project.open()
    project.proposal.write()
    assert project.read() == "- Keep it short.\n"
