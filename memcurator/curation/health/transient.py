"""Entries that record how far some work had come, which is soon untrue."""

import re
from collections.abc import Iterable, Iterator

from memcurator.curation.health.remedies import pruning
from memcurator.model.health import Finding
from memcurator.model.memory import Entry

_TICKET = r"(?:(?:pr|mr|pull request|merge request|issue|ticket) ?[#!]?\d+|#\d+)"
_BRANCH = r"(?:feat|feature|fix|bugfix|hotfix|chore|wip|refactor)/[\w./-]+"
_IS = r"(?:is|are|was|were|has been|have been)(?: still| now| currently| not| yet| already| all)*"
_PENDING = (
    r"(?:open|merged|closed|approved|ready|pending|blocked|draft|a draft|unmerged|in review"
    r"|under review|awaiting|waiting|in progress|up for review|failing|green|red)"
)
_DOING = (
    r"(?:working|implementing|debugging|investigating|refactoring|migrating|fixing|rewriting"
    r"|adding|writing|waiting|blocked)"
)
_OPENING = r"(?:^|(?<=[.;] ))"

# What an entry records, and how that is worded.
_SIGNS = {
    "the state of a pull request or issue": (
        rf"{_TICKET}(?: \([^)]{{0,60}}\)| (?:for|on|with)(?: \S+){{1,5}}?)?:? "
        rf"(?:{_IS} {_PENDING}|(?:still |needs |awaits )(?:a )?(?:review|rebase|open)"
        rf"|{_PENDING}\b(?! \w)|awaiting|waiting|ready for|pending)",
        rf"(?:blocked (?:on|by)|waiting (?:on|for)|{_OPENING}(?:opened|merged|created)) {_TICKET}",
        rf"{_OPENING}(?:the |my |our )?(?:pr|pull request) {_IS} {_PENDING}",
    ),
    "the state of a branch": (
        r"(?:current|active|working) branch(?: is|:) (?!always|never|read|taken|shown|the\b)",
        rf"(?:currently|still|now|we are|we're|i am|i'm|working) on (?:the )?(?:branch |{_BRANCH})",
        rf"{_BRANCH}(?: branch)? (?:{_IS} {_PENDING}|needs (?:a |to be )?(?:rebas|merg))",
        r"\d+ commits? (?:ahead|behind)",
        r"(?:not yet|n't yet|yet to be) (?:been )?(?:merged|pushed|committed|reviewed)",
        r"(?:not|n't) (?:been )?(?:merged|pushed|committed|reviewed) yet",
    ),
    "task progress": (
        rf"{_OPENING}(?:todo|wip|in progress|next steps?|next up|up next|remaining(?: work| tasks)?"
        r"|current (?:task|status|focus)|progress|still to do) ?(?::|- |— )",
        rf"{_OPENING}(?:the )?next step is",
        rf"(?:{_OPENING}(?:currently|still|now)|we are|we're|i am|i'm)"
        rf"(?: currently| still| now)? {_DOING}",
        rf"{_OPENING}(?:i |we )?(?:just (?:finished|fixed|added)|still needs? to|left off)",
        rf"{_OPENING}working on (?![^.;:]* (?:is|are|needs|requires|means) )",
        r"(?:phase|step|task|milestone|sprint) \d+(?: of \d+)?(?: is|:)?(?: now)? "
        r"(?:complete|done|finished|in progress)",
        r"\d+(?: of | out of |/)\d+ (?:\w+ ){0,2}"
        r"(?:done|completed?|migrated|converted|passing|finished)",
        r"\d+ ?% (?:done|complete)|(?:half|halfway|almost|nearly) (?:done|finished)",
        r"(?:is|are) (?:still|currently) (?:in progress|failing|underway|being \w+ed)",
        rf"all \d+ tests (?:now |are )*pass|{_OPENING}all tests (?:now pass|are (?:now )?passing)",
    ),
    "one day's work": (
        r"(?:earlier today|later today|this (?:morning|afternoon|sprint)|for today|tonight)\b",
        r"(?:ed|ue|ish|ume) (?:(?:it|this|that) )?(?:today|yesterday|tomorrow)\b(?!')",
        rf"{_OPENING}(?:today|yesterday|tomorrow|(?:in )?this session),? (?:we|i)\b",
    ),
}
_PATTERNS = {what: re.compile("|".join(signs)) for what, signs in _SIGNS.items()}
# Every sign holds one of these, and looking for them first is several times quicker.
_HINT = re.compile(
    r"\d|/|branch|yet|todo|wip|progress|next|remaining|current|still|now|we\b|\bi\b|working|just"
    r"|left off|day|morrow|night|this |done|finished|\bpr\b|pull request|all tests"
)
_QUOTED = re.compile(r"\"[^\"]*\"|“[^”]*”|`[^` ]* [^`]*`")
# After one of these, the same words belong to a rule: "When step 2 is done, ...".
_RULE = re.compile(
    r"\b(?:when|whenever|if|unless|once|after|before|while|always|never|must|should|don't|do not"
    r"|avoid|such as|like|e\.g)\b|\b(?:that|which) (?:\w+ )?$|\b(?:that|which) \w+$"
)


def find(entries: Iterable[Entry]) -> Iterator[Finding]:
    for entry in entries:
        if not entry.confirmed and (reason := why_transient(entry.text)):
            yield Finding("transient", (entry.id,), reason, *pruning(entry))


def why_transient(text: str) -> str:
    """Empty for a text that will still hold next month."""
    text = text.lower()
    if not _HINT.search(text):
        return ""
    text = _QUOTED.sub("_", text).replace("`", "").replace("*", "").replace("’", "'")
    for what, pattern in _PATTERNS.items():
        for found in pattern.finditer(text):
            if not _RULE.search(text[: found.start()].rpartition(". ")[2]):
                return f"it records {what}, which is soon out of date"
    return ""
