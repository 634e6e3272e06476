"""The one rule on whether a model may be sent anything. A key or an installed agent is no consent.

The `llm` setting, or the flag, answers for sessions and rules. While it is "ask", the choice made
in the app answers for the app, for commands whose whole job is to ask (`chosen`), and for
background drafting if that was switched on with it (`in_background`). It never answers for
`extract` and `summarize` (`unattended`), which scripts call expecting no model.

None of that covers source code. That takes `--llm` on the very command, or in the app a yes to a
question of its own (`allows_code`), which holds for one project and one destination.
"""

from typing import Literal

from memcurator.answers import ModelChoice, answering, load_answers
from memcurator.config import Provider, Settings, change_setting
from memcurator.home import Home
from memcurator.text import fingerprint

Answer = Literal["given", "refused", "unasked"]

HOW_TO_GET_A_MODEL = "install Claude Code, Codex or Gemini CLI, or set GEMINI_API_KEY"


class Consent:
    def __init__(self, home: Home, project_id: str, settings: Settings) -> None:
        self._home, self._project_id, self._settings = home, project_id, settings

    @property
    def unattended(self) -> Provider:
        """The model for a command that also works without one: `extract` and `summarize`."""
        return "none" if self._settings.llm == "ask" else self._settings.llm

    @property
    def chosen(self) -> Provider:
        """The model for a command whose whole job is to ask one, such as `draft`."""
        choice = self.choice
        return choice.provider if choice else self.unattended

    @property
    def in_background(self) -> Provider:
        """The model for a session that has just ended."""
        choice = self.choice
        return choice.provider if choice and choice.background else self.unattended

    @property
    def choice(self) -> ModelChoice | None:
        """What was chosen in the app, if that holds here."""
        if self._settings.llm != "ask":
            return None
        answers = load_answers(self._home)
        choice = answers.models.get(self._project_id, answers.model_for_all)
        if choice and choice.provider == "openai" and choice.server != self._server:
            return None  # the yes was to another server
        return choice

    @property
    def covers_all_projects(self) -> bool:
        return self.choice is not None and self._project_id not in load_answers(self._home).models

    def offered(self) -> list[Provider]:
        """The models that are here, the best first. No port is probed and no program is run."""
        from memcurator.llm.clients import available

        return available(self._settings)

    def in_app(self) -> tuple[Provider, Answer]:
        """The model that the app could use, and whether the user has agreed to that."""
        if self._settings.llm != "ask":
            return self._settings.llm, "given"
        choice, offered = self.choice, self.offered()
        if choice and choice.provider != "none":
            # A model that has gone is never replaced by another unasked.
            return choice.provider if choice.provider in offered else "none", "given"
        return offered[0] if offered else "none", "refused" if choice else "unasked"

    def may_start(self, *, may_ask: bool) -> bool:
        """Whether the app may go to a model of its own accord, if need be by asking first."""
        provider, answer = self.in_app()
        return provider != "none" and (answer == "given" or (answer == "unasked" and may_ask))

    def choose(
        self, provider: Provider, *, all_projects: bool = False, background: bool = False
    ) -> None:
        """A choice for all projects leaves out those others that have refused."""
        background = background and provider != "none"
        choice = ModelChoice(provider, background, self._server if provider == "openai" else "")
        with answering(self._home) as answers:
            was_in_background = answers.any_in_background
            if all_projects:
                answers.model_for_all = choice
                answers.models = {
                    project_id: earlier
                    for project_id, earlier in answers.models.items()
                    if earlier.provider == "none" and project_id != self._project_id
                }
            else:
                answers.models[self._project_id] = choice
            if provider == "none":
                answers.code = {} if all_projects else answers.code | {self._project_id: ""}
            # The session-end hook reads the setting alone.
            if background or (was_in_background and not answers.any_in_background):
                change_setting(self._home, self._settings, "background_drafts", background)

    def allows_code(self, destination: str) -> bool:
        """For the app alone. `destination` is the client's."""
        return load_answers(self._home).code.get(self._project_id) == fingerprint(destination)

    def allow_code(self, destination: str) -> None:
        with answering(self._home) as answers:
            answers.code[self._project_id] = fingerprint(destination)

    @property
    def _server(self) -> str:
        return fingerprint(self._settings.openai_base_url)
