"""The words that give a rule its structure, and the tokens that the reader takes.

Other languages are first rewritten into the same few English signs, so one reader serves all.
"""

import re

from memcurator.language.words import has_unspaced
from memcurator.matching.vocabulary import listed, normalised, stems

# Ranges this wide take milliseconds to compile, so their patterns stay strings until needed.
_HAN = "\u3005\u3400-\u9fff"
_KATAKANA = "\u30a1-\u30fa\u30fc"
_HANGUL = "\uac00-\ud7a3"
_LETTER = r"[\w\u0591-\u05bd\u064b-\u065f\u0900-\u0963\u0981-\u0e4e]"  # \w leaves out vowel signs

NEGATIONS = listed("""
    not no never cannot nothing none nor neither ❌ 🚫 ⛔ ✗
    nicht kein keine keinen nie niemals jamais pas nunca não не
""")
# These negate too, but two of them cancel out: "never skip", "do not disable".
REFUSALS = listed("""
    avoid avoids avoided skip skips skipped omit omits omitted forget stop stopped disable disables
    disabled forbid forbids forbidden ban bans banned prohibited disallow disallowed discouraged
    deprecated dropped abandoned obsolete optional unnecessary unsupported ignore ignores
    refuse rarely seldom hardly
    vermeide vermeiden verboten deaktiviert évite éviter évitez interdit evita evitar prohibido
""")
# Opens what was not chosen: "A instead of B".
CONTRASTS = listed("instead_of statt anstatt")
COMPARISONS = listed("prefer prefers preferred favor favour favors choose")
EXCEPTIONS = listed("unless except until without ohne außer sans sauf sin")
CONDITIONS = listed("if when whenever where while once wenn falls si quand cuando")
# When the words that follow happen, next to the rest of the sentence.
TIMES = {"before": 1, "vor": 1, "bevor": 1, "avant": 1, "antes": 1} | dict.fromkeys(
    ("after", "nach", "apres", "despues"), -1
)
ASIDES = listed("because since so e.g i.e like such which otherwise weil damit parce porque")
TURNS = listed("but however then aber sondern mais pero sino ; — – → ✅")
SENTENCE_ENDS = listed(". ! ? 。")

# What follows is the thing chosen: "use X", "built with X".
CHOOSERS = COMPARISONS | listed("""
    use uses using with via by follow follows
    verwende verwenden nutze mit utilise utilisez avec usa usar utiliza con
""")
# What follows is chosen, or else is where the rule holds: "deploy to X", "use tabs in X".
PLACES = listed("in on to at from under into as inside auf im dans sur en")
# "On" brings in a choice only after one of these: "hosted on X", but "fails on X".
FOOTINGS = stems("host run deploy release base rebase build listen live")
SCOPES = listed("for of during per within outside across against für bei pour para")
PREPOSITIONS = PLACES | SCOPES
# What came before is the subject.
LINKS = listed("is are be was were ist sind est sont es son")
AUXILIARIES = LINKS | listed("must should shall can may will do does has have need needs uses")
EITHER = listed("or / oder ou")
ALTERNATIVES = EITHER | listed("and und et")
# The words on either side of one of these cannot change places.
DIRECTED = listed("to from into than on")
# Each pair turns the word that follows the other way.
OPPOSED = [
    listed(pair)
    for pair in ("to from", "into from", "over under", "all some", "in outside", "inside outside")
]
# Under one of these as a heading, a rule's words may describe what not to do.
FAULTS = stems("anti antipattern bad wrong mistake pitfall problem symptom")
QUOTES = {"`": "`", '"': '"', "“": "”"}
ARTICLES = listed("a an the der die das dem den le la les el los las")
LIST_GLUE = ALTERNATIVES | {","}
# After a comma, these open a new statement and not the next item of a list.
OPENERS = CHOOSERS | listed("always only just it they we you this that there instead run do")

