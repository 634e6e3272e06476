"""Connect an agent to memcurator through its own settings files, and disconnect it again."""

from memcurator.agents.setup.plan import Setup, found_agents

__all__ = ["Setup", "found_agents"]
