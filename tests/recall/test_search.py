import json

import pytest

from memcurator.curator import Curator
from memcurator.model.changes import Add, Summarize, Unsummarize
from memcurator.model.memory import Summary
from memcurator.model.transcript import Session
from memcurator.recall.query import Query
from tests.sessions import write_session

PINNING = "The uploads no longer need Pinata, as the node pins them."


@pytest.fixture
def recall(cli):
    def run(*words):
        result = cli("recall", *words, "--json")
        assert result.exit_code == 0, result.stderr
        return [(row["turn"], row["excerpt"]) for row in json.loads(result.stdout)]

    return run


def test_summaries_come_before_what_was_said(recall, repo):
    write_session(repo, f"Thanks. {PINNING} That is all.")
    store, session = Curator(repo).store, Session("codex", "old")
    store.apply([Summarize(session, Summary("Storage", "Decisions: drop Pinata."))], "cli")
    assert recall("pinata") == [(None, "Decisions: drop Pinata."), (2, PINNING)]
    store.apply([Unsummarize(session.key)], "cli")
    assert recall("pinata") == [(2, PINNING)]


def test_a_question_finds_its_subject_and_plain_words_must_all_be_there(recall, repo):
    write_session(repo, PINNING, "We decided on tabs.", "You decide.", "Pinata has a free tier.")
    found = [text for _, text in recall("What did we decide about Pinata?")]
    assert sorted(found) == ["Pinata has a free tier.", PINNING]
    assert recall("pinata upload") == [(2, PINNING)]
    assert recall("zebra") == recall('" * OR (') == []


@pytest.mark.parametrize(
    ("said", "asked", "marked"),
    [
        ("A migração é lenta.", "migracao", "migração"),
        ("数据库迁移必须先备份。", "迁移", "迁移"),
        ("キャッシュを削除してください。", "削除", "削除"),
        ("הַשָּׁרֵת נפל", "השרת", "הַשָּׁרֵת"),
        ("We were committing too often.", "commits", "committing"),
    ],
)
def test_any_script_is_found_and_marked(recall, repo, said, asked, marked):
    write_session(repo, said)
    assert recall(asked) == [(2, said)]
    assert [said[start:end] for start, end in Query(asked).marks(said)] == [marked]


def test_a_long_sentence_is_cut_around_its_match():
    excerpt = Query("needle").excerpt("hay " * 200 + "needle " + "hay " * 200)
    assert excerpt.startswith("...hay") and excerpt.endswith("...") and "needle" in excerpt


def test_the_index_follows_the_sessions_and_may_be_lost(recall, repo, home):
    write_session(repo, "Apples first.")
    assert recall("apples") and not recall("pears")
    path = write_session(repo, "Pears first.", "Then plums.")
    assert recall("pears") and not recall("apples")
    [index] = home.cache.glob("recall*.sqlite")
    index.write_bytes(b"damaged" * 1000)
    assert recall("plums")
    path.unlink()
    assert not recall("plums") and b"Then plums" not in index.read_bytes()


def test_other_projects_show_only_when_asked_for(recall, repo, tmp_path, git):
    git(tmp_path, "init", "-q", "other")
    write_session(tmp_path / "other", PINNING)
    assert (recall("pinata"), recall("pinata", "--all")) == ([], [(2, PINNING)])


def test_code_secrets_and_forgotten_words_are_not_indexed(recall, repo, home):
    key = "ghp_" + "aB3dE5gH7jK9mN1pQ2sT4vW6yZ8bC0eF1hJ3"
    write_session(repo, f"As I said, {PINNING}", f"Use {key} here.\n```\nwombat()\n```")
    assert recall("pinata") and not recall(key) and not recall("wombat")
    curator = Curator(repo)
    curator.forget(curator.store.apply([Add(PINNING, "decision")], "cli").ids[0])
    assert not recall("pinata")
    [index] = home.cache.glob("recall*.sqlite")
    assert not any(word in index.read_bytes().lower() for word in (b"pinata", key.lower().encode()))
