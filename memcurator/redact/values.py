"""Whether the value beside a word such as "password" could be the secret itself."""

from memcurator.redact.rule import compiled

_BLANK = (
    r"^\$(?:[A-Z_][A-Z0-9_]*|[a-z][A-Za-z_]*|\d)(?![\w$!])|^\$(?:[{(]|env:)|^%(?:\w+%|[sv]$|\()"
    r"|^#?\{|^<[\w -]+(?:>|$)|^\[(?i:redacted|hidden|[a-z_ -]+\])|^\W*$|\.\.\.|…|\*\*\*"
    r"|^[A-Z]+(?:_[A-Z0-9]+)+$|^\w+://|^(?:~|\.\.?|/[a-z]+)/|^/[a-z_.-]+$"
    r"|(?i:^(?:\w+[_-])?x{3,}$|(?:^|[_-])your[_ -]|[_-]here$|placeholder|^redacted$)"
)
_CODE = (
    r"^[&*!@]?[A-Za-z_]\w*(?:(?:\??\.|::|->)[A-Za-z_]\w*)*[(\[<]"
    r"|^[&*]?[A-Za-z_]\w{0,30}(?:(?:\??\.|::|->)[A-Za-z_]++(?:\d+[A-Za-z_]+)?)+!?$"
    r"|^[=>(\[]|^--?[a-z-]+$|^[\w./-]+\.[a-z]{1,4}(?::\d+(?:-\d+)?)?$|^#\d+$|^![A-Z][a-z]+$"
)
_NAME_OF_A_SECRET = (
    r"(?=.*?(?i:pass|pw|secret|token|key|cred))"
    r"[&*_]?(?:(?:[a-z]+\d{0,2}_)+[a-z]+|(?:[A-Z]*+[a-z]*+\d*+){0,3}(?:[A-Z][a-z]{2,}+)+)"
    r"|(?i:pass(?:word|wd|phrase)?|pwd?|secret|token|key)"
)
_TERM = (
    r"(?i)true|false|none|null|nil|undefined|str|string|text|bytes|any|yes|no|required|optional"
    r"|(?:sha|md|aes|rsa|utf|base|argon|pbkdf|oauth|[hre]s|ed|v|u?int|u)-?\d+(?:id)?(?:-[a-z]+\d*)*"
    r"|\d{1,4}(?:-[a-z]+|chars?|bits?|bytes?|min|[smhd]|\+)|\d{1,3}|v?\d+(?:[.-]\d+)+"
)
_DESCRIPTION = (
    r".*(?:ed|ing|ly|al|ble|ive|[ae]nt|[oa]ry|ous|en|less|ic|text|where|ion|secure|correct|valid)"
    r"|.*[^s]s|unknown|default|private|separate|complex|obsolete|boolean|varchar|password"
)


def is_blank(value: str) -> bool:
    """A variable, a template's gap, a path, or something already hidden."""
    return bool(compiled(_BLANK).search(value))


def is_code(value: str) -> bool:
    """An expression, a file's name, or an identifier such as `session_token`."""
    value = value[:200]
    return bool(compiled(_CODE).search(value) or compiled(_NAME_OF_A_SECRET).fullmatch(value))


def is_term(value: str) -> bool:
    """A type, an algorithm, a size or a version."""
    return bool(compiled(_TERM).fullmatch(value))


def is_odd_word(value: str) -> bool:
    """A long word or a chain of words that, unlike "hashed", does not describe a password."""
    is_long = compiled(r"[a-z]{7,40}|[a-z]+(?:-[a-z]+){3,8}").fullmatch(value)
    return bool(is_long) and not compiled(_DESCRIPTION).fullmatch(value)


def looks_random(value: str) -> bool:
    """Whether it has a run of characters that no word would."""
    return any(map(_is_noise, compiled("[A-Za-z0-9]{6,}").findall(value)))


def _is_noise(run: str) -> bool:
    if run.isdigit():
        return len(run) >= 16
    if not run.isalpha():
        return True
    if run.islower() or run.isupper():
        return len(run) >= 24
    return len(run) >= 10 and sum(map(str.isupper, run)) > 0.3 * len(run)  # too many for camelCase
