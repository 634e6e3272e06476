"""The names that secrets go by, and whether a value that is tied to one is its secret."""

from collections.abc import Callable
from enum import Enum, auto

from memcurator.redact import values
from memcurator.redact.detector import Detector, Found, compiled, preceding

PASSWORD_HINTS = "pass pw psk kennwort contraseña senha пароль パスワード 密码 密碼 비밀번호"
PASSWORD = (
    r"(?<![^a-z0-9]1)(?<!^1)pass(?:word|wd|phrase|code|wort)|(?<=[a-z0-9][_.])(?:pass|pwd?)"
    r"|(?-i:\b[Pp]wd?(?=[\"']?[=:])|(?<=[a-z])(?:Pass|Pwd)\b|\bpass(?==|[\"']?: ?[\"']))"
    r"|(?<=;)pwd|(?<=; )pwd|(?<=--)pass|(?:store|key|require|ssh|db)pass"
    r"|(?<=\$)pass(?= ?=)|\bpw(?= is )|(?-i:\b[Pp]ass)(?=: [a-z]\S{0,30}\d)"
    r"|\b(?:bind|root)pw|(?<![a-z])psk(?==)"
    r"|kennwort|mot de passe|contraseña|\bsenha|[пП]ароль|パスワード|密码|密碼|비밀번호"
)
KEY_HINTS = "secret token cred auth key _pat salt pepper キー 密钥 トークン"
KEY = (
    r"(?:api|access|secret|private|signing|encryption|master|licen[sc]e|account|auth|subscription"
    r"|app|client|admin|service)[ _.-]?(?:key(?:_base|-data)?|キー|密钥)|secret|token|トークン"
    r"|credentials?|(?<=[_\"])auth|(?<=[a-z0-9][_-])(?:key|pat)|(?<=[?&])key|\bkey(?= is )"
    r"|(?<=[a-z] )key(?=: )|(?-i:\bKEY(?==))|(?<![a-z])(?:salt|pepper)(?=[\"']? ?[=:]|[_-])"
)
# What follows the word within a name: DB_PASSWORD_PROD, apiKey2, secretValue.
_SUFFIX = r"(?P<suffix>s?(?:[_-]{1,2}[a-z0-9]{1,20}+|\d{1,3}+|(?-i:[A-Z][a-z\d]{1,20}+)){0,4}+)"
_WHICH_ONE = (
    r"(?i)(?:[_-]*+(?:\d++|v\d|prod(?:uction)?|dev|test|stag(?:e|ing)|local|live|old|new|root|admin"
    r"|value|plain|b(?:ase)?64|confirm(?:ation)?))*"
)
_ABOUT_IT = (
    r"(?i)(?:[_-]|(?=(?-i:[A-Z][a-z]))|^)"
    r"(?:file|path|dir|ur[il]|endpoint|name|ids?|arn|ref|hash|digest|sha\d*|fingerprint|length"
    r"|len|size|count|type|field|header|prefix|pattern|regex|policy|version|algo(?:rithm)?|format"
    r"|label|env|var|ttl|at|expiry|timeout|address|rounds|iterations|cost|age|days|seconds"
    r"|error|class|selector|hint|chars)$"
)
_PUBLIC = (
    r"(?i)(?<![a-z])(?:pub(?:lic|lishable)?|foreign|cache|sort|partition|idempotency|object"
    r"|next(?:_?page)?|continuation|gpg|row|dedupe?|lock|primary|unique|host)[_ -]?$"
)
_VAGUE = ("key", "pat", "auth")


class Tie(Enum):
    """How surely a value belongs to the name, and so how secret it must look to be hidden."""

    CERTAIN = auto()  # PASSWORD=anything
    STRING = auto()  # password: "anything"
    STATED = auto()  # the password is swordfish.
    MENTIONED = auto()  # the password is hunter2 for now
    LOOSE = auto()  # password hunter22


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
    is_other = compiled(r"^[\d\W]+$|^[a-z]+/|^[A-Z]+-\d+$|^[a-z]+!$").search(value)
    return len(value) >= 6 and not is_other and values.looks_like_password(value)


def is_key(name: Found, value: str, tie: Tie) -> bool:
    if len(value) < 8 or " " in value or not values.is_given(value):
        return False
    word = name[0].lower()
    if compiled(_PUBLIC).search(preceding(name)) and word in ("key", "token"):
        return False
    is_vague = word in _VAGUE or not compiled(_WHICH_ONE).fullmatch(name["suffix"])
    if is_vague or tie is Tie.LOOSE:
        is_id = compiled(values.UUID).fullmatch(value) and tie is not Tie.CERTAIN
        is_random = values.is_generated(value) or tie is Tie.CERTAIN
        return len(value) >= 16 and is_random and not is_id and values.looks_like_key(value)
    is_ordinary_word = word.startswith(("token", "credential", "salt", "pepper"))
    if tie is Tie.CERTAIN or (tie is Tie.STRING and not is_ordinary_word):
        return True
    return values.looks_like_key(value)


class Named(Detector):
    """Finds the names of one kind of secret. A subclass finds the values that belong to them."""

    after_name = "(?![a-z])"

    def __init__(
        self, kind: str, hints: str, words: str, is_secret: Callable[[Found, str, Tie], bool]
    ) -> None:
        # The suffix is only looked at, since it may hold another name: SECRET_ACCESS_KEY.
        super().__init__(kind, hints, rf"(?i)(?:{words})(?={_SUFFIX}{self.after_name})")
        self._is_secret = is_secret


def names_a_secret(name: Found) -> bool:
    """`PASSWORD_PROD` does; `PASSWORD_FILE` and `tokenType` only tell of one."""
    is_mark = preceding(name).endswith(("[redacted ", "[redacted private "))
    return not is_mark and not compiled(_ABOUT_IT).search(name["suffix"])


KINDS = (("password", PASSWORD_HINTS, PASSWORD, is_password), ("key", KEY_HINTS, KEY, is_key))
