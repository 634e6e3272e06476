import codecs
from pathlib import Path

import pytest

from memcurator.errors import MemcuratorError
from memcurator.sharing.exports import block
from memcurator.sharing.exports.block import BEGIN, END
from memcurator.text_file import TextFile


def put(data, *body):
    file = TextFile(Path("AGENTS.md"), data)
    rows = block.without_conflicts(file.lines, file.path)
    return file.holding(block.put(rows, list(body), file.path, file.newline)).data


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("mark", "encoding"),
    [
        (b"", "utf-8"),
        (b"", "cp1252"),
        (b"", "utf-16-le"),
        (codecs.BOM_UTF8, "utf-8"),
        (codecs.BOM_UTF16_LE, "utf-16-le"),
        (codecs.BOM_UTF16_BE, "utf-16-be"),
    ],
)
def test_only_the_block_changes(mark, encoding, newline):
    def saved(word):
        rows = ["# Café \f ", BEGIN, "", word, "", END, "", "no final newline"]
        return mark + newline.join(rows).encode(encoding)

    assert put(saved("old"), "new") == saved("new")


def test_a_new_block_follows_the_last_byte_and_then_stays():
    once = put(b"mine\r\nmixed\nend", "- a")
    assert once == f"mine\r\nmixed\nend\r\n\r\n{BEGIN}\r\n\r\n- a\r\n\r\n{END}\r\n".encode()
    assert put(once, "- a") == once
    assert put(once.rstrip(), "- a") == once.rstrip()


@pytest.mark.parametrize("rows", [[BEGIN], [END], [END, BEGIN], [BEGIN, END, BEGIN, END]])
def test_damaged_markers_are_refused(rows):
    with pytest.raises(MemcuratorError, match=r"AGENTS.md has damaged .* on line 1"):
        put("\n".join(rows).encode(), "- a")


@pytest.mark.parametrize(
    "text",
    [
        f"```\n{BEGIN}\n{END}\n```\n",
        "- ```\n  in a list\n  ```\n",
        "<<<<<<< a\nx\n=======\ny\n>>>>>>> b\n",
    ],
)
def test_examples_are_left_as_they_are(text):
    once = put(text.encode(), "- a")
    assert once.startswith(text.encode())
    assert put(once, "- a") == once


@pytest.mark.parametrize("rest", ["", f"{BEGIN}\n{END}\n"])
@pytest.mark.parametrize("opening", ["```sh", "<!-- a -->\n<!-- old"])
def test_no_block_is_written_inside_an_unclosed_fence_or_comment(opening, rest):
    with pytest.raises(MemcuratorError, match="never closed"):
        put(f"{opening}\nmake\n{rest}".encode(), "- a")


def test_a_conflict_goes_only_if_it_is_all_within_the_block():
    def conflict(mine):
        return (
            f"<<<<<<< a\n{mine}{BEGIN}\n- a\n{END}\n=======\n{BEGIN}\n{END}\n>>>>>>> b\n".encode()
        )

    assert put(conflict(""), "- c") == put(b"", "- c")
    with pytest.raises(MemcuratorError, match="reaches outside"):
        put(conflict("my own line\n"), "- c")
