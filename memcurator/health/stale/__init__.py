"""Entries that have outlived the code they cite."""

from memcurator.health.stale.findings import find
from memcurator.health.stale.folder import Folder
from memcurator.health.stale.git import Git
from memcurator.health.stale.repository import Repository

__all__ = ["Folder", "Git", "Repository", "find"]
