"""Agents' own memory files, out and in."""

from memcurator.workspace.exchange.exporting import Exported, auto_export, export, reexport_all
from memcurator.workspace.exchange.importing import (
    approve,
    import_draft,
    importable,
    mark_synced,
)
from memcurator.workspace.exchange.stated import already_stated

__all__ = [
    "Exported",
    "already_stated",
    "approve",
    "auto_export",
    "export",
    "import_draft",
    "importable",
    "mark_synced",
    "reexport_all",
]
