"""What a sentence says, as far as word lists can tell: its cues, its terms and its category."""