_PHRASES = {
    r"instead of|rather than|in place of|as opposed to|in favou?r of|au lieu de"
    r"|en (?:lugar|vez) de": "instead_of",
    r"(?:mov|migrat|switch)\w+ (?:off(?: of)?|away from)|no longer|free (?:of|from)"
    r"|refrain from|turn(?:ed|s)? off": "not",
    r"not (?:only|just)|make sure|be sure|in order": "",
    r"prior to|ahead of": "before",
    r"at most|no more than|up to(?= \d)": "max",
    r"at least|no (?:less|fewer) than": "min",
    r"due to|owing to|now that": "because",
    r"as well as|along with|together with|plus": "and",
    r"by hand": "manually",
    r"for (?:example|instance)": "e.g",
}
_SYMBOLS = {r" --? ": "—", r"->|=>": "→", r"(?:>=?|≥)(?= ?\d)": "min", r"(?:<=?|≤)(?= ?\d)": "max"}
_SIGNS = [*_PHRASES.values(), *_SYMBOLS.values()]
_ANY_PHRASE = rf"(?i)\b(?:({')|('.join(_PHRASES)}))\b|({')|('.join(_SYMBOLS)})"
_REPLACEMENT = (
    r"(?i)\b(?:(?:switch|mov|migrat)\w+ from (\S+) to|replaced? (\S+) (?:with|by)) ([^\s,;]*\w`?)"
)
_CJK_PHRASES = {
    r"([^\s、。,;はでにを]{1,40})\s*(?:ではなく|の代わりに|ではなくて|대신)、?": r" not \1 ; ",
    r"([^\s、。,;はでにを]{1,40})\s*を(?:使用|利用|使[ういっわ])": r" use \1 ",
    rf"([{_HAN}{_KATAKANA}]{{1,20}})で(?![はきす])": r" with \1 ",
    r"하세요|하십시오|합니다|한다|하지(?= *[않마말])": " ",
    r"ないといけ(?:ない|ません)|なければな(?:らない|りません)": " ",
    r"而不是|而非": " instead_of ",
    r"(?:不要|不得|不能|不可以?|不应该?|不允许|不需要|不再|不必|禁止|严禁|避免|切勿|请勿|无需|不(?![同过断仅])"
    r"|别(?=[用把在])|ない|ません|せず|않\w*|금지|마세요|말\s?것)": " not ",
    r"使用|采用|改用|(?<=not )用": " use ",
    r"必须|必須|应该|应当|需要|务必|一律|始终|总是|所有": "",
    r"必ず|常に|[的了请要和与]": " ",
    r"、": ",",
    r"[\u3041-\u3096]+": " ",  # what is left of hiragana is endings and particles
    rf"[{_HAN}]+|[{_KATAKANA}]+|[{_HANGUL}]+": r" \g<0> ",
}
_TOKEN = (
    r"(?:\d{4}-\d\d-\d\dT)?\d\d?(?::\d\d)+[\w.+]*\b|\d{1,3}(?:,\d{3})+(?!\d)"
    r"|(?:#|[.~@*]*/|(?<![\w)`*])\.)?"
    rf"{_LETTER}+(?:(?:[./\\@*]+|::|-)\w+)*(?:/|\+\+|#|(?<=[a-z]):\d+\b)?"
    r"|[=!]==?|&&|\|\||\?\?|[.!?](?=[\s\"')*]|$)|[`\"“”,;:()/=—–→。❌🚫⛔✗✅]"
)


def tokens(text: str) -> list[str]:
    """Words, names, paths and punctuation. A phrase that acts as one word is given as one."""
    text = normalised(text)
    if " from " in text or "replace" in text.lower():  # most texts need not pay for the pattern
        text = re.sub(_REPLACEMENT, r"use \3 instead_of \1\2", text)
    text = re.sub(_ANY_PHRASE, _sign, text)
    if has_unspaced(text):
        for pattern, replacement in _CJK_PHRASES.items():
            text = re.sub(pattern, replacement, text)
    return re.findall(_TOKEN, text)


def _sign(found: re.Match[str]) -> str:
    return f" {_SIGNS[(found.lastindex or 1) - 1]} "
