"""What a rule stands under may narrow it, or turn it round."""

import re

from memcurator.rulefiles.tree import Node

_REVERSES = re.compile(
    r"[❌✗🚫⛔]|禁止|\b(?:don'?ts?|not|never|avoid|forbidden|bad|wrong|incorrect|anti-?patterns?"
    r"|mistakes|deprecated|rejected|out of scope|examples?)\b",
    re.IGNORECASE,
)
_OCCASIONS = "when|before|after|if|while|for|in|on|during|unless|only"
_PARTS = (
    "front-?end|back-?end|server|client|web|mobile|desktop|ios|android|windows|linux|macos"
    "|production|staging|local|ci|legacy|python|go|rust|java|kotlin|swift|ruby|php|c|sql|shell"
    "|bash|javascript|typescript|css|html|yaml|markdown|makefiles?"
)
_NARROWS = re.compile(rf"^\W*(?:{_OCCASIONS})\b|\b(?:{_PARTS})\b|`|\w/", re.IGNORECASE)


def limits(rule: Node) -> list[Node]:
    """All but the headings that only name a subject, such as "Testing"."""
    return [each for each in rule.ancestors if each.kind != "heading" or _is_limiting(each)]


def covers(wide: Node, narrow: Node) -> bool:
    """Whether the first holds wherever the second does, and in the same sense."""
    ours, theirs = _words(wide), _words(narrow)
    is_reversed = any(map(_REVERSES.search, theirs - ours))
    return ours <= theirs and not is_reversed and not _are_parallel(wide, narrow)


def _is_limiting(heading: Node) -> bool:
    return bool(_REVERSES.search(heading.text) or _NARROWS.search(heading.text))


def _words(rule: Node) -> set[str]:
    return {each.text.rstrip(":： ").casefold() for each in limits(rule)}


def _are_parallel(one: Node, other: Node) -> bool:
    """Subsections of one section each describe a thing of their own: a module, a service."""
    ours, theirs = one.ancestors, other.ancestors
    return len(ours) > 2 and len(theirs) > 2 and ours[1] is theirs[1] and ours[2] is not theirs[2]
