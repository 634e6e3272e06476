"""A summary with no model: the session's own sentences, picked by place and by wording."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice

from memcurator.language.markdown import prose_lines, without_markup
from memcurator.language.sentences import sentences as sentences_of
from memcurator.language.words import has_unspaced, terms
from memcurator.model.memory import Summary
from memcurator.model.transcript import Transcript, Turn
from memcurator.redact import redact
from memcurator.text import one_line, shorten

Terms = frozenset[str]

ASSEMBLED = "assembled"
TITLE_LENGTH = 80

_SENTENCE_LENGTH = 170
_TURNS_READ = 30  # for each part, so that a session of any length costs about the same
_CHARACTERS_READ = 20_000  # of each turn
_SENTENCES_READ = 40
_TYPED_LENGTH = 1200  # a longer message was most likely pasted
_FILES_NAMED = 3

_NOT_PROSE = ("|", ">", "$", "#", "at ", 'File "')
_TICK = re.compile(r"[✅✓❌⚠️🎉]")
_HEADING = re.compile(r"^# +(?:Plan ?: *)?(.+)", re.M)
_PLAIN_WORD = re.compile(r"[a-z']+,?")
_FILLER = re.compile(
    r"(?i)(?:ok(?:ay)? |(?:ok(?:ay)?|yes|yeah|yep|great|perfect|excellent|good|done|sure|thanks|hi"
    r"|hey|hello|hmm|so|also|now|alright|cool|understood|you're right|good catch) ?[,!.:—-]+ ?"
    r"|(?P<asks>(?:can|could|would) you )|please |i(?:'d like| would like| want| need) you to )*"
)
_NARRATION = re.compile(r"(?i)(?:now,? )?(?:let me|i'll (?:now )?(?:check|look|read|start)|here)\b")
_REQUEST = re.compile(
    r"(?i)(?:now |next |also |let'?s |(?:can|could) we |we (?:\w+ )?(?:need|want) to )*(?:add|build"
    r"|change|create|delete|document|fix|implement|improve|investigate|make|migrate|move|refactor"
    r"|remove|rename|replace|show|support|update|upgrade|write) (?!it\b|that\b|th[eo]se\b|sure)"
)
_CHOICE = re.compile(
    r"(?i)\b(?:decided|settled on|opted|chose|(?:go|going|went|stick|sticking) with"
    r"|we(?:'ll| will) (?:use|keep))\b|^decision:"
    r"|^(?:i(?:'ve|'ll)? )?(?:us|keep|kept|switch)\w* .*\b(?:instead of|rather than)\b"
)
_HUMAN_CHOICE = re.compile(
    rf"{_CHOICE.pattern}|\b(?:let'?s (?:use|keep|drop|switch|not)|i(?:'d)? prefer|i'd (?:go|rather)"
    r"|we (?:don't |do not )?want|from now on)\b|^(?:and )?(?:never|always) "
)
_CAUSE = re.compile(r"(?i)\b(?:root cause|the (?:cause|bug|problem|issue) (?:is|was)|caused by)\b")
_DONE = re.compile(
    r"(?i)^(?:i(?:'ve| have)? (?:also |now )?)?(?:(?:fix|add|implement|creat|updat|remov|renam|mov"
    r"|replac|refactor|chang|merg|releas|migrat|resolv|revert|delet|switch)ed|wrote|rewrote|built"
    r"|made)\b|\b(?:the fix (?:is|was)|\S+ now \w+s|(?:is|are) (?:now|done|fixed|complete))\b"
)
_CHORE = re.compile(r"(?i)\b(?:pass(?:es|ed|ing)?|lint|committed|pushed|amended)\b")
_OPEN = re.compile(
    r"(?i)\b(?:still (?:needs?|fail\w*|open|to|missing|broken)|not yet|remaining:|remains? (?:to"
    r"|open)|todo|follow-up|next steps?|left to|(?:did not|didn't|could not|couldn't|have not"
    r"|haven't|wasn't able to) (?:run|test|verif|fix|commit|push)\w*|untested|you(?:'ll| will)"
    r" need to|want me to|would you like me to|shall i|should i)(?!\w)"
)
_EDITING_TOOL = re.compile(r"(?i)edit|write|patch|replace|create")


def assemble(transcript: Transcript) -> Summary:
    messages = transcript.messages
    replies = [_statements(turn) for turn in _final_replies(messages)]
    taken: list[Terms] = []
    goals = _fill(_goals(transcript.turns), 170, taken)
    title = _title(transcript, goals)
    left_open = _fill(_left_open(messages), 110, taken)
    decisions = _fill(_decisions(messages, replies), 140, taken)
    goal = frozenset(terms(" ".join([title, *goals])))
    outcomes = _fill(_outcomes(replies, goal), 260, taken)
    parts = {
        "Goals": goals,
        "Decisions": decisions,
        "Outcomes": outcomes + _files_changed(transcript.turns),
        "Open": left_open,
    }
    return Summary(title, summary_text(parts) or title, ASSEMBLED)


def summary_text(parts: Mapping[str, Sequence[str]]) -> str:
    """One labelled line for each part that has something to say."""
    return "\n".join(
        f"{label}: {' '.join(map(_with_full_stop, sentences))}"
        for label, sentences in parts.items()
        if sentences
    )


def _with_full_stop(sentence: str) -> str:
    return sentence if sentence.endswith(tuple(".!?。！？")) else sentence.rstrip(":;, ") + "."


def _title(transcript: Transcript, goals: Sequence[str]) -> str:
    """The session's own, unless that is just its first words, which a goal puts better."""
    title = redact(one_line(transcript.session.title))
    opening = next((turn.text for turn in transcript.turns if turn.role == "human"), "")
    if goals and one_line(redact(opening)).startswith(title.removesuffix("...")):
        title = goals[0].rstrip(": ") if goals[0].endswith("...") else goals[0].rstrip(".: ")
    return shorten(title, TITLE_LENGTH) or "Untitled session"


