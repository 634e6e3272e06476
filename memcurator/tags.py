"""The marks by which memcurator knows its own words. Hooks use them, so nothing is imported."""

# Opens and closes the memory that we hand to an agent, so that we never learn from it.
CONTEXT_TAG = "memcurator-context"
# Set in the environment of an agent that we run as a model, so that our hooks leave it alone.
INTERNAL_RUN = "MEMCURATOR_INTERNAL_RUN"
