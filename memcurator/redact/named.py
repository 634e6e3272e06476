"""Secrets known by a name such as `password` or `API_KEY`, and by how a value is tied to it."""

from collections.abc import Callable, Iterator
from enum import Enum, auto

from memcurator.redact import values
from memcurator.redact.rule import Found, Rule, Span, compiled, preceding
from memcurator.redact.values import VALUE

PASSWORD_HINTS = "pass pw contraseña senha пароль パスワード 密码 密碼 비밀번호"
PASSWORD = (
    r"(?<![^a-z0-9]1)(?<!^1)pass(?:word|wd|phrase|code|wort)|(?<=[a-z0-9][_.])(?:pass|pwd?)"
    r"|(?-i:\b[Pp]wd?(?=[\"']?[=:])|(?<=[a-z])(?:Pass|Pwd)\b|\bpass(?==|[\"']?: ?[\"']))"
    r"|(?<=;)pwd|(?<=; )pwd|(?<=--)pass|(?:store|key|require|ssh|db)pass"
    r"|mot de passe|contraseña|\bsenha|[пП]ароль|パスワード|密码|密碼|비밀번호"
)
KEY_HINTS = "secret token cred auth key _pat キー 密钥 トークン"
KEY = (
    r"(?:api|access|secret|private|signing|encryption|master|licen[sc]e|account|auth|subscription"
    r"|app|client|admin|service)[ _.-]?(?:key(?:_base|-data)?|キー|密钥)|secret|token|トークン"
    r"|credentials?|(?<=[_\"])auth|(?<=[a-z0-9][_-])(?:key|pat)|(?<=[?&])key|\bkey(?= is )"
)
# What follows the word within a name: DB_PASSWORD_PROD, apiKey2, secretValue.
_SUFFIX = r"(?P<suffix>s?(?:[_-]{1,2}[a-z0-9]{1,20}+|\d{1,3}+|(?-i:[A-Z][a-z\d]{1,20}+)){0,4}+)"
_WHICH_ONE = (
    r"(?i)(?:[_-]*+(?:\d++|v\d|prod(?:uction)?|dev|test|stag(?:e|ing)|local|live|old|new|root|admin"
    r"|value|plain|b(?:ase)?64|confirm(?:ation)?))*"
)
_ABOUT_IT = (
    r"(?i)(?:file|path|dir|ur[il]|endpoint|name|ids?|arn|ref|hash|digest|sha\d*|fingerprint|length"
    r"|len|size|count|type|field|header|prefix|pattern|regex|policy|version|algo(?:rithm)?|format"
    r"|label|env|var|ttl|[_-]at|expiry|timeout|address|rounds|iterations|cost|age|days|seconds"
    r"|error|class|selector|hint|chars)$"
)
_PUBLIC = (
    r"(?i)(?:pub(?:lic|lishable)?|primary|foreign|cache|sort|partition|idempotency|object|s3|host"
    r"|storage|page|next|continuation|gpg|row|dedupe?|lock)[_ -]?$"
)

