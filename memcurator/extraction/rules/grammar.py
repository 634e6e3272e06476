"""The few ways in which a person plainly states a standing rule.

The forms name no subject matter and ignore the rest of the session, so a rule is found wherever it
is said and whatever it is about.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from memcurator.extraction.rules.dialogue import Message, Sentence, continuation
from memcurator.extraction.rules.wording import VERBS, split_lead_in
from memcurator.language.words import STOP_WORDS, has_unspaced, split_words
from memcurator.model.topics import Category

_LONGEST_RULE = 300  # characters, with its reason

_REASON = r"\b(?:because|since|otherwise|or else)\b"
_INSTEAD = r"(?:\b(?:instead of|rather than)|, (?:not|never)| not) "
_DO = rf"(?:{VERBS})\b"
_DONT = r"(?:don'?t|do not|avoid|stop(?= \w+ing))"
_SCOPE = r"(?:(?:when|whenever|before|after|if|for|in) [^,]{3,80}, )?"
_SUBJECT = r"(?!(?:i|there|what|why|how)\b)(?:[^\s,]+ ){1,6}"
# An object with no article is a kind of thing, and not the one at hand.
_ANY = rf"(?!(?:{'|'.join(sorted(STOP_WORDS - {'any', 'only'}))}|\w+thing|anymore)\b)\S"

CHANGE_OF_MIND = re.compile(
    r"(?i)(?:(?:no|wait|hm+|oh),? )?(?:actually(?=,)|scratch that|forget that|on second thoughts?"
    r"|i was wrong|i changed my mind|vergiss das|doch lieber|oublie ça|finalement|olvida eso"
    r"|pensándolo bien|やっぱり|算了|还是改|還是改)"
)
_REMEMBER = re.compile(r"(?i)remember|in mind|forget|from now|going forward|future")
_REMEMBER_THAT = re.compile(r"(?i)(?:please )?remember (?:this|that)[.!]*")
_OBJECTS = re.compile(
    r"(?i)(?:no|nope|wrong|that'?s (?:wrong|not right))\b ?[,.!:—–-]|no use |i told you"
)
_GIVES_REASON = re.compile(r"(?i)(?:because|otherwise|or else|it|they|that|this)\b")
_PASSING = re.compile(
    r"(?i)\b(?:for now|yet|this time|right now|today|maybe|probably|never ?mind|worry|bother)\b"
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
    Form(_STANDING, rf"{_SCOPE}(?:we )?(?:always|never) (?!\w+[^e]ed\b|\w+[^su]s\b|seen|been|get)"),
    Form(_STANDING, rf"{_SUBJECT}(?:must|should|ha(?:s|ve) to|needs? to) (?:always|never) "),
    Form(_STANDING, rf"{_SUBJECT}must .*{_REASON}|(?:every|all|each) {_SUBJECT}must "),
    Form(_STANDING, rf"{_SCOPE}{_DONT} (?:\w+ {_ANY}|.+(?:{_REASON}|[,;] (?:instead )?{_DO}))"),
    Form(_STANDING, rf"(?:we )?use (?:{_ANY}.*{_INSTEAD}|.*{_REASON})"),
    Form(_STANDING, rf"(?:we )?{_DO} .*\b(?:before|after) (?:every|each|any|\w+ing any) "),
    Form(
        _STANDING,
        rf"(?:we|you) (?:should|must) (?:not )?{_DO} .*\b(?:whenever|(?:before|after) \w+ing) ",
    ),
    Form(_STANDING, r"we (?:use|don'?t|do not|only) .*in this |in this \w+,? we "),
    Form("you stated a preference", rf"(?:we )?prefer {_ANY}", "preference"),
    Form(
        "you made a choice and said why",
        rf"(?:we (?:decided|chose)|go with) .*{_REASON}",
        "decision",
    ),
)


class Language(NamedTuple):
    """How another language opens a request to remember, a standing rule and a correction."""

    remember: str
    always: str
    correction: str
    complaint: str  # "it always fails" is no rule


# The adverb comes first, or straight after a verb that has no subject.
_OTHER_LANGUAGES = (
    Language(
        r"(?:bitte )?(?:merke? dir|denke? dara?n|vergiss nicht)\b",
        r"(?:ab (?:jetzt|sofort)|von nun an|(?:\w+e )?(?:bitte )?(?:immer|niemals))\b",
        r"nein, \w+e (?!ich)",
        r"immer (?:noch|wieder)|fehl|stürzt",
    ),
    Language(
        r"(?:souviens-toi|rappelle-toi|retiens|n'oublie[sz]? (?:pas|jamais))\b",
        r"(?:désormais|dorénavant|il faut toujours|(?:ne |n')\w+ jamais|(?:\w+ez? )?toujours)\b",
        r"non, (?!je |ce |elle )\w+ez? ",
        r"toujours (?:pas|rien)|même|échoue|plante|erreur",
    ),
    Language(
        r"(?:recuerda|no olvides|ten en cuenta)\b",
        r"(?:a partir de ahora|de ahora en adelante|no uses|(?:\w+[ae] )?(?:siempre|nunca))\b",
        r"no, (?:usa|utiliza|guarda|pon) ",
        r"falla|error|no funciona|nunca he",
    ),
    Language(
        r"(?:lembre-se|lembra que|não (?:se )?esqueça)\b",
        r"(?:a partir de agora|daqui (?:para|pra) frente|(?:\w+e )?sempre (?!que))",
        r"não, (?:use|usa|utilize) ",
        r"falha|erro|não funciona",
    ),
    Language(
        r"(?:za)?pamiętaj\b",
        r"(?:od teraz|(?:\w+j )?zawsze|nigdy nie \w+j)\b",
        r"nie, \w+j ",
        r"błąd|nie działa",
    ),
    Language(
        r"(?:запомни(?:те)?|помни(?:те)?|не забывай(?:те)?)\b",
        r"(?:впредь|(?:всегда|никогда не) \w+[йи](?:те)?)\b",
        r"нет, \w+й(?:те)? ",
        r"ошибк|не работает",
    ),
    Language(
        r"기억해|.*(?:기억해 ?(?:줘|둬|주세요)|잊지 ?마(?:세요)?)[.!]?$",
        r".*(?:항상|절대|반드시|앞으로).*(?:줘|세요|마|해라|것)[.!]?$",
        r"아니[요야]?, .*(?:줘|세요|마)[.!]?$",
        r"실패|안 ?돼",
    ),
    Language(
        r"覚えておいて|.*(?:覚えておいて|忘れないで)",
        r".*(?:必ず|常に|絶対に?|決して|今後|これからは).*(?:ください|こと|ないで|して|禁止)[。！]?$",
        r"(?:いいえ|いや|違います?|違う)[、。].*(?:ください|ないで|して)[。！]?$",
        r"エラーが|失敗し|動かない",
    ),
    Language(
        r"[请請]?(?:记住|記住|牢记|牢記)",
        r".{0,12}(?:永[远遠](?:不要|别|別|都?要)|一律|[务務]必|禁止|[严嚴]禁|千[万萬]|始[终終](?:使用|保持|要)"
        r"|[总總]是(?:使用|先)|[以今][后後]都?(?:要|用|不要|别|別|[请請])|每次都要)",
        r"不[对對]，.*(?:[应應][该該]|必[须須]|要用|不要)",
        r"[报報][错錯]|失[败敗]",
    ),
)


class Rule(NamedTuple):
    sentences: Sequence[Sentence]  # next to each other: the rule, and its reason or other half
    why: str
    category: Category | None


def stated_rules(messages: Sequence[Message]) -> Iterator[Rule]:
    for message in messages:
        taken: list[Sentence] = []
        for sentence in _own_words(message):
            if sentence not in taken and (form := _form_of(sentence)):
                taken = _with_its_reason(sentence)
                corrects = objects(message) and form.why != _REMEMBERED
                yield Rule(taken, form.why, "correction" if corrects else form.category)


def objects(message: Message) -> bool:
    """Whether it refuses a tool call, or opens with a no."""
    return message.turn.kind == "rejection" or bool(_OBJECTS.match(message.sentences[0].plain))


def _own_words(message: Message) -> Sequence[Sentence]:
    if message.typed:
        return message.sentences
    if not message.human or message.turn.kind == "pasted":
        return []
    # People add a line of their own after what they paste.
    last_line = (each for each in message.sentences if each.line == message.sentences[-1].line)
    return [each for each in last_line if not each.listed]


def _form_of(sentence: Sentence) -> Form | None:
    lead_in, text = split_lead_in(sentence.text)
    asks = sentence.asks and not re.search(r"(?i)(?:can|could) (?:we|you) $", lead_in)
    too_short = len(sentence.terms) < 2 or (len(split_words(text)) < 2 and not has_unspaced(text))
    if (
        asks
        or too_short
        or len(text) > _LONGEST_RULE
        or text.endswith(":")
        or _PASSING.search(text)
    ):
        return None
    marked = any(_REMEMBER_THAT.fullmatch(each.plain) for each in continuation(sentence)[:1])
    if lead_in.lower().startswith("i told you"):
        return Form(_CORRECTED, "")
    if marked or _REMEMBER.search(lead_in):
        return Form(_REMEMBERED, "")
    for form in _ENGLISH:
        if _opens(text, form.pattern):
            return form
    corrects = objects(sentence.message) or CHANGE_OF_MIND.match(lead_in)
    if corrects and _opens(text, rf"{_DO} {_ANY}\S* \S|use {_ANY}"):
        return Form(_CORRECTED, "")
    return _foreign_form(sentence.plain)


def _foreign_form(text: str) -> Form | None:
    for language in _OTHER_LANGUAGES:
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
