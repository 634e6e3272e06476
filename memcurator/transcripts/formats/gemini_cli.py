"""Gemini CLI: one JSON object, or a JSONL log of changes to replay."""

from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path

from memcurator.loose_json import Json, moment, text_in
from memcurator.transcripts.authorship import tagged
from memcurator.transcripts.builder import Builder
from memcurator.transcripts.formats.gemini_content import (
    add_prompt,
    add_reply,
    add_result,
    texts_of,
)
from memcurator.transcripts.records import records
from memcurator.transcripts.source import Source

SNAPSHOT = "<state_snapshot>"
SNAPSHOT_REPLY = "Got it. Thanks for the additional context!"
CANCELLED = "Request cancelled"
STEERING = ("User steering update:", "User hints:")
TOO_QUICK_TO_TYPE_SECONDS = 1.0
HOOK_SECONDS = 2.0  # a prompt is dated only once its hook has answered


def read(source: Source) -> Iterator[Builder]:
    session, log = Builder(source.with_calls), _Log()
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
        session.about(cwd=text_in(folder / ".project_root"))
    messages = log.messages()
    for message in messages:
        _add(session, message)
    prompts = sum(turn.role == "human" and not turn.kind for turn in session.turns)
    one_a_launch = session.kind == "interactive" and prompts <= log.launches
    if one_a_launch and _opens_with_prompt(messages) and not _was_typed(header, source.path):
        session.kind = "headless"
    yield session


def _opens_with_prompt(messages: list[Json]) -> bool:
    """Nothing marks a run with `-p`, but its prompt is there from the start.

    It follows the opening context at once, and a start hook's text is joined to its front.
    """
    from_user = [message for message in messages if message["type"].text == "user"]
    for message in from_user[:2]:
        text = "".join(_texts(message)[:1]).strip()
        if text.startswith("<hook_context>"):
            return not text.endswith("</hook_context>")
    if len(from_user) < 2 or not from_user[0]["content"].prose.startswith("<session_context>"):
        return False
    opened, asked = (moment(message["timestamp"].value) for message in from_user[:2])
    wait = (asked - opened).total_seconds() if opened and asked else 0
    was_hooked = any("<hook_context>" in text for text in _texts(from_user[1]))
    return 0 < wait < TOO_QUICK_TO_TYPE_SECONDS + HOOK_SECONDS * was_hooked


def _was_typed(header: Json, path: Path | None) -> bool:
    """Only the interactive program lists its prompts in `logs.json`."""
    session_id = header["sessionId"].text
    return bool(path and session_id and session_id in text_in(path.parent.parent / "logs.json"))


def _add(session: Builder, message: Json) -> None:
    session.at(message["id"].text, message["timestamp"].value)
    kind, content = message["type"].text, message["content"]
    if kind == "user" and content.prose.startswith(STEERING):
        session.prompt(*tagged(content.prose, "user_input"))
    elif kind == "user":
        add_prompt(session, message["displayContent"] or content)
    elif kind in ("info", "warning", "error") or content.prose == SNAPSHOT_REPLY:
        session.add("injected", content.prose, "interruption" if _is_cancellation(message) else "")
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
    add_reply(session, Json(content))
    for call in message["toolCalls"]:
        session.call("", call["name"].text, call["args"].value)
        # A patch gives each of several parallel calls the results of them all.
        results = [part["functionResponse"] for part in call["result"].one_or_many()]
        own = [result for result in results if result["id"].text == call["id"].text] or results
        response = next(filter(None, (result["response"] for result in own)), call["resultDisplay"])
        add_result(session, "", response, call["status"].text in ("error", "cancelled"))


