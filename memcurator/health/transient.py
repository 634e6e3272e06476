"""Entries that record how far some work had come, which is soon untrue."""

import re
from collections.abc import Iterable, Iterator

from memcurator.health.remedies import pruning
from memcurator.model.health import Finding
from memcurator.model.memory import Entry

_PULL = r"(?:pr|mr|pull request|merge request)"
_TICKET = rf"(?:(?:{_PULL}|issue|ticket) ?[#!]?\d+|#\d+)"
_BRANCH = r"(?:feat|feature|fix|bugfix|hotfix|chore|wip|refactor)/[\w./-]+"
_IS = r"(?:is|are|was|were|has been|have been)(?: still| now| currently| not| yet| already| all)*"
_PENDING = (
    r"(?:open|merged|closed|approved|ready|pending|blocked|draft|a draft|unmerged|in review"
    r"|under review|awaiting|waiting|in progress|up for review|failing|green|red)\b"
)
_DOING = (
    r"(?:working|implementing|debugging|investigating|refactoring|migrating|fixing|rewriting"
    r"|adding|writing|waiting|blocked|on (?:step|phase|task))"
)
_DONE = r"(?:done|completed?|finished|migrated|converted|passing|fixed|implemented)"
_WE = r"(?:we are|we're|i am|i'm)"
_SHIPPED = r"(?:been )?(?:merged|pushed|committed|reviewed)"


class _Signs:
    """Patterns for one lower-case sentence. They are tried only on a text that holds a hint."""

    def __init__(self, hints: str, *signs: str) -> None:
        self.hints = hints.split("|")
        self.pattern = re.compile("|".join(signs))


_SIGNS = {
    "the state of a pull request or issue": _Signs(
        "#|pr | pr|mr | request|issue|ticket|review",
        rf"{_TICKET}(?: \([^)]{{0,60}}\)| (?:for|on|with)(?: \S+){{1,5}}?)?:? {_IS} {_PENDING}",
        rf"{_TICKET}:? (?:{_PENDING}(?! \w)|(?:still )?needs (?:a )?(?:review|rebase)|still open)",
        rf"{_TICKET}\b.{{0,80}}\b(?:awaiting|waiting (?:on|for)|ready (?:for|to)|pending review)",
        rf"(?:blocked (?:on|by)|waiting (?:on|for)|^(?:opened|merged|created|draft)) {_TICKET}",
        rf"^(?:the |my |our )?{_PULL} {_IS} {_PENDING}|^needs? to .{{0,60}}{_TICKET}",
        r"^(?:waiting (?:on|for)|awaiting) .{0,40}review",
    ),
    "the state of a branch": _Signs(
        "branch|/|commit|yet",
        r"(?:current|active|working) branch(?: is|:) (?!always|never|read|taken|shown|the\b)",
        rf"(?:currently|still|now|{_WE}|working) on (?:the )?(?:branch |{_BRANCH})",
        rf"(?:{_BRANCH}(?: branch)?|^branch \S+) (?:{_IS} {_PENDING}|has the|needs (?:a )?rebas)",
        r"^(?:the |our |my )?(?:fix|work|changes?) (?:is|are) on (?:the \S+ )?branch",
        r"\d+ commits? (?:ahead|behind)|^committed as \w*\d|^uncommitted changes in \S+$",
        rf"(?:not yet|n't yet|yet to be) {_SHIPPED}|(?:not|n't) {_SHIPPED} yet",
    ),
    "task progress": _Signs(
        "todo|wip|prog|next|remain|curr|still|status|so far|now|we|i |i'|just|left|work|all t",
        r"^(?:todo|wip|(?:work )?in progress|next(?: steps?| up)?|remaining(?: work| tasks)?"
        r"|current (?:task|status|focus)|progress|still to do) ?(?::|- |— )",
        rf"^(?:the )?next step is|^status: (?:{_PENDING}|{_DONE})|^so far\b",
        rf"^(?:(?:right )?now |currently |still )?(?:{_WE} )?(?<= )(?:currently |still )?{_DOING}",
        rf"^(?:i(?: have|'ve)?|(?:i |we )?just) {_DONE}|^(?:i |we )?(?:still need|left off)",
        r"^working on (?!.* (?:is|are|needs|requires|means) )",
        rf"^all tests (?:now pass|{_IS} passing)",
    ),
    "how far some work has come": _Signs(
        "done|complet|finished|migrated|converted|pass|progress|still|curr",
        rf"(?:phase|step|task|milestone|sprint) \d+(?: of \d+)?(?: is|:)?(?: now)? {_DONE}",
        rf"\d(?: of | out of |/)\d+ (?:\w+ ){{0,3}}{_DONE}|all \d+ tests (?:now |are )*pass",
        rf"(?:\d ?%|half|halfway|almost|nearly) {_DONE}|{_IS} (?:in progress|underway)\.?$",
        r"(?:is|are) (?:still|currently) (?:in progress|failing|underway|being \w+ed)",
    ),
    "one day's work": _Signs(
        "day|morrow|night|this |moment",
        r"(?:(?:earlier|later|for|as of) today|this (?:morning|afternoon|sprint)|tonight)\b(?!')",
        r"(?:ed|ue|ish|ume) (?:(?:it|this|that) )?(?:today|yesterday|tomorrow)\b(?!')",
        r"^(?:today|yesterday|tomorrow|(?:in )?this session),? (?:we|i|\w+ed)\b",
        r"until (?:tomorrow|(?:mon|tues|wednes|thurs|fri)day)|(?:red|failing|down) at the moment",
    ),
}
_SENTENCE_END = re.compile(r"(?<!e\.g)(?<!i\.e)[.;] ")
_QUOTED = re.compile(r"\"[^\"]*\"|“[^”]*”|`[^` ]* [^`]*`")
# After one of these, the same words belong to a rule: "When step 2 is done, ...".
_RULE = re.compile(
    r"\b(?:when|whenever|if|unless|once|after|before|while|always|never|must|should|don't|do not"
    r"|avoid|such as|like|e\.g)\b|\b(?:that|which) (?:\w+ ?)?$"
)


def find(entries: Iterable[Entry]) -> Iterator[Finding]:
    for entry in entries:
        if not entry.confirmed and (reason := why_transient(entry.text)):
            yield Finding("transient", (entry.id,), reason, *pruning(entry))


def why_transient(text: str) -> str:
    """Empty for a text that will still hold next month."""
    text = _QUOTED.sub("_", text.lower()).replace("`", "").replace("*", "").replace("’", "'")
    if " because " in text:  # a reason makes it a lesson, whatever else it says
        return ""
    sentences = _SENTENCE_END.split(text)
    for what, signs in _SIGNS.items():
        if not any(map(text.__contains__, signs.hints)):
            continue
        for sentence in sentences:
            found = signs.pattern.search(sentence)
            if found and not _RULE.search(sentence[: found.start()]):
                return f"it records {what}, which is soon out of date"
    return ""
