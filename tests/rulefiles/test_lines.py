from pathlib import Path

import pytest

from memcurator.rulefiles.lines import lines_of
from memcurator.rulefiles.reading import parse
from memcurator.text_file import TextFile


def read(text, name="AGENTS.md"):
    return lines_of(parse(TextFile(Path(name), text.encode()), name))


def rules(text, name="AGENTS.md"):
    return [line.text for line in read(text, name) if not line.left_out_as]


CASES = {
    "wrapped lines are joined": (
        "- Never round prices\n  before **tax** is added.",
        ["Never round prices before tax is added."],
    ),
    "a fragment takes its heading": ("## 2. Indentation\n- Tabs", ["Indentation: Tabs"]),
    "a heading that forbids is always carried": (
        "## Never\n- Push to main without a review",
        ["Never push to main without a review"],
    ),
    "so is a condition": (
        "## Before a release\n- Run the slow tests too",
        ["Before a release: Run the slow tests too"],
    ),
    "a short list stays with its lead-in": (
        "Prices pass through:\n\n- the cart\n- the till",
        ["Prices pass through: the cart; the till"],
    ),
    "rules under a lead-in each carry it": (
        "In migrations:\n- Never drop a column\n- Always add an index concurrently",
        ["In migrations: Never drop a column", "In migrations: Always add an index concurrently"],
    ),
    "nested bullets stay with their parent": (
        "- Queues\n  - one for mail\n  - one for images",
        ["Queues: one for mail; one for images"],
    ),
    "reasons stay with their rule": (
        "Use whole cents.\n\n**Why:** floats drift.\n**How to apply:** call `cents()`.",
        ["Use whole cents. Why: floats drift. How to apply: call `cents()`."],
    ),
    "a pronoun stays with what it means": (
        "- Keep the ledger append-only.\n- It is audited yearly.",
        ["Keep the ledger append-only. It is audited yearly."],
    ),
    "rules without bullets are parted": (
        "Use tabs in every Makefile\nNever commit the lock file",
        ["Use tabs in every Makefile", "Never commit the lock file"],
    ),
    "a row names its columns": (
        "| Task | Command |\n|-|-|\n| Lint | `make lint` |",
        ["Task: Lint; Command: `make lint`"],
    ),
    "a command joins its sentence": (
        "Check the build with:\n```sh\n$ make check\n```",
        ["Check the build with: `make check`"],
    ),
    "longer code is cited": (
        "Write handlers like this:\n```py\n- not a bullet\n# not a heading\n```",
        ["Write handlers like this (see AGENTS.md:2)"],
    ),
    "code spans are untouched": (
        "- Never match `**/*.py` or `<!-- a -->` in [the docs](#docs) <!-- hidden -->",
        ["Never match `**/*.py` or `<!-- a -->` in the docs"],
    ),
    "tags, odd bullets and boxes are passed over": (
        "<rules>\n• Never log card numbers\n• [ ] Always sign the tag\n</rules>",
        ["Never log card numbers", "Always sign the tag"],
    ),
    "a bold rule is no heading, in any script": (
        "## Git\n\n**Never squash**\n\n## Tests\n\n**Тесты обязательны**\n\n"
        "## Logs\n\n**密钥不得写入日志**",
        ["Git: Never squash", "Tests: Тесты обязательны", "Logs: 密钥不得写入日志"],
    ),
    "a bold label is carried": (
        "**Windows**\n\n- Use the bundled compiler for every build.",
        ["Windows: Use the bundled compiler for every build."],
    ),
    "a limit is carried from further up": (
        "## Phase 2: Review\n### Style\n- Never change a source file here.",
        ["Phase 2: Review: Never change a source file here."],
    ),
    "a bare label takes its heading": (
        "## Planning\nNot allowed:\n- editing code\n- running the deploy script",
        ["Planning — Not allowed: editing code; running the deploy script"],
    ),
    "a path under a prohibition is a rule": (
        "## Never edit\n- `gen/api.py`",
        ["Never edit: `gen/api.py`"],
    ),
    "any space starts a bullet": (
        "-\u2003Never log card numbers\n\x1b[1m\u200b*\u3000Always sign the tag",
        ["Never log card numbers", "Always sign the tag"],
    ),
    "a prohibition is carried from further up, with what lies between": (
        "## What not to do\n### Git\n- Push straight to the main branch.",
        ["What not to do > Git: Push straight to the main branch."],
    ),
    "a short bold rule is no label for what follows": (
        "**Tabs, not spaces**\n\n__Never rebase main__\n\n***Always sign the tag***",
        ["Tabs, not spaces", "Never rebase main", "Always sign the tag"],
    ),
    "a tag that is mentioned stays, and one that lays out goes": (
        "- Never use <br> or <div>.<br>Wrap <b>logs</b> in <details> tags.\n"
        "- <div> must not hold a Vec<String>.",
        [
            "Never use <br> or <div>. Wrap logs in <details> tags.",
            "<div> must not hold a Vec<String>.",
        ],
    ),
    "rules are found where Markdown sees code": (
        "# A\n    - Always sign the tag\n    - Never log card numbers\n"
        "# Notes\n```\nNEVER migrate by hand.\nALWAYS ask first.\n```",
        [
            "Always sign the tag",
            "Never log card numbers",
            "NEVER migrate by hand. ALWAYS ask first.",
        ],
    ),
    "a heading that is the rule stays, whatever is under it": (
        "## Prices are whole cents\n## Migrations must be reversible\n```py\nup()\ndown()\n```",
        ["Prices are whole cents", "Migrations must be reversible"],
    ),
    "a heading is not taken for the start of a word": (
        "## Bad\n- Badges on every page of the site are fine to add.",
        ["Bad: Badges on every page of the site are fine to add."],
    ),
    "anchors are no part of a rule": (
        '<span id="a"></span>\nNever log card numbers <a name="b"/>\n\n'
        '## <a id="c">Billing</a> {#c}\n- Always round the total last',
        ["Never log card numbers", "Billing: Always round the total last"],
    ),
    "markup that a rule is about stays": (
        '- Never write <img src="a.png"> or <a href="#">Go</a> by hand\n'
        "- Always use 2**10 or 2**20, and call handlers[name](event)\n"
        "- Never put <!-- notes --> in a page, or <b> before </b>",
        [
            'Never write <img src="a.png"> or <a href="#">Go</a> by hand',
            "Always use 2**10 or 2**20, and call handlers[name](event)",
            "Never put <!-- notes --> in a page, or <b> before </b>",
        ],
    ),
    "steps keep their order across code that is not indented": (
        "1. Build it:\n\n```sh\nmake all\n```\n\n2. Ship it:\n\n```sh\nmake ship\n```",
        ["(1) Build it: `make all`; (2) Ship it: `make ship`"],
    ),
    "what a command does stays with it": (
        "For both:\n```sh\n./dev.sh\n```\nStarts both servers.\n\nBuilds are never cached here.",
        ["For both: `./dev.sh`. Starts both servers.", "Builds are never cached here."],
    ),
    "an indented sample of HTML is code": (
        "- Always bind with braces:\n\n      <div id={@id}>\n        {@name}\n      </div>",
        ["Always bind with braces (see AGENTS.md:3)"],
    ),
    "a cited document's name does not stand in for a heading": (
        "## Month end\n- Always follow `docs/month-end.md` to the letter",
        ["Month end: Always follow `docs/month-end.md` to the letter"],
    ),
    "two comments take nothing between them": (
        "- Always stage it <!-- ask Ann --> but never ship <!-- 2026 -->",
        ["Always stage it <!-- ask Ann --> but never ship"],
    ),
    "imports, comments and contents say nothing": (
        "@AGENTS.md\n\n<!-- note\nto self -->\n\n## Contents\n- [Setup](#setup)",
        [],
    ),
}


