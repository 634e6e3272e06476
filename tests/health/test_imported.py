import pytest

from memcurator.health.imported import line_now
from memcurator.model.changes import Add, Confirm
from memcurator.model.memory import Source
from memcurator.review.importing import approve_import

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
