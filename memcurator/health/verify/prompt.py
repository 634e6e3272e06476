"""What a model is asked about some rules, and its reply as plain data."""

import json
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, get_args

from msgspec import Struct

from memcurator.health.verify.evidence import Evidence
from memcurator.llm.json_request import TEXT, data_request, list_of, record, understood
from memcurator.llm.protocol import Request
from memcurator.text import shorten

Outcome = Literal["holds", "outdated", "unknown"]

REQUEST_BYTES_A_RULE = 7_700  # with the instructions and the schema
EVIDENCE_BYTES = 5_800
WISHES = 3

_TASK = """\
Coding agents follow these rules, which were written for a project some time ago. Judge whether \
each is still true of the project today. With each come "names" (what we checked of the paths and \
names in it) and "code" (what a search found; some is beside the point).

Take the rule apart into its claims: paths, names, commands, flags, values, lists, what does what, \
and the problem that it warns of. Test each against the code, which outranks documents. That its \
names still exist does not make a rule true.
- outdated: some claim would now mislead an agent. The thing was removed, renamed or moved, has \
another value or behaviour, or the problem was fixed. Prove it: copy one line of today's "code" \
(no REMOVED one) as quote, with its file as path; or give as absent a name from the rule that \
the project should have and has not. wording is the rule corrected, changing only what the \
evidence shows to be wrong, in the rule's language; empty if the rule should go.
- holds: the evidence shows its claims to be true, or that the fix which it prescribes is in place.
- unknown: anything else, such as habits, and how outside tools or services behave.
A preference, order or ban is not outdated because some code ignores it, nor a list because it \
is incomplete, unless it claims to be whole. An example, a file yet to be made, or a name that the \
rule forbids need not exist. If the project has plainly gone another way but the code may be what \
is wrong, say outdated with code_may_be_wrong. A false alarm costs more than a miss.
"""
_MAY_ASK = f"""\
If a claim could be settled by code that you were not shown, say unknown and list up to {WISHES} \
needs, each a path, words to search for, or both ("src/db.py timeout"). You will be asked again.
"""
_LAST_ROUND = "You asked to see more, and it comes first. Decide now, and leave needs empty.\n"
_ANSWER = """\
reason is one short sentence. Answer for every rule: {"verdicts": [{"id": "1", "reason": "", \
"verdict": "unknown", "path": "", "quote": "", "absent": "", "wording": "", \
"code_may_be_wrong": false, "needs": []}]}\
"""
_SCHEMA = record(
    verdicts=list_of(
        record(
            id=TEXT,
            reason=TEXT,
            verdict=TEXT | {"enum": list(get_args(Outcome))},
            path=TEXT,
            quote=TEXT,
            absent=TEXT,
            wording=TEXT,
            code_may_be_wrong={"type": "boolean"},
            needs=list_of(TEXT),
        )
    )
)


class Case(NamedTuple):
    text: str  # what a corrected wording takes the place of
    notes: dict[str, str]  # what else the model should know of the rule
    evidence: Evidence


class Claim(Struct, frozen=True, omit_defaults=True):
    """What the model says of one rule. None of it has been checked."""

    verdict: Outcome
    reason: str = ""
    path: str = ""
    quote: str = ""
    absent: str = ""
    wording: str = ""
    code_may_be_wrong: bool = False
    needs: tuple[str, ...] = ()


def request_for(cases: Sequence[Case], layout: str, room: int, *, is_last: bool = False) -> Request:
    task = _TASK + (_LAST_ROUND if is_last else _MAY_ASK) + _ANSWER
    layout = shorten(layout, min(200 * len(cases), room // 10))
    around = len(data_request(task, "", _SCHEMA).instructions) + _size(_SCHEMA)
    room = min(room, REQUEST_BYTES_A_RULE * len(cases) - around) - _size(layout)
    each = min(room // len(cases), EVIDENCE_BYTES)
    rows = [_row(str(number), case, each) for number, case in enumerate(cases, 1)]
    return data_request(task, {"project": layout, "rules": rows}, _SCHEMA)


def claims(fields: dict[str, Any], cases: int) -> dict[int, Claim] | None:
    """By the position of each rule that was answered; None if none was."""
    positions = {str(at + 1): at for at in range(cases)}
    rows, found = fields.get("verdicts"), {}
    for row in rows if isinstance(rows, list) else ():
        if (claim := understood(row, Claim)) and str(row.get("id")) in positions:
            found[positions[str(row["id"])]] = claim
    return found or None


def _row(number: str, case: Case, room: int) -> dict[str, object]:
    """As much of the evidence as fits, the most telling first."""
    names: list[str] = []
    code: list[dict[str, str]] = []
    row = {"id": number, "rule": case.text, **case.notes, "names": names, "code": code}
    room -= _size(row | {"other files": case.evidence.other_files})
    for fact in case.evidence.facts:
        if _size(fact) <= room:
            names.append(fact)
            room -= _size(fact)
    for excerpt in case.evidence.excerpts:
        if _size(shown := {excerpt.label: excerpt.text}) <= room:
            code.append(shown)
            room -= _size(shown)
    return row | {"other files": case.evidence.other_files}


def _size(value: object) -> int:
    return len(json.dumps(value, ensure_ascii=False, indent=0).encode(errors="replace")) + 4
