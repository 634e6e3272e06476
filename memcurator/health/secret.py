"""Entries that hold a secret, or that only ever existed to record one."""

import re
from collections.abc import Iterable, Iterator

from memcurator.health.remedies import pruning
from memcurator.model.changes import Edit
from memcurator.model.health import Finding
from memcurator.model.memory import Entry
from memcurator.redact import redact, secrets_in

_CREDENTIAL = re.compile(r"\[redacted (?:private key|key|token|password)\]")
_FEW_WORDS = 8


def find(entries: Iterable[Entry]) -> Iterator[Finding]:
    """Writes are redacted, so a secret here was edited in or predates the rule that finds it."""
    for entry in entries:
        erase = f"`memcurator forget {entry.id}` erases it from history too"
        if kinds := secrets_in(entry.text):
            reason = f"its text holds private data: {', '.join(kinds)}"
            fix = Edit(entry.id, text=redact(entry.text), rev=entry.rev)
            yield Finding("secret", (entry.id,), reason, f"redact it; {erase}", (fix,))
        elif kinds := secrets_in("\n".join(f"{s.ref}\n{s.quote}" for s in entry.sources)):
            reason = f"one of its sources holds private data: {', '.join(kinds)}"
            yield Finding("secret", (entry.id,), reason, erase)
        elif not entry.confirmed and _is_husk(entry.text):
            reason = "it says little but a secret, and that was redacted"
            yield Finding("secret", (entry.id,), reason, *pruning(entry))


def _is_husk(text: str) -> bool:
    rest, secrets = _CREDENTIAL.subn("", text)
    return secrets > 0 and len(rest.split()) <= _FEW_WORDS
