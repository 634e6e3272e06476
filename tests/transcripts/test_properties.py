"""No cut or mutation of a sample may raise anything but our own error, or break a guarantee."""

import copy
import gzip
import json
import random
from contextlib import suppress

import msgspec
import pytest
import zstandard

from memcurator import clock
from memcurator.errors import MemcuratorError
from memcurator.text import clean
from memcurator.transcripts import read_bytes
from tests.transcripts.samples import RECORDS, SAMPLES, jsonl, opencode_database, zipped

ROUNDS = 150
ODD_VALUES = [
    None,
    True,
    -1,
    1e300,
    10**30,
    "",
    " ",
    "\x1b[2J",
    "\udc80",
    [],
    [None],
    [[1]],
    {},
    {"id": {}},
]


def check(data):
    with suppress(MemcuratorError):
        transcript = read_bytes(data)
        msgspec.json.encode(transcript)
        assert transcript.session.id
        assert transcript.session.title
        assert not transcript.session.updated or clock.local(transcript.session.updated)
        for index, turn in enumerate(transcript.turns):
            assert (turn.index, turn.text) == (index, clean(turn.text))
            assert turn.text
            assert turn.anchor


def mutated_bytes(data, chance):
    start = chance.randrange(len(data))
    end = start + chance.choice([0, 1, 1, 20, len(data)])
    elsewhere = chance.randrange(len(data))
    inserted = chance.choice([b"", chance.randbytes(1), data[elsewhere : elsewhere + 60]])
    return data[:start] + inserted + data[end:]


def slots(value):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from slots(value[key])


def mutated_values(records, chance):
    records = copy.deepcopy(records)
    for container, key in chance.sample(list(slots(records)), 2):
        container[key] = copy.deepcopy(chance.choice(ODD_VALUES))
    return "".join(json.dumps(record) + "\n" for record in records).encode()


@pytest.mark.parametrize("name", SAMPLES)
def test_damaged_bytes(name):
    chance = random.Random(name)
    for _ in range(ROUNDS):
        check(mutated_bytes(SAMPLES[name], chance))


@pytest.mark.parametrize("name", RECORDS)
def test_values_of_the_wrong_type(name):
    chance = random.Random(name)
    for _ in range(ROUNDS):
        check(mutated_values(RECORDS[name], chance))


def test_damaged_containers(tmp_path):
    data, chance = SAMPLES["codex"], random.Random(0)
    database = opencode_database(tmp_path / "opencode.db").read_bytes()
    for packed in (
        gzip.compress(data, mtime=0),
        zstandard.compress(data),
        zipped({"a": data}),
        database,
    ):
        for _ in range(ROUNDS):
            check(mutated_bytes(packed, chance))


@pytest.mark.parametrize(
    "piece", ["<system-reminder>", "<user_query>", "[Image: ", "> x\n", "```\n", "<think>\n", " "]
)
def test_long_runs_of_markup_do_not_hang(piece):
    run = "a " + piece * 20_000
    check(jsonl({"role": "user", "content": run}))
    for name in ("aider", "specstory", "text"):
        check(SAMPLES[name] + run.encode())
