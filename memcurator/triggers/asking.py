"""How a model is told the trigger language, and what is kept of the triggers that it writes."""

from contextlib import suppress

import msgspec

from memcurator.errors import MemcuratorError
from memcurator.llm.json_request import TEXT, list_of, record
from memcurator.model.triggers import CONDITIONS, MAX_TRIGGERS, MOMENTS, Trigger
from memcurator.redact import is_redacted

LANGUAGE = f"""\
`when` is a list of 0 to {MAX_TRIGGERS} triggers, each a moment at which a hook shows the rule to \
the agent. Ask what it types or touches just before it needs the rule, not which words the rule \
holds. Values are lists of patterns, any of which may match; * is any text. A trigger has exactly \
one of:
- runs: one simple shell command from its first word, such as "git commit*".
- edits: a path from the project's root, as in .gitignore.
- asked: a whole phrase in the human's prompt.
- fails: text in a failed command's output.
Narrow it with: writes, unless_writes (the new text or the whole call holds this, or does not; \
only with runs or edits), on_branch, after_editing, unless_edited (paths edited so far), \
unless_ran (commands since the last edit). A left-out step shows at the next one: \
{{"runs": ["git commit*"], "after_editing": ["src/**"], "unless_ran": ["make test*"], \
"stop": true}}. stop (only with runs or edits) refuses the call once, and is for a call that is \
almost surely wrong as it stands. A rule about tone or about all work gets no trigger."""

WHEN = list_of(
    record(**dict.fromkeys(MOMENTS + CONDITIONS, list_of(TEXT)), stop={"type": "boolean"})
)


def claimed_triggers(when: object) -> tuple[Trigger, ...]:
    """Those that are valid. One that names a secret could never match once it is redacted."""
    triggers = []
    for fields in when if isinstance(when, list) else [when]:
        if isinstance(fields, dict) and not is_redacted(str(fields)):
            given = {name: value for name, value in fields.items() if value}
            with suppress(msgspec.ValidationError, MemcuratorError):
                triggers.append(msgspec.convert(given, Trigger).checked())
    return tuple(dict.fromkeys(triggers))[:MAX_TRIGGERS]
