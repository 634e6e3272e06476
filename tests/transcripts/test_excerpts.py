import random

import pytest

from memcurator import text as texts
from memcurator.redact import redact
from memcurator.transcripts.excerpts import clean, excerpt, opening
from tests.redact.made_up import HEX, noise
from tests.redact.test_forms import KEY_FORMS, PASSWORD_FORMS, TOKEN_FORMS
from tests.transcripts.samples import ASK, calls, claude_chain, parse

KEY_LINE = "Zq7Xk" * 12 + "Zq7X"
KEY = [
    "-----BEGIN RSA " + "PRIVATE KEY-----",
    *[KEY_LINE] * 80,
    "-----END RSA " + "PRIVATE KEY-----",
]
FILLER = "one more line\n"


def shown(output, command="cat"):
    call = {"type": "tool_use", "id": "1", "name": "Bash", "input": {"command": command}}
    result = {"type": "tool_result", "tool_use_id": "1", "content": output}
    transcript = parse(*claude_chain(("user", ASK), ("assistant", [call]), ("user", [result])))
    return redact(calls(transcript)[0][0])


@pytest.mark.parametrize("before", [0, 15, 400])
@pytest.mark.parametrize("lines", [KEY, KEY[:-1]], ids=["whole", "unfinished"])
def test_no_line_of_a_private_key_survives_a_cut(before, lines):
    assert "Zq7Xk" not in shown(FILLER * before + "\n".join(lines))


def test_a_secret_with_spaces_is_not_cut_in_two():
    for padding in range(120, 160):
        line = "x " * padding + 'password = "zebra quartz 91 violin"' + " y" * 200
        assert "zebra" not in shown(line) + shown("", command=line)


def test_a_secret_is_not_parted_from_its_name_on_the_line_above():
    named = '"password":\n    "Zebra-91-violin"\n'
    assert "Zebra" not in redact(named)
    for padding in range(100, 150):
        assert "Zebra" not in shown(FILLER * 90 + named + "y" * padding)


def test_an_excerpt_never_holds_part_of_a_long_token():
    token = "k" * 40
    for padding in range(60):
        kept = excerpt("a " * padding + token + " b" * 9 + f"\n{token}\n" + "c " * padding, 100)
        assert "k" not in kept.replace(token, "")


@pytest.mark.parametrize(
    "words", ["a → b", "\x1b[1mbold", "a\u200db", "❤\ufe0f", "x\udc80", "a\r\nb"]
)
def test_quick_cleaning_agrees_with_the_full_one(words):
    assert clean(words) == texts.clean(words)


@pytest.mark.parametrize("rows", [20, 400])
def test_a_column_of_secrets_is_not_parted_from_its_heading(rows):
    table = "| user | password |\n|---|---|\n" + "| ann | Zebra-91-violin |\n" * rows
    assert "Zebra" not in shown(table)


@pytest.mark.parametrize(
    ("form", "secret"),
    [
        ("echo Zebra-91-v | docker login -u ann --password-stdin", "Zebra"),
        ('{"value": "Zebra-91-v", "name": "DB_PASSWORD"}', "Zebra"),
        ("curl -s \\\n  -u ann:Zebra-91-v host", "Zebra"),
        ("Pay with 4111" + " 1111" * 3, "1111"),
    ],
)
def test_what_redaction_would_hide_does_not_show_wherever_the_cut_falls(form, secret):
    assert secret not in redact(form)
    for shift in range(0, len(form), 2):
        at_head = "x " * ((300 - shift) // 2) + form + " y" * 200
        at_tail = FILLER * 40 + f"{form}\n" + "y" * (148 - shift)
        assert secret not in redact(excerpt(at_head, 450)) + redact(excerpt(at_tail, 450))


def test_a_cut_may_fall_before_a_line_that_has_a_secret_and_no_space():
    first = "x" * 55
    assert opening(f"{first}\npostgres://ann:{'Zebra-91-' * 5}@db/shop and so on", 100) == first


def test_any_text_can_be_cut_anywhere():
    chance = random.Random(0)
    pieces = ["word", " ", "\n", "x" * 30, "/home/ann/shop", "\x1b[1m", "é", "PASSWORD=Zebra-91"]
    for _ in range(500):
        text, limit = "".join(chance.choices(pieces, k=40)), chance.randrange(20, 120)
        assert text.startswith(kept := opening(text, limit))
        assert len(kept) <= limit


def test_a_no_break_space_reads_as_a_space():
    assert clean("Never\xa0retry") == "Never retry"


def test_no_form_of_secret_shows_where_a_line_or_a_title_is_cut():
    forms = [(form, "Vq7" + "tm2Lx") for form in PASSWORD_FORMS if "\n" not in form]
    forms += [(form, HEX) for form in KEY_FORMS + TOKEN_FORMS if "\n" not in form]
    for form, secret in forms:
        line = "x " * 40 + form.replace("§", secret) + " y" * 40
        for limit in range(80, len(line) - 78, 3) if secret not in redact(line) else ():
            assert secret[:6] not in redact(opening(line, limit) + " ..."), (form, limit)


def test_a_token_in_the_branchs_name_is_not_kept():
    session = parse(*claude_chain(("user", "ok", {"gitBranch": f"fix/ghp_{noise(36)}"}))).session
    assert session.branch == "fix/[redacted key]"
    assert "ghp_" not in session.title


def test_the_home_of_whoever_had_the_session_is_hidden_though_nothing_is_beneath_it():
    said = "Move the uploads from /Users/kim to the route /Users/new"
    transcript = parse(*claude_chain(("user", said, {"cwd": "/Users/kim/shop"})))
    hidden = said.replace("/Users/kim", "~")
    assert (redact(transcript.turns[0].text), transcript.session.title) == (hidden, hidden)


@pytest.mark.parametrize("form", [form for form in PASSWORD_FORMS if "\n" in form])
def test_a_secret_on_a_later_line_is_hidden_where_lines_are_joined(form):
    text = form.replace("§", "Vq7" + "tm2Lx")
    title = parse(*claude_chain(("user", text))).session.title
    assert "Vq7" not in shown("", command=text) + redact(title)
