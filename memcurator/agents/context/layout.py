"""Lay briefs out as the text that a new session is given. Hooks and `context` share this code."""

from collections.abc import Collection, Iterable, Sequence

from memcurator.agents.context.brief import Brief, Item, Recap
from memcurator.tags import CONTEXT_TAG

# Under Claude Code's 10,000 characters and Codex's 2,500 tokens, the least that any agent takes.
AGENT_MAX_CHARS = 8000
AGENT_MAX_TOKENS = 2400

OPENING = f"<{CONTEXT_TAG}>"
CLOSING = f"</{CONTEXT_TAG}>"
INTRODUCTION = "Notes that the developer approved in earlier sessions."
CALLED_FOR = "Approved notes that may bear on this:"
RECAPS_HEADING = "## Recent sessions"
STALE_MARK = "(may be stale) "
CUT_MARK = "  [...]"
MORE_RECAPS = "[...] `memcurator sessions` has the summaries in full."
HOW_TO_READ = "Read them with `memcurator list --topic TOPIC`."
# A prompt or a tool call brings no more than this, which is under the limits in any script.
MOST_CALLED_FOR, CALLED_FOR_CHARS = 3, 2200
# The note on what was left out: a bare count, one that names a topic or two, and its cap.
SHORTEST_NOTE, USEFUL_NOTE, LONGEST_NOTE = 32, 200, 700


class Limits:
    def __init__(self, chars: int, summary_chars: int, summaries: int, *, for_agent: bool) -> None:
        self.chars = min(chars, AGENT_MAX_CHARS) if for_agent else chars
        self.summary_chars = summary_chars
        self.summaries = summaries
        self.for_agent = for_agent


class Context:
    def __init__(self, text: str, ids: set[str]) -> None:
        self.text = text  # empty, or whole lines that each end in a line break
        self.ids = ids  # of the entries in it


def compose(briefs: Sequence[Brief], limits: Limits, stale: Collection[str] = ()) -> Context:
    """As much as the limits allow, wrapper included."""
    chars = limits.chars
    while True:
        context = _lay_out(briefs, chars, limits, stale)
        tokens = estimated_tokens(context.text)
        if not limits.for_agent or tokens <= AGENT_MAX_TOKENS:
            return context
        chars = len(context.text) * AGENT_MAX_TOKENS // tokens


def called_for(entries: Iterable[tuple[str, str]], stale: Collection[str] = ()) -> Context:
    """The first few of these ids and texts that fit, as they come with a prompt or a tool call."""
    lines: dict[str, str] = {}
    for entry_id, text in entries:
        line = entry_line(text, entry_id in stale)
        if _size([*lines.values(), line]) <= CALLED_FOR_CHARS:
            lines[entry_id] = line
        if len(lines) == MOST_CALLED_FOR:
            break
    text = "\n".join([OPENING, CALLED_FOR, *lines.values(), CLOSING, ""])
    return Context(text if lines else "", set(lines))


def entry_line(text: str, is_stale: bool) -> str:
    return f"- {STALE_MARK}{text}" if is_stale else f"- {text}"


def estimated_tokens(text: str) -> int:
    """Four ASCII characters make a token; one Chinese character does so alone."""
    extra_bytes = len(text.encode(errors="replace")) - len(text)
    return (2 * len(text) + 3 * extra_bytes + 7) // 8


def _lay_out(
    briefs: Sequence[Brief], chars: int, limits: Limits, stale: Collection[str]
) -> Context:
    items = sorted((item for brief in briefs for item in brief.items), key=lambda item: item[0])
    recaps = [recap for brief in briefs for recap in brief.recaps][: limits.summaries]
    introduction = [INTRODUCTION] if chars >= 10 * len(INTRODUCTION) else []
    room = chars - _size([OPENING, *introduction, CLOSING])
    if room < SHORTEST_NOTE:
        return Context("", set())

    for_recaps = _size(_recap_lines(recaps, min(limits.summary_chars, chars // 3)))
    note_cap = min(LONGEST_NOTE, max(room // 4, min(room // 2, USEFUL_NOTE), SHORTEST_NOTE))
    for_note = 0
    while True:  # making room for the note can leave out more, which lengthens the note
        chosen = _Chosen(items, stale, room - for_note, room - for_note - for_recaps)
        note = _left_out(briefs, chosen, note_cap)
        if _size(note) <= for_note:
            break
        for_note = _size(note)

    lines = [*chosen.lines(), *note]
    lines += _recap_lines(recaps, min(limits.summary_chars, room - _size(lines)))
    if not lines:
        return Context("", set())
    return Context("\n".join([OPENING, *introduction, *lines, CLOSING, ""]), chosen.ids)


class _Chosen:
    """The best entries that fit, by topic. One that is too long makes way for the next."""

    def __init__(
        self, items: list[Item], stale: Collection[str], pinned_room: int, room: int
    ) -> None:
        self.topics: dict[str, list[str]] = {}
        self.ids: set[str] = set()
        self.size = 0
        for (unpinned, *_), entry_id, topic, text, _ in items:
            line = entry_line(text, entry_id in stale)
            size = self.size + _size([line] if topic in self.topics else [f"## {topic}", line])
            if size <= (room if unpinned else pinned_room) and entry_id not in self.ids:
                self.topics.setdefault(topic, []).append(line)
                self.ids.add(entry_id)
                self.size = size

    def lines(self) -> list[str]:
        return [line for topic, lines in self.topics.items() for line in (f"## {topic}", *lines)]


def _left_out(briefs: Sequence[Brief], chosen: _Chosen, room: int) -> list[str]:
    """One line on the entries that did not fit, naming as many of their topics as it can."""
    left = sum(brief.entry_count for brief in briefs) - len(chosen.ids)
    if left <= 0:
        return []
    sizes = {topic: size for brief in briefs for topic, size in brief.topics.items()}
    missing = {topic: size - len(chosen.topics.get(topic, ())) for topic, size in sizes.items()}
    topics = sorted(filter(missing.get, missing), key=lambda topic: -missing[topic])
    count = f"Left out: {left} {'entry' if left == 1 else 'entries'}"
    line = f"{count}."
    accounted = 0
    for named, topic in enumerate(topics[: room // 10], start=1):
        accounted += missing[topic]
        others = " and other topics" if accounted < left else ""
        longer = f"{count}, in {', '.join(topics[:named])}{others}. {HOW_TO_READ}"
        if len(longer) < room:
            line = longer
    return [line]


def _recap_lines(recaps: list[Recap], room: int) -> list[str]:
    """Every summary whole if they fit; else their headings, then whole lines from the latest."""
    if not recaps:
        return []
    whole = [line for heading, body in recaps for line in (f"- {heading}", *_indented(body))]
    if _size([RECAPS_HEADING, *whole]) <= room and all(all(body) for _, body in recaps):
        return [RECAPS_HEADING, *whole]

    room -= _size([RECAPS_HEADING, MORE_RECAPS])
    shown = []
    for heading, body in recaps:
        if (needed := _size([f"- {heading}", CUT_MARK])) > room:
            break
        room -= needed
        shown.append((heading, body))
    lines = []
    for heading, body in shown:
        kept = []
        for line in _indented(body):
            if _size([line]) <= room:
                room -= _size([line])
                kept.append(line)
        lines += [f"- {heading}", *kept, *([CUT_MARK] if len(kept) < len(body) else [])]
    return [RECAPS_HEADING, *lines, MORE_RECAPS] if lines else []


def _indented(body: list[str]) -> list[str]:
    return [f"  {line}" for line in body if line]


def _size(lines: list[str]) -> int:
    return sum(map(len, lines)) + len(lines)
