from memcurator.model.changes import Add
from tests.health.tidy.test_tidy import ENTRIES, MERGE, answer


async def test_proposals_are_reviewed_kept_and_written_as_one_change_set(launch, curator, server):
    store = curator.store
    store.apply([Add(*fields, id=key) for key, fields in ENTRIES.items()], "cli")
    before = {entry.text for entry in store.read().live}
    curator.consent().choose("gemini")
    conflict, drop = {"kind": "conflict", "ids": ["ipfs", "gone"]}, {"kind": "drop", "ids": ["all"]}
    server.will(answer(MERGE, conflict, drop))
    async with launch(size=(80, 24)) as user:
        await user.press("3", "C")
        assert "6 entries in 1 request" in user.reads and not server.received
        await user.press("y", "1", "enter", "j")
        assert "Plan before you code." in user.reads and "Plan first." in user.reads
        await user.type("e Always.\n")
    async with launch() as user:
        await user.press("enter", "b")
        assert "Which shall it be?" in user.sees
        await user.press("1", "d", "c", "enter")
    assert len(server.received) == 1
    assert {entry.text for entry in store.read().live} - before == {"Plan first. Always."}
    assert {entry.id for entry in store.read().live} == {"lay", "gone", "terse", "all"}
    store.undo()
    assert {entry.text for entry in store.read().live} == before
