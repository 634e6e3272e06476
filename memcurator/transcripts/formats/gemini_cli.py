"""Gemini CLI: one JSON object, or a JSONL log of changes to replay."""

from collections.abc import Iterator

from memcurator.transcripts.builder import Builder
from memcurator.transcripts.formats import parts
from memcurator.transcripts.locations import sidecar_text
from memcurator.transcripts.records import records
from memcurator.transcripts.source import Source
from memcurator.transcripts.values import Json

SNAPSHOT = "<state_snapshot>"
SNAPSHOT_REPLY = "Got it. Thanks for the additional context!"


def read(source: Source) -> Iterator[Builder]:
    session, log = Builder(), _Log()
    for record in records(source):
        if not log.apply(record):
            session.unknown[next(iter(record.value), "")] += 1
    header = Json(log.header)
    if header["kind"].text == "subagent":
        session.kind = "subagent"
    session.about(
        id=header["sessionId"].text,
        title=header["summary"].text,
        started=header["startTime"].time,
        updated=header["lastUpdated"].time,
    )
    for folder in source.path.parents[1:3] if source.path else ():
        session.about(cwd=sidecar_text(folder / ".project_root"))
    for message in log.messages():
        _add(session, message)
    yield session


def _add(session: Builder, message: Json) -> None:
    session.at(message["id"].text, message["timestamp"].value)
    kind, content = message["type"].text, message["content"]
    if kind == "user":
        parts.add_prompt(session, message["displayContent"] or content)
    elif kind in ("info", "warning", "error") or content.prose == SNAPSHOT_REPLY:
        stopped = content.prose.startswith("Request cancelled")
        session.add("injected", content.prose, "interruption" if stopped else "")
    elif kind == "gemini":
        _add_reply(session, message)
    else:
        session.stranger(kind, content.prose)


def _add_reply(session: Builder, message: Json) -> None:
    for thought in message["thoughts"]:
        said = filter(None, (thought["subject"].text, thought["description"].text))
        session.add("thought", ": ".join(said))
    # A patch can repeat in the content what the message's own fields hold.
    repeated = {"thought": message["thoughts"], "functionCall": message["toolCalls"]}
    content = [
        part.value
        for part in message["content"].one_or_many()
        if not any(part[name] and held for name, held in repeated.items())
    ]
    parts.add_reply(session, Json(content))
    for call in message["toolCalls"]:
        session.call("", call["name"].text, call["args"].value)
        responses = (part["functionResponse"]["response"] for part in call["result"].one_or_many())
        response = next(filter(None, responses), call["resultDisplay"])
        parts.add_result(session, "", response, call["status"].text in ("error", "cancelled"))


class _Log:
    """The messages after every change, except that compression is not let to erase any."""

    def __init__(self) -> None:
        self.header: dict[str, object] = {}
        self._messages: dict[str, Json] = {}
        self._removed: set[str] = set()
        self._just_removed: set[str] = set()
        self._compressing = False

    def messages(self) -> list[Json]:
        return [message for key, message in self._messages.items() if key not in self._removed]

    def apply(self, record: Json) -> bool:
        if "$rewindTo" in record:
            keys, target = list(self._messages), record["$rewindTo"].text
            for key in keys[keys.index(target) if target in keys else 0 :]:
                del self._messages[key]
        elif "$patch" in record:
            self._patch(record["$patch"])
        elif "$set" in record or "sessionId" in record:
            self._set(record["$set"] or record)
        elif "id" in record:
            self._put(record)
        else:
            return False
        return True

    def _set(self, fields: Json) -> None:
        self.header.update((name, value.value) for name, value in fields.items())
        if "messages" not in fields:
            return
        messages = list(fields["messages"])
        if any(_is_snapshot(message) for message in messages):
            # The turns that compression spares come again, perhaps under new ids.
            known = {_gist(message) for message in self.messages()}
            messages = [message for message in messages if _gist(message) not in known]
        else:
            self._messages.clear()
        for message in messages:
            self._put(message)

    def _put(self, message: Json) -> None:
        key = message["id"].text or f"#{len(self._messages)}"
        if key not in self._messages:
            if _is_snapshot(message):
                self._removed -= self._just_removed
                self._compressing = True
            elif message["type"].text == "user":
                self._compressing = False
            self._just_removed = set()
        self._messages[key] = message
        self._removed.discard(key)

    def _patch(self, patch: Json) -> None:
        for update in (patch, *patch["updates"]):
            if message := self._messages.get(update["id"].text):
                _merge(message, update)
        if self._compressing:
            return
        self._just_removed |= {key.text for key in patch["removeIds"]}
        self._removed |= self._just_removed
        if order := [key.text for key in patch["orderIds"] if key.text in self._messages]:
            moved = {key: self._messages.pop(key) for key in dict.fromkeys(order)}
            self._messages |= moved


def _merge(message: Json, update: Json) -> None:
    calls = {call["id"].text: call for call in message["toolCalls"] if call["id"]}
    for name, value in update.items():
        if name == "toolCalls" and calls:  # a patch may give only a call's id and result
            for call in filter(lambda call: "id" in call, value):
                calls.setdefault(call["id"].text, call).value.update(call.value)
            value = Json([call.value for call in calls.values()])
        message.value[name] = value.value


def _is_snapshot(message: Json) -> bool:
    return message["type"].text == "user" and message["content"].prose.lstrip().startswith(SNAPSHOT)


def _gist(message: Json) -> tuple[str, str]:
    return message["type"].text, "".join(parts.texts_of(message["content"]))
