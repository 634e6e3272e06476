import json

import pytest
from msgspec.structs import replace

from memcurator.curator import Curator
from memcurator.health.tidy.groups import groups
from memcurator.model.changes import Add, Edit, Pin
from memcurator.model.memory import Entry, Source
from memcurator.model.rule import Rule
from tests.llm.server import google_error, server_fixture  # noqa: F401

ENTRIES = {
    "plan": ("Plan before you code.", "convention", "planning"),
    "lay": ("Lay out the approach up front.", "convention", "approach"),
    "ipfs": ("Storage: IPFS via Pinata.", "decision", "storage"),
    "gone": ("Pinata is no longer needed.", "decision", "storage"),
    "terse": ("Keep answers short.", "preference", "tone"),
    "all": ("Think first, then type.", "convention", "global/conventions/habits"),
}


def answer(*proposals):
    return json.dumps({"proposals": [each | {"reason": "Because."} for each in proposals]})


MERGE = {"kind": "merge", "ids": ["lay", "plan"], "text": "Plan first."}


@pytest.fixture
def store(repo):
    store = Curator(repo).store
    store.apply([Add(*fields, source=key, id=key) for key, fields in ENTRIES.items()], "cli")
    return store


@pytest.fixture
def tidy(cli, server, store):
    def run(*proposals):
        server.will(answer(*proposals))
        result = cli("tidy", "--llm", "gemini", "--json")
        assert result.exit_code == 0, result.stderr
        return [each["changes"] for each in json.loads(result.stdout)["proposals"]]

    return run


def test_it_only_proposes_and_the_changes_suit_apply(tidy, cli, store):
    before = store.read()
    found = tidy(
        MERGE,
        {"kind": "conflict", "ids": ["ipfs", "gone"]},
        {"kind": "shorten", "ids": ["terse"], "text": "Be brief."},
    )
    assert store.read() == before
    cli("apply", "-", stdin=json.dumps({"changes": [it for each in found for it in each]}))
    live = {entry.text: {source.ref for source in entry.sources} for entry in store.read().live}
    assert live == {
        "Plan first.": {"plan", "lay"},
        "Pinata is no longer needed.": {"gone"},
        "Be brief.": {"terse"},
        "Think first, then type.": {"all"},
    }


@pytest.mark.parametrize(
    "suggestion",
    [
        MERGE | {"ids": ["plan", "lay", "made-up"]},
        MERGE | {"ids": ["plan", "plan"]},
        MERGE | {"ids": ["plan", "all"]},
        MERGE | {"text": ""},
        MERGE | {"ids": "plan"},
        {"kind": "drop", "ids": ["terse"]},
        {"kind": "shorten", "ids": ["plan"], "text": "Always be sure to plan before you code."},
        {"kind": "topic", "topics": ["conventions/nothing"], "topic": "workflow"},
        {"kind": "forget", "ids": ["plan"]},
    ],
)
def test_what_tidying_may_not_do_is_ignored(tidy, suggestion):
    assert tidy(suggestion) == []


def test_a_protected_entry_survives_a_merge_and_a_conflict(tidy, store):
    store.apply([Pin("ipfs")], "cli")
    merge, conflict = tidy(
        MERGE | {"ids": ["plan", "terse"]}, {"kind": "conflict", "ids": ["ipfs", "gone"]}
    )
    assert (merge[0]["ids"], conflict) == (["terse", "plan"], [])


def test_topics_are_folded_within_their_folder_and_scope(tidy):
    topics = ["conventions/planning", "global/conventions/habits"]
    [changes] = tidy({"kind": "topic", "topics": topics, "ids": ["gone"], "topic": "Workflow"})
    assert [each.get("to") or each["topic"] for each in changes] == [
        "conventions/workflow",
        "global/conventions/workflow",
        "decisions/workflow",
    ]


def test_a_proposal_whose_entry_moved_on_is_withdrawn(tidy, store):
    tidy(MERGE)
    assert [each.origin for each in Curator().proposals()] == ["Tidying"]
    store.apply([Edit("plan", "Plan only large changes.")], "cli")
    assert Curator().proposals() == []


