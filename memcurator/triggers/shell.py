"""Split a shell call into its simple commands, without running or expanding anything."""

import re
from itertools import dropwhile

_TOKEN = (
    r"""(?s)[^\s\\'"`$<>&|;()#]+|\\.|\$'(?:\\.|[^'\\])*'?|'[^']*'?|`[^`]*`?|\$\(|[<>]&|&>|<<<"""
    r"""|<<-?[ \t]*[\\'"]?(\w[\w.-]*)['"]?|."""
)
_IN_QUOTES = r'(?s)\\.|"|\$\('
_KEYWORDS = ("if", "then", "elif", "else", "fi", "while", "until", "do", "done", "time", *"!{}")
_WRAPPERS = ("timeout", "env", "sudo", "nice", "nohup", "exec")
_MAX_DEPTH = 20

OPENS, CLOSES = ["("], [")"]


def simple_commands(line: str) -> list[list[str]]:
    """Each command's words as they were typed, from its program on."""
    return [words for words in with_subshells(line) if words not in (OPENS, CLOSES)]


def with_subshells(line: str) -> list[list[str]]:
    """The same, with OPENS and CLOSES around those whose `cd` does not last."""
    found: list[list[str]] = []
    _scan(line.replace("\r\n", "\n"), 0, found, 0)
    return [command for words in found if (command := list(dropwhile(_is_prefix, words)))]


def unwrapped(words: list[str]) -> list[str]:
    """Without a `timeout 60` before the program, or git's own options before its subcommand."""
    while words[0] in _WRAPPERS and (rest := list(dropwhile(_is_setting, words[1:]))):
        words = rest
    at = 1
    while words[0] == "git" and at < len(words) and words[at].startswith("-"):
        at += 2 if words[at] in ("-C", "-c") else 1
    return [words[0], *words[at:]]


def unquoted(word: str) -> str:
    return word.replace("\\ ", " ").replace('"', "").replace("'", "")


def written_by(words: list[str]) -> list[str]:
    """The files that a command plainly writes: by redirection, `tee` or `sed -i`."""
    compared = words.index("]]") if words[0] == "[[" and "]]" in words else 0
    written, operands, rest = [], [], iter(words[compared + 1 :])
    for word in rest:
        bare = word.lstrip("012&")
        if not bare.startswith((">", "<")):
            operands += [] if word.startswith("-") else [word]
        else:
            target = bare.lstrip("<>") or next(rest, "")
            written += [target] if bare[0] == ">" and not target.startswith("&") else []
    if words[0] == "sed" and any(re.match(r"-[nrsuzE]*i|--in-place", word) for word in words):
        written += [word for word in operands if unquoted(word)][max(words.count("-e"), 1) :]
    return [*written, *operands] if words[0] == "tee" else written


def _is_prefix(word: str) -> bool:
    return word in _KEYWORDS or ("=" in word and word.partition("=")[0].isidentifier())


def _is_setting(word: str) -> bool:
    return word[0] in "-0123456789" or _is_prefix(word)


def _is_in_test(words: list[str]) -> bool:
    """Between [[ and ]], && and > only compare."""
    return next(dropwhile(_is_prefix, filter(None, words)), "") == "[[" and "]]" not in words


def _scan(line: str, at: int, found: list[list[str]], depth: int) -> int:
    """Add the commands up to the closing bracket to `found`, and return where that is."""
    words, tokens = [""], re.compile(_TOKEN)
    documents: list[str] = []  # the delimiters of those that begin on the next line
    while match := tokens.match(line, at):
        token, start, at = match[0], at, match.end()
        if token == ")" and depth:
            break
        if token == "#" and not words[-1]:
            at = _line_end(line, at)
        elif token in ("\n", ";", ")") or (token in ("&", "|") and not _is_in_test(words)):
            found.append(list(filter(None, words)))
            words = [""]
            while token == "\n" and documents:
                at = _past_document(line, at, documents.pop(0))
        elif token.isspace() or token == "\\\n":
            words.append("")
        else:
            documents += filter(None, [match[1]])
            if token in (">", ">&", "&>") and words[-1].strip("0123456789&<>"):
                words.append("")
            if token == '"':
                at = _past_quotes(line, at, depth)
            elif token in ("(", "$(") and depth < _MAX_DEPTH:
                is_array = token == "(" and words[-1].endswith("=")
                is_sum = line.startswith("(", at)
                inner: list[list[str]] = []
                at = _scan(line, at, inner, depth + 1)
                found += [] if is_array or is_sum else [OPENS, *inner, CLOSES]
            words[-1] += line[start:at] if token != "(" or words[-1] else ""
    found.append(list(filter(None, words)))
    return at


def _past_quotes(line: str, at: int, depth: int) -> int:
    while match := re.compile(_IN_QUOTES).search(line, at):
        at = match.end()
        if match[0] == '"':
            return at
        if match[0] == "$(" and depth < _MAX_DEPTH:  # it may hold quotes of its own
            at = _scan(line, at, [], depth + 1)
    return len(line)


def _past_document(line: str, at: int, delimiter: str) -> int:
    while at < len(line):
        start, at = at, _line_end(line, at) + 1
        if line[start:at].strip() == delimiter:
            break
    return min(at, len(line))


def _line_end(line: str, at: int) -> int:
    return end if (end := line.find("\n", at)) >= 0 else len(line)
