"""The changes to rule files that wait for their preview. They outlast the app, and a rescan.

All windows on a checkout share them: each save first takes in what the others have staged.
"""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from memcurator import state
from memcurator.errors import MemcuratorError
from memcurator.files import real
from memcurator.health.audit.survey import Survey
from memcurator.known_agents import agent_folder
from memcurator.model.memory import FORGOTTEN
from memcurator.review.undo_stack import UndoStack
from memcurator.rulefiles import editing
from memcurator.rulefiles.targets import Target
from memcurator.rulefiles.tree import Node
from memcurator.store import Store
from memcurator.text import count, fingerprint, one_line, shorten

Fate = Literal["stays", "deleted", "folded", "moved", "remembered"]


class Step(Struct, frozen=True, omit_defaults=True):
    """What is to become of one rule. It names the rule by a hash, and holds none of its words."""

    file: str
    rule: str
    fate: Fate = "stays"
    wording: str = ""
    target: str = ""  # the file that it moves to, or that holds the copy which is kept
    opening: str = ""  # of a target that is still to be made
    kept: str = ""  # the rule that it is folded into


class Staging:
    def __init__(self, survey: Survey, store: Store) -> None:
        self.survey, self._store = survey, store
        self._path = store.folder / f"audit-{fingerprint(str(survey.root))}.json"
        self._last_seen: set[Step] = set()
        self._stack = UndoStack[tuple[Step, ...]]((), self._save)
        self._take_in()

    @property
    def steps(self) -> dict[Node, Step]:
        """In the order of their files and lines."""
        found = [(self._rule(step.file, step.rule), step) for step in self._stack.state]
        known = [(rule, step) for rule, step in found if rule]
        return dict(sorted(known, key=lambda pair: (pair[1].file, pair[0].line)))

    def rescan(self, survey: Survey) -> str:
        """Steps hold for as long as their rule is unchanged, wherever it now stands."""
        self._take_in()
        self.survey, before = survey, len(self._stack.state)
        self._stack.amend(lambda steps: tuple(filter(self._holds, steps)))
        if lost := before - len(self._stack.state):
            return f"Gave up {count(lost, 'staged change')}: the rule has changed in its file."
        return ""

    def delete(self, rules: Sequence[Node]) -> str:
        """Asked again of the same rules, it takes the deletion back."""
        family, steps = _families(rules), self.steps
        if all(rule in steps and steps[rule].fate == "deleted" for rule in family):
            return self._stage(f"Will keep {_told(family)}", family, fate="stays")
        return self._stage(f"Will delete {_told(family)}", family, fate="deleted")

    def reword(self, rule: Node, text: str) -> str:
        text = text.strip("\n") if editing.keeps_its_lines(rule) else " ".join(text.split())
        if not text.strip():
            raise MemcuratorError("The text is empty; delete the rule instead.")
        step = self._step(rule)
        if step.fate in ("deleted", "folded"):
            step = Step(step.file, step.rule)
        wording = "" if text == editing.editable(rule) else text
        return self._put(f"Will reword {rule.place}", [replace(step, wording=wording)])

    def fold(self, kept: Node, copies: Sequence[Node]) -> str:
        label = f"Will fold {', '.join(rule.place for rule in copies)} into {kept.place}"
        folded = [
            replace(self._step(rule), fate="folded", target=kept.file.name, kept=kept.key)
            for rule in copies
        ]
        step = self.steps.get(kept)
        return self._put(label, [*folded, *([replace(step, fate="stays")] if step else [])])

    def move(self, rules: Sequence[Node], target: Target) -> str:
        family, name = _movable(rules), self.survey.name_of(real(target.path))
        if any(rule.file.name == name for rule in family):
            raise MemcuratorError(f"That is in {name} already.")
        label = f"Will move {_told(family)} to {name}"
        return self._stage(label, family, fate="moved", target=name, opening=target.opening)

    def remember(self, rules: Sequence[Node]) -> str:
        family = _movable(rules)
        if long := next((r for r in family if r.kind == "code" and len(r.span) > 3), None):
            raise MemcuratorError(
                f"An entry is one line, and {long.place} is a block of code; "
                "move that to a rule file."
            )
        return self._stage(f"Will move {_told(family)} into memory", family, fate="remembered")

    def new_targets(self) -> list[Target]:
        """The files that staged moves would make."""
        steps = (step for step in self._stack.state if step.fate == "moved")
        targets = (Target(self.survey.path_of(step.target), step.opening) for step in steps)
        return [target for target in dict.fromkeys(targets) if not target.path.exists()]

    def undo(self) -> str:
        return self._stack.undo()

    def redo(self) -> str:
        return self._stack.redo()

    def clear(self) -> None:
        self._stack.start_over(())
        self._save(())

    def _stage(
        self, label: str, rules: Iterable[Node], *, fate: Fate, target: str = "", opening: str = ""
    ) -> str:
        steps = [replace(self._step(r), fate=fate, target=target, opening=opening) for r in rules]
        return self._put(label, steps)

    def _step(self, rule: Node) -> Step:
        refuse_to_change(rule)
        staged = (step for step in self._stack.state if step.rule == rule.key)
        return next(staged, Step(rule.file.name, rule.key))

    def _put(self, label: str, steps: Sequence[Step]) -> str:
        by_rule = {step.rule: step for step in (*self._stack.state, *steps)}
        standing = (step for step in by_rule.values() if step.wording or step.fate != "stays")
        return self._stack.step(f"{label}.", tuple(standing))

    def _rule(self, file: str, key: str) -> Node | None:
        with suppress(MemcuratorError):
            return self.survey.file(self.survey.path_of(file)).by_key.get(key)
        return None

    def _holds(self, step: Step) -> bool:
        has_copy = step.fate != "folded" or self._rule(step.target, step.kept) is not None
        return has_copy and self._rule(step.file, step.rule) is not None

    def _take_in(self) -> None:
        """Where this window has just decided on the same rule, its step stands."""
        saved = state.load(self._path, list[Step]) or []
        ours = {step.rule for step in self._stack.state if step not in self._last_seen}
        gone = self._last_seen.difference(saved)
        new = [step for step in saved if step not in self._last_seen and step.rule not in ours]
        replaced = {step.rule for step in new}

        def with_theirs(steps: tuple[Step, ...]) -> tuple[Step, ...]:
            kept = (step for step in steps if step not in gone and step.rule not in replaced)
            return (*kept, *(step for step in new if FORGOTTEN not in step.wording))

        self._stack.amend(with_theirs)
        self._last_seen = set(saved)

    def _save(self, _: tuple[Step, ...]) -> None:
        """A wording that holds something private lasts only as long as the app runs."""
        with self._store.lock():
            self._take_in()
            memory = self._store.read()
            keepable = [
                it for it in self._stack.state if memory.safe_text(it.wording) == it.wording
            ]
            if keepable:
                state.save_words(self._path, keepable, memory)
            else:
                state.remove(self._path)
            self._last_seen = set(keepable)


def refuse_to_change(rule: Node) -> None:
    if rule.is_exported:
        raise MemcuratorError(f"{rule.place} is exported memory: change the entry in Memory.")
    if real(agent_folder("codex") / "memories") in rule.file.path.parents:
        raise MemcuratorError(f"Codex writes {rule.file.name} afresh, so a change would not last.")


def _families(rules: Sequence[Node]) -> list[Node]:
    """A heading takes its section along, and a bullet those under it; exported memory stays."""
    under = (each for rule in rules for each in rule.family if each is rule or not each.is_exported)
    return list(dict.fromkeys(under))


def _movable(rules: Sequence[Node]) -> list[Node]:
    family = _families(rules)
    for rule in family:
        names = (word[1:].rstrip(".,;:") for word in rule.source.split() if word.startswith("@"))
        if rule.kind != "code" and any((rule.file.path.parent / it).is_file() for it in names):
            raise MemcuratorError(f"{rule.place} imports a file with @, which a move would break.")
    return family


def _told(rules: Sequence[Node]) -> str:
    first = f'"{shorten(one_line(rules[0].text), 32)}"'
    return first if len(rules) == 1 else f"{first} and {len(rules) - 1:,} more"
