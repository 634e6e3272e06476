import json
import shutil
import sys

import pytest
from msgspec.structs import replace

from memcurator import transcripts
from memcurator.activity import Activity
from memcurator.curator import Curator
from memcurator.errors import Cancelled
from memcurator.inbox import piles
from memcurator.inbox.locate import transcript_of
from memcurator.model.changes import Unreject
from memcurator.model.draft import Candidate
from tests.review.reviewing import best, marks, write
from tests.sessions import CENTS, LINT, PNPM, write_session

KEY = "claude-code:aaaa1111"


def rows(folder, everywhere=False):
    inbox = Curator(folder).inbox(everywhere=everywhere)
    inbox.refresh()
    return {row.session.id: row for row in inbox.rows()}


def review_of(folder, key=KEY):
    rows(folder)
    curator = Curator(folder)
    return curator.review(piles.of_session(curator.inbox(), key))


def offered(folder, key=KEY):
    return review_of(folder, key).shown()


def decide_all(folder, decision):
    review = review_of(folder)
    for each in review.shown():
        getattr(review, decision)(each)
    write(review)


def test_a_grown_session_offers_only_what_is_new(repo):
    write_session(repo, PNPM)
    decide_all(repo, "approve")
    assert rows(repo)["aaaa1111"].state == "reviewed"
    write_session(repo, PNPM, CENTS)
    assert rows(repo)["aaaa1111"].state == "grown"
    assert [item.text for item in offered(repo)] == [CENTS]


def test_a_fork_does_not_offer_its_parents_lessons(repo):
    parent = write_session(repo, PNPM, CENTS)
    records = [json.loads(line) | {"sessionId": "fork"} for line in parent.read_text().splitlines()]
    parent.with_name("fork.jsonl").write_text("\n".join(map(json.dumps, records)))
    write_session(repo, PNPM)
    decide_all(repo, "approve")
    assert [item.text for item in offered(repo, "claude-code:fork")] == [CENTS]


def test_a_rejection_returns_only_from_new_evidence_or_when_taken_back(repo):
    write_session(repo, PNPM)
    decide_all(repo, "reject")
    assert offered(repo) == []

    write_session(repo, PNPM, id="later")
    assert marks(review_of(repo, "claude-code:later"), PNPM) == ["rejected before"]

    curator = Curator(repo)
    curator.store.apply([Unreject(id) for id in curator.store.read().rejections], "cli")
    assert [item.text for item in offered(repo)] == [PNPM]


def test_redacted_candidates_outlive_the_transcript(repo, home):
    token = "ghp_" + "a1B2" * 9
    path = write_session(repo, f"Always deploy with the token {token} from the vault.", title=token)
    rows(repo)
    path.unlink()
    assert (rows(repo)["aaaa1111"].size, len(offered(repo))) == (0, 1)
    assert not [file for file in home.data.rglob("*.json") if token in file.read_text()]


def test_subfolders_and_worktrees_belong_to_the_project_even_once_deleted(repo, git, tmp_path):
    git(repo, "commit", "--allow-empty", "-m", "Start")
    for name in ("beside", "deleted"):
        git(repo, "worktree", "add", "-q", tmp_path / name)
    shutil.rmtree(tmp_path / "deleted")
    git(tmp_path, "init", "-q", "other/shop")
    folders = {
        "subfolder": repo / "removed/src",
        "beside": tmp_path / "beside",
        "deleted": tmp_path / "deleted",
        "namesake": tmp_path / "other/shop",
        "lost": tmp_path / "nowhere/shop",
    }
    for name, folder in folders.items():
        write_session(folder, PNPM, id=name)
    assert set(rows(repo)) == {"subfolder", "beside", "deleted"}
    assert rows(repo, everywhere=True)["lost"].project == "Unassigned"


@pytest.mark.parametrize(("clue", "mine"), [("remote", True), ("commit", True), ("root", False)])
def test_a_vanished_folder_is_placed_by_remote_or_commit(repo, git, tmp_path, clue, mine):
    git(repo, "remote", "add", "origin", "git@example.com:team/shop.git")
    for message in ("Root", "Second"):
        git(repo, "commit", "--allow-empty", "-m", message)
    facts = {
        "remote": {"repository_url": "https://example.com/team/shop"},
        "commit": {"commit_hash": git(repo, "rev-parse", "HEAD")},
        "root": {"commit_hash": git(repo, "rev-parse", "HEAD^")},
    }
    path = write_session(tmp_path / "gone", PNPM, agent="codex")
    path.write_text(path.read_text().replace('{"branch": "main"}', json.dumps(facts[clue])))
    assert bool(rows(repo)) is mine


def test_outside_a_project_the_inbox_spans_them_all(repo, user_home):
    write_session(repo, PNPM)
    assert rows(user_home)["aaaa1111"].project == "shop"


def test_a_damaged_file_does_not_hold_up_the_rest(repo):
    write_session(repo, PNPM).with_name("damaged.jsonl").write_bytes(b"\x00\x01\xff" * 99)
    inbox = Curator(repo).inbox()
    inbox.refresh()
    assert len(inbox.rows()) == 1
    assert "damaged.jsonl" in inbox.failures()[0]


def test_indexing_that_was_cancelled_resumes(repo):
    for number in range(3):
        write_session(repo, PNPM, id=f"s{number}")

    def cancel_after_one(done, total):
        if done > total / 2:
            raise Cancelled

    with pytest.raises(Cancelled):
        Curator(repo).inbox().refresh(cancel_after_one)
    assert 0 < len(Curator(repo).inbox().rows()) < 3
    assert len(rows(repo)) == 3


