"""Turn a sentence of a conversation into one that stands alone."""

import re

from memcurator.extraction.language.cues import cues_in, tokens
from memcurator.extraction.language.terms import COMMANDS, STOP_WORDS, is_unspaced, terms_of

POINTERS = {"this", "that", "these", "those", "it", "its", "they", "thats", "theyre", "which"}
QUESTION_WORDS = {"what", "whats", "why", "how", "where", "who", "is", "are", "do", "does", "did"}

_PAUSE = r"(?: ?[,:;.!—–]+ ?| -+ )"
_MARKDOWN = re.compile(
    r"(?P<code>`[^`]{0,200}`)|\[(?P<label>[^][]{1,200})\]\([^()\s]{1,300}\)|\*\*(?!/)"
    r"|(?<![\w*/.])\*(?P<stressed>\w[^*]{0,80})\*(?![\w*])|(?<!\w)_(?P<slanted>[a-z]{1,20})_(?!\w)"
)
_LABEL = re.compile(r"\*\*[^*`]{1,50}(?:\*\*(?: \([^()]{1,40}\))?(?::| [—–-])|:\*\*) (?=[A-Z`])")
# Where something stood on the day: line numbers, process ids, hashes.
_ASIDE = re.compile(
    r" \((?:(?:see |at |around |~)?lines? \d|PID |`?[0-9a-f]{7,40}\b)(?:`[^`]{0,80}`|[^()`]){0,80}\)"
    r"| (?:at|on|around) lines? \d[\d–-]*"
)
_FILLER = (
    r"well|m*k|ok(?:ay)?|so|and|but|also|then|yes|yeah|yep|actually|hm+|ah|oh|please|btw|fyi|basically"
    r"|in theory|however|similarly|maybe|perhaps|(?:i think|i believe|i guess|i feel like|seems)(?: that)?"
    r"|from now on|going forward|in (?:the )?future|for future reference|on second thoughts?"
    r"|you(?:'re| are) (?:\w+ly )?right(?: that)?|(?:it )?turns out(?: that)?"
    r"|(?:remember|keep in mind|bear in mind|(?:don't|do not) forget)(?: this| that| to)?"
)
_INTERJECTION = (
    r"no(?:pe| no| wait)?|wait no|i changed my mind|wait|stop|right|exactly|agreed|understood|got it|sorry|wrong|again|now"
    r"|(?:good|great|fair) \w+|makes sense|found it|confirmed|interesting|as expected|heads up"
    r"|scratch that|never ?mind|change of plans?|that's (?:wrong|not right)|i told you"
    r"|i was wrong|my mistake|(?:now )?i (?:can )?(?:see|found|understand)(?: the \w+(?: \w+)?)?"
)
_ANNOUNCEMENT = (
    r"(?:here's |one |the )?(?:\w+ )?(?:cause|problem|issue|bug|catch|reason|insight|gotcha|caveat"
    r"|constraint)(?: here| \d)?|note|important|reminder|rule|why|fix|decision|high|medium|low"
)
_POLITENESS = (
    r"(?:can|could|shouldn't|why don't|what if) we|(?:can|could) you|let's|you should"
    r"|you must|you (?:need|have) to|i(?: want|'d like| need| told) you to|i(?:'d| would)?(?= prefer)|i(?:'d| would)(?= (?:add|keep|use|make|put|go|define|store) )"
)
_LEAD_IN = re.compile(
    rf"[^\w`\"'“(\[$@.~/<¿「-]+|(?:{_FILLER})(?:{_PAUSE}| )|(?:{_INTERJECTION}){_PAUSE}"
    rf"|(?:{_ANNOUNCEMENT})(?: (?:is|was):? that|(?: is| was)?(?::| [—–-])) "
    r"|(?:note that|(?:this|that) means(?: that)?|(?:this|that|it) (?:is|happens) because) "
    rf"|no (?=use |we )|(?:{_POLITENESS})(?: just| also| please| maybe)* (?!be |have |not )",
    re.IGNORECASE,
)
_REFUSAL = re.compile(
    r"(?:you (?:should|must) not|you shouldn't|let's not|i would not|i wouldn't|i told you not to|i don't want you to) ",
    re.IGNORECASE,
)
_TAG = re.compile(
    r", (?:right|ok|okay|yes|yeah|no|or|please|thanks|(?:is|does) (?:it|that) \w+)$| please$",
    re.IGNORECASE,
)
_NO_APOSTROPHE = re.compile(r"(?<!\S)([Dd]o|does|did|is|are|should|would|ca|wo)nt\b")
_FIRST_PERSON = {"i", "im", "ill", "ive", "above", "below"}
_SECOND_PERSON = {"you", "youre", "your", "me", "my"}


def plain(sentence: str) -> str:
    """The sentence on one line, without Markdown or the words that only lead into it."""
    text = " ".join(sentence.split()).replace("’", "'")
    if label := _LABEL.match(text):
        text = text[label.end() :]
    text = _NO_APOSTROPHE.sub(r"\1n't", _ASIDE.sub("", _MARKDOWN.sub(_inner_text, text)))
    while (found := _LEAD_IN.match(text)) and terms_of(text[found.end() :]):
        text = text[found.end() :]
    if refusal := _REFUSAL.match(text):
        return f"Don't {text[refusal.end() :]}"
    return text


def finished(text: str) -> str:
    """With a capital and a full stop, where the script has them. A real question stays one."""
    if is_unspaced(text) or not text:
        return text
    first = text.partition(" ")[0].rstrip(",").replace("'", "")
    # A short unknown word is more likely a tool's name, such as npm, than English.
    if (
        first.isalpha()
        and first.islower()
        and (len(first) > 4 or first in STOP_WORDS or first in COMMANDS)
    ):
        text = text[0].upper() + text[1:]
    if text.endswith(('."', ".)")):
        return text
    bare = text.rstrip(" .:!?,")
    untagged = _TAG.sub("", bare)
    proposes = first.lower() in {*COMMANDS, "always", "never"} - QUESTION_WORDS or untagged != bare
    return untagged + ("?" if text.endswith("?") and not proposes else ".")


def needs_rewording(text: str) -> bool:
    """Whether it still leans on the conversation: it asks, hedges, points back or says "I"."""
    words = tokens(text)
    if not words or words[0] in POINTERS or text.endswith(("?", "？")) or "..." in text:
        return True
    commands = words[0] in COMMANDS or words[0] in ("always", "never")
    if commands and not {"it", "them"}.isdisjoint(words[:3]):
        return True
    personal = _FIRST_PERSON if commands else _FIRST_PERSON | _SECOND_PERSON
    return not personal.isdisjoint(words) or "unnamed" in cues_in(text.partition(". ")[0])


def _inner_text(found: re.Match[str]) -> str:
    return found[found.lastgroup] if found.lastgroup else ""