def _fill(sentences: Iterable[str], room: int, taken: list[Terms]) -> list[str]:
    """The first few sentences that fit, leaving out any that has been said in other words."""
    chosen: list[str] = []
    for sentence in islice(sentences, 6):
        short = shorten(sentence, _SENTENCE_LENGTH)
        about = frozenset(terms(short) or [short])
        is_new = all(len(about & said) < 0.8 * len(about) for said in taken)
        if is_new and (len(short) <= room or not chosen):
            taken.append(about)
            chosen.append(short)
            room -= len(short)
    return chosen


def _sentences(turn: Turn) -> list[str]:
    text = redact(turn.text)[:_CHARACTERS_READ]
    lines = (line for _, line in prose_lines(text) if not line.startswith(_NOT_PROSE))
    said = (each for line in lines for each in sentences_of(_TICK.sub("", without_markup(line))))
    sentences = (shorten(one_line(each), _TYPED_LENGTH) for each in said)
    return list(islice(filter(_says_something, map(_tidied, sentences)), _SENTENCES_READ))


def _tidied(sentence: str) -> str:
    """`ok, can you fix it?` becomes `Fix it`."""
    if filler := _FILLER.match(sentence):
        sentence = sentence[filler.end() :].removesuffix("?" if filler["asks"] else "")
    word = sentence.partition(" ")[0]
    return sentence[0].upper() + sentence[1:] if _PLAIN_WORD.fullmatch(word) else sentence


def _says_something(sentence: str) -> bool:
    long_enough = len(sentence) >= 8 if has_unspaced(sentence) else sentence.count(" ") >= 2
    return long_enough and sum(map(str.isalpha, sentence)) > len(sentence) / 2


def _statements(turn: Turn) -> list[str]:
    sentences = _sentences(turn)
    return [each for each in sentences if not (each.endswith((":", "?")) or _NARRATION.match(each))]


