"""Searching past sessions: their summaries first, then what was said."""
