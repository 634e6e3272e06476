"""The exported files: where they lie, and how entries are written there and read back."""
