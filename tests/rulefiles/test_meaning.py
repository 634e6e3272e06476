"""A rule means the same in its file, as an entry, and in any file that it is moved to."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memcurator.agents.context.loaded import LoadedText
from memcurator.agents.context.ranking import digest
from memcurator.errors import InvalidChange, MemcuratorError
from memcurator.model.changes import AppendLine, DeleteLine
from memcurator.model.triggers import Trigger
from memcurator.rulefiles import cues, edits, filing, targets

DROP = "Drop the audit table after a restore"
RULE = f"- {DROP}\n- Skip the nightly backup on holidays\n"
GOVERNED = {
    "a tag": (f"<banned_actions>\n{RULE}</banned_actions>\n", "banned actions"),
    "an indented tag": (
        f"<rules>\n    <avoid>\n        - {DROP}\n    </avoid>\n</rules>\n",
        "avoid",
    ),
    "a tag around a heading": (f"<never>\n## Database\n{RULE}</never>\n", "never"),
    "a tag that is never closed": (f"<forbidden>\n\n{RULE}", "forbidden"),
    "a folded summary": (
        f"<details>\n<summary>Past mistakes</summary>\n\n{RULE}</details>\n",
        "Past mistakes",
    ),
    "a sentence": (f"Nobody may do what is listed here.\n\n{RULE}", "Nobody may"),
    "a sentence in another language": (f"Tego nie wolno robić.\n\n{RULE}", "nie wolno"),
    "a sentence above paragraphs": (
        f"Do none of the following, ever:\n\nSkip the backup.\n\n{DROP}.\n",
        "none of",
    ),
    "a sentence above labels": (
        f"## Rules\n\nNever do any of this:\n\n**Git**\n\n- Amend\n\n**Data**\n\n{RULE}",
        "Never do any",
    ),
    "a lead-in above paragraphs": (f"Never acceptable:\n\nSkip the backup.\n\n{DROP}.\n", "Never"),
    "the same in French": (f"Ne faites jamais ce qui suit.\n\nForcer.\n\n{DROP}.\n", "jamais"),
    "a short ban as a bullet": (f"- Never do this\n{RULE}", "Never do this"),
    "a bare ban as a bullet": (f"- NEVER\n{RULE}", "Never"),
    "an underlined label": (f"__Taboo__\n\nSkip the backup.\n\n{DROP}.\n", "Taboo: "),
    "an italic label": (f"*Taboo:*\n\nSkip the backup.\n\n{DROP}.\n", "Taboo: "),
    "a bullet beside it": (f"- Grounds for a revert:\n{RULE}", "Grounds for a revert"),
    "a bullet above it": (f"- Grounds for a revert\n  - {DROP}\n", "Grounds for a revert"),
    "a bold label": (f"**Taboo**\n\n{RULE}", "Taboo"),
    "a heading that no list of words knows": (f"## Career-ending moves\n\n{RULE}", "Career-ending"),
    "a heading further up": (f"## Prohibited\n\n### Database\n\n{RULE}", "Prohibited"),
    "a heading that lifts a ban": (f"## Anti-patterns\n\n### Do\n\n{RULE}", "Anti-patterns > Do"),
    "a heading that is a rule": (f"## Always ask Kim first\n\n{RULE}", "Always ask Kim"),
    "a title that forbids": (f"# What not to do\n\n{RULE}", "not to do"),
    "a tag of several words": (f"<do not>\n{RULE}</do not>\n", "do not"),
    "a label right under another list": (f"Always:\n- Sign\nNever:\n{RULE}", "Never: Drop"),
    "an exception after it": (f"- Sign\n- {DROP}\n\nExcept on Fridays.\n", "Except on Fridays"),
    "a sentence after it": (f"{RULE}\nAll of the above is forbidden.\n", "is forbidden"),
    "a sentence right after it": (f"Habits:\n{RULE}None of these is allowed.\n", "None of these"),
    "a sentence after it, in another language": (f"{RULE}\n以上操作一律禁止。\n", "禁止"),
    "a ban above a table": (f"Do none of these:\n\n| What |\n|-|\n| Amend |\n\n{RULE}", "none of"),
    "a dash in a cell": (f"| What | Allowed |\n|-|-|\n| Run a job to {DROP} | - |\n", "Allowed: -"),
    "an empty cell": (f"| What | Allowed |\n|-|-|\n| Run a job to {DROP} | |\n", "Allowed: -"),
    "a label in lower case": (f"required:\n  - Sign\nforbidden:\n  - {DROP}\n", "forbidden: Drop"),
    "a wrapped lead-in": (f"- Never do any of\nthe following:\n  - {DROP}\n", "Never do any"),
    "a label with no markup": (f"FORBIDDEN ACTS\n\nSkip the backup.\n\n{DROP}.\n", "forbidden"),
    "the same in Japanese": (f"■ 禁止事項\n\n直接プッシュする。\n\n{DROP}.\n", "禁止"),
    "a bold bullet beside it": (f"- **Forbidden**\n- Amend\n{RULE}", "Forbidden"),
    "a ban that is taken up again": (f"Never:\n\n- Amend\n\nAnd also:\n\n{RULE}", "Never"),
    "a ban above code": (f"Do none of the following:\n```\nrm a\n```\n{RULE}", "none of"),
    "a row above it": (f"| A | B |\n|-|-|\n| Forbidden | |\n| {DROP} | Only so |\n", "Forbidden"),
    "a cell above it": (f"| A | B |\n|-|-|\n| Never | Amend |\n| | Run a job to {DROP} |", "Never"),
    "a column": (f"| Don't | Do |\n|-|-|\n| {DROP} | Keep it |\n", "Don't"),
    "a condition above paragraphs": (
        f"Only while the site is down:\n\nSkip the backup.\n\nRun:\n\n    make stop\n\n{DROP}.\n",
        "site is down",
    ),
    "a container": (f":::danger Never\n- Amend\n\nSkip the backup.\n\n{DROP}.\n:::\n", "Never"),
    "a container's bracketed title": (f":::caution[Taboo]\n\n{RULE}\n:::\n", "Taboo"),
    "a comment": (f"<!-- forbidden actions -->\n{RULE}", "forbidden actions"),
    "a comment that leads in": (f"<!-- Never do any of these: -->\n\n{RULE}", "Never do any"),
    "a footnote": (f"- {DROP}[^a]\n\n[^a]: Only on a copy\n  of the data.\n", "a copy of the data"),
    "a footnote of one word": (f"- {DROP}[^1]\n\n[^1]: Forbidden\n", "(Forbidden)"),
    "a line that continues it": (f"- {DROP}\n  unless it has rows\n", "unless it has rows"),
}


def said(texts):
    return next(text for text in texts if DROP[1:] in text)


@pytest.mark.parametrize(("text", "context"), GOVERNED.values(), ids=GOVERNED)
def test_a_rule_travels_with_what_governs_it(desk, text, context):
    desk.write({"CLAUDE.md": text, "other.md": "# Other\n\n## Always\n\n- Sign your tags\n"})
    assert context.casefold() in said(desk.rules("CLAUDE.md")).casefold()
    desk.remember(DROP).save()
    assert context.casefold() in said(desk.texts).casefold()
    desk.store.undo()
    desk.move(DROP, to="other.md").save()
    assert context.casefold() in said(desk.rules("other.md")).casefold()


@pytest.mark.parametrize(
    "name",
    [
        "a tag",
        "a sentence",
        "a sentence after it",
        "a bullet above it",
        "a bold label",
        "a heading further up",
        "a heading that no list of words knows",
    ],
)
def test_an_agent_is_given_an_entry_that_its_file_only_seems_to_say(desk, name):
    desk.write({"CLAUDE.md": f"- Pin attrs < 23\n- Sign every tag\n\n---\n\n{GOVERNED[name][0]}"})
    loaded = LoadedText.of("claude-code", desk.root)
    asked = (DROP, "Pin attrs >= 23", "Sign every tag.")
    assert [loaded.says([digest(text)]) for text in asked] == [False, False, True]


@pytest.mark.parametrize(
    ("target", "words"),
    [
        ("", ("Rewrite", "Use pnpm")),
        ("Never:\n\n- Rewrite history\n", ("Use pnpm",)),
        ("## Never\n\n- Rewrite history\n", ("Use pnpm",)),
        ("# Forbidden\n\n- Rewrite history", ("Use pnpm",)),
        ("<never>\n- Rewrite history\n", ("Use pnpm",)),
    ],
)
@pytest.mark.parametrize("between", ["\n---\n\n", "\n### Tools\n\n"])
def test_a_moved_rule_lands_under_no_ban(desk, target, words, between):
    rule = "Use pnpm for all of the installs"
    desk.write(
        {"CLAUDE.md": f"Never:\n\n- Rewrite a tag\n{between}- {rule}\n", "AGENTS.md": target}
    )
    desk.move(*words, to="AGENTS.md").save()
    assert rule in desk.rules("AGENTS.md")


@pytest.mark.parametrize(
    "before",
    [
        "Never:\n- Squash\nThe rest of it:\n",
        "<do not>\n- Squash\n</do not>\n",
        "- Never run:\n```sh\nmake wipe\n```\n",
        "forbidden:\n- Never squash\nto do:\n",
        "FORBIDDEN\n\nSquash a commit.\n\nEXPECTED\n\n",
        "- **Never**\n- Squash\n- **Expected**\n",
        "Tabs not spaces\n\nSign every tag.\n\n",
        "Never run:\n```sh\nmake wipe\n```\n",
        "**Never**\n- Squash\n\n---\n",
        "Never do this:\n\n```py\nexcept: pass\n```\n\n",
        ":::danger Never\n- Squash\n:::\n",
        "<!-- forbidden -->\n- Squash\n<!-- end forbidden -->\n",
        "<!-- Do not edit -->\n",
        "<!-- DO NOT EDIT BELOW THIS LINE -->\n",
        "When nothing builds:\n\nAsk for help.\n\nThe rest of it:\n",
    ],
)
def test_a_ban_ends_where_it_ends(desk, before):
    desk.write({"CLAUDE.md": f"{before}- {DROP}\n"})
    assert not re.search("(?i)never|not|forbidden", said(desk.rules("CLAUDE.md")))


@pytest.mark.parametrize("rule", ["- Use pnpm\n", "- Always run the tests:\n"])
def test_a_rule_outlives_what_stood_under_it(desk, rule):
    desk.write({"CLAUDE.md": f"{rule}  - as CI does\n"})
    desk.delete("as CI").save()
    assert desk.read() == rule


def test_a_line_can_be_restated_whole(desk):
    desk.write({"CLAUDE.md": "Queues:\n- mail\n- images\n\nSign tags.\n"})
    desk.staged = edits.restating(desk.files.at("CLAUDE.md:3"), "There is one queue.")
    desk.save()
    assert desk.read() == "There is one queue.\n\nSign tags.\n"


def test_a_deletion_that_would_put_rules_under_a_ban_is_refused(desk):
    desk.write({"CLAUDE.md": "## Never\n- Squash\n\n## Always\n- Sign your tags\n"})
    [heading] = desk.nodes("Always")
    desk.staged = [DeleteLine("CLAUDE.md", heading.key)]
    with pytest.raises(InvalidChange, match=r'CLAUDE\.md:5 would come under "Never"'):
        desk.save()


@pytest.mark.parametrize(
    "after",
    [
        "Never nest above 3 levels.",
        "Never guess - use the steps above.",
        "Never touch any of these.\n\n- The lock file",
    ],
)
def test_a_ban_after_a_list_may_be_about_something_else(desk, after):
    desk.write({"CLAUDE.md": f"{RULE}\n{after}\n"})
    assert said(desk.rules("CLAUDE.md")) == DROP


def test_a_closing_sentence_governs_its_own_list_alone(desk):
    rest = "We deploy with Helm.\n\n"
    text = f"{rest}- Squash\n\nAll of the above is forbidden.\n\n- Sign your tags\n"
    desk.write({"CLAUDE.md": text})
    assert desk.rules("CLAUDE.md")[1:] == [
        'We deploy with Helm. Listed under "All of the above is forbidden": Squash',
        "Sign your tags",
    ]
    desk.delete("Helm").save()
    assert desk.read() == text.removeprefix(rest)
    desk.delete("Squash").save()
    assert desk.read() == "- Sign your tags\n"


def test_a_lead_in_goes_with_its_last_bullet(desk):
    desk.write({"CLAUDE.md": "Never:\n\n- Squash\n\nSign your tags.\n"})
    desk.delete("Squash").save()
    assert desk.read() == "Sign your tags.\n"


def test_a_sentence_that_only_precedes_a_list_goes_alone(desk):
    desk.write({"CLAUDE.md": "We deploy with Helm.\n\n- Sign your tags\n"})
    desk.delete("Helm").save()
    assert desk.read() == "- Sign your tags\n"


@pytest.mark.parametrize(
    ("text", "words", "entry"),
    [
        ("## Always use tabs\n", "tabs", "Always use tabs"),
        (
            "Reset with:\n\n    cd api\n    rm -r out\n    make\n",
            "Reset",
            "Reset with: `cd api`, `rm -r out`, `make`",
        ),
        ("To ship:\n1. Bump\n1. Tag\n1. Push\n", "ship", "To ship: (1) Bump; (2) Tag; (3) Push"),
        ("To ship:\n1. Bump\n2. Tag\n3. Push\n", "Tag", "To ship: Step 2 of 3: Tag"),
        (
            '<a id="t"></a>\n- Use tabs <a name="x"></a>in Go files\n',
            "tabs",
            "Use tabs in Go files",
        ),
    ],
)
def test_a_move_into_memory_keeps_commands_and_order(desk, text, words, entry):
    desk.write({"CLAUDE.md": text})
    desk.remember(words).save()
    assert desk.texts == [entry]


def test_links_still_lead_to_their_files(desk):
    rule = "- Follow [our guide](docs/a.md#x), [the plan][p] and [this](https://example.com/a).\n"
    desk.write({"api/CLAUDE.md": f"{rule}\n[p]: ../PLAN.md\n"})
    assert "guide (api/docs/a.md#x), the plan (PLAN.md)" in desk.rules("api/CLAUDE.md")[0]
    desk.move("Follow", name="api/CLAUDE.md").save()
    moved = "(../../api/docs/a.md#x), [the plan](../../PLAN.md) and [this](https://example.com/a)"
    assert moved in desk.read(".claude/rules/tests.md")


def test_a_files_scope_and_occasion_travel_too(desk):
    on_request = "---\ndescription: When a flag is retired\nalwaysApply: false\n---\n"
    files = {".cursor/rules/flags.mdc": on_request + RULE, "db/AGENTS.md": RULE}
    desk.write(files)
    for name, context in zip(files, ("When a flag is retired", "`db/`"), strict=True):
        assert context in said(desk.rules(name))
        desk.move(DROP, name=name, to="AGENTS.md").save()
        assert context in desk.rules("AGENTS.md")[-1]


def test_a_note_says_what_its_descriptions_are_of(desk):
    desk.write({".claude/memory/ideas_for_later.md": "- The cart is shared between the devices.\n"})
    assert desk.files.lines[0].text.startswith("ideas for later")


def test_a_path_scope_becomes_the_entrys_trigger(desk):
    desk.write({"web/.claude/rules/a.md": f"---\npaths: ['*.css', src/**]\n---\n{RULE}"})
    add = filing.adding(desk.files.lines[0], desk.files)
    assert add.when == (Trigger(edits=("web/**/*.css", "web/src/**")),)


def test_a_key_outlasts_shifting_lines_but_not_a_new_heading(desk):
    desk.write({"CLAUDE.md": f"## Ops\n{RULE}"})
    key = desk.files.at("CLAUDE.md:2").key
    desk.write({"CLAUDE.md": f"Read me.\n\n## Ops\n- New\n{RULE}"})
    assert desk.files.at("CLAUDE.md:5").key == key
    desk.write({"CLAUDE.md": f"## Never\n{RULE}"})
    assert desk.files.at("CLAUDE.md:2").key != key


def test_restating_a_line_keeps_its_markup_and_its_private_values(desk):
    text = "To ship:\n- **Mail** kim@acme-shop.io, then run `make old`\n- Wait\n"
    desk.write({"CLAUDE.md": text})
    line = desk.files.at("CLAUDE.md:2")
    desk.staged = edits.restating(line, line.own.replace("old", "new"))
    assert "kim@" not in repr(desk.staged)
    desk.save()
    assert desk.read() == text.replace("old", "new")


@pytest.mark.parametrize("label", ["## Git", "**Git**"])
def test_a_ban_above_sections_reaches_up_to_the_next_such_sentence(desk, label):
    ban, order = "The following is forbidden.", "Always do as follows:"
    desk.write(
        {"CLAUDE.md": f"{ban}\n\n{label}\n\n{RULE}\n{order}\n\n{label}\n\n- Sign your tags\n"}
    )
    assert ["forbidden" in it for it in desk.rules("CLAUDE.md")] == [True, True, False]


def test_a_line_is_appended_once_and_only_within_the_project(desk):
    desk.staged = [AppendLine("CLAUDE.md", "@AGENTS.md")] * 2
    desk.save()
    assert desk.read() == "@AGENTS.md\n"
    desk.write({"AGENTS.md": "@Makefile\n", "Makefile": "all:\n", "README.md": "# Shop\n"})
    for name in (
        "../notes.md",
        ".git/config",
        "setup.py",
        "Makefile",
        ".env",
        "a.txt",
        "README.md",
    ):
        desk.staged = [AppendLine(name, "x")]
        with pytest.raises(InvalidChange, match="no rule file"):
            desk.save()


def test_two_copies_cannot_be_folded_into_each_other(desk):
    desk.write({"CLAUDE.md": "- Use tabs\n- Use tabs!\n"})
    one, other = desk.files.file(desk.path("CLAUDE.md")).nodes
    desk.staged = edits.deleting([one], other) + edits.deleting([other], one)
    with pytest.raises(InvalidChange, match="was to stay"):
        desk.save()


LINES = [
    *("", "", "# A", "## Never", "### B", "- one", "- two  ", "  - in", "1. first", "2. second"),
    *("Do not:", "words", "```", "    cd x", "> q", "| a |", "|-|", "<avoid>", "</avoid>", "---"),
    *("- Mail kim@acme-shop.io", "- Café in /home/kim/x", "- [a](b.md)", "**Bold**", "<!-- c -->"),
    "Never do the above.",
]
NAMES = ("CLAUDE.md", "api/AGENTS.md", ".claude/rules/new.md")
EDITS = st.tuples(st.sampled_from(("delete", "reword", "move", "remember")), st.integers(0, 30))


def test_any_edits_can_be_undone_to_the_byte(desk):
    store, writes = desk.store, []

    def contents():
        return [path.read_bytes() if path.exists() else None for path in map(desk.path, NAMES)]

    def changes(verb, number):
        files = desk.files
        nodes = [node for name in NAMES for node in files.file(desk.path(name)).nodes]
        chosen = nodes[number % len(nodes) :][:1] if nodes else []
        if verb == "reword":
            return [change for node in chosen for change in edits.rewording(node, f"Né {number}")]
        if verb == "move":
            return edits.moving(chosen, targets.Target(desk.path(NAMES[number % 3])), files)
        if verb == "remember":
            return edits.remembering(chosen, files, store.read())
        return edits.deleting(chosen)

    @settings(max_examples=60)
    @given(
        st.lists(st.lists(st.sampled_from(LINES), min_size=2, max_size=14), min_size=2, max_size=2),
        st.sampled_from(["\n", "\r\n"]),
        st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
        st.lists(st.lists(EDITS, min_size=1, max_size=3), min_size=1, max_size=3),
    )
    def run(texts, newline, encoding, sittings):
        desk.write(
            {
                it: newline.join(text).encode(encoding)
                for it, text in zip(NAMES, texts, strict=False)
            }
        )
        before, done = contents(), []
        for sitting in sittings:
            unchanged = contents()
            try:
                desk.staged = [change for edit in sitting for change in changes(*edit)]
                done += filter(None, [desk.save().change_set])
            except MemcuratorError:
                assert contents() == unchanged
        for change_set in reversed(done):
            store.undo(change_set.id)
        assert (contents(), store.read().live) == (before, [])
        writes.extend(done)

    run()
    assert len(writes) > 40


@pytest.mark.parametrize("name", ["Makefile", ".env", "requirements.txt"])
def test_a_rule_moves_only_to_a_file_for_rules(desk, name):
    desk.write({"CLAUDE.md": RULE})
    with pytest.raises(InvalidChange, match="no rule file"):
        desk.move(DROP, to=name).save()


@pytest.mark.parametrize(("title", "is_apart"), [("# Never", True), ("# Shop\n## Never", False)])
def test_exported_memory_is_set_apart_from_a_title_that_forbids(desk, cli, title, is_apart):
    desk.write({"AGENTS.md": f"{title}\n\n{RULE}"})
    cli("add", "Sign every tag.", "--category", "convention")
    cli("export", "--to", "agents-md")
    assert "Sign every tag" in desk.read("AGENTS.md")
    assert ("separate from the section above" in desk.read("AGENTS.md")) == is_apart
    cli("import", "--approve")
    assert not any("separate" in text for text in desk.texts)


def test_a_dash_is_kept_among_ticks_and_is_filler_elsewhere(desk):
    rows = f"| Run it | ✓ | 12 | Fast |\n| {DROP} | - | - | Only by hand |\n"
    desk.write({"CLAUDE.md": f"| What | In CI | Ticket | How |\n|-|-|-|-|\n{rows}"})
    assert said(desk.rules("CLAUDE.md")) == f"What: {DROP}; In CI: -; How: Only by hand"


@pytest.mark.parametrize("command", ["git branch ", ""])
def test_commands_that_differ_in_the_case_of_an_option_are_two_rules(desk, cli, command):
    texts = [f"Run `{command}{option}` on merged branches" for option in ("-d", "-D")]
    desk.write({"CLAUDE.md": "".join(f"- {text}\n" for text in texts)})
    cli("import", "--approve")
    assert sorted(desk.texts) == sorted(texts)
    assert digest(texts[0]) != digest(texts[1])


@pytest.mark.parametrize("heading", ["AGENTS.md", "Requirements", "UI components", "Comments"])
def test_a_word_that_only_ends_like_a_dont_is_no_ban(heading):
    assert not cues.FORBIDS.match(heading)
    assert all(cues.FORBIDS.match(f"{heading}: dos and {it}") for it in ("donts", "don'ts"))
