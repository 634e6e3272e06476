"""What the text formats share: cutting lines into turns at their headings."""

import re
from collections.abc import Iterable, Iterator


def sections(
    lines: Iterable[str], heading: re.Pattern[str]
) -> Iterator[tuple[re.Match[str] | None, list[str]]]:
    """Each heading with the lines under it, starting with None and those above the first."""
    current, body = None, list[str]()
    for line in lines:
        if found := heading.match(line):
            yield current, body
            current, body = found, []
        else:
            body.append(line)
    yield current, body


def without_rule(lines: list[str]) -> str:
    """A turn's text, less the horizontal rule that parts it from the next."""
    return "\n".join(map(str.rstrip, lines)).strip().removesuffix("---").strip()
