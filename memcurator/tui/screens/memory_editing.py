"""The dialogs that the Memory screen opens."""

from typing import TYPE_CHECKING

from memcurator.curation import tidying
from memcurator.errors import MemcuratorError
from memcurator.model.changes import Rename
from memcurator.model.topics import Category
from memcurator.text import count
from memcurator.tui import system
from memcurator.tui.dialogs.form import Field, Form, entry_form
from memcurator.tui.dialogs.simple import category_picker
from memcurator.tui.screens import memory_view as view
from memcurator.tui.text import labelled
from memcurator.workspace.sitting import filing

if TYPE_CHECKING:
    from memcurator.tui.screens.memory import MemoryScreen

MERGED_SHOWN = 5


async def edit(screen: "MemoryScreen") -> None:
    entry = screen.selection()[0]

    def stage(text: str, topic: str) -> str:
        return screen.stage(tidying.edit(entry, text, topic))

    await screen.app.push_screen(
        entry_form("Edit", entry.text, entry.topic, screen.shelf.memory, stage)
    )


def edit_outside(screen: "MemoryScreen") -> str:
    entry = screen.selection()[0]
    return screen.stage(
        tidying.edit(entry, system.edit_outside(screen.app, entry.text), entry.topic)
    )


async def add(screen: "MemoryScreen") -> None:
    def stage(text: str, topic: str) -> str:
        return screen.stage(tidying.add(text, *filing(text, topic)))

    await screen.app.push_screen(entry_form("Add an entry", "", "", screen.shelf.memory, stage))


async def merge(screen: "MemoryScreen") -> None:
    group = tidying.merge_group(screen.selection(), screen.finding(), screen.shelf.memory)
    form = Form(
        f"Merge {count(len(group), 'entry')}; every source is kept",
        [Field("The entry will say", tidying.merge_offer(group), lines=4)],
        lambda text: screen.settle(tidying.merge(group, text)),
        above=[labelled(str(at), each.text, 2) for at, each in enumerate(group[:MERGED_SHOWN], 1)],
    )
    await screen.app.push_screen(form)


async def recategorise(screen: "MemoryScreen") -> None:
    entries = screen.selection()

    def stage(category: Category) -> str:
        return screen.stage(tidying.recategorise(entries, category))

    await screen.app.push_screen(category_picker(entries[0].category, stage))


async def move(screen: "MemoryScreen") -> None:
    entries = screen.selection()
    field = Field("Topic", entries[0].topic, suggestions=list(screen.shelf.memory.topics))
    title = f"Move {count(len(entries), 'entry')}"
    form = Form(title, [field], lambda topic: screen.stage(tidying.move(entries, topic)))
    await screen.app.push_screen(form)


async def rename(screen: "MemoryScreen", topic: str) -> None:
    topic, topics = topic or screen.selection()[0].topic, list(screen.shelf.memory.topics)
    if topic not in topics:
        raise MemcuratorError(f"{topic} is a folder of topics; rename them one by one.")
    field = Field("A new name, or a topic to merge into", topic, suggestions=topics)

    def stage(name: str) -> str:
        return screen.stage((f"Renamed {topic}; references follow", [Rename(topic, name)]))

    await screen.app.push_screen(Form(f"Rename {topic}", [field], stage))


async def show_history(screen: "MemoryScreen") -> None:
    if (entry := screen.rows.current) is None:
        raise MemcuratorError("There is no entry here.")
    past = view.past(entry, screen.curator.workspace.store.history(), marks=screen.app.no_color)
    await screen.show_text(f"{entry.topic} {entry.id}", [*view.details(screen, entry, []), *past])
