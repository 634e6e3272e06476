"""Two people, two homes and real git."""

import re
from contextlib import suppress
from subprocess import CalledProcessError

import pytest

from memcurator.curator import Curator
from memcurator.errors import MemcuratorError
from memcurator.model.changes import Edit, Merge, Prune, Restore
from memcurator.model.triggers import Trigger
from memcurator.sharing.exports.block import BEGIN, BEGIN_IN_FULL
from memcurator.sharing.importing import read_import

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
    assert [caution.mark for caution in left.cautions] == ["clash"]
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
    assert [(type(each.changes[0]), each.text) for each in second.approve()] == [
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
    assert not read_import(old.places(), [old.checkout.root]).proposals
    second.pull()
    second.approve()
    second.do(Prune("a"))
    second.publish()
    first.git("-C", old.checkout.root, "pull", "-q", "origin", "main")
    assert [each.text for each in read_import(old.places(), [old.checkout.root]).proposals] == [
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


REMINDER = Trigger(edits=("src/**", "@app/<b>;  `c`.py"), unless_ran="make test --> log")
STOP = Trigger(runs="git push --force*", stop=True)


def entry(person, key):
    return person.curator.store.read().entries[key]


@files_and_blocks
def test_triggers_and_files_travel_and_so_does_their_removal(team):
    first, second = team
    first.do(Edit("a", files=("fruit; bowl.py",), when=(REMINDER,)))
    first.add("Eggs crack", id="e", files=("egg.py",), when=(REMINDER,))
    first.publish()
    second.do(Edit("a", "Apples bruise"))
    settle(second, first)
    for person in team:
        apples = entry(person, "a")
        assert (apples.text, apples.files) == ("Apples bruise", ("fruit; bowl.py",))
        assert apples.when == entry(person, "e").when == (REMINDER,)
    second.do(Edit("a", files=(), when=()), Edit("e", files=(), when=()))
    settle(second, first)
    assert (entry(first, "a").when, entry(first, "e").files) == ((), ())


def test_a_teammates_stop_needs_a_choice(team):
    first, second = team
    first.do(Edit("a", when=(STOP,)))
    first.add("Eggs crack", id="e", when=(STOP,))
    first.publish()
    second.pull()
    left = second.approve()
    assert [(each.must_choose, each.cautions[0].mark) for each in left] == [(True, "stop")] * 2
    assert not entry(second, "a").when and "Eggs crack" not in second.texts
    assert [option.changes[0].when[0].stop for option in left[0].options] == [True, False]
    second.review(Apples="approved", Eggs="approved")
    first.do(Edit("e", "Eggs break"))
    settle(first, second)
    assert entry(second, "e").when == (STOP,)


@pytest.mark.parametrize("target", ["agents-md"])
def test_an_earlier_release_that_drops_triggers_takes_none_away(team):
    first, second = team
    first.do(*(Edit(key, files=("a.py",), when=(REMINDER,)) for key in "ab"))
    first.publish()
    second.pull()
    text = second.files["AGENTS.md"].decode().replace(BEGIN_IN_FULL, BEGIN)
    second.write("AGENTS.md", re.sub(r"; files: .*", " -->", text).replace("stale", "hard"))
    second.commit()
    second.git("push", "-q")
    first.pull()
    assert first.offered() == [("Edit", "Bread goes hard")]
    assert not first.approve()
    assert entry(first, "a").when == entry(first, "b").when == (REMINDER,)


@files_and_blocks
def test_a_line_deleted_before_git_ever_saw_it_does_not_come_back(team):
    first, _ = team
    first.add("Eggs crack", "food")
    first.add("Figs split", "food")
    (name,) = map(first.root.joinpath, first.export().changed)
    name.write_text(re.sub(r"- Figs.*\n", "", name.read_text("utf-8")), "utf-8")
    first.git("switch", "-qc", "work")
    first.commit()
    first.commit()
    with pytest.raises(MemcuratorError, match="would overwrite 1 change"):
        first.export()
    assert first.offered() == [("Prune", "Figs split")]


def test_an_export_that_was_thrown_away_deletes_nothing(team):
    first, second = team
    second.do(Edit("b", "Bread freezes"))
    second.publish()
    first.add("Eggs crack", "food")
    first.export()
    first.git("checkout", "-q", ".")
    first.commit()
    first.pull()
    assert first.offered() == [("Edit", "Bread freezes")]


def test_a_sparse_checkout_deletes_nothing_and_is_not_written_over(team):
    first, _ = team
    first.git("sparse-checkout", "set", "--no-cone", "/*", "!food.md")
    assert not first.offered()
    with pytest.raises(MemcuratorError, match=r"food\.md is not checked out"):
        first.export()


def test_files_that_were_never_exported_outlast_a_teammates_edit(team):
    first, second = team
    first.do(Edit("a", files=("a.py",)), Edit("b", files=("b.py",)))
    second.do(Edit("a", "Apples bruise"), Prune("b"), Edit("c", when=(REMINDER,)))
    second.publish()
    first.pull()
    assert not first.approve()
    assert (entry(first, "a").text, entry(first, "a").files) == ("Apples bruise", ("a.py",))
