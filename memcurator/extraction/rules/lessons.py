"""Score every statement of a session as a possible lesson."""

from collections.abc import Sequence

from memcurator.extraction.rules.dialogue import Message, Statement
from memcurator.extraction.rules.echoes import Echoes
from memcurator.extraction.rules.explicit import stated_plainly
from memcurator.extraction.rules.scorer import Weights, log_odds
from memcurator.extraction.rules.signs import Votes, votes_on

_LEAST_TERMS = 3
_EARLY = 3  # statements; further into a message, one with no cue at all is passed over
_PLAINLY_STATED = 0.3  # the least log odds of such a statement


class Lesson:
    def __init__(self, said: Statement, votes: Votes, plainly: str) -> None:
        self.said, self.votes = said, votes
        self.plainly = plainly  # why it is plainly a lesson, if it is
        self.odds = 0.0  # the logarithm of the odds that it is a lesson
        self.score = 0.0  # the same, less a cost for resembling a better one
        self.quotes = [said]  # the best worded first
        self.overturned = False
        self.weak = True

    @property
    def lead(self) -> Statement:
        return self.quotes[0]

    @property
    def voices(self) -> set[Statement]:
        """The statement that was scored, and the one that words it."""
        return {self.said, self.lead}

    @property
    def is_a_rule(self) -> bool:
        """Whether the human laid it down in so many words."""
        return bool(self.plainly) and self.said.message.human

    def fold_in(self, repeat: "Lesson") -> None:
        """A rule in the human's own words takes over from the agent's account of it."""
        if repeat.is_a_rule and not self.said.message.human:
            self.said, self.votes, self.plainly = repeat.said, repeat.votes, repeat.plainly
            self.quotes = repeat.quotes + self.quotes
        else:
            self.quotes.append(repeat.said)

    def weigh(self, weights: Weights) -> None:
        self.odds = log_odds(self.votes, weights)
        if self.plainly:
            self.odds = max(self.odds, _PLAINLY_STATED)
        self.score = self.odds


def possible_lessons(messages: Sequence[Message]) -> tuple[list[Lesson], Echoes]:
    statements = [said for message in messages for said in message.statements if said.terms]
    size = sum(len(said.terms) >= _LEAST_TERMS for said in statements)
    echoes = Echoes(statements)
    lessons = [
        Lesson(said, votes_on(said, echoes, size), plainly)
        for said in statements
        if _may_teach(said)
        and ((plainly := stated_plainly(said, size)) or len(said.terms) >= _LEAST_TERMS)
    ]
    return lessons, echoes


def _may_teach(said: Statement) -> bool:
    message = said.message
    if message.human:
        return not said.marks_another
    if message.turn.role == "injected":  # a plan from elsewhere can hold a decision, and no more
        return bool(said.cues & {"choice", "contrast", "reason"})
    if "slip" in said.cues:
        return False
    if "narration" in said.cues:
        return bool(said.cues & {"diagnosis", "choice", "recommendation"})
    return bool(said.cues or said.position < _EARLY)
