"""Plainly stated rules in languages other than English, as patterns for a lower-case sentence."""

from typing import NamedTuple


class Language(NamedTuple):
    """How another language opens a request to remember, a standing rule and a correction."""

    remember: str
    always: str
    correction: str
    complaint: str  # "it always fails" is no rule


# The adverb comes first, or straight after a verb that has no subject.
_IN_LATIN_SCRIPT = (
    Language(  # German
        r"(?:bitte )?(?:merke? dir|denke? dara?n|vergiss nicht)\b",
        r"(?:ab (?:jetzt|sofort)|von nun an|(?:\w+e )?(?:bitte )?(?:immer|niemals))\b",
        r"nein, \w+e (?!ich)",
        r"immer (?:noch|wieder)|fehl|stürzt",
    ),
    Language(  # French
        r"(?:souviens-toi|rappelle-toi|retiens|n'oublie[sz]? (?:pas|jamais))\b",
        r"(?:désormais|dorénavant|il faut toujours|(?:ne |n')\w+ jamais|(?:\w+ez? )?toujours)\b",
        r"non, (?!je |ce |elle )\w+ez? ",
        r"toujours (?:pas|rien)|même|échoue|plante|erreur",
    ),
    Language(  # Spanish
        r"(?:recuerda|no olvides|ten en cuenta)\b",
        r"(?:a partir de ahora|de ahora en adelante|no uses|(?:\w+[ae] )?(?:siempre|nunca))\b",
        r"no, (?:usa|utiliza|guarda|pon) ",
        r"falla|error|no funciona|nunca he",
    ),
    Language(  # Portuguese
        r"(?:lembre-se|lembra que|não (?:se )?esqueça)\b",
        r"(?:a partir de agora|daqui (?:para|pra) frente|(?:\w+e )?sempre (?!que))",
        r"não, (?:use|usa|utilize) ",
        r"falha|erro|não funciona",
    ),
    Language(  # Polish
        r"(?:za)?pamiętaj\b",
        r"(?:od teraz|(?:\w+j )?zawsze|nigdy nie \w+j)\b",
        r"nie, \w+j ",
        r"błąd|nie działa",
    ),
)
_IN_OTHER_SCRIPTS = (
    Language(  # Russian
        r"(?:запомни(?:те)?|помни(?:те)?|не забывай(?:те)?)\b",
        r"(?:впредь|(?:всегда|никогда не) \w+[йи](?:те)?)\b",
        r"нет, \w+й(?:те)? ",
        r"ошибк|не работает",
    ),
    Language(  # Korean
        r"기억해|.*(?:기억해 ?(?:줘|둬|주세요)|잊지 ?마(?:세요)?)[.!]?$",
        r".*(?:항상|절대|반드시|앞으로).*(?:줘|세요|마|해라|것)[.!]?$",
        r"아니[요야]?, .*(?:줘|세요|마)[.!]?$",
        r"실패|안 ?돼",
    ),
    Language(  # Japanese
        r"覚えておいて|.*(?:覚えておいて|忘れないで)",
        r".*(?:必ず|常に|絶対に?|決して|今後|これからは).*(?:ください|こと|ないで|して|禁止)[。！]?$",
        r"(?:いいえ|いや|違います?|違う)[、。].*(?:ください|ないで|して)[。！]?$",
        r"エラーが|失敗し|動かない",
    ),
    Language(  # Chinese
        r"[请請]?(?:记住|記住|牢记|牢記)",
        r".{0,12}(?:永[远遠](?:不要|别|別|都?要)|一律|[务務]必|禁止|[严嚴]禁|千[万萬]|始[终終](?:使用|保持|要)"
        r"|[总總]是(?:使用|先)|[以今][后後]都?(?:要|用|不要|别|別|[请請])|每次都要)",
        r"不[对對]，.*(?:[应應][该該]|必[须須]|要用|不要)",
        r"[报報][错錯]|失[败敗]",
    ),
)


def possible_languages(text: str) -> tuple[Language, ...]:
    """Patterns in other scripts are slow to compile, and most text needs none."""
    return _IN_LATIN_SCRIPT if text.isascii() else _IN_LATIN_SCRIPT + _IN_OTHER_SCRIPTS
