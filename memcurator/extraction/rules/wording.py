"""Turn a sentence of a conversation into one that stands alone."""

import re

from memcurator.extraction.language.terms import (
    COMMANDS,
    GENERIC,
    STOP_WORDS,
    is_unspaced,
    terms_of,
)
from memcurator.extraction.rules.standalone import ORDERS

QUESTION_WORDS = {"what", "whats", "why", "how", "where", "who", "is", "are", "do", "does", "did"}

_PAUSE = r"(?: ?[,:;.!—–]+ ?| -+ )"
_MARKDOWN = re.compile(
    r"(?P<code>`[^`]{0,200}`)|\[(?P<label>[^][]{1,200})\]\([^()\s]{1,300}\)|\*\*(?!/)"
    r"|(?<![\w*/.])\*(?P<stressed>\w[^*]{0,80})\*(?![\w*])|(?<!\w)_(?P<slanted>[a-z]{1,20})_(?!\w)"
)
_LABEL = re.compile(r"\*\*[^*`]{1,50}(?:\*\*(?: \([^()]{1,40}\))?(?::| [—–-])|:\*\*) (?=[A-Z`])")
# Where something stood on the day (line numbers, process ids, hashes), and musings in brackets.
_ASIDE = re.compile(
    r" \((?:(?:see |at |around |~)?lines? \d|PID |`?[0-9a-f]{7,40}\b)"
    r"(?:`[^`]{0,80}`|[^()`]){0,80}\)"
    r"| \((?:I [^()`]{1,120}|[^()`]{12,120}\?)\)"
    r"| (?:at|on|around) lines? \d[\d–-]*"
)
_ORNAMENT = (
    r"(?:[^\w\s\x21-\x7e«„“¿¡「（]{1,4}|[-*+>]|#{1,6}|\d{1,2}[.)]) |\.{3} ?"  # emoji, bullets
)
_FILLER = (
    r"m*k|ok(?:ay)?|well(?! known)|so(?! many| much| far)|and|but|also|then|yes|yeah|yep"
    r"|actually|hm+|ah|oh|please|btw|fyi"
    r"|basically|in theory|however|similarly|maybe|perhaps|[a-d]\)|on second thoughts?"
    r"|(?:i think|i believe|i guess|i feel like|seems|(?:it )?turns out)(?: that)?"
    r"|from now on|going forward|in (?:the )?future|for future reference"
    r"|you(?:'re| are) (?:\w+ly )?right(?: that)?"
    r"|(?:remember|keep in mind|bear in mind|(?:don't|do not) forget)(?: this| that| to)?"
)
# These lead in only when a pause follows: "Stop, use tabs", but "Stop using tabs".
_INTERJECTION = (
    r"no(?:pe| no| wait)?|wait(?: no)?|stop|pause|right|exactly|agreed|understood|got it|sorry"
    r"|wrong|again|now|instead|(?:good|great|fair) \w+|makes (?:\w+ )?sense|found it|confirmed"
    r"|interesting|as expected|heads up|scratch that|never ?mind|change of plans?"
    r"|i changed my mind|that's (?:wrong|not right)|i told you|i was wrong|my mistake"
    r"|(?:now )?i (?:can )?(?:see|found|understand)(?: the \w+(?: \w+)?)?"
)
_ANNOUNCEMENT = (
    r"(?:here's |one |the |an? )?(?!never |no )(?:\w+ )?(?:cause|problem|issue|bug|catch|reason"
    r"|insight|gotcha|caveat|constraint|challenge|decision|fix|note|thing|detail)"
    r"(?: here| \d| to \w+(?: \w+){0,2}| worth \w+)?"
    r"|important|reminder|rule|why|high|medium|low|worth \w+ing"
)
_POLITENESS = (
    r"(?:can|could|shouldn't|why don't|what if) we|(?:can|could) you|let's|you (?:should|must)"
    r"|you (?:need|have) to|i(?: want|'d like| need| told) you to"
    r"|i(?= prefer)|i(?:'d| would)(?= (?:prefer|add|keep|use|make|put|go|define|store) )"
)
_LEAD_IN = re.compile(
    rf"{_ORNAMENT}|(?:{_FILLER})(?:{_PAUSE}| )|(?:{_INTERJECTION}){_PAUSE}"
    rf"|(?:{_ANNOUNCEMENT})(?: (?:is|was):? that|(?: is| was)?(?::| [—–-])) "
    r"|(?:note that|(?:this|that) means(?: that)?|(?:this|that|it) (?:is|happens) because) "
    r"|the (?:tests?|logs?|output|error(?: message)?) (?:reveal|suggest|confirm)s?(?: that)? "
    r"|(?:the|this) tests? (?:is failing|are failing|fails?|failed) because |lines? \d[\d–-]*: "
    rf"|no (?=use |we )|(?:{_POLITENESS})(?: just| also| please| maybe)* (?!be |have |not )"
)
_REFUSAL = re.compile(
    r"(?:you (?:should not|shouldn't|must not)|let's not|i would(?: not|n't)|i told you not to"
    r"|i don't want you to|i(?:'d| would) rather you (?:didn't|not)) ",
    re.IGNORECASE,
)
_PROPOSAL = re.compile(r", (?:can|could) (?:we|you) (?:just |please )?(?!not |be |have )")
_TAG = re.compile(
    r"(?:, (?:right|ok|okay|yes|yeah|no|or|thanks|(?:is|does) (?:it|that) \w+)|,? please)$",
    re.IGNORECASE,
)
_NO_APOSTROPHE = re.compile(r"nt(?:(?<=\b[Dd]ont)|(?<=\b(?:ca|is|wo)nt)|(?<=doesnt)|(?<=ouldnt))\b")


