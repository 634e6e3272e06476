"""Text in any script stays intact, and can be matched with a rewording of itself."""

import unicodedata

import pytest

from memcurator.extraction.language.terms import overlap, terms_of
from memcurator.extraction.rules import from_line
from tests.extraction.rules.chats import chat, human

# A rule, the same with other inflections or order, and an unrelated one.
SCRIPTS = [
    (
        "배포 전에 테스트를 실행하세요.",
        "테스트는 배포하기 전에 실행한다",
        "가격은 센트로 저장합니다",
    ),
    ("Запускай тесты перед релизом.", "Перед релизами запускаем тест", "Храни цены в копейках"),
    ("شغّل الاختبارات قبل النشر.", "قبل النشر شغل اختبارات", "خزن الأسعار بالسنت"),
    ("รันการทดสอบก่อนเผยแพร่", "ก่อนเผยแพร่ต้องรันการทดสอบ", "เก็บราคาเป็นสตางค์"),
    ("रिलीज़ से पहले परीक्षण चलाएँ।", "परीक्षण रिलीज़ से पहले चलाओ", "कीमतें पैसे में रखें"),
    ("リリース前にテストを実行する。", "テストはリリースの前に実行", "価格はセントで保存する"),
]


@pytest.mark.parametrize(("rule", "alike", "unrelated"), SCRIPTS)
def test_a_rewording_shares_terms_and_another_rule_does_not(rule, alike, unrelated):
    assert overlap(terms_of(rule), terms_of(alike)) >= 0.5
    assert overlap(terms_of(rule), terms_of(unrelated)) <= 0.1


@pytest.mark.parametrize("rule", [rule for rule, _, _ in SCRIPTS])
def test_the_text_is_kept_as_it_was_said(rule):
    assert from_line(chat(human(rule)), 0, rule).text == rule


def test_a_name_is_a_term_whatever_is_joined_to_it():
    assert "pnpm" in terms_of("pnpm을 쓰세요") & terms_of("pnpmを使う") & terms_of("ใช้pnpm")


def test_decomposed_letters_give_the_same_terms():
    text = "배포 café"
    assert terms_of(unicodedata.normalize("NFD", text)) == terms_of(text)
