"""Explicit rules, reasons and reversals in German, French, Spanish, Japanese and Chinese."""

# In the notation of `cues`. Apostrophes are dropped, so "n'oublie" is "noublie".
PHRASES = {
    "remember": """
        merk/merke dir, merken sie sich, denk/denke daran/dran, vergiss nicht/nie,
        nicht vergessen, ^ merke/beachte, bitte merken/beachten, souviens/rappelle toi,
        souvenez/rappelez vous, retiens, retenez, noublie/noubliez pas/jamais, à retenir,
        garde/gardez en tête, ^ recuerda/recuerde/recordá, recuerda/recuerde que, acuérdate,
        no olvides/olvide, ten/tenga en cuenta""",
    "always": """
        immer, stets, nie, niemals, auf keinen fall, toujours, jamais, siempre, nunca, jamás""",
    "standing": """
        ab jetzt/sofort, von nun/jetzt an, in zukunft, künftig, zukünftig,
        in diesem projekt/repo, désormais, dorénavant, à partir de maintenant, à lavenir,
        dans ce projet/dépôt, a partir de ahora, de ahora en adelante, en el futuro,
        en este proyecto/repositorio""",
    "obligation": """
        muss, müssen, musst, darf, dürfen, doit, doivent, dois, il faut, debe, deben, debes,
        hay que, tiene/tienes/tienen que""",
    "must": "muss, müssen, doit, doivent, debe, deben",
    "prohibition": """
        verwende/benutze/nutze kein/keine/nicht, bitte kein/keine/nicht, nutilise/nutilisez pas,
        ne pas, ^ évite/évitez/vermeide/evita, no uses/utilices/hagas/pongas/cambies""",
    "preference": "ich bevorzuge, lieber, je préfère, prefiero, preferimos",
    "choice": """
        wir nehmen, entschieden, on part sur, a/avons décidé/choisi, decidimos, hemos decidido""",
    "contrast": "statt, anstatt, sondern, | nicht, au lieu, plutôt, | pas, en vez/lugar de, sino",
    "reason": "weil, sonst, denn, parce, sinon, puisque, porque, ya que, debido a",
    "diagnosis": """
        die ursache, das problem ist/war, liegt/lag daran, la cause,
        le problème est/vient/était, la causa, el problema es/era, se debe a""",
    "verdict": "die ursache, la cause, la causa",
    "objection": "^ nein/falsch/non/faux |",
    "reversal": """
        ^ eigentlich/doch/finalement/mejor, doch lieber/nicht, ^ en fait/realidad,
        pensándolo bien""",
    "retraction": "vergiss das, oublie ça, olvida eso/lo",
    "complaint": """
        fehl, funktioniert nicht, stürzt, bekomme, kommt immer, échoue, plante,
        marche/fonctionne pas, même erreur, mismo error/problema, gleiche fehler, falla,
        no funciona, sale/da error""",
    "one_off": """
        vorerst, erstmal, diesmal, pour linstant, pour le moment, cette fois, por ahora,
        esta vez""",
    "idiom": """
        immer noch/wieder, noch immer/nie, wie immer, toujours pas/rien, nest jamais,
        est toujours, jai toujours/jamais, comme toujours, si jamais, jamais vu, como siempre,
        nunca he/había""",
}

STOP_WORDS = """
    aber antes aquí auch auf aus aux avant avec bei benutze bitte ces cest como con dans daran das
    dass del dem den denk der des die diese diesem dir ein eine einen est esta este für hier ich ici
    immer ist jamais las les los mais merk merke mit nach nein nicht nie niemals non noublie nous
    nunca nutilise nutze oder olvides par para pas pero por pour que qui rappelle recuerda sich sie
    siempre sin sind sont souviens statt sur toi toujours una und une usa uses utilise utiliser
    verwende von vor vous wir zum zur
"""

# Japanese and Chinese put no spaces between words, so these are looked for anywhere.
FRAGMENTS = {
    "remember": "覚えて 憶えて 忘れないで 忘れずに 记住 記住 牢记 记得要 请记得 别忘 不要忘 別忘",
    "always": """
        必ず 常に 絶対 決して 毎回 禁止 いつも 总是 總是 始终 始終 永远 永遠 一律 务必 務必
        一定要 绝不 絕不 绝对不 千万 每次都 严禁""",
    "standing": """
        今後 これからは 以降は このプロジェクトでは 以后 以後都 今后 从现在 这个项目 本项目""",
    "obligation": "なければ 必要があ べき こと。 必须 必須 应该 應該",
    "must": "なければ 必须 必須",
    "prohibition": "ないで ないこと いけない いけません 不要 不能 不许 别用",
    "preference": "が好き 好みです 我喜欢 我更喜欢 我偏好",
    "choice": "ことにし に決め 採用 决定 決定 采用",
    "contrast": "ではなく じゃなく 代わりに 而不是 而非 改用",
    "reason": "なぜなら ので ため からです 因为 因為 由于 否则",
    "diagnosis": "原因は が原因 根本原因 原因是 问题在于 问题是",
    "verdict": "原因は が原因 根本原因 原因是",
    "objection": "いいえ いや、 違う 違います 不对 不對 不是这样 错了 不，",
    "reversal": "やっぱり やはり 还是改 还是用 改主意",
    "retraction": "撤回 忘れて 算了",
    "one_off": "今回は 今回だけ とりあえず 一旦 暂时 这次 這次",
    "complaint": "エラーが エラーに 失敗し 失敗す 落ちる 動かない ありがとう 报错 失败 不工作",
}
