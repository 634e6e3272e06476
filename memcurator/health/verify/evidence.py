"""What the project shows about a rule: the code that it is about, and what that code has lost."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, cached_property
from heapq import nsmallest
from itertools import accumulate, islice
from textwrap import dedent
from typing import NamedTuple

from memcurator import git
from memcurator.health.codebase.history import History, Moment
from memcurator.health.codebase.repository import Repository
from memcurator.health.verify import code
from memcurator.health.verify.code import Code, Passage, Weights, is_prose, is_test
from memcurator.health.verify.names import Cited, Names, unquoted
from memcurator.model.progress import Progress
from memcurator.model.rule import Rule
from memcurator.redact import redact
from memcurator.text import fingerprint, one_line, shorten

EXCERPTS = 8
_FILES_READ = 16
_FILES_COMPARED = 5
_LINE_LENGTH, _PROSE_LINE_LENGTH = 160, 400
_MARGIN = 3  # lines that are redacted with an excerpt, as a secret's label may stand above it
_SHORTEST_QUOTE = 6
# What a passage's score is multiplied by. Documents go out of date as rules do.
_CITED, _IN_CITED_FOLDER, _TEST_OR_PROSE, _NEXT_IN_FILE = 2.0, 1.3, 0.75, 0.8


class Excerpt(NamedTuple):
    label: str  # FILE:LINE, or the file and what is special about it
    path: str
    text: str


class Evidence(NamedTuple):
    facts: list[str]
    excerpts: list[Excerpt]  # the most telling first
    other_files: list[str]

    @property
    def version(self) -> str:
        """It stays the same while the passages only move."""
        return fingerprint(*self.facts, *sorted(each.path + each.text for each in self.excerpts))


class _Search(NamedTuple):
    cited: Cited
    weights: Weights
    found: list[Passage]  # the best first


class Gatherer:
    def __init__(
        self, history: History, written: Mapping[Rule, Moment], progress: Progress
    ) -> None:
        self._history, self._written, self._progress = history, written, progress
        repository = Repository(history, set(written.values()))
        self._code = Code(repository, progress)
        self.names = Names(self._code, repository)

    @cached_property
    def layout(self) -> str:
        """The folders with most files, and what lies at the top."""
        folders = Counter("/".join(path.split("/")[:-1][:2]) for path in self._code.sendable)
        top = (path for path in self._code.sendable if "/" not in path)
        largest = sorted(f"{name}/" for name, _ in folders.most_common(20) if name)
        return " ".join([*largest, *islice(top, 24)])

    def gather(self, some: Sequence[Rule]) -> dict[Rule, Evidence]:
        searches: dict[Rule, _Search] = {}
        compared: dict[Rule, list[str]] = {}
        cited = self.names.in_rules(some)
        for rule in some:
            self._progress(len(searches), len(some))
            searches[rule] = search = self._search(rule, rule.text, cited[rule])
            commit = self._history.commit_at(self._written[rule])
            paths = dict.fromkeys(each.path for each in _varied(search.found, 1) if commit)
            compared[rule] = [f"{commit}:{path}" for path in islice(paths, _FILES_COMPARED)]
        wanted = list(set().union(*compared.values()))
        earlier = dict(zip(wanted, git.contents(self._history.root, wanted), strict=False))
        return {
            rule: self._evidence(
                search, {it.partition(":")[2]: earlier.get(it, b"") for it in compared[rule]}
            )
            for rule, search in searches.items()
        }

    def looked_up(self, rule: Rule, wishes: Sequence[str]) -> Evidence:
        """What a model asked to see. It is found as for a rule, so the same things stay unsent."""
        facts, ranked = [], []
        for cited in map(self.names.in_wish, wishes):
            found = self._search(rule, " ".join(cited.words) or rule.text, cited).found
            there = [it for it in found if any(path in it.path for path in cited.paths)]
            facts += self.names.facts(cited)
            ranked.append(list(islice(_varied(there or found, 3), EXCERPTS)))
        in_turn = (each[at] for at in range(EXCERPTS) for each in ranked if at < len(each))
        excerpts = dict.fromkeys(map(self._excerpt, islice(in_turn, EXCERPTS)))
        return Evidence(list(dict.fromkeys(facts)), list(excerpts), [])

    def quoted(self, rule: Rule, path: str, quote: str) -> tuple[str, int, str] | None:
        """The file, the line and the code around it, if the file has that today."""
        path, wanted = unquoted(path), "".join(quote.removesuffix("...").split())
        if path not in self._code.sendable or len(wanted) < _SHORTEST_QUOTE:
            return None
        text = self._code.text(path)
        for version in (text, redact(text)):
            squeezed = ["".join(line.split()) for line in version.split("\n")]
            start = "".join(squeezed).find(wanted)
            at = bisect_right(list(accumulate(map(len, squeezed))), start)
            if start >= 0 and not self._is_copy(rule, Passage(0, path, range(at, at + 1), at)):
                return path, at + 1, _safe(self._code.page(path), range(max(at - 2, 0), at + 4))
        return None

    def _search(self, rule: Rule, text: str, cited: Cited) -> _Search:
        weights = self._code.weights(text)
        scores = self._code.files_about(weights)
        scripts = (script.partition(" ")[2] for script in cited.scripts)
        for name in (*cited.words, *cited.paths, *(f'"{it}":' for it in scripts)):
            if holders := self._code.holding(name):
                weights[name.lower()] = self._code.rarity(len(holders) ** 2)
                for path in self._code.sendable.keys() & holders:
                    scores[path] = scores.get(path, 0) + weights[name.lower()]
        ranks = [(-score * _standing(path), path) for path, score in scores.items()]
        read = {path: _standing(path) for _, path in nsmallest(_FILES_READ, ranks)}
        for place in (place for path in cited.paths for place in self.names.whereabouts(path)[:3]):
            if place in self._code.sendable:
                read[place] = _CITED
                continue
            for _, path in nsmallest(4, (it for it in ranks if it[1].startswith(f"{place}/"))):
                read[path] = max(_IN_CITED_FOLDER * _standing(path), read.get(path, 0))
        found = [
            each._replace(score=each.score * factor * _NEXT_IN_FILE**nth)
            for path, factor in read.items()
            for nth, each in enumerate(self._code.page(path).passages(weights))
            if not self._is_copy(rule, each)
        ]
        return _Search(cited, weights, sorted(found, key=lambda it: (-it.score, it.path, it.best)))

    def _is_copy(self, rule: Rule, passage: Passage) -> bool:
        """A rule is no evidence for itself, and nor is what we exported."""
        if not is_prose(passage.path):
            return False
        line = "".join(self._code.page(passage.path).lines[passage.best : passage.best + 1])
        return "[source: " in line or (
            passage.path == rule.file and abs(rule.line - 1 - passage.best) < 2
        )

    def _evidence(self, search: _Search, earlier: dict[str, bytes]) -> Evidence:
        excerpts = list(map(self._excerpt, islice(_varied(search.found, 2), EXCERPTS)))
        excerpts[2:2] = self._gone(search, earlier)
        shown = {each.path for each in excerpts}
        others = dict.fromkeys(each.path for each in search.found if each.path not in shown)
        return Evidence(self.names.facts(search.cited), excerpts, list(others)[:4])

    def _gone(self, search: _Search, earlier: dict[str, bytes]) -> list[Excerpt]:
        """The most telling lines that these files have lost since the rule was written, if any."""
        found = []
        for path, data in earlier.items():
            before, now = code.as_text(data), self._code.text(path)
            if before and before != now and code.may_be_sent(path, before):
                page, kept = code.Page(path, before), set(map(str.strip, now.split("\n")))
                gone = {at for at, line in enumerate(page.lines) if line.strip() not in kept}
                found += [(it, page, kept) for it in islice(page.passages(search.weights, gone), 1)]
        if not (found := [it for it in found if it[0].score >= search.found[0].score / 4]):
            return []
        best, page, kept = max(found, key=lambda each: each[0][:2])
        near = _safe(page, range(max(best.best - 2, 0), best.best + 4)).split("\n")
        text = "\n".join(line for line in near if line.strip() not in kept)
        return [Excerpt(f"{page.path}, lines REMOVED since the rule was written", page.path, text)]

    def _excerpt(self, passage: Passage) -> Excerpt:
        path, span = passage.path, passage.lines
        if is_prose(path):
            span = range(max(passage.best - 1, span.start), min(passage.best + 4, span.stop))
        return Excerpt(f"{path}:{span.start + 1}", path, _safe(self._code.page(path), span))


def _safe(page: code.Page, span: range) -> str:
    """Redacted first and then cut, with narrow indents and no empty lines."""
    start = max(span.start - _MARGIN, 0)
    lines = page.lines[start : span.stop]
    redacted = redact("\n".join(lines)).split("\n")[span.start - start :]
    longest = _PROSE_LINE_LENGTH if is_prose(page.path) else _LINE_LENGTH
    return "\n".join(
        " " * min((len(line) - len(line.lstrip())) // 2, 8) + shorten(one_line(line), longest)
        for line in dedent("\n".join(redacted).expandtabs(2)).split("\n")
        if line.strip()
    )


@cache
def _standing(path: str) -> float:
    return _TEST_OR_PROSE if is_prose(path) or is_test(path) else 1


def _varied(found: Sequence[Passage], of_one_file: int) -> Iterator[Passage]:
    """All documents count as one file, and so do all tests. The best file may have one more."""
    taken: Counter[str] = Counter()
    for each in found:
        kind = "prose" if is_prose(each.path) else "test" if is_test(each.path) else each.path
        taken[kind] += 1
        if taken[kind] <= of_one_file + (each.path == found[0].path):
            yield each
