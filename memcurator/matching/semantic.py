"""Likeness of meaning, from the optional `semantic` extra. Importing this module costs nothing."""

from collections.abc import Sequence
from importlib.util import find_spec
from typing import Protocol

from memcurator.errors import MemcuratorError
from memcurator.home import Home

_PACKAGES = ("huggingface_hub", "numpy", "onnxruntime", "tokenizers")


class Embedder(Protocol):
    def similarities(
        self, queries: Sequence[str], texts: Sequence[str]
    ) -> Sequence[Sequence[float]]:
        """For each query, its cosine with each text."""


def load_embedder(home: Home, progress: bool = True) -> Embedder:
    """The sentence model, downloaded if this is its first use."""
    if not all(map(find_spec, _PACKAGES)):
        raise MemcuratorError(
            "semantic matching needs the semantic extra: pip install 'memcurator[semantic]'"
        )
    from memcurator.matching.minilm import MiniLM

    return MiniLM(home, progress)
