"""The tools as an agent sees them. Their docstrings and types are what it is told."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Annotated, Protocol

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import BaseModel, Field

from memcurator import log
from memcurator.agents.mcp import answers
from memcurator.agents.setup.skill import skill_prompt
from memcurator.errors import MemcuratorError
from memcurator.home import Home
from memcurator.model.draft import SHORTLIST
from memcurator.model.lessons import MAX_SUMMARY, MAX_TEXT, AgentLesson, Outcome
from memcurator.model.memory import Summary
from memcurator.model.topics import Category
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

Offset = Annotated[int, Field(ge=0, description="How many results to skip.")]
Limit = Annotated[int, Field(ge=1, le=100)]


class Lesson(BaseModel):
    text: str = Field(description=f"One sentence that stands alone, up to {MAX_TEXT} characters.")
    category: Category
    topic: str = Field("", description="An existing topic if one fits, else a word or two.")
    quote: str = Field("", description="The exact words in this session that show it, if any.")
    files: list[str] = Field([], description="The project's files that it is about.")


class Proposals(Protocol):
    def propose_entries(self, lessons: Sequence[AgentLesson], /) -> list[Outcome]: ...

    def propose_summary(self, title: str, text: str, /) -> Summary: ...


def build_server(store: Callable[[], Store], proposals: Callable[[], Proposals]) -> MCPServer:
    """The project is opened on first use, so that a fault reaches the agent as a tool's error."""
    server = MCPServer(
        "memcurator", version=__version__, instructions=INSTRUCTIONS, log_level="WARNING"
    )
    _add_reading(server, cache(store))
    _add_proposing(server, cache(proposals))
    server.prompt("remember", description="Propose what this session taught.")(skill_prompt)
    return server


def _add_reading(server: MCPServer, store: Callable[[], Store]) -> None:
    tool = server.tool(annotations=READS, structured_output=False)

    @tool
    def search_memory(query: str, limit: Limit = 10) -> str:
        """Search this project's approved entries and the user's global ones, best first."""
        with _told_to_agent():
            return answers.search(store(), query, limit)

    @tool
    def read_topic(topic: str = "project_overview", offset: Offset = 0) -> str:
        """Read a topic's entries, such as pitfalls/tests. project_overview lists the topics."""
        with _told_to_agent():
            return answers.topic(store(), topic, offset)

    @tool
    def list_sessions(query: str = "", limit: Limit = 20, offset: Offset = 0) -> str:
        """List the approved summaries of earlier sessions: the latest, or those that match."""
        with _told_to_agent():
            return answers.sessions(store(), query, limit, offset)

    @tool
    def read_session(session_id: str) -> str:
        """Read one session's summary, by its id or the start of it."""
        with _told_to_agent():
            return answers.session(store(), session_id)


def _add_proposing(server: MCPServer, proposals: Callable[[], Proposals]) -> None:
    tool = server.tool(annotations=PROPOSES, structured_output=False)

    @tool
    def propose_entries(
        entries: Annotated[list[Lesson], Field(description=f"At most {SHORTLIST}, best first.")],
    ) -> str:
        """Propose lessons for the user to review. Nothing is stored until they approve it.

        A lesson is reusable, hard-won, non-obvious and not found by a quick grep.
        Never propose task progress, diffs, logs, file contents or guesses.
        """
        wanted = [
            AgentLesson(each.text, each.category, each.topic, each.quote, tuple(each.files))
            for each in entries
        ]
        with _told_to_agent():
            return answers.outcomes(proposals().propose_entries(wanted))

    @tool
    def propose_summary(
        title: str,
        summary: Annotated[
            str,
            Field(
                description="Lines that open with Goals:, Decisions:, Outcomes: and Open:, "
                f"up to {MAX_SUMMARY} characters in all."
            ),
        ],
    ) -> str:
        """Propose this session's summary for the user to review. A second replaces the first."""
        with _told_to_agent():
            proposed = proposals().propose_summary(title, summary)
            return f'The summary "{proposed.title}" awaits the user\'s review in `memcurator`.'


@contextmanager
def _told_to_agent() -> Iterator[None]:
    try:
        yield
    except MemcuratorError as error:
        raise ToolError(redact(str(error))) from error
    except Exception as error:
        where = log.record_crash(Home(), "mcp", error)
        raise ToolError(redact(f"memcurator failed; see {where}")) from error