_CLOSE = r"(?:\\?[\"'`*]|(?<=[\"'])\]){0,3}+"
_SPACE = r"[ \t]{0,80}+"
_PURPOSE = r"(?: (?:for|of|to|on)(?: [\w.@-]{1,40}){1,4}?| \([\w ]{1,30}\))?"
_TYPE = r"(?:: ?[&\w\[\]|' .]{2,30}?(?= ?=)| (?:string|TEXT)(?= =)|\[\d{0,4}\])?"
_WRAPPER = (
    r"(?:(?:Secret\w{0,6}(?:::new)?|Field|Some|String::from|\[\]byte)\((?:default=)?(?=[\"']))?"
)
_ASSIGNED = (
    rf"{_CLOSE}{_TYPE}(?P<sign>{_SPACE}(?::=|=>|\?=|[:=])(?:\*\*)?{_SPACE}){_WRAPPER}{VALUE}"
)
_COMPARED = rf"{_CLOSE} ?[=!]==? ?(?=[\"']){VALUE}"
_IN_BRACES = r"=\{(?P<secret>(?:[^}\n]|\}\}){4,200}+)\}(?=;|[\"']|\s|$)"
_IN_ELEMENT = (
    r"[\"']?(?: [\w:]{1,20}=\"[^\"<>]{0,40}\"){0,3}>\s{0,40}+(?:<!\[CDATA\[|<value>)?"
    r"(?P<secret>[^<\s]{1,2000}?)(?:\]\]>)?\s{0,40}+</"
)
_BETWEEN_FIELDS = r"(?:\\[nt]|[^A-Za-z}<]){1,80}?"
_OTHER_FIELD = r"(?:type|description|sensitive|secure|masked|required|enabled)\b[^\n,]{1,120}+"
_IN_NEXT_FIELD = (
    rf"(?:{_BETWEEN_FIELDS}{_OTHER_FIELD}){{0,3}}{_BETWEEN_FIELDS}"
    rf"(?:(?:parameter|default|current)?value|default){_CLOSE}{_SPACE}[:=]{_SPACE}{VALUE}"
)
_IN_NEXT_ELEMENT = r"</\w{1,20}>\s{0,80}+<(?:value|string)>(?P<secret>[^<\n]{1,2000}+)</"
_IN_FIELD_BEFORE = (
    rf"(?i)\bvalue{_CLOSE}{_SPACE}[:=]{_SPACE}{VALUE}[\\\"',\s]{{1,80}}+(?:name|key){_CLOSE}"
    rf"{_SPACE}[:=]{_SPACE}[\\\"']{{0,2}}[\w.-]{{0,40}}$"
)
_FALLBACK = (
    rf"{_CLOSE}(?:\)?\s{{0,40}}(?:\|\||\?\?|\?:|or)\s{{1,40}}|\)\.(?:unwrap_or|orElse)\w{{0,5}}\("
    rf"(?:\|_?\| )?|\) \{{ |,[^\n()]{{0,80}}?\bdefault(?:Value)? ?[=:] ?)(?=\\?[\"']){VALUE}"
)
_SHELL_FALLBACK = r":[-=]?[\"']?(?P<secret>[^\s}\"'?+][^\s}\"']{0,200}+)[\"']?\}"
_NEXT_ARGUMENT = (
    rf"(?:\\?[\"']\)?,\s{{0,40}}+|[\"']?\)?(?:\.(?:fill|type|send_?keys))?\()(?=\\?[\"']){VALUE}"
)
_ON_NEXT_LINE = (
    rf"{_CLOSE}{_PURPOSE}(?: is)?(?: ?[:=]\*{{0,2}}(?: [|>][+-]?)?)?[ \t]{{0,20}}+\n\s{{0,80}}+"
    rf"(?:```\w{{0,10}}\n\s{{0,80}}+|[-*>] )?(?![\w.-]{{1,60}}[=:][^=\s]){VALUE}[\"'`]?,?"
    r"[ \t]*+(?:\n|$)"
)
_SAID = (
    rf"{_CLOSE}{_PURPOSE}(?:{_SPACE}(?:is|was|ist|est|es|é|should be|will be|has been)"
    rf"(?: now| still| just| set to| changed to)?:?[ \t]{{1,8}}|: "
    rf"| ?[は是为는] ?| (?:->|→|[—\u2013-]) ){VALUE}"
)
_BESIDE = rf"(?:{_CLOSE}(?:{_PURPOSE} to| as| --body| --value)?[ \t]{{1,40}}+){VALUE}"


class Tie(Enum):
    """How surely a value belongs to the name, and so how secret it must look to be hidden."""

    CERTAIN = auto()  # PASSWORD=anything
    STRING = auto()  # password: "anything"
    STATED = auto()  # the password is swordfish.
    MENTIONED = auto()  # the password is hunter2 for now
    LOOSE = auto()  # password hunter22


