"""Holding rules against the code: we gather the evidence, and a model only judges it."""
