"""All that can be checked without the extra or the model."""

import subprocess
import sys

import pytest

from memcurator.errors import MemcuratorError
from memcurator.log import log_file
from memcurator.matching.semantic import load_embedder
from memcurator.matching.vectors import cached_vectors


def test_without_the_extra_it_says_how_to_install_it(home, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(MemcuratorError, match=r"pip install '\.\[semantic\]'"):
        load_embedder(home)


def test_matching_alone_loads_none_of_the_extra():
    code = "import sys, memcurator.matching; sys.exit('numpy' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def embedded(home, texts):
    """The texts that a new process would have to embed to get vectors for these."""
    asked = []

    def embed(missing):
        asked.extend(missing)
        return [text[:4].encode() for text in missing]

    assert cached_vectors(home, "model", texts, embed) == [t[:4].encode() for t in texts]
    return asked


def test_each_text_is_embedded_once_and_is_not_itself_kept(home):
    assert embedded(home, ["first", "second", "first"]) == ["first", "second"]
    assert embedded(home, ["second", "third"]) == ["third"]
    assert "second" not in (home.cache / "vectors" / "model.txt").read_text()


def test_a_damaged_cache_is_made_again(home):
    embedded(home, ["first", "second"])
    path = home.cache / "vectors" / "model.txt"
    path.write_bytes(path.read_bytes()[:-4])
    assert embedded(home, ["first", "second"]) == ["first", "second"]
    assert embedded(home, ["first", "second"]) == []


def test_an_interrupted_run_keeps_what_it_has_done(home):
    def embed(missing):
        yield missing[0][:4].encode()
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        cached_vectors(home, "model", ["first", "second"], embed)
    assert embedded(home, ["first", "second"]) == ["second"]


def test_a_cache_that_cannot_be_written_is_logged_and_done_without(home):
    home.cache.mkdir(parents=True)
    (home.cache / "vectors").touch()
    assert embedded(home, ["first"]) == ["first"]
    assert "cannot write" in log_file(home).read_text()
