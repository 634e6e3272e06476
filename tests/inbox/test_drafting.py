import asyncio
import json
import re
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from msgspec.structs import replace

from memcurator.curator import Curator
from memcurator.errors import Cancelled
from memcurator.inbox.drafting import Drafting
from memcurator.inbox.knowledge import record_of
from memcurator.inbox.offers import offers
from memcurator.inbox.recurrence import rank
from memcurator.llm.protocol import NotSetUp, RateLimited
from memcurator.log import log_file
from memcurator.model.changes import Add, Mark
from memcurator.model.memory import Source
from memcurator.tags import CONTEXT_TAG
from memcurator.transcripts import read
from tests.extraction.assisted.sessions import fake_key
from tests.llm.server import KEY, Response, answer, google_error, lesson, server_fixture  # noqa: F401
from tests.sessions import CENTS, LINT, PNPM, write_session

YARN = "From now on we install packages with yarn."
FROZEN = "Hands off npm here, the workspace needs pnpm."


def taught(said, text="", **fields):
    return answer(lesson(text or said, said.rstrip("."), 2, **fields))


def planned(repo, **limit):
    inbox = Curator(repo).inbox()
    inbox.refresh()
    return Curator(repo).job(Drafting(inbox, **limit), "openai")


def kept(repo, id):
    inbox = Curator(repo).inbox()
    inbox.refresh()
    return inbox.kept.load(f"claude-code:{id}")


def id_of(text, job):
    return re.search(rf"\n(\w+) {re.escape(text)}", job.preview())[1]


@pytest.fixture
def three(repo):
    for hours, (id, rule) in enumerate({"new": PNPM, "mid": CENTS, "old": LINT}.items(), 1):
        write_session(repo, rule, id=id, hours_ago=hours)


async def test_the_newest_are_planned_and_nothing_is_sent(repo, three, server):
    write_session(repo, id="short", hours_ago=0)
    write_session(repo, "What does this page do?", id="dull", hours_ago=0.5)
    job = planned(repo, limit=2)
    assert [each.id for each in job.task.sessions] == ["dull", "new"]
    assert (job.requests, job.task.left, server.received) == (2, 2, [])
    assert re.fullmatch(r"2 sessions in 2 requests, about \d,\d00 tokens", job.cost)


async def test_each_draft_is_kept_at_once_and_told_to_the_next(repo, three, server):
    server.will(taught(PNPM), taught(CENTS), answer())
    job, steps, saved = planned(repo), [], []
    await job.run(
        lambda outcome: saved.append(kept(repo, outcome.unit.session.id).drafted),
        lambda done, total: steps.append((done, total)),
    )
    assert (saved, steps[0], steps[-1]) == ([True] * 3, (0, 3), (3, 3))
    assert PNPM in server.received[1].content
    assert "<topics>\nconventions/tooling\n" in server.received[1].content
    assert all(each.weak for each in kept(repo, "old").candidates)
    assert (planned(repo).task.sessions, Curator(repo).entries()) == ([], [])


@pytest.mark.parametrize(("status", "error"), [(429, RateLimited), (401, NotSetUp)])
async def test_a_limit_stops_the_run_and_the_next_resumes(
    repo, three, server, monkeypatch, status, error
):
    monkeypatch.setattr("memcurator.llm.retry.BACKOFF_SECONDS", ())
    server.will(taught(PNPM), google_error(status, "NO"))
    job = planned(repo)
    with pytest.raises(error):
        await job.run()
    assert len(server.received) == 2
    assert [each.id for each in planned(repo).task.sessions] == ["mid", "old"]
    assert [each.session for each in job.unfinished] == planned(repo).task.sessions


GOOD = taught(PNPM)


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ("No JSON today.", "not the JSON.*No JSON today"),
        (json.dumps({"summary": json.loads(answer()), "candidates": ["A lesson"]})[:-9], "cut off"),
        (taught("Nobody ever said these words."), "none of the model's quotes"),
    ],
)
async def test_a_failed_answer_leaves_its_session_waiting_with_the_cause(
    repo, three, server, reply, cause
):
    server.will(reply, answer())
    outcomes = await planned(repo).run()
    assert [bool(each.error) for each in outcomes] == [True, False, False]
    Curator(repo).inbox().index.keep(read(Path(outcomes[0].unit.session.path)))
    assert re.search(cause, kept(repo, "new").failure) and not kept(repo, "new").drafted
    server.will(f'{GOOD}\nHad there been nothing, I would have said {{"candidates": []}}.')
    [again] = await planned(repo).run()
    assert (kept(repo, "new").failure, len(again.result.by_model)) == ("", 1)


