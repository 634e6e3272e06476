"""The MCP server: an agent can read approved memory and propose more, and nothing else."""

from memcurator.agents.mcp.server import build_server

__all__ = ["build_server"]
