"""What a later turn overruled is not offered."""

import pytest

from memcurator.extraction.rules import propose
from tests.extraction.rules.chats import OKAY, agent, chat, human, ready

EVERYTHING = {"bias": 5.0}  # weights by which any sentence is a lead
DEFENCE = "Widening the old enum is safer than a second type, because no release has shipped it."


def offered(*turns):
    return [candidate.text for candidate in propose(chat(*turns), EVERYTHING)]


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
        ("Remember that the port is 8080.", "I was wrong, the port is 9090.", []),
        ("必ずpnpmを使ってください。", "やっぱりpnpmは使わないで。", []),
    ],
)
def test_a_later_word_of_the_humans_wins(first, later, left):
    assert [each.text for each in ready(human(first), OKAY, human(later), OKAY)] == left


@pytest.mark.parametrize(
    "later", ["Actually, run the tests now.", "Actually, the logo is too big."]
)
def test_an_errand_takes_nothing_back(later):
    rule = "Always run the tests before a commit."
    assert rule in offered(human(rule), OKAY, human(later), OKAY)


@pytest.mark.parametrize(
    ("objection", "reply"),
    [
        ("No, staging already has that enum.", "Okay."),
        ("Staging ran it last week.", "You're right. I have reverted the enum."),
        ("Please undo the enum change.", "Okay."),
        ("No, that's wrong.", "Okay."),
    ],
)
def test_a_defence_that_the_human_objected_to_is_not_offered(objection, reply):
    asked = human("Why that way?")
    assert DEFENCE in offered(asked, agent(DEFENCE), human("Fine, carry on."), OKAY)
    assert DEFENCE not in offered(asked, agent(DEFENCE), human(objection), agent(reply))


def test_an_objection_to_something_else_overrules_nothing():
    objection = human("No, the footer logo should be grey.")
    assert DEFENCE in offered(human("Why that way?"), agent(DEFENCE), objection, OKAY)


def test_a_refuted_cause_gives_way_to_the_real_one():
    guess = "The root cause is a cold cache, because the warm-up job was removed."
    real = "The real cause is a missing index, so every login scans the sessions table."
    assert offered(human("Why so slow?"), agent(guess), agent(real)) == [real]


def test_the_agents_promise_to_obey_falls_with_the_rule():
    promise = agent("Every feature branch gets squashed into one tidy commit from here on.")
    assert offered(human("Always squash before merging."), promise, human("Scratch that.")) == []


def test_a_finding_outlives_an_objection_to_its_fix():
    finding = "The root cause is that the uploader gives up on the first timeout."
    fix = "A single retry is enough for the uploader, because timeouts are rare."
    objection = human("No, the uploader needs five attempts at least.")
    found = offered(human("Why?"), agent(f"{finding}\n{fix}"), objection, OKAY)
    assert finding in found
    assert fix not in found
