"""What is close to a new entry: stored entries, lines of rule files, and other candidates."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Literal, NamedTuple

from memcurator.errors import MemcuratorError
from memcurator.matching import Matcher
from memcurator.model.draft import Match, Relation
from memcurator.model.proposal import Proposal
from memcurator.model.rule import Rule
from memcurator.review.amending import addition
from memcurator.review.lookup import MODEL_SAYS, MemoryLookup
from memcurator.rulefiles import discovery
from memcurator.rulefiles.project import RuleFiles

MOST_COMPARED = 300  # more candidates than this are a whole file's, and not held against each other
MAX_BYTES = 1_000_000  # of all files together; what agents load comes before decision records
_MARKS = {
    "entry": {"duplicate": "already stored", "conflict": "conflict", "related": "like an entry"},
    "line": {"duplicate": "in {}", "conflict": "conflicts with {}", "related": "like {}"},
    "candidate": {"duplicate": "said twice", "conflict": "conflict", "related": "like another"},
}


class Close(NamedTuple):
    kind: Literal["entry", "line", "candidate"]
    id: str  # an entry's or a proposal's, or FILE:LINE
    text: str
    relation: Relation
    reason: str = ""
    score: float = 0

    @property
    def mark(self) -> str:
        return _MARKS[self.kind][self.relation].format(Path(self.id.rpartition(":")[0]).name)


class Closeness:
    def __init__(
        self,
        lookup: MemoryLookup,
        lines: Callable[[], Sequence[Rule]],
        candidates: Sequence[Proposal],
    ) -> None:
        self._lookup, self._lines = lookup, lines
        few = candidates if len(candidates) <= MOST_COMPARED else ()
        additions = ((each, addition(each)) for each in few if each.kind != "passage")
        self._candidates = [Rule(each.id, add.text) for each, add in additions if add]
        self._found: dict[tuple[str, str], list[Close]] = {}

    def to(self, proposal: Proposal) -> list[Close]:
        """Repeats and conflicts first, of stored entries before others; then the likest."""
        if (add := addition(proposal)) is None:
            return []
        if (proposal.id, add.text) not in self._found:
            named = ((), ()) if proposal.edited else (proposal.repeats, proposal.contradicts)
            own_files = {each.ref.rpartition(":")[0] for each in proposal.evidence}
            lines = _near(add.text, self._by_line, self._lines(), *named)
            twins = _near(add.text, self._by_candidate, self._candidates, *named)
            found = [
                *(_close("entry", each) for each in self._lookup.matches(add.text, *named)),
                *(_close("line", it) for it in lines if it.id.rpartition(":")[0] not in own_files),
                *(_close("candidate", each) for each in twins if each.id != proposal.id),
            ]
            found.sort(key=lambda each: (1, -each.score) if each.relation == "related" else (0, 0))
            self._found[proposal.id, add.text] = found
        return self._found[proposal.id, add.text]

    def stored(self, proposal: Proposal, relation: Relation) -> Close | None:
        """The nearest, if that is a stored entry to which it stands so."""
        nearest = self.to(proposal)[:1]
        return next((it for it in nearest if (it.kind, it.relation) == ("entry", relation)), None)

    @cached_property
    def _by_line(self) -> Matcher:
        return Matcher(self._lines())

    @cached_property
    def _by_candidate(self) -> Matcher:
        return Matcher(self._candidates)


def stated_in(root: Path) -> list[Rule]:
    """Each thing that a rule file or a decision record says; a line's whole meaning comes first."""
    files, found, room = RuleFiles(root), [], MAX_BYTES
    paths = [*files.paths]
    with suppress(MemcuratorError):  # a review opens whatever state Serena's settings are in
        paths += discovery.instruction_files(root, decisions=True)
    for file in files.readable(paths):
        if (room := room - len(file.content.data or b"")) >= 0:
            lines = files.lines_in(file)
            found += [
                Rule(line.place, it)
                for line in lines
                for it in dict.fromkeys([line.gist, *line.claims])
            ]
    return found


def _near(
    text: str,
    matcher: Matcher,
    rules: Sequence[Rule],
    repeats: Sequence[str],
    contradicts: Sequence[str],
) -> list[Match]:
    """Those that a model named, and then those that the words show."""
    found: dict[str, Match] = {}
    for rule in rules if repeats or contradicts else ():
        if rule.place in (*repeats, *contradicts):
            relation: Relation = "conflict" if rule.place in contradicts else "duplicate"
            found.setdefault(rule.place, Match(rule.place, rule.text, 0, relation, MODEL_SAYS))
    for match in matcher.match([text])[0].matches:
        if match.relation != "new":
            found.setdefault(match.id, match)
    return list(found.values())


def _close(kind: Literal["entry", "line", "candidate"], match: Match) -> Close:
    return Close(kind, match.id, match.text, match.relation, match.reason, match.score)
