"""What to call a session, so that the inbox says what it was about."""

import re
from collections.abc import Sequence
from itertools import islice

from memcurator.language.markdown import prose_lines
from memcurator.language.words import STOP_WORDS, words
from memcurator.model.transcript import Turn
from memcurator.transcripts.excerpts import for_joining, opening

TITLE_CHARS = 100
REQUESTS_TRIED = 12
SAMPLED_CHARS = 3000

# Words of greeting, assent and routine, which fit any session.
_EMPTY = """
    hi hello hey morning thanks thank ok okay yes yeah yep sure great good nice cool fine right well
    let lets go going ahead get back continue resume proceed carry start begin keep done try next
    last recent latest new first one option see look check help need want make work working left
    session conversation coding untitled task todo issue ticket pr thing things stuff changes
    git main master branch commit commits push pull merge rebase checkout switch status
"""
_EMPTY_WORDS = STOP_WORDS.union(_EMPTY.split())
_USUAL_BRANCHES = {"main", "master", "trunk", "develop", "dev", "HEAD"}
_FLAG_OR_COMMAND = re.compile(r"(?<!\S)(?:--?|/)[a-z][\w:-]*(?!\S)")


def title_of(given: str, turns: Sequence[Turn], branch: str) -> str:
    """The agent's own title, the first real request or the branch: the first to name the work."""
    if _subject_words(given):
        return _shortened(given)
    prompts = (turn.text for turn in turns if turn.role == "human" and turn.kind in ("", "pasted"))
    for number, prompt in enumerate(islice(prompts, REQUESTS_TRIED)):
        request = _typed_part(prompt)
        # A later prompt is often a reply to the agent, so more is asked of it.
        if _subject_words(request) > min(number, 1) and len(words(request)) > 1:
            return _shortened(request)
    if branch not in _USUAL_BRANCHES and _subject_words(branch):
        return _shortened(branch)
    said = [turn for turn in turns if turn.role in ("human", "agent")] or turns
    first = min(said, key=lambda turn: turn.role != "human", default=None)
    return _shortened(given or (first.text if first else "Empty session"))


def _subject_words(text: str) -> int:
    found = words(_FLAG_OR_COMMAND.sub("", text[: TITLE_CHARS * 2]))
    return sum(len(word) > 1 and not word.isdigit() and word not in _EMPTY_WORDS for word in found)


def _typed_part(prompt: str) -> str:
    """Without pasted code, and the rules and boxes that a terminal draws."""
    lines = (line.strip("─━═│ ") for _, line in prose_lines(for_joining(prompt[:SAMPLED_CHARS])))
    return " ".join(lines)


def _shortened(text: str) -> str:
    line = " ".join(for_joining(text[:SAMPLED_CHARS]).split())
    return line if len(line) <= TITLE_CHARS else opening(line, TITLE_CHARS - 3) + "..."
