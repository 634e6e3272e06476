import pytest

from memcurator.curation.plan import plan
from memcurator.delivery.context import STALE_MARK
from memcurator.delivery.context_brief import load_stale
from memcurator.model.changes import Add, Confirm, Pin
from memcurator.workspace import Workspace
from memcurator.workspace.context import context
from memcurator.workspace.health import FILE_NAME, check, known_stale


@pytest.fixture
def workspace(repo, git):
    """Its one entry cites a file that has been deleted."""
    (repo / "pool.py").write_text("size = 3\n")
    git(repo, "add", ".")
    git(repo, "commit", "-qm", "Add a pool")
    git(repo, "rm", "-q", "pool.py")
    workspace = Workspace(repo)
    workspace.apply([Add("Sizes are set in pool.py", "module", "db")], "api")
    return workspace


def test_a_full_check_marks_stale_entries_until_they_are_dealt_with(workspace):
    [entry_id] = workspace.memory().entries
    assert known_stale(workspace) == set()
    check(workspace)
    workspace.apply([Pin(entry_id)], "api")
    assert known_stale(workspace) == load_stale(workspace.folder) == {entry_id}
    assert STALE_MARK in context(workspace)
    workspace.apply([Confirm(entry_id)], "api")
    assert known_stale(workspace) == load_stale(workspace.folder) == set()


def test_a_preview_judges_planned_memory_and_saves_nothing(workspace):
    planned = plan(workspace.memory(), [Add("PR #4 is still open", "module", "ci")], "api").memory
    assert [found.kind for found in check(workspace, planned)] == ["stale", "transient"]
    assert [found.kind for found in check(workspace, planned, ["modules/ci"])] == ["transient"]
    assert check(workspace, planned, []) == []
    assert not (workspace.folder / FILE_NAME).exists()


def test_the_saved_notes_hold_no_text_and_survive_damage(workspace):
    check(workspace)
    path = workspace.folder / FILE_NAME
    assert "pool" not in path.read_text()
    path.write_text("{")
    assert known_stale(workspace) == set()
    assert len(check(workspace)) == len(known_stale(workspace)) == 1
