import json
import os

import pytest

from memcurator.agents.setup import Setup
from memcurator.curator import Curator
from memcurator.errors import MemcuratorError
from memcurator.model.changes import Edit, Prune
from memcurator.model.memory import Source
from memcurator.model.triggers import Trigger
from memcurator.sharing import recommending
from memcurator.sharing.exporting import auto_export
from memcurator.sharing.exports.block import BEGIN, END
from memcurator.sharing.exports.contents import Contents
from memcurator.sharing.exports.targets import TARGETS

TESTS = "docs/memory/pitfalls/tests.md"
SOURCE = Source("cart.py:12", "2026-03-04", quote="that clock is frozen")
VERBS = ("Drop", "Stack")
links = pytest.mark.skipif(os.name == "nt", reason="links need privileges")


def everything(person):
    return b"".join(person.files.values()).decode()


def test_a_topic_file_and_its_index(me):
    me.add("The clock is frozen; see mem:decisions/time", id="a1", sources=(SOURCE,))
    me.export("serena")
    assert {name: data.decode() for name, data in me.files.items()} == {
        ".serena/memories/pitfalls/tests.md": f"{BEGIN}\n\n# pitfalls/tests\n\n"
        "- The clock is frozen; see mem:decisions/time — [source: cart.py:12; added: 2026-03-04]"
        f" <!-- id: a1 -->\n\n{END}\n",
        ".serena/memories/project_overview.md": f"{BEGIN}\n\n## Memory topics\n\n"
        f"- `mem:pitfalls/tests`\n\n{END}\n",
    }


@pytest.mark.parametrize("target", TARGETS)
def test_every_target_is_stable_private_and_can_be_read_back(me, newcomer, target):
    text = f"Read @notes.md, not `x and {END}"
    attached = {"files": ("cart.py",), "when": (Trigger(runs="make*"),)}
    key = me.add(text, sources=(SOURCE,), **attached)
    gone = me.add("Soon pruned", "decisions/old")
    me.add("For all projects", "global/style")
    assert me.export(target).entries == 2
    assert not me.export(target).changed
    assert not me.offered()
    me.do(Prune(gone))
    done = me.export(target)
    for private in ("Soon pruned", "decisions/old", "For all projects", SOURCE.quote):
        assert private not in everything(me)
    newcomer.approve(type(me.root)(done.path))
    assert newcomer.memory == [("pitfalls/tests", text)]
    received = newcomer.curator.store.read().entries[key]
    assert {"files": received.files, "when": received.when} == attached


def test_global_entries_and_quotes_on_request(me, newcomer, user_home):
    me.add("The clock is frozen", sources=(SOURCE,))
    me.add("For all projects", "global/style")
    me.export(everywhere=True, quotes=True)
    assert f"  > {SOURCE.quote}" in everything(me)
    assert not me.offered()
    (left,) = newcomer.approve(me.root)
    assert left.cautions[0].mark == "global"
    me.export("serena", everywhere=True)
    assert "For all" in (user_home / ".serena/memories/global/style.md").read_text("utf-8")
    assert not (me.root / ".serena/memories/global").exists()


@pytest.mark.parametrize("committed", [True, False])
def test_hand_edits_are_offered_and_never_overwritten(me, committed):
    me.add("Apples bruise", id="a", sources=(SOURCE,))
    me.add("Bread burns", id="b", sources=(SOURCE,))
    me.export()
    if committed:
        me.commit()
    me.retype(TESTS, "Apples bruise", "Apples\n  roll")
    bread = "- Bread burns — [source: cart.py:12; added: 2026-03-04] <!-- id: b -->"
    me.retype(TESTS, bread, "* Cheese smells")
    edited = me.files
    with pytest.raises(MemcuratorError, match=r"overwrite 3 changes .*tests.md:5"):
        me.export()
    assert me.files == edited
    me.approve()
    me.export()
    assert me.memory == [("pitfalls/tests", "Apples roll"), ("pitfalls/tests", "Cheese smells")]
    assert me.curator.store.read().entries["a"].sources[0] == SOURCE
    assert everything(me).count("Cheese") == 1


def test_a_line_added_below_the_block_moves_into_it(me):
    me.add("Apples bruise")
    me.export()
    me.retype(TESTS, END, f"{END}\n- Bread burns")
    me.approve()
    me.export()
    assert me.texts == ["Apples bruise", "tests: Bread burns"]
    assert everything(me).count("Bread burns") == 1


def test_an_older_copy_beside_an_entry_is_no_change(me):
    me.add("Apples bruise", id="a")
    me.export()
    me.do(Edit("a", "Apples roll"))
    me.export()
    me.retype(TESTS, END, f"- Apples bruise <!-- id: a -->\n{END}")
    me.export()
    assert "bruise" not in everything(me)


