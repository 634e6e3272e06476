import pytest

from memcurator.matching import Search
from tests.matching.test_matcher import SureOf

TEXTS = [
    "Retry webhooks with backoff",
    "Sign outgoing webhooks with the tenant's key",
    "Run database migrations before deploying",
    "Call `resetKeyCache()` in src/auth/keys.ts",
    "订单金额以分为单位存储",
    "ログは JSON 形式で出力する",
    "Use `===`, in a café",
]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("webhooks", [0, 1]),
        ("WEBH", [0, 1]),
        ("webhooks sig", [1]),
        ("webhoks", [0, 1]),
        ("mirgat", [2]),
        ("retries", [0]),
        ("db", [2]),
        ("keycache", [3]),
        ("auth/keys.ts", [3]),
        ("金额", [4]),
        ("金额存储", [4]),
        ("json形式", [5]),
        ("===", [6]),
        ("cafe", [6]),
        ("how do I retry a failed webhook", [0]),
        ("kubernetes", []),
    ],
)
def test_finds(query, expected):
    assert Search(TEXTS).find(query) == expected


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("Vérifier la clé", "verifier cle"),
        ("Verifier la cle", "CLÉ"),
        ("اِخْتَبِرْ قَبْلَ النَّشْرِ", "النشر"),
        ("בְּדִיקָה לִפְנֵי שִׁחְרוּר", "בדיקה"),
        ("पहले परीक्षण चलाएँ", "परीक्षण"),
        ("커밋 전에 테스트를 실행", "테스트"),
        ("ﾃﾞｰﾀを消さない", "データ"),
        ("先删缓存", "删"),
    ],
)
def test_accents_and_vowel_marks_are_ignored_in_any_script(text, query):
    assert Search([*TEXTS, text]).find(query) == [len(TEXTS)]


def test_voiced_kana_are_other_letters():
    assert Search(["パスを直す", "バスを直す"]).find("バス") == [1]


def test_every_key_on_the_way_keeps_the_text_in_view():
    search, query = Search(TEXTS), "database migrations before"
    assert all(2 in search.find(query[:end]) for end in range(len(query) + 1))


def test_a_whole_word_beats_a_beginning_and_that_a_part():
    assert Search(["catalog", "logger", "log"]).find("log") == [2, 1, 0]


def test_an_empty_query_finds_all_up_to_the_limit():
    assert Search(TEXTS).find(" ", limit=2) == [0, 1]


def test_nothing_is_found_in_nothing():
    assert Search([]).find("webhooks") == []


def test_an_embedder_adds_texts_of_like_meaning():
    assert Search(TEXTS, SureOf(TEXTS[2])).find("schema upgrade") == [2]


@pytest.mark.parametrize(("query", "text"), [("use", "Avoid using eval"), ("name", "Naming rules")])
def test_a_short_word_finds_the_forms_that_drop_its_last_letter(query, text):
    assert Search([text, f"Mind the {query}"]).find(query) == [1, 0]
