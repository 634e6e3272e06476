"""Sentence vectors from all-MiniLM-L6-v2 on onnxruntime. Only `load_embedder` imports this."""

import sys
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from huggingface_hub import hf_hub_download, try_to_load_from_cache
from onnxruntime import InferenceSession
from tokenizers import Tokenizer
from tqdm import tqdm

from memcurator.errors import MemcuratorError
from memcurator.home import Home
from memcurator.matching.vectors import cached_vectors
from memcurator.text import clean, one_line, shorten

MODEL = "Xenova/all-MiniLM-L6-v2"
_WEIGHTS = "onnx/model_quantized.onnx"
_DIMENSIONS = 384
_STORED_AS = np.dtype("<f2")


class MiniLM:
    def __init__(self, home: Home, progress: bool) -> None:
        self._home, self._progress = home, progress
        vocabulary, weights = self._fetch("tokenizer.json"), self._fetch(_WEIGHTS)
        try:
            self._tokenizer = Tokenizer.from_file(vocabulary).compile()
            self._session = InferenceSession(weights, providers=["CPUExecutionProvider"])
        except Exception as error:  # these libraries raise nothing narrower
            folder = Path(vocabulary).parents[2]
            raise MemcuratorError(
                f"cannot load {MODEL}: delete {folder} to have it downloaded again"
            ) from error

    def similarities(self, queries: Sequence[str], texts: Sequence[str]) -> Iterator[list[float]]:
        stored = self._matrix(cached_vectors(self._home, Path(MODEL).name, texts, self._embed_all))
        for query in queries:
            yield (stored @ self._matrix([self._embed(query)])[0]).tolist()

    def _embed_all(self, texts: list[str]) -> Iterator[bytes]:
        # One at a time: a quantised model's output depends on what else is in the batch.
        quiet = not (self._progress and sys.stderr.isatty())
        return map(self._embed, tqdm(texts, desc="Embedding", delay=1, leave=False, disable=quiet))

    def _embed(self, text: str) -> bytes:
        ids = np.array([self._tokenizer.encode(clean(text), padding=None).ids], dtype=np.int64)
        inputs = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        mean = self._session.run(None, inputs)[0][0].mean(axis=0)
        return bytes((mean / np.linalg.norm(mean)).astype(_STORED_AS).tobytes())

    @staticmethod
    def _matrix(vectors: list[bytes]) -> Any:
        flat = np.frombuffer(b"".join(vectors), dtype=_STORED_AS)
        return flat.reshape(-1, _DIMENSIONS).astype(np.float32)

    def _fetch(self, name: str) -> str:
        """The path of one of the model's files. Once it is cached, the hub is not asked again."""
        cached = try_to_load_from_cache(MODEL, name)
        if isinstance(cached, str):
            return cached
        bar: Any = partial(tqdm, disable=not self._progress)
        try:
            return str(hf_hub_download(MODEL, name, token=False, tqdm_class=bar))
        except Exception as error:  # from the hub's client, its HTTP library or the disk
            raise MemcuratorError(
                f"cannot download {MODEL} from Hugging Face, which semantic matching needs once: "
                f"{shorten(one_line(str(error)), 160)}"
            ) from error
