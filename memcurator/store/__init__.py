"""Where approved memory is kept. This is the only package that knows TinyDB."""

from memcurator.store.store import Store, Written

__all__ = ["Store", "Written"]
