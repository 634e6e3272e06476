"""Cut text into sentences, without stopping inside code, a path or an abbreviation."""

import re
from collections.abc import Iterator

# What is passed over comes first, so that a full stop inside it ends nothing.
_STOP = re.compile(
    r"""
    (?=[`.!?。！？؟।\n])
    (?: ``[^\n]{1,400}?`` | `[^`\n]{1,400}`
      | \.{2,} (?![ ]+[A-Z])
      | (?: (?<=\b(?i:e\.g|i\.e|z\.b|d\.h)) | (?<=\b(?:vs|cf|Mr|Ms|Dr)) | (?<=\b(?:Mrs|esp))
          | (?<=\b(?:incl|resp)) | (?<=\bapprox) ) \.
      | (?<=\betc) \. (?![ ]+[A-Z])
      | (?<=[ ]) \.                                    # a folder, as in: git add . first
      | (?P<end> [.!?]+ [*_"'”’)\]]{0,3} (?=\s) | [。！？؟।]+ [*」』）”]{0,3} | \n )
    )""",
    re.VERBOSE,
)
_LIST_NUMBER = re.compile(r"[#>*\s]*\d{1,3}\.")


def sentences(text: str) -> list[str]:
    """Each sentence as written. A line break ends one too, so join wrapped lines first."""
    return [text[start:end] for start, end in sentence_spans(text)]


def sentence_spans(text: str) -> Iterator[tuple[int, int]]:
    """Where each sentence starts and ends, less the space around it."""
    start = 0
    stops = (found.end() for found in _STOP.finditer(text) if found["end"])
    for end in (*stops, len(text)):
        piece = text[start:end]
        if end < len(text) and _LIST_NUMBER.fullmatch(piece):
            continue
        if piece.strip():
            yield end - len(piece.lstrip()), start + len(piece.rstrip())
        start = end
