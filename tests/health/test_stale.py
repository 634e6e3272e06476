import os
import subprocess

import pytest

from memcurator import clock
from memcurator.errors import Cancelled
from memcurator.health.codebase import history
from memcurator.health.codebase.citations import scripts_cited
from memcurator.health.codebase.definitions import defined_by
from memcurator.model.changes import Add, Confirm, Mark
from memcurator.model.memory import Source
from memcurator.model.transcript import Session
from tests.health.conftest import HIDDEN_USES

POOL = "def open_pool(size):\n    return [None] * size\n"
OTHER = {"README.md": "Call open_pool\n", "src/app.py": "import chart\n"}


@pytest.fixture
def coded(shop):
    shop.commit({"src/db/pool.py": POOL, **OTHER})
    return shop


@pytest.mark.parametrize(
    "fields",
    [
        {"text": "Sizes are set in src/db/pool.py."},
        {"text": "See `db/pool.py:12` for sizes"},
        {"text": "Keep pool.py small"},
        {"text": r"Keep .\src\db\pool.py small"},
        {"text": "設定はsrc/db/pool.pyにある"},
        {"text": "Queries live in src/db/ only"},
        {"text": "Queries live in `src/db`"},
        {"text": "Call `open_pool` once"},
        {"text": "Call db.open_pool() once"},
        {"text": "Keep pools small", "files": ("src/db/pool.py",)},
        {"text": "Keep pools small", "source": "src/db/pool.py:1"},
    ],
    ids=str,
)
def test_an_entry_goes_stale_with_what_it_cites(coded, fields):
    entry_id = coded.add(**fields)
    assert coded.findings("stale") == []
    coded.commit({"src/db/pool.py": None})
    assert f"in commit {coded.git('rev-parse', '--short', 'HEAD')}" in coded.mend("stale").reason
    assert coded.entry(entry_id).pruned


def test_renames_are_followed_to_the_present_path(coded):
    text = "src/db/pool.py:3 caps sizes, unlike old/src/db/pool.py"
    entry_id = coded.add(text, files=("src/db/pool.py",), source="src/db/pool.py:3")
    coded.commit({"src/db/pool.py": None, "src/db/pools.py": POOL})
    coded.commit({"src/db/pools.py": None, "lib/connections.py": POOL})
    assert coded.mend("stale").reason == "src/db/pool.py was renamed to lib/connections.py"
    entry = coded.entry(entry_id)
    assert entry.text == "lib/connections.py:3 caps sizes, unlike old/src/db/pool.py"
    assert entry.files == ("lib/connections.py",)
    assert [source.ref for source in entry.sources] == ["src/db/pool.py:3", "lib/connections.py"]


@pytest.mark.parametrize("name", ["docs/release notes.md", "docs/設計.md", "app/(shop)/[id].tsx"])
def test_unusual_paths_are_followed(shop, name):
    shop.commit({name: POOL})
    entry_id = shop.add(f"Keep `{name}` short")
    shop.commit({name: None, f"{name}.old": POOL})
    shop.mend("stale")
    assert shop.entry(entry_id).text == f"Keep `{name}.old` short"


def test_a_renamed_folder_is_followed(coded):
    entry_id = coded.add("Queries live in src/db/ only")
    coded.commit({"src/db/pool.py": None, "src/storage/pool.py": POOL})
    coded.mend("stale")
    assert coded.entry(entry_id).text == "Queries live in src/storage/ only"


def test_a_move_is_seen_before_it_is_staged(coded):
    coded.add("Sizes are set in src/db/pool.py")
    coded.write({"src/db/pool.py": None, "lib/pool.py": POOL})
    assert coded.mend("stale").remedy == "cite lib/pool.py"


def test_one_lost_file_of_several_is_only_dropped(coded):
    entry_id = coded.add("Keep pools small", files=("src/db/pool.py", "src/app.py"))
    coded.commit({"src/db/pool.py": None})
    coded.mend("stale")
    assert coded.entry(entry_id).files == ("src/app.py",)


