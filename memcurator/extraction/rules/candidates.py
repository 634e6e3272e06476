"""Word a lesson, file it, and attach its evidence. Nothing leaves here unredacted."""

from collections.abc import Mapping
from math import exp

from msgspec.structs import replace

from memcurator.extraction.rules.dialogue import Statement
from memcurator.extraction.rules.lessons import Lesson
from memcurator.extraction.rules.paths import ProjectFiles
from memcurator.extraction.rules.sentences import MAX_SENTENCE
from memcurator.extraction.rules.standalone import needs_rewording
from memcurator.extraction.rules.wording import finished, plain
from memcurator.extraction.topics import category_for, coin_topic, guess_category, is_about_outside
from memcurator.model.draft import Candidate, Evidence
from memcurator.model.topics import Category
from memcurator.model.transcript import Transcript, Turn
from memcurator.redact import redact
from memcurator.text import shorten

_MAX_QUOTES = 4
_CONTEXT = 120  # characters
_PART_OF_A_SECRET = "[redacted secret]"

# The first of these that voted for a lesson says why it was proposed.
_REASONS = {
    "to_be_recorded": "you wanted it written down",
    "repeated": "you asked for it again and again",
    "conceded": "you raised it and the agent agreed",
    "concedes": "the agent conceded it",
    "objects": "you objected",
    "chooses": "you made a choice",
    "chosen": "you chose it",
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
    def __init__(self, transcript: Transcript, mentions: Mapping[str, int] | None = None) -> None:
        self._session = transcript.session.key
        self._files = ProjectFiles(transcript)
        self._mentions = mentions

    def from_lesson(self, lesson: Lesson) -> Candidate | None:
        support = (said for said in lesson.quotes if said is lesson.lead or not said.acknowledges)
        quotes = list(dict.fromkeys(support))[:_MAX_QUOTES]
        evidence = [self._evidence(said.message.turn, said.text, _around(said)) for said in quotes]
        if evidence[0].quote == _PART_OF_A_SECRET:
            return None
        category = _category(lesson)
        files = self._files.named_in(" ".join(said.gist for said in lesson.quotes[:2]))
        if not files and category == "pitfall":
            files = self._files.edited_after(lesson.said.message.turn)
        candidate = self._candidate(evidence, category, files, lesson.lead.message.human)
        chance = round(1 / (1 + exp(-lesson.score)), 2)
        return replace(candidate, score=chance, why=_why(lesson), weak=lesson.weak)

    def from_line(self, turn: Turn, line: str) -> Candidate:
        evidence = self._evidence(turn, line.strip(), turn.text)
        files = self._files.named_in(plain(evidence.quote))
        category = guess_category(evidence.quote)
        candidate = self._candidate([evidence], category, files, turn.role == "human")
        return replace(candidate, score=1.0, why="you picked it", origin="user")

    def _candidate(
        self, evidence: list[Evidence], category: Category, files: tuple[str, ...], typed: bool
    ) -> Candidate:
        # Without its Markdown a secret can be easier to recognise.
        text = redact(finished(plain(evidence[0].quote)))
        topic = coin_topic(text, category, files, self._mentions)
        reword = needs_rewording(text, typed=typed)
        return Candidate(text, category, topic, tuple(evidence), files=files, reword=reword)

    def _evidence(self, turn: Turn, words: str, context: str) -> Evidence:
        quote = redact(words)
        # Some secrets, such as a line of a private key, show only in their context.
        if words in context and quote not in redact(context):
            quote = _PART_OF_A_SECRET
        quote = shorten(quote, MAX_SENTENCE)
        return Evidence(turn.index, quote, turn.role, turn.anchor, self._session)


def _around(said: Statement) -> str:
    start = said.span.start
    return said.message.turn.text[max(start - _CONTEXT, 0) : start + len(said.text) + _CONTEXT]


def _category(lesson: Lesson) -> Category:
    said = lesson.said
    if (
        said.message.human
        and _corrects(said)
        and (lesson.lead.message.human or lesson.lead.instructs)
    ):
        return "correction"
    if "chosen" in lesson.votes or said.message.turn.role == "injected":
        return "decision"
    cues = (said.cues | lesson.lead.cues) - {"objection"}
    if "repeated" in lesson.votes:
        cues |= {"preference"}
    if not said.message.human:
        cues -= {"preference", "manner", "style", "always", "prohibition"}
    if "announced" in lesson.votes:
        cues |= {"diagnosis"}
    if is_about_outside(lesson.lead.gist):
        cues -= {"diagnosis"}
    return category_for(cues)


def _corrects(said: Statement) -> bool:
    message = said.message
    if message.turn.kind == "rejection":
        return True
    if said.cues & {"diagnosis", "choice"}:
        return False
    if message.interrupts or "objection" in message.opening:
        return True
    lays_down = said.cues & {"always", "standing", "remember", "preference"}
    finds_fault = said.cues & {"prohibition", "disapproval", "contrast"}
    return message.conceded and bool(finds_fault) and not lays_down


def _why(lesson: Lesson) -> str:
    if lesson.overturned:
        return "taken back later in the session"
    if lesson.plainly:
        return lesson.plainly
    if lesson.said.message.turn.kind == "plan":
        return "from a plan"
    reasons = (reason for sign, reason in _REASONS.items() if sign in lesson.votes)
    return next(reasons, "it explains how something works")
