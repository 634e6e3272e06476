"""A model's help with words: one entry reworded from its evidence, or several said as one."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Self

from memcurator.errors import MemcuratorError
from memcurator.extraction.assisted.digest import Cleared
from memcurator.llm.json_request import TEXT, data_request, record
from memcurator.llm.protocol import ModelError
from memcurator.llm.task import OneQuestion, Question, Task, Unit
from memcurator.model.memory import FORGOTTEN
from memcurator.model.progress import Progress
from memcurator.text import one_line, shorten

MAX_PASSAGES = 12
PASSAGE_LENGTH = 1500

_REWORD = """\
Reword "draft" as one entry for the memory that a coding agent reads before it works on a project. \
"evidence" holds what was said at the time. Write one or two sentences that stand alone as a rule \
or a fact, with the reason if the evidence gives one. Name the thing that "this" or "it" meant. \
Where the draft departs from the evidence, the developer changed it: follow the draft. If the \
draft is empty, word the lesson that the evidence holds."""
_MERGE = """\
"entries" say nearly the same thing in the memory that a coding agent reads before it works on a \
project. Say it once, in one sentence. Keep every condition, name, number and reason that any of \
them gives. Where they disagree, the later one stands. If there is a "draft", it is the \
developer's start on that sentence: keep what it changes."""
_ALWAYS = """\
Add nothing that the data does not support. Keep commands, paths and names exactly, and keep the \
language of the data. No "the user said" and no Markdown. Answer with: {"text": "the entry"}"""


class Rewording(Task[str]):
    doing, noun = "Rewording", "text"
    sends = "The text that you are editing, and its quotes."

    def __init__(self, task: str, data: object, cleared: Cleared) -> None:
        self.request = data_request(f"{task} {_ALWAYS}", data, record(text=TEXT))
        self._cleared = cleared

    @classmethod
    def from_evidence(cls, draft: str, evidence: Iterable[str], cleared: Cleared) -> Self:
        passages = [shorten(one_line(cleared(each)), PASSAGE_LENGTH) for each in evidence if each]
        if not (draft.strip() or passages):
            raise MemcuratorError("There is nothing to reword yet.")
        data = {"draft": one_line(cleared(draft)), "evidence": passages[:MAX_PASSAGES]}
        return cls(_REWORD, data, cleared)

    @classmethod
    def as_one(cls, draft: str, texts: Sequence[str], cleared: Cleared) -> Self:
        """`texts` come oldest first. `draft` is what the user has made of them, if anything."""
        data = {"entries": [one_line(cleared(text)) for text in texts]}
        return cls(_MERGE, {**data, "draft": one_line(cleared(draft))} if draft else data, cleared)

    def units(self, room: int, progress: Progress) -> Iterator[Unit[str]]:
        # Not cached: a user who asks again wants another wording.
        question = Question(self.request, self._read, is_final=lambda _: False)
        yield OneQuestion("this text", 1, question, str)

    def _read(self, fields: dict[str, Any]) -> str:
        said = fields.get("text")
        text = one_line(self._cleared(said)) if isinstance(said, str) else ""
        if text in ("", FORGOTTEN):
            raise ModelError("the model gave no wording that can be used; try again")
        return text
