import threading

from memcurator.deliveries import note_delivered
from memcurator.model.changes import Add, Edit, Reject
from memcurator.sharing.importing import approve_import
from tests.sessions import CENTS, LINT, PNPM, RETRIES


def store(curator, *rows):
    return curator.store.apply(
        [Add(text, category, topic) for text, category, topic in rows], "cli"
    ).ids


def by_text(curator):
    return {entry.text: entry for entry in curator.store.read().live}


async def test_the_findings_are_walked_and_fixed_in_one_write(launch, curator):
    oldest, *_ = store(
        curator,
        (PNPM, "convention", "tools"),
        (PNPM.replace("this", "the"), "convention", "tools"),
        ("Locks are explained in mem:conventions/tols", "pitfall", "locks"),
    )
    async with launch() as user:
        await user.press("3", "n", "f", "f")
        assert user.app.screen.standing().plain.strip() == "2 decisions to write (c)."
        assert len(curator.store.read().live) == 3
        await user.press("c", "enter")
    assert {text: entry.id == oldest for text, entry in by_text(curator).items()} == {
        PNPM: True,
        "Locks are explained in mem:conventions/tools": False,
    }


async def test_a_range_spares_preferences_and_pins_and_pruning_is_reversible(launch, curator):
    store(curator, (PNPM, "convention", "a"), (CENTS, "convention", "a"), (LINT, "preference", "a"))
    async with launch(size=(80, 24)) as user:
        await user.press("3", "p", "v", "G", "d")
        assert "kept 2" in user.status
        await user.press("c", "enter")
        assert set(by_text(curator)) == {PNPM, LINT}
        await user.press("left_square_bracket", "left_square_bracket", "r", "c", "enter")
    assert set(by_text(curator)) == {PNPM, CENTS, LINT}


async def test_filters_and_the_topic_tree_narrow_the_list(launch, curator):
    store(curator, (PNPM, "convention", "tools"), (RETRIES, "decision", "hooks"))
    async with launch() as user:
        await user.press("3")
        for query, found in (("webhoks", "retry"), ("cat:conv", "pnpm"), ("age:>1y", "Nothing")):
            await user.type(f"/{query}\n")
            assert [found] == [word for word in ("retry", "pnpm", "Nothing") if word in user.sees]
            await user.press("escape")
        await user.press("h", "G")
        assert "pnpm" not in user.sees


async def test_edit_move_rename_and_scope(launch, curator):
    store(curator, (PNPM, "convention", "tools"), ("See mem:conventions/tools", "module", "x"))
    async with launch() as user:
        await user.press("3", "R")
        await user.retype("conventions/packages\n")
        await user.type("e Not yarn.\n")
        await user.press("o")
        await user.type(f"{CENTS}\n")
        await user.type("/prices\n")
        await user.press("M")
        await user.retype("invariants/money\n")
        await user.press("asterisk", "c", "enter")
    topics = {text: entry.topic for text, entry in by_text(curator).items()}
    assert topics == {
        f"{PNPM} Not yarn.": "conventions/packages",
        "See mem:conventions/packages": "modules/x",
        CENTS: "global/invariants/money",
    }


async def test_a_range_is_merged_with_every_source(launch, curator):
    curator.store.apply(
        [Add(PNPM, "convention", source="a"), Add(LINT, "convention", source="b")], "cli"
    )
    async with launch() as user:
        await user.press("3", "v", "j", "m")
        await user.retype("Use pnpm, and lint.\n")
        await user.press("c", "enter", "enter")
        assert "History" in user.sees
    assert [source.ref for source in by_text(curator)["Use pnpm, and lint."].sources] == [
        "a",
        "b",
    ]


async def test_staged_work_outlasts_a_restart_and_a_clash_is_put_to_the_user(launch, curator):
    first, _ = store(curator, (PNPM, "convention", "a"), (LINT, "convention", "b"))
    async with launch() as user:
        await user.press("3")
        await user.type("e Mine.\njd")
    curator.store.apply([Edit(first, "Theirs.")], "cli")
    async with launch() as user:
        assert "1 to decide Your edits" in user.reads
        await user.press("enter")
        assert "out of date" in user.reads and "Changed Theirs." in user.reads
        assert "(pruned)" in user.sees
        await user.press("space", "c", "enter")
    assert set(by_text(curator)) == {f"{PNPM} Mine."}


