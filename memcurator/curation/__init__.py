"""From decisions to change sets: reviews, upkeep rules and health."""
