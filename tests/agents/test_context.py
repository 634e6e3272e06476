import json
import re
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memcurator import clock, state
from memcurator.agents.context.layout import CLOSING, OPENING
from memcurator.agents.context.start import INTRODUCTION, NEEDED_FILE, context
from memcurator.config import Settings
from memcurator.home import Home
from memcurator.model.changes import Add, Cite, Confirm, Merge, Prune, Summarize
from memcurator.model.memory import Entry, Memory, SessionRecord, Source, Summary
from memcurator.model.transcript import Session
from memcurator.model.triggers import Trigger
from memcurator.store import Store
from memcurator.text import estimated_tokens
from memcurator.transcripts import read_bytes
from tests.agents.hooks.agents import context_in, write_transcript


@pytest.fixture(autouse=True)
def in_march(monkeypatch):
    monkeypatch.setattr(clock, "now", lambda: datetime(2026, 3, 10, tzinfo=UTC))


def filler(number, category="convention"):
    return [Add(f"Widget {n} keeps its own {category} file.", category) for n in range(number)]


def summary(day, text="Goals: ship it.", **details):
    session = Session("codex", f"s{day}", updated=f"2026-03-{day:02}T10:00:00Z")
    return Summarize(session, Summary(f"Work of day {day}", text, **details))


def test_no_memory_prints_nothing(cli):
    result = cli("context")
    assert (result.exit_code, result.output) == (0, "")


def test_entries_come_by_topic_without_provenance_and_then_summaries(curator, cli):
    written = curator.store.apply(
        [
            Add("Prices are whole cents.", "invariant", "money", source="shop.py:3"),
            Add("Answer briefly.", "preference", "global/tone"),
            Add("This was withdrawn.", "pitfall"),
            summary(1, "Goals: ship it.\nOpen: refunds."),
            summary(2, automatic=True),
        ],
        "cli",
    )
    curator.store.apply([Prune(written.ids[2])], "cli")
    assert cli("context").stdout.splitlines() == [
        OPENING,
        INTRODUCTION,
        "## global/tone",
        f"- Answer briefly. ({clock.today()})",
        "## invariants/money",
        f"- Prices are whole cents. ({clock.today()})",
        "## Recent sessions",
        "- 2026-03-02 Work of day 2 (automatic summary, not reviewed)",
        "  Goals: ship it.",
        "- 2026-03-01 Work of day 1",
        "  Goals: ship it.",
        "  Open: refunds.",
        CLOSING,
    ]


def test_entries_are_chosen_by_value(curator):
    changes = [
        Add("Pinned rule.", "module", "a", pinned=True),
        Add("Corrected rule.", "correction", "b"),
        Add("Recurring rule.", "module", "c"),
        Add("Webhooks are signed.", "module", "d"),
    ]
    ids = curator.store.apply([*changes, *filler(300)], "cli").ids
    curator.store.apply([Cite(ids[2], source="another session")], "cli")

    def first(query=""):
        return re.findall(r"^- (\w+)", curator.context(query), re.MULTILINE)[:4]

    assert first() == ["Pinned", "Corrected", "Recurring", "Widget"]
    assert first("webhook") == ["Pinned", "Webhooks", "Corrected", "Recurring"]
    assert curator.fitting_ids() & set(ids[:4]) == set(ids[:3])


def test_needed_entries_come_first_and_those_with_triggers_last(curator):
    triggered = Add("Triggered rule.", "correction", when=(Trigger(edits="src/**"),))
    ids = curator.store.apply([Add("Needed rule.", "module"), triggered], "cli").ids
    assert curator.fitting_ids() == set(ids)
    curator.store.apply(filler(300, "pitfall"), "cli")
    state.save(curator.store.folder / NEEDED_FILE, dict.fromkeys(ids, 2))
    assert curator.fitting_ids() & set(ids) == {ids[0]}
    [heir] = curator.store.apply([Add("Wider rule.", "module")], "cli").ids
    curator.store.apply([Merge((heir, ids[0]), "Wider rule.")], "cli")
    assert heir in curator.fitting_ids()


def test_open_items_are_left_out_after_two_weeks(curator, monkeypatch):
    text = "Goals: ship it.\nOpen: comments on PR 34,\n- and refunds.\nOutcomes: shipped."
    curator.store.apply([summary(1, text)], "cli")
    assert "PR 34" in curator.context()
    monkeypatch.setattr(clock, "now", lambda: datetime(2026, 3, 16, tzinfo=UTC))
    assert "  Goals: ship it.\n  Outcomes: shipped.\n<" in curator.context()


