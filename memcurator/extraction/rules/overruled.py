"""A later word beats an earlier one, and only the human can take back the human's."""

import re
from collections.abc import Sequence

from memcurator.extraction.rules.dialogue import Message, Sentence
from memcurator.extraction.rules.grammar import CHANGE_OF_MIND, StatedRule, objects
from memcurator.matching import compare

_UNDO = re.compile(r"(?i)\b(?:revert|undo|put it back|roll (?:it |that )?back)\b")
_CONCEDES = re.compile(
    r"(?i)you(?:'re| are) (?:\w+ )?right|i was wrong|my mistake|\breverted\b|\bI'll revert"
    r"|du hast recht|(?:tu as|vous avez) raison|tienes razón|おっしゃる通り|你[说說][得的][对對]"
)
_RETRACTS = re.compile(r"(?i)i was wrong|\b(?:real|actual) (?:root )?(?:cause|problem|issue)\b")
_DIAGNOSES = re.compile(r"(?i)\b(?:cause|the (?:problem|issue) (?:is|was)|turns out)\b")

_OPENING = 2  # sentences
_FEW_TERMS = 2  # an objection with no more, such as "No, that's wrong", names no subject
_RIVALS = 12  # later rules that a rule is held against, which bounds the slow comparisons


class Objections:
    def __init__(self, messages: Sequence[Message], rules: Sequence[StatedRule]) -> None:
        self._rules = [rule.sentences[0] for rule in rules]
        self._exchanges: dict[int, list[Message]] = {}
        for message in messages:
            if message.sentences:
                self._exchanges.setdefault(message.exchange, []).append(message)
        typed = (each for message in messages if message.typed for each in message.sentences)
        self._changes = [each for each in typed if CHANGE_OF_MIND.match(each.plain)]

    def overrule(self, said: Sentence) -> bool:
        if said.message.human:
            return self._taken_back(said) or self._contradicted(said)
        return self._disputed(said) or self._retracted(said) or self._obeys_an_old_rule(said)

    def _taken_back(self, said: Sentence) -> bool:
        for change in self._changes:
            if _order(change) <= _order(said) or change.asks or " now" in change.plain:
                continue  # "Actually, run the tests now" is an errand
            shared = len(change.terms & said.terms)
            is_next = change.message.exchange - said.message.exchange <= 1
            is_bare = bool(CHANGE_OF_MIND.fullmatch(change.plain.rstrip(".!。")))
            if (is_next and is_bare) or shared >= len(said.terms) * (0.3 if is_next else 0.6):
                return True
        return False

    def _contradicted(self, said: Sentence) -> bool:
        later = (rule for rule in self._rules if rule.message.exchange > said.message.exchange)
        rivals = [rule for rule in later if 2 * len(rule.terms & said.terms) >= len(said.terms)]
        return any(compare(said.plain, rule.plain) == "conflict" for rule in rivals[:_RIVALS])

    def _disputed(self, said: Sentence) -> bool:
        """Whether the human's next message objects to it, by its words or by the agent's reply."""
        exchange = said.message.exchange
        following = self._exchanges.get(exchange + 1)
        if not following or not following[0].typed:
            return False
        prompt, *replies = following
        opening = replies[0].sentences[:_OPENING] if replies else []
        conceded = any(_CONCEDES.search(each.plain) for each in opening)
        if not (conceded or objects(prompt) or _UNDO.search(prompt.turn.text)):
            return False
        shared = len(said.terms & prompt.terms.union(*(each.terms for each in opening)))
        is_last_word = said.message is self._exchanges[exchange][-1]
        if is_last_word and len(prompt.terms) <= _FEW_TERMS:
            return True
        # People mostly object to what the agent just chose to do, and seldom to what it found.
        return shared > (0 if is_last_word and not _DIAGNOSES.search(said.plain) else _FEW_TERMS)

    def _retracted(self, said: Sentence) -> bool:
        """Whether the agent named this cause, and soon afterwards the real one."""
        exchange = said.message.exchange
        soon = [*self._exchanges[exchange], *self._exchanges.get(exchange + 1, [])]
        later = (each for each in soon if each.turn.index > said.message.turn.index)
        if not _DIAGNOSES.search(said.plain) or _RETRACTS.search(said.plain):
            return False
        return any(_RETRACTS.search(each.turn.text) for each in later)

    def _obeys_an_old_rule(self, said: Sentence) -> bool:
        rules = (rule for rule in self._rules if rule.message.exchange == said.message.exchange)
        return any(rule.terms & said.terms and self.overrule(rule) for rule in rules)


def _order(sentence: Sentence) -> tuple[int, int]:
    return sentence.message.turn.index, sentence.start
