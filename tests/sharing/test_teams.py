"""Two people, two homes and real git."""

from contextlib import suppress
from subprocess import CalledProcessError

import pytest

from memcurator.curator import Curator
from memcurator.errors import MemcuratorError
from memcurator.model.changes import Edit, Merge, Prune, Restore
from memcurator.sharing.importing import import_draft

APPLES = "Apples need @cold storage"
files_and_blocks = pytest.mark.parametrize("target", ["markdown", "agents-md"])


def settle(*people):
    """Each in turn pulls, imports and publishes, and then all must agree to the byte."""
    for person in (*people, *people[:-1]):
        person.pull()
        assert not person.approve()
        person.publish()
    first, second = people
    second.pull()
    assert first.memory == second.memory
    assert first.files == second.files
    assert not first.offered() and not second.offered()
    assert not first.export().changed and not second.export().changed


@files_and_blocks
def test_additions_edits_moves_and_deletions_travel_both_ways(team):
    first, second = team
    assert second.curator.store.read().entries["a"].text == APPLES
    first.do(Edit("a", "Apples keep for months"), Prune("b"))
    first.publish()
    second.do(Edit("c", topic="decisions/cheese", category="decision"))
    second.add("Eggs crack", id="e")
    settle(second, first)
    assert first.memory == [
        ("decisions/cheese", "Cheese smells"),
        ("pitfalls/food", "Apples keep for months"),
        ("pitfalls/tests", "Eggs crack"),
    ]
    second.do(Edit("a", APPLES), Restore("b"), Merge(("c", "e"), "Cheese and eggs smell"))
    settle(second, first)
    assert first.texts == [APPLES, "Bread goes stale", "Cheese and eggs smell"]


@files_and_blocks
def test_git_conflict_markers_are_merged_by_entry(team):
    first, second = team
    first.do(Prune("b"), Edit("c", "Cheese ripens"))
    first.publish()
    second.do(Edit("a", "Apples bruise"))
    second.export()
    second.commit()
    assert not second.pull()
    assert second.offered() == [("Edit", "Cheese ripens"), ("Prune", "Bread goes stale")]
    second.approve()
    second.publish()
    settle(first, second)
    assert first.texts == ["Apples bruise", "Cheese ripens"]


@pytest.mark.parametrize(("exported", "choice"), [(True, "approved"), (False, "rejected")])
def test_a_true_clash_waits_for_a_person(team, exported, choice):
    first, second = team
    first.do(Edit("b", "Bread freezes"))
    first.publish()
    second.do(Edit("b", "Bread burns"))
    if exported:
        second.export()
        second.commit()
    second.pull()
    (left,) = second.approve()
    assert (
        left.why == 'changed both here and in the file: edited in the file, replaces "Bread burns"'
    )
    with pytest.raises(MemcuratorError, match="would overwrite 1 change"):
        second.export()
    second.review(freezes=choice)
    second.publish()
    settle(first, second)
    assert ("Bread freezes" if choice == "approved" else "Bread burns") in first.texts


def test_an_edit_against_a_deletion_is_a_clash(team):
    first, second = team
    first.do(Prune("a"), Prune("b"), Prune("c"))
    first.publish()
    second.do(Edit("a", "Apples bruise"))
    second.export()
    second.commit()
    assert not second.pull()
    assert [(type(each.change), each.text) for each in second.approve()] == [
        (Prune, "Apples bruise")
    ]
    assert second.texts == ["Apples bruise"]


def test_an_export_that_was_discarded_before_a_pull_still_clashes(team):
    first, second = team
    first.do(Edit("b", "Bread freezes"))
    first.publish()
    second.do(Edit("b", "Bread burns"))
    second.add("Eggs crack", "food")
    second.export()
    second.git("stash", "-q")
    second.pull()
    assert [each.text for each in second.approve()] == ["Bread freezes"]
    assert {"Bread burns", "Eggs crack"} < set(second.texts)