def test_there_are_no_false_alarms(coded):
    gone = ["vendor/chart.js", "dist/app.js", "CLAUDE.md", "docs/setup.md", "client/server/a.c"]
    coded.commit(dict.fromkeys(gone, "x") | {"src/ui.js": "useEffect(draw)\n"})
    moved = {"src/db/pool.py": None, "lib/pool.py": f"import os\n{POOL}", "src/ui.js": "draw()\n"}
    coded.commit({"static/fuse.js": "x"})
    texts = [
        "Search with fuse.js",
        "Follow https://example.com/docs/setup.md and example.com/docs/setup.md",
        "Draw with chart.js on Node.js, and @acme/docs/setup.md",
        "Plugins go in src/plugins/extra.py, which calls `never_defined()`",
        "Read /etc/docs/setup.md, ~/docs/setup.md and ../docs/setup.md",
        "Never edit dist/app.js by hand",
        "Keep the client/server split",
        "Keep pool.py small, and call `open_pool` once",
        "Avoid `useEffect` for drawing",
        "docs/setup.md was removed; the wiki has the steps",
    ]
    coded.apply(*(Add(text, "convention", source="CLAUDE.md:4") for text in texts))
    coded.add("Write steps in docs/setup.md", topic="global/conventions/docs")
    coded.commit(dict.fromkeys(gone) | moved | {".gitignore": "dist/\n"})
    coded.commit({"static/fuse.js": None, "package.json": '{"dependencies": {"fuse.js": "7"}}'})
    assert coded.findings("stale") == []


def test_code_on_an_unmerged_branch_is_not_stale(coded):
    coded.commit({"src/db/pool.py": None})
    coded.git("switch", "-qc", "feature")
    coded.commit({"src/db/pool.py": POOL, "src/cache.py": "def warm_cache(): ...\n"})
    coded.git("switch", "-q", "main")
    coded.add("`open_pool` in src/db/pool.py runs before `warm_cache` in src/cache.py")
    assert coded.findings("stale") == []


def test_an_old_branch_does_not_keep_a_deleted_file_alive(coded):
    coded.git("switch", "-qc", "old")
    coded.commit({"notes.py": ""})
    coded.git("switch", "-q", "main")
    coded.add("Sizes are set in src/db/pool.py")
    coded.commit({"src/db/pool.py": None})
    assert len(coded.findings("stale")) == 1


def test_only_a_confirmation_after_the_loss_clears_it(coded):
    entry_id = coded.add("Sizes are set in src/db/pool.py")
    coded.apply(Confirm(entry_id))
    coded.commit({"src/db/pool.py": None})
    assert len(coded.findings("stale")) == 1
    coded.apply(Confirm(entry_id))
    assert coded.findings("stale") == []


def test_committing_a_confirmed_loss_does_not_flag_it_again(coded):
    entry_id = coded.add("Call `open_pool` once")
    coded.write({"src/db/pool.py": "size = 3\n"})
    assert [finding.reason for finding in coded.findings("stale")] == ["`open_pool` is gone"]
    coded.apply(Confirm(entry_id))
    coded.commit()
    assert coded.findings("stale") == []


def test_a_protected_entry_is_flagged_with_no_fix(coded):
    coded.add("Sizes are set in src/db/pool.py", pinned=True)
    coded.commit({"src/db/pool.py": None})
    assert [finding.fix for finding in coded.findings("stale")] == [()]


def test_the_number_of_git_processes_does_not_grow_with_the_store(coded, monkeypatch):
    files = {f"src/part{number}.py": f"def run_part{number}(): ...\n" for number in range(40)}
    coded.commit(files)
    coded.apply(*(Add(f"{name} holds `{code[4:-8]}`", "module") for name, code in files.items()))
    coded.commit(dict.fromkeys(files))
    commands, run = [], subprocess.run
    monkeypatch.setattr(subprocess, "run", lambda *a, **k: commands.append(a) or run(*a, **k))
    assert len(coded.findings("stale")) == 40
    assert len(commands) <= 16


def test_a_missing_git_is_reported_and_flags_nothing(coded, monkeypatch):
    coded.add("`open_pool` is in src/db/pool.py")
    coded.commit({"src/db/pool.py": None})
    monkeypatch.setenv("PATH", "")
    warnings = []
    assert coded.findings("stale", warn=warnings.append) == []
    assert "git" in warnings[0]