async def test_a_longer_sample_of_the_form_does_not_replace_a_good_answer(repo, three, server):
    server.will(f"{GOOD} Its form: {taught('words copied from the session, ' * 9)}")
    first, *_ = await planned(repo).run()
    assert (first.error, len(first.result.by_model)) == ("", 1)


async def test_a_session_that_cannot_be_read_holds_up_no_other(repo, three, server):
    inbox = Curator(repo).inbox()
    inbox.refresh()
    Path(inbox.kept.load("claude-code:mid").session.path).write_bytes(b"\0\1\2")
    job = Curator(repo).job(Drafting(inbox), "openai")
    await job.run()
    assert (len(job.results), len(job.failures)) == (2, 1)
    assert inbox.kept.load("claude-code:mid").failure in job.failures[0] != ""


async def test_a_failed_part_is_named_and_logged_without_the_key(repo, server, monkeypatch, home):
    monkeypatch.setenv("MEMCURATOR_LLM_CHUNK_BYTES", "3000")
    monkeypatch.setenv("MEMCURATOR_OPENAI_API_KEY", KEY)
    write_session(repo, *(f"Packages, point {n}. " + "words " * 400 for n in range(3)))
    server.will(answer(), google_error(403, "PERMISSION_DENIED", f"Key {KEY} is off"))
    with pytest.raises(NotSetUp, match=r"is off.*\(part 2 of 3\)"):
        await planned(repo).run()
    assert "is off" in log_file(home).read_text() and KEY not in log_file(home).read_text()


async def test_a_cancelled_run_is_no_failure(repo, three, server, home):
    server.will(Response(answer(), gate=threading.Event()))
    running = asyncio.create_task(planned(repo).run())
    await asyncio.to_thread(server.asked.wait, 30)
    running.cancel()
    with pytest.raises(asyncio.CancelledError):
        await running
    assert (kept(repo, "new").failure, log_file(home).exists()) == ("", False)


async def test_no_secret_is_sent_kept_or_returned(repo, server, home):
    key = fake_key()
    write_session(repo, f"Take {key}. I put it in the vault")
    server.will(answer(lesson(f"The token is {key}.", "I put it in the vault"), title=key))
    [outcome] = await planned(repo).run()
    files = [*home.data.rglob("*.json"), *home.cache.rglob("*.json")]
    assert outcome.result.by_model
    assert key not in repr([outcome.result, server.received, [it.read_text() for it in files]])


async def test_no_part_is_paid_for_twice_though_the_project_has_moved_on(repo, server, monkeypatch):
    monkeypatch.setenv("MEMCURATOR_LLM_CHUNK_BYTES", "3000")
    write_session(repo, *(f"Packages, point {n}. " + "words " * 400 for n in range(3)))

    def stop(done, total):
        if done:
            raise Cancelled

    server.will(answer())
    job = planned(repo)
    total = job.requests
    with pytest.raises(Cancelled):
        await job.run(progress=stop)
    Curator(repo).store.apply([Add("Packages need words.", "convention", "a", source="me")], "cli")
    await planned(repo).run()
    assert len(server.received) == total == 3
    assert "Packages need words." in server.received[-1].content


async def test_only_what_is_new_of_a_grown_session_is_sent(repo, server):
    write_session(repo, PNPM, id="one")
    server.will(taught(PNPM, "Install with pnpm."), answer(lesson(CENTS, CENTS, 4), title="Both"))
    await planned(repo).run()
    write_session(repo, PNPM, CENTS, id="one")
    grown = kept(repo, "one")
    assert (grown.drafted, grown.summary.author) == (False, "small-model")
    assert [each.text for each in grown.candidates if not each.weak] == [
        "Install with pnpm.",
        CENTS,
    ]

    await planned(repo).run()
    sent = server.received[1].content
    assert PNPM not in sent and CENTS in sent and "Make the export finish" in sent
    draft = kept(repo, "one")
    assert [each.text for each in draft.by_model] == ["Install with pnpm.", CENTS]
    assert (draft.drafted, draft.summary.title) == (True, "Both")


async def test_a_first_release_draft_is_not_paid_for_again(repo, server):
    path = write_session(repo, PNPM, id="one")
    server.will(taught(PNPM, "Install with pnpm."))
    [outcome] = await planned(repo).run()
    inbox = Curator(repo).inbox()
    # A better reader may count the same session's turns differently.
    inbox.kept.save(replace(outcome.result, ending="", read_to="", read_turns=0, turns=3))
    assert Curator(repo).job(Drafting(inbox, [read(path)]), "openai").units == []
    inbox.index.keep(read(path))
    assert kept(repo, "one").by_model == outcome.result.by_model


