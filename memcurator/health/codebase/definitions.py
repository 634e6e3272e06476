"""The names that a file defines: symbols in code, scripts and targets in a manifest."""

import json
import re

# A document can go on naming a symbol after the code has dropped it; our own exports do.
DOCUMENTS = (".md", ".mdx", ".mdc", ".markdown", ".rst", ".adoc", "rules")
PROSE = (*DOCUMENTS, ".txt", ".jsonl")
FOREIGN_FOLDERS = ("node_modules", "vendor", "third_party", "site-packages", "__pycache__")
MAX_FILE_BYTES = 512_000

_DEFINITION = re.compile(
    r"[ \t]*+(?:(?:export|default|declare|pub(?:\(\w+\))?|public|private|protected|internal|static"
    r"|abstract|final|sealed|partial|override|virtual|async|unsafe|data|open|inline) )*+"
    r"(?:(?:def(?: self\.)?|defp|class|function\*?|func(?: \([^)]*\))?|fn|fun|type|struct|enum"
    r"|interface|trait|module|record|object|#define) ?(?<=[ .])(\w+)"
    r"|(?:(?<![ \t])|(?<=export )|(?<=pub ))(?:(?:const|let|var|val) )?"
    r"(\w+)(?::[^=]+)? ?=(?!=| ?require)"
    r"|(?!(?:if|for|while|switch|return|else|catch|new|await|go|defer)\b)"
    r"(?:[\w<>\[\],*&:?]+ ){0,3}\*?(\w+)\([^()]*\)(?:: [^={]+| throws [\w, ]+| const)? ?\{"
    r"|(?:(?<=public )|(?<=private )|(?<=static )|(?<=async ))[\w<>\[\],?]+ (\w+)\()",
    re.ASCII,
)
_LONGEST_LINE = 300
_MAKEFILES = ("makefile", "gnumakefile", ".mk", ".mak", ".make")
_JUSTFILES = ("justfile", ".just")
_TARGETS = re.compile(r"^(?:alias +(\S+) *:=|@?([\w%][^:=#\n]*):(?!:?=))", re.MULTILINE)
_COMPUTED_TARGET = re.compile(r"^(?!\s)(?=[^#:=\n]*\$)[^#:=\n]*+:(?!:?=)", re.MULTILINE)
_VALUE = re.compile(r"^\w[^=\n]*=((?:.*\\\r?\n)*.*)", re.MULTILINE)


def defined_by(line: str) -> str:
    """The name that a line of code defines, in the common languages; empty if it defines none."""
    found = _DEFINITION.match(line[:_LONGEST_LINE])
    return found[found.lastindex or 0] if found else ""


def is_foreign(path: str) -> bool:
    """Whether a file is a copy of someone else's package."""
    return any(part in FOREIGN_FOLDERS for part in path.split("/"))


def is_manifest(path: str) -> bool:
    name = path.rpartition("/")[2].lower()
    is_named_so = name == "package.json" or name.endswith(_JUSTFILES) or _is_makefile(path)
    return is_named_so and not is_foreign(path)


def scripts_in(path: str, content: bytes) -> set[str]:
    """Those that it surely defines, each with what runs it: `npm build`, `make test`."""
    text = content.decode("utf-8-sig", errors="replace")
    if path.lower().endswith(".json"):
        # Without its script, `yarn tsc` goes on running the program of that name.
        scripts = (_table(text, "scripts") or {}).items()
        return {f"npm {name}" for name, runs in scripts if str(runs).split()[:1] != [name]}
    named = [" ".join(found).split() for found in _TARGETS.findall(text)]
    if _is_makefile(path):
        return {f"make {name}" for names in named for name in names}
    return {f"just {names[0]}" for names in named}


def runnable_in(path: str, content: bytes) -> set[str]:
    """Those that may work. A `%` stands for any text."""
    text = content.decode("utf-8-sig", errors="replace")
    if path.lower().endswith(".json"):
        tables = [_table(text, it) for it in ("scripts", "dependencies", "devDependencies")]
        # In the middle of an edit, it may hold any.
        return {f"npm {name}" for table in tables for name in (["%"] if table is None else table)}
    is_computed = _is_makefile(path) and _COMPUTED_TARGET.search(text)
    values = " ".join(_VALUE.findall(text)).split() if is_computed else ()
    return scripts_in(path, content) | {f"make {value}" for value in values if "%" not in value}


def _is_makefile(path: str) -> bool:
    name = path.rpartition("/")[2].lower()
    return name.endswith(_MAKEFILES) or (name.startswith("makefile.") and not name.endswith(PROSE))


def _table(manifest: str, name: str) -> dict[str, object] | None:
    try:
        return dict(json.loads(manifest).get(name) or {})
    except (ValueError, AttributeError, TypeError, RecursionError):
        return None