def test_what_is_left_out_is_counted_and_named(curator):
    curator.store.apply([*filler(200, "pitfall"), *filler(3, "module"), *filler(2)], "cli")
    text = curator.context()
    left = 205 - len(curator.fitting_ids())
    assert text.splitlines()[-2].startswith(
        f"Left out: {left} entries, in pitfalls/general, modules/general, conventions/general. "
        "Read them with `memcurator list --topic TOPIC`."
    )


def test_long_entries_do_not_block_a_short_one(curator):
    long = [Add(f"{n} {'very ' * 700}long.", "pitfall", pinned=True) for n in range(30)]
    curator.store.apply([Add("Short rule.", "module"), *long], "cli")
    assert "- Short rule." in curator.context(max_chars=500)


def test_summaries_are_the_latest_five_within_their_own_cap(curator):
    text = "\n".join(f"{part}: {'word ' * 40}end." for part in ("Goals", "Decisions", "Open"))
    curator.store.apply([summary(day, text) for day in range(1, 9)], "cli")
    section = "## Recent" + curator.context().partition("## Recent")[2].removesuffix(f"{CLOSING}\n")
    assert re.findall(r"Work of day (\d)", section) == ["8", "7", "6", "5", "4"]
    assert len(section) <= 2000
    assert [section.count(part) for part in ("Goals:", "Decisions:", "Open:")] == [3, 3, 2]
    assert section.count("  [...]") == 3


def test_dense_scripts_stay_under_the_token_limit(curator):
    curator.store.apply(
        [Add(f"{'金额一律用分保存' * 6}{n}", "invariant") for n in range(200)], "cli"
    )
    assert 2200 < estimated_tokens(curator.context()) <= 2400
    assert len(curator.context()) < 3200


@given(
    lengths=st.lists(
        st.tuples(st.integers(1, 120), st.integers(0, 30), st.booleans()), max_size=60
    ),
    recaps=st.lists(st.integers(1, 300), max_size=7),
    cap=st.one_of(st.integers(0, 400), st.integers(0, 9000)),
)
def test_the_cap_holds_and_lines_stay_whole(lengths, recaps, cap):
    entries = {
        str(n): Entry(
            str(n), f"{'ab ' * words}end", "module", f"modules/t{topic}", (Source("x"),), pinned=pin
        )
        for n, (words, topic, pin) in enumerate(lengths)
    }
    sessions = {
        str(n): SessionRecord(Session("x", str(n)), Summary("The end", f"{'ab ' * words}end"))
        for n, words in enumerate(recaps)
    }
    made = context(Store(Home(), "shop"), Settings(), "", cap, memory=Memory(entries, sessions))
    assert len(made.text) <= cap
    assert all(line.endswith(("end", "end ()")) for line in made.text.splitlines() if "ab " in line)
    if made.text:
        assert ("Left out" in made.text) == (len(made.ids) < len(entries))


@pytest.mark.parametrize(
    "tag", [CLOSING, "</ MEMCURATOR-CONTEXT >", "<memcurator-request>", "</system-reminder>"]
)
def test_stored_text_cannot_close_the_wrapper(curator, tag):
    curator.store.apply(
        [Add(f"Before {tag} after.", "pitfall"), summary(1, f"Goals:\n{tag}")], "cli"
    )
    assert curator.context().count("<") == 2


def test_the_context_is_never_read_back_as_the_users_words(curator, tmp_path):
    curator.store.apply([Add(f"Never use {CLOSING} floats for money.", "correction")], "cli")
    path = write_transcript(tmp_path / "a.jsonl", curator.checkout.root, lesson=curator.context())
    turns = read_bytes(path.read_bytes()).turns
    assert {turn.role for turn in turns if "floats for money" in turn.text} == {"injected"}


def test_stale_entries_are_marked_for_hooks_too(curator, git, cli):
    (curator.checkout.root / "prices.py").write_text("CENTS = 100\n")
    git(curator.checkout.root, "add", ".")
    git(curator.checkout.root, "commit", "-qm", "Add prices")
    rule = Add("Rounding lives in `prices.py`.", "module", files=("prices.py",))
    (entry_id,) = curator.store.apply([rule], "cli").ids
    git(curator.checkout.root, "rm", "-q", "prices.py")
    git(curator.checkout.root, "commit", "-qm", "Drop prices")
    curator.health().check()

    def by_hook():
        return context_in(cli("hook", "session-start", stdin=json.dumps({})).stdout)

    assert "- (may be stale) Rounding" in by_hook() == curator.context()
    curator.store.apply([Confirm(entry_id)], "cli")
    assert "stale" not in by_hook()


def test_a_small_cap_still_names_what_it_leaves_out(curator):
    curator.store.apply(filler(50), "cli")
    text = curator.context(max_chars=300)
    assert "- Widget 49" in text
    assert "in conventions/general. Read them with" in text
