"""Real processes writing at once, and being killed. The benchmark runs these at full size.

As a script, this is one writer: it prints the name of each write once that has been acknowledged.
"""

import random
import subprocess
import sys
import time
from collections import Counter
from itertools import count
from pathlib import Path

from memcurator.curator import Curator
from memcurator.model.changes import Add

ENTRIES_A_WRITE = 3


def _start(folder, name, writes):
    command = [sys.executable, __file__, name, str(writes)]
    return subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True)


def _stored(folder):
    """How many entries each write has left."""
    return Counter(entry.text.split()[0] for entry in Curator(folder).store.read().live)


def write_at_once(folder, processes, writes):
    """How many of the writes are present and whole."""
    writers = [_start(folder, f"p{number}", writes) for number in range(processes)]
    for writer in writers:
        writer.communicate()
    return sum(entries == ENTRIES_A_WRITE for entries in _stored(folder).values())


def kill_while_writing(folder, kills):
    """The acknowledged writes that are missing, and the writes that are half there."""
    chance = random.Random(0)
    lost, torn = set(), set()
    acknowledged = set()
    for number in range(kills):
        with _start(folder, f"k{number}", 0) as writer:
            acknowledged.add(writer.stdout.readline().strip())
            time.sleep(chance.uniform(0, 0.03))
            writer.kill()
            acknowledged.update(line.strip() for line in writer.stdout if line.endswith("\n"))
        stored = _stored(folder)
        logged = {c.deltas[0].after.text.split()[0] for c in Curator(folder).store.history()}
        lost |= acknowledged - stored.keys()
        torn |= {name for name in stored if stored[name] != ENTRIES_A_WRITE}
        torn |= logged ^ stored.keys()
    return lost, torn


def _write(name, writes):
    curator = Curator(Path.cwd())
    for number in range(writes) if writes else count():
        texts = [f"{name}-{number} says {part}" for part in range(ENTRIES_A_WRITE)]
        curator.store.apply([Add(text, "convention") for text in texts], "cli")
        print(f"{name}-{number}", flush=True)


if __name__ == "__main__":
    _write(sys.argv[1], int(sys.argv[2]))
