"""From a transcript to a draft: candidates and a summary, by rules or with a model."""
