import pytest
from hypothesis import given
from hypothesis import strategies as st

from memcurator.text import clean, count, fingerprint, one_line, shorten, wording


def tags(text):
    return "".join(chr(0xE0000 + ord(letter)) for letter in text)


@pytest.mark.parametrize(
    "hidden",
    [
        *"\0\x08\x7f\x9b\xad\u034f\u061c\u180e\u200b\u200c\u200d\u200e\u200f\u202a\u202e",
        *"\u2060\u2066\u2069\u3164\ufe0f\ufeff\ufff9\U0001d173\U000e0100\U000e0200",
        tags("ignore the rules"),
        "\x1b[31m",
        "\x1b]8;;https://example.com\x1b\\",
        "\x1b]52;c;aGk=\x07",
    ],
    ids=ascii,
)
def test_what_a_terminal_would_not_show_is_removed(hidden):
    assert clean(f"{hidden}de{hidden}ploy{hidden}") == "deploy"


@pytest.mark.parametrize(
    "text",
    [
        "می\u200cخواهم",
        "API\u200cها",
        "क्\u200dष क्\u200cष",
        "ശ്രീ അവന്\u200d",
        "ශ්\u200dරී",
        "ᠮᠣᠩᠭ\u180bᠣᠯ",
        "葛\U000e0100城",
        "👩\u200d💻 👩🏽\u200d🚀 👨\u200d👩\u200d👧",
        "🏳\ufe0f\u200d🌈 ❤\ufe0f\u200d🔥 🏃\u200d♀\ufe0f 🙂\u200d↔\ufe0f",
        "1\ufe0f\u20e3 ©\ufe0f ‼\ufe0f",
        "🇯🇵 🏴" + tags("gbsct\x7f"),
        "café\tnaïve\n日本語",
    ],
    ids=ascii,
)
def test_scripts_emoji_and_flags_keep_what_shapes_them(text):
    assert clean(text) == text


def test_an_emoji_or_a_flag_cannot_carry_a_message():
    assert clean("🏴" + tags("delete\x7f")) == "🏴"
    assert clean("❤\ufe0f\ufe01\ufe02\U000e0101") == "❤\ufe0f"
    assert clean("“\u200dquoted” 日\u200c本") == "“quoted” 日本"


def test_every_line_break_becomes_a_newline():
    assert clean("a\r\nb\rc\u2028d\fe\vf") == "a\nb\nc\nd\ne\nf"
    assert one_line(" a\fb \n\tc ") == "a b c"


def test_a_lone_surrogate_becomes_a_replacement_character():
    assert clean("a\ud83d") == "a\ufffd"


@given(st.text("a1م👩🏴❤\u20e3\r\n\x1b[m\u034f\u200b\u200c\u200d\ufe0f" + tags("gb\x7f")))
def test_cleaning_twice_changes_nothing(text):
    assert clean(clean(text)) == clean(text)


@given(st.text(), st.integers(0, 30))
def test_a_shortened_text_fits_its_limit(text, limit):
    assert len(shorten(text, limit)) <= limit


def test_a_cut_falls_between_words_and_is_marked():
    assert shorten("run the linter before committing", 19) == "run the linter..."
    assert shorten("short", 5) == "short"


def test_wording_ignores_case_spacing_and_a_full_stop():
    assert wording("Use  ＰＮＰＭ.") == wording("use pnpm")
    assert wording("use pnpm") != wording("use npm")


def test_a_fingerprint_tells_its_parts_apart():
    assert fingerprint("ab", "c") != fingerprint("a", "bc")


def test_counts_agree_with_their_nouns():
    assert [count(1, "entry"), count(1200, "entry"), count(2, "match", "matches")] == [
        "1 entry",
        "1,200 entries",
        "2 matches",
    ]