def test_keeping_both_clears_the_conflict_for_good(tidy, store):
    texts = {"npm": "Use npm, never pnpm", "pnpm": "Use pnpm, never npm"}
    store.apply([Add(text, "convention", source="me", id=id) for id, text in texts.items()], "cli")
    curator, conflict = Curator(), {"kind": "conflict", "ids": ["pnpm", "npm"]}
    assert [each.kind for each in curator.health().check()] == ["conflict"]
    tidy(conflict)
    [proposal] = curator.proposals()
    curator.queue.finish([replace(proposal, choice="rejected")])
    assert (curator.health().check(), tidy(conflict)) == ([], [])


def test_entries_are_held_against_shared_rule_files(tidy, repo, server):
    (repo / "CLAUDE.md").write_text("- Uploads are kept in S3 only.\n- Always begin with a plan.\n")
    (repo / "CLAUDE.local.md").write_text("- Never upload from my quince laptop.\n")
    found = tidy(
        {"kind": "conflict", "ids": ["ipfs", "CLAUDE.md:1"]},
        {"kind": "merge", "ids": ["plan", "terse", "CLAUDE.md:2"]},
        {"kind": "conflict", "ids": ["CLAUDE.md:1", "gone"]},
        {"kind": "conflict", "ids": ["CLAUDE.md:1", "CLAUDE.md:2"]},
        {"kind": "drop", "ids": ["CLAUDE.md:2"]},
    )
    assert [[(it["op"], it["id"]) for it in each] for each in found] == [
        [("prune", "plan")],
        [("prune", "ipfs")],
        [],  # a script that applies them all must not edit the user's file
    ]
    assert "quince" not in server.received[0].content
    (repo / "CLAUDE.md").write_text("# Shop\n\n- Always begin with a plan.\n")
    assert [each.places[0] for each in Curator().proposals()] == ["plan"]


def test_requests_fit_a_small_model_and_hold_the_likest_lines(repo, store):
    rules = [f"- Widget w{at} always needs a gasket of size {at}." for at in range(300)]
    (repo / "CLAUDE.md").write_text("\n".join([*rules, "- Never use Pinata for storage."]))
    alike = [Add(f"Deploy step {at} {'waits ' * 30}", "module", source="me") for at in range(30)]
    store.apply(alike, "cli")
    curator = Curator(llm_chunk_bytes=2400)
    job = curator.job(curator.tidying(), "gemini")
    sent = [unit.questions[0].request.content for unit in job.units]
    assert job.amount == "36 entries" and max(map(len, sent)) < 2400 * 1.4
    assert all("Never use Pinata" in each for each in sent if "IPFS" in each)


def test_a_dry_run_states_the_cost_and_sends_nothing(cli, server, store, repo):
    result = cli("tidy", "--llm", "gemini", "--dry-run")
    assert "6 entries in 1 request" in result.stderr and "Plan before you code." in result.stdout
    assert cli("tidy").exit_code == 1
    (repo / "CLAUDE.local.md").write_text("- Never upload from my quince laptop.\n")
    cli("import", "CLAUDE.local.md", "--approve")
    assert any("quince" in entry.text for entry in store.read().live)
    result = cli("tidy", "--llm", "gemini", "--dry-run")
    assert "quince" not in result.stdout and "personal: CLAUDE.local.md" in result.stderr
    assert server.received == []


def test_a_run_that_was_stopped_does_not_pay_twice(cli, server, store, monkeypatch):
    monkeypatch.setattr("memcurator.health.tidy.groups.MAX_ENTRIES", 3)
    server.will(answer(), google_error(400, "INVALID_ARGUMENT"), answer())
    assert cli("tidy", "--llm", "gemini").exit_code == 1
    assert cli("tidy", "--llm", "gemini").exit_code == 0
    first, *later = (each.content for each in server.received)
    assert later and first not in later


def test_related_entries_share_a_group_whatever_their_topics():
    def entry(number, text, topic):
        return Rule.of(Entry(f"e{number}", text, "pitfall", f"pitfalls/{topic}", (Source("x"),)))

    filler = [entry(at, f"Widget w{at} needs c{at}", "m") for at in range(100)]
    pair = [entry(100, "Uploads go to Pinata", "a"), entry(101, "Pinata uploads have ended", "z")]
    found = groups([*filler, *pair], 4000)
    assert len(found) > 2 and sum(map(len, found)) == 102
    assert any(set(pair) <= set(group) for group in found)
