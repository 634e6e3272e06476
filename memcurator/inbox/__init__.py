"""Which sessions wait, and their drafts."""
