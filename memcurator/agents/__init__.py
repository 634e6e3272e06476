"""What agents are given, and how: context, hooks, MCP and set-up."""