def test_a_clone_without_old_files_says_what_it_could_not_read(coded, cli, git, tmp_path):
    coded.commit({"AGENTS.md": "- Call `open_pool` once.\n"})
    coded.commit({"AGENTS.md": "- Call `open_pool` once.\n- Be kind.\n", "src/db/pool.py": None})
    coded.git("config", "uploadpack.allowFilter", "true")
    git(tmp_path, "clone", "--filter=blob:none", coded.root.as_uri(), "thin")
    assert "may have been missed" in cli("audit", "--project", tmp_path / "thin").stderr


def test_a_long_history_is_read_once_and_goes_on_where_it_was_stopped(coded, monkeypatch):
    monkeypatch.setattr(history, "COMMITS_A_STEP", 2)
    coded.add("Call `open_pool` once")
    coded.commit({"src/db/pool.py": None})
    for number in range(6):
        coded.commit({"count.py": f"count = {number}\n"})

    def stop(done, total):
        if (done, total) == (2, 7):
            raise Cancelled

    with pytest.raises(Cancelled):
        coded.findings("stale", progress=stop)
    for expected in ([(0, 5), (2, 5), (4, 5)], []):
        steps = []
        assert len(coded.findings("stale", progress=lambda *it, to=steps: to.append(it))) == 1
        assert [step for step in steps if step[1] > 1] == expected


def test_an_entry_knows_of_what_went_before_its_commit_whatever_the_clock_says(coded):
    before = coded.add("Sizes are set in src/db/pool.py")
    coded.wait(days=-30)
    coded.commit({"src/db/pool.py": None})
    coded.wait(days=-30)
    coded.add("Keep src/db/pool.py out of commits, and `open_pool` with it")
    assert [each.ids for each in coded.findings("stale")] == [(before,)]


def test_a_removal_that_is_merged_later_was_not_known(coded):
    coded.git("switch", "-qc", "cleanup")
    coded.commit({"src/db/pool.py": None})
    coded.git("switch", "-q", "main")
    coded.commit({"notes.py": ""})
    coded.add("Sizes are set in src/db/pool.py")
    coded.git("merge", "-q", "--no-edit", "cleanup")
    assert len(coded.findings("stale")) == 1


def test_a_lesson_is_dated_by_its_session_and_another_entry_by_its_day(coded):
    def lesson(name):
        session = Session("claude-code", name, updated=clock.stamp())
        coded.apply(Mark(session, "reviewed"))
        return Source("a session", session=session.key)

    earlier, day = lesson("one"), clock.today()
    coded.wait(days=2)
    coded.commit({"src/db/pool.py": None})
    sources = [earlier, Source("notes", day), lesson("two"), Source("notes", clock.today())]
    ids = [coded.add(f"Hint {at} is in pool.py", sources=(it,)) for at, it in enumerate(sources)]
    assert [each.ids[0] for each in coded.findings("stale")] == ids[:2]


def test_a_line_and_its_imported_copy_are_dated_by_blame(coded, cli):
    rules = "# Shop\n\n- Set the sizes in `src/db/pool.py`.\n"
    coded.commit({"CLAUDE.md": rules})
    coded.commit({"src/db/pool.py": None, "lib/pools.py": POOL})
    coded.commit({"CLAUDE.md": f"{rules}- Keep `src/db/pool.py` out of commits.\n"})
    cli("import", "--approve")
    [of_line], [of_entry] = coded.audit(), coded.findings("stale")
    assert of_line.places == ("CLAUDE.md:3",) and of_entry.rules[0].text == of_line.rules[0].text
    [proposal] = coded.curator.health().proposals()
    coded.apply(*proposal.changes)
    assert "- Set the sizes in `lib/pools.py`.\n" in (coded.root / "CLAUDE.md").read_text()
    assert coded.curator.health().proposals() == []


