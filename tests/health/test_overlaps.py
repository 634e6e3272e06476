import pytest

from memcurator.health import duplicates, overlaps
from memcurator.health.overlaps import Overlap
from memcurator.model.changes import Add, Confirm
from memcurator.model.memory import Entry, Source

LINT = "Run the linter before every commit"
PNPM, NPM = "Use pnpm, not npm, to install packages", "Use npm, not pnpm, to install packages"


def test_a_cluster_merges_into_its_oldest_with_the_fullest_text(shop):
    newer = shop.add(f"Always {LINT.lower()}", source="review")
    oldest = shop.add(LINT, sources=(Source("notes", "2025-01-01"),))
    third = shop.add("Run the linter before each commit", source="chat")
    shop.add("Store money as integer cents")
    assert shop.mend("duplicate").ids == (oldest, newer, third)
    assert shop.entry(oldest).text == f"Always {LINT.lower()}"
    assert len(shop.entry(oldest).sources) == 3


def test_a_global_entry_survives_a_merge_in_its_own_words(shop):
    shop.add(f"Always {LINT.lower()}")
    everywhere = shop.add(LINT, topic="global/conventions/git")
    assert shop.mend("duplicate").ids[0] == everywhere
    assert shop.entry(everywhere).text == LINT


def test_a_preference_is_not_merged_away(shop):
    shop.add(f"Always {LINT.lower()}")
    preference = shop.add(LINT, "preference")
    assert shop.mend("duplicate").ids[0] == preference


def test_a_chain_of_duplicates_never_joins_two_that_conflict():
    entries = [Entry(name, name, "pitfall", "pitfalls/a", (Source("x"),)) for name in "abc"]
    links = [(0, 1, "duplicate"), (1, 2, "duplicate"), (0, 2, "conflict")]
    found = duplicates.find(entries, [Overlap(*link, "") for link in links])
    assert [finding.ids for finding in found] == [("a", "b")]


def test_a_conflict_names_the_older_first_and_has_no_fix(shop):
    newer = shop.add(PNPM)
    older = shop.add(NPM, sources=(Source("notes", "2025-01-01"),))
    [finding] = shop.findings("conflict")
    assert (finding.ids, finding.fix) == ((older, newer), ())


def test_one_projects_rule_does_not_prune_a_global_one(shop):
    shop.add(NPM, topic="global/conventions/tools")
    shop.add(PNPM)
    assert [finding.fix for finding in shop.findings("conflict")] == [()]


def test_a_flag_clears_once_every_entry_in_it_is_confirmed(shop):
    pairs = {"conflict": (NPM, PNPM), "duplicate": (LINT, f"Always {LINT.lower()}")}
    for kind, texts in pairs.items():
        for entry_id in [shop.add(text) for text in texts]:
            assert len(shop.findings(kind)) == 1
            shop.apply(Confirm(entry_id))
        assert shop.findings(kind) == []


@pytest.mark.parametrize("size", [0, 250])
def test_chosen_topics_are_held_against_all_the_others(shop, size):
    shop.apply(*(Add(f"word{number}", "convention", "tools") for number in range(size)))
    ids = shop.add(NPM, topic="old"), shop.add(PNPM, topic="tools")
    shop.add(LINT, topic="git")
    shop.add(f"Always {LINT.lower()}", topic="git")
    chosen = ["conventions/tools"]
    assert [finding.ids for finding in shop.findings("conflict", topics=chosen)] == [ids]
    assert shop.findings("duplicate", topics=chosen) == []


@pytest.mark.parametrize(
    ("one", "other", "refs", "expected"),
    [
        (f"{PNPM} (in `web/`)", f"{NPM} (in `api/`)", "ab", []),
        (f"{PNPM} (in `web/`)", f"{NPM} (in `web/`)", "ab", ["conflict"]),
        ("Seed it like so (see a.md:4)", "Seed it like so (see b.md:9)", "ab", []),
        (f"Installing — {PNPM}", f"Installing — {NPM}", "aa", []),
        (f"Installing — {PNPM}", f"Installing — {NPM}", "ab", ["conflict"]),
        (PNPM, NPM, "aa", ["conflict"]),
    ],
)
def test_imported_entries_overlap_only_when_about_one_thing(one, other, refs, expected):
    entries = [
        Entry(str(line), text, "convention", "conventions/a", (Source(f"{file}.md:{line}"),))
        for line, (text, file) in enumerate(zip((one, other), refs, strict=True))
    ]
    for found in (overlaps.among(entries), overlaps.touching(entries, entries[:1])):
        assert [each.relation for each in found] == expected
