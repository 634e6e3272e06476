import pytest

from memcurator.language.markdown import Fence, code_lines, fences, prose, prose_lines


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("a\n```\nb\n```\nc", {1, 2, 3}),
        ("````\n```\nb\n```\n````\nc", {0, 1, 2, 3, 4}),
        ("~~~\n```\n~~~\nc", {0, 1, 2}),
        ("- a\n  - b\n    ```\n    c\n    ```\n- d", {2, 3, 4}),
        ("<rules>\n```\nb\n```\n</rules>", {1, 2, 3}),
        ("```inline``` is no fence\nb", set()),
    ],
)
def test_code_lines(text, code):
    assert code_lines(text.split("\n")) == code
    assert code_lines(text.replace("\n", "\r\n").splitlines(keepends=True)) == code


def test_a_fence_left_open_is_told_apart():
    lines = ["```Python", "```", "text", "```", "rest"]
    assert fences(lines) == [Fence(range(2), True), Fence(range(3, 5), False)]
    assert code_lines(lines, unclosed=False) == {0, 1}


def test_prose_lines_know_where_they_start():
    assert list(prose_lines(" a\n```\nb\n```\n\nc ")) == [(1, "a"), (14, "c")]


def test_prose_drops_markup_but_not_code_or_globs():
    text = "# Title\n- [x] **See [it](a.md)** in `**b**`\n```\ncode\n```\n> src/**/a and lib/**/b"
    assert prose(text) == "Title\nSee it in `**b**`\nsrc/**/a and lib/**/b"
