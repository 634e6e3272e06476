import json

from memcurator.inbox.record.mends import triggering
from memcurator.model.changes import Confirm, Edit
from memcurator.model.draft import Draft
from memcurator.model.transcript import Session
from memcurator.model.triggers import Trigger
from memcurator.review.queue import Queue
from memcurator.told import SessionLog
from tests.llm.server import answer, lesson
from tests.sessions import CENTS, LINT, PNPM

NPM = Trigger(runs="npm install*", stop=True)


def sessions(shop, *commands, hours_ago=9, told=None):
    for number, command in enumerate(commands):
        id = f"s{hours_ago}-{number}"
        shop.session(id, hours_ago - number / 10, command)
        for route, entry in (told or {}).items():
            SessionLog(shop.curator.home, "claude-code", id, "shop").add(route, "runs", [entry])


def test_a_line_that_is_broken_twice_gets_the_trigger_that_meets_both_slips(shop):
    shop.rule_file(f"- {PNPM}\n")
    sessions(shop, "npm install left-pad")
    shop.draft({PNPM: "broken"}, when=[{"runs": "npm install left-pad"}])
    assert shop.proposals() == []
    sessions(shop, "npm install zod", hours_ago=8)
    shop.draft({PNPM: "relearned"}, when=[{"runs": "npm install*", "stop": True}])
    [proposal] = shop.proposals()
    assert proposal.reason.endswith("2 of 2 sessions. The proposed trigger fires in 2 of them.")
    assert (len(proposal.evidence), proposal.places) == (2, ("CLAUDE.md:1",))
    shop.write(*proposal.changes)
    assert [entry.when for entry in shop.curator.entries()] == [(NPM,)]
    assert ((shop.root / "CLAUDE.md").read_text(), shop.proposals()) == (f"- {PNPM}\n", [])


def test_a_linked_entry_holds_only_while_its_line_stands(shop):
    def is_stopped(session):
        call = {
            "session_id": session,
            "cwd": str(shop.root),
            "tool_input": {"command": "npm install"},
        }
        return "deny" in shop.cli("hook", "tool", stdin=json.dumps(call)).stdout

    shop.rule_file(f"- {PNPM}\n")
    record = shop.curator.record()
    id = shop.write(*triggering(record.tracks[0].rule, (NPM,), record.rules.files))
    shop.rule_file(f"## Tools\n\n- {LINT}\n- {PNPM}\n")
    assert is_stopped("one") and PNPM in shop.curator.context()
    shop.rule_file(f"- {LINT}\n")
    assert not is_stopped("two") and PNPM not in shop.curator.context()
    shop.write(Confirm(id))
    assert is_stopped("three") and PNPM in shop.curator.context()
    shop.curator.store.undo()
    assert not is_stopped("four")
    shop.write(Edit(id, topic="global/conventions/tools"))
    assert is_stopped("five")


def test_an_answer_with_only_invented_reports_is_no_draft(shop):
    shop.entry(PNPM)
    shop.session("s", 1)
    shop.reporting({PNPM: "broken"}, quote="words that nobody said")
    assert "none of the model's quotes" in shop.cli("draft", "--llm", "openai").stderr
    assert shop.track(PNPM).standing == "not looked at"


def test_a_replaced_rule_has_yet_to_be_followed(shop):
    id = shop.entry(PNPM)
    shop.session("s", 1)
    shop.draft({PNPM: "overturned"})
    shop.write(Edit(id, "Install with yarn."))
    assert shop.track("Install with yarn.").standing == "not looked at"


def test_a_trigger_that_meets_no_slip_is_not_offered(shop):
    shop.entry(PNPM)
    sessions(shop, "npm install", "npm install")
    shop.draft({PNPM: "broken"}, when=[{"runs": "yarn*"}])
    [proposal] = shop.proposals()
    [finding] = json.loads(shop.cli("check", "--json").stdout)["findings"]
    assert finding["kind"] == "ineffective"
    assert proposal.options == () and "memcurator triggers" in proposal.reason


def test_a_reminder_that_fails_twice_becomes_a_stop(shop):
    id = shop.entry(PNPM, when=(Trigger(runs="npm install*"),))
    sessions(shop, "npm install", "npm install", hours_ago=-1, told={"trigger": id})
    shop.draft({PNPM: "broken"})
    [proposal] = shop.proposals()
    assert proposal.options[0].label == "Make it a stop"
    assert proposal.changes == (Edit(id, when=(NPM,), rev=1),)


def test_a_rule_that_is_broken_in_spite_of_a_stop_is_put_to_the_user(shop):
    id = shop.entry(PNPM, when=(NPM,))
    sessions(shop, "npm install", hours_ago=-1, told={"stop": id})
    shop.draft({PNPM: "broken"})
    [proposal] = shop.proposals()
    assert (proposal.must_choose, len(proposal.options)) == (True, 3)
    shop.write(Edit(id, "Install with pnpm, never with npm."))
    assert shop.proposals() == []


