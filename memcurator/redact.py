"""Replace secrets and personal data with placeholders, and leave engineering prose alone.

Every stored or sent text passes through here. A rule is compiled and run only when the text holds
one of its hints, and each pattern starts at a boundary or is bounded, so time stays linear.
"""

import re
from collections.abc import Callable
from functools import cache

from memcurator.text import clean

Found = re.Match[str]

_HOME = "home folder"
_PLACEHOLDER = r"\[redacted [a-z ]+\]"
_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[23][0-9A-F]))"  # also after \n or %3D

_PRIVATE_KEY = (
    r"-----BEGIN[A-Z0-9 ]{0,30} PRIVATE KEY(?: BLOCK)?-----"
    r"(?:(?:(?!-----)[\s\S]){16,20000}+-----END[A-Z0-9 ]{1,50}-----"
    r"|(?:(?:[\s\"'>]|\\[nr])++(?:[A-Za-z0-9+/=]{16,}+|[A-Z][\w-]++: \S++))++)"  # cut short
)
# A provider's prefixes, and what follows them.
_KEY_SHAPES = {
    "AIza": r"[\w-]{30,}",
    "AQ. ya29. GOCSPX- 1//0": r"[\w-]{20,}(?:\.[\w-]{8,})*",
    "AKIA ASIA ABIA ACCA": r"[A-Z0-9]{16}\b",
    "sk- xai- pplx- csk- nvapi- tvly- lsv2_ pcsk_ sk_": r"(?=[\w-]{0,60}[A-Za-z0-9]{16})[\w-]{20,}",
    "sk-ant- sk-proj- sk-svcacct- github_pat_ glpat- glrt- gldt- glptt-": r"[\w-]{20,}",
    "sk_live_ sk_test_ rk_live_ rk_test_ whsec_": r"[A-Za-z0-9+/]{16,}=*",
    "ghp_ gho_ ghu_ ghs_ ghr_ npm_ hf_ gsk_ r8_ dapi lin_api_ ntn_ sbp_": r"[A-Za-z0-9]{28,}",
    "shpat_ shpss_ shpca_ dop_v1_ doo_v1_ rubygems_ napi_ pul- dp.pt. dp.st.": r"[A-Za-z0-9]{30,}",
    "xoxa- xoxb- xoxc- xoxe- xoxp- xoxr- xoxs- xapp-": r"\d[A-Za-z0-9-]{9,}",
    "pypi-Ag hvs. hvb. dckr_pat_ sntrys_ sntryu_ glsa_ glc_ figd_ ATATT PMAK-": r"[\w+/=-]{24,}",
    "sb_secret_ sq0atp- sq0csp- tskey- pscale_pw_ pscale_tkn_ AGE-SECRET-KEY-": r"[\w-]{22,}",
    "SG.": r"[\w-]{16,}\.[\w-]{16,}",
}

_PASSWORD = (
    r"pass(?:word|wd|phrase|code|wort)|(?<=[_.-])(?:pass|pwd?)|(?<=;)pwd"
    r"|mot de passe|contraseña|パスワード|密码|密碼"
)
_KEY = (
    r"secret|token|credentials?|(?<=_)auth|(?-i:(?<=[A-Z]_)(?:KEY|PAT))|(?:api|access|secret"
    r"|private|signing|encryption|master|licen[sc]e|account|auth|subscription)[ _-]?key(?:_base)?"
)
_VALUE = (
    r"(?:\\?(?P<quote>[\"'`])|(?![\"'`]))"
    r"(?P<secret>(?(quote)(?:(?!\\?(?P=quote)).){1,4096}+|(?:(?![\"'`,;\\]|&\w+=)[!-~])+(?<![.):?])))"
)
_ASSIGNED = r"(?:\\?[\"'`\]*]){0,2}(?:: ?(?:str|string)(?= ?=))?(?P<sign>[ \t]{0,20}(?::=|=>|[:=：])[ \t*]{0,20})"
_SAID = (
    r"(?P<sign>(?: (?:for|of|to|on)(?: [\w.-]{1,40}){1,4}?)?"
    r" (?:is|was|ist|est|es|to)(?: now| still| just| set to)?:? | ?[は是为] ?| )"
)
_STANDS_IN = (
    r"^(?:[$%]\{?[A-Z_a-z]\w*\}?%?$|\$[{(]|[-{<\[(/~=]|\.\.?/|\w+://|[A-Z]+(?:_[A-Z0-9]+)+$)"
    r"|^[A-Za-z_]\w*(?:(?:\??\.|::|->)[A-Za-z_]\w*)*[(\[<]|^[A-Za-z_]+(?:\??\.[A-Za-z_]\w*)+!?$"
    r"|^\W*$|\.\.\.|…|\*\*\*|(?i:xxx|redacted|^your|[_-]here$|placeholder)"
)
_ORDINARY = (
    r"(?i)(?:true|false|none|null|nil|undefined|str|string|text|bytes|any|yes|no|required|optional"
    r"|(?:[a-z]+[_-]?)?(?:pass(?:word|wd|phrase)?|pwd?|secret|token|key)(?:[_-][a-z]+)*"
    r"|(?:sha|md|aes|rsa|utf|base|argon|pbkdf|oauth|[hre]s|ed|v)-?\d+[a-z]{0,2}(?:-[a-z]+)*"
    r"|\d{1,4}-?[a-z]{1,10}|\d{1,3}\+?|v?\d+(?:[.-]\d+)+)"
)
_SERVICE_ACCOUNTS = (
    "runner|node|ubuntu|vscode|app|appuser|linuxbrew|git|jovyan|Shared|Public|Default"
)


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.ASCII)


