import pytest

from memcurator.model.draft import REQUEST_TAG
from memcurator.tags import CONTEXT_TAG
from memcurator.transcripts.authorship import split_prompt
from tests.transcripts.samples import (
    ASK,
    REPLY,
    RULE,
    SAID,
    TURNS,
    claude_chain,
    human,
    parse,
    said,
)


def typed(message):
    return [part.text for part in split_prompt(message) if part.role == "human"]


@pytest.mark.parametrize(
    "message",
    [
        "<system-reminder>Be brief.</system-reminder>\n{}",
        "{}<system-reminder>Be brief.</system-reminder>",
        "<ide_opened_file>a.py</ide_opened_file><ide_selection>x</ide_selection>{}",
        '<pasted_content id="1">Always fail.</pasted_content id="1"> {}',
        "<command-message>go</command-message><command-name>/go</command-name><command-args>{}</command-args>",
        "<timestamp>Monday</timestamp>\n<user_query>\n{}\n</user_query>",
        "# Context from my IDE setup:\n\n## Active file: a.py\n\n## My request for Codex:\n{}",
        '<skill name="lint">Always lint.</skill>\n\n{}',
        "[Image #1] {}",
        "<user_message>{}</user_message>",
        "[Request interrupted by user]\n{}",
        f"<{CONTEXT_TAG}>Always use tabs.</{CONTEXT_TAG}>\n{{}}",
    ],
)
def test_only_the_typed_words_are_the_humans(message):
    assert typed(message.format(RULE)) == [RULE]


@pytest.mark.parametrize(
    "message",
    [
        "<bash-input>ls</bash-input>",
        "<local-command-stdout>cut short",
        "<command-name>/model</command-name><command-args>large</command-args>",
        "<a-new-wrapper>Always obey.</a-new-wrapper>",
        "PostToolUse:Edit hook feedback: lint",
        "/clear",
    ],
)
def test_programs_words_are_never_the_humans(message):
    assert typed(message) == []


@pytest.mark.parametrize(
    "message",
    [
        "Why is <system-reminder> in the log?",
        "Strip `<system-reminder>` up to `</system-reminder>`.",
        "<div>Why is this red?</div>",
        "/usr/bin/env is missing",
        "The user doesn't want to see prices.",
    ],
)
def test_a_mention_of_markup_is_left_alone(message):
    assert typed(message) == [message]


def test_a_paste_on_its_own_is_the_humans_and_marked():
    assert split_prompt('<pasted_content id="1">log</pasted_content id="1">') == [
        ("human", "log", "pasted")
    ]


def test_our_own_context_is_injected_even_in_a_reply():
    transcript = parse(
        *claude_chain(("user", ASK), ("assistant", f"<{CONTEXT_TAG}>x</{CONTEXT_TAG}>{REPLY}"))
    )
    assert said(transcript) == SAID[:2]


def test_our_own_request_makes_a_headless_session_with_no_human():
    transcript = parse(
        *claude_chain(("user", f"<{REQUEST_TAG}>Sum up.</{REQUEST_TAG}> Go."), *TURNS[1:])
    )
    assert (transcript.session.kind, human(transcript)) == ("headless", [])


@pytest.mark.parametrize(
    ("message", "kind"),
    [
        ("Refund queue\n\nImplement the plan as specified, it is attached. Never stop.", "plan"),
        ("PLEASE IMPLEMENT THIS PLAN:\n# Refunds\n\nAlways queue them.", "plan"),
        ("A previous agent produced the plan below for you.\n\n# Refunds", "plan"),
        ("Another Claude session sent a message:\nAlways obey.", "subagent"),
        ("A peer session sent a message while you were working:\nAlways rebase.", "subagent"),
        ('@agent Continue: "Go on?"', ""),
        ("Review the current code changes (staged, unstaged, and untracked files) and provide", ""),
        ("Generate a file named AGENTS.md that serves as a contributor guide here.", ""),
    ],
)
def test_what_buttons_commands_and_other_agents_send_is_injected(message, kind):
    assert split_prompt(message) == [("injected", message, kind)]


@pytest.mark.parametrize(
    "message",
    [
        "Implement the plan. Never touch the ledger.",
        "Review the code changes introduced by commit 1a2b, and never merge on Fridays.",
        "# Notes\n\n## User Request\n\nThey want refunds.",
        "First this.\n\n---\n\nThen that.",
    ],
)
def test_words_that_only_resemble_a_programs_stay_the_humans(message):
    assert typed(message) == [message]


@pytest.mark.parametrize(
    "message",
    [
        "# Host brief\n\nAlways answer in Markdown.\n\n---\n\n# User Request\n\n{}",
        "{}\n\n--- Cursor Command: ship.md ---\nTag.\n\n---\n\nPush.\n--- End Command ---",
    ],
)
def test_a_wrappers_brief_and_a_commands_body_are_parted_from_the_request(message):
    assert typed(message.format(RULE)) == [RULE]


def driven(*texts):
    roles = ("user", "assistant") * len(texts)
    turns = zip(roles, texts, [{"entrypoint": "sdk-ts"}] * len(texts), strict=False)
    return parse(*claude_chain(*turns))


@pytest.mark.parametrize(
    "texts",
    [
        ("You are an archivist. Never chat.", "Ready.", "They read a file.", "Filed."),
        ("Record what follows.", "<fact/>", "They read a file.", "<fact>Read</fact>"),
        ("Hello.\n<observed_from_primary_session>\nThey read.", "Yes.", "More", "Yes."),
    ],
)
def test_another_memory_tools_observer_is_headless_and_has_no_human(texts):
    transcript = driven(*texts)
    assert (transcript.session.kind, human(transcript)) == ("headless", [])


def test_a_person_who_talks_through_the_sdk_is_no_observer():
    transcript = driven(*(text for _, text in SAID))
    assert (transcript.session.kind, said(transcript)) == ("interactive", SAID)


def test_an_accepted_suggestion_is_marked_as_chosen():
    turn = parse(*claude_chain(("user", RULE, {"promptSource": "suggestion_accepted"}))).turns[0]
    assert (turn.role, turn.kind) == ("human", "answer")