def test_the_backlog_suggests_global_without_another_projects_words(repo, git, tmp_path):
    git(tmp_path, "init", "-q", "blog")
    write_session(repo, LINT, PNPM)
    write_session(tmp_path / "blog", PNPM, CENTS, id="theirs")
    rows(repo)
    first, second = best(repo).rows.values()
    assert (first.text, first.changes[0].topic[:7], second.text) == (PNPM, "global/", LINT)
    assert first.sessions == [KEY]


def test_the_backlog_comes_ten_at_a_time(repo):
    things = "ledger parser cache router mailer widget schema daemon tracer bundle socket kernel"
    for number, thing in enumerate(things.split()):
        write_session(
            repo, f"Always check {thing} {thing}s and {thing}_flags first.", id=f"s{number}"
        )
    rows(repo)
    review = best(repo)
    assert len(review.shown()) == 10
    write(review, dismiss=True)
    assert len(best(repo).shown()) == 2


def test_an_errand_does_not_become_a_lesson_by_recurring(repo):
    for id in ("one", "two", "three"):
        write_session(repo, PNPM, "Now run the slow check.", id=id)
    rows(repo)
    assert [each.text for each in best(repo).shown()] == [PNPM]


def keep(folder, *candidates, **fields):
    """Puts these in place of what the rules found."""
    rows(folder)
    kept = Curator(folder).inbox().kept
    kept.save(replace(kept.load(KEY), candidates=candidates, **fields))


def test_passages_are_counted_only_for_scripts(repo, home, cli):
    write_session(repo, PNPM)
    ready = Candidate(PNPM, "convention", "conventions/general")
    by_model = replace(ready, text=LINT, origin="model")
    lead, weak = replace(ready, text=CENTS, lead=True), replace(ready, text="Hm.", weak=True)
    keep(repo, ready, by_model, lead, weak)
    (row,) = json.loads(cli("inbox", "--json").stdout)
    assert (row["candidates"], row["lessons"], row["leads"]) == (3, 2, 1)
    listed = cli("inbox").stdout
    assert "2 lessons" in listed and "lead" not in listed and "passage" not in listed
    assert Activity(home).waiting(str(repo))[0] == 2
    assert {each.text for each in best(repo).rows.values()} <= {PNPM, LINT}


def test_a_new_passage_does_not_bring_a_reviewed_session_back(repo):
    write_session(repo, PNPM)
    decide_all(repo, "approve")
    keep(repo, Candidate(CENTS, "convention", "conventions/general", lead=True))
    assert rows(repo)["aaaa1111"].state == "reviewed"


def test_where_a_model_could_look_only_a_too_short_session_is_trivial(repo, monkeypatch):
    write_session(repo, id="short")
    write_session(repo, "Thanks.")
    keep(repo)

    def folded():
        return {id for id, row in rows(repo).items() if row.folded}

    assert folded() == {"short", "aaaa1111"}
    monkeypatch.setenv("GEMINI_API_KEY", "dummy")
    assert folded() == {"short"}
    Curator(repo).consent().choose("none")
    assert folded() == {"short", "aaaa1111"}


@pytest.mark.parametrize("found", [True, False])
def test_an_earlier_releases_draft_is_made_afresh(repo, home, tmp_path, found):
    path = write_session(repo, PNPM)
    if not found:
        path = path.rename(tmp_path / "opened-by-hand.jsonl")
        piles.of_transcript(Curator(repo).inbox(), transcripts.read(path))
    keep(repo, Candidate("Junk.", "pitfall", "pitfalls/tries"))
    assert [item.text for item in offered(repo)] == ["Junk."]
    index = home.data / "inbox.json"
    index.write_text(json.dumps(json.loads(index.read_text()) | {"release": "0.0.1"}))
    assert [item.text for item in offered(repo)] == [PNPM]


def test_the_filter_looks_at_titles_branches_and_lessons(repo):
    write_session(repo, PNPM, title="Packages")
    row = rows(repo)["aaaa1111"]
    words = Curator(repo).inbox().searchable(row).split()
    assert {"Packages", "main", "pnpm"} <= set(words)


@pytest.mark.parametrize("damage", ["a folder", "not JSON"])
def test_a_bad_draft_costs_only_its_row(repo, damage):
    write_session(repo, PNPM)
    write_session(repo, CENTS, id="other")
    rows(repo)
    draft = Curator(repo).inbox().kept.path(KEY)
    draft.unlink()
    draft.mkdir() if damage == "a folder" else draft.write_text("{")
    write_session(repo, PNPM, LINT)
    assert "other" in rows(repo)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_names_that_are_not_utf8_cost_nothing(repo, tmp_path, git):
    path = write_session(repo, PNPM)
    path.rename(path.with_name("caf\udce9.jsonl"))
    git(tmp_path, "init", "-q", "caf\udce9")
    (tmp_path / "link").symlink_to(tmp_path / "caf\udce9")
    write_session(tmp_path / "link", CENTS, id="linked")
    write_session(tmp_path / "caf\udce9", LINT, id="direct")
    found = rows(repo, everywhere=True)
    assert found.keys() == {"aaaa1111", "linked", "direct"}
    assert transcript_of(found["aaaa1111"].session).messages


def test_a_mistyped_home_folder_is_a_clear_message(cli):
    done = cli("show", "~Downloads/x.jsonl")
    assert (done.exit_code, "did you mean ~/Downloads/x.jsonl?" in done.stderr) == (1, True)