@pytest.mark.parametrize(("text", "expected"), CASES.values(), ids=CASES)
def test_each_statement_stands_alone(text, expected):
    assert rules(text) == expected


def test_code_on_its_own_is_reported():
    lines = read("# Layout\n\n```\nsrc/\ndocs/\n```\n")
    assert [(each.line, each.left_out_as) for each in lines] == [(3, "code block")]


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("**Last updated:** 3 March 2026", "date line"),
        ("更新日: 2026年3月3日", "date line"),
        ("- `src/till/`: Code for the till", "index line"),
        ("- Entry point: `src/main.py`", "index line"),
        ("More in [the guide](docs/guide.md).", "index line"),
        ("詳細は `docs/till.md` を参照してください。", "index line"),
        ("- [Till](docs/till.md) - How it adds up", "index line"),
        ("- [Tax guide](https://example.com/tax): The source of these rates", "index line"),
        ("- Background: `notes/`, `PLAN.md`.", "index line"),
        ("- `apps/<name>/NOTES.md` — アプリごとの概要", "index line"),
        ("2026-03-03", "date line"),
        ("| Port | Service |\n|-|-|\n| 80 | web |", "table row"),
        ("| At | What |\n|-|-|\n| 9:05 | Looked at how the cart adds up its lines |", "table row"),
        ("## Later\n\nExamples:", "bare label"),
        ("## Roadmap", "bare label"),
    ],
)
def test_what_is_no_rule_is_passed_over_with_its_kind(text, kind):
    assert [each.left_out_as for each in read(text)] == [kind]


@pytest.mark.parametrize(
    "text",
    [
        "Code freeze: 2026-03-01",
        "Secrets live in https://vault.example.com",
        "Bump the version in README.md too",
        "Zmiany zapisuj w CHANGELOG.md",
        "修改后更新 CHANGELOG.md",
        "`src/legacy/` - read-only",
        "`vendor/`: nicht anfassen",
        "| Instead of | Take |\n|-|-|\n| npm | pnpm |",
        "| 场景 | 做法 |\n|-|-|\n| 新增接口 | 先写测试 |",
        "| Rule | Since |\n|-|-|\n| Two reviewers | 2025-01-01 |",
        "## 回答は日本語で書くこと",
        "## Contents\n- Write them in British English.",
    ],
)
def test_a_rule_is_kept_though_it_names_a_date_or_a_place(text):
    assert [each.left_out_as for each in read(text)] == [None]


@pytest.mark.parametrize(
    "heading",
    [
        *("Prohibited", "Not allowed", "Things you must NOT do", "Niemals", "Interdit", "Нельзя"),
        *("やってはいけないこと", "Windows", "Hotfixes", "Nur unter Linux", "Avant une release"),
        *("Antes de publicar", "Перед релизом", "배포 전"),
    ],
)
def test_a_heading_that_forbids_or_limits_is_carried_in_any_language(heading):
    rule = "The branch is pushed straight to main."
    assert rules(f"## {heading}\n- {rule}") == [f"{heading}: {rule}"]
