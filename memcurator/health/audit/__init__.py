"""The rule files that agents load: what they cost, what is wrong in them, and slimming them."""
