"""Leads, as the shipped weights pick them."""

import pytest

from memcurator.extraction.rules import propose
from memcurator.extraction.rules.ranker import fitted_weights
from tests.extraction.rules.chats import OKAY, agent, chat, human, shortlist, tool

FINDING = (
    "The root cause is that the scheduler only reads `jobs.toml` at start-up, so a job that is"
    " added later silently never runs."
)


def investigation(finding=FINDING):
    return (
        human("The new cleanup job did nothing last night. Can you look?"),
        agent("Let me read the scheduler and its log first."),
        tool(),
        agent(f"I've read through the log.\n\n{finding}\n\nShall I restart the service for you?"),
        human("Yes please, go ahead."),
        agent("Done! I restarted the service, and all 48 tests pass."),
    )


def test_the_finding_is_picked_from_the_narration_around_it():
    [found] = shortlist(*investigation())
    assert (found.text, found.category) == (FINDING, "pitfall")
    assert (found.lead, found.ready) == (True, False)


@pytest.mark.parametrize("kept", [(), ("bias",)])
def test_with_the_weights_zeroed_it_is_not(kept):
    zeroed = {name: size if name in kept else 0.0 for name, size in fitted_weights().items()}
    found = [each.text for each in propose(chat(*investigation()), zeroed) if not each.weak]
    assert FINDING not in found[:1]


def test_a_products_name_makes_no_difference():
    fact = "The {} API silently drops keys over 255 characters, so a retry is charged twice."
    firsts = [propose(chat(*investigation(fact.format(name))))[0] for name in ("Stripe", "Zorblat")]
    assert firsts[0].score == firsts[1].score
    assert "255 characters" in firsts[0].text


def test_routine_work_gives_no_lead():
    assert not shortlist(
        human("Rename the footer component."),
        agent("I'll search for its uses first."),
        agent("Renamed `Footer` to `SiteFooter` in 6 files. All tests pass."),
    )


def test_a_finding_told_twice_is_one_lead_with_two_quotes():
    again = agent("The scheduler reads `jobs.toml` only at start-up, so later jobs never run.")
    [found] = shortlist(*investigation(), human("Sum it up."), again)
    assert sorted(each.turn for each in found.evidence) == [3, 7]


def test_the_agents_echo_of_a_rule_is_no_second_row():
    echo = agent("Prices must be stored in cents, because a float silently drops precision.")
    found = propose(chat(human("Add prices."), OKAY, human("No, store prices in cents"), echo))
    assert [each.text for each in found] == ["Store prices in cents."]