def test_force_discards_a_hand_edit(me):
    me.add("Apples bruise")
    me.export()
    me.retype(TESTS, "bruise", "roll")
    me.export(force=True)
    assert "Apples bruise" in everything(me)


def test_a_lost_tag_or_a_removed_export_deletes_nothing(me):
    me.add("Apples bruise", id="a")
    me.export("agents-md")
    me.retype("AGENTS.md", " <!-- id: a -->", "")
    assert not me.offered()
    me.write("AGENTS.md", "")
    assert me.export("agents-md").entries == 1


def test_someones_own_topic_file_is_kept_and_its_bullets_are_adopted(me):
    overview = me.write("docs/memory/project_overview.md", "A shop.")
    path = me.write(
        TESTS, "- Apples bruise — [source: a.py; added: 2025-01-02]\n\n```python\nx = 1\n```\n"
    )
    me.approve(path)
    me.export()
    assert everything(me).count("Apples bruise — [source: a.py; added: 2025-01-02]") == 1
    me.do(Prune(me.curator.store.read().live[0].id))
    me.export()
    assert path.read_text("utf-8").strip() == "```python\nx = 1\n```"
    assert overview.read_text("utf-8").startswith("A shop.\n")


@links
def test_links_hold_but_cannot_aim_at_any_file(me, user_home):
    me.add("Apples bruise")
    (me.root / "AGENTS.md").symlink_to(me.write("CLAUDE.md", "Mine\n"))
    assert not me.export("agents-md").warnings
    assert (me.root / "AGENTS.md").is_symlink()
    assert b"Apples" in me.files["CLAUDE.md"]
    (me.root / "GEMINI.md").symlink_to(user_home / ".profile")
    with pytest.raises(MemcuratorError, match="not Markdown"):
        me.export("gemini-md")


def test_an_export_cannot_swallow_another(me):
    me.export("agents-md")
    with pytest.raises(MemcuratorError, match="overlaps"):
        me.export(output=me.root)


@pytest.mark.parametrize(
    ("target", "name", "text", "warning"),
    [
        ("agents-md", "CLAUDE.md", "Mine", "Claude Code ignores AGENTS.md"),
        ("agents-md", "AGENTS.override.md", "Mine", "Codex ignores AGENTS.md"),
        ("agents-md", "AGENTS.md", "word " * 7000, "Codex cuts"),
        ("cursor", ".cursor/rules/memcurator.mdc", "---\nglobs: *.py\n---\n", "`alwaysApply`"),
        ("serena", "README.md", "", "skips its onboarding"),
        ("copilot", "GEMINI.md", f"{BEGIN}\n{END}", "Copilot will get this memory twice"),
    ],
    ids=lambda value: value[:20],
)
def test_warnings(me, target, name, text, warning):
    me.add("Apples bruise")
    me.write(name, text)
    (given,) = me.export(target).warnings
    assert warning in given


def test_a_hook_beside_a_file_needs_no_warning(me):
    Setup(me.curator.home, "claude-code").apply()
    assert me.export("claude-rules").warnings == ()


def test_another_context_file_name_does_not_hide_gemini_md(me):
    me.write(".gemini/settings.json", '{"context": {"fileName": "A.md"}}')
    assert me.export("gemini-md").warnings == ()


def test_the_users_own_file_does_not_count_towards_codexs_limit(me, user_home):
    (user_home / ".codex").mkdir()
    (user_home / ".codex" / "AGENTS.md").write_text("word " * 10_000, "utf-8")
    assert me.export("agents-md").warnings == ()


def test_serenas_own_settings_are_honoured(me, user_home, monkeypatch):
    monkeypatch.setenv("SERENA_HOME", str(user_home))
    settings = 'project_serena_folder_location: "$projectDir/.notes"'
    (user_home / "serena_config.yml").write_text(settings, "utf-8")
    entry = me.add("Apples bruise")
    me.export("serena")
    me.write(".notes/project.yml", 'read_only_memory_patterns: ["pitfalls/.*"]')
    me.do(Edit(entry, "Apples roll"))
    assert "Left alone" in me.export("serena").warnings[-1]
    assert b"bruise" in me.files[".notes/memories/pitfalls/tests.md"]
    assert not me.offered()


