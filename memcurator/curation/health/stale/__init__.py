"""Entries that have outlived the code they cite."""

from memcurator.curation.health.stale.findings import find
from memcurator.curation.health.stale.folder import Folder
from memcurator.curation.health.stale.git import Git
from memcurator.curation.health.stale.repository import Repository

__all__ = ["Folder", "Git", "Repository", "find"]