@pytest.mark.parametrize("target", ["agents-md"])
@pytest.mark.parametrize("way", ["--no-rebase", "--rebase", "--autostash"])
def test_a_conflict_among_headings_moves_no_entry(team, way):
    first, second = team
    first.do(Edit("b", topic="pitfalls/zoo"), Prune("c"))
    first.publish()
    second.do(Edit("a", topic="pitfalls/orchard"))
    second.add("Eggs crack", "food", id="e")
    second.export()
    if way != "--autostash":
        second.commit()
    with suppress(CalledProcessError):
        second.git("pull", way, "origin", "main")
    assert b"<<<<<<<" in second.files["AGENTS.md"]
    assert not second.approve()
    second.export()
    assert b"<<<<<<<" not in second.files["AGENTS.md"]
    assert second.memory == [
        ("pitfalls/food", "Eggs crack"),
        ("pitfalls/orchard", APPLES),
        ("pitfalls/zoo", "Bread goes stale"),
    ]


def test_a_stash_that_leaves_new_files_behind_deletes_nothing(team):
    first, _ = team
    first.do(Edit("a", topic="pitfalls/orchard"), Edit("b", "Bread burns"), Prune("c"))
    first.add("Eggs crack", "food")
    first.export()
    first.git("stash", "-q")
    assert not first.offered()


def test_an_edit_and_a_move_are_both_kept(team):
    first, second = team
    first.do(Edit("b", "Bread freezes"))
    first.publish()
    second.do(Edit("b", topic="pitfalls/bakery"))
    settle(second, first)
    assert ("pitfalls/bakery", "Bread freezes") in first.memory


@pytest.mark.parametrize("ids", ["xy", "yx"])
def test_the_same_words_from_both_become_one_entry(team, ids):
    first, second = team
    first.add("Milk turns", "food", id=ids[0])
    first.publish()
    second.add("Milk turns", "dairy", id=ids[1])
    second.export()
    second.commit()
    settle(second, first)
    second.do(Edit(ids[1], "Milk sours"))
    settle(second, first)
    assert [text for text in first.texts if "Milk" in text] == ["Milk sours"]


def test_undecided_changes_return_and_rejected_ones_do_not_block(team):
    first, second = team
    first.do(Prune("b"), Edit("c", "Cheese ripens"))
    first.add("Eggs crack")
    first.publish()
    second.pull()
    second.review(Bread="rejected", Eggs="rejected")
    assert second.offered() == [("Edit", "Cheese ripens")]
    second.review(Cheese="approved")
    second.publish()
    first.pull()
    assert first.offered() == [("Add", "Bread goes stale"), ("Prune", "Eggs crack")]


def test_switching_branches_neither_destroys_nor_resurrects(team):
    first, _ = team
    first.git("switch", "-qc", "work")
    first.do(Prune("b"), Edit("c", "Cheese ripens"))
    first.add("Eggs crack")
    first.export()
    first.commit()
    for branch in ("main", "work", "main"):
        first.git("switch", "-q", branch)
        assert not first.offered()
        first.approve()
    first.export()
    first.commit()
    assert not first.git("diff", "main", "work")


def test_an_old_worktree_is_no_news_but_a_later_deletion_is(team, tmp_path):
    first, second = team
    first.git("worktree", "add", "-q", "-b", "old", tmp_path / "old")
    first.do(Prune("b"), Edit("c", "Cheese ripens"))
    first.publish()
    old = Curator(tmp_path / "old", first.curator.home)
    assert not import_draft(old.places(), [old.checkout.root]).candidates
    second.pull()
    second.approve()
    second.do(Prune("a"))
    second.publish()
    first.git("-C", old.checkout.root, "pull", "-q", "origin", "main")
    assert [each.text for each in import_draft(old.places(), [old.checkout.root]).candidates] == [
        APPLES
    ]


def test_undoing_an_import_does_not_delete_a_teammates_entry(team):
    first, second = team
    second.curator.store.undo()
    assert len(second.offered()) == 3
    first.add("Eggs crack")
    first.export()
    first.curator.store.undo()
    assert first.export().changed


def test_having_it_as_a_global_entry_does_not_delete_a_teammates(team):
    first, second = team
    first.add("Eggs crack")
    first.publish()
    second.add("Eggs crack", "global/food")
    second.pull()
    assert not second.offered()
    assert not second.export().changed
