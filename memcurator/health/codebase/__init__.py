"""What the project holds and has lost, and what in it a rule points at."""
