import json
import os
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest
from tinydb import Query, TinyDB

from memcurator import clock
from memcurator.curator import Curator
from memcurator.errors import MemcuratorError
from memcurator.model.changes import Add, Cite, Edit, Prune, Rename
from memcurator.store import Store, file
from tests.store.helpers import add, texts


def test_reading_creates_nothing(home):
    assert Store(home, "abc").read().entries == {}
    assert not home.data.exists()


def test_memory_is_the_same_object_until_someone_writes(shop):
    add(shop, "One")
    memory = shop.store.read()
    assert shop.store.read() is memory
    add(Curator(shop.checkout.root), "Two")
    assert texts(shop) == ["One", "Two"]
    assert len(memory.entries) == 1


def test_a_change_that_keeps_size_and_time_is_still_seen(shop):
    add(shop, "One")
    path = shop.store.own.path
    status = path.stat()
    path.write_bytes(path.read_bytes().replace(b"One", b"Uno"))
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert texts(shop) == ["Uno"]


def test_what_was_written_is_what_another_process_reads(shop):
    first, _ = add(shop, "Größe → 大きさ"), add(shop, "Two")
    shop.store.apply([Edit(first, text="Größe")], "cli")
    reopened = Curator(shop.checkout.root)
    assert [entry.text for entry in reopened.store.read().live] == ["Größe", "Two"]
    assert (reopened.store.read(), reopened.store.history()) == (
        shop.store.read(),
        shop.store.history(),
    )


def test_stock_tinydb_opens_the_file(shop):
    add(shop, "One", "cache")
    with TinyDB(shop.store.own.path, encoding="utf-8", access_mode="r") as database:
        assert database.tables() >= {"meta", "entries", "sessions", "rejections", "change_sets"}
        assert database.table("entries").get(Query().topic == "pitfalls/cache")["text"] == "One"


@pytest.mark.skipif(os.name == "nt", reason="POSIX permissions")
def test_files_are_private(shop):
    add(shop, "One")
    assert {path.stat().st_mode & 0o077 for path in shop.home.data.rglob("*")} == {0}


def test_only_global_entries_reach_another_project(shop, blog):
    add(shop, "Ours")
    add(shop, "Everyone's", "global/style")
    assert texts(blog) == ["Everyone's"]
    assert len(blog.store.history()) == 1


def test_an_entry_moves_between_files_with_its_topic(shop, blog):
    id = add(shop, "Private wording")
    moved = shop.store.apply(
        [Edit(id, text="Public wording", topic="global/style")], "cli"
    ).change_set
    assert texts(blog) == ["Public wording"]
    assert json.loads(shop.store.own.path.read_bytes())["entries"] == {}
    assert "Private" not in shop.store.shared.path.read_text() + repr(blog.store.history())
    assert shop.store.change_set(moved.id).deltas == moved.deltas

    with pytest.raises(MemcuratorError, match="undo it there"):
        blog.store.undo(moved.id)
    shop.store.undo()
    assert (texts(shop), texts(blog)) == (["Private wording"], [])


def test_a_renamed_global_topic_leaves_an_alias_for_other_projects(shop, blog):
    add(shop, "Short replies", "global/style")
    shop.store.apply([Rename("global/style", "global/tone")], "cli")
    assert blog.store.read().aliases == {"global/style": "global/tone"}


def test_bare_undo_walks_back_and_undoing_an_undo_redoes(shop):
    add(shop, "One"), add(shop, "Two")
    shop.store.undo()
    second_undo = shop.store.undo().change_set
    assert texts(shop) == []
    with pytest.raises(MemcuratorError, match="nothing to undo"):
        shop.store.undo()

    shop.store.undo(second_undo.id[:6])
    assert texts(shop) == ["One"]
    assert second_undo.undoes not in shop.store.undone()
    shop.store.undo()
    assert texts(shop) == []


def test_a_change_set_is_undone_only_once(shop):
    add(shop, "One")
    undone = shop.store.undo().change_set.undoes
    with pytest.raises(MemcuratorError, match="already been undone"):
        shop.store.undo(undone)


def test_bare_undo_leaves_other_projects_work_and_moves_past_what_it_cannot_revert(shop, blog):
    add(shop, "Ours")
    shared = add(shop, "Everyone's", "global/style")
    blog.store.apply([Cite(shared, "their notes")], "cli")
    assert "so it stays" in shop.store.undo().notes[0]
    shop.store.undo()
    assert texts(shop) == ["Everyone's"]


def test_history_keeps_its_order_when_the_clock_goes_back(shop, monkeypatch):
    moments = (datetime(2026, 5, 1, tzinfo=UTC) - timedelta(hours=n) for n in range(1000))
    monkeypatch.setattr(clock, "now", lambda: next(moments))
    add(shop, "One"), add(shop, "Two", "global/x"), add(shop, "Three")
    assert [c.deltas[0].after.text for c in shop.store.history()] == ["One", "Two", "Three"]


def test_archived_change_sets_are_still_listed_and_undone(shop):
    first = add(shop, "First")
    many = [Add(f"Rule {n}", "convention") for n in range(file.MAX_INLINE_DELTAS)]
    shop.store.apply(many, "cli")
    assert json.loads(shop.store.own.path.read_bytes())["change_sets"] == {}
    shop.store.apply([Prune(first)], "cli")

    reopened = Curator(shop.checkout.root)
    assert [len(c.deltas) for c in reopened.store.history()] == [1, len(many), 1]
    reopened.store.undo(), reopened.store.undo()
    assert texts(reopened) == ["First"]


def test_threads_can_share_one_store(shop):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: (add(shop, f"Rule {n}"), shop.store.read()), range(20)))
    assert len(texts(shop)) == len(shop.store.history()) == 20