async def drafted_in_turn(repo, server, first, second, relation):
    """Two sessions, each a rule and its age, with the model naming the first's lesson."""
    write_session(repo, first[0], id="first", hours_ago=first[1])
    server.will(taught(first[0]))
    await planned(repo).run()
    write_session(repo, second[0], id="second", hours_ago=second[1])
    job = planned(repo)
    server.will(taught(second[0], **{relation: id_of(first[0], job)}))
    await job.run()
    drafts = Curator(repo).inbox().drafts()
    return rank([each for draft in drafts for each in draft.by_model], [])


async def test_a_lesson_in_other_words_is_one_row(repo, server):
    [row] = await drafted_in_turn(repo, server, (PNPM, 1), (FROZEN, 2), "repeats")
    assert {each.session for each in row.evidence} == {"claude-code:first", "claude-code:second"}
    assert row.why == "said in 2 sessions"


@pytest.mark.parametrize(("approved", "other"), [("first", "second"), ("second", "first")])
async def test_its_twin_is_a_duplicate_once_it_is_approved(repo, server, approved, other):
    await drafted_in_turn(repo, server, (PNPM, 1), (FROZEN, 2), "repeats")
    [quote] = kept(repo, approved).by_model[0].evidence[:1]
    source = Source("a session", quote=quote.quote, anchor=quote.anchor)
    Curator(repo).store.apply([Add("Quite other words.", "convention", sources=(source,))], "cli")
    [(_, verdict)] = offers(Curator(repo).lookup(), kept(repo, other))
    assert verdict.relation == "duplicate"


@pytest.mark.parametrize("order", [((PNPM, 9), (YARN, 1)), ((YARN, 1), (PNPM, 9))])
async def test_the_later_session_overrules_whichever_is_drafted_first(repo, server, order):
    rows = await drafted_in_turn(repo, server, *order, "contradicts")
    assert [(each.text, each.overruled_by) for each in rows] == [(YARN, ""), (PNPM, YARN)]


async def test_what_the_project_states_is_shown_and_flagged(repo, server):
    line = "Packages in this repository are installed with pnpm."
    (repo / "AGENTS.md").write_text(f"# Rules\n\n- {line}\n- Buttons take the brand palette.\n")
    write_session(repo, PNPM)
    job = planned(repo)
    assert "palette" not in job.preview()
    server.will(taught(PNPM, repeats=id_of(line, job)))
    [outcome] = await job.run()
    assert outcome.result.by_model[0].stated == "AGENTS.md:3"


def test_only_the_teams_own_prose_counts_as_instructions(repo, tmp_path):
    text = (
        f"---\nabout: this is front matter\n---\nThe deploy key is {fake_key()} for now.\n"
        f"<!-- memcurator:begin -->\n- {CENTS}\n<!-- memcurator:end -->\n"
        f"```\nsome code is in here\n```\n- **{LINT}**\n"
    )
    (repo / "AGENTS.md").write_text(text, "utf-16", newline="\r\n")
    (repo / "CLAUDE.local.md").write_text(PNPM)
    (private := tmp_path / "private.md").write_text(PNPM)
    (repo / "CLAUDE.md").symlink_to(private)
    rules = record_of(Curator(repo).inbox()).rules.all
    assert [(each.place, each.text) for each in rules] == [
        ("AGENTS.md:4", "The deploy key is [redacted key] for now. `some code is in here`"),
        ("AGENTS.md:11", LINT),
    ]


async def test_forgotten_text_is_not_sent_cached_or_drafted(repo, server, home):
    curator = Curator(repo)
    curator.store.apply([Add(CENTS, "convention", source="me")], "cli")
    curator.forget(curator.entries()[0].id)
    (repo / "AGENTS.md").write_text(CENTS)
    write_session(repo, PNPM, f"One more thing. {CENTS} Prices go in the orders table.")
    server.will(answer(lesson(CENTS, PNPM, 2, topic="floats"), goals=[CENTS]))
    await planned(repo).run()
    files = [*home.data.rglob("*.json"), *home.cache.rglob("*.json")]
    assert "floats" not in server.received[0].content + "".join(map(type(repo).read_text, files))


