import pytest
from msgspec.structs import astuple

from memcurator.agents.context.index import load_stale
from memcurator.agents.context.layout import STALE_MARK
from memcurator.curator import Curator
from memcurator.health.check import Health
from memcurator.model.changes import Add, Confirm, Edit, Pin
from memcurator.store.check_notes import FILE_NAME, known_stale
from memcurator.store.plan import plan


@pytest.fixture
def curator(repo, git):
    """Its one entry cites a file that has been deleted."""
    (repo / "pool.py").write_text("size = 3\n")
    git(repo, "add", ".")
    git(repo, "commit", "-qm", "Add a pool")
    curator = Curator(repo)
    curator.store.apply([Add("Sizes are set in pool.py", "module", "db")], "api")
    git(repo, "rm", "-q", "pool.py")
    return curator


def test_a_full_check_marks_stale_entries_until_they_are_dealt_with(curator):
    [entry_id] = curator.store.read().entries
    assert known_stale(curator.store) == set()
    curator.health().check()
    curator.store.apply([Pin(entry_id)], "api")
    assert known_stale(curator.store) == load_stale(curator.store.folder) == {entry_id}
    assert STALE_MARK in curator.context()
    curator.store.apply([Confirm(entry_id)], "api")
    assert known_stale(curator.store) == load_stale(curator.store.folder) == set()


def test_a_preview_judges_planned_memory_and_saves_nothing(curator):
    planned = plan(curator.store.read(), [Add("See mem:nowhere", "module", "ci")], "api").memory
    assert [found.kind for found in curator.health().check(planned)] == ["stale", "broken-ref"]
    assert [found.kind for found in curator.health().check(planned, ["modules/ci"])] == [
        "broken-ref"
    ]
    assert curator.health().check(planned, []) == []
    assert not (curator.store.folder / FILE_NAME).exists()


def test_the_saved_notes_hold_no_text_and_survive_damage(curator):
    curator.health().check()
    path = curator.store.folder / FILE_NAME
    assert "pool" not in path.read_text()
    path.write_text("{")
    assert known_stale(curator.store) == set()
    assert len(curator.health().check()) == len(known_stale(curator.store)) == 1


def test_counts_are_made_again_only_after_a_change(shop, monkeypatch):
    shop.commit({"pool.py": "size = 3\n", "CLAUDE.md": "- Use tabs for indentation.\n"})
    shop.add("Sizes are set in pool.py")
    health = shop.curator.health()
    assert astuple(health.counts())[:4] == (0, 0, 0, 2)
    with monkeypatch.context() as patch:
        patch.setattr(Health, "findings", None)
        assert shop.curator.health().counts().due == 2
    shop.write({"pool.py": None})
    assert health.counts().findings == 1
    shop.write({"CLAUDE.md": "- Use tabs for indentation.\n- Use spaces for indentation.\n"})
    assert astuple(health.counts())[:4] == (1, 1, 0, 3)


def test_a_dismissed_finding_returns_when_its_entry_changes(shop, cli):
    entry_id = shop.add("See mem:nowhere")
    [proposal] = shop.curator.health().proposals()
    assert cli("check", "--strict", "--dismiss", proposal.id).exit_code == 0
    assert shop.curator.health().proposals() == []
    shop.apply(Edit(entry_id, "Do see mem:nowhere"))
    assert cli("check", "--strict").exit_code == 1
