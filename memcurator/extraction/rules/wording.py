"""Turn a sentence of a conversation into one that stands alone."""

import re

from memcurator.extraction.language.cues import tokens
from memcurator.extraction.language.terms import COMMANDS, STOP_WORDS, is_unspaced, terms_of

_PAUSE = r"(?:\s*[,:;.!—–]+\s*|\s+-+\s+)"
_MARKDOWN = re.compile(
    r"(?P<kept>`[^`]{0,200}`)|\[(?P<label>[^][]{1,200})\]\([^()\s]{1,300}\)"
    r"|\*\*(?![/.])|(?<![\w*/.])\*(?P<stressed>\w[^*]{0,80})\*(?![\w*])"
    r"|(?<!\w)_(?P<slanted>[a-z]{1,20})_(?!\w)"
)
_LEAD_IN = re.compile(
    r"[^\w`\"'“(\[$@.~/<¿「-]+"
    r"|(?:ok(?:ay)?|so|and|but|also|yeah|yep|actually|hm+|ah|oh|please|btw|fyi|again|basically"
    r"|however|maybe|perhaps|i (?:think|believe|guess|feel like)(?: that)?|from now on"
    r"|going forward|in (?:the )?future|for future reference|on second thoughts?"
    rf"|you(?:'re| are) (?:\w+ly )?right(?: that)?|(?:it )?turns out(?: that)?)(?:{_PAUSE}|\s+)"
    r"|(?:no(?:pe| no)?|yes|wait|stop|well|right|exactly|agreed|understood|got it|sorry|wrong"
    r"|(?:good|great|fair) \w+|found it|confirmed|interesting|scratch that|never ?mind"
    r"|change of plans?|that's (?:wrong|not right)|i told you|i was wrong|my mistake"
    r"|(?:now )?i (?:can )?(?:see|found|understand)(?: the (?:\w+ )?(?:issue|problem|bug|cause))?"
    rf"(?: now)?){_PAUSE}"
    r"|(?:(?:here's |one |the )?(?:\w+ )?(?:cause|problem|issue|bug|catch|reason|insight|gotcha"
    r"|caveat)(?: here)?|note|important|reminder|rule|why|fix|decision)"
    r"(?: (?:is|was):? that |(?: is| was)?(?::| [—–-])\s+)"
    rf"|(?:remember|keep in mind|bear in mind|(?:don't|do not) forget)(?: this)?(?: that | to |{_PAUSE}| )"
    r"|(?:note|(?:this|that) means|(?:this|that|it) (?:is|happens) because)(?: that)? "
    r"|(?:(?:can|could|should|shouldn't|why don't|what if) we|(?:can|could) you|let's|you should"
    r"|you (?:need|have) to|i(?: want|'d like| need) you to)(?: just| also| please| maybe)* ",
    re.IGNORECASE,
)
_TAIL = re.compile(r"(?:,? (?:right|ok|okay|please|thanks|though)|, no)?[\s.:!?,]*$", re.IGNORECASE)
_APOSTROPHE_LEFT_OUT = re.compile(
    r"(?<!\S)(do|does|did|is|are|should|would|ca|wo)nt\b", re.IGNORECASE
)
POINTERS = {
    "this",
    "that",
    "these",
    "those",
    "it",
    "its",
    "they",
    "thats",
    "theyre",
    "which",
    "both",
}
_CONVERSATIONAL = {"i", "im", "ill", "ive", "you", "youre", "your", "above", "below", "option"}
_LEAST_TERMS = 2


def plain(sentence: str) -> str:
    """The sentence on one line, without Markdown or the words that only lead into it."""
    text = " ".join(_MARKDOWN.sub(_inner_text, sentence).split()).replace("’", "'")
    text = _APOSTROPHE_LEFT_OUT.sub(r"\1n't", text)
    while (found := _LEAD_IN.match(text)) and len(terms_of(text[found.end() :])) >= _LEAST_TERMS:
        text = text[found.end() :]
    return text


def finished(text: str) -> str:
    """With a capital and a full stop, where the script has them."""
    if is_unspaced(text) or not text:
        return text
    first = text.partition(" ")[0].rstrip(",").replace("'", "")
    # A short unknown word is more likely a tool's name, such as npm, than English.
    if first.isalpha() and first.islower() and (len(first) > 4 or first in STOP_WORDS | COMMANDS):
        text = text[0].upper() + text[1:]
    return _TAIL.sub("", text, count=1) + "."


def points_back(text: str) -> bool:
    """Whether it opens with a word that means nothing without the sentence before."""
    return not POINTERS.isdisjoint(tokens(text)[:1])


def needs_rewording(text: str) -> bool:
    return points_back(text) or not _CONVERSATIONAL.isdisjoint(tokens(text))


def _inner_text(found: re.Match[str]) -> str:
    return found[found.lastgroup] if found.lastgroup else ""
