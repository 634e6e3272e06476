"""What identifies a person: e-mail addresses, personal numbers and home folders."""

import os
import re
from pathlib import PurePath

from memcurator.redact.detector import AFTER_ESCAPE, Detector, Found, compiled, preceding

_LETTER = r"\wÀ-ӿ"  # with accented Latin, Greek and Cyrillic

_EMAIL = (
    # In JSON a line break is `\n`, whose letter is no part of what follows: `\n@app.route`.
    rf"(?:(?<![{_LETTER}.+%-])(?!(?<=\\)[nrt])|(?<=\\[nrt]))"
    rf"(?!(?:git|hg|no-?reply)@)[{_LETTER}][{_LETTER}.+%-]{{0,63}}+"
    r"@(?!v?\d+\.(?:\d|x\b)|v?\d\d?\.|\dx\.)"  # not pkg@1.2.3-beta, node@20.lts or icon@2x.png
    rf"(?:[{_LETTER}-]{{1,63}}+\.){{1,8}}(?!(?:service|timer|socket|js|ts|json|ya?ml)\b)"
    r"[A-Za-z]{2,24}+(?![\d(]|:[\w~/]|\.\w)"
)
# RFC 2606 and RFC 6761 keep these names for examples, so they are nobody's.
_RESERVED = r"(?i)[@.]example\.(?:com|net|org)$|\.(?:example|test|invalid|localhost)$"
_LOGIN_TO_HOST = r"(?:://|\b(?:ssh|scp|sftp|mosh|ssh-copy-id)(?: -\w+(?: \S+)?)* )$"

_PHONE = (
    r"(?<![\w.+/-])(?:\+[1-9]\d{0,14}(?: ?\(\d{1,4}\) ?\d{1,8})?(?:[ .-]\d{1,10}){0,5}"
    r"|(?:1[ -])?\([2-9]\d\d\) ?\d{3}[ .-]\d{4}"
    r"|(?:1-)?[2-9]\d\d([.-])\d{3}\1\d{4}"
    r"|0[1-9]\d{0,2}-\d{3,4}-\d{4})(?!\w|[.:-]\d)"
)
_PHONE_HINTS = "phone tel whatsapp mobile cell call 電話 电话 手机"
_NAMED_PHONE = (
    r"(?i)(?:\b(?:(?:tele)?phone|tel|telefon|whatsapp|(?:mobile|cell)(?=[ _]n|:)|call (?:me|us))"
    r"(?:[ _]?(?:number|no\.?))?|電話(?:番号)?|电话|手机号?)"
    r"(?: is| at| on)?[\"'.:=は是 ]{0,5}(?!(?:\d{1,3}\.){3}\d{1,3}(?!\.?\d))"  # not an IP address
    r"(?P<secret>\(?\d(?:[ ().-]{0,2}\d){8,14})(?![\w:])"
)
_CARD = (
    r"(?<![\w./-])(?:(?:4\d|5[1-5]|2[2-7]|35|6[0245])\d\d([ -]?)\d{4}\1\d{4}\1\d{4}"
    r"|3[47]\d\d([ -]?)\d{6}\2\d{5})(?![\w-]|\.\d)"
)
_IBAN = r"\b[A-Z]{2}\d\d(?:[A-Z\d]{11,30}|(?: [A-Z\d]{4}){2,7}(?: \d{1,3})?)\b"
_SOCIAL_SECURITY = r"(?<![\w./-])(?!000|666|9)\d{3}-(?!00)\d\d-(?!0000)\d{4}(?![\w-]|\.\d)"

_NOBODY = r"runner|node|ubuntu|vscode|app|appuser|linuxbrew|git|jovyan|Shared|Public|Default"
_USER = rf"(?!(?:{_NOBODY})(?![\w.-]*\w))[{_LETTER}][{_LETTER}.-]*(?<!\.)"
_PATH_START = rf"(?:(?<![\w.~/\]}})*-])|(?<=file://)|(?<=^-)|{AFTER_ESCAPE})"
_UNIX_HOME = rf"{_PATH_START}(?:/mnt/[a-z]|/[a-z]|/var|/export|/?[A-Za-z]:)?/(?:home|Users)/{_USER}"
_AS_FOLDER = r"(?i)(?:\b(?:cd|ls) |(?:home|cwd|pwd|dir|directory|folder)\W{1,4}|file://)[\"']?$"
_WINDOWS_HOME = rf"(?i)\b[A-Z]:\\{{1,4}}Users\\{{1,4}}{_USER}(?: [{_LETTER}]+(?=\\))?"
# Some agents name a folder after a project's path: -Users-ann-code-shop.
_FLATTENED_HOME = rf"(?<=[/\\])(?:[A-Z]-)?-{{1,2}}(?:Users|home)-(?P<secret>[{_LETTER}]+)(?=-)"


