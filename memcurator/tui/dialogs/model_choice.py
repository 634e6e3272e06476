"""The question that comes before anything is sent: which model drafts, if any."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, Literal

from textual.content import Content
from textual.widget import Widget

from memcurator.config import Provider, change_setting
from memcurator.curator import Curator
from memcurator.errors import MemcuratorError
from memcurator.inbox.drafting import Drafting
from memcurator.llm.clients import CLIENTS
from memcurator.llm.job import Job
from memcurator.llm.protocol import Client, ModelError
from memcurator.llm.servers import models_at
from memcurator.llm.task import Task
from memcurator.llm.web import is_address
from memcurator.model.progress import Progress
from memcurator.model.transcript import Session
from memcurator.text import count
from memcurator.tui import keys
from memcurator.tui.dialogs.base import Dialog, wait_for
from memcurator.tui.dialogs.form import Field, Form
from memcurator.tui.dialogs.simple import Picker, show_request
from memcurator.tui.keyed import Outcome
from memcurator.tui.text import KEY, MUTED, WARNING, Block, Part, fit, labelled, line, remark
from memcurator.tui.widgets.lines import Pane, Rows

Option = Provider | Literal["new server"]
MakeTask = Callable[[], Task[Any]]
Then = Callable[[Provider, Job[Any] | None], Outcome]  # with the job, if its cost was on screen

OLLAMA = "http://localhost:11434/v1"
TERMS_HEIGHT = 15  # of the longest terms, so that the box stays put as the cursor moves
FRAME_HEIGHT = 4  # the box's border, the status line and the footer


class ModelChoice(Dialog):
    """It states what `task` would send and cost, and `when`."""

    KEYS = keys.MODEL_CHOICE + keys.MOVING

    def __init__(self, curator: Curator, task: MakeTask, then: Then, *, when: str = "Now") -> None:
        if (setting := curator.settings.llm) != "ask":  # scripts obey it too, so we leave it be
            raise MemcuratorError(
                f'The model is fixed as "{setting}" by --llm, MEMCURATOR_LLM or `llm` in '
                f"{curator.home.settings_file}. Remove that to choose here."
            )
        super().__init__()
        self.shell.asked = True
        self._owner, self._consent = curator, curator.consent()
        self._then, self._make, self._when = then, task, when
        self._sample = task()
        self._jobs: dict[Option, Job[Any] | None] = {}  # None while it is being worked out
        choice = self._consent.choice
        self._current = choice.provider if choice else None
        self._all_projects = self._consent.covers_all_projects
        self._background = bool(choice and choice.background)
        self.rows: Rows[Option] = Rows(self._row)
        self.moved = self.rows
        self.terms = Pane()
        self._list_options(start=self._current)

    @property
    def option(self) -> Option:
        return self.rows.rows[self.rows.cursor]

    def body(self) -> Iterator[Widget]:
        self.rows.styles.border = self.terms.styles.border = ("none", "black")
        box = Widget(self.rows, self.terms, classes="box")
        drafts = isinstance(self._sample, Drafting)
        box.border_title = line("Have a model draft your lessons?" if drafts else "Use a model?")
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
            await self.close(lambda: self._then(option, self._jobs.get(option)))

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

        request = partial(self._request, option)
        await wait_for(self, "Preparing the request", request, partial(show_request, self))

    def _request(self, provider: Provider, progress: Progress) -> str:
        return (self._jobs.get(provider) or self._plan(provider, progress)).preview()

    def _plan(self, provider: Provider, progress: Progress) -> Job[Any]:
        return self._owner.job(self._make(), provider, progress)

    def _list_options(self, start: Option | None) -> None:
        options: list[Option] = [*self._consent.offered(), "new server", "none"]
        self.rows.rows = options
        self.rows.cursor = options.index(start) if start in options else 0
        self.rows.styles.height = len(options)

    def _row(self, option: Option, width: int) -> Content:
        verb = "Draft with" if isinstance(self._sample, Drafting) else "Use"
        if option == "none":
            label = "No model"
        elif option == "new server":
            label = f"{verb} {'another' if 'openai' in self.rows.rows else 'a local'} server..."
        else:
            client = self._client(option)
            label = f"{verb} {client.label}"
            if option == "openai":
                label += f" ({client.name})"
        return fit(line(label, ("  in use" if option == self._current else "", MUTED)), width)

    def _client(self, provider: Provider) -> Client:
        return CLIENTS[provider](self._owner.settings)

    def _terms(self, provider: Provider) -> list[Block]:
        client = self._client(provider)
        if provider not in self._jobs:
            self._jobs[provider] = None
            keep = partial(self._jobs.__setitem__, provider)
            self.in_background(f"Counting for {provider}", partial(self._plan, provider), keep)
        if job := self._jobs[provider]:
            return job_terms(job, self._when)
        return [labelled(self._when, ("Counting...", MUTED)), *terms(client, self._sample.sends)]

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
        field = Field("Address", self._owner.settings.openai_base_url or OLLAMA)
        form = Form("An OpenAI-compatible server", [field], self._list_models, undoable=False)
        await self.app.push_screen(form)

    def _list_models(self, typed: str) -> Outcome:
        if not is_address(address := typed.strip()):
            raise MemcuratorError(f"The address must be like {OLLAMA}, with no password in it.")

        def ask(_: Progress) -> tuple[list[str], str]:
            try:
                return models_at(address), ""
            except ModelError as error:  # a server need not list its models
                return [], str(error)

        async def choose(found: tuple[list[str], str]) -> None:
            (models, failure), use = found, partial(self._use_server, address)
            if models:
                await self.app.push_screen(Picker("Which model?", {it: it for it in models}, use))
            else:
                above = [remark(f"It listed no models. {failure}", WARNING)]
                field = Field("Model, as the server names it", self._owner.settings.openai_model)
                await self.app.push_screen(Form(address, [field], use, above=above, undoable=False))

        return wait_for(self, "Asking for its models", ask, choose)

    def _use_server(self, address: str, model: str) -> str:
        if not model.strip():
            raise MemcuratorError("Name the model, as your server does.")
        owner = self._owner
        change_setting(owner.home, owner.settings, "openai_model", model.strip())
        change_setting(owner.home, owner.settings, "openai_base_url", address)
        self._jobs.pop("openai", None)
        self._list_options(start="openai")
        return f"It has been sent none of your text. {self.key_for('open')} chooses it."


def job_terms(job: Job[Any], when: str = "Now") -> list[Block]:
    later = f" {job.task.left:,} older ones can follow." if job.task.left else ""
    cost = f"{job.cost}.{later}" if job.units else f"Nothing: no {job.task.noun} waits for a model."
    about = terms(job.client, job.task.sends, job.task.sessions, job.notice)
    return [labelled(when, (cost, "bold")), *about]


def terms(
    client: Client, sends: str, sessions: Sequence[Session] = (), notice: str = ""
) -> list[Block]:
    return [
        labelled("Sends", sends),
        labelled("To", line(client.destination, _unseen(client, sessions))),
        labelled("", (notice or client.notice, WARNING)),
    ]


def _unseen(client: Client, sessions: Sequence[Session]) -> str:
    if unseen := sum(session.format not in client.seen_formats for session in sessions):
        return f". New to it: {unseen} of the {count(len(sessions), 'session')}."
    return ". It has already seen these sessions." if sessions else ""


_WITHOUT_A_MODEL = [
    Block(
        "Nothing leaves this machine. You are offered the rules that you stated outright, and "
        "passages worth a look to word yourself. Most lessons are missed."
    )
]
_ABOUT_A_SERVER = [
    Block("Ollama, llama.cpp, LM Studio, or any server that speaks OpenAI's API."),
    remark("You give its address, pick one of its models, and then see what would be sent."),
]
