import pytest

from memcurator.health import duplicates
from memcurator.health.overlaps import Overlap
from memcurator.model.changes import Confirm
from memcurator.model.memory import Source
from memcurator.model.rule import Rule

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


def test_a_merge_does_not_narrow_a_rule_to_some_paths(shop):
    ids = shop.add(f"Always {LINT.lower()} (in `web/`)"), shop.add(LINT)
    shop.mend("duplicate")
    assert shop.entry(ids[0]).text == LINT


def test_a_preference_is_not_merged_away(shop):
    shop.add(f"Always {LINT.lower()}")
    preference = shop.add(LINT, "preference")
    assert shop.mend("duplicate").ids[0] == preference


def test_a_chain_of_duplicates_never_joins_two_that_conflict():
    a, b, c = (Rule(name, name) for name in "abc")
    links = [(a, b, "duplicate"), (b, c, "duplicate"), (a, c, "conflict")]
    assert duplicates.clusters([Overlap(*link, "") for link in links]) == [[a, b]]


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


def test_chosen_topics_are_held_against_all_the_others(shop):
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
        (f"Set-up > Web — {PNPM}", f"Set-up > Api — {NPM}", "aa", []),
        (f"{LINT}.", f"{LINT}. Skip none.", "aa", []),
        (PNPM, NPM, "aa", ["conflict"]),
    ],
)
def test_imported_entries_overlap_only_when_about_one_thing(shop, one, other, refs, expected):
    for line, (text, file) in enumerate(zip((one, other), refs, strict=True)):
        shop.add(text, topic=f"t{line}", source=f"{file}.md:{line}")
    for topics in (None, ["conventions/t0"]):
        assert [each.kind for each in shop.curator.health().check(topics=topics)] == expected


def test_entries_that_differ_in_a_route_are_two_rules(shop):
    for route in ("/orders/[shop]", "/orders/[shop]/[day]"):
        shop.add(f"The page at `{route}` lists the paid orders with their totals")
    assert shop.findings("duplicate") == []


def test_two_ways_to_run_a_program_in_one_file_are_no_conflict(shop):
    shop.write(
        {
            "AGENTS.md": "".join(
                f"- Use `git stash {it}` around a rebase.\n" for it in ("push", "pop")
            )
        }
    )
    assert shop.curator.health().proposals() == []


@pytest.mark.parametrize(
    ("rule", "one", "other"),
    [
        ("Call `{}()` around each write to the cache.", "lock", "unlock"),
        ("Call `cache.{}()` around each write to the cache.", "lock", "unlock"),
        ("Call `{}()` around each write to the cache.", "enable", "disable"),
        ("Handlers live in src/api/{}/.", "public", "private"),
    ],
)
def test_two_functions_or_folders_are_no_conflict(shop, rule, one, other):
    shop.write({"AGENTS.md": f"- {rule.format(one)}\n- {rule.format(other)}\n"})
    assert shop.findings("conflict") == []


def test_an_entry_that_a_rule_file_contradicts_offers_either_way_out(shop):
    entry_id = shop.add(NPM)
    shop.write({"AGENTS.md": f"# Shop\n\n- {PNPM}\n- {LINT}\n"})
    [finding] = shop.findings("conflict")
    assert (finding.ids, finding.places, finding.fix) == (
        (entry_id,),
        (entry_id, "AGENTS.md:3"),
        (),
    )
    assert shop.audit() == shop.findings("conflict", topics=["conventions/general"]) == [finding]
    shop.apply(*finding.options[1].changes)
    assert (shop.root / "AGENTS.md").read_text() == f"# Shop\n\n- {LINT}\n"
    shop.write({"AGENTS.md": f"- {PNPM}\n"})
    shop.apply(*finding.options[0].changes)
    assert shop.entry(entry_id).pruned


def test_an_entry_contradicts_a_line_that_stands_under_a_ban(shop):
    shop.add("Push directly to the main branch")
    shop.write({"CLAUDE.md": "## Never\n\n- Push directly to the main branch\n"})
    assert len(shop.findings("conflict")) == 1


@pytest.mark.parametrize(
    "files",
    [
        {"AGENTS.md": f"- {NPM}\n"},
        {"AGENTS.md": f"## In the legacy app\n- {PNPM}\n"},
        {"CLAUDE.md": "Hello", "legacy/CLAUDE.md": f"- {PNPM}\n"},
    ],
)
def test_a_line_that_agrees_or_is_an_exception_is_no_finding(shop, files):
    shop.add(NPM)
    shop.write(files)
    assert shop.curator.health().check() == shop.audit() == []
