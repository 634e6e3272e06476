import json

import pytest

from memcurator.agents.context.layout import STALE_MARK
from memcurator.review.queue import Queue
from tests.extraction.assisted.sessions import fake_key
from tests.health.conftest import HIDDEN_USES
from tests.llm.server import server_fixture  # noqa: F401

RULE = "Each upload is retried 3 times, as `MAX_RETRIES` sets"
CORRECTED = RULE.replace("3", "5")
OUTDATED = {
    "verdict": "outdated",
    "reason": "It is 5 now.",
    "path": "src/upload.py",
    "quote": "MAX_RETRIES  = 5",
    "wording": CORRECTED,
}
UPLOAD = "import time\n\nMAX_RETRIES = 3\n\n\ndef upload(file):\n    pass\n"


def rules_in(received):
    return json.loads(received.content.partition("\n")[2].rpartition("\n")[0])["rules"]


def saying(**fields):
    return lambda received: json.dumps(
        {"verdicts": [{"id": it["id"]} | fields for it in rules_in(received)]}
    )


@pytest.fixture
def coded(shop):
    shop.commit({"src/upload.py": UPLOAD, "src/menu.py": "COLOUR = 'green'\n"})
    return shop


@pytest.fixture
def entry_id(coded):
    entry_id = coded.add(RULE)
    coded.commit({"src/upload.py": UPLOAD.replace("3", "5")})
    return entry_id


@pytest.fixture
def verify(cli, server):
    def run(*answers, places=()):
        server.will(*answers or [saying(verdict="holds")])
        return json.loads(cli("verify", *places, "--llm", "openai", "--json").stdout)["verdicts"]

    return run


def test_an_outdated_entry_is_doubtful_until_it_is_corrected(coded, entry_id, verify, server, cli):
    [verdict] = verify(saying(**OUTDATED))
    [asked] = rules_in(server.received[0])
    assert "MAX_RETRIES = 5" in asked["code"][0]["src/upload.py:1"]
    assert any(
        "REMOVED" in label and "= 3" in code for it in asked["code"] for label, code in it.items()
    )
    assert (verdict["place"], verdict["verdict"], verdict["line"]) == (entry_id, "outdated", 3)
    assert coded.entry(entry_id).text == RULE and STALE_MARK in coded.curator.context()

    [proposal] = coded.curator.health().proposals()
    assert [it.label for it in proposal.options] == ["Correct it", "Prune it", "Keep the rule"]
    assert (proposal.evidence[0].ref, proposal.must_choose) == ("src/upload.py:3", False)
    cli("apply", "-", stdin=json.dumps({"changes": verdict["changes"]}))
    assert coded.entry(entry_id).text == CORRECTED and STALE_MARK not in coded.curator.context()
    assert coded.curator.health().proposals() == []


def test_a_finding_lapses_while_its_quote_is_out_of_the_code(coded, entry_id, verify):
    verify(saying(**OUTDATED))
    for retries, is_outdated in (("3", False), ("5", True)):
        coded.commit({"src/upload.py": UPLOAD.replace("3", retries)})
        assert len(coded.curator.health().proposals()) == is_outdated
        assert (STALE_MARK in coded.curator.context()) == is_outdated


def test_a_corrected_wording_is_forgotten_with_its_rule(coded, entry_id, verify, home):
    verify(saying(**OUTDATED))
    Queue(coded.curator.store).keep(coded.curator.health().proposals())
    coded.curator.forget(entry_id)
    files = [it for folder in (home.data, home.cache) for it in folder.rglob("*.json")]
    assert [it.name for it in files if CORRECTED in it.read_text()] == []


def test_a_rule_that_is_kept_is_not_offered_again_on_the_same_grounds(coded, entry_id, verify):
    [verdict] = verify(saying(**OUTDATED, code_may_be_wrong=True))
    [proposal] = coded.curator.health().proposals()
    assert proposal.must_choose and proposal.cautions and verdict["changes"] == []
    coded.apply(*proposal.rejecting)
    coded.commit({"src/upload.py": "MAX_RETRIES = 5\n"})
    verify(saying(**OUTDATED))
    assert coded.curator.health().proposals() == [] and STALE_MARK not in coded.curator.context()


