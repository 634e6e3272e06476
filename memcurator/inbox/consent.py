"""The one rule on whether a model may be sent anything. A key alone is not consent."""

from typing import Literal

from memcurator.answers import answering, load_answers
from memcurator.config import Provider, Settings
from memcurator.home import Home

Answer = Literal["given", "refused", "unasked"]


class Consent:
    def __init__(self, home: Home, project_id: str, settings: Settings) -> None:
        self._home, self._project_id, self._settings = home, project_id, settings

    @property
    def unattended(self) -> Provider:
        """The model for a command or a background job, neither of which can ask."""
        return "none" if self._settings.llm == "ask" else self._settings.llm

    def in_app(self) -> tuple[Provider, Answer]:
        """The model that the app could use, and whether the user has agreed to that."""
        from memcurator.llm.gemini import key_variable

        if self._settings.llm != "ask":
            return self._settings.llm, "given"
        answer = load_answers(self._home).uploads.get(self._project_id)
        provider: Provider = "gemini" if key_variable() else "none"
        return provider, "unasked" if answer is None else "given" if answer else "refused"

    def remember(self, *, given: bool) -> None:
        with answering(self._home) as answers:
            answers.uploads[self._project_id] = given
