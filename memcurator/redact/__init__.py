"""Replace secrets and personal data with placeholders, and leave engineering prose alone.

Every stored or sent text passes through here. A rule is compiled and run only when the text holds
one of its hints, and each pattern starts at a boundary or is bounded, so time stays linear.
"""

from memcurator.redact import credentials, keys, personal
from memcurator.redact.rule import compiled, outline
from memcurator.text import clean

_RULES = (*keys.RULES, *credentials.RULES, *personal.RULES)
_HINTS = [(hint, number) for number, rule in enumerate(_RULES) for hint in rule.hints]
_PASSES = 4  # hiding one secret can lay bare another that touched it


def redact(text: str) -> str:
    """The text, cleaned of invisible characters, with a placeholder for each secret."""
    return _scan(text)[0]


def secrets_in(text: str) -> list[str]:
    """The kinds of thing that `redact` would hide, each named once."""
    return _scan(text)[1]


def is_redacted(text: str) -> bool:
    return bool(compiled(r"\[redacted [a-z ]+\]").search(text))


def _scan(text: str) -> tuple[str, list[str]]:
    text = clean(text)
    shape = outline(text)
    hinted = sorted({number for hint, number in _HINTS if hint in shape})
    kinds = []
    for _ in range(_PASSES):
        before = text
        for number in hinted:
            rule = _RULES[number]
            if (hidden := rule.apply(text)) != text:
                text = hidden
                kinds.append(rule.kind)
        if text == before:
            break
    return text, list(dict.fromkeys(kinds))
