"""How many findings there are and how many rules are due, counted again only after a change."""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice

from msgspec import Struct
from msgspec.structs import replace

from memcurator import git, state
from memcurator.errors import Blocked
from memcurator.health.audit.survey import Survey
from memcurator.health.codebase.folder import files_in
from memcurator.review.queue import Queue
from memcurator.rulefiles.discovery import DISMISSED
from memcurator.store import Store
from memcurator.text import fingerprint
from memcurator.version import __version__

FILE_NAME = "counts.json"
_FILES_WATCHED = 20_000  # outside git


class Counts(Struct, frozen=True):
    findings: int  # those of `check`
    in_rule_files: int  # the others that `audit` has
    outdated: int  # rules that `verify` found so, and that await a decision
    due: int  # rules that `verify` would ask about
    basis: str = ""


def cached(store: Store, survey: Survey, count: Callable[[], Counts]) -> Counts:
    path, basis = store.folder / FILE_NAME, fingerprint(*_basis(store, survey))
    counts = state.load(path, Counts)
    if counts is None or counts.basis != basis:
        counts = replace(count(), basis=basis)
        with suppress(Blocked):
            state.save(path, counts)
    return counts


def _basis(store: Store, survey: Survey) -> Iterator[str]:
    """All that the counts rest on."""
    yield from (__version__, *sorted(Queue(store).turned_down), *(it.name for it in survey.agents))
    root = survey.root
    watched = [store.own.path, store.shared.path, root / DISMISSED]
    watched += (store.folder / name for name in ("verdicts.json", "shared.json"))
    for agent in survey.everyone:
        yield from (f"{agent.name} {file.state} {len(file.text)}" for file in agent.files)
        watched += (file.path for file in agent.files)
    if survey.checkout.git_dir:
        status = git.output(root, "status", "--porcelain", "-z", "-uall", "--no-renames")
        watched += (root / os.fsdecode(row[3:]) for row in status.split(b"\0") if row)
        yield survey.checkout.head()
    else:
        watched += islice(files_in(root), _FILES_WATCHED)
    yield from (f"{path} {state.version(path)}" for path in watched)