def plain(sentence: str) -> str:
    """The sentence on one line, without Markdown or the words that only lead into it."""
    text = " ".join(sentence.split()).replace("’", "'")
    if label := _LABEL.match(text):
        text = text[label.end() :]
    if "*" in text or "_" in text or "](" in text:
        text = _MARKDOWN.sub(_inner_text, text)
    if "(" in text or " line" in text:
        text = _ASIDE.sub("", text)
    text = _NO_APOSTROPHE.sub("n't", text)
    while (found := _LEAD_IN.match(_lowered(text))) and text[found.end() :].strip(" .!?"):
        text = text[found.end() :]
    if text.endswith("?") and (proposal := _PROPOSAL.search(text)):
        grounds, wanted = text[: proposal.start()], text[proposal.end() : -1]
        return f"{grounds}; {wanted}" if terms_of(grounds) else wanted
    if refusal := _REFUSAL.match(text):
        return f"Don't {text[refusal.end() :]}"
    return text


def finished(text: str) -> str:
    """With a capital and a full stop, where the script has them. A real question stays one."""
    if is_unspaced(text) or not text:
        return text
    first = text.partition(" ")[0].rstrip(",").replace("'", "").lower()
    # A short unknown word is more likely a tool's name, such as npm, than English.
    ordinary = len(first) > 4 or any(first in words for words in (STOP_WORDS, COMMANDS, GENERIC))
    if ordinary and first.isalpha() and text[: len(first)].islower():
        text = text[0].upper() + text[1:]
    if text.endswith(('."', ".)", "...", "؟", "।")):
        return text
    bare = text.rstrip(" .:!?,")
    untagged = _TAG.sub("", bare)
    proposes = untagged != bare or (first in ORDERS and first not in QUESTION_WORDS)
    return untagged + ("?" if text.endswith("?") and not proposes else ".")


def _lowered(text: str) -> str:
    """Letter for letter. Ignoring case would make the lead-ins slower to compile and to match."""
    return text.replace("İ", "I").lower()


def _inner_text(found: re.Match[str]) -> str:
    return found[found.lastgroup] if found.lastgroup else ""
