"""The MCP server: an agent can read approved memory and propose more, and nothing else."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from memcurator import log
from memcurator.agents.mcp.tools import Proposals, Tools
from memcurator.agents.setup.skill import skill_prompt
from memcurator.errors import MemcuratorError
from memcurator.home import Home
from memcurator.redact import redact
from memcurator.store import Store
from memcurator.version import __version__

INSTRUCTIONS = (
    "This project's memory: lessons and session summaries that the developer has approved. "
    "Search it before working in an unfamiliar area. When asked to remember this session, and "
    "before a handoff, propose what is reusable, hard-won and not found by a quick grep. "
    "Proposals wait for the developer's review; no tool can approve, edit or delete."
)
READS = ToolAnnotations(read_only_hint=True, open_world_hint=False)
PROPOSES = ToolAnnotations(read_only_hint=False, destructive_hint=False, open_world_hint=False)


def build_server(store: Callable[[], Store], proposals: Callable[[], Proposals]) -> MCPServer:
    server = MCPServer(
        "memcurator", version=__version__, instructions=INSTRUCTIONS, log_level="WARNING"
    )
    tools = Tools(store, proposals)
    reading = tools.search_memory, tools.read_topic, tools.list_sessions, tools.read_session
    for tool in (*reading, tools.propose_entries, tools.propose_summary):
        kind = READS if tool in reading else PROPOSES
        server.add_tool(_told_to_agent()(tool), annotations=kind, structured_output=False)
    server.prompt("remember", description="Propose what this session taught.")(skill_prompt)
    return server


@contextmanager
def _told_to_agent() -> Iterator[None]:
    try:
        yield
    except MemcuratorError as error:
        raise ToolError(redact(str(error))) from error
    except Exception as error:
        where = log.record_crash(Home(), "mcp", error)
        raise ToolError(redact(f"memcurator failed; see {where}")) from error
