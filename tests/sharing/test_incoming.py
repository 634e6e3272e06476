import pytest

from memcurator.model.changes import Edit, Prune
from memcurator.sharing.exports.targets import TARGETS
from memcurator.sharing.incoming import incoming
from memcurator.store.agreed_exports import USUAL_EXPORTS, exports_changed


def hinted(person):
    return exports_changed(person.curator.store.folder, person.root)


def waiting(person):
    return incoming(person.curator.places())


def test_the_hook_looks_where_every_target_writes(tmp_path):
    usual = {target.destination(tmp_path).path for target in TARGETS.values()}
    assert usual == {tmp_path / name for name in USUAL_EXPORTS}


@pytest.mark.parametrize("target", ["markdown", "agents-md"])
def test_a_teammates_add_edit_and_delete_are_noticed(team):
    first, second = team
    assert waiting(second) == (0, [])
    first.add("Dates are sticky")
    first.do(Edit("b", "Bread goes hard"), Prune("c"))
    first.publish()
    assert not hinted(first)
    assert not hinted(second)
    second.pull()
    assert hinted(second)
    changes, paths = waiting(second)
    assert changes == len(second.offered(*paths)) == 3
    second.approve(*paths)
    assert waiting(second) == (0, [])
    assert not hinted(second)
