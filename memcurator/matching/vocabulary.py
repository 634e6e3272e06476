"""What ordinary words mean to the matcher. No tool or product is named here."""


def listed(words: str) -> frozenset[str]:
    return frozenset(words.split())


def _groups(groups: str) -> list[list[str]]:
    return [group.split() for group in groups.split(",")]


# Words that say nothing of what a rule is about. The grammar reads some of them for structure.
FUNCTION_WORDS = listed("""
    a about after against all already also always am an and another any anything are as at be
    because been before being both but by can cannot could did do does doing during each either
    else etc even ever every everything except for from had has have he her here his how i if in
    inside instead into is it its itself just like may me might must my neither never no none nor
    not nothing now of on once ones only onto or other otherwise our out outside over own per please
    rather really shall she should simply since so some something still such than that the their
    them then there these they this those though through to too under unless until up us use used
    uses using very via was we were what whatever when whenever where wherever whether which while
    who will with within without would you your yourself prefer prefers preferred
    aber als auf aus bei das dem den der des die ein eine einem einen einer für im immer ist kein
    keine keinen mit muss müssen nach nicht nie niemals nur oder sind soll sollen sondern und von
    vor wenn werden wird zu zum zur über verwende verwenden verwendet nutze nutzen benutze benutzen
    au aux avant avec après ce dans de des doit du en est et il jamais la le les ne ou par pas pour
    sans si sont sur toujours un une utilise utiliser utilisez
    al antes con cuando debe deben del después el es las los nunca para pero por que se siempre sin
    sino son una usa usar utiliza utilizar y
""")

# Words that fit almost any rule, so sharing or lacking one is weak evidence.
GENERIC_WORDS = listed("""
    actually add allow anymore apply approach better call choose code codebase consider currently
    directly enable ensure entire fine first follow get give go good here important keep let live
    make mandatory necessary need new ok okay place possible project put remember repo repository
    require run set stay strictly sure take thing time try want way whole work write
""")

# The first word of each group stands for the rest: short forms, spellings and plain synonyms.
SYNONYMS = _groups("""
    application app, argument arg, authentication auth authed authenticate,
    configuration config configure, database db, dependency dep, development dev,
    directory dir folder, documentation doc, environment env, function fn func,
    implementation impl, information info, initialize init, library lib, maximum max, minimum min,
    message msg, number num, package pkg, parameter param, production prod, public pub,
    repository repo, specification spec, temporary temp tmp, utility util, variable var,
    second sec, millisecond ms, hour hr, character char, identifier id ids,
    behavior behaviour, color colour, license licence, synchronous sync, asynchronous async,
    delete remove erase, change edit modify alter, start begin launch, run execute ran,
    complete finish done, check verify, fix repair, create generate, large big huge,
    small tiny, short brief concise, fast quick, show display, store save persist, choose pick,
    comment remark, error mistake, whole full entire, write written wrote, keep kept, make made,
    build built, send sent, tell told, throw thrown raise, catch caught, hide hidden, go goes,
    include contain, specific particular, provide supply, wrong incorrect,
    additional extra
""")

ACRONYMS = {
    "pr": "pull request",
    "prs": "pull request",
    "e2e": "end end",
    "ts": "typescript",
    "js": "javascript",
}

# Within a group, to say one is to deny the others.
OPPOSITES = _groups("""
    manual automatic, public private, single double, true false, include exclude, allow deny,
    synchronous asynchronous, absolute relative, tab space, upper lower, uppercase lowercase,
    explicit implicit, static dynamic, singular plural, ascending descending, eager lazy,
    short long, short verbose, short detailed, small large, fast slow, show hide, keep delete,
    add delete, accept reject, increase decrease, top bottom, first last, above below, more less,
    more fewer, light dark, local remote, local global, internal external, strict loose,
    formal casual, sequential parallel, serial parallel, sequential concurrent, together separate,
    squash rebase, inclusive exclusive, hourly daily nightly weekly monthly yearly,
    monday tuesday wednesday thursday friday saturday sunday, past present imperative,
    millisecond second minute hour day week month year, oldest newest, left right,
    kb mb gb tb
""")
ADJECTIVE_ENDINGS = ("ed", "ing", "ble", "ive", "ent", "ant", "ful", "ous", "al", "ic", "y")
NEGATIVE_PREFIXES = ("un", "non", "in", "im", "dis")

NUMBER_WORDS = {
    word: str(number)
    for number, word in enumerate(
        "zero one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
    )
} | {"twice": "2", "twenty": "20", "thirty": "30", "fifty": "50", "hundred": "100"}
