"""What a person says outright in a short chat is proposed, and small talk is not."""

import pytest

from memcurator.extraction.rules import propose
from tests.extraction.rules.chats import (
    agent,
    chat,
    human,
    said_by_agent,
    said_by_human,
    shortlist,
    tool,
)

WORDED = [
    ("Always use pnpm, never npm here", "Always use pnpm, never npm here.", "convention"),
    ("ok and never edit the lockfile!!", "Never edit the lockfile.", "convention"),
    ("can we always squash before merging?", "Always squash before merging.", "convention"),
    ("From now on, lint before every commit.", "Lint before every commit.", "convention"),
    ("No, store prices in cents", "Store prices in cents.", "correction"),
    ("no use pnpm not npm", "Use pnpm not npm.", "correction"),
    ("That's wrong. Retry only on a 503.", "Retry only on a 503.", "correction"),
    ("I told you not to edit the schema by hand.", "Don't edit the schema by hand.", "correction"),
    ("Remember that deploys happen on Tuesdays.", "Deploys happen on Tuesdays.", "convention"),
    ("Invoices are dated in UTC. Remember that.", "Invoices are dated in UTC.", "convention"),
    ("I prefer short answers.", "Prefer short answers.", "preference"),
    ("Let's use Vitest rather than Jest.", "Use Vitest rather than Jest.", "decision"),
    (
        "FYI the billing module owns all tax logic.",
        "The billing module owns all tax logic.",
        "module",
    ),
]
AS_SAID = [
    ("Don't add comments that restate the code.", "convention"),
    ("Use uv instead of pip.", "convention"),
    ("We use tabs, not spaces.", "convention"),
    ("Tests should never hit the network.", "convention"),
    ("Ask me before deleting any file.", "preference"),
    ("We decided on Postgres because we need transactions.", "decision"),
    ("Order ids must stay immutable because the ledger relies on them.", "invariant"),
    ("The Stripe API rejects idempotency keys longer than 255 characters.", "external"),
    ("必ずpnpmを使ってください。", "convention"),
    ("覚えておいて：ステージングのDBは共有です。", "convention"),
    ("いいえ、価格はセント単位で保存してください。", "correction"),
    ("永远不要直接提交到主分支。", "convention"),
    ("记住，价格要用分来存储。", "convention"),
    ("不对，价格应该用分存储。", "correction"),
    ("Verwende immer pnpm, niemals npm.", "convention"),
    ("Merk dir: Preise werden in Cent gespeichert.", "convention"),
    ("Nein, speichere Preise in Cent.", "correction"),
    ("Ne pousse jamais sur main.", "convention"),
    ("Souviens-toi que la base de staging est partagée.", "convention"),
    ("Non, stocke les prix en centimes.", "correction"),
    ("Usa siempre pnpm, nunca npm.", "convention"),
    ("Recuerda que la base de datos es compartida.", "convention"),
    ("No uses npm, usa pnpm.", "convention"),
]


def outline(candidates):
    return [(candidate.text, candidate.category) for candidate in candidates]


@pytest.mark.parametrize(("said", "text", "category"), WORDED)
def test_a_rule_loses_the_words_that_led_into_it(said, text, category):
    assert outline(said_by_human(said)) == [(text, category)]


@pytest.mark.parametrize(("said", "category"), AS_SAID)
def test_a_rule_that_stands_alone_is_kept_intact(said, category):
    assert outline(said_by_human(said)) == [(said, category)]


@pytest.mark.parametrize(
    "said",
    [
        "Thanks, looks good!",
        "No, that's fine.",
        "No, the other file.",
        "Never mind, it works now.",
        "Don't commit yet.",
        "For now, skip the flaky test.",
        "It always crashes when I click save.",
        "The uploads fail on my phone but never on the desktop.",
        "Make the button blue instead of green.",
        "Add a remember me checkbox to the login form.",
        "Rename the function and make sure all tests pass.",
        "Find all TODOs in this repo.",
        "Do you remember what we did yesterday?",
        "Es funktioniert immer noch nicht.",
        "Ça ne marche toujours pas.",
        "Siempre falla al guardar el archivo.",
        "いつもエラーが出ます。",
        "总是报错，帮我看看。",
    ],
)
def test_errands_and_complaints_are_not_lessons(said):
    assert said_by_human(said) == []


@pytest.mark.parametrize(
    ("said", "text"),
    [
        (
            "The root cause is a stale DNS cache because the resolver keeps entries for an hour.",
            "The root cause is a stale DNS cache because the resolver keeps entries for an hour.",
        ),
        (
            "The problem is that `parse` drops the timezone, so late orders land on the wrong day.",
            "`parse` drops the timezone, so late orders land on the wrong day.",
        ),
        (
            "Found it. The worker forks after the pool opens, so every child shares one socket.",
            "The worker forks after the pool opens, so every child shares one socket.",
        ),
        (
            "## Root cause\n\nEach retry makes a new payment key, so the card is charged twice.",
            "Each retry makes a new payment key, so the card is charged twice.",
        ),
        ("根本原因是缓存键没有包含语言。", "根本原因是缓存键没有包含语言。"),
        (
            "La cause est que le cache ignore la langue.",
            "La cause est que le cache ignore la langue.",
        ),
    ],
)
def test_a_cause_that_the_agent_names_is_a_pitfall(said, text):
    assert outline(said_by_agent(said)) == [(text, "pitfall")]


@pytest.mark.parametrize(
    "said",
    [
        "I fixed the import and all tests pass.",
        "Let me look at the logs to find the root cause.",
        "The problem is a typo in the variable name, so the lookup fails.",
        "The root cause might be the cache, but I'm not sure.",
        "I found the root cause.",
    ],
)
def test_progress_guesses_and_slips_are_not_lessons(said):
    assert said_by_agent(said) == []


def test_the_reason_for_refusing_a_tool_call_is_a_correction():
    reason = human("the uploads folder holds customer data", "rejection")
    found = shortlist(human("Tidy up."), tool(), reason, agent("Okay."))
    assert outline(found) == [("The uploads folder holds customer data.", "correction")]


def test_each_rule_of_a_list_is_proposed():
    rules = ["Always use pnpm", "Never commit to main", "Prefer small pull requests"]
    found = said_by_human("House rules:\n" + "\n".join(f"- {rule}" for rule in rules))
    assert sorted(candidate.text for candidate in found) == [f"{rule}." for rule in rules]


def test_a_plain_rule_does_not_depend_on_the_weights():
    found = propose(chat(human("Never commit to main."), agent("Okay.")), {"bias": -100.0})
    assert [(each.text, each.weak) for each in found] == [("Never commit to main.", False)]
