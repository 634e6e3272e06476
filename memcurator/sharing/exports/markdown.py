"""Plain topic files, for people and for sharing through git."""

from collections.abc import Iterator
from pathlib import Path

from memcurator.sharing.exports.target import Target, Texts, longer_than
from memcurator.sharing.sync.destination import INDEX, Destination

TOPIC_LINES = 110  # about a hundred entries, and what surrounds them


def destination(root: Path) -> Destination:
    return Destination(root / "docs" / "memory", per_topic=True)


def cautions(_: Path, texts: Texts) -> Iterator[str]:
    topics = {path: text for path, text in texts.items() if path.name != INDEX}
    return longer_than(TOPIC_LINES, topics, "so long a topic is better split")


TARGET = Target(destination, cautions=cautions)