def _stated(name: Found, value: Found) -> Tie:
    if value["quote"] in ('"', "'"):
        return Tie.STRING
    ends_clause = compiled(r"(?m)[.,;]?\r?$|[.,;] ").match(value.string, value.end("secret"))
    return Tie.STATED if value["quote"] or ends_clause else Tie.MENTIONED


def _assigned(name: Found, value: Found) -> Tie:
    if value["sign"] != "=" or value["quote"] == "`":
        return _stated(name, value)
    if name[0].isupper() and "(" not in value["secret"][:40]:
        return Tie.CERTAIN
    is_word = not value["quote"] and not values.is_code(value["secret"])
    return Tie.STRING if is_word and _is_password_name(name) else _stated(name, value)


def _in_next_field(name: Found, value: Found) -> Tie:
    is_variable = name[0].isupper() and not values.is_code(value["secret"])
    return Tie.CERTAIN if is_variable else _stated(name, value)


def _in_element(name: Found, value: Found) -> Tie:
    """Not the text of `<label for="password">`."""
    is_shown = compiled(r"<(?:label|a|span|div|button|option|p|h\d|t[dh])\b[^<>]*$")
    return Tie.LOOSE if is_shown.search(preceding(name)) else Tie.STRING


def _in_braces(name: Found, value: Found) -> Tie | None:
    return Tie.MENTIONED if preceding(name).rstrip().endswith(";") else None


def _shell_fallback(name: Found, value: Found) -> Tie | None:
    return Tie.CERTAIN if compiled(r"\$\{[\w.]*$").search(preceding(name)) else None


def _next_argument(name: Found, value: Found) -> Tie:
    """`getenv("PASSWORD", "x")` gives a value; `["password", "email"]` does not."""
    before = preceding(name)
    is_variable = name[0].isupper() and compiled(r"\w\(\s*\\?[\"']\w*$").search(before)
    return Tie.STRING if is_variable else Tie.MENTIONED


def _on_next_line(name: Found, value: Found) -> Tie | None:
    if preceding(name).endswith((",", "\t")):  # a table's last heading
        return None
    return Tie.MENTIONED if ":" in value[0].partition("\n")[0] else Tie.LOOSE


def _beside(name: Found, value: Found) -> Tie:
    is_setting = compiled(r"(?:\s-|--|^-|\b(?:ENV|login \S+|define|config set) +)[\w.-]*$")
    if is_setting.search(preceding(name)) or name[0] == "requirepass":
        return _stated(name, value)
    return Tie.LOOSE


_TIES: dict[str, Callable[[Found, Found], Tie | None]] = {
    _SHELL_FALLBACK: _shell_fallback,
    _IN_BRACES: _in_braces,
    _IN_NEXT_FIELD: _in_next_field,
    _ASSIGNED: _assigned,
    _IN_ELEMENT: _in_element,
    _IN_NEXT_ELEMENT: lambda name, value: Tie.STRING,
    _FALLBACK: lambda name, value: Tie.STRING if name[0].isupper() else Tie.MENTIONED,
    _COMPARED: lambda name, value: Tie.MENTIONED,
    _NEXT_ARGUMENT: _next_argument,
    _ON_NEXT_LINE: _on_next_line,
    _SAID: _stated,
    _BESIDE: _beside,
}


def _is_password_name(name: Found) -> bool:
    return bool(compiled("(?i)pass|pw").search(name[0]))


def is_password(name: Found, value: str, tie: Tie) -> bool:
    if len(value) < 4 or not values.is_given(value):
        return False
    if not compiled(_WHICH_ONE).fullmatch(name["suffix"]):
        if tie is Tie.CERTAIN and values.is_odd_word(value):
            return True
        is_numbered_name = compiled(r"[a-z]+\d").fullmatch(value) and tie is not Tie.CERTAIN
        return tie is not Tie.LOOSE and not is_numbered_name and _is_unmistakable_password(value)
    match tie:
        case Tie.CERTAIN:
            return True
        case Tie.STRING:
            return not compiled(r"(?i)\bpassword\b.* | .*\bpassword\b").search(value[:200])
        case Tie.STATED:
            return values.looks_like_password(value) or values.is_odd_word(value)
        case Tie.MENTIONED:
            return values.looks_like_password(value)
        case Tie.LOOSE:
            return _is_unmistakable_password(value)