def test_a_file_that_git_lacks_is_as_old_as_its_last_change(coded):
    coded.write({".gitignore": "CLAUDE.local.md", "CLAUDE.local.md": "- Tune `src/db/pool.py`."})
    coded.commit({"src/db/pool.py": None})
    for seconds, expected in ((-600, 1), (600, 0)):
        os.utime(coded.root / "CLAUDE.local.md", (0, coded.now.timestamp() + seconds))
        assert len(coded.audit()) == expected


@pytest.mark.parametrize("is_checked_out", [True, False])
def test_code_that_moved_into_a_submodule_is_not_gone(coded, git, tmp_path, is_checked_out):
    coded.add("`open_pool` in pool.py serves all of src/db/")
    git(tmp_path, "init", "-q", "db")
    (tmp_path / "db/pool.py").write_text(POOL)
    git(tmp_path / "db", "add", ".")
    git(tmp_path / "db", "commit", "-qm", "Start")
    coded.git("rm", "-rq", "src/db")
    coded.commit()
    coded.git("-c", "protocol.file.allow=always", "submodule", "add", tmp_path / "db", "src/db")
    coded.commit()
    if not is_checked_out:
        coded.git("submodule", "deinit", "src/db")
    warnings = []
    assert coded.findings("stale", warn=warnings.append) == warnings == []


def test_what_a_sparse_checkout_leaves_out_is_not_gone(coded):
    coded.commit({"src/Makefile": "seed:\n"})
    coded.add("Call `open_pool` in pool.py after `make seed`")
    coded.commit({"src/db/pool.py": "size = 3\n", "lib/a.py": POOL, "src/Makefile": "seed: a\n"})
    coded.git("sparse-checkout", "set", "docs")
    assert coded.findings("stale") == []


@pytest.mark.parametrize(
    ("file", "before", "after", "command", "is_gone"),
    [
        ("web/package.json", '{"scripts": {"e2e:ci": ""}}', "{}", "pnpm e2e:ci", True),
        (
            "package.json",
            '{"scripts": {"seed": ""}}',
            '{"scripts": {"seed": "a"}}',
            "yarn seed",
            False,
        ),
        (
            "package.json",
            '{"scripts": {"knip": ""}}',
            '{"devDependencies": {"knip": ""}}',
            "yarn knip",
            False,
        ),
        ("package.json", '{"scripts": {"test": ""}}', "{}", "bun test", False),
        ("package.json", '{"scripts": {"seed": ""}}', '{"scripts": {<<<<', "npm run seed", False),
        ("Makefile", "seed docs: x\n", ".PHONY: seed\ndocs:\n", "make seed", True),
        ("Makefile", "test-db:\n", "test-%:\n", "make test-db", False),
        ("Makefile", "seed:\n", "JOBS = seed \\\n  docs\n$(JOBS):\n", "make seed", False),
        ("Makefile", "seed:\n", "JOBS = docs\n$(JOBS):\n", "make seed", True),
        ("db.make", "seed:\n", "docs:\n", "make seed", True),
        ("package.json", '{"scripts": {"tsc": "tsc -b"}}', "{}", "yarn tsc", False),
        ("justfile", "seed count:\n", "seed := 1\n", "just seed 3", True),
    ],
)
def test_a_removed_script_is_stale(shop, file, before, after, command, is_gone):
    shop.commit(
        {file: before, "AGENTS.md": f"## Commands\n\n```sh\ncd .\n{command}  # first\n```\n"}
    )
    shop.add(f"Run `{command}` first")
    shop.commit({file: after})
    assert len(shop.findings("stale")) == is_gone
    assert [each.places for each in shop.audit()] == [("AGENTS.md:5",)] * is_gone


def test_a_name_in_an_imported_sample_of_code_is_only_a_sample(shop, cli):
    sample = "Always mock a rejection too:\n\n```ts\nfakeFetch.rejectOnce(error)\n```\n"
    shop.commit({"a.ts": "const fakeFetch = fn()\n", "AGENTS.md": sample})
    cli("import", "--approve")
    shop.add("Always mock with `fakeFetch`")
    shop.commit({"a.ts": "export {}\n"})
    assert [it.rules[0].text for it in shop.findings("stale")] == ["Always mock with `fakeFetch`"]


