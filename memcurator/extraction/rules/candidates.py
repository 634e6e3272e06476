"""Word a lesson, file it, and attach its evidence. Nothing leaves here unredacted."""

from functools import cache
from math import exp

from memcurator.extraction.language.cues import cues_in
from memcurator.extraction.rules.dialogue import Statement
from memcurator.extraction.rules.lessons import Lesson
from memcurator.extraction.rules.paths import ProjectFiles
from memcurator.extraction.rules.sentences import MAX_SENTENCE
from memcurator.extraction.rules.wording import finished, needs_rewording, plain
from memcurator.extraction.topics import category_for, coin_topic
from memcurator.model.draft import Candidate, Evidence
from memcurator.model.topics import Category
from memcurator.model.transcript import Transcript, Turn
from memcurator.redact import redact
from memcurator.text import shorten

_MAX_QUOTES = 4
_PART_OF_A_SECRET = "[redacted secret]"

# The first of these that voted for a lesson says why it was proposed.
_REASONS = {
    "to_be_recorded": "you wanted it written down",
    "repeated": "you asked for it again and again",
    "conceded": "you raised it and the agent agreed",
    "concedes": "the agent conceded it",
    "objects": "you objected",
    "chooses": "you made a choice",
    "demands": "you said how it should be",
    "diagnosis": "the agent named the cause",
    "announced": "the agent found it by investigating",
    "document": "from text that you pasted",
    "human": "you pointed it out",
    "trap": "it describes a trap",
    "limit": "it describes a limit",
    "requirement": "it states a requirement",
}


class Drafter:
    def __init__(self, transcript: Transcript) -> None:
        self._session = transcript.session.key
        self._files = ProjectFiles(transcript)
        self._redacted = cache(redact)

    def from_lesson(self, lesson: Lesson) -> Candidate | None:
        said = lesson.said
        quotes = (
            self._evidence(each.message.turn, each.text)
            for each in list(dict.fromkeys(lesson.quotes))[:_MAX_QUOTES]
        )
        evidence = tuple(quotes)
        if evidence[0].quote == _PART_OF_A_SECRET:
            return None
        text = _worded(evidence[0].quote)
        category = _category(lesson)
        files = self._files.named_in(f"{text} {said.text}")
        if not files and category == "pitfall":
            files = self._files.edited_after(said.message.turn)
        return Candidate(
            text=text,
            category=category,
            topic=coin_topic(text, category, files),
            evidence=evidence,
            score=round(1 / (1 + exp(-lesson.score)), 2),
            why=_why(lesson),
            files=files,
            weak=lesson.weak,
            reword=needs_rewording(text),
        )

    def from_line(self, turn: Turn, line: str) -> Candidate:
        evidence = self._evidence(turn, line.strip())
        text = _worded(evidence.quote)
        category = category_for(cues_in(evidence.quote))
        files = self._files.named_in(evidence.quote)
        return Candidate(
            text=text,
            category=category,
            topic=coin_topic(text, category, files),
            evidence=(evidence,),
            score=1.0,
            why="you picked it",
            origin="user",
            files=files,
            reword=needs_rewording(text),
        )

    def _evidence(self, turn: Turn, words: str) -> Evidence:
        quote = redact(words)
        # Some secrets, such as a line of a private key, show only in the whole turn.
        if words in turn.text and quote == words and quote not in self._redacted(turn.text):
            quote = _PART_OF_A_SECRET
        return Evidence(
            turn.index, shorten(quote, MAX_SENTENCE), turn.role, turn.anchor, self._session
        )


def _worded(quote: str) -> str:
    return redact(finished(plain(quote)))


def _category(lesson: Lesson) -> Category:
    said, votes = lesson.said, lesson.votes
    message = said.message
    if message.human and _corrects(said):
        return "correction"
    cues = said.cues - {"objection"}
    if not message.human:
        cues -= {"preference", "manner", "style"}
    if "announced" in votes:
        cues |= {"diagnosis"}
    return category_for(cues)


def _corrects(said: Statement) -> bool:
    message = said.message
    if said.cues & {"diagnosis", "choice"}:
        return False
    conceded = message.reply is not None and "concession" in message.reply.opening
    return (
        message.interrupts
        or "objection" in message.opening
        or (conceded and said.instructs and "remember" not in said.cues)
    )


def _why(lesson: Lesson) -> str:
    if lesson.overturned:
        return "taken back later in the session"
    if lesson.said.message.turn.kind == "plan":
        return "from a plan"
    reasons = (reason for sign, reason in _REASONS.items() if sign in lesson.votes)
    return lesson.plainly or next(reasons, "it explains how something works")