def _is_mailbox(found: Found) -> bool:
    is_login = compiled(_LOGIN_TO_HOST).search(preceding(found))
    return not is_login and not compiled(_RESERVED).search(found[0])


def _is_phone(found: Found) -> bool:
    """Not a signed decimal, a date or a round amount."""
    digits = compiled(r"\D").sub("", found[0])
    is_other = compiled(r"^\+\d+\.\d+$|\b(?:19|20)\d\d-[01]\d-[0-3]\d\b|0{6}$").search(found[0])
    return 10 <= len(digits) <= 15 and not is_other


def _is_card(found: Found) -> bool:
    """One number in ten passes the Luhn check by chance, so one called an id is let be."""
    digits = [int(digit) for digit in reversed(found[0]) if digit.isdigit()]
    checksum = sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])
    is_id = compiled(r"(?:(?i:(?:\b|_)(?:id|seed|inode))|Id)\W{1,4}$").search(preceding(found))
    return checksum % 10 == 0 and not is_id


def _is_iban(found: Found) -> bool:
    iban = found[0].replace(" ", "")
    number = int("".join(str(int(sign, 36)) for sign in iban[4:] + iban[:4]))
    return len(iban) >= 15 and number % 97 == 1


def _is_folder(found: Found) -> bool:
    """Not a web route, and not a file such as /home/index.html."""
    is_route = compiled(r"\b(?:GET|POST|PUT|PATCH|DELETE|route|URL) \W?$").search(preceding(found))
    if is_route or compiled(r"\.(?:html?|php|[jt]sx?|vue)$").search(found[0]):
        return False
    nearby = found.string[max(found.start() - 1000, 0) : found.end() + 1000]
    return bool(
        f"{found[0]}/" in nearby
        or not found[0].startswith(("/home/", "/Users/"))  # it is on a drive
        or found[0].endswith(f"/{os.path.basename(os.path.expanduser('~'))}")
        or compiled(_AS_FOLDER).search(preceding(found))
    )


DETECTORS = (
    Detector("email", "@", _EMAIL, _is_mailbox),
    Detector("phone", "+0 0-0000 0.0000 00)", _PHONE, _is_phone),
    Detector("phone", _PHONE_HINTS, _NAMED_PHONE),
    Detector("card", "0000", _CARD, _is_card),
    Detector("account", "0000", _IBAN, _is_iban),
    Detector("id number", "000-00-0000", _SOCIAL_SECURITY),
    Detector("home folder", "/home/ /Users/", _UNIX_HOME, _is_folder, mark="~"),
    Detector("home folder", "\\Users\\", _WINDOWS_HOME, mark="~"),
    Detector("home folder", "-Users- -home-", _FLATTENED_HOME, mark="~"),
)


def own_home(folder: str) -> list[Detector]:
    """For a home folder in any place, such as /nfs/users/ann. One like /root names nobody."""
    path = PurePath(folder)
    if len(path.parts) < 3 or re.fullmatch(_NOBODY, path.name):
        return []
    pattern = rf"{_PATH_START}{re.escape(str(path))}(?![{_LETTER}-]|\.\w)"
    return [Detector("home folder", path.name, pattern, mark="~")]


def bare_home(text: str) -> re.Pattern[str] | None:
    """What finds the text's first home folder wherever no path beneath it gives it away."""
    if "/Users/" not in text and "/home/" not in text:
        return None
    found = compiled(f"{_UNIX_HOME}(?=/)").search(text)
    return compiled(rf"{re.escape(found[0])}(?![{_LETTER}/-]|\.\w)") if found else None
