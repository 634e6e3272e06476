"""The moments at which an agent is about to need an entry. See docs/reference/triggers.md."""

from collections.abc import Iterable
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from memcurator.errors import MemcuratorError
from memcurator.text import clean

MAX_TRIGGERS = 3
MAX_PATTERNS = 40
MAX_PATTERN = 200

MOMENTS = ("runs", "edits", "asked", "fails")
CONDITIONS = (
    "writes",
    "unless_writes",
    "on_branch",
    "after_editing",
    "unless_edited",
    "unless_ran",
)
_ONLY_FOR_CALLS = ("writes", "unless_writes", "stop")

Patterns = str | tuple[str, ...]  # any of them may match


class Trigger(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, gc=False):
    """One of the `MOMENTS`, narrowed by any `CONDITIONS`. Only `checked` vouches for that."""

    runs: Patterns = ()
    edits: Patterns = ()
    asked: Patterns = ()
    fails: Patterns = ()
    writes: Patterns = ()
    unless_writes: Patterns = ()
    on_branch: Patterns = ()
    after_editing: Patterns = ()
    unless_edited: Patterns = ()
    unless_ran: Patterns = ()
    stop: bool = False  # refuses the call once, where otherwise it would remind

    @property
    def patterns(self) -> dict[str, tuple[str, ...]]:
        """The fields that are set, the moment first."""
        return {
            name: (value,) if isinstance(value, str) else tuple(value)
            for name in MOMENTS + CONDITIONS
            if (value := getattr(self, name))
        }

    @property
    def moment(self) -> str:
        return next(iter(self.patterns))

    def with_patterns(self, patterns: dict[str, tuple[str, ...]]) -> "Trigger":
        """A lone pattern is kept as a string, so that equal triggers compare equal."""
        fields: dict[str, Any] = {}
        for name, given in patterns.items():
            distinct = tuple(dict.fromkeys(given))
            fields[name] = distinct[0] if len(distinct) == 1 else distinct
        return replace(self, **fields)

    def checked(self) -> "Trigger":
        """The trigger as it is stored, or an error that names the field at fault."""
        patterns = self.patterns
        moments = [f"`{name}`" for name in MOMENTS if name in patterns]
        if len(moments) != 1:
            found = f", not {' and '.join(moments)}" if moments else ""
            raise MemcuratorError(
                f"a trigger has exactly one of `runs`, `edits`, `asked` and `fails`{found}"
            )
        for name in _ONLY_FOR_CALLS:
            if getattr(self, name) and self.moment not in ("runs", "edits"):
                raise MemcuratorError(f"a trigger's `{name}` goes only with `runs` or `edits`")
        for name, given in patterns.items():
            if fault := _fault(given):
                raise MemcuratorError(f"a trigger's `{name}` {fault}")
        return Trigger(stop=self.stop).with_patterns(patterns)


def checked(when: Iterable[Trigger]) -> tuple[Trigger, ...]:
    """An entry's `when` as it is stored, or an error that names the field at fault."""
    triggers = tuple(dict.fromkeys(trigger.checked() for trigger in when))
    if len(triggers) > MAX_TRIGGERS:
        raise MemcuratorError(f"`when` holds at most {MAX_TRIGGERS} triggers, not {len(triggers)}")
    return triggers


def joined(*groups: Iterable[Trigger]) -> tuple[Trigger, ...]:
    """The triggers of entries that become one, which may still be more than one entry can hold.

    When they are too many, those that differ only in their moment's patterns become one trigger,
    and stops come first.
    """
    triggers = tuple(dict.fromkeys(trigger for group in groups for trigger in group))
    if len(triggers) <= MAX_TRIGGERS:
        return triggers
    alike: dict[Trigger, tuple[str, ...]] = {}
    for trigger in sorted(triggers, key=lambda each: not each.stop):
        kind = trigger.with_patterns({trigger.moment: ("*",)})
        alike[kind] = alike.get(kind, ()) + trigger.patterns[trigger.moment]
    return tuple(
        kind.with_patterns({kind.moment: patterns[at : at + MAX_PATTERNS]})
        for kind, patterns in alike.items()
        for at in range(0, len(patterns), MAX_PATTERNS)
    )


def _fault(patterns: tuple[str, ...]) -> str:
    if len(patterns) > MAX_PATTERNS:
        return f"holds at most {MAX_PATTERNS} patterns"
    if not all(pattern.strip() for pattern in patterns):
        return "holds an empty pattern"
    if max(map(len, patterns)) > MAX_PATTERN:
        return f"holds a pattern of more than {MAX_PATTERN} characters"
    if any(clean(pattern) != pattern for pattern in patterns):
        return "holds a character that cannot be seen"
    return ""
