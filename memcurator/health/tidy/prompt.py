"""What a model is asked about some entries, and its reply as plain data."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, Literal, get_args

from msgspec import Struct

from memcurator.llm.json_request import TEXT, data_request, list_of, record, understood
from memcurator.llm.protocol import Request
from memcurator.model.memory import Memory
from memcurator.model.rule import Rule

Kind = Literal["merge", "conflict", "drop", "shorten", "topic"]

_TOPICS_SHOWN = 200
_TASK = """\
You tidy the memory that a coding agent reads before it works on a project. The developer reviews \
each of your proposals, and a wrong one costs them more than a missed one. An empty list is a good \
answer. Hold every entry against every other, whatever its topic, language or wording.

Kinds of proposal, the most valuable first:
- merge: the entries make the same point, in any words, so that whoever follows one follows the \
others. One may add a reason or a detail. A shared subject is not enough, and nor are parallel \
rules about different things. text says it once, and keeps every condition, name, number and \
reason that any of them gives.
- conflict: two entries cannot both hold, or one says that what the other describes has gone or \
been replaced. An exception, or a rule for other files, is no conflict. The first id is the one \
that seems outdated.
- drop: one entry is task progress, a status, a log, a fragment that means nothing alone, or a \
listing that a glance at the code gives. Never a "protected" one, and never a rule that the \
developer wants followed, however plain.
- shorten: text says all that one entry says in under two thirds of its length.
- topic: entries belong under a wider subject. topic is one lower-case English word for a wide \
area, such as workflow or testing, and should be one that "topics" has if any fits. Name whole \
topics to fold into it in topics, and single entries in ids. Propose it only where it leaves \
fewer topics or mends a misfiled entry.

"lines" are what the project's rule files say today. Hold every entry against them too: a conflict \
or a merge may name one entry and one line. Propose nothing about lines alone.

Give every merge and conflict that you are sure of, and at most 15 of each other kind. reason is \
one short sentence for the developer. Keep commands, paths, names and the language of the entries, \
and add nothing. Leave a field that a kind does not use empty. Answer with: \
{"proposals": [{"kind": "merge", "ids": [], "topics": [], "text": "", "topic": "", "reason": ""}]}\
"""
_SCHEMA = record(
    proposals=list_of(
        record(
            kind=TEXT | {"enum": list(get_args(Kind))},
            ids=list_of(TEXT),
            topics=list_of(TEXT),
            text=TEXT,
            topic=TEXT,
            reason=TEXT,
        )
    )
)


class Suggestion(Struct, frozen=True):
    """What the model claims. None of it has been checked."""

    kind: Kind
    ids: tuple[str, ...] = ()
    topics: tuple[str, ...] = ()
    text: str = ""
    topic: str = ""
    reason: str = ""


def request_for(shown: Sequence[Rule], known: Sequence[Rule], memory: Memory, room: int) -> Request:
    """`known` are all the entries that may be sent, of which only the topics are."""
    topics = Counter(rule.entry.topic for rule in known if rule.entry)
    entries, lines = [], []
    for rule in shown:
        text = memory.safe_text(rule.text)
        if entry := rule.entry:
            row = {"id": entry.id, "topic": entry.topic, "added": entry.added}
            entries.append(row | ({"protected": True} if entry.protected else {}) | {"text": text})
        else:
            lines.append({"id": rule.place, "text": text})
    most_used = dict(sorted(topics.most_common(min(room // 100, _TOPICS_SHOWN))))
    return data_request(_TASK, {"topics": most_used, "entries": entries, "lines": lines}, _SCHEMA)


def read(fields: dict[str, Any]) -> list[Suggestion | None] | None:
    """None for a reply that holds no answer, and for each proposal that cannot be understood."""
    listed = fields.get("proposals")
    return [understood(row, Suggestion) for row in listed] if isinstance(listed, list) else None
