"""A model's help with words: one entry reworded from its evidence, or several said as one."""

from collections.abc import Iterable, Sequence

from memcurator.errors import MemcuratorError
from memcurator.llm.json_request import TEXT, data_request, record
from memcurator.llm.protocol import Client, ModelError, Request
from memcurator.llm.replies import answer_in
from memcurator.llm.retry import ask
from memcurator.model.memory import FORGOTTEN, Memory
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


def reword_request(draft: str, evidence: Iterable[str], memory: Memory) -> Request:
    passages = [shorten(_safe(each, memory), PASSAGE_LENGTH) for each in evidence if each]
    if not (draft.strip() or passages):
        raise MemcuratorError("There is nothing to reword yet.")
    data = {"draft": _safe(draft, memory), "evidence": passages[:MAX_PASSAGES]}
    return _request(_REWORD, data)


def merge_request(texts: Sequence[str], draft: str, memory: Memory) -> Request:
    """`texts` come oldest first. `draft` is what the user has made of them so far, if anything."""
    entries = {"entries": [_safe(text, memory) for text in texts]}
    return _request(_MERGE, {**entries, "draft": _safe(draft, memory)} if draft else entries)


async def wording_by(client: Client, request: Request, memory: Memory, seconds: float) -> str:
    """The model's words, as they can be shown and kept."""
    reply = await ask(client, request, memory, seconds, lambda _: None)
    said = answer_in(reply.text, request.schema, client.name).get("text")
    text = _safe(said, memory) if isinstance(said, str) else ""
    if text in ("", FORGOTTEN):
        raise ModelError(f"{client.name} gave no wording that can be used; try again")
    return text


def _safe(text: str, memory: Memory) -> str:
    return one_line(memory.safe_text(text))


def _request(task: str, data: object) -> Request:
    return data_request(f"{task} {_ALWAYS}", data, record(text=TEXT))
