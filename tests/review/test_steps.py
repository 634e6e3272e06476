from memcurator.model.changes import Add, Prune
from memcurator.model.health import Finding
from memcurator.model.memory import Memory
from memcurator.review import steps
from memcurator.store.plan import plan
from tests.sessions import CENTS, LINT, PNPM


def test_fixing_a_range_passes_over_overlaps_and_protected_entries():
    additions = [Add(PNPM, "convention"), Add(CENTS, "convention"), Add(LINT, "preference")]
    memory = plan(Memory(), additions, "cli").memory
    first, second, protected = (entry.id for entry in memory.live)
    findings = [
        Finding("transient", ids, "", "prune it", (Prune(ids[0]),))
        for ids in [(first,), (second, first), (protected,)]
    ]
    assert steps.fix(findings, memory) == ("Staged: 1 of 3 fixes", [Prune(first)])
    assert steps.fix(findings[2:], memory) == ("Staged: prune it", [Prune(protected)])