class _Log:
    """The messages after every change.

    The log mirrors what the model is sent, so it also removes what was compressed, cancelled or
    skipped on a resume. All of that was said, and stays.
    """

    def __init__(self) -> None:
        self.header: dict[str, object] = {}
        self.launches = 0
        self._messages: dict[str, Json] = {}
        self._removed: set[str] = set()
        self._just_removed: set[str] = set()
        self._originals: dict[str, str] = {}  # of the copies that compression makes
        self._snapshot = ""  # of the compression that is being written
        self._just_cancelled = False

    def messages(self) -> list[Json]:
        return [message for key, message in self._messages.items() if key not in self._removed]

    def apply(self, record: Json) -> bool:
        if "$rewindTo" in record:
            self._rewind(record["$rewindTo"].text)
        elif "$patch" in record:
            self._patch(record["$patch"])
        elif "$set" in record or "sessionId" in record:
            self._set(record["$set"] or record)
        elif "id" in record:
            self._put(record)
        else:
            return False
        return True

    def _rewind(self, target: str) -> None:
        keys, target = list(self._messages), self._originals.get(target, target)
        undone = keys[keys.index(target) if target in keys else 0 :]
        if not self._takes_back_cancelled(undone):
            for key in undone:
                del self._messages[key]

    def _takes_back_cancelled(self, keys: list[str]) -> bool:
        """Whether this is the program's own step after a cancellation, and no undo by the user."""
        cancelled, self._just_cancelled = self._just_cancelled, False
        said = (self._messages[key] for key in keys if key in self._messages)
        return cancelled and sum(map(_is_prompt, said)) <= 1

    def _set(self, fields: Json) -> None:
        self.header.update((name, value.value) for name, value in fields.items())
        if "sessionId" in fields:
            self.launches += 1
        if "messages" not in fields:
            return
        messages = list(fields["messages"])
        if not any(map(_is_snapshot, messages)):
            self._messages.clear()
        for message in messages:
            self._put(message)
        self._end_compression()

    def _put(self, message: Json) -> None:
        key = message["id"].text or f"#{len(self._messages)}"
        if key not in self._messages:
            if _is_snapshot(message) and not self._snapshot:
                self._removed -= self._just_removed
                self._snapshot = "" if self._just_removed else key
            self._just_removed = set()
            self._just_cancelled = _is_cancellation(message)
        self._messages[key] = message
        self._removed.discard(key)

    def _patch(self, patch: Json) -> None:
        for update in (patch, *patch["updates"]):
            if message := self._messages.get(update["id"].text):
                _merge(message, update)
        removed = [key.text for key in patch["removeIds"] if key.text in self._messages]
        if removed and self._snapshot:
            self._end_compression()
            return
        if removed and not self._takes_back_cancelled(removed):
            self._just_removed |= {key for key in removed if not _is_skipped(self._messages[key])}
            self._removed |= self._just_removed
        self._reorder([key.text for key in patch["orderIds"] if key.text in self._messages])

    def _reorder(self, order: list[str]) -> None:
        """Messages that the order does not name keep their places."""
        if named := dict.fromkeys(order):
            following = iter(named)
            keys = [next(following) if key in named else key for key in self._messages]
            self._messages = {key: self._messages[key] for key in keys}

    def _end_compression(self) -> None:
        """The turns that it spares come again after the snapshot, under new ids."""
        snapshot, self._snapshot = self._snapshot, ""
        if snapshot not in self._messages:
            return
        earlier = list(takewhile(snapshot.__ne__, self._messages))
        said_in = {
            text: key
            for key in earlier
            if key not in self._removed
            for texts in [_texts(self._messages[key])]
            for text in (*texts, "".join(texts))
        }
        for key in list(self._messages)[len(earlier) + 1 :]:
            texts = _texts(self._messages[key])
            # Neighbouring prompts come back joined, and a reply may come back in pieces.
            if not texts or "".join(texts) in said_in or all(text in said_in for text in texts):
                self._removed.add(key)
                if original := texts and said_in.get(texts[0]):
                    self._originals[key] = original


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


def _is_cancellation(message: Json) -> bool:
    return message["type"].text == "info" and message["content"].prose.startswith(CANCELLED)


def _is_prompt(message: Json) -> bool:
    return message["type"].text == "user" and bool(_texts(message))


def _is_skipped(message: Json) -> bool:
    """A resume leaves out each prompt that opens like a command or with a hook's text."""
    return _is_prompt(message) and _texts(message)[0].startswith(("<hook_context>", "/", "?"))


def _texts(message: Json) -> list[str]:
    return texts_of(message["content"])
