"""Build small conversations for the tests."""

from memcurator.extraction.rules import propose
from memcurator.model.transcript import Session, Transcript, Turn

SESSION = Session("text", "chat-1", cwd="/srv/shop")


def human(text, kind=""):
    return {"role": "human", "text": text, "kind": kind}


def agent(text, kind=""):
    return {"role": "agent", "text": text, "kind": kind}


def injected(text, kind=""):
    return {"role": "injected", "text": text, "kind": kind}


def tool(*paths):
    return {"role": "tool", "text": "Read: a file", "tool": "Read", "paths": paths}


OKAY = agent("Okay.")


def chat(*turns):
    numbered = (Turn(index, anchor=f"a{index}", **turn) for index, turn in enumerate(turns))
    return Transcript(SESSION, tuple(numbered))


def shortlist(*turns):
    return [candidate for candidate in propose(chat(*turns)) if not candidate.weak]


def ready(*turns):
    return [candidate for candidate in shortlist(*turns) if candidate.ready]


def said_by_human(text):
    """The ready rows of a four-turn chat in which the human says this."""
    opening = human("Add a field to the checkout form."), agent("I added the field.")
    return ready(*opening, human(text), OKAY)
