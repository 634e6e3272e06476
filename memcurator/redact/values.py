"""Whether the value beside a word such as "password" could be the secret itself."""

from memcurator.redact.detector import compiled

# Unquoted, a value ends at the next field of a query or connection string.
BARE = r"(?:(?![\"'`\\]|[&;,][\w ]{1,30}=|</)[!-~À-ӿ])"
BARE_END = r"(?<![.,;:)}?])"
BARE_LIMIT = 200
# A quote that is followed by a bracket or a comma closes a string; French pads its quotes.
VALUE = (
    r"(?:(?:(?-i:[bNE])(?=[\"']))?\\?(?P<quote>[\"'`])(?: (?=[^\s\"]{4,200} \"))?(?![\s,;)\]])"
    r"|(?![\"'`]))(?P<secret>(?(quote)(?:(?! ?\\?(?P=quote)).){1,8192}+"
    rf"|{BARE}{{1,{BARE_LIMIT}}}{BARE_END}))"
)
UUID = r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"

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
    r"|\]\(|^[A-Za-z_]+=[a-z]*\d{0,4}$"
)
_NAME_OF_A_SECRET = (
    r"(?=.*?(?i:pass|pw|secret|token|key|cred))"
    r"[&*_]?(?:(?:[a-z]+\d{0,2}_)+[a-z]+|(?:[A-Z]*+[a-z]*+\d*+){0,3}(?:[A-Z][a-z]{2,}+)+)"
    r"|(?i:pass(?:word|wd|phrase)?|pwd?|secret|token|key)"
)
_STANDARD = (
    r"(?:sha|md|aes|rsa|utf|base|argon|pbkdf|oauth|[hrep]s|ed|x|v|u?int|u|pkcs#?|rfc|iso|ipv|tls"
    r"|http|chacha|poly|blake|secp|ntlmv|wpa|fido|crc|ec|s|p)-?\d+(?:id|url|[a-z]\d?)?|[2m]fa|\w1\dn"
)
# A type, an algorithm, a size or a version.
_TERM = (
    r"(?i)true|false|none|null|nil|undefined|str|string|text|bytes|any|yes|no|required|optional"
    rf"|(?:[a-z]{{1,20}}[/_+-]){{0,4}}(?:{_STANDARD})(?:[/_+-](?:[a-z]{{1,20}}\d{{0,4}}|\d{{1,4}})){{0,4}}"
    r"|\d{1,4}(?:[+-]\d{0,3})?(?:(?:-[a-z]+)+|chars?|bits?|bytes?|min|ms|px|[smhdx%])?(?<!\d{4})"
    r"|v?\d+(?:[.-]\d+)+"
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
    if compiled(r"[\w.-]+").fullmatch(value) and is_generated(value):
        return False
    return bool(compiled(_CODE).search(value) or compiled(_NAME_OF_A_SECRET).fullmatch(value))


def is_given(value: str) -> bool:
    """Whether it is a value at all, which is enough where only a secret can stand."""
    return not is_blank(value) and not compiled(_TERM).fullmatch(value[:200])


def looks_like_password(value: str) -> bool:
    """One word with a digit or a sign in it, or with letters in no order."""
    if len(value) < 4 or " " in value or not is_given(value) or is_code(value):
        return False
    has_sign = compiled(r"\d|.[!@#$%^&*+].|[@#$%^&+]$|\w{6}!$").search(value.strip("*"))
    return bool(has_sign) or looks_random(value)


def looks_like_key(value: str) -> bool:
    if len(value) < 8 or " " in value or not is_given(value) or is_code(value):
        return False
    is_name = compiled(r"[a-z][a-z\d]{0,7}(?:_[a-z]{3,12})+").fullmatch(value)
    return not is_name and looks_random(value)


def is_odd_word(value: str) -> bool:
    """A long word or a chain of words that, unlike "hashed", does not describe a password."""
    is_long = compiled(r"[a-z]{7,40}|[a-z]+(?:-[a-z]+){3,8}").fullmatch(value)
    return bool(is_long) and not (compiled(_DESCRIPTION).fullmatch(value) or is_code(value))


def looks_random(value: str) -> bool:
    """Whether it has a run of characters that no word would."""
    return any(map(_is_noise, compiled("[A-Za-z0-9]{6,}").findall(value)))


def is_generated(value: str) -> bool:
    """Whether it has a long run in which cases, digits or consonants follow as in no name."""
    return any(map(_is_jumbled, compiled("[A-Za-z0-9]{16,}").findall(value)))


def _is_jumbled(run: str) -> bool:
    pieces = compiled(r"[A-Z]?[a-z]+|[A-Z]+|\d+").findall(run)
    unspeakable = r"[b-df-hj-np-tv-xz]{6}|[B-DF-HJ-NP-TV-XZ]{6}|^\d*[a-f]+\d[a-f\d]+$"
    return len(pieces) > len(run) / 3.5 or bool(compiled(unspeakable).search(run))


def _is_noise(run: str) -> bool:
    if run.isdigit():
        return len(run) >= 16
    if not run.isalpha():
        return True
    if run.islower() or run.isupper():
        return len(run) >= 24
    return len(run) >= 10 and sum(map(str.isupper, run)) > 0.3 * len(run)  # too many for camelCase
