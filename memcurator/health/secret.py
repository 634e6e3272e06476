"""Rules that hold a secret, and entries that only ever existed to record one."""

import re
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from memcurator.health.remedies import pruning
from memcurator.health.rules import row_of
from memcurator.model.changes import Edit
from memcurator.model.health import Finding
from memcurator.model.memory import Entry
from memcurator.model.proposal import Option
from memcurator.model.rule import Rule
from memcurator.redact import redact, secrets_in
from memcurator.rulefiles.tree import RuleFile
from memcurator.text_file import bare

_CREDENTIAL = re.compile(r"\[redacted (private key|key|token|password)\]")
_FEW_WORDS = 8


def find(entries: Iterable[Entry]) -> Iterator[Finding]:
    """Writes are redacted, so a secret here was edited in or predates the rule that finds it."""
    for entry in entries:
        rules = (Rule.of(entry),)
        erase = f"`memcurator forget {entry.id}` erases it from history too"
        if kinds := secrets_in(entry.text):
            reason = f"its text holds private data: {', '.join(kinds)}"
            hidden = replace(entry, text=redact(entry.text))
            rules, fix = (Rule.of(hidden),), Edit(entry.id, hidden.text, rev=entry.rev)
            yield Finding("secret", rules, reason, (Option(f"redact it; {erase}", (fix,)),))
        elif kinds := secrets_in("\n".join(f"{s.ref}\n{s.quote}" for s in entry.sources)):
            reason = f"one of its sources holds private data: {', '.join(kinds)}"
            yield Finding("secret", rules, reason, advice=erase)
        elif not entry.confirmed and _is_husk(entry.text):
            reason = "it says little but a secret, and that was redacted"
            yield Finding("secret", rules, reason, *pruning(entry))


def in_file(file: RuleFile) -> Iterator[Finding]:
    """Addresses and home folders are private too, but a rule may well name them."""
    for at, (line, redacted) in enumerate(zip(file.content.lines, file.redacted, strict=True), 1):
        hidden = [mark[1] for mark in _CREDENTIAL.finditer(redacted) if mark[0] not in line]
        if hidden and bare(line) != bare(redacted):
            reason = f"it holds a {hidden[0]}, in a file that agents send to a model"
            advice = f"take it out of the file, and change the {hidden[0]}"
            yield Finding("secret", (row_of(file, at),), reason, advice=advice)


def _is_husk(text: str) -> bool:
    rest, secrets = _CREDENTIAL.subn("", text)
    return secrets > 0 and len(rest.split()) <= _FEW_WORDS
