import pytest

from memcurator.model.changes import Add, Edit, Merge, Prune, Rename
from memcurator.sharing.exporting import auto_export

STEPS = (
    [Add("Dates are in UTC", "invariant", "time", id="d")],
    [Edit("a", "Apples keep in `Vec<u8>` or <b>")],
    [Edit("b", topic="decisions/bread")],
    [Merge(("a", "c"), "Apples and cheese")],
    [Rename("invariants/time", "pitfalls/food")],
    [Edit("d", topic="global/pitfalls/food")],
    [Prune("b")],
    [Prune("a")],
)


@pytest.mark.parametrize("target", ["markdown", "agents-md"])
def test_it_leaves_what_a_full_export_would(team, target, monkeypatch):
    me, teammate = team
    for changes in STEPS:
        me.do(*changes)
        with monkeypatch.context() as patched:
            patched.delattr("memcurator.sharing.places.Places.compare")
            assert auto_export(me.curator.places(), [target]) == []
        me.commit()
        me.git("push", "-q", "origin", "HEAD")
        teammate.pull()
        assert not teammate.approve()
        assert teammate.memory == [each for each in me.memory if "global" not in each[0]]
        assert me.export().changed == ()


@pytest.mark.parametrize(
    ("target", "file"), [("markdown", "docs/memory/pitfalls/food.md"), ("agents-md", "AGENTS.md")]
)
def test_a_change_in_the_files_is_never_overwritten(team, target, file):
    me, _ = team
    me.retype(file, "Bread goes stale", "Bread keeps")
    me.add("Eggs break", "pitfalls/food")
    [note] = auto_export(me.curator.places(), [target])
    assert "would overwrite 1 change" in note and b"Bread keeps" in me.files[file]


def test_it_does_so_too_when_a_teammates_entry_is_made_global(team):
    me, teammate = team
    eggs = teammate.add("Eggs break", "pitfalls/food")
    teammate.publish()
    me.pull()
    me.approve()
    me.export()
    me.do(Edit(eggs, topic="global/pitfalls/food"))
    assert auto_export(me.curator.places(), [me.target]) == []
    assert me.export().changed == ()
    me.publish()
    teammate.pull()
    assert not teammate.offered() and not me.offered()
    me.do(Prune(eggs))
    me.publish()
    teammate.pull()
    assert teammate.offered() == [("Prune", "Eggs break")]