def test_auto_export_follows_each_write_and_stops_at_a_hand_edit(me):
    me.curator = Curator(me.root, me.curator.home, auto_export=("agents-md", "json"))
    entry = me.add("Apples bruise")
    me.retype("AGENTS.md", "bruise", "roll")
    (note,) = me.do(Edit(entry, topic="fruit")).notes
    assert note.startswith("Saved, but not exported to agents-md")
    assert not me.approve()
    assert b"### pitfalls/fruit\n\n- Apples roll" in me.files["AGENTS.md"]
    backup = json.loads((me.curator.store.folder / "export.json").read_bytes())
    assert backup["entries"][0]["text"] == "Apples roll"


def test_forget_reaches_exports_even_where_an_edit_waits(me):
    entry = me.add("The vault is behind the painting", sources=(SOURCE,))
    me.add("Apples bruise")
    me.export(quotes=True)
    me.export("cursor")
    me.retype(TESTS, "bruise", "roll")
    me.curator.forget(entry)
    assert "painting" not in everything(me) and SOURCE.quote not in everything(me)
    assert "Apples roll" in everything(me)


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("  unless wrapped", [("Edit", "Apples bruise unless wrapped")]),
        ("  - unless wrapped", [("Edit", "Apples bruise (unless wrapped)")]),
        ("\nNever:\n- Drop them\n- Stack them", [("Add", f"Never: {it} them") for it in VERBS]),
        ("\n#### Avoid\n\n- Drop them", [("Add", "Avoid: Drop them")]),
    ],
)
def test_what_is_typed_into_a_block_keeps_its_meaning(me, typed, offered):
    me.add("Apples bruise", sources=(SOURCE,))
    me.export("agents-md", quotes=True)
    me.retype("AGENTS.md", f"\n\n{END}", f"\n{typed}\n\n{END}")
    assert me.offered() == offered


def test_fenced_code_in_a_topic_file_is_left_alone(me):
    me.add("Apples bruise", id="a")
    example = "~~~\n# pitfalls/tests\n- Apples bruise\n\n- Pears roll <!-- id: p -->\n~~~\n"
    path = me.write(TESTS, example)
    me.export(), me.export()
    assert path.read_text("utf-8").startswith(example)


def test_an_edit_made_during_an_export_is_not_lost(me, monkeypatch):
    def edit_meanwhile(contents, lines, original=Contents.holding):
        me.retype("AGENTS.md", "bruise", "roll")
        return original(contents, lines)

    me.add("Apples bruise")
    me.export("agents-md")
    me.add("Bread burns")
    monkeypatch.setattr(Contents, "holding", edit_meanwhile)
    with pytest.raises(MemcuratorError, match="has changed since it was read"):
        me.export("agents-md")
    assert b"Apples roll" in me.files["AGENTS.md"]


def test_a_personal_rule_is_held_back_until_it_is_shared(me):
    me.approve(me.write("CLAUDE.local.md", "- Never book meetings before ten\n"))
    me.add("Apples bruise")
    assert "CLAUDE.local.md" in me.export("agents-md").warnings[-1]
    me.add("Bread burns")
    auto_export(me.curator.places(), ["agents-md"])
    assert b"meetings" not in me.files["AGENTS.md"]
    me.curator.places().personal().share(["CLAUDE.local.md"])
    auto_export(me.curator.places(), ["agents-md"])
    assert b"meetings" in me.files["AGENTS.md"]


@pytest.mark.parametrize(
    ("files", "target", "unreached"),
    [
        ([], "agents-md", 0),
        (["CLAUDE.md"], "claude-rules", 0),
        (["GEMINI.md"], "gemini-md", 0),
        (["AGENTS.md", "GEMINI.md", ".cursorrules"], "agents-md", 1),
    ],
)
def test_the_default_target_is_one_that_the_projects_agents_load(me, files, target, unreached):
    for name in files:
        me.write(name, "- Mine\n")
    assert recommending.recommended(me.curator.places()) == target
    assert len(recommending.advice(me.curator.places(), target)) == 1 + unreached


def test_the_users_own_agent_settles_a_tie(me, user_home):
    me.write("AGENTS.md", "- Mine\n"), me.write("CLAUDE.md", "- Mine\n")
    (user_home / ".claude").mkdir()
    assert recommending.recommended(me.curator.places()) == "claude-rules"


def test_the_default_target_stays_the_one_in_use(me):
    me.write("CLAUDE.md", "@AGENTS.md\n")
    assert recommending.recommended(me.curator.places()) == "agents-md"
    me.export("claude-rules")
    assert recommending.recommended(me.curator.places()) == "claude-rules"


def test_an_edit_to_an_ignored_export_stays_in_it(me):
    me.write(".gitignore", "docs/\n")
    me.add("Apples bruise")
    me.export()
    me.retype(TESTS, "bruise", "roll")
    me.approve(me.root / TESTS)
    me.export()
    assert b"Apples roll" in me.files[TESTS]
