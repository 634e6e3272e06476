"""Answers that the user gave once and should not be asked for again."""

from collections.abc import Iterator
from contextlib import contextmanager

from msgspec import Struct

from memcurator import state
from memcurator.config import Provider
from memcurator.files import locked
from memcurator.home import Home


class ModelChoice(Struct, frozen=True, omit_defaults=True):
    provider: Provider  # "none" is a refusal
    background: bool = False  # it may also draft each session as that ends
    server: str = ""  # a fingerprint of the address that was agreed to, for "openai"


class Answers(Struct, omit_defaults=True):
    models: dict[str, ModelChoice] = {}  # by project id
    model_for_all: ModelChoice | None = None  # for the projects without a choice of their own
    code: dict[str, str] = {}  # by project id, a fingerprint of where its source code may be sent
    assigned: dict[str, str] = {}  # a session's key, and the place of its project
    offered_setup: bool = False

    @property
    def any_in_background(self) -> bool:
        return any(each and each.background for each in (*self.models.values(), self.model_for_all))


def load_answers(home: Home) -> Answers:
    return state.load(home.data / "answers.json", Answers) or Answers()


@contextmanager
def answering(home: Home) -> Iterator[Answers]:
    with locked(home.data / "answers.json"):
        answers = load_answers(home)
        yield answers
        state.save(home.data / "answers.json", answers)
