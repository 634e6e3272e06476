"""`git add -p` for what coding agents remember. docs/reference/python.md shows the API."""

from memcurator.version import __version__ as __version__

TYPE_CHECKING = False  # importing `typing` for this would slow every hook
if TYPE_CHECKING:
    from memcurator.curator import Curator
    from memcurator.errors import Blocked, MemcuratorError
    from memcurator.model.draft import Candidate, Verdict
    from memcurator.model.memory import Entry

__all__ = ["Blocked", "Candidate", "Curator", "Entry", "MemcuratorError", "Verdict"]

_MODULES = {
    "Blocked": "errors",
    "Candidate": "model.draft",
    "Curator": "curator",
    "Entry": "model.memory",
    "MemcuratorError": "errors",
    "Verdict": "model.draft",
}


def __getattr__(name: str) -> object:
    from importlib import import_module

    if name not in _MODULES:
        raise AttributeError(f"module 'memcurator' has no attribute {name!r}")
    return getattr(import_module(f"memcurator.{_MODULES[name]}"), name)
