"""Recall over many sessions."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import COMMAND, Row, new_project, process_seconds, rules, seconds
from memcurator.curator import Curator
from memcurator.demo.recordings import record
from memcurator.recall.query import Query

SESSIONS, TURNS = 3000, 20


def measure(scratch: Path, full: bool) -> Iterator[Row]:
    folder, said = new_project(scratch, "past"), rules(SESSIONS * TURNS)
    for number in range(SESSIONS):
        own = said[number * TURNS : (number + 1) * TURNS]
        turns = [["agent" if at % 2 else "you", text] for at, text in enumerate(own)]
        session = {"agent": "claude-code", "id": f"s{number}", "hours_ago": 1, "branch": "main"}
        record(session | {"turns": turns}, Path.home(), folder)
    curator = Curator(folder)
    inbox = curator.inbox()
    inbox.refresh()
    past = curator.recall(inbox)
    yield Row(f"Indexing {SESSIONS:,} sessions", f"{seconds(past.update, runs=1):.1f} s")

    rare = said[0].split()[-1].rstrip(".")
    queries = {"a rare word": rare, "a word of every sixth turn": "fails", "a sentence": said[7]}
    for name, words in queries.items():
        taken = seconds(lambda words=words: past.find(Query(words)))
        yield Row(f"Recall of {name}", f"{taken * 1000:.0f} ms", "200 ms", taken <= 0.2)
    taken = process_seconds([COMMAND, "recall", rare], folder, runs=5)
    yield Row("`recall` as a process, looking for new sessions first", f"{taken * 1000:.0f} ms")
