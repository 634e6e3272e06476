import json

import pytest
from markdown_it import MarkdownIt

from memcurator import clock
from memcurator.errors import MemcuratorError
from memcurator.model.changes import Add, Cite, Edit, Mark, Merge, Prune, Reject, Rename, Summarize
from memcurator.model.history import ChangeSet
from memcurator.model.memory import Memory, Summary
from memcurator.model.transcript import Session
from memcurator.model.triggers import Trigger
from memcurator.rulefiles.personal import Personal
from memcurator.sharing import changelog
from memcurator.sharing.since import since
from memcurator.store.plan import plan
from tests.store.changes.helpers import add

SESSION = Session("codex", "7d1e")


@pytest.fixture
def personal(tmp_path):
    return Personal(tmp_path, tmp_path)


def history(*batches):
    memory, change_sets = Memory(), []
    for day, changes in enumerate(batches, start=1):
        planned = plan(memory, changes, "cli")
        at = clock.stamp(clock.local(f"2026-01-{day:02}T00:30"))
        change_sets.append(ChangeSet(f"set{day}x", at, "cli", "shop", planned.deltas))
        memory = planned.memory
    return change_sets


def test_each_line_is_a_topic_a_verb_and_a_source(personal):
    change_sets = history(
        [add("a"), add("b", topic="db"), Summarize(SESSION, Summary("Title", "Goals: g"))],
        [Cite("a", "cart.py:3"), Mark(SESSION, "reviewed"), Reject("No")],
        [Merge(("a", "b"), "Both")],
        [Prune("a")],
    )
    assert list(map(str, changelog.lines(change_sets))) == [
        "pitfalls/general — written — from a",
        "pitfalls/db — written — from b",
        "sessions/7d1e — written — codex session 7d1e",
        "pitfalls/general — edited — cart.py:3",
        "pitfalls/db — consolidated — from b",
        "pitfalls/general — consolidated — from b",
        "pitfalls/general — deleted — from a",
    ]
    assert "Rule" not in changelog.markdown(change_sets, personal)


def test_a_pruned_entry_that_follows_a_rename_makes_no_line():
    change_sets = history([add("a"), add("b")], [Prune("a")], [Rename("general", "x")])
    assert list(map(str, changelog.lines(change_sets[2:]))) == ["pitfalls/x — edited — from b"]


@pytest.mark.parametrize(
    "citation", ["![x](http://e.test/x)", "<b>*a*</b> `b`", "__init__.py &amp; a_b", "C:\\_x\\"]
)
def test_a_citation_stays_text(citation, personal):
    text = changelog.markdown(history([Add("Rule", "pitfall", source=citation)]), personal)
    (line,) = [token for token in MarkdownIt().parse(text) if token.type == "inline"][-1].children
    assert line.content == f"pitfalls/general — written — {citation}"


def test_change_sets_with_no_lines_are_left_out(personal):
    assert (
        changelog.markdown(history([Reject("No")]), personal)
        == "# Memory changelog\n\nNo changes.\n"
    )


def test_since_takes_in_a_day_and_leaves_out_a_change_set(repo):
    change_sets = history([add("a")], [add("b")], [add("c")])
    assert since(change_sets, "2026-01-02", repo) == change_sets[1:]
    assert since(change_sets, "2026-01-02T09:00", repo) == change_sets[2:]
    assert since(change_sets, "set2", repo) == change_sets[2:]
    with pytest.raises(MemcuratorError, match="not a date"):
        since(change_sets, "2026-13-01", repo)


def test_since_a_ref_is_since_the_branch_left_it(repo, git, monkeypatch):
    def commit(day):
        for name in ("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"):
            monkeypatch.setenv(name, clock.stamp(clock.local(f"2026-01-{day:02}T12:00")))
        git(repo, "commit", "-q", "--allow-empty", "-m", "Work")

    change_sets = history(*([add(name)] for name in "abcde"))
    commit(1)
    git(repo, "branch", "work")
    commit(4)
    git(repo, "switch", "-q", "work")
    commit(2)
    assert since(change_sets, "main", repo) == change_sets[1:]
    git(repo, "rebase", "-q", "--keep-empty", "main")
    assert since(change_sets, "main", repo) == change_sets[2:]
    with pytest.raises(MemcuratorError, match="nor a git ref"):
        since(change_sets, "--all", repo)


