"""Consolidation with a model. It proposes; the user decides; one change set is written."""
