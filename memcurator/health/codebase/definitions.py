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
_MAKEFILES = ("makefile", "gnumakefile", ".mk")
_JUSTFILES = ("justfile", ".just")
_TARGETS = re.compile(r"^(?:alias +(\S+) *:=|@?([\w%][^:=#\n]*):(?!:?=))", re.MULTILINE)


def defined_by(line: str) -> str:
    """The name that a line of code defines, in the common languages; empty if it defines none."""
    found = _DEFINITION.match(line[:_LONGEST_LINE])
    return found[found.lastindex or 0] if found else ""


def is_foreign(path: str) -> bool:
    """Whether a file is a copy of someone else's package."""
    return any(part in FOREIGN_FOLDERS for part in path.split("/"))


def is_manifest(path: str) -> bool:
    name = path.rpartition("/")[2].lower()
    is_named_so = name == "package.json" or name.endswith(_MAKEFILES + _JUSTFILES)
    return is_named_so and not is_foreign(path)


def scripts_in(path: str, content: bytes, *, or_packages: bool = False) -> set[str]:
    """Each with what runs it: `npm build`, `make test`. A package may be run like a script."""
    text = content.decode("utf-8-sig", errors="replace")
    if not path.lower().endswith(".json"):
        tool = "make" if path.lower().endswith(_MAKEFILES) else "just"
        named = (" ".join(found).split() for found in _TARGETS.findall(text))
        return {
            f"{tool} {name}" for names in named for name in (names if tool == "make" else names[:1])
        }
    tables = ("scripts", "dependencies", "devDependencies") if or_packages else ("scripts",)
    try:
        manifest = json.loads(text)
        return {f"npm {name}" for table in tables for name in manifest.get(table) or ()}
    except (ValueError, AttributeError, TypeError, RecursionError):
        return {"npm %"} if or_packages else set()  # in the middle of an edit, it may hold any
