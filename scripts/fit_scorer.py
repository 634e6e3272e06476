"""Refit the extractor's weights on labelled sessions, and say how well they carry over.

    python -m scripts.fit_scorer FOLDER [--write]

FOLDER holds transcripts/ and labels/*.json, as docs/extraction.md describes.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from math import exp, sqrt
from pathlib import Path
from typing import NamedTuple

import click
import msgspec

from memcurator.extraction.rules import propose
from memcurator.extraction.rules.dialogue import read_dialogue
from memcurator.extraction.rules.lessons import possible_lessons
from memcurator.extraction.rules.scorer import BIAS, USUAL_WEIGHT, WEIGHTS_FILE, Weights
from memcurator.extraction.rules.signs import Votes
from memcurator.model.transcript import Transcript
from memcurator.transcripts import read

PULL = 20.0  # towards the usual weight; strong, because labels are few
PASSES = 30
QUOTE_OPENING = 200
SHARED_RUN = 30


class Label(msgspec.Struct, frozen=True):
    tier: str
    quotes: tuple[str, ...]

    @property
    def essential(self) -> bool:
        return self.tier == "must"


class LabelFile(msgspec.Struct):
    file: str
    repo: str
    lessons: list[Label]


class Example(NamedTuple):
    votes: Votes
    is_lesson: bool
    importance: float


class Session:
    def __init__(self, repo: str, transcript: Transcript, labels: Sequence[Label]) -> None:
        self.repo, self.transcript = repo, transcript
        self.labels = sorted(labels, key=lambda label: not label.essential)
        self._runs = {
            label: [run for quote in label.quotes for run in _runs(quote)] for label in labels
        }
        self.examples = list(self._examples())

    def labels_of(self, quote: str) -> list[Label]:
        opening = _letters(quote[:QUOTE_OPENING])
        return [label for label in self.labels if any(map(opening.__contains__, self._runs[label]))]

    def _examples(self) -> Iterator[Example]:
        lessons, _ = possible_lessons(read_dialogue(self.transcript))
        found = [self.labels_of(lesson.said.text) for lesson in lessons]
        mentions = Counter(label for labels in found for label in labels)
        for lesson, labels in zip(lessons, found, strict=True):
            # A lesson that is said many times must not drown one that is said once.
            shares = ((1 + label.essential) * sqrt(3 / mentions[label]) for label in labels)
            yield Example(lesson.votes, bool(labels), max(shares, default=1.0))


def _letters(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", text.casefold()))


def _runs(quote: str) -> list[str]:
    letters = _letters(quote)
    length = max(min(len(letters) * 3 // 5, SHARED_RUN), 8)
    return [letters[end - length : end] for end in range(length, len(letters) + 1)]


def load(folder: Path) -> list[Session]:
    paths = sorted(folder.glob("labels/*.json"))
    files = [msgspec.json.decode(path.read_bytes(), type=LabelFile) for path in paths]
    return [Session(f.repo, read(folder / "transcripts" / f.file), f.lessons) for f in files]


def fit(sessions: Sequence[Session]) -> Weights:
    """Logistic regression, by one Newton step for each weight in turn. No vote changes sides."""
    examples = [example for session in sessions for example in session.examples]
    columns: dict[str, list[tuple[int, float]]] = defaultdict(list)
    for row, example in enumerate(examples):
        for sign, vote in {BIAS: 1.0, **example.votes}.items():
            columns[sign].append((row, vote))
    weights = dict.fromkeys(columns, 0.0)
    odds = [0.0] * len(examples)
    for _ in range(PASSES):
        for sign, column in columns.items():
            pull = 1.0 if sign == BIAS else PULL
            slope = 0.0 if sign == BIAS else pull * (USUAL_WEIGHT - weights[sign])
            curvature = pull
            for row, vote in column:
                chance = 1 / (1 + exp(-odds[row]))
                slope += examples[row].importance * (examples[row].is_lesson - chance) * vote
                curvature += examples[row].importance * chance * (1 - chance) * vote * vote
            step = slope / curvature if sign == BIAS else max(slope / curvature, -weights[sign])
            weights[sign] += step
            for row, vote in column:
                odds[row] += step * vote
    return {sign: round(weight, 2) for sign, weight in sorted(weights.items())}


def tally(session: Session, weights: Weights) -> Counter[str]:
    """Each candidate on the shortlist can find one label, and each label be found once."""
    shortlist = [found for found in propose(session.transcript, weights) if not found.weak]
    found: list[Label] = []
    for candidate in shortlist:
        labels = session.labels_of(candidate.evidence[0].quote)
        found += [label for label in labels if label not in found][:1]
    return Counter(
        shown=len(shortlist),
        hits=len(found),
        essential=sum(label.essential for label in session.labels),
        essential_hits=sum(label.essential for label in found),
        on_trivial=0 if session.labels else len(shortlist),
    )


def report(name: str, counts: Counter[str]) -> None:
    recall = counts["essential_hits"] / max(counts["essential"], 1)
    precision = counts["hits"] / max(counts["shown"], 1)
    click.echo(
        f"{name:40} recall {recall:.2f} ({counts['essential_hits']}/{counts['essential']})  "
        f"precision {precision:.2f} ({counts['hits']}/{counts['shown']})  "
        f"on trivial sessions {counts['on_trivial']}"
    )


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--write", is_flag=True, help="Replace the weights that the product uses.")
def main(folder: Path, write: bool) -> None:
    sessions = load(folder)
    repos = sorted({session.repo for session in sessions})
    if len(repos) < 2:
        raise click.ClickException(f"{folder}/labels must cover at least two repositories")
    held_out: Counter[str] = Counter()
    for repo in repos:
        weights = fit([session for session in sessions if session.repo != repo])
        counts = sum((tally(s, weights) for s in sessions if s.repo == repo), Counter[str]())
        report(f"  {repo}", counts)
        held_out += counts
    report("each repository left out in turn", held_out)
    weights = fit(sessions)
    report("fitted on all", sum((tally(session, weights) for session in sessions), Counter[str]()))
    if write:
        WEIGHTS_FILE.write_bytes(msgspec.json.format(msgspec.json.encode(weights)) + b"\n")


if __name__ == "__main__":
    main()