async def test_a_rejection_is_found_and_taken_back(launch, curator):
    curator.store.apply([Reject(PNPM)], "cli")
    async with launch() as user:
        await user.press("3", "left_square_bracket")
        assert PNPM in user.sees
        await user.press("r", "c", "enter")
    assert not curator.store.read().rejections


async def test_history_undoes_any_change_set_and_exports_a_range(launch, curator):
    store(curator, (PNPM, "convention", "tools"))
    store(curator, (CENTS, "invariant", "money"))
    async with launch() as user:
        await user.press("5", "v", "j", "enter", "y")
        assert user.app.clipboard.count("— written —") == 2
        await user.press("escape", "escape", "u", "y")
        assert "undone" in user.sees
    assert set(by_text(curator)) == {CENTS}
    assert curator.store.history()[-1].route == "app"


async def test_keeping_an_entry_clears_its_flag_until_it_is_reworded(launch, curator):
    text = "Locks are explained in mem:modules/gone"
    (kept,) = store(curator, (text, "module", "login"))
    async with launch() as user:
        await user.press("3", "space", "c", "enter")
        assert "leads nowhere" not in user.sees
        curator.store.apply([Edit(kept, text.replace("Locks", "Keys"))], "cli")
        await user.press("1", "3")
        assert "leads nowhere" in user.sees


async def test_the_older_side_of_a_conflict_can_be_kept(launch, curator):
    store(curator, (RETRIES, "decision", "a"), (PNPM, "convention", "a"))
    store(curator, (RETRIES.replace("5", "3"), "decision", "b"))
    async with launch() as user:
        await user.press("3", "n", "f")
        assert "5 times" in user.sees and "3 times" in user.sees
        await user.press("2", "c", "enter")
    assert set(by_text(curator)) == {RETRIES, PNPM}


async def test_many_changes_that_went_out_of_date_are_left_out_of_the_write(launch, curator):
    ids = store(curator, *((f"Widget {at} is blue.", "convention", "a") for at in "abcdef"))
    async with launch() as user:
        await user.press("3", "v", "G", "d")
        curator.store.apply([Edit(each, f"Reworded {each}.") for each in ids[:5]], "cli")
        await user.press("c")
        assert user.sees.count("Left out") == 5
        await user.press("enter")
    assert len(by_text(curator)) == 5


async def test_deliveries_are_shown_sorted_and_filtered(launch, curator):
    pnpm, lint, _ = store(curator, *((text, "convention", "a") for text in (PNPM, LINT, CENTS)))
    for route, ids in (("start", [pnpm, lint]), ("prompt", [lint])):
        note_delivered(curator.store.folder, route, ids)

    def listed():
        return [entry.text for entry in user.app.screen.rows.rows]

    async with launch() as user:
        await user.press("3", "s", "s")
        assert listed() == [CENTS, PNPM, LINT]
        await user.press("s")
        assert "delivered 2 times" in user.reads and "1 with a prompt" in user.reads
        for query, found in (("never", [CENTS]), ("prompt", [LINT]), (">30d", [CENTS])):
            await user.type(f"/delivered:{query}\n")
            assert listed() == found
            await user.press("escape")


async def test_an_imported_entry_is_found_by_its_source_and_pruned_there(launch, curator, repo):
    store(curator, (CENTS, "convention", "a"))
    rules = repo / "CLAUDE.md"
    rules.write_text(f"- {PNPM}\n")
    approve_import(curator.places(), [rules])
    rules.write_text(f"- {LINT}\n- {PNPM}\n")
    async with launch() as user:
        await user.type("3/source:claude.md\n")
        assert "prices" not in user.sees
        await user.press("F", "d", "c", "enter")
    assert (rules.read_text(), set(by_text(curator))) == (f"- {LINT}\n", {CENTS})


async def test_no_view_says_that_all_is_well_before_the_check_ends(launch, curator, monkeypatch):
    store(curator, (PNPM, "convention", "a"))
    may_end = threading.Event()
    async with launch() as user:
        monkeypatch.setattr(curator.__class__, "proposals", lambda *_: may_end.wait(20) and [])
        await user.rush("3", "right_square_bracket")
        seen = user.sees
        may_end.set()
        await user.wait()
        assert "still running" in seen and "Nothing is flagged" in user.sees