def test_an_imported_rule_is_not_pruned_unasked_over_one_lost_file(shop, cli):
    shop.commit(
        {"docs/plan.py": "x = 1\n", "AGENTS.md": "- Never delete code that `docs/plan.py` lists"}
    )
    cli("import", "--approve")
    shop.commit({"docs/plan.py": None})
    assert [it.advice for it in shop.findings("stale")] == ["reword it, or prune it"]


def test_prose_and_patterns_name_no_script():
    text = (
        "Then make docs clear, just test, `npm run test:*`, `bun run tools/x.ts`, `npm run a:<b>`"
    )
    assert scripts_cited(text) == []


def test_a_repository_with_no_commit_has_lost_nothing(shop):
    shop.add("`open_pool` is in src/db/pool.py")
    warnings = []
    assert shop.findings("stale", warn=warnings.append) == warnings == []


def test_outside_git_what_an_earlier_check_saw_can_be_lost(plain_shop):
    plain_shop.write({"src/db/pool.py": POOL, **OTHER})
    texts = ["Sizes are in src/db/pool.py", "Call `open_pool` once", "Plugins go in src/extra.py"]
    _, symbol, _ = map(plain_shop.add, texts)
    assert plain_shop.findings("stale") == []
    plain_shop.write({"src/db/pool.py": None, "lib/pool.py": "size = 3\n"})
    assert [finding.reason for finding in plain_shop.findings("stale")] == [
        "src/db/pool.py was renamed to lib/pool.py",
        "`open_pool` is gone",
    ]
    plain_shop.apply(Confirm(symbol))
    plain_shop.mend("stale")


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("    async def load(self):", "load"),
        ("MAX_SIZE: int = 3", "MAX_SIZE"),
        ("export const useCart = () => {", "useCart"),
        ("export default async function load() {", "load"),
        ("  render(props: Props): Node {", "render"),
        ("func (s *Store) Load(id string) error {", "Load"),
        ("pub(crate) fn load<T>() {", "load"),
        ("    public static List<Row> loadAll(int page)", "loadAll"),
        ("static char *read_line(FILE *file) {", "read_line"),
        ("    total = 3", ""),
        ("const express = require('express')", ""),
        ("  if (ready) {", ""),
        ("  useEffect(() => {", ""),
        ("default_size(3)", ""),
    ],
)
def test_definitions_are_told_from_uses(line, name):
    assert defined_by(line) == name


def test_a_file_in_history_may_hold_any_bytes(shop):
    shop.commit({"cart.py": "def add_line(): ...\n", "odd.dat": "text\n" * 3000 + "\0\1 x\n"})
    entry = shop.add("Call `add_line` in `cart.py` once for each item")
    shop.commit({"cart.py": "def other(): ...\n", "odd.dat": None})
    assert [finding.ids for finding in shop.findings("stale")] == [(entry,)]


@pytest.mark.parametrize("project", ["shop", "plain_shop"])
@pytest.mark.parametrize("user", HIDDEN_USES)
def test_a_name_is_not_gone_while_any_kind_of_file_uses_it(request, project, user):
    shop = request.getfixturevalue(project)
    save = shop.commit if project == "shop" else shop.write
    save({"pool.py": f"{POOL}def open_door(): ...\n"})
    shop.add("Call `open_pool` once")
    gone = shop.add("Call `open_door` once")
    assert shop.findings("stale") == []
    save({"pool.py": "size = 3\n", user: HIDDEN_USES[user]})
    assert [finding.ids for finding in shop.findings("stale")] == [(gone,)]


@pytest.mark.parametrize("files", [{".gitignore": "lib/"}, {"lib/db.py": None, "new.py": POOL}])
def test_ignored_code_that_is_tracked_uses_a_name_and_so_does_new_code(coded, files):
    coded.git("config", "submodule.recurse", "true")
    coded.add("Call `open_pool` once")
    coded.commit({"src/db/pool.py": "size = 3\n", "lib/db.py": "open_pool(3)\n"})
    coded.write(files)
    warnings = []
    assert coded.findings("stale", warn=warnings.append) == warnings == []
