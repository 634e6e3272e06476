from memcurator.curator import Curator
from memcurator.model.changes import Summarize
from memcurator.model.memory import Summary
from memcurator.model.transcript import Session
from tests.sessions import write_session

SAID = "The uploads went through Pinata until the spring."


async def test_a_match_opens_its_transcript_and_becomes_an_entry(launch, curator, repo):
    write_session(repo, "Hello.\n" * 60 + SAID)
    async with launch(size=(80, 24)) as user:
        await user.type("Fpinata\n")
        assert "1 turn" in user.sees
        await user.press("enter")
        assert f"> {SAID}" in user.reads
        await user.press("escape", "o", "e", "enter", "c", "enter")
    [entry] = curator.entries()
    assert (entry.text, entry.sources[0].quote) == (SAID, SAID)


async def test_another_projects_summaries_are_a_key_away(launch, tmp_path, git):
    git(tmp_path, "init", "-q", "other")
    summary = Summarize(Session("codex", "1"), Summary("Move the uploads", "Goals: no Pinata"))
    Curator(tmp_path / "other").store.apply([summary], "cli")
    async with launch() as user:
        await user.type("Fpinata\n")
        assert "uploads" not in user.sees
        await user.press("escape", "right_square_bracket")
        await user.type("Fpinata\n")
        assert "Move the uploads" in user.sees
