"""Word a rule or a lead, file it, and attach its evidence. Nothing leaves here unredacted."""

from collections.abc import Iterable, Iterator, Sequence
from math import exp

from msgspec.structs import replace

from memcurator.extraction.rules.dialogue import LONGEST_SENTENCE, Sentence
from memcurator.extraction.rules.grammar import StatedRule
from memcurator.extraction.rules.paths import files_named
from memcurator.extraction.rules.ranker import BAR, Lead
from memcurator.extraction.rules.wording import needs_rewording, worded
from memcurator.language.topics import category_for, coin_topic
from memcurator.model.draft import Candidate, Evidence
from memcurator.model.topics import Category
from memcurator.model.transcript import Transcript, Turn
from memcurator.redact import redact
from memcurator.text import shorten

_MAX_QUOTES = 4
_CONTEXT = 120  # characters
_PART_OF_A_SECRET = "[redacted secret]"
_READY_SCORE, _UNSURE_SCORE = 0.95, 0.8


class Drafter:
    def __init__(self, transcript: Transcript) -> None:
        self._transcript = transcript

    def from_rules(self, rules: Sequence[StatedRule]) -> list[Candidate]:
        """Each rule once. One that leans on the conversation, or may be a paste's, is a lead."""
        tellings: dict[frozenset[str], list[StatedRule]] = {}
        for rule in rules:
            tellings.setdefault(rule.sentences[0].terms, []).append(rule)
        found = []
        for first, *repeats in tellings.values():
            if evidence := self._quotes([rule.sentences for rule in (first, *repeats)]):
                candidate = self._candidate(evidence, first.category)
                lead = candidate.reword or not first.sentences[0].message.typed
                score = _UNSURE_SCORE if lead else _READY_SCORE
                found.append(replace(candidate, why=first.why, lead=lead, score=score))
        return sorted(found, key=lambda candidate: candidate.lead)

    def from_leads(self, leads: Iterable[Lead]) -> Iterator[Candidate]:
        for lead in leads:
            if evidence := self._quotes([lead.sentences, *([each] for each in lead.repeats)]):
                yield replace(
                    self._candidate(evidence, None),
                    score=round(_UNSURE_SCORE / (1 + exp(-lead.score)), 2),
                    why=_whose(lead.sentences[0]),
                    lead=True,
                    weak=lead.score < BAR,
                )

    def from_line(self, turn: Turn, line: str) -> Candidate:
        evidence = self._evidence(turn, line.strip(), turn.text)
        candidate = self._candidate([evidence], category_for(evidence.quote))
        return replace(candidate, score=1.0, why="you picked it", origin="user")

    def _candidate(self, evidence: Sequence[Evidence], category: Category | None) -> Candidate:
        # Without its Markdown a secret can be easier to recognise.
        text = redact(worded(evidence[0].quote))
        category = category or _category(evidence[0])
        files = files_named(text, self._transcript)
        topic = coin_topic(text, category, files)
        reword = needs_rewording(text)
        return Candidate(text, category, topic, tuple(evidence), files=files, reword=reword)

    def _quotes(self, passages: Sequence[Sequence[Sentence]]) -> list[Evidence]:
        """None at all, if the first is part of a secret."""
        quotes = []
        for passage in passages[:_MAX_QUOTES]:
            turn, start, end = passage[0].message.turn, passage[0].start, passage[-1].end
            context = turn.text[max(start - _CONTEXT, 0) : end + _CONTEXT]
            quotes.append(self._evidence(turn, turn.text[start:end], context))
        return [] if quotes[0].quote == _PART_OF_A_SECRET else quotes

    def _evidence(self, turn: Turn, words: str, context: str) -> Evidence:
        quote = redact(words)
        # Some secrets, such as a line of a private key, show only in their context.
        if words in context and quote not in redact(context):
            quote = _PART_OF_A_SECRET
        quote = shorten(quote, LONGEST_SENTENCE)
        return Evidence(turn.index, quote, turn.role, turn.anchor, self._transcript.session.key)


def _category(evidence: Evidence) -> Category:
    """Failing a clear phrase, the human mostly lays down conventions, and the agent finds traps."""
    return category_for(evidence.quote, "convention" if evidence.role == "human" else "pitfall")


def _whose(sentence: Sentence) -> str:
    message = sentence.message
    if message.turn.kind == "plan":
        return "from a plan"
    if message.turn.role == "agent":
        return "from the agent's explanation"
    return "from what you said" if message.typed else "from text that you pasted"
