import re

import pytest

from memcurator.errors import MemcuratorError
from memcurator.model.changes import Confirm, Edit, Merge, Reject, Summarize
from memcurator.model.memory import Source, Summary
from memcurator.model.transcript import Session
from memcurator.model.triggers import Trigger
from memcurator.sharing.importing import approve_import, importable

RULE = "Never round a price before tax is added"


def test_each_kind_of_file_is_found_filed_and_cited(me, user_home):
    me.write("CLAUDE.md", f"# Shop\n\n## Pricing\n\n- {RULE}\n")
    me.write("AGENTS.md", f"- {RULE}.\n")
    me.write("api/GEMINI.md", "## Architecture\n- Handlers are thin\n")
    me.write(".cursor/rules/10-css.mdc", "---\nglobs: *.css\n---\nUse logical properties here\n")
    me.write(".claude/rules/db.md", "## Gotchas\n- Always vacuum after a bulk delete\n")
    me.write(
        ".github/instructions/py.instructions.md", "---\napplyTo: '**'\n---\nUse ruff, not black"
    )
    me.write(".serena/memories/decisions/cache.md", "- No cache [source: ADR 3; added: 2025-02-03]")
    me.write(".serena/memories/memory_maintenance.md", "- Keep all memories short")
    me.write("node_modules/kit/AGENTS.md", "- Use the rules of another project")
    notes = user_home / ".claude/projects" / re.sub(r"[^A-Za-z0-9]", "-", str(me.root)) / "memory"
    notes.mkdir(parents=True)
    (notes / "MEMORY.md").write_text("- [Tone](feedback_tone.md) — short answers\n", "utf-8")
    note = "---\nname:\nmetadata:\n  type: feedback\n---\nKeep every answer short.\n"
    (notes / "feedback_tone.md").write_text(note, "utf-8")

    paths = importable(me.curator.places())
    found = {
        each.text: (each.changes[0].topic, each.evidence[0].ref)
        for each in me.read(*paths).proposals
    }
    assert found.pop(f"{RULE}.")[1] == "AGENTS.md:1"
    assert found == {
        "Architecture: Handlers are thin (in `api/`)": (
            "modules/api/architecture",
            "api/GEMINI.md:2",
        ),
        "Use logical properties here (in `*.css`)": (
            "conventions/css",
            ".cursor/rules/10-css.mdc:4",
        ),
        "Always vacuum after a bulk delete": ("pitfalls/db", ".claude/rules/db.md:2"),
        "Use ruff, not black": ("conventions/py", ".github/instructions/py.instructions.md:4"),
        "No cache": ("decisions/cache", ".serena/memories/decisions/cache.md:1"),
        "Keep every answer short.": ("corrections/tone", "memory/feedback_tone.md:6"),
    }
    assert not me.memory
    me.approve(*paths)
    sources = {entry.text: entry.sources for entry in me.curator.store.read().live}
    assert [(each.ref, each.added) for each in sources["No cache"]] == [("ADR 3", "2025-02-03")]
    assert [each.ref for each in sources[f"{RULE}."]] == ["AGENTS.md:1", "CLAUDE.md:5"]
    assert not me.offered(*paths)


def test_what_is_left_out_is_counted_and_listed(cli, repo):
    log = "<acme-mem-context>\n- Always looked at the cart\n</acme-mem-context>"
    long = "Always rebase " + "and tidy " * 500
    text = f"Date: 2026-02-07\n\n- {RULE}\n\n{log}\n\n{long}\n\nCreated: 2026-01-01\n"
    (repo / "AGENTS.md").write_text(text, "utf-8")
    assert "Left out 2 date lines, 1 generated log, 1 overlong paragraph" in cli("import").stderr
    listed = [row.split("  ")[:2] for row in cli("import", "--left-out").stdout.splitlines()]
    assert listed == [
        ["AGENTS.md:1", "date line"],
        ["AGENTS.md:5", "generated log"],
        ["AGENTS.md:9", "overlong paragraph"],
        ["AGENTS.md:11", "date line"],
    ]


def test_a_long_rule_is_kept_whole(me):
    rule = "Always rebase " + "and tidy the branch " * 150 + "except on release branches."
    me.write("AGENTS.md", f"- {rule}\n")
    assert [each.text for each in me.read().proposals] == [rule]


