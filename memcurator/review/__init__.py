"""Decisions on a draft or on stored entries, their undo, and the changes that they make."""
