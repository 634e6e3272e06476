import json

import pytest

from memcurator import log
from memcurator.curator import Curator
from memcurator.errors import MemcuratorError
from memcurator.matching.vectors import cached_vectors
from memcurator.model.changes import Add, Edit, Merge, Reject, Summarize
from memcurator.model.memory import Source, Summary
from memcurator.model.transcript import Session
from memcurator.sharing.exporting import export
from memcurator.store import file, recovery
from tests.store.helpers import add, texts

LEAK = 'The "vault" opens with marmalade für alle'
EARLIER = "Say marmalade to the vault"
QUOTE = "between us, it is marmalade"


@pytest.fixture
def shop(repo):
    return Curator(repo)


@pytest.fixture
def blog(tmp_path):
    (tmp_path / "blog").mkdir()
    return Curator(tmp_path / "blog")


def holding(word, *folders):
    files = [path for folder in folders for path in folder.rglob("*") if path.is_file()]
    return [path.name for path in files if word.encode() in path.read_bytes().lower()]


def test_no_copy_is_left_and_everything_else_still_works(shop, home, monkeypatch):
    monkeypatch.setattr(file, "MAX_INLINE_DELTAS", 2)
    add(shop, "Keep this")
    shop.store.apply([Reject(EARLIER)], "app")
    id = add(shop, EARLIER, sources=(Source("chat", quote=QUOTE),))
    summary = Summary("Vault", f"Goals: open it\nDecisions: {LEAK}.")
    shop.store.apply([Edit(id, LEAK), Summarize(Session("codex", "1"), summary)], "app")
    shop.store.own.path.write_bytes(shop.store.own.path.read_bytes()[:-9])
    recovery.mend(shop.store)
    add(shop, "And this")
    draft, answer = home.drafts / f"{7:016}.json", home.cache / "answers" / shop.project.id / "a"
    for path, value in ((draft, {"text": LEAK.upper(), "turn": 3}), (answer, json.dumps([LEAK]))):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(value))
    log.record(home, "model", f"could not parse {QUOTE}!")

    assert "Git history" in shop.forget(id[:6])[-1]

    assert holding("marmalade", home.data) == []
    assert json.loads(draft.read_text()) == {"text": "[forgotten]", "turn": 3}
    assert not answer.exists()
    assert shop.store.read().summaries[0][1].text == "Goals: open it\nDecisions: [forgotten]."
    assert texts(shop) == ["And this", "Keep this"]
    shop.store.undo(), shop.store.undo(), shop.store.undo()
    assert texts(shop) == []


def test_cached_embeddings_are_dropped(shop, home):
    cached_vectors(home, "all-MiniLM-L6-v2", [LEAK], lambda texts: [b"x"])
    shop.forget(add(shop, LEAK))
    assert cached_vectors(home, "all-MiniLM-L6-v2", [LEAK], lambda texts: [b"y"]) == [b"y"]


def test_it_is_never_stored_again_even_from_a_backup(shop):
    add(shop, "Keep this")
    shop.forget(add(shop, LEAK))
    recovery.go_back(shop.store, shop.store.own.backups()[-1].stem)
    assert shop.store.read().is_forgotten(LEAK.lower())
    with pytest.raises(MemcuratorError, match="erased"):
        add(shop, LEAK)


def test_a_key_in_the_text_is_hunted_in_other_words_too(shop, home):
    key = "q7" * 8
    other = add(shop, f"Staging takes {key} only")
    notes = shop.forget(add(shop, f"Log in with {key}"))
    assert holding(key, home.data) == []
    assert texts(shop) == ["Staging takes [forgotten] only"]
    assert other in notes[0]
    assert shop.store.read().is_forgotten(f"Now try {key} here")


def test_what_was_merged_in_and_what_was_undone_go_too(shop, home):
    add(shop, LEAK), shop.store.undo()
    ids = add(shop, LEAK), add(shop, EARLIER)
    shop.store.apply([Merge(ids, "Ask for the vault's word")], "cli")
    shop.forget(ids[0])
    assert (holding("marmalade", home.data), shop.store.read().entries) == ([], {})
    assert shop.store.history() == []


