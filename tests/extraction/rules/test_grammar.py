"""A rule that a person states outright is ready to store, and nothing else is."""

import pytest

from memcurator.extraction.rules import propose
from tests.extraction.rules.chats import (
    OKAY,
    agent,
    chat,
    human,
    injected,
    ready,
    said_by_human,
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
    ("Thanks, but never log card numbers", "Never log card numbers.", "convention"),
    ("Remember to lint before a release.", "Lint before a release.", "convention"),
    ("I prefer short answers.", "Prefer short answers.", "preference"),
    ("Let's use Vitest rather than Jest.", "Use Vitest rather than Jest.", "decision"),
]
AS_SAID = [
    ("Don't add comments that restate the code.", "convention"),
    ("Use uv instead of pip.", "convention"),
    ("We use tabs, not spaces.", "convention"),
    ("Tests should never hit the network.", "convention"),
    ("Ask me before deleting any file.", "preference"),
    ("We decided on Postgres because we need transactions.", "decision"),
    ("Order ids must stay immutable because the ledger relies on them.", "invariant"),
    ("Always read the changelog first.", "convention"),
    ("Never use sleep, just poll.", "convention"),
    ("Don't use moment, use dayjs instead.", "convention"),
    ("Backups must be encrypted.", "convention"),
    ("Every export must carry a checksum.", "convention"),
    ("When a table grows a column, always backfill in batches.", "convention"),
    ("You should lint the styles before pushing anything.", "convention"),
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
    ("Use sempre pnpm neste projeto.", "convention"),
    ("Zawsze używaj pnpm.", "convention"),
    ("Никогда не используй npm.", "convention"),
    ("항상 pnpm을 사용해 주세요.", "convention"),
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
        "Don't stop until the build is green.",
        "Don't change anything, just explain.",
        "Never seen that error before.",
        "Always fails on the second upload.",
        "Should we always retry uploads?",
        "Never edit that file.",
        "Don't know why the cache misses.",
        "Don't change any code.",
        "Don't edit files, just list them.",
        "Remember to push the branch.",
        "No, pick option 3.",
        "The proxy must be broken because nothing loads.",
        "Es funktioniert immer noch nicht.",
        "Ça ne marche toujours pas.",
        "Siempre falla al guardar el archivo.",
        "いつもエラーが出ます。",
        "总是报错，帮我看看。",
        "항상 실패해요.",
        "Всегда падает при запуске.",
    ],
)
def test_errands_and_complaints_are_not_lessons(said):
    assert said_by_human(said) == []


def test_each_rule_of_a_list_is_proposed():
    rules = ["Always use pnpm", "Never commit to main", "Prefer small pull requests"]
    found = said_by_human("House rules:\n" + "\n".join(f"- {rule}" for rule in rules))
    assert sorted(candidate.text for candidate in found) == [f"{rule}." for rule in rules]


def test_a_plain_rule_does_not_depend_on_the_weights():
    found = propose(chat(human("Never commit to main."), agent("Okay.")), {"bias": -100.0})
    assert [(each.text, each.weak) for each in found] == [("Never commit to main.", False)]


@pytest.mark.parametrize(
    "said",
    [
        "Never use floats for prices. Always use integer cents, because floats drift.",
        "Never use npm. Always use pnpm. The reason is that workspace links break.",
        "Never edit lockfiles by hand. Run the installer instead.",
        "Never squash release branches. It loses the tags.",
        "Don't mock the queue in tests, use the real broker. Mocks hide ordering faults.",
    ],
)
def test_a_rule_and_its_reason_are_one_candidate(said):
    assert [each.text for each in said_by_human(said)] == [said]


def test_two_rules_on_one_line_stay_apart():
    rules = ["Use UTC because servers move.", "Never use floats for prices."]
    assert [each.text for each in said_by_human(" Also, ".join(rules))] == rules


@pytest.mark.parametrize("after", ["Then open the dashboard.", "That can wait for now."])
def test_the_errand_after_a_rule_is_left_out(after):
    [found] = said_by_human(f"Always sign release tags. {after}")
    assert found.text == "Always sign release tags."


def test_an_order_given_in_refusing_a_tool_call_is_a_correction():
    found = ready(human("Tidy up."), tool(), human("keep customer uploads on disk", "rejection"))
    assert outline(found) == [("Keep customer uploads on disk.", "correction")]


def test_a_rule_is_found_whatever_the_length_of_the_session():
    routine = [human("Go on to the next page."), agent("That page is converted.")] * 200
    rule = "Shelf codes must stay unique because the scanner keys on them."
    assert [each.text for each in ready(*routine, human(rule), OKAY, *routine)] == [rule]


def test_repeats_fold_into_one_candidate_with_several_quotes():
    rule = "Always use pnpm, never npm."
    [found] = ready(human(rule), OKAY, human("No, use pnpm, never npm!"), OKAY)
    assert (found.text, [each.turn for each in found.evidence]) == (rule, [0, 2])


def test_rules_that_differ_in_one_word_stay_apart():
    rules = ["Always run the linter before a commit.", "Always run the tests before a commit."]
    assert [each.text for each in ready(human(rules[0]), OKAY, human(rules[1]))] == rules


def test_a_rule_that_leans_on_the_conversation_is_a_lead_below_the_ready_rows():
    found = propose(chat(human("No, never edit that file."), OKAY, human("Always sign tags.")))
    assert [(each.lead, each.weak) for each in found] == [(False, False), (True, False)]


@pytest.mark.parametrize(
    "turn",
    [
        agent("Always use pnpm, never npm."),
        human("Always use pnpm, never npm.", "pasted"),
        injected("Always use pnpm, never npm.", "plan"),
        human("# Review\n" + "The **handler** reads the body twice.\n" * 20 + "Never use npm."),
    ],
)
def test_only_what_the_human_typed_is_ready(turn):
    assert ready(human("Hello."), turn, OKAY) == []


def test_a_rule_typed_after_a_long_log_is_still_the_humans():
    log = "```\n" + "Always retry the upstream connection.\n" * 200 + "```\n"
    [found] = said_by_human(log + "Never retry a failed payment.")
    assert found.text == "Never retry a failed payment."
