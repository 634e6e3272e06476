"""The queue of proposals, decisions on them, their undo, and the change set that they make."""
