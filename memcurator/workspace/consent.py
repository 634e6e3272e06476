"""Whether the app may send a session to a model. A key alone is not consent."""

from typing import Literal

from memcurator.config import Provider
from memcurator.workspace.answers import answering, load_answers
from memcurator.workspace.core import Workspace

Consent = Literal["given", "refused", "unasked"]


def consent(workspace: Workspace) -> tuple[Provider, Consent]:
    from memcurator.workspace.assist import available_provider

    provider = available_provider(workspace.settings)
    if workspace.settings.llm != "ask":
        return provider, "given"
    answer = load_answers(workspace.home).uploads.get(workspace.project.id)
    return provider, "unasked" if answer is None else "given" if answer else "refused"


def remember_consent(workspace: Workspace, *, given: bool) -> None:
    with answering(workspace.home) as answers:
        answers.uploads[workspace.project.id] = given
