import pytest

from memcurator.errors import Cancelled
from memcurator.matching import pairing, pairs


def found(texts):
    return sorted((pair.first, pair.second, pair.relation) for pair in pairs(texts))


def test_reports_duplicates_and_conflicts_but_not_siblings():
    texts = [
        "Use pnpm, not npm",
        "Use camelCase for variables",
        "Squash fixups before merging",
        "Use PascalCase for classes",
        "Use npm, not pnpm",
        "Before merging, squash the fixups",
        "Uploads time out after 30 seconds",
        "Uploads time out after 90 seconds",
    ]
    assert found(texts) == [(0, 4, "conflict"), (2, 5, "duplicate"), (6, 7, "conflict")]


@pytest.mark.parametrize("texts", [[], ["Use pnpm"], ["???", "Use it", "Never"]])
def test_nothing_to_pair(texts):
    assert found(texts) == []


def test_copies_are_each_paired_with_the_first():
    assert found(["Use pnpm"] * 2000) == [(0, at, "duplicate") for at in range(1, 2000)]


def test_a_frame_that_many_fill_is_a_list_and_not_a_conflict():
    assert found([f"Expose port {8000 + number} in the sandbox" for number in range(300)]) == []


def test_a_conflict_is_found_inside_such_a_list():
    texts = [f"Tenant t{number} keeps its backups for 30 days" for number in range(300)]
    assert found([*texts, "Tenant t150 keeps its backups for 7 days"]) == [(150, 300, "conflict")]


def test_many_rewordings_form_one_cluster_at_a_bounded_cost(monkeypatch):
    texts = ["Squash fixups before merging" + "!" * marks for marks in range(200)]
    judged = []
    judge = pairing.judge
    monkeypatch.setattr(pairing, "judge", lambda a, b: judged.append(a) or judge(a, b))
    assert {second for first, second, _ in found(texts) if first == 0} == set(range(1, 200))
    assert len(judged) < len(texts)


def test_progress_can_cancel():
    def stop(done, total):
        raise Cancelled(f"{done} of {total}")

    with pytest.raises(Cancelled, match="0 of 2"):
        list(pairs(["Use pnpm", "Tag releases"], stop))
