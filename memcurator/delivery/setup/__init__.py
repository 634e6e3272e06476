"""Connect an agent to memcurator through its own settings files, and disconnect it again."""

from memcurator.delivery.setup.agents import AGENTS, Agent
from memcurator.delivery.setup.plan import Setup
from memcurator.delivery.setup.skill import skill_prompt

__all__ = ["AGENTS", "Agent", "Setup", "skill_prompt"]
