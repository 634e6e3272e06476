"""Answers that the user gave once and should not be asked for again."""

from collections.abc import Iterator
from contextlib import contextmanager

from msgspec import Struct

from memcurator import state
from memcurator.files import locked
from memcurator.home import Home


class Answers(Struct, omit_defaults=True):
    uploads: dict[str, bool] = {}  # by project id: whether the app may send sessions to Gemini
    assigned: dict[str, str] = {}  # a session's key, and the place of its project
    offered_setup: bool = False


def load_answers(home: Home) -> Answers:
    return state.load(home.data / "answers.json", Answers) or Answers()


@contextmanager
def answering(home: Home) -> Iterator[Answers]:
    with locked(home.data / "answers.json"):
        answers = load_answers(home)
        yield answers
        state.save(home.data / "answers.json", answers)
