import json

import click
import pytest
from click.testing import CliRunner

from memcurator.cli.models import run_task
from memcurator.curator import Curator
from memcurator.errors import Cancelled
from memcurator.llm.json_request import TEXT, data_request, record
from memcurator.llm.protocol import RateLimited
from memcurator.llm.task import Question, Task, Unit
from memcurator.model.changes import Add
from tests.extraction.assisted.sessions import fake_key
from tests.llm.server import Response

YES, MORE = '{"verdict": "yes"}', '{"verdict": "more"}'


def about(word):
    return Question(
        data_request("Judge.", word, record(verdict=TEXT)), lambda it: it.get("verdict")
    )


class Word(Unit):
    def __init__(self, word):
        self.name, self.questions, self.cause = word, [about(word)], ""

    async def run(self, ask):
        verdict = await ask(self.questions[0])
        return await ask(about(f"more on {self.name}")) if verdict == "more" else verdict

    def failed(self, cause):
        self.cause = cause


class Judging(Task):
    doing, noun, sends, rounds = "Judging", "word", "Three words.", 2

    def units(self, room, progress):
        return map(Word, ["ant", "bee", "cat"])


def planned(repo, **flags):
    return Curator(repo, **flags).job(Judging(), "openai")


async def test_it_sends_what_it_said_and_pays_for_no_round_twice(repo, server):
    server.will(MORE, YES)
    job, steps = planned(repo), []
    assert job.cost.startswith("3 words in 3 requests") and "up to 3 more" in job.cost
    assert "bee" in job.preview() and server.received == []
    await job.run(progress=lambda *step: steps.append(step))
    assert (job.results, steps[0], steps[-1]) == (["yes"] * 3, (0, 3), (3, 3))
    assert [each.body for each in server.received if "more" not in each.content] == job.bodies()
    again = planned(repo)
    await again.run()
    assert (again.requests, again.results, len(server.received)) == (0, ["yes"] * 3, 4)
    assert planned(repo, openai_model="another").requests == 3


async def test_a_bad_answer_fails_its_unit_alone_and_is_not_cached(repo, server):
    server.will(YES, '{"title": "Bad Gateway"}', YES)
    job = planned(repo)
    await job.run()
    [failure] = job.failures
    assert failure == f"bee: {job.units[1].cause}" and "Bad Gateway" in failure
    assert (job.done, planned(repo).requests) == ("2 of 3 words", 1)


async def test_no_credit_ends_the_run(repo, server):
    server.will(YES, Response({}, 402))
    job = planned(repo)
    with pytest.raises(RateLimited):
        await job.run()
    assert [(each.name, "credit" in each.cause) for each in job.unfinished] == [
        ("bee", True),
        ("cat", False),
    ]


async def test_a_stopped_run_resumes_and_a_damaged_cache_is_asked_again(repo, server, home):
    def stop(done, total):
        if done:
            raise Cancelled

    server.will(YES)
    with pytest.raises(Cancelled):
        await planned(repo).run(progress=stop)
    assert planned(repo).requests == 2
    [saved] = home.cache.glob("answers/*/*.json")
    saved.write_bytes(b"\xff{")
    assert planned(repo).requests == 3


async def test_the_cache_holds_no_secret_and_nothing_forgotten(repo, server, home):
    curator, erased = Curator(repo), "The staging host is called Osprey"
    curator.store.apply([Add(erased, "external", source="me")], "cli")
    curator.forget(curator.entries()[0].id)
    server.will(json.dumps({"verdict": fake_key()}), json.dumps({"verdict": erased}), YES)
    await planned(repo).run()
    cached = "".join(path.read_text() for path in home.cache.glob("answers/*/*.json"))
    assert "redacted" in cached and fake_key() not in cached and "Osprey" not in cached


@pytest.mark.parametrize(
    ("flag", "dry_run", "requests"), [(None, False, 0), (None, True, 0), ("openai", False, 3)]
)
def test_source_code_needs_the_flag_itself(repo, server, monkeypatch, flag, dry_run, requests):
    monkeypatch.setenv("MEMCURATOR_LLM", "openai")
    server.will(YES)
    curator, task = Curator(repo, llm=flag), Judging()
    curator.consent().allow_code(planned(repo).client.destination)
    task.sends_code = True

    @click.command()
    def judge():
        run_task(curator, task, flag, dry_run, False, field="verdicts", show=print)

    result = CliRunner().invoke(judge)
    assert (len(server.received), result.exit_code) == (requests, 0 if flag or dry_run else 1)
    assert "sends source code" in f"{result.stderr} {result.exception}"


async def test_a_well_formed_answer_about_nothing_is_told_apart_and_ends_no_run(repo, server):
    server.will('{"verdict": null, "about": "the rate limit"}', YES)
    job = planned(repo)
    await job.run()
    assert job.done == "2 of 3 words" and "answers nothing that was asked" in job.failures[0]
