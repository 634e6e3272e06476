"""Extraction with a model: what it is shown, and what is believed of its answer."""