def _is_unmistakable_password(value: str) -> bool:
    """Not a number, a path or a ticket, as may follow the word in any sentence."""
    is_other = compiled(r"^[\d\W]{1,5}$|^\d+$|^[a-z]+/|^[A-Z]+-\d+$|^[a-z]+!$").search(value)
    return len(value) >= 6 and not is_other and values.looks_like_password(value)


def is_key(name: Found, value: str, tie: Tie) -> bool:
    if len(value) < 8 or " " in value or not values.is_given(value):
        return False
    word = name[0].lower()
    if compiled(_PUBLIC).search(preceding(name)) and word in ("key", "token"):
        return False
    is_vague = word in ("key", "pat", "auth") or not compiled(_WHICH_ONE).fullmatch(name["suffix"])
    if is_vague or tie is Tie.LOOSE:
        is_id = compiled(values.UUID).fullmatch(value) and tie is not Tie.CERTAIN
        is_random = values.is_generated(value) or tie is Tie.CERTAIN
        return len(value) >= 16 and is_random and not is_id and values.looks_like_key(value)
    if tie is Tie.CERTAIN or (tie is Tie.STRING and not word.startswith(("token", "credential"))):
        return True
    return values.looks_like_key(value)


def name_pattern(words: str, then: str = "(?![a-z])") -> str:
    """The suffix is only looked at, since it may hold another name: SECRET_ACCESS_KEY."""
    return rf"(?i)(?:{words})(?={_SUFFIX}{then})"


def names_a_secret(name: Found) -> bool:
    """`PASSWORD_PROD` does; `PASSWORD_FILE` and `tokenType` only tell of one."""
    is_mark = preceding(name).endswith(("[redacted ", "[redacted private "))
    return not is_mark and not compiled(_ABOUT_IT).search(name["suffix"])


class NamedRule(Rule):
    """Finds each name, then tries every way in which a value can be tied to it."""

    def __init__(
        self, kind: str, hints: str, words: str, is_secret: Callable[[Found, str, Tie], bool]
    ) -> None:
        super().__init__(kind, hints, name_pattern(words))
        self._is_secret = is_secret

    def find(self, text: str) -> Iterator[Span]:
        position = 0
        for name in compiled(self._pattern).finditer(text):
            if name.start() < position or not names_a_secret(name):
                continue
            span = self._value_after(name) or self._value_before(name)
            if span and span[0] >= position:
                position = span[1]
                yield span

    def _value_after(self, name: Found) -> Span | None:
        for pattern, tie_of in _TIES.items():
            value = compiled(f"(?i){pattern}").match(name.string, name.end("suffix"))
            tie = tie_of(name, value) if value else None
            if value and tie and self._is_secret(name, value["secret"], tie):
                return _whole(value)
        return None

    def _value_before(self, name: Found) -> Span | None:
        start = max(name.start() - 300, 0)
        value = compiled(_IN_FIELD_BEFORE).search(name.string, start, name.start())
        if value and self._is_secret(name, value["secret"], Tie.MENTIONED):
            return value.span("secret")
        return None


def _whole(value: Found) -> Span:
    """An unquoted value is judged by its start, so that time stays linear, and hidden whole."""
    start, end = value.span("secret")
    if end - start > values.BARE_LIMIT / 2 and not value.groupdict().get("quote"):
        rest = compiled(f"{values.BARE}+{values.BARE_END}").match(value.string, start)
        end = max(end, rest.end()) if rest else end
    return start, end


RULES = (
    NamedRule("password", PASSWORD_HINTS, PASSWORD, is_password),
    NamedRule("key", KEY_HINTS, KEY, is_key),
)