def test_an_entry_that_only_history_has_can_be_forgotten(shop, home):
    id = add(shop, LEAK)
    shop.store.undo()
    shop.forget(id)
    assert holding("marmalade", home.data) == []


def test_a_global_entry_goes_from_the_project_that_wrote_it(shop, blog, home):
    id = add(blog, LEAK)
    blog.store.apply([Edit(id, topic="global/vault")], "cli")
    shop.forget(id)
    assert holding("marmalade", home.data) == []
    assert blog.store.read().is_forgotten(LEAK)


def test_another_projects_own_entry_is_left_and_named(shop, blog):
    theirs = add(blog, LEAK)
    assert theirs in shop.forget(add(shop, LEAK))[0]
    assert (texts(shop), texts(blog)) == ([], [LEAK])


def test_a_short_text_does_not_eat_into_other_words_or_the_stores_own(shop):
    shop.store.apply(
        [Add("A pitfall to know", "pitfall"), Add("Reconventional", "convention")], "cli"
    )
    for word in ("pitfall", "convention", "entries"):
        shop.forget(add(shop, word))
    assert texts(shop) == ["A pitfall to know", "Reconventional"]
    assert len(shop.store.history()) == 1


def test_the_users_own_files_are_never_touched(shop, home):
    names = """
        todo.txt config.toml .agent/log.txt shop/orders.sqlite drafts/essay.json logs/server.log
        projects/garden/store.json global/ideas.md cache/pip/page.json cache/vectors/mine.txt
    """
    theirs = [home.data / name for name in names.split()]
    for path in theirs:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"# {EARLIER}")
    shop.forget(add(shop, EARLIER))
    assert {path.read_text() for path in theirs} == {f"# {EARLIER}"}
    assert list((home.projects / "garden").iterdir()) == [home.projects / "garden/store.json"]


def test_whatever_is_kept_beside_a_store_is_reached(shop, home):
    ours = [shop.store.folder / "new" / "kind.json", home.global_store / "told.log"]
    ours += [home.data / ".inbox.json.0badf00d.tmp"]
    derived = home.cache / "new" / shop.project.id / "a"
    for path in (*ours, derived):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps({"quote": f"As I said: {EARLIER}"}))
    shop.forget(add(shop, EARLIER))
    assert {path.read_text() for path in ours} == {'{"quote": "As I said: [forgotten]"}'}
    assert not derived.exists()


def test_exports_are_written_again(shop, cli, repo):
    add(shop, "Keep this")
    id = add(shop, LEAK, "vault")
    for target in ("serena", "agents-md", "json"):
        assert cli("export", "--to", target).exit_code == 0
    assert holding("marmalade", repo)
    shop.forget(id)
    assert holding("marmalade", repo) == []
    assert "Keep this" in (repo / "AGENTS.md").read_text()


def test_exported_backups_lose_it_too(shop, blog, tmp_path):
    id = add(shop, LEAK, topic="global/vault")
    add(shop, "Keep this")
    for curator in (shop, blog):
        export(curator.places(), "json", tmp_path / f"{curator.project.name}.json")
    shop.forget(id)
    assert holding("marmalade", tmp_path) == []
    assert "Keep this" in (tmp_path / "shop.json").read_text()


def test_a_later_summary_or_quote_does_not_bring_it_back(shop, home):
    key = "q7w8e9r0" + "t1y2u3"
    shop.forget(add(shop, f"Vault: {EARLIER}"))
    shop.forget(add(shop, f"The door takes {key}"))
    said = f"Goals: vault: {EARLIER}. Then {key} worked."
    summary = Summarize(Session("codex", "1", title=said), Summary(said, said))
    shop.store.apply(
        [summary, Add("Mind the door", "pitfall", sources=(Source("chat", quote=said),))], "app"
    )
    assert shop.store.read().summaries[0][1].text == "Goals: [forgotten] Then [forgotten] worked."
    assert holding("marmalade", home.data) == holding(key, home.data) == []
