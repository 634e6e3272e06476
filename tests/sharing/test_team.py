import pytest

from memcurator.model.changes import Edit, Prune
from memcurator.sharing.exports.targets import TARGETS
from memcurator.sharing.team import proposals
from memcurator.store.agreed_exports import USUAL_EXPORTS, exports_changed


def hinted(person):
    return exports_changed(person.curator.store.folder, person.root)


def waiting(person):
    return proposals(person.curator.places())


def test_the_hook_looks_where_every_target_writes(tmp_path):
    usual = {target.destination(tmp_path).path for target in TARGETS.values()}
    assert usual == {tmp_path / name for name in USUAL_EXPORTS}


@pytest.mark.parametrize("target", ["markdown", "agents-md"])
def test_a_teammates_add_edit_and_delete_are_noticed(team):
    first, second = team
    assert waiting(second) == []
    first.add("Dates are sticky")
    first.do(Edit("b", "Bread goes hard"), Prune("c"))
    first.publish()
    assert not hinted(first)
    assert not hinted(second)
    second.pull()
    assert hinted(second)
    assert len(waiting(second)) == len(second.offered()) == 3
    second.approve()
    assert waiting(second) == []
    assert not hinted(second)


def test_a_change_names_its_author_and_commit_and_counts_once(team):
    first, second = team
    first.export("agents-md")
    first.publish()
    second.pull()
    second.approve()
    first.do(Prune("c"))
    first.export(), first.export("agents-md")
    first.git("commit", "-qam", "Prune", "--author", "Ines Ruiz <ines@example.com>")
    first.git("push", "-q", "origin", "HEAD")
    second.commit()
    second.pull()
    (proposal,) = waiting(second)
    assert proposal.reason == f"Deleted by Ines Ruiz in {first.git('rev-parse', 'HEAD')[:7]}."
    second.do(*proposal.rejecting)
    assert waiting(second) == []


def test_nothing_is_compared_until_the_files_or_the_store_change(team, monkeypatch):
    _, second = team
    with monkeypatch.context() as patched:
        patched.delattr("memcurator.sharing.places.Places.compare")
        assert waiting(second) == []
    second.curator.store.undo()
    assert len(waiting(second)) == 3


def test_an_export_that_cannot_be_read_says_why(me):
    me.add("Apples bruise", id="a")
    me.export("agents-md")
    me.retype("AGENTS.md", "id: a", 'id: a; when: [{"run": "make"}]')
    (proposal,) = waiting(me)
    assert not proposal.options and "unknown field `run`" in proposal.reason


@pytest.mark.parametrize(
    ("before", "after", "offered"),
    [
        ("### Never do these\n", "", ("Edit", "Never do these: Ship on Fridays")),
        ("#### Reviewed by Ann\n", "", ("Add", "#### Reviewed by Ann")),
        ("<!--\n", "-->\n", ("Prune", "Ship on Fridays")),
        (
            "",
            "- To rebuild, run:\n  ```sh\n  cd web\n  rm -rf dist\n  ```\n",
            ("Add", "To rebuild, run: `cd web`, `rm -rf dist`"),
        ),
    ],
)
def test_what_is_typed_into_the_block_keeps_its_meaning(me, before, after, offered):
    me.add("Ship on Fridays", id="a")
    me.export("agents-md")
    me.commit()
    row = "- Ship on Fridays <!-- id: a -->\n"
    me.retype("AGENTS.md", row, before + row + after)
    assert me.offered() == [offered]
