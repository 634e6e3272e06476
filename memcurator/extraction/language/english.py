"""Broad classes of English phrases. See `cues` for the notation."""

PHRASES = {
    # Laying down a rule.
    "remember": """
        ^ remember, please remember, | remember, and/also/just remember, remember that/to,
        keep/bear in mind, dont forget, do not forget, never forget, for future reference,
        note for the future, note for next, make a note, note to self,
        ^ rule/convention/policy/reminder |, as a rule, the/our/house/golden/general rule is,
        our/team/project/house convention/policy/rule, the convention is, by convention""",
    "notice": "^ fyi/important/note/warning/careful/beware, ^ heads up, ^ be aware/careful",
    "always": """
        ^ always/never, | always/never, we/should/must/please/to/just/so always/never,
        and/but never, i always want/use/prefer, dont ever, do not ever, under no circumstances""",
    "habit": "always, never, every/each/any time, whenever, everywhere",
    "standing": """
        from now on, from here on, going/moving forward, in future, in the future, next time,
        every/each/any time you/we, whenever you/we, in general,
        ^ in this repo/repository/monorepo/project/codebase, across the codebase/project/repo,
        for all/any/every new, we use/keep/prefer/follow, we dont/only use/support/allow/do,
        we do not use/support""",
    "scope": "in this repo/repository/monorepo/project/codebase, on this project/team",
    "routine": """
        before/after committing/pushing/merging/deploying/releasing,
        before/after every/each/any""",
    "obligation": """
        must, has/have to, need/needs to, make sure, be sure, ensure, required, requires,
        require, mandatory, supposed/meant to, is/are expected to, i want/need you to""",
    "must": "must, mustnt, mandatory, may only, ^ only the",
    "advice": """
        should, ought, better to, we want, we need, would be better, it better, not better,
        would expect, i expect""",
    "prohibition": """
        ^ dont/avoid/stop, ^ do not, | dont/avoid/stop, | do not,
        please/but/and/so/just dont/stop, please/but/and/so do not, shouldnt, mustnt,
        should/must not, we/i dont want, no more, we/i do not want, not allowed, forbidden,
        no need""",
    "preference": """
        i/we prefer, would prefer/rather, i like/hate/dislike/love, i dont like, i do not like,
        my preference, ^ prefer""",
    "choice": """
        go/going/went with, lets use/keep/stick/stay/switch/drop/go, we decided/chose/agreed,
        i decided/chose, weve/ive decided/chosen, were/im going/sticking with,
        decided/opted to/on/against/for, settled on, decision, well use/keep/stick,
        we will use/keep, stick with/to, i would go, by design, on purpose, intentional,
        intentionally, deliberate, deliberately, tradeoff, trade off""",
    "contrast": "instead, rather than, | not/never, and/but not, as opposed to, in favor/favour of",
    "condition": "when, if, unless, until, before, after, once, without, as long as",
    "universal": "all, any, every, each, only, same, whole, anything, everything, nothing",
    # Explaining.
    "reason": """
        because, since, otherwise, so that, or else, due to, thats/hence why, which/this is why,
        the reason, to avoid/prevent""",
    "consequence": """
        | so, which/this/that means, meaning, therefore, as a result, causes, causing,
        leads/leading to, results/resulting in, ends/end up""",
    "diagnosis": """
        root cause, the cause, culprit, caused by, turns/turned out, the catch, gotcha, caveat,
        the problem/issue/bug/trouble/reason is/was, the problem/issue/bug here/|,
        the real/actual/underlying/core/key/root/fundamental problem/issue/bug/cause/reason/insight,
        heres the problem/issue/bug, ^ problem/cause/why |,
        this/that/it happens/happened because, fails/failed/failing/breaks/broke because,
        whats happening, what happened""",
    "verdict": "root cause, the cause, culprit, turns/turned out, gotcha",
    "discovery": """
        found it, found the problem/issue/bug, i see, now i understand, that explains, aha,
        ^ interesting/confirmed/surprisingly, uh oh,
        figured it out, the/full picture, there it is, i can see,
        the problem/issue is clear, i understand the, i found""",
    "trap": """
        silently, ignores, ignored, swallows, swallowed, overwrites, overwritten, overrides,
        clobbers, shadows, strips, drops, truncates, rejects, refuses, skips, bypasses, leaks,
        leak, hangs, deadlock, deadlocks, race, racy, flaky, stale, crashes, breaks, corrupts,
        throws, panics, treats, assumes, implicitly, even if/when/though, regardless, despite,
        only works/runs/applies/supports/accepts/checks/fires/reads/handles, no effect""",
    "behaviour": """
        returns, uses, stores, reads, writes, calls, runs, handles, expects, accepts, allows,
        resolves, converts, normalizes, normalises, caches, loads, parses, matches, compares,
        sends, emits, fires, triggers, creates, deletes, keeps, holds, enforces, limits, caps,
        blocks, defaults to, falls back, depends, supports, sets, gets, makes, takes, fails,
        merges, includes, contains, produces, generates, applies, filters, checks, retries,
        consumes, requires, means, stays, becomes, comes, goes, sees, picks, maps, needs, works""",
    "past": "was, were, wasnt, werent, had, did, didnt",
    "negation": """
        doesnt, does not, cant, cannot, can not, wont, will not, isnt, arent, is/are not, dont,
        do not, has/have no, there is no, theres no, no way, unsupported, no longer""",
    "invariant": """
        invariant, relies/rely/depends/depend on, in sync, source of truth, idempotent,
        immutable, must stay/remain/match/hold, guarantee, guarantees, guaranteed, append only,
        assumes""",
    "external": """
        upstream, third party, the/this library, sdk, vendor, vendors, providers api/sdk,
        rate limit/limits/limited, quota, deprecated, known issue/bug/limitation, limitation,
        quirk, undocumented, their docs, the spec,
        api returns/rejects/ignores/requires/only/caps/limits/allows, per second/minute""",
    "product": """
        macos, windows, linux, safari, in/on chrome, firefox, ios, android, github, gitlab, aws,
        s3, azure, gcp, postgres, postgresql, mysql, sqlite, redis, mongodb, kafka, docker,
        kubernetes, nginx, stripe, slack, terraform, django, react, excel, outlook,
        the api, their api""",
    "cap": """
        caps, capped, at most, at least, maximum, limit, limits, limited,
        longer/larger/more than""",
    "structure": """
        lives/live/belongs/belong/go/goes in/under, is/are responsible for, owns, owned by,
        entry point, is/are handled by/in, goes/go through, is/are generated from/by,
        architecture, layer""",
    "style": """
        convention, conventions, naming, named, prefix, suffix, camelcase, snake_case, kebab,
        pattern, style, format, formatting, layout, folder, directory, consistent, consistency""",
    "manner": """
        ask/asking first/before, ask me first/before, check with me, without asking,
        my approval/permission, answers, replies, responses, reply/respond/answer in,
        explanations, summaries, concise, terse, verbose, brief, emoji, emojis, apologise,
        apologize, apologising, apologizing""",
    # Moves in a conversation.
    "objection": """
        ^ no/nope/nah/wait/stop/wrong |, ^ no no/dont/we/use/i/thats/it, thats/its not/wrong,
        that/this is not/wrong/incorrect, not what i, i told you, i said/meant, i already said,
        why did/are/would you, you forgot/missed/broke/keep/shouldnt, ^ you didnt,
        you should have, i didnt ask/say/want, not like that, ^ again |""",
    "disapproval": """
        wrong, bad, no good, not/isnt good/ideal/right/ok/okay/acceptable, confusing, ugly,
        is/its/thats/seems/way too, unnecessary, overkill, pointless, doesnt/wont make sense,
        makes no sense, hacky, messy, annoying, dangerous, risky""",
    "concession": """
        youre right/correct, you are right/correct, youre absolutely/totally right,
        good/great/excellent/fair/nice catch/point/call/idea, ^ exactly, ^ yes | exactly,
        my mistake/bad/apologies, sorry, i apologize, i should/shouldnt have,
        ^ agreed/understood/noted/fair, i agree""",
    "recommendation": """
        i/would recommend/suggest, my recommendation/pick/suggestion, recommended, ^ i would,
        | i would, i/would lean, the best/cleanest/right approach/option/choice""",
    "assent": """
        ^ yes/yeah/yep/yup/sure/agreed/ok/okay, go ahead, do it/that/this, sounds good, proceed""",
    "record": """
        claude/agents/gemini md, to/in/into memory/memories, to/in/into your memory/memories,
        remember this/that/it |, write this/that/it down""",
    "reversal": """
        ^ actually, | actually |, after all, on second thought/thoughts, changed my mind,
        change of plan/plans, ^ no wait, ^ wait no, instead |, ^ correction |,
        the real/actual cause/culprit, the real/actual root""",
    "retraction": """
        scratch/forget/ignore/disregard that, never mind, nevermind, i was wrong/mistaken,
        i take that back, forget/ignore what i, red herring""",
    "refusal": """
        thats not it/true, not the cause/problem/issue/reason, that/it didnt help/work/fix,
        still fails/failing/broken/crashes/happens""",
    "doubt": "are you sure/certain, double check, is that true/right/correct",
    "symptom": """
        error, errors, fail, fails, failed, failing, failure, broken, crash, bug, exception,
        traceback, doesnt/didnt/not work/working, why is/does/do/isnt/doesnt, still, wrong,
        hangs, timeout""",
    "complaint": """
        always/never the/a/get/gets/see/saw/got/fails/works/worked,
        still fails/failing/broken/not, doesnt/didnt/not work/working, same error/problem/issue""",
    # What is not a lesson.
    "narration": """
        let me, ill, i will, ^ im, so im, im going, i am going, now i/lets, i need/want to,
        i should check/look/also, i can, ^ lets, ^ now/next/first,
        im checking/looking/running/reading, ^ looking/checking/running""",
    "report": """
        ^ done/added/updated/fixed/removed/created/changed/renamed/moved/replaced/implemented,
        ^ committed/pushed/merged/ran/verified/wrote/perfect/great/excellent/summary, ive,
        i have been/added/made/updated/fixed,
        i added/updated/fixed/removed/created/changed/ran/made/also, tests/checks pass/passed,
        all green/passing, passes, successfully, has/have been, ^ heres, here is/are""",
    "moment": "now, currently, already, yet, so far, today, still, previously, at the moment",
    "one_off": """
        for now, this time, this once, right now, just this, this pr/branch/commit/task/one,
        temporarily, for the moment, for today, later |, yet |""",
    "hedge": """
        maybe, might, perhaps, probably, possibly, likely, could, may, seems,
        i think/guess/wonder, not sure, i dont know/think/remember/understand/see,
        i do not know, looks like, i suspect""",
    "supposition": "would, wouldnt, ^ if, whether",
    "offer": """
        want me to, would you like, shall/should i, let me know, if you want/like/prefer,
        option, options, alternatively, do you want, your call, we could, you could""",
    "request": """
        can/could/would/will you, ^ please, go ahead, take a look, have a look, help me,
        ^ add/fix/implement/create/update/check/look/read/review/commit/push/show/explain/try,
        ^ find/list/search, to fix/implement/finish,
        ^ generate/build/write/change/move/remove/delete/rename/hide/run/refactor/replace/make""",
    "errand": """
        ^ show/try/continue/revert/undo, keep going, carry on, discuss, me know, show/tell me,
        have/take a look, the other, the first/second one, the first/second/third/last option,
        option 1/2/3/4/a/b/c, thats fine/ok/okay/all, thanks, thank you""",
    "looks": """
        button, buttons, click, clicks, clickable, screen, scroll, icon, color, colour, font,
        padding, margin, spacing, aligned, align, centered, width, height, header, footer,
        sidebar, card, cards, section, ui, ux, view, display, displayed, show, shows, shown,
        showing, hidden""",
    "slip": """
        i forgot, typo, typos, misspelled, misspelt, syntax error,
        missing comma/colon/semicolon/bracket/import""",
    "unnamed": """
        the problem/issue/bug/fix/error/failure/change is/was/should,
        this/that case/change/one/way, the/our current,
        this/that approach/fix/bug/issue/file/function/problem/test, these, ^ after/when/if it,
        wondering, this problem/time, ^ both/same/either,
        option/phase/step 1/2/3/4/5/a/b/c""",
    "personal": "i, im, me, my, you, your, youre, youll, youd, youve",
    "we": "we, our, us, weve, wed",
    # Phrases that would otherwise be taken for one of the above.
    "idiom": """
        dont worry/care/mind/bother/think/know, never mind/seen, no problem/worries, as always,
        ive never/always, i never, not worry, if/when/since/because we never/always,
        do you remember, i remember, cant/not remember, remember me, should be fine/good/ok,
        can/could we use/keep""",
}

