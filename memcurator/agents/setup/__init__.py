"""Connect an agent to memcurator through its own settings files, and disconnect it again."""

from memcurator.agents.setup.agents import AGENTS, Agent
from memcurator.agents.setup.plan import Setup
from memcurator.agents.setup.skill import skill_prompt

__all__ = ["AGENTS", "Agent", "Setup", "skill_prompt"]
