"""Words that show what a line or a heading is for, in the languages that rule files come in.

Each pattern errs towards keeping a line, and towards carrying a heading into its rules.
"""

import re


def _any_of(words: str, unspaced: str) -> str:
    """`unspaced` needs no word boundary. An underscore stands for a space."""
    whole = "|".join(words.split()).replace("_", " ")
    return rf"\b(?:{whole})\b|{'|'.join(unspaced.split())}"


def _pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.IGNORECASE)


# Weaker than a command, yet more than a listing of files would say.
DEMANDS = _pattern(
    _any_of(
        r"""not no only needs? requires? required mandatory please avoid prefer instead off
        untouched generated deprecated frozen immutable before after every \w+n['’]t
        nicht nie nur keine?[nr]? bitte pas uniquement seulement interdit solo sólo não apenas
        somente cada non mai tylko zawsze nigdy не только нужно надо должн\w+ обязател\w+""",
        r"""不 勿 别 需 [请請](?![参參]) 应当 应该 只 仅 僅 こと$ (?<!参照して)ください べき のみ
        세요 해야""",
    )
)
FORBIDS = _pattern(
    r".*[❌🚫⛔✗✘]|\W*(?:don['’]?ts?\W*$|do not|don['’]t|never|avoid|bad|wrong"
    r"|(?:nie|mai|nigdy|no hacer|não|ne pas|не)\b)"
    r"|.*(?:anti.?patterns?|mistakes|deprecated|out of scope|rejected|"
    + _any_of(
        r"""not never donts \w+n['’]ts? avoid\w* forbid\w* prohibit\w* disallow\w* ban(?:s|ned)?
        incorrect discouraged unacceptable unsupported obsolete refrain refuse stop_doing no-\w+
        off.limits red_(?:flags?|lines?) (?:deny|block|black).?list denied dangerous smells?
        bad wrong pitfalls nobody none untersagt niemals jamais nunca никогда
        verbot\w* vermeiden nicht_(?:erlaubt|tun) interdit\w*
        éviter pas_faire prohibid\w+ proibid\w+ evitar no_hacer não_fazer vietato evitare
        nooit verboden aldrig förbjud\w+ forbudt yasak\w* asla dilarang jangan cấm заборон\w+
        zabronione нельзя запре[тщ]\w* не_делать""",
        "禁止 严禁 嚴禁 不要 不得 避免 反模式 いけない しないこと 避ける 금지 하지.[말마]",
    )
    + ")"
)
# A heading that says when or where its rules hold, as against what they are about.
LIMITS = _pattern(
    r"(?:what to \w+ )?(?:when(?:ever)?|before|after|if|unless|while|during|for|in|on)\b"
    r"|(?:step|wenn|falls|beim?|vor|nach|für|während|avant|après|si|quand|lors|pendant|pour"
    r"|antes|después|depois|cuando|quando|durante|para|al|ao|se|prima|dopo|przed|jeśli"
    r"|перед|после|если|когда|при|для)\b"
    r"|.*(?:"
    + _any_of(
        r"""only when(?:ever)? unless if except mode phase stage
        nur uniquement seulement solo sólo apenas somente tylko только
        windows macos linux wsl ios android production staging hotfix(?:es)? emergenc(?:y|ies)
        legacy exceptions?$""",
        r"[时時前后後]$ 場合 とき 際$ のみ 仅 僅 阶段 \b[전후시]$ 때$ 경우",
    )
    + ")"
)
# Of a sentence that speaks of what comes after it.
ANNOUNCES = _pattern(
    _any_of(
        r"""(?:the|as)_follow(?:ing|s) below this_section these do_this folgende\w*
        suivant\w* qui_suit siguientes? seguintes? следующ\w+""",
        "以下 如下 下列 下記 次の 다음",
    )
)
# Of a sentence that speaks of what came before it. Not the "above" of "above 80 columns".
LOOKS_BACK = _pattern(
    _any_of(
        r"""above(?!_(?:\W?\d|the\b|an?\b|all\b)) preceding foregoing aforementioned obige\w*
        oben(?:stehend|genannt)?\w* ci-dessus précède\w* anterior(?:es)? arriba acima sopra
        powyż\w+ выше\w* перечисленн\w+""",
        r"^\W*以上 禁止以上 上述 上記 上面 ^위의? 상기",
    )
)
# These may as well speak of what comes next.
THESE = _pattern(r"\W*(?:these|those)\b|.*\b(?:of|all|do|avoid) (?:these|those|them)\b")
# Of a line that sends the reader elsewhere.
POINTS = _pattern(
    _any_of(
        r"see more details refer documented described siehe voir ver veja vedi см подробнее",
        "参照 参考 参见 详见 詳細 참고 참조",
    )
)
# Of a line that dates the file, as against one that sets a deadline or pins a version.
STAMPS = _pattern(
    _any_of(
        r"""date\w* updated? modified changed edited created written added generated reviewed
        verified revised as_of stand datum aktualisiert mis\w*_à_jour fecha data a[ct]+ualiza\w+
        дата обновл\w+""",
        "更新 作成 创建 修改 日期 日付 时间 날짜 수정 작성 업데이트",
    )
)
# Of a table's column that holds what to do.
ADVISES = _pattern(
    _any_of(
        r"""rules? conventions? polic(?:y|ies) instead prefer\w* avoid do don['’]t good bad wrong
        correct regel\w* règles? reglas? regras? правил\w+""",
        "规则 规范 做法 推荐 正确 错误 ルール 規約 推奨 규칙 ✅ ❌",
    )
)
_PARTS = _pattern(
    _any_of(
        r"""front-?end back-?end server client web mobile desktop local ci python go rust java
        kotlin swift ruby php c sql shell bash javascript typescript css html yaml markdown""",
        r"` \w/",
    )
)


def narrows(text: str) -> bool:
    """Whether it forbids or limits what it stands above, or says which code that is about."""
    return bool(FORBIDS.match(text) or LIMITS.match(text) or _PARTS.search(text))
