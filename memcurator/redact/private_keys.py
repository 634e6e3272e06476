"""Private keys: whole or cut at either end, and whatever a tool printed before each line."""

from memcurator.redact.detector import Detector, Found, compiled, preceding
from memcurator.redact.values import is_generated

_LABEL = r"[A-Z0-9 ]{0,30} PRIVATE KEY(?: BLOCK)? ?-{4,5}"
_BEGIN = rf"-{{4,5}} ?BEGIN{_LABEL}"
_END = rf"-{{4,5}} ?END{_LABEL}"
_BASE64 = r"[A-Za-z0-9+/=]"
_FULL_LINE = rf"{_BASE64}{{40,}}+"
# Up to the next line's content: past a number, a diff mark, a file's name or a log's time.
_BREAK = r"(?:[^\n\w]{0,8}?(?:\n|(?:\\r)?\\n)[^\n]{0,120}?| )"
_MARGIN = r"(?:\\[nrt]|[^A-Za-z]){1,40}?"
# A short last line ends in padding, or at the cut.
_LAST_SCRAP = (
    rf"(?:(?:\n|\\n)(?:[^A-Za-z\n]{{0,20}}?{_BASE64}{{1,39}}+(?=…|\.\.\.|\Z)"
    rf"|[^\n]{{0,120}}?{_BASE64}{{4,39}}+(?<==)(?=\n|\\n|\Z)))?"
)

_WHOLE = rf"{_BEGIN}(?:(?!-{{4,5}} ?(?:BEGIN|END))[\s\S]){{16,20000}}+-{{0,2}}{_END}"
_WITHOUT_END = (
    rf"{_BEGIN}(?:{_MARGIN}(?:{_BASE64}{{16,}}+|(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]++)"
    rf"|{_BREAK}{_FULL_LINE})*+{_LAST_SCRAP}"
)
_WITHOUT_BEGIN = (
    rf"(?<!{_BASE64})(?:{_BASE64}{{1,39}}+\n(?<=[A-Z0-9+/].\n)[^A-Za-z\n]{{0,20}}?)?"
    rf"{_FULL_LINE}(?:{_BREAK}{_FULL_LINE})*+"
    rf"(?:(?P<end>(?:{_BREAK}(?<!{_BASE64}{{2}}){_BASE64}{{1,39}}+){{0,2}}?{_BREAK}{_END})|{_LAST_SCRAP})"
)
_LAST_LINE = rf"(?<!{_BASE64}){_BASE64}{{16,39}}+{_BREAK}{_END}"
# How PKCS #1, PKCS #8, EC, Ed25519 and OpenSSH keys begin, and a whole PEM file in Base64.
_OPENING = (
    r"MII...IBAAK|MII...IBADAN|MHcCAQEE|MIGHAgEA|MC4CAQAw|b3BlbnNzaC1rZXktdjE"
    r"|LS0tLS1CRUdJTi\w{0,14}(?:UFJJVkFURS|BSSVZBVEUg|QUklWQVRF)"
)
_LINE_WIDTHS = (64, 65, 70, 71)  # of PEM and OpenSSH, alone or behind a diff's plus sign


def _has_body(found: Found) -> bool:
    """Unlike text that only names the first and last lines."""
    return bool(compiled(rf"{_BASE64}{{16}}").search(found[0]))


def _is_key_body(found: Found) -> bool:
    """With neither end, it is known by its first bytes or by the width of its lines."""
    if found["end"] or compiled(_OPENING).search(found[0][:100]):
        return True
    before = preceding(found)
    if "Private-Lines:" in before:
        return True
    lines = compiled(_FULL_LINE).findall(found[0].replace("\\n", "\n"))
    wrapped = [
        line
        for line in lines
        if len(line) in _LINE_WIDTHS and not (line.islower() or line.isupper())
    ]
    is_public = compiled("BEGIN |Public-Lines:").search(before)
    return len(wrapped) >= 3 and not is_public and all(map(is_generated, wrapped))


DETECTORS = (
    Detector("private key", "BEGIN", _WHOLE, _has_body),
    Detector("private key", "BEGIN", _WITHOUT_END, _has_body),
    Detector("private key", "0 -END", _WITHOUT_BEGIN, _is_key_body),
    Detector("private key", "-END", _LAST_LINE, lambda found: is_generated(found[0])),
)
