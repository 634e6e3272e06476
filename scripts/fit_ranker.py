"""Refit the ranker on labelled sessions, and say how it does with each owner left out in turn.

    python -m scripts.fit_ranker FOLDER... [--write]

Each FOLDER holds transcripts/, in any format, and labels/ with one JSON file for each, from at
least two owners. A tier other than "must" is a lesson that is not essential.

    {"file": "checkout.jsonl", "repo": "acme/shop",
     "lessons": [{"tier": "must", "quotes": ["No, store prices in cents"]}]}

Weights for single words, boosted trees and tool events gained no more than the noise.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

import click
import msgspec
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

from memcurator.extraction.rules import propose
from memcurator.extraction.rules.dialogue import read_dialogue
from memcurator.extraction.rules.features import described
from memcurator.extraction.rules.ranker import BIAS, WEIGHTS_FILE, Weights
from memcurator.language.words import split_words
from memcurator.transcripts import read

FREEDOM = 0.1  # scikit-learn's C; small, because labels are few and noisy
QUOTE_OPENING = 200  # characters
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


class Session:
    def __init__(self, folder: Path, path: Path) -> None:
        file = msgspec.json.decode(path.read_bytes(), type=LabelFile)
        self.folder, self.owner = folder, file.repo.partition("/")[0]
        self.transcript = read(folder / "transcripts" / file.file)
        self.labels = sorted(file.lessons, key=lambda label: not label.essential)
        self._runs = {label: _runs(label.quotes) for label in self.labels}
        sentences = dict(described(read_dialogue(self.transcript)))
        self.features = list(sentences.values())
        self.worth = [self._worth(sentence.text) for sentence in sentences]

    def labels_of(self, quote: str) -> list[Label]:
        opening = _letters(quote[:QUOTE_OPENING])
        return [label for label in self.labels if any(run in opening for run in self._runs[label])]

    def _worth(self, sentence: str) -> int:
        """2 if it tells an essential lesson, 1 if another, else 0."""
        return max((2 if label.essential else 1 for label in self.labels_of(sentence)), default=0)


def _letters(text: str) -> str:
    return " ".join(split_words(text.casefold()))


def _runs(quotes: Iterable[str]) -> list[str]:
    runs = []
    for letters in map(_letters, quotes):
        length = max(min(len(letters) * 3 // 5, SHARED_RUN), 8)
        runs += [letters[end - length : end] for end in range(length, len(letters) + 1)]
    return runs


def load(folders: Iterable[Path]) -> list[Session]:
    sessions = [Session(each, path) for each in folders for path in each.glob("labels/*.json")]
    return sorted(sessions, key=lambda session: (session.owner, session.transcript.session.key))


def fit(sessions: Sequence[Session]) -> Weights:
    """Logistic regression. It is run to convergence and rounded, so that machines agree."""
    rows = [features for session in sessions for features in session.features]
    worth = [each for session in sessions for each in session.worth]
    if not any(worth):
        raise click.ClickException("Lessons must be labelled for at least two owners.")
    columns = DictVectorizer()
    model = LogisticRegression(C=FREEDOM, solver="newton-cg", tol=1e-10)
    with threadpool_limits(1):
        model.fit(
            columns.fit_transform(rows),
            [each > 0 for each in worth],
            sample_weight=[max(each, 1) for each in worth],
        )
    weights = zip(columns.feature_names_, model.coef_[0].round(2).tolist(), strict=True)
    return {BIAS: round(float(model.intercept_[0]), 2), **dict(weights)}


def tally(session: Session, weights: Weights) -> Counter[str]:
    """Each candidate on the shortlist can find one label, and each label be found once."""
    counts = Counter(essential=sum(label.essential for label in session.labels))
    left = set(session.labels)
    for candidate in propose(session.transcript, weights):
        if candidate.weak:
            continue
        counts.update(rows=1, ready=int(candidate.ready), trivial=int(not session.labels))
        labels = session.labels_of(candidate.evidence[0].quote)
        if label := next((each for each in labels if each in left), None):
            left.remove(label)
            counts.update(hits=1, ready_hits=int(candidate.ready), found=int(label.essential))
    return counts


def report(name: str, counts: Counter[str]) -> None:
    def share(part: str, whole: str) -> str:
        return f"{counts[part] / max(counts[whole], 1):.2f} ({counts[part]}/{counts[whole]})"

    click.echo(
        f"{name:20} recall {share('found', 'essential'):13} precision {share('hits', 'rows'):14}"
        f" ready {share('ready_hits', 'ready'):13} rows with nothing to find {counts['trivial']}"
    )


@click.command(help=__doc__)
@click.argument(
    "folders",
    nargs=-1,
    required=True,
    type=click.Path(exists=True, file_okay=False, path_type=Path),
)
@click.option("--write", is_flag=True, help="Replace the weights that the product uses.")
def main(folders: Sequence[Path], write: bool) -> None:
    sessions = load(folders)
    weights = fit(sessions)
    by_folder = {folder: Counter[str]() for folder in folders}
    for owner in dict.fromkeys(session.owner for session in sessions):
        without = fit([session for session in sessions if session.owner != owner])
        own = Counter[str]()
        for session in (each for each in sessions if each.owner == owner):
            counts = tally(session, without)
            own += counts
            by_folder[session.folder] += counts
        report(f"  {owner}", own)
    for folder, counts in by_folder.items():
        report(folder.resolve().name, counts)
    if write:
        WEIGHTS_FILE.write_bytes(
            msgspec.json.format(msgspec.json.encode(weights), indent=2) + b"\n"
        )


if __name__ == "__main__":
    main()
