import pytest

from memcurator.health import references
from memcurator.model.memory import Entry, Memory, Source

TOPICS = ("pitfalls/testing", "modules/auth/tokens", "global/preferences/tone")


def findings(text, topic="decisions/general", aliases=None):
    entries = [Entry(name, "A rule", "pitfall", name, (Source("x"),)) for name in TOPICS]
    entries.append(Entry("e1", text, "decision", topic, (Source("x"),)))
    memory = Memory({entry.id: entry for entry in entries}, aliases=aliases or {})
    return list(references.find(memory))


@pytest.mark.parametrize(
    ("written", "mended"),
    [
        ("mem:pitfalls/testng", "mem:pitfalls/testing"),
        ("mem:conventions/testing", "mem:pitfalls/testing"),
        ("mem:Testing", "mem:pitfalls/testing"),
        ("mem:modules/auth", "mem:modules/auth/tokens"),
        ("mem:pitfalls/dns", "pitfalls/dns"),
    ],
)
def test_a_broken_reference_is_led_to_its_likely_target(written, mended):
    [finding] = findings(f"See {written} and mem:pitfalls/testing.")
    assert written in finding.reason
    assert finding.fix[0].text == f"See {mended} and mem:pitfalls/testing."


def test_the_overview_and_aliases_resolve():
    aliases = {"global/a": "global/preferences/tone"}
    assert findings("mem:project_overview mem:global/a jdbc:h2:mem:db", aliases=aliases) == []


def test_aliases_that_lead_nowhere_do_not():
    assert findings("mem:global/a", aliases={"global/a": "global/b", "global/b": "global/a"})


def test_a_global_entry_answers_only_for_global_references():
    assert findings("mem:pitfalls/dns", topic="global/decisions/a") == []
    assert findings("mem:global/pitfalls/dns", topic="global/decisions/a")


def test_the_fix_applies(shop):
    shop.add("Tests need a fixed time zone", "pitfall", topic="testing")
    shop.add("Read mem:pitfalls/tesing first")
    assert "probably mem:pitfalls/testing" in shop.mend("broken-ref").reason