def test_an_overturned_line_is_replaced_unless_its_heading_could_reverse_that(shop):
    shop.rule_file(f"- {PNPM}\n\n## Never\n\n- Deploy on a Friday afternoon\n")
    ban = shop.curator.record().tracks[1].rule.text
    shop.session("s", 1)
    shop.draft({PNPM: "overturned", ban: "overturned"}, instead="Use yarn for installing.")
    replaced, banned = shop.proposals()
    assert [each.label for each in banned.options] == ["Prune it"]
    shop.write(*replaced.changes, *banned.changes)
    text = (shop.root / "CLAUDE.md").read_text()
    assert text.startswith("- Use yarn for installing.\n") and "Friday" not in text
    assert shop.proposals() == []


def test_a_trigger_that_fires_for_nothing_loses_the_pattern_at_fault(shop):
    id = shop.entry(LINT, when=(Trigger(runs=("git status*", "git push*")),))
    sessions(shop, *["git status"] * 4, hours_ago=-1, told={"trigger": id})
    shop.draft({})
    [proposal] = shop.proposals()
    assert [each.changes[0].when for each in proposal.options] == [(Trigger(runs="git push*"),), ()]
    assert {each.quote for each in proposal.evidence} == {"git status"}


def test_a_line_that_twenty_sessions_never_needed_moves_behind_a_trigger(shop):
    line = "Never edit `src/tax/rates.py` by hand."
    shop.rule_file(f"- {line}\n- {CENTS}\n")
    record = shop.curator.record()
    looked = tuple(rule.id for rule in record.rules.all)
    for number in range(20):
        assert number < 19 or shop.proposals() == []
        record.add(Draft(Session("claude-code", f"s{number}"), looked=looked))
    [proposal] = shop.proposals()
    shop.write(*proposal.changes)
    [entry] = shop.curator.entries()
    assert (entry.text, entry.when[0]) == (line, Trigger(edits="src/tax/rates.py"))
    assert (shop.root / "CLAUDE.md").read_text() == f"- {CENTS}\n"
    assert (len(shop.track(line).looked), shop.proposals()) == (20, [])


def test_triggers_are_proposed_with_their_backtest_and_nothing_is_stored(shop):
    shop.entry(CENTS, when=(NPM,))
    id = shop.entry(PNPM)
    shop.rule_file(f"- {LINT}\n")
    shop.rule_file("- Always greet me by my nickname.\n", "CLAUDE.local.md")
    sessions(shop, "git push origin", "git push", "npm install zod && git push")
    commands = {PNPM: "npm install*", LINT: "git push*"}

    def reply(received):
        asked = json.loads(received.content.partition("\n")[2].rpartition("\n")[0])
        assert asked["habits"]["runs"]["git push"] == 2
        when = {it["id"]: {"runs": [commands[it["text"]]], "stop": True} for it in asked["rules"]}
        return json.dumps({"rules": [{"id": id, "when": [when[id]]} for id in when]})

    shop.server.will(reply)
    rows = json.loads(shop.cli("triggers", "--llm", "openai", "--json").stdout)["proposals"]
    found = [(it["place"], it["changes"][0]["when"], len(it["backtest"]["fired"])) for it in rows]
    assert found == [
        (id, [{"runs": "npm install*", "stop": True}], 1),
        ("CLAUDE.md:1", [{"runs": "git push*"}], 3),
    ]
    assert (len(Queue(shop.curator.store).kept()), shop.track(PNPM).rule.when) == (2, ())
    assert "personal" in shop.cli("triggers", "CLAUDE.local.md:1", "--llm", "openai").stderr


def test_a_drafted_stop_that_would_fire_in_most_sessions_only_reminds(shop):
    sessions(shop, *["git push"] * 3)
    when = [{"runs": "git push*", "stop": True}, {"runs": "npm install*", "stop": True}]
    shop.server.will(answer(lesson(LINT, "mend the checkout page", when=when)))
    shop.cli("draft", "--llm", "openai", "--limit", 1)
    [drafted] = shop.curator.inbox().kept.load("claude-code:s9-2").by_model
    assert drafted.when == (Trigger(runs="git push*"), NPM)


def test_what_is_held_back_is_said_once(shop):
    shop.entry(PNPM)
    shop.rule_file(f"- {LINT}\n", "CLAUDE.local.md")
    sessions(shop, "git push")
    for command in ("draft", "triggers"):
        assert shop.cli(command, "--llm", "openai", "--dry-run").stderr.count("Held back") == 1
