from memcurator.health import secret
from memcurator.model.changes import Edit
from memcurator.model.memory import Entry, Source

KEY = "ghp_" + "a1B2" * 9


def entry(text, quote=""):
    return Entry("e1", text, "external", "external/ci", (Source("notes", quote=quote),), rev=4)


def test_a_secret_in_the_text_is_redacted_and_never_repeated():
    [finding] = secret.find([entry(f"CI pushes with {KEY}")])
    assert finding.fix == (Edit("e1", "CI pushes with [redacted key]", rev=4),)
    assert KEY not in repr(finding)


def test_a_secret_in_a_quote_can_only_be_forgotten():
    [finding] = secret.find([entry("CI pushes with a token", quote=f"use {KEY}")])
    assert finding.fix == ()
    assert "memcurator forget e1" in finding.remedy


def test_an_entry_that_only_recorded_a_secret_is_pruned(shop):
    husk = shop.add(f"The deploy token is {KEY}")
    shop.add(f"Tokens such as {KEY} expire after a day, so the release job mints its own")
    assert shop.mend("secret").ids == (husk,)
