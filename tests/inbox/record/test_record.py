import json

from memcurator import clock
from memcurator.model.changes import Add, Edit, Mark, Merge
from memcurator.model.triggers import Trigger
from memcurator.rulefiles import edits, filing
from memcurator.rulefiles.project import RuleFiles
from memcurator.told import SessionLog
from tests.sessions import CENTS, LINT, PNPM, RETRIES


def test_the_record_outlives_the_transcript_and_tells_unused_from_unseen(shop):
    id = shop.entry(PNPM)
    shop.rule_file(f"- {LINT}\n- {CENTS}\n")
    for hours, outcomes in ((3, {PNPM: "followed"}), (2, {}), (1, {PNPM: "broken"})):
        path = shop.session(f"s{hours}", hours)
        shop.draft(outcomes | {LINT: "followed"})
        path.unlink()
    shop.write(Add(RETRIES, "convention"))
    rows = json.loads(shop.cli("record", "--json").stdout)
    assert [(row["text"], row["strip"], row["standing"]) for row in rows] == [
        (PNPM, "+.x", "broken"),
        (LINT, "+++", "followed"),
        (CENTS, "...", "never called for"),
        (RETRIES, "   ", "not looked at"),
    ]
    use = {"session_id": "s1", "outcome": "broken", "turn": 0, "quote": "mend the checkout page"}
    assert use.items() <= rows[0]["uses"][1].items()
    assert [row["uses"][0]["told"] for row in rows[:2]] == [None, "file"]
    view = "CLAUDE.md: 2 rules over 3 sessions: 1 followed, 1 never called for (about 1"
    assert view in shop.cli("record").stdout
    assert '"mend the checkout page"' in shop.cli("record", "CLAUDE.md:1").stdout
    assert json.loads((shop.curator.store.folder / "needed.json").read_text()) == {id: 2}


def test_a_session_is_shown_the_rules_as_it_could_have_known_them(shop, git, monkeypatch):
    def commit(text, day):
        shop.rule_file(text, days_ago=0)
        monkeypatch.setenv("GIT_COMMITTER_DATE", day)
        git(shop.root, "add", "CLAUDE.md")
        git(shop.root, "commit", "-m", "Rules")

    commit(f"- {LINT}\n- {CENTS}\n", "2020-01-01T00:00:00Z")
    commit(f"- {CENTS}\n- {LINT.replace('branch', 'branch or tag')}\n- {RETRIES}\n", clock.stamp())
    shop.rule_file("- Always greet me by my nickname.\n", "CLAUDE.local.md")
    shop.write(Add(PNPM, "convention"))
    shop.session("s", 1)
    shop.draft({LINT: "broken"})
    assert {text for _, text in shop.shown(shop.server.received[0])} == {LINT, CENTS}
    assert "nickname" not in shop.server.received[0].content
    assert shop.curator.record().at("CLAUDE.md:2").strip == "x"


def test_a_session_counts_once_however_it_grew_or_forked(shop):
    shop.entry(PNPM)
    path = shop.session("parent", 2)
    shop.draft({PNPM: "followed"})
    fork = path.read_text().replace('"sessionId": "parent"', '"sessionId": "fork"')
    path.with_name("fork.jsonl").write_text(fork.replace("You are welcome", "Gladly"))
    shop.draft({PNPM: "broken"})
    shop.session("parent", 2, "make")
    shop.draft({})
    assert shop.track(PNPM).summary == "broken 1 in 1 session"


def test_it_follows_an_entry_through_rewording_and_merging(shop):
    first, second = shop.entry(PNPM), shop.entry(CENTS)
    shop.session("s", 1)
    shop.draft({CENTS: "broken"})
    shop.write(Edit(second, RETRIES), Merge((first, second), LINT))
    assert shop.track(LINT).summary == "broken 1 in 1 session"


def test_it_follows_a_line_through_rewording_linking_and_moving(shop):
    shop.rule_file(f"- {LINT}\n- {CENTS}\n- {PNPM}\n- {RETRIES}\n")
    shop.session("s", 1)
    shop.draft(dict.fromkeys((LINT, CENTS, PNPM, RETRIES), "broken"))
    files, memory = RuleFiles(shop.root), shop.curator.store.read()
    _, cents, pnpm, retries = files.lines
    shop.write(
        *edits.restating(cents, "Money is kept in whole cents."),
        filing.adding(pnpm, files),
        *edits.remembering(retries.nodes, files, memory),
    )
    text = (shop.root / "CLAUDE.md").read_text()
    shop.rule_file(text.replace("a branch", "any branch") + "- Name each test for its claim.\n")
    record = shop.curator.record()
    assert sorted(it.strip for it in record.tracks) == [" ", "x", "x", "x", "x"]
    assert record.at("CLAUDE.md:3").rule.entry.text == PNPM


def test_a_deleted_lines_slips_do_not_pass_to_its_neighbour(shop):
    near = LINT.replace("linter", "tests")
    shop.rule_file(f"- {LINT}\n- {near}\n")
    shop.session("s", 1)
    shop.draft({LINT: "broken"})
    shop.rule_file(f"- {near}\n")
    assert shop.track(near).strip == "."


def test_a_slip_says_whether_it_had_a_trigger_and_was_told(shop, home):
    id = shop.entry(LINT)
    shop.session("before", 1)
    shop.draft({LINT: "broken"})
    shop.write(Edit(id, when=(Trigger(runs="git push*"),)))
    shop.session("after", -1)
    SessionLog(home, "claude-code", "after", "shop").add("trigger", "runs", [id])
    shop.draft({LINT: "broken"})
    track = shop.track(LINT)
    assert track.strip == "x|x"
    assert str(track.uses[1]).endswith("after its trigger was set; a trigger reminded the agent")
    assert (track.uses[0].trigger, track.uses[0].told) == ("before", "")


def test_a_struck_report_stays_struck_until_the_user_takes_that_back(shop):
    id = shop.entry(PNPM)
    path = shop.session("parent", 1)
    shop.draft({PNPM: "broken"})
    assert "broken (struck)" in shop.cli("record", id, "--strike", "par").stdout
    path.with_name("fork.jsonl").write_text(
        path.read_text().replace('"parent"', '"fork"').replace("welcome", "kind")
    )
    shop.draft({PNPM: "broken"}, how="In other words.")
    assert shop.track(PNPM).strip == "."
    assert shop.cli("record", id, "--strike", "other").exit_code == 1
    shop.cli("record", id, "--strike", "parent")
    assert shop.track(PNPM).strip == "x"


def test_forget_leaves_nothing_of_a_rules_reports(shop):
    id = shop.entry(CENTS)
    shop.session("s", 1)
    shop.draft({CENTS: "broken"}, how="It used a float.")
    shop.curator.forget(id)
    [file] = (shop.curator.store.folder / "record").glob("*.json")
    assert "float" not in file.read_text()


def test_old_sessions_are_read_on_request_and_stay_reviewed(shop):
    shop.entry(PNPM)
    shop.session("s", 1)
    (inbox := shop.curator.inbox()).refresh()
    [row] = inbox.rows()
    shop.write(Mark(row.session, "reviewed", row.turns))
    before = inbox.kept.load(row.session.key)
    shop.reporting({PNPM: "relearned"})
    for _ in range(2):
        assert shop.cli("record", "--read", 5, "--llm", "openai").exit_code == 0
    assert (shop.track(PNPM).strip, len(shop.server.received)) == ("r", 1)
    assert inbox.kept.load(row.session.key) == before
