import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from memcurator.sharing.exports.escaping import escape, unescape
from memcurator.sharing.exports.line import Line, parse, render, split_provenance
from memcurator.text import one_line

PIECES = [
    *"`@\\&;[]<>%~—( ax/.",
    *("``", "```", " @docs/a.md", "`@b`", "<!--", "-->", "&#64;", "&#38;", "%3B", "~~~", "- ", "é"),
    *("<b>", "</i>", "Vec<u8>", "<a b"),
    *("<!-- memcurator:end -->", "<!-- id: abc -->", " — [source: x; added: 2026-01-02]"),
]
awkward = st.lists(st.sampled_from(PIECES), min_size=1, max_size=12).map("".join).map(one_line)
texts = (awkward | st.text().map(one_line)).filter(bool)


@settings(max_examples=150)
@given(texts, texts, st.booleans())
def test_any_text_and_source_are_read_back_exactly(text, ref, provenance):
    line = Line("a1", text, "pitfalls/x", "decision", ref, "2026-03-04")
    (row,) = render(line, provenance=provenance)
    back = parse(row, "pitfalls/x", Path(), 0)
    assert (back.id, back.text, back.category) == ("a1", text, "decision")
    assert (back.ref, back.added) == ((ref, "2026-03-04") if provenance else ("", ""))


@settings(max_examples=150)
@given(texts)
def test_escaped_text_imports_nothing_and_opens_no_comment(text):
    safe, bare = escape(text)
    assert unescape(safe, bare) == text
    assert "<!--" not in safe
    outside_code = re.sub(r"(?<!`)(`+)(?!`).+?(?<!`)\1(?!`)", "=", safe)
    assert not re.search(r"(?<!\S)@\S|`", outside_code)
    assert all(token.type != "fence" for token in MarkdownIt().parse(f"- {safe}"))
    assert not re.search(r"<[A-Za-z/]", outside_code)


@pytest.mark.parametrize(
    ("text", "safe"),
    [
        ("Read @docs/setup.md, then go", "Read `@docs/setup.md`, then go"),
        ("Pin `@scope/kit` and left-pad@1.3", "Pin `@scope/kit` and left-pad@1.3"),
        ("Use Vec<Box<T>> or <details>, not i<n", "Use `Vec<Box<T>>` or `<details>`, not i&#60;n"),
        ("Keep a < b && c[0] as is", "Keep a < b && c[0] as is"),
    ],
)
def test_ordinary_text_stays_readable(text, safe):
    assert escape(text)[0] == safe


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("Use tabs — [source: a.py:3; added: 2026-01-02]", ("Use tabs", "a.py:3", "2026-01-02")),
        ("Use tabs [by: me; source: chat; added: soon]", ("Use tabs", "chat", "")),
        ("Use tabs — [source: a] always", ("Use tabs always", "a", "")),
        ("Write `[source: a]` last", ("Write `[source: a]` last", "", "")),
    ],
)
def test_provenance_is_found_in_each_of_its_forms(written, expected):
    assert split_provenance(written) == expected
