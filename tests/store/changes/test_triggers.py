import json

import pytest

from memcurator.errors import MemcuratorError
from memcurator.model.changes import Add, Edit, Merge
from memcurator.model.triggers import Trigger
from memcurator.store import Store
from memcurator.store.plan import parse_changes

COMMIT = Trigger(runs="git commit*", unless_ran=("make test*", "pytest*"), stop=True)


@pytest.fixture
def store(home):
    return Store(home, "shop")


def stored(store, *changes):
    id = store.apply(changes, "cli").ids[-1]
    return store.read().entries[id]


def test_triggers_outlast_other_edits_and_an_empty_list_clears_them(store):
    added = stored(store, Add("Test first", "convention", when=(COMMIT,)))
    edited = stored(store, Edit(added.id, "Test before each commit", topic="testing"))
    assert (edited.when, edited.when_since) == ((COMMIT,), added.when_since) != ((COMMIT,), "")
    cleared = stored(store, Edit(added.id, when=()))
    assert (cleared.when, cleared.when_since) == ((), "")


def test_a_merge_folds_like_triggers_and_says_which_had_no_room(store):
    first = (Trigger(edits="a/**"), Trigger(asked="price"), Trigger(fails="refused"))
    store.apply([Add("One", "module", id="one", when=first)], "cli")
    store.apply([Add("Two", "module", id="two", when=(Trigger(edits="b/**"), COMMIT))], "cli")
    written = store.apply([Merge(("one", "two"), "Both")], "cli")
    assert store.read().entries["one"].when == (COMMIT, Trigger(edits=("a/**", "b/**")), first[1])
    assert "the one for refused was left out" in written.notes[0]


def test_a_secret_in_a_pattern_is_not_stored(store):
    key = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
    entry = stored(store, Add("No", "module", when=(Trigger(runs=(f"login {key}",)),)))
    assert entry.when[0].runs.startswith("login ")
    assert key not in store.own.path.read_text()


@pytest.mark.parametrize(
    ("when", "named"),
    [
        ([{"runs": "ls", "edits": "*.py"}], "not `runs` and `edits`"),
        ([{"unless_ran": "ls"}], "exactly one of `runs`"),
        ([{"asked": "price", "stop": True}], "`stop`"),
        ([{"fails": "refused", "writes": "x"}], "`writes`"),
        ([{"runs": "ls", "on_branch": ["main", " "]}], "`on_branch`"),
        ([{"runs": "ls\u202erm"}], "`runs`"),
        ([{"edits": "x" * 201}], "`edits`"),
        ([{"runs": 5}], "runs"),
        ([{"run": "ls"}], "run"),
        ([{"runs": letter} for letter in "abcd"], "`when`"),
    ],
)
def test_a_bad_trigger_is_refused_by_its_field(store, when, named):
    change = {"op": "add", "text": "A rule", "category": "convention", "when": when}
    with pytest.raises(MemcuratorError, match=named):
        store.apply(parse_changes(json.dumps({"changes": [change]})), "cli")
    assert not store.read().entries
