import pytest

from memcurator.errors import Blocked
from memcurator.model.changes import Add
from memcurator.store import file, recovery
from tests.store.helpers import add, texts

DAMAGE = {
    "emptied": lambda data: b"",
    "cut short": lambda data: data[: len(data) // 2],
    "zeroed": lambda data: bytes(len(data)),
    "not text": lambda data: data.replace(b"One", b"\xff\xfe"),
    "no tables": lambda data: b"{}",
    "a list": lambda data: b"[]",
    "no version": lambda data: data.replace(b'"version"', b'"edition"'),
    "wrong type": lambda data: data.replace(b'"One"', b"1"),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_damage_blocks_and_restoring_loses_nothing(shop, damage):
    add(shop, "One"), add(shop, "Two")
    path = shop.store.own.path
    path.write_bytes(damaged := DAMAGE[damage](path.read_bytes()))
    with pytest.raises(Blocked, match="memcurator restore"):
        add(shop, "Three")
    assert path.read_bytes() == damaged
    assert "(2 entries)" in recovery.conditions(shop.store)[0].remedy

    recovery.mend(shop.store)
    assert texts(shop) == ["One", "Two"]
    assert [kept.read_bytes() for kept in shop.store.own.set_aside()] == [damaged]


def test_a_missing_store_with_backups_is_damage(shop):
    add(shop, "Everyone's", "global/style")
    shop.store.shared.path.unlink()
    with pytest.raises(Blocked, match="missing"):
        shop.store.read()
    recovery.mend(shop.store)
    assert texts(shop) == ["Everyone's"]


def test_a_newer_format_is_never_overwritten(shop):
    add(shop, "One")
    newer = b'{"meta": {"1": {"version": 99}}, "entries": "in some other shape"}'
    shop.store.own.path.write_bytes(newer)
    for attempt in (lambda: add(shop, "Two"), lambda: recovery.mend(shop.store, or_empty=True)):
        with pytest.raises(Blocked, match=r"format 99.*Upgrade"):
            attempt()
    assert shop.store.own.path.read_bytes() == newer


def test_a_damaged_backup_is_passed_over(shop):
    add(shop, "One"), add(shop, "Two")
    for path in (shop.store.own.path, shop.store.own.backups()[0]):
        path.write_text("{")
    recovery.mend(shop.store)
    assert texts(shop) == ["One"]


def test_starting_afresh_must_be_asked_for(shop):
    add(shop, "One")
    for path in (shop.store.own.path, *shop.store.own.backups()):
        path.write_text("{")
    with pytest.raises(Blocked, match="--empty"):
        recovery.mend(shop.store)
    recovery.mend(shop.store, or_empty=True)
    assert texts(shop) == []


def test_going_back_makes_that_state_the_newest_backup(shop):
    add(shop, "One"), add(shop, "Two")
    recovery.go_back(shop.store, shop.store.own.backups()[-1].stem)
    shop.store.own.path.write_text("")
    recovery.mend(shop.store)
    assert texts(shop) == ["One"]
    assert b"Two" in shop.store.own.set_aside()[0].read_bytes()


def test_conditions_of_sound_stores(shop):
    add(shop, "One")
    assert [(c.scope, c.state, c.sound) for c in recovery.conditions(shop.store)] == [
        ("project", "1 entry, 1 backup", True),
        ("global", "not written yet", True),
    ]


def test_a_damaged_archive_blocks_history_alone(shop, monkeypatch):
    monkeypatch.setattr(file, "MAX_INLINE_DELTAS", 1)
    shop.store.apply([Add("One", "pitfall"), Add("Two", "pitfall")], "cli")
    (path,) = shop.store.own.archive_folder.iterdir()
    path.write_text("[")
    add(shop, "Three")
    with pytest.raises(Blocked, match="Move it aside"):
        shop.store.history()
    assert "history" in recovery.conditions(shop.store)[0].state
    path.unlink()
    assert len(shop.store.history()) == 1
