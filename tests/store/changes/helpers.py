from memcurator.model.changes import Add
from memcurator.model.memory import Memory, Source
from memcurator.store.plan import plan


def add(id, text="", topic="general", day="2026-01-01", **fields):
    """An addition that is cited as `from <id>`."""
    sources = (Source(f"from {id}", day),)
    return Add(text or f"Rule {id}", "pitfall", topic, sources=sources, id=id, **fields)


def after(*changes, memory=None):
    return plan(memory or Memory(), changes, "cli").memory


def refs(entry):
    return [source.ref for source in entry.sources]
