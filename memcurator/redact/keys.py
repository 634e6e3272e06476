"""Secrets known by their shape alone."""

import re
from collections.abc import Callable

from memcurator.redact.detector import WORD_START, Detector, Found, compiled
from memcurator.redact.values import is_generated, looks_random

_JWT = rf"{WORD_START}(?:[ps]k\.)?eyJ[\w-]{{8,500}}+\.[\w-]{{8,}}+(?:\.[\w-]++){{0,3}}"
_WEBHOOK = (
    r"(?:hooks\.slack\.com/(?:services|workflows|triggers)|discord(?:app)?\.com/api/webhooks"
    r"|webhook\.office\.com/webhookb2|hooks\.zapier\.com/hooks/catch)/(?P<secret>[\w/@-]{24,})"
)
_TELEGRAM = r"(?<!\d)\d{8,12}:AA[\w-]{30,}"
# It has no prefix, so it is looked for only beside a key id.
_AWS_SECRET = r"(?<![\w+/.-])[A-Za-z0-9+/]{40}(?![\w+/=-]|\.\w)"

# Providers' prefixes, and what follows them.
_SHAPES = {
    "AIza": r"[\w-]{30,}",
    "AQ. ya29. GOCSPX- 1//0": r"[\w-]{20,}",
    "AKIA ASIA ABIA ACCA": r"[A-Z0-9]{16}\b",
    "sk- sk_ xai- pplx- csk- nvapi- tvly- lsv2_ pcsk_": r"(?=[\w-]{0,30}[A-Za-z0-9]{16})[\w-]+",
    "sk-ant- sk-proj- sk-svcacct- github_pat_ glpat- glrt- gldt- glptt-": r"[\w-]{20,}",
    "sk_live_ sk_test_ sk_prod_ rk_live_ rk_test_ rk_prod_ whsec_": r"[A-Za-z0-9+/]{16,}=*",
    "ghp_ gho_ ghu_ ghs_ ghr_": r"[A-Za-z0-9]{20,}",
    "npm_ hf_ gsk_ r8_ lin_api_ ntn_ sbp_ napi_ pul- dp.pt.": r"[A-Za-z0-9]{30,}",
    "shpat_ shpss_ shpca_ shppa_ dop_v1_ doo_v1_ dor_v1_ rubygems_ dapi": r"[a-f0-9]{32,}",
    "xoxa- xoxb- xoxc- xoxe- xoxo- xoxp- xoxr- xoxs- xapp-": r"\d[A-Za-z0-9-]{9,}",
    "pypi-Ag hvs. hvb. dckr_pat_ sntrys_ sntryu_ glsa_ glc_ figd_ ATATT PMAK-": r"[\w+/=-]{24,}",
    "sb_secret_ sq0atp- sq0csp- tskey- pscale_pw_ pscale_tkn_ AGE-SECRET-KEY-": r"[\w-]{22,}",
    "SG.": r"[\w-]{16,}\.[\w-]{16,}",
}
# Prefixes that are rare, or that a word could have, count only before random characters.
_RARE_SHAPES = {
    "glcbt- glffct- glft- glimt- glagent- gloas- glsoat- GR1348941 sk-admin-": r"[\w-]{20,}",
    "dnkey- duffel_test_ duffel_live_ fio-u- fo1_ HRKU- sha256~ tk-us- tfp_": r"[\w=-]{36,}",
    "pscale_oauth_ xkeysib- sgp_ s-s4t2ud- s-s4t2af- CFPAT- AQVN EAAA": r"[\w=-]{32,}",
    "p8e- ico- pnu_ rdme_ api_org_ CLOJARS_ squ_ sqp_ sqa_ nfp_": r"[A-Za-z0-9]{32,}",
    "shippo_live_ shippo_test_ dp.st. dp.sa. dp.ct.": r"[\w.]{39,}\w",
    "AKCp cmVmd EZAK EZTK EAAC EAAM": r"[A-Za-z0-9]{54,}",
    "ops_eyJ eyJrIjoi ZXlKaGJHY2lP ABSK bedrock-api-key- fm1a_ fm1r_ fm2_": r"[\w+/=-]{60,}",
    "LTAI sm_aat_ sm_pat_ sm_sat_ NRAK- NRII- NRJS- FLWSECK- FLWSECK_TEST-": r"[\w-]{12,}",
    "sl. sl.u.": r"[\w=-]{130,}",
    "dt0c01. pat. sat.": r"[\w-]{22,24}\.[A-Za-z0-9]{24,}",
    "key-": r"[a-f0-9]{32}\b",
    "v1.0-": r"[a-f0-9]{24}-[a-f0-9]{100,}",
    "API-": r"[A-Z0-9]{26,}\b",
    "A3-": r"[A-Z0-9]{6}(?:-[A-Z0-9]{5,11}){4,5}\b",
}
# Keys that are known by their middle or end: a hint, and the whole key.
_OTHER_SHAPES = {
    "0Q~": r"[\w~.]{3}\dQ~[\w~.-]{30,36}[\w~-]",  # Microsoft Entra
    ".atlasv1.": r"[A-Za-z0-9]{14}\.atlasv1\.[\w=-]{60,}",  # Terraform
    "_mmk": r"[A-Za-z0-9]{6}_[A-Za-z0-9]{29}_mmk",  # MaxMind
    "-us0": r"[a-f0-9]{32}-us\d\d?\b",  # Mailchimp
    ".acc_ .acc-": r"[a-z]{2,8}_\w{5,30}\.\w{4,6}\.acc[_-][\w-]{10,32}\.[\w+/=-]{30,}",  # Authress
    "0": (
        r"SK[a-f0-9]{32}\b"  # Twilio
        r"|pat[A-Za-z0-9]{14}\.[a-f0-9]{64}\b"  # Airtable
        r"|[MNO][A-Za-z0-9]{22,27}\.[\w-]{6,7}\.[\w-]{27,}"  # Discord
        r"|[a-f0-9]{32}\.[A-Za-z0-9]{16}\b"  # Zhipu
    ),
}
# A key may go on after a dot; the next word of a sentence, or a file's ending, does not.
_DOTTED_PARTS = r"(?:\.(?![A-Z]?[a-z]{1,12}\b)[\w-]{6,}|\.\d{1,3}(?=\.\w{6}))*"


