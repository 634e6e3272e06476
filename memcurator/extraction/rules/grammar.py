"""The few ways in which a person plainly states a standing rule.

The forms name no subject matter and ignore the rest of the session, so a rule is found wherever it
is said and whatever it is about.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from memcurator.extraction.rules.dialogue import Message, Sentence, continuation
from memcurator.extraction.rules.languages import possible_languages
from memcurator.extraction.rules.wording import VERBS, split_lead_in
from memcurator.language.words import has_unspaced, split_words
from memcurator.model.topics import Category

_LONGEST_RULE = 300  # characters, with its reason
_LAST_WORDS = 3  # sentences

_REASON = r"\b(?:because|since|otherwise|or else)\b"
_INSTEAD = r"(?:\b(?:instead of|rather than)|, (?:not|never)| not) "
_DO = rf"(?:{VERBS})\b"
_BUT_DO = rf"[,;] (?:instead )?{_DO}"
_DONT = r"(?:don'?t|do not|avoid|stop(?= \w+ing))"
_SCOPE = r"(?:(?:when|whenever|before|after|if|for|in) [^,]{3,80}, )?"
_SUBJECT = r"(?!(?:i|there|what|why|how)\b)(?:[^\s,]+ ){1,6}"
_MUST = r"must (?!have been|be (?:an?|the|broken|wrong)\b)"  # and not "it must be the cache"
_HERE = r"in this (?:repo|repository|project|codebase)"
_EACH_TIME = r"\b(?:whenever|(?:before|after) (?:every|each|any|\w+ing any))\b"
_AS_A_HABIT = r"\b(?:whenever|(?:before|after) \w+ing)\b"
# "Never saw that" and "always fails" only leave out their subject.
_ORDER = (
    r"(?!\d|(?:\w+[^e]ed|\w+[^su]s|been|seen|saw|see|heard|had|got|get|know|knew|think|thought"
    r"|understand|care|worry|bother|want|need|like|happy|good|the|an?)\b)"
)
# An object with no article is a kind of thing, and not the one at hand.
_ANY = (
    r"(?!(?:the|an?|it|them|this|that|me|my|your|all|to|up|on|in|at|of|for|with|about|if|when|until"
    r"|and|or|so|there|here|\w+thing|anymore)\b)\S"
)

CHANGE_OF_MIND = re.compile(
    r"(?i)(?:(?:no|wait|hm+|oh),? )?(?:actually(?=,)|scratch that|forget that|on second thoughts?"
    r"|i was wrong|i changed my mind|vergiss das|doch lieber|oublie ça|finalement|olvida eso"
    r"|pensándolo bien|やっぱり|算了|还是改|還是改)"
)
_REMEMBER = re.compile(r"(?i)remember|in mind|forget|from now|going forward|future|rule")
_REMEMBER_THAT = re.compile(r"(?i)(?:please )?remember (?:this|that)[.!]*")
_OBJECTS = re.compile(
    r"(?i)(?:no|nope|wrong|that'?s (?:wrong|not right))\b ?[,.!:—–-]|no use |i told you"
)
_GIVES_REASON = re.compile(r"(?i)(?:because|otherwise|or else|(?:the )?reason|it|they|that|this)\b")
# What ties a sentence to the task at hand, or leaves it unsure.
_PASSING = re.compile(
    r"(?i)\b(?:for now|yet|this time|right now|today|yesterday|maybe|might|probably|never ?mind)\b"
    r"|^(?!.*\b(?:always|never)\b).*(?:, just |\bfirst\W*$)|\b(?:option|line|step) \d"
    r"|\b(?:make (?:any )?changes|(?:change|modify|edit|write) any (?:code|files))\W*$"
    r"|\b(?:vorerst|diesmal|pour l'instant|cette fois|por ahora|esta vez)\b"
    r"|今回|とりあえず|一旦|暂时|暫時|这次|這次|일단|이번"
)


class Form(NamedTuple):
    why: str
    pattern: str  # of the sentence without its lead-in
    category: Category | None = None


_STANDING = "you stated a standing rule"
_REMEMBERED = "you asked to remember it"
_CORRECTED = "you corrected the agent"
_ENGLISH = (
    Form(_STANDING, rf"{_SCOPE}(?:we )?(?:always|never) {_ORDER}"),
    Form(_STANDING, rf"{_SUBJECT}(?:must|should|ha(?:s|ve) to|needs? to) (?:always|never) "),
    Form(_STANDING, rf"{_SUBJECT}{_MUST}(?:not |.*{_REASON})"),
    Form(_STANDING, rf"(?:(?:every|all|each) {_SUBJECT}|{_ANY}\S*s ){_MUST}(?!pass\b)"),
    Form(_STANDING, rf"{_SCOPE}{_DONT} {_ORDER}(?:\w+ {_ANY}|.+(?:{_REASON}|{_BUT_DO}))"),
    Form(_STANDING, rf"(?:we )?(?:only )?use (?:{_ANY}.*{_INSTEAD}|.*(?:{_REASON}|, never ))"),
    Form(_STANDING, rf"(?:we )?{_DO} .*{_EACH_TIME}"),
    Form(_STANDING, rf"(?:we|you) (?:should|must) (?:not )?{_DO} .*{_AS_A_HABIT}"),
    Form(_STANDING, rf"we (?:use|only) .*{_HERE}|{_HERE},? we "),
    Form("you stated a preference", rf"(?:we )?prefer {_ANY}", "preference"),
    Form("you made a choice", rf"(?:we (?:decided|chose)|go with \w\w).*{_REASON}", "decision"),
)


class StatedRule(NamedTuple):
    sentences: Sequence[Sentence]  # next to each other: the rule, and its reason or other half
    why: str
    category: Category | None


def stated_rules(messages: Sequence[Message]) -> Iterator[StatedRule]:
    for message in messages:
        taken: list[Sentence] = []
        for sentence in _own_words(message):
            if sentence not in taken and (form := _form_of(sentence)):
                taken = _with_its_reason(sentence)
                corrects = objects(message) and form.why != _REMEMBERED
                yield StatedRule(taken, form.why, "correction" if corrects else form.category)


def objects(message: Message) -> bool:
    """Whether it refuses a tool call, or opens with a no."""
    return message.turn.kind == "rejection" or bool(_OBJECTS.match(message.sentences[0].plain))


def _own_words(message: Message) -> Sequence[Sentence]:
    if message.typed:
        return message.sentences
    if not message.human or message.turn.kind == "pasted":
        return []
    # People add a line of their own after what they paste.
    last = message.sentences[-_LAST_WORDS:]
    return [each for each in last if each.line == last[-1].line and not each.listed]


def _form_of(sentence: Sentence) -> Form | None:
    lead_in, text = split_lead_in(sentence.text)
    asks = sentence.asks and not re.search(r"(?i)(?:can|could) (?:we|you) $", lead_in)
    too_short = len(sentence.terms) < 2 or (len(split_words(text)) < 2 and not has_unspaced(text))
    unfit = too_short or len(text) > _LONGEST_RULE or text.endswith(":")
    if asks or unfit or _PASSING.search(text):
        return None
    marked = any(_REMEMBER_THAT.fullmatch(each.plain) for each in continuation(sentence)[:1])
    if lead_in.lower().startswith("i told you"):
        return Form(_CORRECTED, "")
    # "Remember to push" is mostly an errand.
    is_errand = lead_in.endswith(" to ") and not re.search(r"\b(?:when|before|after|every)", text)
    if marked or (_REMEMBER.search(lead_in) and not is_errand):
        return Form(_REMEMBERED, "")
    for form in _ENGLISH:
        if _opens(text, form.pattern):
            return form
    corrects = objects(sentence.message) or CHANGE_OF_MIND.match(lead_in)
    if corrects and _opens(text, rf"{_DO} {_ANY}\S* \S|(?:we )?use {_ANY}"):
        return Form(_CORRECTED, "")
    return _foreign_form(sentence.plain)


def _foreign_form(text: str) -> Form | None:
    for language in possible_languages(text):
        for form in (
            Form(_REMEMBERED, language.remember),
            Form(_CORRECTED, language.correction, "correction"),
            Form(_STANDING, language.always),
        ):
            if _opens(text, form.pattern) and not _opens(text, f".*(?:{language.complaint})"):
                return form
    return None


def _opens(text: str, pattern: str) -> bool:
    return bool(re.match(pattern, text.lower()))


def _with_its_reason(first: Sentence) -> list[Sentence]:
    """`Never use npm. Always use pnpm. It is faster.` is one rule."""
    taken = [first]
    for following in continuation(first):
        too_long = following.end - first.start > _LONGEST_RULE
        if too_long or following.asks or not _completes(taken[-1], following):
            break
        taken.append(following)
    return taken


def _completes(rule: Sentence, following: Sentence) -> bool:
    lead_in, text = split_lead_in(following.text)
    if _PASSING.search(text):
        return False
    if _GIVES_REASON.match(text) or "instead" in lead_in.lower():
        return True
    if lead_in.lower().startswith(("also", "and")):
        return False
    shares_a_word = bool(rule.terms & following.terms - {"use"})
    if not _form_of(following) and not _opens(text, _DO):
        return shares_a_word
    # A ban and what to do in its place belong together. Two orders, or two bans, are two rules.
    bans = [_opens(split_lead_in(each.text)[1], rf"never|{_DONT}") for each in (rule, following)]
    return bans[0] != bans[1] and (shares_a_word or _opens(text, r"(?:always )?use |.* instead"))
