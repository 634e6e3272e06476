import pytest

from memcurator.sharing.imports.statements import Outline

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
        "Handlers look like this:\n```py\n- not a bullet\n# not a heading\n```",
        ["Handlers look like this (see R.md:2)"],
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
        "## A\n\n**Never squash**\n\n## B\n\n**Тесты обязательны**\n\n## C\n\n**密钥不得写入日志**",
        ["A: Never squash", "B: Тесты обязательны", "密钥不得写入日志"],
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
    "imports, comments and contents say nothing": (
        "@AGENTS.md\n\n<!-- note\nto self -->\n\n## Contents\n- [Setup](#setup)",
        [],
    ),
}


@pytest.mark.parametrize(("text", "expected"), CASES.values(), ids=CASES)
def test_each_statement_stands_alone(text, expected):
    assert [statement.text for statement in Outline(text, "R.md").statements] == expected


def test_code_on_its_own_is_reported():
    outline = Outline("# Layout\n\n```\nsrc/\ndocs/\n```\n", "R.md")
    assert outline.statements == []
    assert [(each.line, each.left_out_as) for each in outline.passed_over] == [(3, "code block")]


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("**Last updated:** 3 March 2026", "date line"),
        ("更新日: 2026年3月3日", "date line"),
        ("- `src/till/`: Code for the till", "index line"),
        ("- Entry point: `src/main.py`", "index line"),
        ("More in [the guide](docs/guide.md).", "index line"),
        ("| Port | Service |\n|-|-|\n| 80 | web |", "table row"),
        ("| At | What |\n|-|-|\n| 9:05 | Looked at how the cart adds up its lines |", "table row"),
        ("## Later\n\nExamples:", "bare label"),
        ("## Roadmap", "bare label"),
    ],
)
def test_what_is_no_rule_is_passed_over_with_its_kind(text, kind):
    outline = Outline(text, "R.md")
    assert (outline.statements, [each.left_out_as for each in outline.passed_over]) == ([], [kind])