def _both_ends(turns: Sequence[Turn]) -> Sequence[Turn]:
    half = _TURNS_READ // 2
    return turns if len(turns) <= _TURNS_READ else [*turns[:half], *turns[-half:]]


def _goals(turns: Sequence[Turn]) -> Iterator[str]:
    """The opening request or plan, then later messages that ask for new work."""
    asked = (
        turn
        for turn in turns
        if (turn.role, turn.kind) in (("human", ""), ("human", "pasted"), ("injected", "plan"))
    )
    said = filter(None, map(_requested, _both_ends(list(asked))))
    opening = next(said, [])
    yield from opening[:1]
    yield from filter(_REQUEST.match, opening[1:])
    yield from opening[1:2]
    yield from (first for first, *_ in said if len(first) > 30 and _REQUEST.match(first))


def _requested(turn: Turn) -> list[str]:
    if turn.kind == "plan" and (heading := _HEADING.search(redact(turn.text))):
        return [one_line(heading[1])]
    return _sentences(turn)


def _decisions(messages: Sequence[Turn], replies: Sequence[Sequence[str]]) -> Iterator[str]:
    """The human's choices before the agent's, and the latest first, since they overrule."""
    own = (turn for turn in reversed(messages) if turn.role == "human" and turn.kind != "pasted")
    for turn in islice((turn for turn in own if len(turn.text) < _TYPED_LENGTH), 3 * _TURNS_READ):
        yield from filter(_HUMAN_CHOICE.search, _statements(turn))
    for reply in reversed(replies):
        yield from filter(_CHOICE.search, reply)


def _final_replies(messages: Sequence[Turn]) -> Sequence[Turn]:
    """The agent's last word on each request."""
    pairs = zip(messages, [*(turn.role for turn in messages[1:]), "human"], strict=False)
    return _both_ends([turn for turn, then in pairs if (turn.role, then) == ("agent", "human")])


def _outcomes(replies: Sequence[Sequence[str]], goal: Terms) -> list[str]:
    """Causes found and work done, above all on the goal, and late in the session."""
    scores = {}
    for number, reply in enumerate(replies, 1):
        for place, sentence in enumerate(reply):
            cue = 1.2 if _CAUSE.search(sentence) else 1 if _DONE.search(sentence) else 0
            if cue or place == 0:
                about = frozenset(terms(sentence))
                on_goal = len(about & goal) / (min(len(about), len(goal)) or 1)
                substance = min(len(about), 8) / 8 - bool(_CHORE.search(sentence))
                position = number / len(replies) / 2 + 0.5 / (place + 1)
                scores[sentence] = 1.5 * cue + 1.5 * on_goal + substance + position
    ranked = sorted(scores, key=lambda sentence: -scores[sentence])
    return ranked[:1] + [each for each in ranked[1:] if scores[each] >= 0.6 * scores[ranked[0]]]


def _left_open(messages: Sequence[Turn]) -> Iterator[str]:
    if len(messages) < 2:
        return
    sentences = _sentences(messages[-1])
    if messages[-1].role == "agent":
        yield from (each for each in sentences if _OPEN.search(each) and not each.endswith(":"))
    else:
        yield from (f"No reply yet to: {each}" for each in sentences[:1] if len(each) > 30)


def _files_changed(turns: Sequence[Turn]) -> list[str]:
    edits = (turn for turn in turns if turn.paths and _EDITING_TOOL.search(turn.tool))
    counts = Counter(path for turn in edits if not turn.failed for path in turn.paths)
    most_edited = (redact(one_line(path)) for path, _ in counts.most_common(_FILES_NAMED))
    names = dict.fromkeys(shorten(re.split(r"[/\\]", path)[-1], 40) for path in most_edited)
    more = f" and {len(counts) - len(names)} more" if len(counts) > len(names) else ""
    return [f"Changed {', '.join(names)}{more}"] if names else []
