"""The files in version_1/ were written by the first release. Never regenerate them."""

import json
import shutil
from pathlib import Path

import pytest

from memcurator.model.changes import Edit
from memcurator.model.triggers import Trigger
from memcurator.store import Store, format


@pytest.fixture
def store(home):
    store = Store(home, "shop")
    for scope, file in store.files.items():
        file.folder.mkdir(parents=True)
        shutil.copy(Path(__file__).with_name("version_1") / f"{scope}.json", file.path)
    return store


def test_version_1_opens(store):
    memory = store.read()
    assert {entry.text: entry.topic for entry in memory.live} == {
        "Prices are whole cents, never floats": "invariants/money",
        "Keep replies short": "global/tone",
    }
    assert [source.quote for source in memory.entries["cents"].sources] == [
        "never floats for money",
        "",
    ]
    assert memory.entries["floats"].merged_into == "cents"
    assert memory.sessions["codex:7d1e"].summary.text == "Goals: stop rounding errors"
    assert [rejection.text for rejection in memory.rejections.values()] == ["Ran the tests"]
    assert memory.aliases == {"global/style": "global/tone"}
    assert memory.is_forgotten("the door code is on the wall.")


def test_version_1_history_can_be_undone(store):
    store.undo()
    assert {topic: len(entries) for topic, entries in store.read().topics.items()} == {
        "global/style": 1,
        "invariants/money": 2,
    }


@pytest.mark.parametrize("version", [1, 2])
def test_a_store_from_before_triggers_takes_one_and_then_refuses_older_releases(store, version):
    plain = json.loads(store.own.path.read_bytes())
    plain["meta"]["1"]["version"] = version
    store.own.path.write_text(json.dumps(plain))
    before = store.read().entries["cents"]
    assert before.when == ()

    store.apply([Edit("cents", when=(Trigger(edits="src/billing/**"),))], "cli")
    saved = json.loads(store.own.path.read_bytes())
    assert saved["meta"]["1"]["version"] == 3
    assert [{"edits": "src/billing/**"}] in [each.get("when") for each in saved["entries"].values()]
    store.undo()
    assert store.read().entries["cents"] == before


def test_an_older_store_is_left_as_it_is_until_the_next_write(store):
    on_disk = store.own.path.read_bytes()
    assert store.read().entries["cents"].pinned
    assert store.own.path.read_bytes() == on_disk

    store.undo()
    assert json.loads(store.own.path.read_bytes())["meta"]["1"]["version"] == format.VERSION