def _is_literal(found: Found) -> bool:
    """Whether a value is the thing itself, and not a variable, a call, a type or a blank."""
    value = found["secret"]
    return not (_compiled(_STANDS_IN).search(value) or _compiled(_ORDINARY).fullmatch(value))


def _looks_random(value: str) -> bool:
    """Whether it has a run of characters that no word or identifier would."""
    return any(
        (not run.isalpha() and not run.isdigit())
        or len(_compiled("[a-z][A-Z]").findall(run)) * 6 > len(run) >= 16
        for run in _compiled("[A-Za-z0-9]{6,}").findall(value)
    )


def _is_password(found: Found) -> bool:
    value, sign = found["secret"], found["sign"]
    if len(value) < 4 or not _is_literal(found):
        return False
    if sign == "=" or (found["quote"] in ('"', "'") and sign != " " and value.count(" ") < 6):
        return True
    return " " not in value and bool(_compiled(r"\d|[!@#$%^&*+].").search(value))


def _is_key(found: Found) -> bool:
    value, sign = found["secret"], found["sign"].strip()
    if len(value) < (8 if sign else 20) or " " in value or not _is_literal(found):
        return False
    name = found.string[found.start() : found.start("sign")]
    return _looks_random(value) or (sign == "=" and name.isupper() and name != "KEY")


def _is_credential(found: Found) -> bool:
    value = found["secret"]
    return _is_literal(found) and (_looks_random(value) or value.endswith("="))


def _is_generated(found: Found) -> bool:
    """Tells a key from a name that happens to share its prefix, and from `ghp_xxxx`."""
    return "xxxxxx" not in found[0].lower() or any(map(str.isdigit, found[0][12:]))


def _is_address(found: Found) -> bool:
    before = found.string[max(found.start() - 60, 0) : found.start()]
    return not _compiled(r"\b(?:ssh|scp|sftp|mosh)(?: -\w(?: \S+)?)* $").search(before)


def _is_phone(found: Found) -> bool:
    digits = _compiled(r"\D").sub("", found["secret"])
    return 9 <= len(digits) <= 15 and not digits.endswith("00000")


def _passes_luhn(found: Found) -> bool:
    digits = [int(digit) for digit in reversed(found[0]) if digit.isdigit()]
    return (sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])) % 10 == 0


class _Rule:
    """Hides the pattern's `secret` group, or all that it matched, where `accepts` agrees."""

    def __init__(
        self, kind: str, hints: str, pattern: str, accepts: Callable[[Found], bool] = bool
    ) -> None:
        self.kind, self.pattern, self.accepts = kind, pattern, accepts
        self.hints = hints.lower().split()

    def apply(self, text: str) -> str:
        return _compiled(self.pattern).sub(self._hide, text)

    def _hide(self, found: Found) -> str:
        if not self.accepts(found):
            return found[0]
        start, end = found.span(found.re.groupindex.get("secret", 0))
        mark = "~" if self.kind == _HOME else f"[redacted {self.kind}]"
        return found.string[found.start() : start] + mark + found.string[end : found.end()]


def _provider_rule(prefixes: str, body: str) -> _Rule:
    choice = "|".join(map(re.escape, prefixes.split()))
    return _Rule("key", prefixes, f"{_START}(?:{choice}){body}", _is_generated)


