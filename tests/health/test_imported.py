import pytest

from memcurator.health.imported import line_now
from memcurator.model.changes import Add, Confirm, Merge, Prune
from memcurator.model.memory import Source
from memcurator.sharing.importing import approve_import

DEPLOY = "Deploy with the ship script on Fridays."
TABS = "Use tabs in all Go files."


@pytest.fixture
def rules(shop, repo, git):
    path = repo / "CLAUDE.md"
    path.write_text(f"- {DEPLOY}\n- {TABS}\n")
    git(repo, "add", "-A")
    git(repo, "commit", "-q", "-m", "Rules")
    approve_import(shop.curator.places(), [path])
    return path


def texts(shop):
    return sorted(entry.text for entry in shop.curator.entries())


def test_a_deleted_line_offers_a_prune(shop, rules):
    rules.write_text(f"- {TABS}\n")
    assert shop.mend("source-changed").reason == "CLAUDE.md no longer says this"
    assert texts(shop) == [TABS]


def test_an_edited_line_offers_its_new_words(shop, rules):
    rules.write_text(rules.read_text().replace("Fridays", "Mondays"))
    shop.mend("source-changed")
    assert texts(shop) == [DEPLOY.replace("Fridays", "Mondays"), TABS]


def test_a_line_that_moved_to_another_file_is_followed_with_its_scope(shop, rules, repo):
    rules.write_text(f"- {DEPLOY}\n")
    (repo / "api").mkdir()
    (repo / "api/AGENTS.md").write_text(f"- {TABS}\n")
    assert "api/AGENTS.md:1" in shop.mend("source-changed").reason
    assert texts(shop) == [DEPLOY, "Use tabs in all Go files (in `api/`)"]


def test_a_line_that_only_shifted_or_was_wrapped_is_no_finding(shop, rules, repo):
    rules.write_text(f"# Shop\n\n* {TABS}\n* **Deploy** with the\n  ship script on Fridays.\n")
    assert shop.findings("source-changed") == []
    assert [line_now(entry, repo) for entry in shop.curator.entries()] == [(rules, 4), (rules, 3)]


def test_a_deleted_file_counts_but_one_from_elsewhere_does_not(shop, rules, tmp_path):
    for name in ("notes.md", "CLAUDE.md"):
        (tmp_path / name).write_text(f"- Always read {name} twice before lunch.\n")
        approve_import(shop.curator.places(), [tmp_path / name])
    assert shop.findings("source-changed") == []
    rules.unlink()
    assert len(shop.findings("source-changed")) == 2


def test_an_entry_that_was_kept_is_not_flagged_again(shop, rules):
    rules.write_text(f"- {TABS}\n")
    [finding] = shop.findings("source-changed")
    shop.wait(days=36_500)
    shop.apply(Confirm(finding.ids[0]))
    assert shop.findings("source-changed") == []


def test_an_entry_that_the_first_release_worded_otherwise_is_tied_all_the_same(shop, repo):
    path = repo / "AGENTS.md"
    path.write_text(f"## In production\n\n- {DEPLOY}\n")
    source = Source("AGENTS.md:3", quote=DEPLOY, anchor="0123456789abcdef")
    shop.apply(Add(DEPLOY, "convention", sources=(source,)))
    assert shop.findings("source-changed") == []
    approve_import(shop.curator.places(), [path])
    assert texts(shop) == [DEPLOY]
    path.write_text("## In production\n")
    shop.mend("source-changed")


def test_an_edit_that_is_taken_back_is_followed_back(shop, rules):
    first = rules.read_text()
    for text in (first.replace("Fridays", "Mondays"), first):
        rules.write_text(text)
        shop.mend("source-changed")
    assert texts(shop) == [DEPLOY, TABS]


def test_a_line_that_was_turned_down_is_no_edit_of_a_deleted_one(shop, rules):
    spaces = "Use spaces in all YAML files."
    rules.write_text(f"{rules.read_text()}- {spaces}\n")
    approve_import(shop.curator.places(), [rules])
    shop.apply(*(Prune(each.id) for each in shop.curator.entries() if each.text == spaces))
    rules.write_text(f"- {DEPLOY}\n- {spaces}\n")
    assert shop.mend("source-changed").reason == "CLAUDE.md no longer says this"


@pytest.mark.parametrize("left", [DEPLOY, TABS])
def test_a_merged_entry_stands_while_any_of_its_lines_does(shop, rules, left):
    shop.apply(Merge(tuple(each.id for each in shop.curator.entries()), "Ship tabs on Fridays."))
    rules.write_text(f"- {left}\n")
    assert shop.findings("source-changed") == []
    rules.write_text("")
    assert len(shop.findings("source-changed")) == 1


@pytest.mark.parametrize("emptied", ["AGENTS.md", "GEMINI.md"])
def test_one_copy_of_a_rule_that_two_files_gave_may_go(shop, repo, emptied):
    paths = [repo / "AGENTS.md", repo / "GEMINI.md"]
    for path in paths:
        path.write_text(f"- {TABS}\n")
    approve_import(shop.curator.places(), paths)
    (repo / emptied).write_text("")
    assert [each.reason for each in shop.findings("source-changed")] == []


def test_a_line_of_a_branch_is_lost_only_where_it_has_been(shop, rules, repo, git):
    first = rules.read_text()
    git(repo, "switch", "-q", "-c", "feature")
    rules.write_text(f"{first}- Never log card numbers.\n")
    git(repo, "commit", "-q", "-am", "Cards")
    approve_import(shop.curator.places(), [rules])
    git(repo, "switch", "-q", "-")
    assert shop.findings("source-changed") == []
    git(repo, "merge", "-q", "--squash", "feature")
    git(repo, "commit", "-q", "-m", "Squashed")
    rules.write_text(first)
    assert shop.mend("source-changed").reason == "CLAUDE.md no longer says this"


@pytest.mark.parametrize(
    ("closing", "findings"), [("All of the above is forbidden.", 2), ("Never skip the above.", 0)]
)
def test_a_ban_after_the_list_is_a_finding_only_if_it_turns_it(shop, rules, closing, findings):
    rules.write_text(f"- {DEPLOY}\n- {TABS}\n\n{closing}\n")
    assert len(shop.findings("source-changed")) == findings
