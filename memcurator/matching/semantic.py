"""Likeness of meaning, from the optional `semantic` extra. Importing this module costs nothing."""

from collections.abc import Iterable, Sequence
from typing import Protocol

from memcurator.errors import MemcuratorError
from memcurator.home import Home


class Embedder(Protocol):
    def similarities(
        self, queries: Sequence[str], texts: Sequence[str]
    ) -> Iterable[Sequence[float]]:
        """For each query, its cosine with each text."""


def load_embedder(home: Home, progress: bool = True) -> Embedder:
    """The sentence model, downloaded if this is its first use."""
    try:
        from memcurator.matching.minilm import MiniLM
    except ImportError as error:
        raise MemcuratorError(
            "semantic matching needs the extra memcurator[semantic]: in memcurator's checkout, "
            "run pipx install --force '.[semantic]', or pip install '.[semantic]'"
        ) from error
    return MiniLM(home, progress)
