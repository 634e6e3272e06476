import errno
import os
import subprocess
import sys
from datetime import UTC, datetime, timedelta

import pytest

from memcurator import clock, log
from memcurator.curator import Curator
from memcurator.errors import Blocked
from memcurator.model.changes import Edit
from memcurator.store import database, file
from tests.store import trials
from tests.store.helpers import add, texts


class Killed(BaseException):
    pass


def fail_write(monkeypatch, number, error):
    """Make one write of a store file fail, counting from 0."""
    real, calls = database.write_atomically, iter(range(100))

    def write(path, data):
        if next(calls) == number:
            raise error
        real(path, data)

    monkeypatch.setattr(database, "write_atomically", write)


@pytest.fixture
def swap(shop):
    """Changes that take three writes, since an entry moves each way between the files."""
    ours, shared = add(shop, "Ours"), add(shop, "Shared", "global/style")
    return [Edit(ours, topic="global/cache"), Edit(shared, topic="pitfalls/style")]


def test_writers_at_once_lose_nothing(shop):
    assert trials.write_at_once(shop.checkout.root, processes=3, writes=8) == 24


def test_killed_writers_lose_nothing(shop):
    assert trials.kill_while_writing(shop.checkout.root, kills=4) == (set(), set())


@pytest.mark.parametrize("step", range(3))
def test_a_crash_between_halves_loses_no_entry(shop, swap, monkeypatch, step):
    fail_write(monkeypatch, step, Killed())
    with pytest.raises(Killed):
        shop.store.apply(swap, "cli")
    assert texts(Curator(shop.checkout.root)) == ["Ours", "Shared"]
    shop.store.apply(swap, "cli")
    assert sorted(shop.store.read().topics) == ["global/cache", "pitfalls/style"]


@pytest.mark.parametrize("step", range(3))
def test_a_failed_half_takes_back_the_other(shop, swap, monkeypatch, step):
    before = [file.path.read_bytes() for file in shop.store.files.values()]
    fail_write(monkeypatch, step, OSError(errno.EROFS, "Read-only file system"))
    with pytest.raises(Blocked, match="Read-only file system"):
        shop.store.apply(swap, "cli")
    assert [file.path.read_bytes() for file in shop.store.files.values()] == before
    assert sorted(shop.store.read().topics) == ["global/style", "pitfalls/general"]


def test_a_full_disk_is_blocked_and_leaves_the_store_whole(shop):
    resource = pytest.importorskip("resource")
    add(shop, "One")
    done = subprocess.run(
        [sys.executable, "-B", "-m", "memcurator", "add", "Two", "--category", "pitfall"],
        cwd=shop.checkout.root,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (300, 300)),
    )
    assert (done.returncode, "BLOCKED" in done.stderr) == (3, True)
    assert texts(shop) == ["One"]
    assert not list(shop.store.folder.rglob("*.tmp"))


def test_a_failed_backup_is_logged_and_the_write_stands(shop):
    shop.store.folder.mkdir(parents=True)
    shop.store.own.backup_folder.write_text("in the way")
    add(shop, "One")
    assert texts(shop) == ["One"]
    assert "cannot back up" in log.log_file(shop.home).read_text()


def test_what_a_killed_writer_left_is_swept_up(shop):
    add(shop, "One")
    left = [
        shop.store.folder / ".store.json.0a1b.tmp",
        shop.store.folder / "backups" / ".1.json.0a1b.tmp",
    ]
    for path in left:
        path.write_text("{")
    add(shop, "Two")
    assert not any(map(os.path.exists, left))


def test_backups_are_the_latest_writes_and_one_for_each_recent_day(shop, monkeypatch):
    for day in range(9):
        moment = datetime(2026, 5, 1, 12, tzinfo=UTC) + timedelta(days=day)
        monkeypatch.setattr(clock, "now", lambda moment=moment: moment)
        for number in range(7 if day == 8 else 2):
            add(shop, f"Day {day} rule {number}")
    paths = shop.store.own.backups()
    assert len(paths) == file.RECENT_BACKUPS + file.DAILY_BACKUPS - 1
    assert paths[0].read_bytes() == shop.store.own.path.read_bytes()
    assert b"Day 2 rule 1" in paths[-1].read_bytes()
    assert b"Day 3" not in paths[-1].read_bytes()
