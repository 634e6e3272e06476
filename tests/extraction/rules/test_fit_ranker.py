import json

import pytest
from click.testing import CliRunner

from scripts import fit_ranker

LESSON = "The queue drops {} messages because its buffer is bounded."


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(fit_ranker, "WEIGHTS_FILE", tmp_path / "weights.json")
    monkeypatch.setattr(fit_ranker, "FREEDOM", 10.0)
    for name in ("labels", "transcripts"):
        (tmp_path / name).mkdir()
    for owner in ("alder", "birch", "cedar"):
        lesson = LESSON.format(owner)
        said = f"User: Look at the Maple queue today.\nAssistant: I opened three files.\n{lesson}\n"
        (tmp_path / "transcripts" / f"{owner}.txt").write_text(said)
        lessons = [{"tier": "must", "quotes": [lesson]}]
        labels = {"file": f"{owner}.txt", "repo": f"{owner}/shop", "lessons": lessons}
        (tmp_path / "labels" / f"{owner}.json").write_text(json.dumps(labels))
    return tmp_path


def refit(folder, *flags):
    return CliRunner().invoke(fit_ranker.main, [str(folder), *flags])


def test_it_scores_each_owner_with_the_others_weights_and_writes_only_when_told(folder):
    lines = refit(folder).output.splitlines()
    assert [line.split()[0] for line in lines[:3]] == ["alder", "birch", "cedar"]
    assert "recall 1.00 (3/3)" in lines[3]
    assert "precision 1.00 (3/3)" in lines[3]
    assert not (folder / "weights.json").exists()


def test_a_second_fit_gives_the_same_bytes(folder):
    refit(folder, "--write")
    first = (folder / "weights.json").read_bytes()
    (folder / "labels/alder.json").rename(folder / "labels/z.json")
    refit(folder, "--write")
    assert (folder / "weights.json").read_bytes() == first


def test_it_learns_the_kind_of_phrase_and_no_word(folder):
    weights = fit_ranker.fit(fit_ranker.load([folder]))
    assert weights["says reason"] > 0 > weights["agent says I"]
    assert not any(word in name for name in weights for word in ("alder", "queue"))


def test_too_few_labels_are_refused(folder):
    for owner in ("birch", "cedar"):
        (folder / "labels" / f"{owner}.json").unlink()
    result = refit(folder, "--write")
    assert result.exit_code == 1
    assert "at least two owners" in result.output
    assert not (folder / "weights.json").exists()
