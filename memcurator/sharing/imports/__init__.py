"""Turn the memory and rule files that people already have into candidates."""
