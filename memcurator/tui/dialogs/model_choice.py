"""The question that comes before anything is sent: which model drafts, if any."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Literal, NamedTuple

from textual.content import Content
from textual.widget import Widget

from memcurator.config import Provider, change_setting
from memcurator.curator import Curator
from memcurator.errors import MemcuratorError
from memcurator.llm.clients import CLIENTS
from memcurator.llm.consent import HOW_TO_GET_A_MODEL
from memcurator.llm.protocol import Client
from memcurator.llm.web import is_address
from memcurator.model.progress import Progress
from memcurator.model.transcript import Session
from memcurator.text import count
from memcurator.tui import keys
from memcurator.tui.dialogs.base import Dialog, wait_for
from memcurator.tui.dialogs.simple import Pager
from memcurator.tui.keyed import Keyed, Outcome
from memcurator.tui.text import KEY, MUTED, WARNING, Block, Part, fit, labelled, line, remark
from memcurator.tui.widgets.lines import Pane, Rows

Option = Provider | Literal["new server"]
Then = Callable[[Provider], Outcome]

OLLAMA = "http://localhost:11434/v1"
TERMS_HEIGHT = 15  # of the longest terms, so that the box stays put as the cursor moves
FRAME_HEIGHT = 4  # the box's border, the status line and the footer


class Sending(NamedTuple):
    """What drafting the newest sessions would send."""

    sessions: Sequence[Session]
    left: int  # how many older ones would go on waiting
    requests: int
    tokens: int
    preview: Callable[[], str]


Measure = Callable[[Provider, Progress], Sending]


async def with_model(
    screen: Keyed, curator: Curator, then: Then, sent: Callable[[Provider], str] | None = None
) -> str | None:
    """Run `then` with the model that the user has agreed to, asking first if there is none.

    `sent` gives the exact request, for the question to show. It is called in a thread.
    """
    consent = curator.consent()
    provider, answer = consent.in_app()
    if provider != "none" and answer == "given":
        await screen.attempt(lambda: then(provider))
        return None
    require_choice(curator)
    if not consent.offered():
        raise MemcuratorError(
            f"No model was found: {HOW_TO_GET_A_MODEL}. "
            f"For a local server, press {screen.key_for('model')} in the Inbox."
        )
    await screen.app.push_screen(ModelChoice(curator, then, sent=sent))
    return None


def require_choice(curator: Curator) -> None:
    """The setting, which scripts obey too, is never changed from the app."""
    if (setting := curator.settings.llm) != "ask":
        raise MemcuratorError(
            f'The model is fixed as "{setting}" by --llm, MEMCURATOR_LLM or `llm` in '
            f"{curator.home.settings_file}. Remove that to choose here."
        )


class ModelChoice(Dialog):
    """`measure` says what drafting would send, and `at_once` whether `then` does that."""

    KEYS = keys.MODEL_CHOICE + keys.MOVING

    def __init__(
        self,
        curator: Curator,
        then: Then,
        *,
        measure: Measure | None = None,
        at_once: bool = True,
        sent: Callable[[Provider], str] | None = None,
    ) -> None:
        super().__init__()
        self._owner, self._consent = curator, curator.consent()
        self._then, self._measure, self._sent = then, measure, sent
        self._when = "Now" if at_once else "Later"
        self._measured: dict[Option, Sending | None] = {}  # None while it is being worked out
        choice = self._consent.choice
        self._current = choice.provider if choice else None
        self._all_projects = self._consent.covers_all_projects
        self._background = bool(choice and choice.background)
        self.rows: Rows[Option] = Rows(self._row)
        self.terms = Pane()
        self._list_options(start=self._current)

    @property
    def moved(self) -> Pane:
        return self.rows

    @property
    def option(self) -> Option:
        return self.rows.rows[self.rows.cursor]

    def body(self) -> Iterator[Widget]:
        self.rows.styles.border = self.terms.styles.border = ("none", "black")
        box = Widget(self.rows, self.terms, classes="box")
        box.border_title = line("Have a model draft your lessons?")
        yield box

    def applies(self, action: str) -> bool:
        return action not in ("inspect", "background") or self.option in CLIENTS

    def standing(self) -> Part:
        return ("Nothing is sent until you choose, and nothing is stored until you approve.", MUTED)

    def draw(self) -> None:
        option = self.option
        if option == "none":
            blocks = _WITHOUT_A_MODEL
        elif option == "new server":
            blocks = _ABOUT_A_SERVER
        else:
            blocks = self._terms(option)
        room = min(TERMS_HEIGHT, self.app.size.height - len(self.rows.rows) - FRAME_HEIGHT)
        gap = [Block()] if room == TERMS_HEIGHT else []
        self.terms.styles.height = max(room, 1)
        self.terms.show([*gap, *blocks, *gap, *self._switches()])

    def on_rows_clicked(self) -> None:
        self.redraw()

    async def do_open(self) -> None:
        option = self.option
        if option == "new server":
            await self._ask_for_server()
            return
        self._consent.choose(option, all_projects=self._all_projects, background=self._background)
        if option == "none":
            again = f"{self.key_for('model')} in the Inbox changes that"
            await self.close(lambda: f"No model is used, and nothing is sent. {again}.")
        else:
            await self.close(lambda: self._then(option))

    async def do_back(self) -> None:
        await self.close(lambda: "Nothing was sent, and nothing was changed.")

    def do_scope(self) -> None:
        self._all_projects = not self._all_projects

    def do_background(self) -> None:
        self._background = not self._background

    async def do_inspect(self) -> None:
        option = self.option
        if option == "none" or option == "new server":
            raise MemcuratorError("This choice sends nothing.")

        async def show(request: str) -> None:
            pager = Pager("Exactly what would be sent", [Block(request)])
            await self.app.push_screen(pager.add_class("-full"))

        await wait_for(self, "Preparing the request", partial(self._request, option), show)

    def _request(self, provider: Provider, progress: Progress) -> str:
        if self._measure:
            return (self._measured.get(provider) or self._measure(provider, progress)).preview()
        if self._sent:
            return self._sent(provider)
        raise MemcuratorError("`memcurator draft --dry-run` prints the requests, and sends none.")

    def _list_options(self, start: Option | None) -> None:
        options: list[Option] = [*self._consent.offered(), "new server", "none"]
        self.rows.rows = options
        self.rows.cursor = options.index(start) if start in options else 0
        self.rows.styles.height = len(options)

    def _row(self, option: Option, width: int) -> Content:
        if option == "none":
            label = "No model"
        elif option == "new server":
            label = f"Draft with {'another' if 'openai' in self.rows.rows else 'a local'} server..."
        else:
            client = self._client(option)
            label = f"Draft with {client.label}"
            if option == "openai":
                label += f" ({client.name})"
        return fit(line(label, ("  in use" if option == self._current else "", MUTED)), width)

    def _client(self, provider: Provider) -> Client:
        return CLIENTS[provider](self._owner.settings)

    def _terms(self, provider: Provider) -> list[Block]:
        if self._measure and provider not in self._measured:
            self._measured[provider] = None
            self.in_background(
                f"Counting for {self._client(provider).label}",
                partial(self._measure, provider),
                partial(self._measured.__setitem__, provider),
            )
        client, sending = self._client(provider), self._measured.get(provider)
        blocks = terms(client, sending, self._when)
        if self._measure and sending is None:
            blocks.insert(0, labelled(self._when, ("Counting...", MUTED)))
        return blocks

    def _switches(self) -> list[Block]:
        def switch(action: str, is_on: bool, text: str) -> Block:
            return Block(text, line((self.key_for(action), KEY), " [x] " if is_on else " [ ] "))

        scope = f"For all projects, not only {self._owner.project.name}"
        switches = [switch("scope", self._all_projects, scope)]
        if self.option != "none":
            later = f"Also draft each session as it ends (needs set-up, {self.key_for('set_up')})"
            switches.append(switch("background", self._background, later))
        return switches

    async def _ask_for_server(self) -> None:
        from memcurator.tui.dialogs.form import Field, Form

        settings = self._owner.settings
        fields = [
            Field("Model, as the server names it", settings.openai_model),
            Field("Address", settings.openai_base_url or OLLAMA),
        ]
        form = Form("An OpenAI-compatible server", fields, self._set_server, undoable=False)
        await self.app.push_screen(form)

    def _set_server(self, model: str, address: str) -> str:
        model, address = model.strip(), address.strip()
        if not model:
            raise MemcuratorError("Name the model, as `ollama list` or your server shows it.")
        if not is_address(address):
            raise MemcuratorError(f"The address must be like {OLLAMA}, with no password in it.")
        owner = self._owner
        change_setting(owner.home, owner.settings, "openai_model", model)
        change_setting(owner.home, owner.settings, "openai_base_url", address)
        self._measured.pop("openai", None)
        self._list_options(start="openai")
        return f"The server has not been contacted. {self.key_for('open')} drafts with it."


def terms(client: Client, sending: Sending | None, when: str = "Now") -> list[Block]:
    """What is sent, to whom and at what cost."""
    blocks = [
        labelled(
            "Sends",
            "What was said in each session that you draft or open, pieces of its tool output, "
            "and related entries and rules.",
        ),
        labelled("To", line(client.destination, _unseen(client, sending))),
        labelled("", (client.notice, WARNING)),
    ]
    return [labelled(when, (_cost(sending), "bold")), *blocks] if sending else blocks


def _cost(sending: Sending) -> str:
    if not sending.sessions:
        return "Nothing: no session waits for a model."
    taken = len(sending.sessions)
    sessions = count(taken + sending.left, "session")
    if sending.left:
        sessions = f"The newest {taken} of {sessions}"
    return f"{sessions}: {count(sending.requests, 'request')}, about {sending.tokens:,} tokens."


def _unseen(client: Client, sending: Sending | None) -> str:
    if not (sending and sending.sessions):
        return ""
    total = len(sending.sessions)
    unseen = sum(session.format not in client.seen_formats for session in sending.sessions)
    if not unseen:
        return ". It has already seen these sessions."
    return f". New to it: {unseen} of the {count(total, 'session')}."


_WITHOUT_A_MODEL = [
    Block(
        "Nothing leaves this machine. You are offered the rules that you stated outright, and "
        "passages worth a look to word yourself. Most lessons are missed."
    )
]
_ABOUT_A_SERVER = [
    Block("Ollama, llama.cpp, LM Studio, or any server that speaks OpenAI's API."),
    remark("You type its model and address next, and then see what would be sent."),
]
