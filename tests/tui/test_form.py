import threading

from memcurator.model.changes import Add
from memcurator.tui.dialogs.editors import from_evidence, merge_form, topic_field
from memcurator.tui.dialogs.form import Field, Form
from memcurator.tui.text import Block
from memcurator.tui.widgets.choices import completions
from tests.llm.server import Response

TOPICS = ["conventions/latest-tags", "modules/billing/webhooks", "pitfalls/tests"]
WORDED = '{"text": "Install with pnpm."}'


def test_topics_complete_by_any_part_of_the_path():
    assert completions("Test", TOPICS) == ["pitfalls/tests", "conventions/latest-tags"]
    assert completions("mod/hook", TOPICS) == ["modules/billing/webhooks"]
    assert completions("nothing", TOPICS) == []


async def test_the_editor_at_80x24_with_a_model(launch, server, curator, monkeypatch):
    monkeypatch.setenv("MEMCURATOR_LLM", "gemini")
    curator.store.apply([Add(f"On {each}.", "pitfall", each) for each in TOPICS], "cli")
    gate, accepted, kept = threading.Event(), [], []
    server.will(Response(WORDED, gate=gate))
    async with launch(size=(80, 24)) as user:

        async def edit():
            form = Form(
                "Edit",
                [Field("Text", "word " * 40, lines=4), topic_field("pitfalls/new", TOPICS)],
                lambda *values: accepted.append(values),
                above=[Block(f"Evidence {number}") for number in range(30)],
                keep=lambda *values: kept.append(values),
                rewrite=from_evidence(user.app.curator, lambda: ["we use pnpm here"]),
            )
            await user.app.push_screen(form)
            await user.wait()
            return form

        form = await edit()
        for part in ("Evidence 5", "ctrl+u clear", "ctrl+g", *TOPICS):
            assert part in user.sees
        await user.retype("ine")
        await user.press("ctrl+a")
        await user.type("M")
        await user.press("ctrl+e")
        await user.rush("ctrl+g")
        await user.press("escape")
        assert ("Cancelled" in user.status, form.text) == (True, "Mine")

        await user.rush("ctrl+g", "!")
        gate.set()
        await user.wait()
        assert form.text == "Mine!"
        await user.press("ctrl+g")
        assert form.text == "Install with pnpm."
        assert "we use pnpm here" in server.received[-1].content
        await user.press("ctrl+z")
        assert form.text == "Mine!"
        await user.press("ctrl+g", "escape")
        assert (accepted, kept) == ([], [("Mine!", "pitfalls/new")])

        await edit()
        await user.press("ctrl+g", "tab")
        await user.retype("test")
        assert "webhooks" not in user.sees
        await user.press("tab", "down", "enter")
        assert accepted == [("Install with pnpm.", "conventions/latest-tags")]

        texts = ["Use pnpm.", "Never npm."]
        merge = merge_form(user.app.curator, "Merge", texts, accepted.append)
        await user.app.push_screen(merge)
        await user.wait()
        await user.press("enter")
        assert accepted[1:] == ["Install with pnpm."]