def test_a_line_is_asked_about_once_with_its_copy_and_edited_in_place(coded, verify, server, cli):
    before = f"# Shop\n\n## When offline\n\n* **Uploads**: {RULE}.\n"
    coded.commit({"AGENTS.md": before, "src/upload.py": "MAX_RETRIES = 5\n"})
    cli("import", "--approve")
    verdicts = verify(saying(**OUTDATED | {"wording": f"Uploads: {CORRECTED}."}))
    [asked], [entry] = rules_in(server.received[0]), coded.curator.entries()
    assert [it["place"] for it in verdicts] == [entry.id, "AGENTS.md:5"]
    assert "When offline" in str(asked) and "AGENTS.md:" not in str(asked["code"])
    [proposal] = coded.curator.health().proposals()
    coded.apply(*proposal.changes)
    assert (coded.root / "AGENTS.md").read_text() == before.replace("3", "5")
    assert "5 times" in coded.entry(entry.id).text


@pytest.mark.parametrize(
    ("text", "category", "claim", "expected"),
    [
        (RULE, "module", {"quote": "MAX_RETRIES = 7"}, "unknown"),
        (RULE, "module", {"path": "src/menu.py"}, "unknown"),
        (RULE, "module", {"path": "src/../src/upload.py"}, "unknown"),
        (RULE, "preference", {}, "unknown"),
        (RULE, "module", {"quote": "", "absent": "MAX_RETRIES"}, "unknown"),
        (RULE, "module", {"quote": "", "absent": "NOT_IN_THE_RULE"}, "unknown"),
        (
            "Uploads go through `send_file()`",
            "module",
            {"quote": "", "absent": "send_file()"},
            "outdated",
        ),
        (
            "Uploads are in src/send.py",
            "module",
            {"quote": "", "absent": "src/send.py"},
            "outdated",
        ),
        ("Uploads land in out/a.bin", "module", {"quote": "", "absent": "out/a.bin"}, "unknown"),
        ("Uploads are tried twice", "module", {"quote": "", "absent": "tried twice"}, "unknown"),
        ("The menu takes its Colour", "module", {"quote": "", "absent": "Colour"}, "unknown"),
        ("Keep uploads idempotent", "module", {"quote": "", "absent": "idempotent"}, "unknown"),
        ("Keep uploads thread-safe", "module", {"quote": "", "absent": "thread-safe"}, "unknown"),
        ("Ask on GitHub first", "module", {"quote": "", "absent": "GitHub"}, "unknown"),
        ("Uploads use send_file", "module", {"quote": "", "absent": "send_file"}, "outdated"),
        ("Call `sign_url`", "module", {"quote": "", "absent": "sign_url"}, "unknown"),
        ("Uploads need `BUCKET_NAME`", "module", {"quote": "", "absent": "BUCKET_NAME"}, "unknown"),
    ],
)
def test_outdated_needs_proof_that_we_can_find(coded, verify, text, category, claim, expected):
    coded.add(text, category)
    files = {".gitignore": "out/\n", ".env.example": "BUCKET_NAME=\n", "ui.py": "colour = 1\n"}
    coded.commit({"src/upload.py": "MAX_RETRIES = 5\n", **files})
    coded.write({"src/new.py": "def sign_url(): ...\n"})
    assert [it["verdict"] for it in verify(saying(**OUTDATED | claim))] == [expected]


@pytest.mark.parametrize("user", HIDDEN_USES)
def test_a_name_is_not_absent_while_a_file_that_is_never_sent_uses_it(coded, verify, server, user):
    coded.add("Uploads go through `open_pool`")
    coded.commit({user: HIDDEN_USES[user]})
    assert verify(saying(verdict="outdated", absent="open_pool"))[0]["verdict"] == "unknown"
    assert rules_in(server.received[0])[0]["names"] == []


def test_nothing_is_absent_while_a_submodule_is_not_checked_out(coded, verify):
    coded.add("Uploads go through `send_file`")
    (coded.root / "lib").mkdir()
    coded.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},lib")
    coded.commit()
    assert verify(saying(verdict="outdated", absent="send_file"))[0]["verdict"] == "unknown"


def test_a_rule_is_due_again_only_when_it_or_its_evidence_changes(coded, entry_id, verify, server):
    def due():
        return coded.curator.health().counts().due

    assert due() == 1
    verify()
    coded.commit({"src/menu.py": "COLOUR = 'red'\n", "src/till.py": "TOTAL = 0\n"})
    assert (due(), verify()[0]["verdict"], len(server.received)) == (0, "holds", 1)
    coded.write({"src/upload.py": UPLOAD.replace("3", "9")})
    assert due() == 1
    verify()
    assert (due(), len(server.received)) == (0, 2)


