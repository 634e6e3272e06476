"""What a model found of each rule, once we have checked it, and the proposals that come of that."""

from collections.abc import Iterable, Iterator

from msgspec import Struct
from msgspec.structs import replace

from memcurator import state
from memcurator.health.remedies import removal, rewording
from memcurator.health.rules import Rules
from memcurator.health.verify.prompt import Claim
from memcurator.model.changes import Confirm
from memcurator.model.draft import Evidence
from memcurator.model.memory import FORGOTTEN
from memcurator.model.proposal import Caution, Option, Proposal
from memcurator.model.rule import Rule
from memcurator.store import Store
from memcurator.store.check_notes import judged_version, load_notes, save_notes
from memcurator.text import fingerprint

FILE_NAME = "verdicts.json"
ORIGIN = "Outdated rules"

_DOUBT = Caution("code may be wrong", "The rule may be right, and the code what needs to change.")


class Verdict(Struct, frozen=True, omit_defaults=True):
    claim: Claim
    key: str  # the version of the evidence on which it was given
    at: str  # when it was first given on these grounds
    line: int = 0  # of the quote
    code: str = ""  # the lines around the quote
    lapsed: bool = False  # its quote has left the file, or its absent name has come

    @property
    def grounds(self) -> tuple[str, ...]:
        return self.claim.verdict, self.claim.path, self.claim.quote, self.claim.absent


def name_of(rule: Rule) -> str:
    """A line keeps its verdict when it moves, and shares it with its imported copy."""
    return fingerprint(rule.text)


def load(store: Store) -> dict[str, Verdict]:
    saved = state.load(store.folder / FILE_NAME, dict[str, Verdict]) or {}
    return {name: each for name, each in saved.items() if FORGOTTEN not in repr(each)}


def keep(store: Store, new: dict[str, Verdict]) -> dict[str, Verdict]:
    """Saves them, and notes which entries agents should be given as doubtful. Returns them all."""
    with store.lock():
        verdicts, memory = load(store), store.read()
        for name, verdict in new.items():
            is_repeat = name in verdicts and verdicts[name].grounds == verdict.grounds
            verdicts[name] = replace(verdict, at=verdicts[name].at) if is_repeat else verdict
        state.save_words(store.folder / FILE_NAME, verdicts, memory)
        doubted = undecided(map(Rule.of, memory.live), verdicts)
        entries = (rule.entry for rule, verdict in doubted if not verdict.lapsed)
        notes = load_notes(store)
        notes.outdated = {entry.id: judged_version(entry) for entry in entries if entry}
        save_notes(store, notes)
    return verdicts


def proposals(rules: Rules, verdicts: dict[str, Verdict]) -> list[Proposal]:
    """An imported entry has none of its own, since it follows its line."""
    found = list(undecided(rules.about_code(), verdicts))
    copies = {rules.original(rule): rule for rule, _ in found}
    return [
        _proposal(rule, copies.get(rule), verdict, rules)
        for rule, verdict in found
        if not (rules.original(rule) or verdict.lapsed)
    ]


def remedies(rule: Rule, claim: Claim, rules: Rules) -> tuple[list[Option], bool]:
    """The corrected wording and the prune, and whether the first of them is the obvious one."""
    is_protected, rule = bool(rule.entry and rule.entry.protected), rules.original(rule) or rule
    reworded = rewording(rule, claim.wording, rules) if claim.wording else ()
    removed = removal(rule, rules)
    options = [
        Option("Correct it", reworded),
        Option("Prune it" if rule.entry else "Delete the line", removed),
    ]
    is_obvious = bool(reworded if claim.wording else removed and not is_protected)
    return [it for it in options if it.changes], is_obvious and not claim.code_may_be_wrong


def undecided(some: Iterable[Rule], verdicts: dict[str, Verdict]) -> Iterator[tuple[Rule, Verdict]]:
    for rule in some if verdicts else ():
        verdict = verdicts.get(name_of(rule))
        is_kept = verdict and rule.entry and rule.entry.confirmed >= verdict.at
        if verdict and verdict.claim.verdict == "outdated" and not is_kept:
            yield rule, verdict


def _proposal(rule: Rule, copy: Rule | None, verdict: Verdict, rules: Rules) -> Proposal:
    claim, entry = verdict.claim, (copy or rule).entry
    keeping = (Confirm(entry.id),) if entry else ()
    quote = verdict.code or f"{claim.absent} is nowhere in the code"
    where = f"{claim.path}:{verdict.line}" if verdict.code else "the project"
    options, is_obvious = remedies(copy or rule, claim, rules)
    return Proposal(
        id=fingerprint(ORIGIN, rule.file or rule.place, rule.text, *verdict.grounds),
        origin=ORIGIN,
        text=rule.text,
        options=(*options, Option("Keep the rule", keeping)),
        group="Out of date",
        reason=claim.reason,
        evidence=(Evidence(verdict.line, quote, "tool", ref=where),),
        cautions=(_DOUBT,) * claim.code_may_be_wrong,
        places=(rule.place,),
        revisions={entry.id: entry.rev} if entry else {},
        rejecting=keeping,
        must_choose=not is_obvious,
        worth=0.9,
        finding="stale",
    )
