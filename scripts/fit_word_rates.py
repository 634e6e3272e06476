"""Count how common each word is in talk with coding agents, for the prompt hook.

    python -m scripts.fit_word_rates FOLDER...

Each FOLDER holds the transcripts of one repository. The result replaces word_rates.txt.
"""

from collections import Counter, defaultdict
from math import log2, sqrt
from pathlib import Path
from textwrap import wrap

import click

from memcurator.agents.context.relevance import RATES_FILE, UNLISTED_RATE
from memcurator.language.words import terms
from memcurator.transcripts import read

# A word that only one repository uses is a name, and names are what should match.
MIN_REPOSITORIES = 2
TURN_CHARS = 20_000


def turn_counts(folder: Path) -> Counter[str]:
    """In how many of the humans' and the agents' turns each stem stands."""
    counts: Counter[str] = Counter()
    for path in sorted(filter(Path.is_file, folder.iterdir())):
        for turn in read(path).turns:
            if turn.role in ("human", "agent"):
                counts.update(set(terms(turn.text[:TURN_CHARS])))
    return counts


def rates(repositories: list[Counter[str]]) -> dict[str, float]:
    """A repository weighs by the root of its size, so that a talkative one does not rule."""
    weights = [sqrt(counts.total()) for counts in repositories]
    spread = Counter(stem for counts in repositories for stem in counts)
    return {
        stem: sum(c[stem] / weight for c, weight in zip(repositories, weights, strict=True))
        / sum(weights)
        for stem, used_in in spread.items()
        if used_in >= MIN_REPOSITORIES and stem.isascii()
    }


@click.command()
@click.argument("folders", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
def main(folders: tuple[Path, ...]) -> None:
    by_rate = defaultdict(list)
    for stem, rate in sorted(rates(list(filter(None, map(turn_counts, folders)))).items()):
        if rate > UNLISTED_RATE:
            by_rate[round(2 ** (round(2 * log2(rate * 1e6)) / 2))].append(stem)
    lines = ["# Rates per million words, then stems. Written by scripts/fit_word_rates.py."]
    for rate, stems in sorted(by_rate.items(), reverse=True):
        lines += [f"{rate} {line}" for line in wrap(" ".join(stems), 94)]
    Path(RATES_FILE).write_text("\n".join(lines) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