async def test_a_forgotten_lesson_leaves_its_draft(repo, server):
    write_session(repo, CENTS, id="one")
    server.will(taught(CENTS, topic="floats"))
    await planned(repo).run()
    curator = Curator(repo)
    curator.store.apply([Add(CENTS, "convention", source="me")], "cli")
    curator.forget(curator.entries()[0].id)
    assert kept(repo, "one").candidates == ()
    assert "floats" not in curator.inbox().kept.path("claude-code:one").read_text()


@pytest.mark.parametrize("by_model", [True, False])
async def test_forgetting_does_not_reopen_a_reviewed_session(repo, server, by_model):
    path = write_session(repo, CENTS, id="one")
    server.will(taught(CENTS, "Prices are whole cents."))
    job = planned(repo)
    if by_model:
        await job.run()
    curator, draft = Curator(repo), kept(repo, "one")
    approved = draft.candidates[0]
    sources = tuple(Source("it", quote=e.quote, anchor=e.anchor) for e in approved.evidence)
    done = Mark(draft.session, "reviewed", draft.turns, approved.keys)
    curator.store.apply([Add(approved.text, "convention", sources=sources), done], "app")
    curator.forget(curator.entries()[0].id)
    inbox = Curator(repo).inbox()
    inbox.refresh()
    assert [(row.state, row.lessons) for row in inbox.rows()] == [("reviewed", 0)]
    inbox.index.keep(read(path))
    assert [(row.state, row.lessons) for row in inbox.rows()] == [("reviewed", 0)]


def test_our_own_memory_in_tool_output_is_not_sent(cli, tmp_path):
    memory = f"<{CONTEXT_TAG}>\n- {CENTS}\n</{CONTEXT_TAG}>"
    call = {"id": "1", "type": "function", "function": {"name": "cat", "arguments": "{}"}}
    chat = [
        {"role": "user", "content": "What is in the log?"},
        {"role": "assistant", "content": "Let me look.", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "1", "content": f"Booted\n{memory}"},
        {"role": "assistant", "content": "It started."},
    ]
    (path := tmp_path / "chat.json").write_text(json.dumps(chat))
    sent = cli("extract", path, "--dry-run").stdout
    assert "Booted" in sent and "floats" not in sent


def test_another_projects_session_stays_with_it(cli, repo, tmp_path, git):
    git(tmp_path, "init", "-q", "other")
    other = Curator(tmp_path / "other")
    other.store.apply([Add("Packages of theirs use pnpm.", "convention", source="me")], "cli")
    cli("add", "Packages of ours use pnpm.", "--category", "convention")
    path = write_session(tmp_path / "other", PNPM)
    sent = cli("extract", path, "--dry-run").stdout
    assert "of theirs" in sent and "of ours" not in sent
    assert "Stored in other." in cli("summarize", path, "--approve").stderr
    assert (len(other.store.read().summaries), Curator(repo).store.read().summaries) == (1, [])
    assert planned(repo).task.sessions == []


def test_the_command_states_the_cost_and_reports_each_session(cli, three, server):
    assert "--llm gemini" in cli("draft").stderr
    assert PNPM in cli("draft", "--llm", "openai", "--dry-run").stdout
    assert server.received == []
    server.will(taught(PNPM), "No JSON today.")
    result = cli("draft", "--llm", "openai", "--limit", "2", "--json")
    assert "2 sessions in 2 requests" in result.stderr.splitlines()[0]
    rows = [(r["session_id"], r["candidates"], bool(r["error"])) for r in json.loads(result.stdout)]
    assert (rows, result.exit_code) == ([("new", 1, False), ("mid", 0, True)], 1)


@pytest.mark.skipif(sys.platform == "win32", reason="there is no SIGINT to send")
def test_ctrl_c_keeps_what_is_done(repo, three, server):
    server.will(taught(PNPM), Response(answer(), gate=threading.Event()))
    command = [sys.executable, "-m", "memcurator", "draft", "--llm", "openai"]
    process = subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    )
    assert "1 lesson" in process.stdout.readline()
    process.send_signal(signal.SIGINT)
    complaint = process.communicate(timeout=60)[1]
    assert "Stopped with 1 of 3 sessions" in complaint and "Traceback" not in complaint
    assert [each.id for each in planned(repo).task.sessions] == ["mid", "old"]


@pytest.mark.parametrize("day", ["0001-01-01", "9999-12-31"])
def test_an_entry_of_any_date_holds_up_no_draft(repo, day):
    source = Source("an old tracker", day)
    Curator(repo).store.apply([Add(CENTS, "convention", sources=(source,))], "cli")
    write_session(repo, PNPM)
    job = planned(repo)
    assert (job.failures, job.requests) == ([], 1)
