"""The public Python API. Everything else in the package may change between releases."""

from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path

import msgspec

from memcurator.curation.plan import parse_changes
from memcurator.model.draft import Candidate, Verdict
from memcurator.model.memory import Entry
from memcurator.workspace import Workspace


class Curator:
    """One project's memory. Failures raise MemcuratorError, or Blocked if it is the store's."""

    def __init__(self, folder: str | PathLike[str] = ".") -> None:
        self._workspace = Workspace(Path(folder))

    def entries(self) -> list[Entry]:
        """The live entries, the global ones among them."""
        return self._workspace.memory().live

    def extract(self, transcript: str | PathLike[str], session_id: str = "") -> list[Candidate]:
        """A transcript's shortlist, best first. This stores no entry and calls no model."""
        from memcurator.workspace.drafting import draft_by_rules
        from memcurator.workspace.locate import load_transcript
        from memcurator.workspace.offers import offers

        workspace = self._workspace
        read = load_transcript(workspace, str(transcript), session_id)
        offered = offers(workspace, draft_by_rules(read, workspace))
        return [candidate for candidate, _ in offered]

    def match(self, texts: Iterable[str]) -> list[Verdict]:
        """How each text stands to the store, with its three nearest entries."""
        from memcurator.matching import Matcher

        return Matcher(self.entries()).match(list(texts))

    def apply(self, changes: Iterable[Mapping[str, object]]) -> str | None:
        """Store changes, written as for `memcurator apply`, all or nothing.

        Returns the change set's id, or None if they changed nothing.
        """
        batch = msgspec.json.encode({"changes": [dict(change) for change in changes]})
        change_set = self._workspace.apply(parse_changes(batch.decode()), "api").change_set
        return change_set.id if change_set else None

    def context(self, query: str = "", max_chars: int | None = None) -> str:
        """The text that a new session is given."""
        from memcurator.workspace.context import context

        return context(self._workspace, query, max_chars)
