"""The decisions that the second release left unwritten. record.py shows how each was made."""

import pytest

from tests.released.doors import entries, run, run_app, run_json


@pytest.fixture
def release():
    return "second"


def test_all_of_them_are_written_as_one_change_set(shop):
    before, change_sets = entries(), len(run_json("history"))
    files = {path: path.read_bytes() for path in shop.rglob("*.md")}
    run_app(typing=["c", "\n"])
    after = entries()
    assert len(run_json("history")) == change_sets + 1

    assert "Never email from a worker, because retries send it twice." in after
    assert after["Prices are whole pence."]["id"] == "1111111111"
    assert "Never resize images in a request, because it times out." in after
    grams = after["Never store weights as floats, because the courier wants grams."]
    assert (grams["pinned"], grams["topic"]) == (True, "global/conventions/orders")
    by_id, old = ({each["id"]: each for each in side.values()} for side in (after, before))
    assert by_id["aaaaaaaaaa"]["text"] != old["aaaaaaaaaa"]["text"]  # merged into
    assert len(by_id["bbbbbbbbbb"]["sources"]) == len(old["bbbbbbbbbb"]["sources"]) + 1
    assert by_id["2222222222"]["text"] == "Deploy on weekdays. Not on Fridays."
    assert by_id["6666666666"]["text"] == "Use pnpm, not npm."
    assert old.keys() - by_id.keys() == {"3333333333", "5555555555", "7777777777"}
    rejected = " ".join(each["text"] for each in run_json("export", "--to", "json")["rejections"])
    assert all(word in rejected for word in ("customer row", "coupon", "postcode", "all year"))
    assert "bbbb2222" in str(run_json("sessions"))

    claude = (shop / "CLAUDE.md").read_text()
    assert not any(words in claude for words in ("Sign every", "Tag a release", "Freeze the"))
    assert "Freeze the clock" in (shop / ".claude/rules/tests.md").read_text()
    assert "Rebase" in claude
    assert not set(claude.splitlines()) <= set(files[shop / "CLAUDE.md"].decode().splitlines())
    assert any("Tag a release" in text for text in after)
    assert (
        files[shop / ".claude/rules/checks.md"] != (shop / ".claude/rules/checks.md").read_bytes()
    )

    run("undo")
    assert entries().keys() == before.keys()
    assert {path: path.read_bytes() for path in shop.rglob("*.md")} == files


def test_what_was_edited_or_left_undecided_still_waits(shop):
    *_, review = run_app(typing=["2", "."])
    for words in ("totals drift. Ask first.", "Queue them."):
        assert words in review
    (inbox,) = run_app()
    assert "Tidying" in inbox
