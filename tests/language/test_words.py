import subprocess
import sys

import pytest

from memcurator.language.words import fold, name_parts, stem, terms, words


@pytest.mark.parametrize(
    ("written", "typed"),
    [
        ("Déploiement", "deploiement"),
        ("De\u0301ploiement", "deploiement"),
        ("Straße", "STRASSE"),
        ("İstanbul", "istanbul"),
        ("Łódź", "lodz"),
        ("Tiếng Việt", "tieng viet"),
        ("ΟΔΌΣ", "οδος"),
        ("всё", "все"),
        ("مُحَمَّـد", "محمد"),
        ("שָׁלוֹם", "שלום"),
        ("ＡＰＩ", "api"),
        ("ﾃﾞｰﾀ", "データ"),
    ],
)
def test_folding_ignores_case_accents_and_vowel_marks(written, typed):
    assert fold(written) == fold(typed)


@pytest.mark.parametrize("word", ["バグ", "パス", "がっこう", "한국어", "हिन्दी", "ทดสอบที่", "мой"])
def test_folding_keeps_marks_that_make_another_letter(word):
    assert fold(word) == word


@pytest.mark.parametrize(
    "forms", ["commit commits committed committing", "retry retries", "миграция миграции"]
)
def test_inflections_share_a_stem(forms):
    assert len(set(map(stem, forms.split()))) == 1


def test_names_are_split_into_their_parts():
    assert name_parts("parseHTTPHeaders2") == ["parse", "HTTP", "Headers", "2"]
    assert name_parts("URLs") == ["URLs"]
    assert set(terms("retry count")) <= set(terms("`maxRetryCount`")) & set(terms("RETRY_COUNT"))


def test_terms_leave_out_grammar():
    assert terms("Don't push to the branches ✔️") == ["push", "branch"]


def test_unspaced_scripts_become_pairs():
    assert terms("用pnpm安装依赖") == ["用", "pnpm", "安装", "装依", "依赖"]
    assert terms("テストを実行する") == ["テス", "スト", "実行"]
    assert words("The テストを") == ["the", "テス", "スト", "を"]


def test_a_vowel_sign_does_not_cut_a_word():
    assert words("हिन्दी भाषा") == ["हिन्दी", "भाषा"]


def test_importing_loads_nothing_heavy():
    code = "import sys, memcurator.language.words; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"snowballstemmer", "markdown_it", "msgspec"}.intersection(loaded)
