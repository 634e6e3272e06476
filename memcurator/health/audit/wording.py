"""What the command and the screen say and draw alike."""

from memcurator.health.audit.survey import Agent, Survey
from memcurator.rulefiles.loading import LoadedFile

MEMORY = "memory, through our hook"
FROM_DOCS = "according to its docs"

SOLID, HOLLOW, SLIVER = "▆", "░", "▖"


def bar(tokens: int, most: int, width: int, *, solid: bool = True) -> str:
    """`width` cells, of which `most` would fill all. Anything at all shows."""
    cells = min(round(width * tokens / max(most, 1)), width)
    if not cells:
        return (SLIVER if tokens else "").ljust(width)
    return ((SOLID if solid else HOLLOW) * cells).ljust(width)


def title(agent: Agent) -> str:
    return f"{agent.label} ({FROM_DOCS})" if agent.from_docs else agent.label


def listed_name(survey: Survey, file: LoadedFile) -> str:
    """An import stands under the file that names it."""
    name, depth, importer = survey.short_name(file.path), 0, file.importer
    while importer and importer.at_start == file.at_start:
        depth, importer = depth + 1, importer.importer
    return f"{'  ' * depth}@{name}" if file.importer else name


def state(file: LoadedFile) -> str:
    """Empty for a file that is simply loaded."""
    if file.state == "cut":
        return f"cut: {file.note}"
    return f"hidden: {file.note}" if file.state == "hidden" else file.note


def read_by_others(labels: list[str]) -> str:
    return f"not read, though {' and '.join(labels)} {'loads' if len(labels) == 1 else 'load'} it"
