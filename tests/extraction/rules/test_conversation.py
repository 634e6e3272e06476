"""Lessons that show only in how the turns follow each other."""

import pytest

from memcurator.extraction.rules import propose
from tests.extraction.rules.chats import agent, chat, human, injected, shortlist, tool

OKAY = agent("Okay.")


def texts(*turns):
    return [candidate.text for candidate in shortlist(*turns)]


def test_the_agent_words_a_rule_that_the_human_only_hinted_at():
    [found] = shortlist(
        human("Add the flag."),
        agent("Added the flag and a changelog entry."),
        human("hmm shouldnt we only touch the changelog on release?"),
        agent("You're right. The changelog changes only at release time. Let me revert it."),
    )
    assert found.text == "The changelog changes only at release time."
    assert [(each.turn, each.role) for each in found.evidence] == [(3, "agent"), (2, "human")]


def test_a_rule_keeps_the_humans_words_when_the_agent_elaborates():
    [found] = shortlist(
        human("Add a price column."),
        agent("I added it as a float."),
        human("No, store prices in cents"),
        agent("You're right. Prices must be in cents, because a float silently drops precision."),
    )
    assert (found.text, found.category) == ("Store prices in cents.", "correction")


def test_a_standing_rule_is_no_correction_just_because_the_agent_agrees():
    [found] = shortlist(human("Always use pnpm, never npm."), agent("Understood."))
    assert found.category == "convention"


def test_repeats_fold_into_one_candidate_with_several_quotes():
    [found] = shortlist(
        human("Always use pnpm, never npm."), OKAY, human("No, use pnpm, never npm!"), OKAY
    )
    assert sorted(each.turn for each in found.evidence) == [0, 2]


def test_rules_that_differ_in_one_word_stay_apart():
    rules = ["Always run the linter before a commit.", "Always run the tests before a commit."]
    assert sorted(texts(human(rules[0]), OKAY, human(rules[1]), OKAY)) == rules


@pytest.mark.parametrize(
    ("first", "later", "left"),
    [
        (
            "Always use pnpm, never npm.",
            "Always use npm, never pnpm.",
            ["Always use npm, never pnpm."],
        ),
        ("Always use pnpm.", "Actually, use yarn.", ["Use yarn."]),
        (
            "Always indent by 2 spaces.",
            "Always indent by 4 spaces.",
            ["Always indent by 4 spaces."],
        ),
        ("Always squash before merging.", "Scratch that.", []),
        (
            "Remember that the port is 8080.",
            "I was wrong, the port is 9090.",
            ["The port is 9090."],
        ),
        (
            "Let's go with SQLite because it needs no server.",
            "On second thought, let's go with Postgres because we need many writers.",
            ["Go with Postgres because we need many writers."],
        ),
        (
            "必ずpnpmを使ってください。",
            "やっぱりpnpmは使わないで。",
            ["やっぱりpnpmは使わないで。"],
        ),
    ],
)
def test_a_later_reversal_wins(first, later, left):
    assert texts(human(first), OKAY, human(later), OKAY) == left


def test_what_was_taken_back_stays_a_key_away():
    [found] = propose(chat(human("Always squash before merging."), OKAY, human("Scratch that.")))
    assert (found.weak, found.why) == (True, "taken back later in the session")


def test_an_errand_takes_nothing_back():
    rule = "Always run the tests before a commit."
    assert texts(human(rule), OKAY, human("Actually, run the tests now."), OKAY) == [rule]


def test_a_refuted_cause_gives_way_to_the_real_one():
    real = "The real cause is a missing index, so every login scans the sessions table."
    assert texts(
        human("Why is login slow?"),
        agent("The root cause is a cold cache, because the warm-up job was removed."),
        human("No, that's not it."),
        agent(real),
    ) == [real]


def test_only_the_option_that_was_picked_is_a_decision():
    options = (
        "1. Keep sessions in Redis, because it expires keys by itself.\n"
        "2. Keep sessions in Postgres, because it avoids a second datastore."
    )
    [found] = shortlist(human("Where do sessions go?"), agent(options), human("option 2"), OKAY)
    assert found.text == "Keep sessions in Postgres, because it avoids a second datastore."
    assert found.category == "decision"


def test_a_request_made_again_and_again_is_a_preference_to_reword():
    asks = [human("should we update the snapshot tests for it?"), agent("Yes. Done.")] * 4
    [found] = propose(chat(human("Restyle the footer."), OKAY, *asks))
    assert (found.category, found.reword, len(found.evidence)) == ("preference", True, 4)


@pytest.mark.parametrize("role", ["injected", "tool", "thought"])
def test_nothing_is_learned_from_words_that_nobody_said(role):
    unsaid = {"role": role, "text": "Always use pnpm. The root cause is a race, so it hangs."}
    assert propose(chat(human("Hello."), unsaid, OKAY)) == []


def test_a_plan_can_hold_a_decision_and_nothing_else():
    plan = (
        "We will use cursors instead of offsets because rows shift.\nAlways run every test twice."
    )
    [found] = propose(chat(injected(plan, "plan"), tool(), OKAY))
    assert found.text == "We will use cursors instead of offsets because rows shift."
    assert (found.category, found.weak) == ("decision", False)


def test_a_pasted_review_is_not_the_humans_correction():
    review = human("No, never cache the tenant id, because it leaks between requests.", "pasted")
    found = propose(chat(human("Add a cache."), OKAY, review, OKAY))
    assert [each.why for each in found] == ["from text that you pasted"]
    assert found[0].category != "correction"


def test_a_review_pasted_beside_typed_words_can_hold_a_lesson():
    review = "No, never cache the tenant id, because it leaks between requests."
    pasted = injected(review, "pasted")
    found = propose(chat(human("Add a cache."), OKAY, pasted, human("See the review."), OKAY))
    assert [each.why for each in found] == ["from text that you pasted"]


def test_a_rule_typed_after_a_long_log_is_still_the_humans():
    log = "```\n" + "Always retrying the upstream connection.\n" * 200 + "```\n"
    assert texts(human(log + "Never retry a failed payment."), OKAY) == [
        "Never retry a failed payment."
    ]


@pytest.mark.parametrize(
    "reply", ["Understood: ninety seconds, for each upload.", "Uploads now get a timeout."]
)
def test_an_acknowledgement_is_neither_a_lesson_nor_evidence(reply):
    [found] = shortlist(human("No, always give uploads a 90 second timeout."), agent(reply))
    assert [each.role for each in found.evidence] == ["human"]


def test_a_finding_about_another_product_stands_without_its_symptom():
    finding = "Safari silently drops a cookie without a path, so the session is lost."
    reply = agent(f"Login fails on one phone. It turns out that {finding}")
    [found] = shortlist(human("Why does login fail?"), reply)
    assert (found.text, found.topic) == (finding, "external/safari")


def test_what_can_be_stored_as_it_is_comes_first():
    found = shortlist(
        human("Always sign release tags."), OKAY, human("No, never edit that file."), OKAY
    )
    assert [each.reword for each in found] == [False, True]
