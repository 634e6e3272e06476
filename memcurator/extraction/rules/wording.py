"""Take a sentence out of its conversation, and tell whether it can stand alone."""

import re
import unicodedata

from memcurator.language.markdown import without_markup
from memcurator.language.words import STOP_WORDS, has_unspaced, split_words

VERBS = (
    "add|allow|ask|avoid|build|call|check|commit|create|define|deploy|document|edit|explain|fix"
    "|follow|format|import|include|indent|install|keep|leave|lint|log|make|merge|mock|name|pass|pin"
    "|prefer|prefix|push|put|raise|read|rebase|reply|retry|return|reuse|run|save|send|set|sort"
    "|squash|stick|stop|store|test|throw|treat|update|use|validate|wrap|write"
)

_PAUSE = r"(?: ?[,:;.!—–]+ ?| -+ )"
_LEAD_IN = re.compile(
    r"(?:(?:ok(?:ay)?|so(?! many| much| far)|and|but|also|yes|yeah|actually|hm+|ah|oh|hey|please"
    r"|btw|fyi|from now on|going forward|in (?:the )?future|on second thoughts?|note that"
    r"|i told you(?= not to)|you(?:'re| are) (?:\w+ly )?right(?: that)?|(?:it )?turns out(?: that)?"
    r"|(?:remember|keep in mind|(?:don'?t|do not) forget)(?: this| that| to)?)"
    rf"(?:{_PAUSE}| )"
    # These lead in only before a pause: "Stop, use tabs", but "Stop using tabs".
    r"|(?:no(?:pe)?|wait|stop|wrong|again|instead|important|note|rule|found it|good catch"
    rf"|scratch that|i was wrong|one (?:more )?thing|that works|(?:looks )?good|thanks){_PAUSE}"
    r"|no (?=use |we )|the (?:problem|issue|catch) (?:is|was) that "
    r"|(?:let'?s|i(?:'d)?(?= prefer)) "
    r"|(?:(?:can|could) (?:we|you)|make sure (?:to|you)|i want you to) (?=always |never ))+",
    re.IGNORECASE | re.ASCII,
)
CODE_SPAN = re.compile(r"`[^`]*`")
_LEANS = re.compile(
    r"^(?:it|its|that|they|here)\b|[?？؟]|\.\.\.|:$"
    r"|\b(?:i|now|currently|yet|today|above|below|again|these|those)\b"
    r"|\bthis\b(?! (?:repo|repository|monorepo|project|codebase)\b)"
    r"|\b(?:is|are)(?:n't| not)? (?!missing|\w*thing|string)\w+ing\b(?!.* because )"
    # "It" or "that" comes before anything that it could stand for.
    rf"|^(?:[\w']+ ){{1,3}}(?:it|them)\b|\b(?:in|on|to|of|for|with|like|do) that\b"
    rf"|^(?:never |always |don't )?(?!check|test|validate)(?:{VERBS}) that\b",
    re.IGNORECASE,
)


def split_lead_in(sentence: str) -> tuple[str, str]:
    """`Ok, remember: use tabs` is `Ok, remember: ` and `use tabs`. Markdown is left out."""
    text = " ".join(without_markup(sentence).split()).replace("’", "'")
    text = re.sub(r"\b([Dd]on)t\b", r"\1't", text)
    if text and unicodedata.category(text[0]) == "So":  # an emoji
        text = text[1:].lstrip("\ufe0f ") or text
    found = _LEAD_IN.match(text)
    if not found or not split_words(text[found.end() :]):
        return "", text
    return found[0], re.sub(r"^not to ", "don't ", text[found.end() :])


def worded(sentence: str) -> str:
    """Without its lead-in, and with a capital and a full stop where the script has them."""
    lead_in, text = split_lead_in(sentence)
    if has_unspaced(text) or not text:
        return text
    first = text.partition(" ")[0].rstrip(",").partition("'")[0]
    # A short unknown word is more likely a tool's name, such as npm, than English.
    ordinary = len(first) > 4 or first in STOP_WORDS or first in VERBS.split("|")
    if ordinary and first.isalpha() and first.islower():
        text = text[0].upper() + text[1:]
    if lead_in.lower().endswith(("we ", "you ")):  # "Can we always squash?" asks nothing
        text = text.rstrip("?")
    return text if text.endswith(("?", "؟", "।", "...", '."', ".)")) else text.rstrip(" .:!,") + "."


def needs_rewording(text: str) -> bool:
    """Whether it asks, points back at the conversation, says "I" or tells of one moment."""
    opening = CODE_SPAN.sub("code", text).partition(". ")[0]
    return not split_words(opening) or bool(_LEANS.search(opening))
