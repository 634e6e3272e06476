"""The jobs that span several layers. Front ends call these and hold no rules of their own."""

from memcurator.workspace.core import Workspace, Written

__all__ = ["Workspace", "Written"]
