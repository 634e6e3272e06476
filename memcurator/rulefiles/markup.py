"""The markup within a line of a rule file: taken out of its words, or kept true when it moves."""

import os
import re
from collections.abc import Mapping
from pathlib import Path

from memcurator.text import clean, one_line

HTML = (
    "a|b|blockquote|br|center|details|div|em|h[1-6]|hr|i|img|kbd|li|ol|p|picture|pre|source|span"
    "|strong|sub|summary|sup|table|tbody|td|th|thead|tr|u|ul"
)

_CODE = r"(?P<code>(?<!`)(?P<ticks>`+)(?!`).{1,1000}?(?<!`)(?P=ticks)(?!`))"
_LINK = (  # not the `handlers[name](event)` of code
    r"(?:(?P<image>!)|(?<![A-Za-z0-9_])(?<!\w[\])]))\[(?P<label>[^\[\]]{0,300})\]"
    r"(?:\(<?(?P<address>[^()\s<>]+)[^()]{0,200}\)|\[(?P<reference>[^\[\]]{0,100})\])"
)
# A rule may be about HTML, so a tag goes only where it plainly is formatting.
_MARKUP = re.compile(
    rf"""(?=[`<\[!{{*_]) (?:  # which spares trying each of these at every letter
    {_CODE} | <!--(?:(?!-->).){{0,2000}}+-->(?!\ [a-z])
    | \[!\[[^\[\]]*\]\([^()]*\)\]\([^()]*\) | {_LINK}
    | (?:<a|<span|^<div)\ (?:id|name)=[^<>]*>(?:\s*</\w+>|(?<=/>)) | \{{\#[\w-]+\}}$
    | (?<![a-z,:]\ )<img\ [^<>]*>
    | (?P<gap> (?<=\S)<br\ ?/?> | <br\ ?/?>$ )
    | <(?=\w+>|a\ (?:id|name)=) (?P<tag>a|b|strong|em|i|u|kbd|sub|sup) (?:\ [^<>]*)?>
      (?P<inner>\S(?:.{{0,400}}?\S)??) </(?P=tag)>
    | \*\*\*(?=\w) (?P<loud>[^*]{{1,400}}) \*\*\*
    # Not the stars of src/**/*.py, or of 2**10.
    | (?<![A-Za-z0-9)])\*\*(?=[^\s/.*]) (?P<bold>.{{1,400}}?) (?<=[^\s/*])\*\*
    | (?<![\w`])__(?=[^\W_]) (?P<underlined>[^_`\ ]+\ [^_`]{{1,400}}) __
    | (?<![\w*/])\* (?P<italic>\w[^*`]{{0,400}}?[\w:]) \*(?![\w*])
    | ^__?(?P<word>[A-Z][^_]{{1,60}})__?(?=:?$) )""",
    re.VERBOSE,
)
_LINKS = re.compile(rf"{_CODE}|\[(?P<note>\^[^\]\s]+)\](?!:)|{_LINK}")
_HTML_TAG = re.compile(rf"{_CODE}|</?(?:{HTML})(?:[\s/][^<>]*)?>")
_CJK = "\u3000-\u9fff\uff00-\uffef"
_LINE_END = re.compile(rf"(?<=[{_CJK}])\n(?=[{_CJK}])|(?:\\|<br ?/?>)(?=\n)")
_ODD_SPACE = re.compile("[\xa0\u1680\u2000-\u200a\u202f\u205f\u3000]")
_ODD_BULLET = re.compile(r"^(?:(\s*)[•◦▪‣●·]|[–—])(?=\s)")  # an indented dash continues a line
_NOT_RELATIVE = re.compile(r"[a-z][\w+.-]*:|[/#~]", re.IGNORECASE)


def readable(row: str) -> str:
    """With the spaces and the bullet that Markdown knows."""
    return _ODD_BULLET.sub(r"\1-", _ODD_SPACE.sub(" ", clean(row).replace("\n", " ")))


def plain(markdown: str) -> str:
    """One line without emphasis, images, anchors or comments. A tag that it mentions stays."""
    return one_line(_MARKUP.sub(_shown, one_line(_LINE_END.sub("", markdown))))


def without_html(text: str) -> str:
    return _HTML_TAG.sub(lambda found: found["code"] or " ", text)


def relinked(markdown: str, old: Path, new: Path, references: Mapping[str, str]) -> str:
    """The same links and footnotes, read from the folder `new` and apart from their file."""

    def relink(found: re.Match[str]) -> str:
        if found["note"] and (note := references.get(found["note"].upper())):
            return f" ({relinked(note.rstrip('.'), old, new, {})})"
        name = (found["reference"] or found["label"] or "").upper()
        address = found["address"] or references.get(name, "")
        if not address:
            return found[0]
        if old != new and not _NOT_RELATIVE.match(address):
            slash = "/" * address.endswith("/")
            address = Path(os.path.relpath(old / address, new)).as_posix() + slash
        if found["address"]:
            start, end = (at - found.start() for at in found.span("address"))
            return found[0][:start] + address + found[0][end:]
        return f"{found['image'] or ''}[{found['label']}]({address})"

    return _LINKS.sub(relink, markdown) if "]" in markdown else markdown


def _shown(found: re.Match[str]) -> str:
    if found["code"] or found["reference"] is not None:
        return found[0]
    if found["address"] and not found["image"]:
        return _link(plain(found["label"]), found["address"].removeprefix("mdc:"))
    parts = found.group("inner", "loud", "bold", "underlined", "italic", "word")
    inner = next(filter(None, parts), "")
    return " " if found["gap"] else _MARKUP.sub(_shown, inner)


def _link(label: str, address: str) -> str:
    if address.startswith("#"):
        return label
    if address.strip("/").endswith(label.strip("`/")):
        return address if "://" in address else f"`{address}`"
    return f"{label} ({address})"


def cells(row: str) -> list[str]:
    found = re.findall(r"((?:`[^`]*`|\\\||[^|])*)\|", row.strip().strip("|") + "|")
    return [cell.strip().replace("\\|", "|") for cell in found]
