import pytest

from memcurator.extraction.rules import propose
from memcurator.extraction.rules.dialogue import read_dialogue
from tests.extraction.rules.chats import OKAY, agent, chat, human


def test_sentences_leave_out_what_is_not_prose():
    text = (
        "## Notes\n"
        "Error handling uses `a. b`, e.g. in v1.2. Second one!\n"
        "```\nAlways in code.\n```\n"
        "<thinking>\nNever said aloud.\n</thinking>\n"
        "| a table | row |\n"
        "> someone else's words\n"
        "TypeError: never mind this\n"
        "  1. The pool is shared.\n"
        "最初の文。次の文。"
    )
    [message] = read_dialogue(chat(agent(text)))
    assert [each.text for each in message.sentences] == [
        "Error handling uses `a. b`, e.g. in v1.2.",
        "Second one!",
        "The pool is shared.",
        "最初の文。",
        "次の文。",
    ]


@pytest.mark.parametrize("role", ["injected", "tool", "thought"])
def test_nothing_is_learned_from_words_that_nobody_said(role):
    unsaid = {"role": role, "text": "Always use pnpm. The root cause is a race, so it hangs."}
    assert propose(chat(human("Hello."), unsaid, OKAY)) == []
