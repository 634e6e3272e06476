import json

from click.testing import CliRunner

from memcurator.extraction.rules.scorer import USUAL_WEIGHT
from scripts import fit_scorer

TRAP = "The {} importer silently skips rows when the header is missing."
REPORT = "Updated the {} importer and the docs for the new header."


def labelled_folder(folder):
    (folder / "labels").mkdir()
    (folder / "transcripts").mkdir()
    for name in ("orders", "stock", "people"):
        rule, trap = f"Never import {name} during office hours.", TRAP.format(name)
        said = [("user", rule), ("assistant", f"{trap}\n{REPORT.format(name)}")]
        messages = [{"role": role, "content": text} for role, text in said]
        (folder / "transcripts" / f"{name}.json").write_text(json.dumps(messages))
        lessons = [{"tier": "must", "quotes": [rule]}, {"tier": "acceptable", "quotes": [trap]}]
        labels = {"file": f"{name}.json", "repo": f"shop/{name}", "lessons": lessons}
        (folder / "labels" / f"{name}.json").write_text(json.dumps(labels))
    return folder


def test_a_sign_that_marks_the_lessons_gains_weight(tmp_path):
    weights = fit_scorer.fit(fit_scorer.load(labelled_folder(tmp_path)))
    assert weights["trap"] > USUAL_WEIGHT
    assert weights["reports_progress"] > USUAL_WEIGHT


def test_it_reports_each_repository_left_out_and_writes_the_weights(tmp_path, monkeypatch):
    written = tmp_path / "weights.json"
    monkeypatch.setattr(fit_scorer, "WEIGHTS_FILE", written)
    result = CliRunner().invoke(fit_scorer.main, [str(labelled_folder(tmp_path)), "--write"])
    [held_out] = [line for line in result.output.splitlines() if "left out" in line]
    assert "recall 1.00 (3/3)" in held_out
    assert "shop/stock" in result.output
    assert "bias" in json.loads(written.read_text())