def test_the_model_may_ask_to_see_more_once(coded, verify, server):
    coded.commit({"conf/net.ini": "[net]\nattempts = 5\n"})
    coded.add("A failed upload is repeated thrice")
    wish = saying(verdict="unknown", needs=["conf/net.ini attempts"])
    assert verify(wish, "No JSON here") == []
    proof = saying(verdict="outdated", path="conf/net.ini", quote="attempts = 5", needs=["more"])
    assert verify(proof)[0]["verdict"] == "outdated"
    assert ["attempts = 5" in it.content for it in server.received] == [False, True, True]
    coded.commit({"conf/net.ini": "[net]\nattempts = 3\n"})
    assert coded.curator.health().counts().due == 1


def test_rules_without_an_answer_stay_due(coded, entry_id, verify, server):
    coded.add("The menu is green")
    assert len(verify('{"verdicts": [{"id": 1, "verdict": "holds"}, {"id": 2}, 3]}')) == 1
    assert len(verify()) == 2
    assert [it["rule"] for it in rules_in(server.received[1])] == ["The menu is green"]


def test_nothing_private_is_sent_even_on_request(coded, entry_id, verify, server, tmp_path):
    (tmp_path / "outside.py").write_text("MAX_RETRIES = 'quince'\n")
    (coded.root / "link.py").symlink_to(tmp_path / "outside.py")
    names = [".env", "conf/prod.env", "tls/site.key", "secrets.yaml", "CLAUDE.local.md", "mine.py"]
    unasked = [".flaskenv", "env.production", "kubeconfig"]
    private = dict.fromkeys(names + unasked, "- Always set MAX_RETRIES for each upload to quince\n")
    key = "MAX_RETRIES = 1\nquince\n-----END RSA PRIVATE KEY-----\n"
    coded.commit(private | {"old.py": key, "ci.py": f"MAX_RETRIES = 2\nTOKEN = '{fake_key()}'\n"})
    coded.write({"new.py": "MAX_RETRIES = 'quince'\n", ".gitignore": "mine.py\n"})
    coded.write({"CLAUDE.md": "@.env\n"})
    coded.add("Every upload is about quince", topic="global/conventions/fruit")
    for wishes in (names[:3], names[3:], ["link.py", "new.py", "../outside.py"]):
        coded.write({"src/upload.py": f"MAX_RETRIES = {len(server.received)}\n"})
        verify(saying(verdict="unknown", needs=wishes))
    sent = " ".join(it.content for it in server.received)
    assert len(server.received) == 6 and "ci.py" in sent
    assert "quince" not in sent and fake_key() not in sent


def test_only_the_flag_lets_code_be_sent(entry_id, cli, server, monkeypatch):
    monkeypatch.setenv("MEMCURATOR_LLM", "openai")
    assert "source code" in cli("verify").stderr
    assert "MAX_RETRIES = 5" in cli("verify", "--dry-run").stdout
    assert server.received == []


def test_places_choose_the_rules(coded, entry_id, verify, cli):
    coded.write({"CLAUDE.md": "- Keep the menu green.\n", "CLAUDE.local.md": "- Keep it red.\n"})
    assert [it["place"] for it in verify(places=["CLAUDE.md:1"])] == ["CLAUDE.md:1"]
    assert [it["place"] for it in verify(places=[entry_id[:6]])] == [entry_id]
    assert "personal" in cli("verify", "CLAUDE.local.md:1", "--llm", "openai").stderr


@pytest.mark.parametrize(("room", "most"), [(100_000, 8000), (3000, 6500)])
def test_a_request_stays_small_however_much_code_there_is(
    coded, entry_id, cli, monkeypatch, room, most
):
    line = "retried_upload = MAX_RETRIES * times  # " + "é words " * 30
    coded.commit({f"part{number}.py": f"{line}{number}\n" * 80 for number in range(12)})
    monkeypatch.setenv("MEMCURATOR_LLM_CHUNK_BYTES", str(room))
    monkeypatch.setenv("MEMCURATOR_COMMAND", '["cat"]')
    [request] = json.loads(cli("verify", "--llm", "command", "--dry-run", "--json").stdout)[
        "requests"
    ]
    assert "MAX_RETRIES * times" in request and len(request.encode()) < most
