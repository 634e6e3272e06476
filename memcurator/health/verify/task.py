"""Verifying, as a task of the model job: the rules that are due, a few in each request."""

import asyncio
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property, partial

from msgspec.structs import asdict, replace

from memcurator import clock
from memcurator.errors import Blocked, MemcuratorError
from memcurator.health.rules import Rules
from memcurator.health.verify import prompt, verdicts
from memcurator.health.verify.code import may_be_sent
from memcurator.health.verify.evidence import Evidence, Gatherer
from memcurator.health.verify.prompt import Case, Claim
from memcurator.health.verify.verdicts import Verdict, name_of
from memcurator.llm.protocol import ModelError
from memcurator.llm.task import Ask, Question, Task, Unit
from memcurator.model.changes import Change
from memcurator.model.progress import Progress
from memcurator.model.rule import Rule
from memcurator.store import Store
from memcurator.text import count, fingerprint, wording

RULES_A_REQUEST = 8


class Result(Claim, frozen=True, kw_only=True, omit_defaults=False):
    place: str
    text: str
    line: int
    changes: tuple[Change, ...]  # none where the choice must be the user's


class Verifying(Task[int]):
    doing, noun, sends_code, rounds = "Verifying", "rule", True, 2
    sends = "The requests hold the rules, and redacted excerpts of tracked files then and now."

    def __init__(
        self,
        store: Store,
        rules: Callable[[], Rules],
        places: Sequence[str],
        refresh: Callable[[], object],
    ) -> None:
        """`refresh` brings what agents are given up to date."""
        self.store, self._read_rules, self._places, self._refresh = store, rules, places, refresh
        self.known = verdicts.load(store)
        self.open: set[str] = set()  # the names of those that are due, and not answered yet

    @cached_property
    def rules(self) -> Rules:
        return self._read_rules()

    @cached_property
    def chosen(self) -> list[Rule]:
        """Those that were named, or else all that are about this project and may be sent."""
        rules = self.rules
        for rule in (named := list(map(rules.at, self._places))):
            if not rules.personal.without([rule]):
                raise MemcuratorError(" ".join(rules.personal.notes))
        lines = (it for it in rules.lines_about_code() if rules.says_something(it))
        every = named or rules.personal.without([*rules.entries_about_code(), *lines])
        return [it for it in every if may_be_sent(it.file, it.text)]  # a file may import any other

    @property
    def results(self) -> list[Result]:
        """Of the chosen rules, as far as they have a verdict on today's evidence."""
        names = self.known.keys() - self.open
        answered = (rule for rule in self.chosen if name_of(rule) in names)
        return [self._result(rule, self.known[name_of(rule)]) for rule in answered]

    def count_due(self) -> int:
        """Evidence is gathered only for the rules that have had a verdict."""
        asked = [rule for rule in self._distinct if name_of(rule) in self.known]
        return len(self._distinct) - len(asked) + len(self._due(asked, lambda done, total: None))

    def recheck(self) -> dict[str, Verdict]:
        """Look for the grounds of each "outdated" in the code once more. Returns all verdicts."""
        can_tell = self.known and self.rules.survey.checkout.git_dir
        doubted = dict(verdicts.undecided(self.rules.about_code(), self.known)) if can_tell else {}
        if not doubted:
            return self.known
        self._gather(list(doubted), lambda done, total: None)
        now = {
            name_of(rule): replace(verdict, lapsed=not any(self.grounds(rule, verdict.claim)))
            for rule, verdict in doubted.items()
        }
        if self.known | now != self.known:
            with suppress(Blocked):  # it still stands for this run
                verdicts.keep(self.store, now)
                self._refresh()
        return self.known | now

    def grounds(self, rule: Rule, claim: Claim) -> tuple[tuple[str, int, str] | None, bool]:
        """Where its quote is, and whether the name that it misses is absent."""
        found = self.gatherer.quoted(rule, claim.path, claim.quote)
        return found, self.gatherer.names.is_absent(claim.absent.strip("`"), rule)

    def units(self, room: int, progress: Progress) -> Iterator[Unit[int]]:
        if not self.rules.survey.checkout.git_dir:
            raise MemcuratorError("only files that git tracks are sent, and this is no repository")
        due = list(self._due(self._distinct, progress).items())
        self.open = {name_of(rule) for rule, _ in due}
        size = max(min(room // prompt.EVIDENCE_BYTES, RULES_A_REQUEST), 1)
        for start in range(0, len(due), size):
            yield _Group(self, dict(due[start : start + size]), room)

    def finish(self) -> None:
        verdicts.keep(self.store, {})  # a new entry may say what a verdict was given on before
        self._refresh()

    @cached_property
    def _distinct(self) -> list[Rule]:
        """One for each text, and a line before its copy."""
        originals = (self.rules.original(rule) or rule for rule in self.chosen)
        return list({name_of(rule): rule for rule in originals}.values())

    def _gather(self, some: Sequence[Rule], progress: Progress) -> None:
        # History is read as far back for one rule as for all, so its evidence is the same.
        written = {rule: self.rules.written(rule) for rule in (*self.rules.about_code(), *some)}
        self.gatherer = Gatherer(self.rules.history, written, progress)

    def _due(self, some: Sequence[Rule], progress: Progress) -> dict[Rule, Evidence]:
        if not some:
            return {}
        self._gather(some, progress)
        due = {}
        for rule, evidence in self.gatherer.gather(some).items():
            last = self.known.get(name_of(rule))
            if not last or last.key != self.version(rule, evidence, last.claim.needs):
                due[rule] = evidence
        return due

    def version(self, rule: Rule, evidence: Evidence, needs: Sequence[str]) -> str:
        return fingerprint(evidence.version, self.gatherer.looked_up(rule, needs).version)

    def _result(self, rule: Rule, verdict: Verdict) -> Result:
        claim = verdict.claim
        options, is_obvious = verdicts.remedies(rule, claim, self.rules)
        changes = options[0].changes if is_obvious and claim.verdict == "outdated" else ()
        return Result(
            **asdict(claim), place=rule.place, text=rule.text, line=verdict.line, changes=changes
        )


class _Group(Unit[int]):
    def __init__(self, task: Verifying, evidence: dict[Rule, Evidence], room: int) -> None:
        self._task, self._evidence, self._room = task, evidence, room
        self.size, first = len(evidence), next(iter(evidence))
        self.name = first.place + (
            f" and {count(self.size - 1, 'more rule')}" if self.size > 1 else ""
        )
        self.questions = [self._question([self._case(*each) for each in evidence.items()])]

    async def run(self, ask: Ask) -> int:
        """The first answers are kept even if the second round fails; their rules stay due."""
        rules = list(self._evidence)
        claims = {rules[at]: claim for at, claim in (await ask(self.questions[0])).items()}
        asking = {
            rule: claim.needs[: prompt.WISHES]
            for rule, claim in claims.items()
            if claim.needs and claim.verdict == "unknown"
        }
        settled = {it: replace(claim, needs=()) for it, claim in claims.items() if it not in asking}
        await asyncio.to_thread(self._keep, settled)
        if asking:
            cases = await asyncio.to_thread(
                lambda: [self._with_more(it, claims[it]) for it in asking]
            )
            again = list(asking.items())
            for at, claim in (await ask(self._question(cases, is_last=True))).items():
                settled[again[at][0]] = replace(claim, needs=again[at][1])
            await asyncio.to_thread(self._keep, settled)
        if missing := self.size - len(settled):
            raise ModelError(f"{ask.model} gave no verdict on {count(missing, 'rule')}")
        return self.size

    def _question(self, cases: list[Case], *, is_last: bool = False) -> Question[dict[int, Claim]]:
        request = prompt.request_for(cases, self._task.gatherer.layout, self._room, is_last=is_last)
        request = replace(
            request, content=self._task.rules.memory.without_forgotten(request.content)
        )
        read = partial(prompt.claims, cases=len(cases))
        return Question(request, read, is_final=lambda claims: len(claims) == len(cases))

    def _case(self, rule: Rule, evidence: Evidence) -> Case:
        line, notes = self._task.rules.lines.get(rule), {}
        if line and line.own != line.text:
            notes["with what it stands under"] = line.text.replace(line.own.rstrip("."), "...")
        if line:
            notes["from"] = rule.file
        if rule.entry and rule.entry.category == "preference":
            notes["kind"] = "the user's preference"
        return Case(line.own if line else rule.text, notes, evidence)

    def _with_more(self, rule: Rule, claim: Claim) -> Case:
        first = self._evidence[rule]
        more = self._task.gatherer.looked_up(rule, claim.needs[: prompt.WISHES])
        excerpts = dict.fromkeys([*more.excerpts[:4], *first.excerpts[:2], *more.excerpts])
        facts = dict.fromkeys([*first.facts, *more.facts])
        case = self._case(rule, Evidence(list(facts), list(excerpts), []))
        return case._replace(notes=case.notes | {"you said": claim.reason})

    def _keep(self, claims: dict[Rule, Claim]) -> None:
        task = self._task
        checked = {name_of(rule): self._checked(rule, claim) for rule, claim in claims.items()}
        task.known = verdicts.keep(task.store, checked)
        task.open -= checked.keys()

    def _checked(self, rule: Rule, claim: Claim) -> Verdict:
        """Outdated stands only on a quote that we find, or on a name that we cannot."""
        key = self._task.version(rule, self._evidence[rule], claim.needs)
        (found, is_absent), name = self._task.grounds(rule, claim), claim.absent.strip("`")
        is_preference = rule.entry and rule.entry.category == "preference"
        path, line, code = found or ("", 0, "")
        claim = replace(claim, path=path, quote=claim.quote * bool(found), absent=name * is_absent)
        if claim.verdict == "outdated" and not (is_absent or (found and not is_preference)):
            why = "code does not outdate a preference" if found else "we could not confirm it"
            reason = f"The model took it for outdated, but {why}: {claim.reason}"
            claim = replace(claim, verdict="unknown", reason=reason)
        if claim.verdict != "outdated" or wording(claim.wording) == wording(rule.text):
            claim = replace(claim, wording="")
        if claim.verdict != "outdated":
            claim, code = replace(claim, code_may_be_wrong=False), ""
        return Verdict(claim, key, clock.stamp(), line, code)
