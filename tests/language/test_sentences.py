import pytest

from memcurator.language.sentences import sentence_spans, sentences


@pytest.mark.parametrize(
    "parts",
    [
        ["Use pnpm.", "never use npm!", "Why?"],
        ["Run `make. All` first.", "Edit src/app.py in v1.2.3."],
        ["Pick a linter, e.g. Ruff vs. Flake8.", "Logs, caches etc. are ignored."],
        ["It holds logs, caches etc.", "Leave them."],
        ["Run git add . before that.", "Well... maybe not."],
        ["**Stop.**", 'He said "no."', "(Really.)"],
        ["1. Build it.", "2. Ship it."],
    ],
)
def test_sentences_end_only_at_real_stops(parts):
    assert sentences(" ".join(parts)) == parts


def test_other_scripts_stop_without_a_space():
    assert sentences("不要用npm。「本当？」はい") == ["不要用npm。", "「本当？」", "はい"]


def test_spans_point_into_the_text_and_end_at_line_breaks():
    assert list(sentence_spans("  One\r\n\n Two.  ")) == [(2, 5), (9, 13)]
    assert sentences(" \n") == []