def test_a_file_past_the_size_limit_is_refused(me):
    with pytest.raises(MemcuratorError, match="may have 2,000,000"):
        me.read(me.write("AGENTS.md", "a" * 2_000_001))


def test_what_was_reworded_or_rejected_is_not_offered_again(me):
    me.write("CLAUDE.md", f"- {RULE}\n- Always wear a hat indoors\n")
    me.review(price="approved", hat="rejected")
    me.do(Edit(me.curator.store.read().live[0].id, "Round last"))
    me.retype("CLAUDE.md", "- Never", "\n\n- Never")
    assert not me.offered()


def test_secrets_reach_no_candidate(me):
    key = "ghp_" + "aB3dE5gH7jK9mN1pQ2sT4vW6yZ8bC0eF1hJ3"
    kind, body = "RSA PRIVATE " + "KEY-----", "MIIEow" + "q7Lm2Xv9" * 7
    pem = f"-----BEGIN {kind}\n{body}\n{body}\n-----END {kind}"
    me.write("CLAUDE.md", f"## Token {key}\n- Deploy\n\n{pem}\n\n- {RULE}\n")
    draft = me.read()
    assert key[4:].lower() not in repr(draft).lower() and body not in repr(draft)
    assert draft.proposals[-1].evidence[0].ref == "CLAUDE.md:9"


def test_an_unreadable_file_is_an_error_if_named_and_a_warning_if_found(me):
    me.write("CLAUDE.md", f"- {RULE}\n")
    binary = me.write("AGENTS.md", "\0\0\1\2")
    assert "AGENTS.md is a binary file" in me.read().warnings[0]
    with pytest.raises(MemcuratorError, match="binary"):
        me.read(binary)


def test_one_topic_file_brings_only_its_own_entries(me, newcomer):
    me.add("Apples bruise", sources=(Source("a.py:1", "2025-01-02"),))
    me.add("Bread burns", "bakery")
    me.export()
    newcomer.approve(me.root / "docs/memory/pitfalls/tests.md")
    (entry,) = newcomer.curator.store.read().live
    assert (entry.text, entry.sources[0].ref, entry.added) == (
        "Apples bruise",
        "a.py:1",
        "2025-01-02",
    )


def test_a_backup_restores_everything_and_overwrites_nothing(me, newcomer, tmp_path):
    source = Source("a.py:1", "2025-01-02", "a quote", "codex:1", "anchor", "main", "abc")
    kept = me.add("Apples bruise", sources=(source,), pinned=True, files=("a.py",))
    merged = me.add("Apples dent", when=(Trigger(runs="pack*", stop=True),))
    me.add("For all projects", "global/style")
    me.do(
        Merge((kept, merged), "Apples bruise and dent"),
        Confirm(kept),
        Reject("Wear a hat"),
        Summarize(Session("codex", "1"), Summary("Fruit", "Goals: fruit")),
    )
    backup = tmp_path / "backup.json"
    me.export("json", output=backup)
    assert sorted(len(it.changes[0].when) for it in newcomer.read(backup).proposals) == [0, 1]
    newcomer.approve(backup)
    assert newcomer.curator.store.read() == me.curator.store.read()
    newcomer.do(Edit(kept, "Apples roll"))
    writes, _ = approve_import(newcomer.curator.places(), [backup])
    assert writes[0].change_set is None
    assert writes[0].notes == ("Kept the store's version of 1 entry, not the backup's.",)


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("[1, 2]", "is not a backup"),
        ('{"format": "memcurator-backup", "version": 99}', "newer memcurator"),
        (
            '{"format": "memcurator-backup", "version": 1, "entries": [{"id": "a", "text": "x",'
            ' "category": "pitfall", "topic": "../../up", "sources": []}]}',
            "cannot be a topic",
        ),
    ],
)
def test_a_bad_backup_stores_nothing(me, text, problem):
    with pytest.raises(MemcuratorError, match=problem):
        me.approve(me.write("backup.json", text))
    assert not me.memory


def test_a_stray_byte_is_named_and_spoils_no_other_rule(me):
    (me.root / "CLAUDE.md").write_bytes("- Größe zuerst prüfen\n".encode() + b"- Don\x92t squash\n")
    found = me.read()
    assert found.proposals[0].text == "Größe zuerst prüfen"
    assert "CLAUDE.md has bytes that are no text" in found.warnings[0]
