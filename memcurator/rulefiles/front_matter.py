"""The little YAML that agents' files hold. It is often invalid, so it is read leniently."""

import re

# Patterns are compiled when first used, which most hooks never do.
_FRONT_MATTER = r"\A\s*---[ \t]*\n((?:.*\n){0,200}?)(?:---|\.\.\.)[ \t]*(?:\n|\Z)"
_FIELD = r"\s*([A-Za-z_][\w-]*)\s*:(?:\s+(.*)|$)"
_ITEM = r"\s*-\s+(.*)"
_QUOTED = r'"(?:[^"\\]|\\.)*"|\'[^\']*\''
_LISTED = rf"\s*({_QUOTED}|(?:\{{[^}}]*\}}|[^,])+)"

Fields = dict[str, list[str]]


def split(text: str) -> tuple[Fields, str]:
    """The front matter, and the text with blank lines in its place."""
    found = re.match(_FRONT_MATTER, text) if text.lstrip().startswith("---") else None
    rows = [row for row in found[1].split("\n") if row.strip()[:1] not in "#"] if found else []
    if not found or (rows and not re.fullmatch(_FIELD, rows[0])):
        return {}, text
    return fields(found[1]), "\n" * found[0].count("\n") + text[found.end() :]


def fields(text: str) -> Fields:
    """Each key's values, nested keys included. A plain value is a list of one."""
    found: Fields = {}
    values: list[str] = []
    for row in text.split("\n"):
        if item := re.fullmatch(_ITEM, row):
            values.append(_unquoted(item[1]))
        elif field := re.fullmatch(_FIELD, row):
            values = found.setdefault(field[1], [])
            value = (field[2] or "").strip()
            if listed := re.fullmatch(r"\[(.*)\](?:\s+#.*)?", value):
                values += commas(listed[1])
            elif value and not value.startswith(("#", ">", "|")):
                values.append(_unquoted(value))
    return found


def commas(value: str) -> list[str]:
    """`a, *.{ts,js}` as two values."""
    return [_unquoted(part) for part in re.findall(_LISTED, value) if part.strip()]


def _unquoted(value: str) -> str:
    value = value.strip()
    if quoted := re.fullmatch(rf"({_QUOTED})(?:\s+#.*)?", value):
        inner = quoted[1][1:-1]
        return re.sub(r'\\([\\"])', r"\1", inner) if value[0] == '"' else inner
    return value.partition(" #")[0].rstrip()
