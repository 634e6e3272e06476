import pytest
from msgspec.structs import replace

from memcurator.curator import Curator
from memcurator.errors import MemcuratorError
from memcurator.model.changes import Add, Edit, Prune
from memcurator.model.proposal import Option, Proposal
from memcurator.review.queue import Queue

TOKEN = "ghp_" + "a1B2c3D4" * 4 + "e5F6"


def proposal(id, text="Prices are whole cents", **fields):
    return Proposal(id, "Tidying", text, (Option("Add it", (Add(text, "invariant"),)),), **fields)


def queue_in(repo):
    return Queue(Curator(repo).store)


def test_a_second_app_sees_and_undoes_the_first_ones_steps(repo):
    first, second = queue_in(repo), queue_in(repo)
    first.step("one", {"a": proposal("a", choice="rejected")})
    second.step("two", {"b": proposal("b", choice="rejected")})
    assert list(first.touched) == ["a", "b"]
    assert [first.undo().label, queue_in(repo).undo().label] == ["two", "one"]
    assert second.touched == {}
    assert second.redo().label == "one"
    assert list(first.touched) == ["a"]


def test_a_row_keeps_its_place_when_it_is_amended_or_a_step_is_undone(repo):
    queue = queue_in(repo)
    for id in "abc":
        queue.step("yes", {id: proposal(id, choice="approved")})
    queue.step("pin", {"a": proposal("a", choice="approved", edited=True)})
    queue.step("take back", {"b": None})
    queue.undo()
    assert list(queue.touched) == ["a", "b", "c"]
    queue.step("take back", {"b": None})
    queue.finish([queue.touched["a"]])
    queue.undo()
    assert list(queue.touched) == ["b", "c"]


def test_what_is_written_cannot_be_unstaged(repo):
    queue, rejected = queue_in(repo), proposal("a", choice="rejected")
    queue.keep([proposal("a"), proposal("b")])
    queue.step("no", {"a": rejected})
    queue.finish([rejected])
    with pytest.raises(MemcuratorError, match="Nothing to undo"):
        queue.undo()
    queue.keep([proposal("a")])
    assert [each.id for each in queue.kept()] == ["b"]


def test_a_decision_made_since_the_preview_stands(repo):
    queue, previewed = queue_in(repo), proposal("a", choice="rejected")
    queue.step("yes", {"a": replace(previewed, choice="approved")})
    queue.finish([previewed])
    assert queue.touched["a"].choice == "approved"
    assert not queue.turned_down


def test_a_kept_proposal_lapses_when_its_entry_moves_on(repo):
    queue = queue_in(repo)
    queue.store.apply([Add("Use tabs", "convention", id="tabs")], "cli")
    options = (Option("Prune it", (Prune("tabs"),)),)
    queue.keep([Proposal("a", "Tidying", "Use tabs", options, revisions={"tabs": 1})])
    assert queue.kept("Tidying")
    queue.store.apply([Edit("tabs", "Use tabs in Makefiles")], "cli")
    assert not queue.kept()


def test_no_secret_reaches_its_files(repo):
    queue = queue_in(repo)
    queue.keep([proposal("a", f"Log in with {TOKEN}")])
    queue.step(f"Edited {TOKEN}", {"b": proposal("b", f"Log in with {TOKEN}")})
    files = list(queue.store.folder.glob("*.json"))
    assert len(files) >= 2
    assert not any(TOKEN in file.read_text() for file in files)


def test_forgotten_words_take_their_proposals_and_the_undo_steps_along(repo):
    curator, text = Curator(repo), "The staging host is called Marmot-9"
    queue = Queue(curator.store)
    curator.store.apply([Add(text, "external", id="host")], "cli")
    queue.keep([proposal("a", text)])
    queue.step("one", {"a": proposal("a", text), "b": proposal("b")})
    curator.forget("host")
    assert (queue.kept(), list(queue.touched)) == ([], ["b"])
    assert not any("Marmot" in file.read_text() for file in queue.store.folder.glob("*.json"))
