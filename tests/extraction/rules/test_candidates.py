"""What every candidate carries: evidence, files, redaction and a place in the list."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memcurator.extraction.rules import MAX_WEAK, from_line, propose
from memcurator.model.draft import SHORTLIST, Evidence
from memcurator.model.topics import topic_path
from tests.extraction.rules.chats import agent, chat, human, said_by_human, shortlist, tool

KEY = "sk-ant-" + "a1B2c3D4" * 5


def test_evidence_is_a_verbatim_span_with_its_place():
    [found] = said_by_human("Looks fine. Also, **never** commit to main!")
    quote = "Also, **never** commit to main!"
    assert found.evidence == (Evidence(2, quote, "human", "a2", "text:chat-1"),)
    assert (found.text, found.topic) == ("Never commit to main.", "conventions/git")
    assert (found.why, found.origin) == ("you stated a standing rule", "rules")


def test_secrets_reach_no_part_of_a_candidate():
    [found] = said_by_human(f"Always send {KEY} as the staging header.")
    assert found.text == "Always send [redacted key] as the staging header."
    assert "a1B2" not in repr(found).replace("a1b2", "a1B2")


def test_a_secret_that_looks_like_two_sentences_is_not_quoted():
    found = propose(chat(human('Always log in with password = "blue horse. Never staple 77x"')))
    assert "horse" not in repr(found)
    assert "staple" not in repr(found)


def test_a_named_file_is_given_relative_to_the_project():
    [found] = shortlist(
        human("Tidy up."),
        tool("/srv/shop/api/schema.py", "/etc/hosts.conf"),
        human("Never edit schema.py or hosts.conf by hand, nor docs/api.md."),
    )
    assert found.files == ("api/schema.py", "docs/api.md")


def test_the_shortlist_is_capped_and_the_rest_are_weak():
    rules = (human(f"Never deploy service{number} from host{number}.") for number in range(50))
    found = propose(chat(*rules))
    assert [each.weak for each in found] == [False] * SHORTLIST + [True] * MAX_WEAK


@pytest.mark.parametrize("unit", ["a", "always ", "`", "*", "[a](", "a.", "ok, ", "必ず", "a/"])
def test_a_very_long_line_is_no_lesson(unit):
    line = unit * 20_000
    assert propose(chat(human(line), agent(line))) == []


PIECES = ["Always ", "no, ", "use ", "cache", " because ", ". ", "\n", "`", "**", "?", "必ず", "- "]


@given(st.lists(st.lists(st.sampled_from(PIECES) | st.text(max_size=3)).map("".join), max_size=5))
def test_any_chat_gives_valid_candidates(texts):
    turns = ((agent if index % 2 else human)(text) for index, text in enumerate(texts))
    for found in propose(chat(*turns)):
        assert found.topic == topic_path(found.topic, found.category)
        assert found.text
        assert "\n" not in found.text
        assert 0 <= found.score <= 1


def test_a_picked_line_becomes_the_users_candidate():
    line = "- The GitHub API caps a search at **1000** results"
    found = from_line(chat(human("Why?"), agent(f"Two things:\n{line}")), 1, line)
    assert found.text == "The GitHub API caps a search at 1000 results."
    assert (found.category, found.topic, found.origin) == ("convention", "conventions/api", "user")
    assert found.evidence == (Evidence(1, line, "agent", "a1", "text:chat-1"),)


def test_a_picked_line_is_redacted_before_it_is_cut():
    line = "word " * 117 + KEY + " word" * 50
    found = from_line(chat(human(line)), 0, line)
    assert "sk-ant" not in repr(found)
    assert found.text.endswith("...")


def test_a_picked_line_of_a_private_key_is_not_quoted():
    line = "QUJD" * 16
    edge = "-----{} PRIVATE KEY-----"
    block = "\n".join([edge.format("BEGIN"), line, edge.format("END")])
    assert "QUJD" not in repr(from_line(chat(human(block)), 0, line))