def test_the_net_effect_leaves_out_what_came_and_went():
    first, *later = history(
        [Add(f"Rule {name}", "pitfall", "cart", id=name) for name in "abcde"],
        [Edit("a", "Draft"), Edit("b", "Other"), Prune("c"), Add("Brief", "pitfall", id="f")],
        [Edit("a", "Final"), Edit("b", "Rule b"), Prune("f"), Merge(("d", "e"), "Rule d")],
    )
    net = changelog.lines(later, net=True)
    assert [(line.outcome, line.before, line.text) for line in net] == [
        ("Changed", "Rule a", "Final"),
        ("Removed", "", "Rule c"),
        ("Merged", "", "Rule e"),
    ]
    added = changelog.lines([first, *later], net=True)
    assert [(line.verb, line.text) for line in added] == [
        ("written", text) for text in ("Final", "Rule b", "Rule d")
    ]


def test_words_stay_text_in_a_pull_request(repo):
    text = "Ask @ops before <details> or *stars*; `Vec<u8>` stays, see #12"
    found = changelog.lines(history([Add(text, "pitfall", "cart")]))
    page = MarkdownIt().render(changelog.markdown_with_words(found, repo))
    assert "<h2>pitfalls/cart</h2>" in page
    assert (
        "Ask <code>@ops</code> before &lt;details&gt; or *stars*; <code>Vec&lt;u8&gt;</code> "
        "stays, see <code>#12</code>"
    ) in page


def test_the_command_gives_words_only_when_asked_and_never_forgotten_ones(cli):
    kept, gone = (
        json.loads(cli("add", text, "--category", "pitfall", "--json").stdout)["id"]
        for text in ("Carts expire nightly", "The zebra vault opens at dawn")
    )
    cli("edit", kept, "Carts expire hourly")
    cli("forget", gone, "--yes")
    assert "Carts" not in cli("changelog", "--net").stdout
    assert "zebra" not in cli("changelog", "--text").stdout
    rows = json.loads(cli("changelog", "--text", "--json").stdout)
    assert (rows[-1]["before"], rows[-1]["text"]) == ("Carts expire nightly", "Carts expire hourly")


def test_a_pull_request_cites_only_what_its_reader_can_open(repo, git):
    for name in ("cart.py", "scratch.md"):
        (repo / name).write_text("")
    git(repo, "add", "cart.py")
    git(repo, "commit", "-qm", "Add the cart")
    public = ["cart.py:3", "https://shop.test/adr/7", "PR #12", git(repo, "rev-parse", "HEAD")[:9]]
    private = ["scratch.md:1", "codex session 7d1e", "added in the app", "abc1234"]
    adds = [Add(f"Rule {n}", "pitfall", source=it) for n, it in enumerate(public + private)]
    text = changelog.markdown_with_words(changelog.lines(history(adds)), repo)
    assert [source for source in public + private if source in text] == public


def test_a_changed_trigger_is_shown(repo):
    _, *later = history(
        [Add("Test first", "pitfall", id="a", when=(Trigger(runs="git push*"),))],
        [Edit("a", when=(Trigger(runs="git commit*", stop=True),))],
    )
    assert changelog.markdown_with_words(changelog.lines(later, net=True), repo).endswith(
        "- **Changed:** Test first\n"
        "  - Trigger: no longer reminds at `git push*`\n"
        "  - Trigger: stops `git commit*`\n"
    )


def test_what_is_private_is_left_out_unless_asked_for(me):
    summary = Summarize(SESSION, Summary("Pay review", "Goals: raise it"))
    found = changelog.lines(history([summary, add("a"), Add("Be brief", "pitfall", "global/me")]))
    shown, notes = changelog.for_others(found, me.curator.places())
    assert [line.topic for line in shown] == ["pitfalls/general"]
    assert "Left out 1 session summary; --summaries includes them." in notes
    assert changelog.for_others(found, me.curator.places(), summaries=True, everywhere=True) == (
        found,
        [],
    )
