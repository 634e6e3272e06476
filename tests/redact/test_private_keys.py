import textwrap

import pytest

from memcurator.redact import redact, secrets_in
from tests.redact.made_up import HEX, noise, pem

BODY = textwrap.wrap(noise(64 * 5 + 22) + "==", 64)
LINES = [pem("BEGIN"), *BODY, pem("END")]
MARGINS = ["", "+", "-", "> ", "{:6}\t", "{:4}→", "{} | ", "keys/a.pem:{}:", "web-1 | 10:0{} INFO "]
PARTS = {"whole": LINES, "head": LINES[:3], "no end": LINES[:-1], "tail": LINES[4:]}
PARTS |= {"last line": LINES[-2:], "middle": LINES[2:5]}


@pytest.mark.parametrize("margin", MARGINS)
@pytest.mark.parametrize("part", PARTS)
@pytest.mark.parametrize("line_break", ["\n", r"\n"])
def test_no_line_of_a_key_is_left(margin, part, line_break):
    lines = [margin.format(number) + line for number, line in enumerate(PARTS[part])]
    text = f"It printed:\n{line_break.join(lines)}\nThen it stopped."
    hidden = redact(text)
    assert [line for line in BODY if line[4:14] in hidden] == []
    assert hidden.startswith("It printed:\n")
    assert hidden.endswith("\nThen it stopped.")
    assert secrets_in(text) == ["private key"]
    assert redact(hidden) == hidden


def test_a_key_that_was_cut_within_a_line_is_hidden():
    assert redact("\n".join(LINES)[:105] + "…") == "[redacted private key]…"
    assert redact("…" + "\n".join(LINES)[150:]) == "…[redacted private key]"


@pytest.mark.parametrize(
    "text",
    [
        "\n".join(["-----BEGIN CERTIFICATE-----", *BODY, "-----END CERTIFICATE-----"]),
        "\n".join([HEX + HEX[:24]] * 4),
        f"It opens with {pem('BEGIN')} and it closes with {pem('END')}.",
    ],
)
def test_certificates_digests_and_talk_of_keys_stay(text):
    assert redact(text) == text
