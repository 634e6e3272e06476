"""The ways in which code, data and prose tie a value to a name such as `API_KEY`."""

from collections.abc import Callable, Iterator

from memcurator.redact import names, values
from memcurator.redact.detector import Found, Span, compiled, preceding
from memcurator.redact.names import Tie
from memcurator.redact.values import VALUE

_CLOSE = r"(?:\\?[\"'`*]|(?<=[\"'])\]){0,3}+"
_SPACE = r"[ \t]{0,80}+"
_PURPOSE = r"(?: (?:for|of|to|on)(?: [\w.@-]{1,40}){1,4}?| \([\w ]{1,30}\))?"
_TYPE = r"(?:: ?[&\w\[\]|' .]{2,30}?(?= ?=)| (?:string|TEXT)(?= =)|\[\d{0,4}\])?"
_WRAPPER = (
    r"(?:(?:Secret\w{0,6}(?:::new)?|Field|Some|String::from|\[\]byte)\((?:default=)?(?=[\"'])"
    r"|\[(?=[\"'][\w+/=.-]{16}))?"
)
_ASSIGNED = (
    rf"{_CLOSE}{_TYPE}(?P<sign>{_SPACE}(?::=|=>|\?=|<<<|[:=])(?:\*\*)?{_SPACE}){_WRAPPER}{VALUE}"
)
_URL_ENCODED = r"%3D(?P<secret>(?:[\w.~+-]|%(?!26)[0-9A-F]{2}){1,200}+)"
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
    rf"(?:(?:parameter|default|current)?value|default|content(?==)){_CLOSE}{_SPACE}[:=]{_SPACE}{VALUE}"
)
_IN_NEXT_ELEMENT = r"</\w{1,20}>\s{0,80}+<(?:value|string|td|dd)>(?P<secret>[^<\n]{1,2000}+)</"
_IN_FIELD_BEFORE = (
    rf"(?i)\bvalue{_CLOSE}{_SPACE}[:=]{_SPACE}{VALUE}[\\\"',\s]{{1,80}}+(?:name|key){_CLOSE}"
    rf"{_SPACE}[:=]{_SPACE}[\\\"']{{0,2}}[\w.-]{{0,40}}$"
)
_SAID_BEFORE = rf"(?i)(?<!\S){VALUE}[\"'`]? (?:as|is) (?:the|my|our|your)(?: \w{{1,20}})? $"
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
    rf"(?: now| still| just| set to| changed to)?:?[ \t]{{1,8}}|:[ \t]{{1,40}}"
    rf"| ?[は是为는] ?| (?:->|→|[—\u2013-]) ){VALUE}"
)
_BESIDE = rf"(?:{_CLOSE}(?:{_PURPOSE} to| as| --body| --value| \.{{3,40}})?[ \t]{{1,40}}+){VALUE}"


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
    is_password = compiled("(?i)pass|pw").search(name[0])
    return Tie.STRING if is_word and is_password else _stated(name, value)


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
    _IN_NEXT_ELEMENT: lambda name, value: Tie.STATED,
    _FALLBACK: lambda name, value: Tie.STRING if name[0].isupper() else Tie.MENTIONED,
    _COMPARED: lambda name, value: Tie.MENTIONED,
    _URL_ENCODED: lambda name, value: Tie.MENTIONED,
    _NEXT_ARGUMENT: _next_argument,
    _ON_NEXT_LINE: _on_next_line,
    _SAID: _stated,
    _BESIDE: _beside,
}


class ByName(names.Named):
    """Finds each name, then tries every way in which a value can be tied to it."""

    def find(self, text: str) -> Iterator[Span]:
        position = 0
        for name in compiled(self._pattern).finditer(text):
            if name.start() < position or not names.names_a_secret(name):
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
        start = max(name.start() - 200, 0)
        for pattern, tie in ((_IN_FIELD_BEFORE, Tie.MENTIONED), (_SAID_BEFORE, Tie.LOOSE)):
            value = compiled(pattern).search(name.string, start, name.start())
            if value and self._is_secret(name, value["secret"], tie):
                return value.span("secret")
        return None


def _whole(value: Found) -> Span:
    """An unquoted value is judged by its start, so that time stays linear, and hidden whole."""
    start, end = value.span("secret")
    if end - start > values.BARE_LIMIT / 2 and not value.groupdict().get("quote"):
        rest = compiled(f"{values.BARE}+{values.BARE_END}").match(value.string, start)
        end = max(end, rest.end()) if rest else end
    return start, end


DETECTORS = [ByName(*kind) for kind in names.KINDS]
