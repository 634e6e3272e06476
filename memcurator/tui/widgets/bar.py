"""One row of text, parts of which stand for keys and can be clicked."""

from textual import events
from textual.content import Content
from textual.message import Message
from textual.style import Style
from textual.widget import Widget

from memcurator.tui.text import Part, line


def button(action: str, *parts: Part) -> Content:
    return line(*parts).stylize(Style.from_meta({"action": action}))


class Bar(Widget):
    ALLOW_SELECT = False

    class Pressed(Message):
        def __init__(self, action: str) -> None:
            super().__init__()
            self.action = action

    def __init__(self, id: str) -> None:
        super().__init__(id=id)
        self.content = Content("")

    def show(self, content: Content) -> None:
        if not content.is_same(self.content):
            self.content = content
            self.styles.height = content.plain.count("\n") + 1
            self.refresh()

    def render(self) -> Content:
        return self.content

    def on_click(self, event: events.Click) -> None:
        if action := event.style.meta.get("action"):
            self.post_message(self.Pressed(action))
