"""What an agent proposes over MCP, and what it is told became of that."""

from msgspec import Struct

from memcurator.model.topics import Category

MAX_TEXT = 500
MAX_SUMMARY = 2000


class AgentLesson(Struct, frozen=True):
    text: str
    category: Category
    topic: str = ""
    quote: str = ""
    files: tuple[str, ...] = ()


class Outcome(Struct, frozen=True):
    text: str  # as redacted
    waiting: bool
    remark: str = ""
