"""Check a model's reports on the rules that it was shown."""

from collections.abc import Iterator, Sequence
from typing import get_args

from msgspec.structs import replace

from memcurator.extraction.assisted.answer import Answer
from memcurator.extraction.assisted.digest import Chunk
from memcurator.extraction.assisted.known import Known
from memcurator.extraction.assisted.quotes import QUOTE_LENGTH, verified
from memcurator.model.draft import Draft, Outcome, Report
from memcurator.text import shorten


def with_reports(draft: Draft, answered: Sequence[tuple[Chunk, Answer]], known: Known) -> Draft:
    """A rule was looked at only if it was held against every part of the session."""
    shown = [set(answer.shown) for _, answer in answered]
    looked = (known.rules[name].id for name in set(known.rules).intersection(*shown))
    reports = (each for chunk, answer in answered for each in _checked(answer, chunk, known))
    return replace(draft, looked=tuple(sorted(looked)), reports=tuple(reports))


def _checked(answer: Answer, chunk: Chunk, known: Known) -> Iterator[Report]:
    for claim in answer.reports:
        rule = known.rules.get(claim.rule) if claim.rule in answer.shown else None
        outcome = next((each for each in get_args(Outcome) if each == claim.outcome), None)
        evidence = verified(claim.evidence, chunk.passages, chunk.session.key)
        # Only the user can overturn a rule, so a tool's output is no proof of that.
        if rule and outcome and evidence and (outcome, evidence.role) != ("overturned", "tool"):
            how = shorten(claim.how, QUOTE_LENGTH)
            yield Report(rule.id, rule.text, outcome, evidence, how, claim.instead, claim.when)
