"""Weigh the votes on each statement. `scripts/fit_scorer.py` fits the weights."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path

import msgspec

from memcurator.extraction.rules.signs import Votes

Weights = Mapping[str, float]

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
BIAS = "bias"
USUAL_WEIGHT = 0.55  # what a vote weighs until labelled sessions say otherwise


@cache
def fitted_weights() -> Weights:
    return msgspec.json.decode(WEIGHTS_FILE.read_bytes(), type=dict[str, float])


def log_odds(votes: Votes, weights: Weights) -> float:
    return weights[BIAS] + sum(
        vote * weights.get(sign, USUAL_WEIGHT) for sign, vote in votes.items()
    )
