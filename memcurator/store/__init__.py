"""Where approved memory is kept. This is the only package that knows TinyDB."""

from memcurator.store.store import Store, Transaction, Written

__all__ = ["Store", "Transaction", "Written"]
