"""neo's memory records: one for each turn, of any number of sessions, in any order."""

from collections import defaultdict
from collections.abc import Iterator

from memcurator.loose_json import Json, moment
from memcurator.transcripts.builder import Builder
from memcurator.transcripts.records import records
from memcurator.transcripts.source import Source


def read(source: Source) -> Iterator[Builder]:
    sessions: defaultdict[str, list[tuple[str, Json]]] = defaultdict(list)
    for record in records(source):
        for memory in record["memories"] or [record]:
            turn = memory["metadata"] if "prompt" in memory["metadata"] else memory
            if "prompt" in turn or "response" in turn:
                session_id = (turn["sessionId"] or record["sessionId"]).text
                sessions[session_id].append((memory["id"].text, turn))
    for session_id, turns in sessions.items():
        session = Builder(source.with_calls)
        session.about(id=session_id)
        for turn_id, turn in sorted(turns, key=lambda pair: _seconds(pair[1])):
            session.at(turn_id, turn["timestamp"].value)
            session.prompt(turn["prompt"].prose)
            session.add("thought", turn["thought"].prose)
            for tool in turn["toolsUsed"].parsed:
                session.call("", (tool["name"] or tool).text, None)
            session.add("agent", turn["response"].prose)
        yield session


def _seconds(turn: Json) -> float:
    when = moment(turn["timestamp"].value)
    return when.timestamp() if when else 0
