"""A summary with no model: the session's own sentences, picked by place and by wording."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice

from memcurator.model.memory import Summary
from memcurator.model.transcript import Transcript, Turn
from memcurator.redact import redact
from memcurator.text import one_line, shorten, wording

ASSEMBLED = "assembled"
TITLE_LENGTH = 80

_SENTENCE_LENGTH = 150
_TURNS_READ = 12  # for each part, so that a session of any length costs about the same
_FILES_NAMED = 3

_NOT_PROSE = re.compile(r"```.*?(?:```|\Z)|^[ \t]*(?:[|>$]|#+ |at |File \")[^\n]*", re.S | re.M)
_MARKUP = re.compile(r"^[ \t]*(?:[-*+•] +|\d+[.)] +)?(?:\[[ x]\] )?|\*\*|[✅✓❌⚠️🎉]", re.M)
_LINK = re.compile(r"\[([^\]\n]{1,200})\]\([^)\n]{1,400}\)")
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)(?<!vs\.)\s+|(?<=[。！？])|\n")
_FILLER = re.compile(
    r"(?i)(?:(?:ok(?:ay)?|yes|yeah|yep|great|perfect|excellent|good|done|sure|thanks|hi|hey|hello"
    r"|so|also|and|now|alright|cool|nice|got it|you're right|good catch)\s*[,!.:—-]+\s*"
    r"|(?:can|could|would) you |please |i(?:'d| would) like you to |i (?:want|need) you to )*"
)
_NARRATION = re.compile(r"(?i)(?:now,? )?(?:let me|i'll (?:now )?(?:check|look|read|start)|here)\b")
_STEERING = re.compile(
    r"(?i)(?:go ahead|go on|continue|proceed|keep going|commit|push|try again|looks good|thanks?"
    r"|that|it|this|no|do it|still|same)\b"
)
_DECISION = re.compile(
    r"(?i)\b(?:decided|decision:|settled on|opted|chose|(?:go|going|went|stick|sticking) with"
    r"|let'?s (?:use|keep|drop|switch)|we(?:'ll| will) (?:use|keep)|switched (?:to|from)"
    r"|instead of|rather than|from now on)(?!\w)"
)
_OUTCOME = re.compile(
    r"(?i)^(?:i(?:'ve| have)? (?:also |now )?)?(?:(?:fix|add|implement|creat|updat|remov|renam|mov"
    r"|replac|refactor|chang|merg|committ|push|releas|migrat|resolv|revert|delet|switch)ed"
    r"|wrote|rewrote|built|made)\b|\b(?:root cause|the (?:cause|fix|bug|problem) (?:is|was)"
    r"|now \w+s|(?:is|are) now|(?:tests?|checks?) (?:now )?pass\w*|(?:is|are) (?:done|fixed"
    r"|complete|merged|in place))\b"
)
_OPEN = re.compile(
    r"(?i)\b(?:still (?:needs?|fail\w*|open|to|missing|broken)|not yet|remaining:|remains? (?:to"
    r"|open)|todo|follow-up|next steps?|left to|(?:did not|didn't|could not|couldn't|have not"
    r"|haven't|wasn't able to) (?:run|test|verif|fix|commit|push)\w*|untested|you(?:'ll| will)"
    r" need to|want me to|shall i|should i)(?!\w)"
)
_EDITING_TOOL = re.compile(r"(?i)edit|write|patch|replace|create")


def assemble(transcript: Transcript) -> Summary:
    messages = transcript.messages
    asked = [turn for turn in messages if turn.role == "human"]
    replies = _final_replies(messages)
    taken: set[str] = set()
    goals = _fill(_goals(asked), 170, taken)
    left_open = _fill(_left_open(messages), 110, taken)
    outcomes = _fill(_outcomes(replies), 200, taken)
    decisions = _fill(_decisions(messages), 150, taken)
    parts = {
        "Goals": goals,
        "Decisions": decisions,
        "Outcomes": outcomes + _files_changed(transcript.turns),
        "Open": left_open,
    }
    title = redact(one_line(transcript.session.title)) or next(iter(goals), "Untitled session")
    return Summary(shorten(title, TITLE_LENGTH), summary_text(parts) or title, ASSEMBLED)


def summary_text(parts: Mapping[str, Sequence[str]]) -> str:
    """One labelled line for each part that has something to say."""
    return "\n".join(
        f"{label}: {' '.join(map(_with_full_stop, sentences))}"
        for label, sentences in parts.items()
        if sentences
    )


def _with_full_stop(sentence: str) -> str:
    return sentence if sentence.endswith(tuple(".!?。！？")) else sentence.rstrip(":;,") + "."


def _fill(sentences: Iterable[str], room: int, taken: set[str]) -> list[str]:
    """The first few sentences that fit, leaving out any that another part has."""
    chosen: list[str] = []
    for sentence in islice(sentences, _TURNS_READ):
        short = shorten(sentence, _SENTENCE_LENGTH)
        if wording(short) not in taken and (len(short) <= room or not chosen):
            taken.add(wording(short))
            chosen.append(short)
            room -= len(short)
    return chosen


def _sentences(turn: Turn) -> list[str]:
    prose = _MARKUP.sub("", _LINK.sub(r"\1", _NOT_PROSE.sub("", redact(turn.text))))
    bare = (_FILLER.sub("", one_line(each), count=1) for each in _SENTENCE_END.split(prose))
    return [_capitalised(each) for each in bare if _says_something(each)]


def _capitalised(sentence: str) -> str:
    is_word = sentence.partition(" ")[0].isalpha() and sentence.partition(" ")[0].islower()
    return sentence[0].upper() + sentence[1:] if is_word else sentence


def _says_something(sentence: str) -> bool:
    # Chinese and Japanese put no spaces between words.
    long_enough = sentence.count(" ") >= 2 or (len(sentence) >= 8 and not sentence.isascii())
    return long_enough and sum(map(str.isalpha, sentence)) > len(sentence) / 2


def _goals(asked: Sequence[Turn]) -> Iterator[str]:
    """The opening request, then how each later request of some substance begins."""
    requests = (_sentences(turn) for turn in asked[:_TURNS_READ] if turn.kind in ("", "pasted"))
    said = filter(None, requests)
    yield from next(said, [])[:2]
    for first, *_ in said:
        if len(first) > 30 and not (_STEERING.match(first) or _DECISION.search(first)):
            yield first


def _final_replies(messages: Sequence[Turn]) -> list[Turn]:
    """The agent's last word on each request, latest first."""
    following = chain((turn.role for turn in messages[1:]), ["human"])
    pairs = zip(messages, following, strict=False)
    return [turn for turn, then in pairs if turn.role == "agent" and then == "human"][::-1]


