"""Secrets known by what stands before them: a name, a header, a flag or a few words."""

from binascii import a2b_base64

from memcurator.redact.rule import Found, Rule, compiled, preceding
from memcurator.redact.values import is_blank, is_code, is_odd_word, is_term, looks_random

_PASSWORD_HINTS = "pass pw contraseña パスワード 密码 密碼"
_PASSWORD = (
    r"pass(?:word|wd|phrase|code|wort)|(?<=[a-z0-9]_)(?:pass|pwd?)|(?-i:\b[Pp]wd?(?=[=:]))"
    r"|(?<=;)pwd|mot de passe|contraseña|パスワード|密码|密碼"
)
_KEY_HINTS = "secret token credential _auth key _pat キー 密钥"
_KEY = (
    r"(?:api|access|secret|private|signing|encryption|master|licen[sc]e|account|auth|subscription)"
    r"[ _-]?(?:key(?:_base|-data)?|キー|密钥)|secret|token|credentials?|(?<=_)auth"
    r"|(?-i:(?<=[A-Z]_)(?:KEY|PAT))|(?<=[?&])key|client-key-data"
)
_ASSIGNED = (
    r"(?:\\?[\"'`*]|(?<=[\"'])\]){0,3}(?:: ?(?:str|string)(?= ?=))?"
    r"(?P<sign>[ \t]{0,20}(?::=|=>|[:=：])(?:\*\*)?[ \t]{0,20}|>(?=[^<\s]{1,200}</))"
)
_SAID = (
    r"(?P<sign>(?: (?:for|of|to|on)(?: [\w.@-]{1,40}){1,4}?)?"
    r"(?: (?:is|was|ist|est|es)(?: now| still| just| set to)?:?|:) | ?[は是为] ?| to | )"
)
_VALUE = (
    r"(?:\\?(?P<quote>[\"'`])|(?![\"'`]))(?P<secret>(?(quote)(?:(?!\\?(?P=quote)).){1,8192}+"
    # Unquoted, it ends at the next field of a query or connection string.
    r"|(?:(?![\"'`\\]|[&;,][\w ]{1,30}=|</)[!-~À-ӿ])+(?<![.,;:)}?])))"
)

_IN_URL = (
    r"://[^\s:/]{0,100}:(?!\d+[/?]|pass(?:word|wd)?@)"
    r"(?P<secret>[^\s\"'`]{1,200}?)@(?![^\s/,]{0,200}@)"
)
_AS_URL_USER = r"https?://(?P<secret>[\w-]{20,200})(?::x-oauth-basic|:)?@"
_SIGNED_URL = r"(?i)[?&](?:sig|(?:x-amz-|x-goog-)?signature)=(?P<secret>[\w%+/=-]{20,})"
_COOKIE = (
    r"(?i)(?:sess(?:ion)?id|connect\.sid|cookie: ?\w{0,20}session)=(?P<secret>[\w%.+/=-]{16,})"
)
_BEARER = r"(?i)\b(?:bearer|authorization[\"']?: [\"']?(?:token|apikey|bot))"
_CREDENTIAL = r" +(?P<secret>[\w.~+/-]{8,}=*)(?<!\.)"
_ARGUMENTS = r"\b[^\n|;]{0,200}? "
_IN_COMMAND = (
    rf"(?:curl{_ARGUMENTS}(?:-u|--user)[ =]?[\"']?[\w.@-]{{1,80}}:"
    rf"|(?:mysql|mysqldump|mysqladmin|mariadb){_ARGUMENTS}-p(?! )"
    rf"|sshpass -p ?|(?:docker|podman) login{_ARGUMENTS}-p |redis-cli{_ARGUMENTS}-a )"
)
_UUID = r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"


def _is_given(found: Found) -> bool:
    return not is_blank(found["secret"])


def _is_random(found: Found) -> bool:
    value = found["secret"]
    return not (is_blank(value) or is_term(value) or is_code(value)) and looks_random(value)


def _is_login(found: Found) -> bool:
    """Basic authentication sends `name:password` in Base64."""
    try:
        login = a2b_base64(found["secret"] + "==")
    except ValueError:
        return False
    return b":" in login and login.isascii() and login.decode().isprintable()


def _name(found: Found) -> str:
    return found.string[found.start() : found.start("sign")]


def _is_variable(found: Found) -> bool:
    """As a shell or a .env file sets one, where even a plain word is a value."""
    return found["sign"] == "=" and _name(found).isupper() and "(" not in found["secret"][:40]


def _is_string(found: Found) -> bool:
    """Quoted, and said to be the value; `the password "field"` is not."""
    return found["quote"] in ('"', "'") and found["sign"] not in (" ", " to ")


def _is_password(found: Found) -> bool:
    value, sign = found["secret"], found["sign"]
    if len(value) < 4 or is_blank(value) or is_term(value):
        return False
    if _is_variable(found):
        return True
    if _is_string(found):
        return not compiled(r"(?i)\bpassword\b.* | .*\bpassword\b").search(value[:200])
    if " " in value or is_code(value):
        return False
    if compiled(r"\d|.[!@#$%^&*+]").search(value.strip("*")):
        return True
    if sign in (" ", " to "):
        return sign == " " and preceding(found).endswith("--") and is_odd_word(value)
    ends_clause = compiled(r"(?m)[.,;]?\r?$|[.,;] ").match(found.string, found.end())
    return sign in ("=", ">") or bool(found["quote"] or (ends_clause and is_odd_word(value)))


def _is_key(found: Found) -> bool:
    value, name = found["secret"], _name(found).lower().strip("\\\"'`*]")
    if len(value) < 8 or " " in value or is_blank(value) or is_term(value):
        return False
    is_loose = found["sign"] in (" ", " to ") and not preceding(found).endswith("--")
    if name in ("key", "pat", "auth") or is_loose:
        return len(value) >= 16 and _is_random(found) and not compiled(_UUID).fullmatch(value)
    if _is_variable(found) or (_is_string(found) and not name.startswith(("token", "credential"))):
        return True
    return _is_random(found)


def _named(names: str, sign: str) -> str:
    return rf"(?i)(?<!\[redacted )(?:{names}){sign}{_VALUE}"


RULES = (
    Rule("password", "://", _IN_URL, _is_given),
    Rule("token", "://", _AS_URL_USER, _is_random),
    Rule("token", "sig= signature=", _SIGNED_URL),
    Rule("token", "cookie sessid sessionid connect.sid", _COOKIE, _is_random),
    Rule("token", "bearer authorization", _BEARER + _CREDENTIAL, _is_random),
    Rule("token", "basic", rf"(?i)\bbasic{_CREDENTIAL}", _is_login),
    Rule("password", "curl mysql mariadb sshpass login redis-cli", _IN_COMMAND + _VALUE, _is_given),
    Rule("password", _PASSWORD_HINTS, _named(_PASSWORD, _ASSIGNED), _is_password),
    Rule("password", _PASSWORD_HINTS, _named(_PASSWORD, _SAID), _is_password),
    Rule("key", _KEY_HINTS, _named(_KEY, _ASSIGNED), _is_key),
    Rule("key", _KEY_HINTS, _named(_KEY, _SAID), _is_key),
)
