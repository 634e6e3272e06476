import copy

import pytest

from memcurator.errors import MemcuratorError
from memcurator.model.changes import Edit, Merge, Reject, Rename
from memcurator.store.plan import parse_changes, plan
from tests.store.changes.helpers import add, after


def test_planning_leaves_memory_as_it_was():
    memory = after(add("a"), add("b", topic="global/x"))
    original = copy.deepcopy(memory)
    changes = [
        add("c"),
        Edit("a", "New"),
        Rename("x", "y"),
        Merge(("a", "c"), "Both"),
        Reject("No"),
    ]
    assert plan(memory, changes, "app").ids == ("c", "a", "", "a", "")
    assert memory == original


def test_changes_are_read_from_json():
    text = '{"changes": [{"op": "rename", "from": "a", "to": "b"}]}'
    assert parse_changes(text) == [Rename("a", "b")]


@pytest.mark.parametrize(
    "second, reason",
    [
        ('{"op": "delete", "id": "a"}', "use one of add, edit"),
        ('{"op": "add", "text": "x", "category": "tip"}', "use one of invariant"),
        ('{"op": "add", "text": "x"}', "missing required field `category`"),
        ('{"op": "prune", "id": "a", "revision": 1}', "unknown field `revision`"),
        ("7", "Expected `object`"),
    ],
)
def test_a_malformed_change_is_named(second, reason):
    with pytest.raises(MemcuratorError, match=f"change 2: .*{reason}"):
        parse_changes(f'{{"changes": [{{"op": "prune", "id": "a"}}, {second}]}}')


@pytest.mark.parametrize("text", ["", "[]", "{}", '{"changes": [', '{"changes": ' + "[" * 9999])
def test_anything_else_is_told_what_is_expected(text):
    with pytest.raises(MemcuratorError, match="expected JSON"):
        parse_changes(text)
