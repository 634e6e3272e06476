"""Secrets known by their shape alone."""

import re

from memcurator.redact.rule import WORD_START, Found, Rule, compiled

_PRIVATE_KEY = (
    r"-----BEGIN[A-Z0-9 ]{0,30} PRIVATE KEY(?: BLOCK)?-----"
    r"(?:(?:(?!-----)[\s\S]){16,20000}+-----END[A-Z0-9 ]{1,50}-----"
    # Output that was cut short has no last line.
    r"|(?:(?:[\s\"'>]|\\[nr])*+(?:[A-Za-z0-9+/=]{16,}+|(?:Proc-Type|DEK-Info): \S++))++)"
)
_PRIVATE_KEY_TAIL = (
    r"(?<![\w+/=])(?<![\w+/=]{40}\n)(?:[A-Za-z0-9+/=]{40,80}\n){1,200}+"
    r"(?:[A-Za-z0-9+/=]{1,40}\n){0,2}-----END[A-Z0-9 ]{0,30} PRIVATE KEY(?: BLOCK)?-----"
)
_JWT = rf"{WORD_START}eyJ[\w-]{{8,500}}+\.[\w-]{{8,}}+(?:\.[\w-]++){{0,3}}"
_WEBHOOK = (
    r"(?:hooks\.slack\.com/(?:services|workflows|triggers)|discord(?:app)?\.com/api/webhooks)/"
    r"(?P<secret>[\w/-]{24,})"
)
_TELEGRAM = r"(?<!\d)\d{8,10}:AA[\w-]{30,}"
# It has no prefix, so it is looked for only beside a key id.
_AWS_SECRET = r"(?<![\w+/.-])[A-Za-z0-9+/]{40}(?![\w+/=-]|\.\w)"

# Providers' prefixes, and what follows them.
_SHAPES = {
    "AIza": r"[\w-]{30,}",
    "AQ. ya29. GOCSPX- 1//0": r"[\w-]{20,}(?:\.[\w-]{8,})*",
    "AKIA ASIA ABIA": r"[A-Z0-9]{16}\b",
    "sk- sk_ xai- pplx- csk- nvapi- tvly- lsv2_ pcsk_": r"(?=[\w-]{0,30}[A-Za-z0-9]{16})[\w-]+",
    "sk-ant- sk-proj- sk-svcacct- github_pat_ glpat- glrt- gldt- glptt-": r"[\w-]{20,}",
    "sk_live_ sk_test_ rk_live_ rk_test_ whsec_": r"[A-Za-z0-9+/]{16,}=*",
    "ghp_ gho_ ghu_ ghs_ ghr_": r"[A-Za-z0-9]{20,}",
    "npm_ hf_ gsk_ r8_ lin_api_ ntn_ sbp_ napi_ pul- dp.pt.": r"[A-Za-z0-9]{30,}",
    "shpat_ shpss_ shpca_ dop_v1_ doo_v1_ rubygems_ dapi": r"[a-f0-9]{32,}",
    "xoxa- xoxb- xoxc- xoxe- xoxp- xoxr- xoxs- xapp-": r"\d[A-Za-z0-9-]{9,}",
    "pypi-Ag hvs. hvb. dckr_pat_ sntrys_ sntryu_ glsa_ glc_ figd_ ATATT PMAK-": r"[\w+/=-]{24,}",
    "sb_secret_ sq0atp- sq0csp- tskey- pscale_pw_ pscale_tkn_ AGE-SECRET-KEY-": r"[\w-]{22,}",
    "SG.": r"[\w-]{16,}\.[\w-]{16,}",
}


def _is_filled_in(found: Found) -> bool:
    """Documentation writes `ghp_xxxx` and `sk-ant-your-key-goes-here`."""
    return not compiled(r"(?i)[_.-](?:x{8,}$|your[_-])").search(found[0])


def _is_mixed(found: Found) -> bool:
    """Unlike a commit hash or a path."""
    return len(compiled("[a-z0-9][A-Z]").findall(found[0])) >= 5 and not found[0].isupper()


def _provider(prefixes: str, body: str) -> Rule:
    choice = "|".join(map(re.escape, prefixes.split()))
    return Rule("key", prefixes, f"{WORD_START}(?:{choice}){body}", _is_filled_in)


RULES = (
    Rule("private key", "-----BEGIN", _PRIVATE_KEY),
    Rule("private key", "-----END", _PRIVATE_KEY_TAIL),
    Rule("token", "eyJ", _JWT),
    Rule("token", "hooks.slack /webhooks/", _WEBHOOK),
    Rule("token", "0:AA", _TELEGRAM),
    *(_provider(prefixes, body) for prefixes, body in _SHAPES.items()),
    Rule("key", "AKIA", _AWS_SECRET, _is_mixed),
)