def _is_filled_in(found: Found) -> bool:
    """Documentation writes `ghp_xxxx` and `sk-ant-your-key-goes-here`."""
    return not compiled(r"(?i)[_.-](?:x{8,}$|your[_-])").search(found[0])


def _is_mixed(found: Found) -> bool:
    """Unlike a commit hash or a path."""
    return len(compiled("[a-z0-9][A-Z]").findall(found[0])) >= 5 and not found[0].isupper()


def _has_random_body(found: Found) -> bool:
    return _is_filled_in(found) and (looks_random(found["body"]) or _is_random(found))


def _is_random(found: Found) -> bool:
    return is_generated(compiled("[_.-]").sub("", found[0]))


def _provider(prefixes: str, body: str, accepts: Callable[[Found], bool]) -> Detector:
    choice = "|".join(map(re.escape, prefixes.split()))
    pattern = f"{WORD_START}(?:{choice})(?P<body>{body}){_DOTTED_PARTS}"
    return Detector("key", prefixes, pattern, accepts)


DETECTORS = (
    Detector("token", "eyJ", _JWT),
    Detector("token", "hooks.slack hooks.zapier /webhook", _WEBHOOK),
    Detector("token", "0:AA", _TELEGRAM),
    *(_provider(prefixes, body, _is_filled_in) for prefixes, body in _SHAPES.items()),
    *(_provider(prefixes, body, _has_random_body) for prefixes, body in _RARE_SHAPES.items()),
    *(Detector("key", hint, rf"\b(?:{key})", _is_random) for hint, key in _OTHER_SHAPES.items()),
    Detector("key", "AKIA", _AWS_SECRET, _is_mixed),
)