_PASSWORD_HINTS = "pass pw contraseña パスワード 密码 密碼"
_KEY_HINTS = "secret token credential _auth key _pat"
_DIGITS = "0 1 2 3 4 5 6 7 8 9"
_RULES = (
    _Rule("private key", "-----begin", _PRIVATE_KEY),
    _Rule("token", "eyj", _START + r"(?<![_-])eyJ[\w-]{8,}+\.[\w-]{8,}+(?:\.[\w-]++){0,3}"),
    *(_provider_rule(prefixes, body) for prefixes, body in _KEY_SHAPES.items()),
    _Rule(
        "password",
        "://",
        r"://[^\s:/]{0,100}:(?P<secret>(?!\d+/)[^\s\"'`]{1,200}?)@(?![^\s/]{0,200}@)",
        _is_literal,
    ),
    _Rule(
        "token",
        "bearer basic",
        r"(?i)\b(?:bearer|basic) +(?P<secret>[\w.~+/-]{8,}=*)(?<!\.)",
        _is_credential,
    ),
    _Rule("password", _PASSWORD_HINTS, f"(?i)(?:{_PASSWORD})(?:{_ASSIGNED}){_VALUE}", _is_password),
    _Rule("password", _PASSWORD_HINTS, f"(?i)(?:{_PASSWORD}){_SAID}{_VALUE}", _is_password),
    _Rule("key", _KEY_HINTS, f"(?i)(?:{_KEY}){_ASSIGNED}{_VALUE}", _is_key),
    _Rule("key", _KEY_HINTS, f"(?i)(?:{_KEY}){_SAID}{_VALUE}", _is_key),
    _Rule(
        "email",
        "@",
        r"(?<![\w.+/À-ɏ-])(?!(?:git|hg|no-?reply)@)[\w.+À-ɏ-]{1,64}@(?!v?\d+[.x])(?:[A-Za-z0-9-]{1,63}\.){1,8}(?!(?:service|png|svg|js|ts|json)\b)[A-Za-z]{2,24}\b(?!:[\w~/]|\.\w)",
        _is_address,
    ),
    _Rule(
        "card",
        _DIGITS,
        r"(?<![\w.-])(?:(?:4\d|5[1-5]|2[2-7]|35|6[0245])\d\d([ -]?)\d{4}\1\d{4}\1\d{4}|3[47]\d\d([ -]?)\d{6}\2\d{5})(?![\w-]|\.\d)",
        _passes_luhn,
    ),
    _Rule(
        "phone",
        _DIGITS,
        r"(?<![\w.+/-])(?P<secret>\+[1-9]\d{0,14}(?:[ .-]?\(\d{1,4}\) ?\d{1,8})?(?:[ .-]\d{1,10}){0,5}|(?:1[ -])?\([2-9]\d\d\) ?\d{3}[ .-]\d{4}|(?:1-)?[2-9]\d\d([.-])\d{3}\2\d{4})(?!\w|[.:-]\d)",
        _is_phone,
    ),
    _Rule(
        _HOME,
        "/home/ /users/",
        rf"(?:(?<![\w.~/\]}})>*-])|(?<=file://))(?P<secret>(?:/mnt/[a-z]|/[a-z]|/var|[A-Z]:)?/(?:home|Users)/(?!(?:{_SERVICE_ACCOUNTS})\b)[\wÀ-ɏ][\w.À-ɏ-]*(?<!\.))",
    ),
    _Rule(
        _HOME,
        "\\users\\",
        rf"(?i)\b[A-Z]:\\+Users\\+(?!(?:{_SERVICE_ACCOUNTS})\b)[\w.À-ɏ-]+(?: \w+(?=\\))?",
    ),
)


def redact(text: str) -> str:
    """The text, cleaned of invisible characters, with a placeholder for each secret."""
    return _scan(text)[0]


def secrets_in(text: str) -> list[str]:
    """The kinds of thing that `redact` would hide, each named once."""
    return _scan(text)[1]


def is_redacted(text: str) -> bool:
    return bool(_compiled(_PLACEHOLDER).search(text))


def _scan(text: str) -> tuple[str, list[str]]:
    text = clean(text)
    lowered = text.lower()
    kinds: dict[str, None] = {}
    for rule in _RULES:
        if any(map(lowered.__contains__, rule.hints)) and (hidden := rule.apply(text)) != text:
            text, kinds[rule.kind] = hidden, None
    return text, list(kinds)