STOP_WORDS = """
    a about above actually after again all already also always am an and another any anything are
    arent as at back be because been before being below best better between both but by can cannot
    cant case could did didnt do does doesnt doing done dont down during each either else even ever
    every everything first for forward from further get gets getting go goes going good got had has
    have having here heres how i if ill im in instead into is isnt it its itself ive just keep know
    later let lets like ll made make makes many may maybe me mean means might more most much must my
    need needed needs never new next no nor not note nothing now of off ok okay on once one only
    onto or other otherwise our out over own per please prefer probably put rather really redacted
    remember right said same see seems shall should shouldnt since so some something still such sure
    take than that thats the their them then there theres these they thing things think this those
    though through time to too two under unless until up upon us use used uses using very via want
    wants was way we well were weve what whatever when whenever where whether which while who why
    will with within without wont would yes yet you your youre
"""

# Verbs that open an instruction.
COMMANDS = """
    add allow ask assume avoid base branch build bump call catch check clean close commit convert
    create declare define delete deploy do document dont edit escape explain export favor favour
    fetch follow format generate give go handle import include indent install keep leave let lint
    load lock log make mark mention merge mock modify move name open pass pin place prefer prefix
    push put quote raise read rebase regenerate release remove rename reply respond restart return
    reuse review run save say send set show sign skip sort split squash start stay stick stop store
    tag talk tell test throw touch treat trust update use validate verify wait wrap write
"""

# Words of the trade that are too common to name a topic.
GENERIC = """
    across against approach block body bug case cause change check code codebase command content
    current data default entire error file fix flag folder found function input instance issue item
    key level line list logic method mode name need number object option order output part path
    point problem process project reason repo result root script section source state step string
    support system target tool type user value version work
    three four five six seven eight nine ten second minute hour day week month year end
    actual correct different empty exact false full global large last local long main normal old
    pure real short simple single small true twice
"""
