"""Small transcripts for the tests of drafting."""

from msgspec.structs import replace

from memcurator.model.transcript import Session, Transcript, Turn


def turn(role, text, **fields):
    return Turn(0, role, text, **fields)


def transcript(*turns, title="Nightly export"):
    numbered = (replace(each, index=at, anchor=f"a{at}") for at, each in enumerate(turns))
    return Transcript(Session("text", "s1", title=title, cwd="/srv/shop"), tuple(numbered))


def fake_key():
    return "ghp_" + "a1B2c3D4" * 5


EXPORT = transcript(
    turn("human", "The nightly export hangs after an hour. Can you find out why?"),
    turn("tool", "Bash: make export\nTimeoutError: pool exhausted", tool="Bash", failed=True),
    turn("tool", "Edit: jobs/export.py", tool="Edit", paths=("/srv/shop/jobs/export.py",)),
    turn("agent", "The root cause is that **`stream_rows`** keeps its\nconnection until closed."),
    turn("human", "Good. And never run the export against the primary, it is unsafe to lock it."),
    turn("agent", "Understood. I switched the export to the replica."),
)