def _outcomes(replies: Sequence[Turn]) -> Iterator[str]:
    """What each reply reports as done; failing that, how the last ones begin."""
    statements = [
        [each for each in _sentences(turn) if _is_statement(each)] for turn in replies[:_TURNS_READ]
    ]
    reports = [list(filter(_OUTCOME.search, each)) for each in statements]
    best = [each for each in (reports if any(reports) else statements) if each]
    yield from (each[0] for each in best)
    yield from (sentence for each in best for sentence in each[1:])


def _is_statement(sentence: str) -> bool:
    return not (sentence.endswith((":", "?")) or _NARRATION.match(sentence))


def _decisions(messages: Sequence[Turn]) -> Iterator[str]:
    """The human's choices before the agent's, and the latest first, since they overrule."""
    for role in ("human", "agent"):
        spoken = (
            turn for turn in reversed(messages) if turn.role == role and turn.kind != "pasted"
        )
        deciding = (turn for turn in islice(spoken, 200) if _DECISION.search(turn.text))
        for turn in islice(deciding, _TURNS_READ):
            yield from filter(_is_statement, filter(_DECISION.search, _sentences(turn)))


def _left_open(messages: Sequence[Turn]) -> Iterator[str]:
    if not messages:
        return
    last = messages[-1]
    if last.role == "agent":
        yield from (each for each in _sentences(last) if _OPEN.search(each) and each[-1] != ":")
    elif len(messages) > 1:
        requests = (each for each in _sentences(last)[:1] if not _STEERING.match(each))
        yield from (f"No reply yet to: {each}" for each in requests)


def _files_changed(turns: Sequence[Turn]) -> list[str]:
    edits: dict[str, int] = {}
    for turn in turns:
        if turn.paths and not turn.failed and _EDITING_TOOL.search(turn.tool):
            for path in turn.paths:
                edits[path] = edits.get(path, 0) + 1
    most_edited = sorted(edits, key=lambda path: -edits[path])[:_FILES_NAMED]
    names = dict.fromkeys(re.split(r"[/\\]", redact(one_line(path)))[-1] for path in most_edited)
    more = f" and {len(edits) - len(names)} more" if len(edits) > len(names) else ""
    return [f"Changed {', '.join(names)}{more}"] if names else []
