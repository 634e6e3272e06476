"""The memory that a session is given."""
