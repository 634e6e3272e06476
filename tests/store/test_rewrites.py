import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memcurator.curator import Curator
from memcurator.errors import MemcuratorError
from memcurator.text_file import Rewrite, TextFile
from tests.store.helpers import add

MAIL = "- Send the invoices to ines@quarry-lane.net on Mondays\n"
PATH = "- The fixtures are in /home/ines/shop/data\n"
PASSWORD = "Zq7" + "wv91Lk3p"
SECRET = f"- Log in with DB_PASSWORD={PASSWORD} first\n"


@pytest.fixture
def shop(repo):
    return Curator(repo)


def rewrite(curator, **texts):
    files = {name: TextFile.read(curator.checkout.root / name) for name in texts}
    rewrites = [Rewrite(name, file, file.saying(texts[name])) for name, file in files.items()]
    return curator.store.apply([], "app", rewrites)


def stored(home, *passed_over):
    files = (path for path in home.data.rglob("*") if path.parent.name not in passed_over)
    return b"".join(path.read_bytes() for path in files if path.is_file()).decode("latin-1")


def test_personal_data_comes_back_though_the_log_never_held_it(shop, repo, home):
    (repo / "a").write_text(before := f"# Shop\n{MAIL}{PATH}- Stay\n")
    rewrite(shop, a="# Shop\n- Stay\n")
    assert "ines" not in stored(home, "undo")
    undone = shop.store.undo()
    assert ((repo / "a").read_text(), undone.notes) == (before, ())
    shop.store.undo(undone.change_set.id)
    assert (repo / "a").read_text() == "# Shop\n- Stay\n"


def test_a_deleted_secret_is_never_kept(shop, repo, home):
    (repo / "a").write_text(f"# Shop\n{SECRET}{MAIL}")
    rewrite(shop, a="# Shop\n")
    assert PASSWORD not in stored(home)
    assert shop.store.undo().notes == ("a:2 comes back with a mark for private data.",)
    assert (repo / "a").read_text().endswith(f"] first\n{MAIL}")


@pytest.mark.parametrize("after", [{"a": "# Shop\n", "b": SECRET}, {"a": f"# Shop\n  {SECRET}"}])
def test_undo_does_not_lose_a_secret_that_was_only_moved(shop, repo, after):
    (repo / "a").write_text(before := f"# Shop\n{SECRET}")
    rewrite(shop, **after)
    assert not shop.store.undo().notes
    assert ((repo / "a").read_text(), (repo / "b").exists()) == (before, False)


def test_an_address_that_was_changed_since_is_not_overwritten(shop, repo):
    (repo / "a").write_text(f"# Shop\n{MAIL}")
    rewrite(shop, a=f"# Shop\n{MAIL.replace('Mondays', 'Fridays')}")
    (repo / "a").write_text((repo / "a").read_text().replace("ines", "omar"))
    with pytest.raises(MemcuratorError, match="has changed around line 2"):
        shop.store.undo()


def test_lines_do_not_come_back_without_the_heading_that_they_stood_under(shop, repo):
    (repo / "a").write_text("# Shop\n## Never\n\n- Push to main\n## Always\n- Sign\n")
    rewrite(shop, a="# Shop\n## Never\n\n## Always\n- Sign\n")
    (repo / "a").write_text("# Shop\n## Always\n- Sign\n")
    with pytest.raises(MemcuratorError, match="has changed around line 4"):
        shop.store.undo()


def test_forget_reaches_the_copy_and_spares_its_other_lines(shop, repo, home):
    (repo / "a").write_text(f"# Shop\n{MAIL}{PATH}")
    rewrite(shop, a="# Shop\n")
    shop.forget(add(shop, MAIL[2:]))
    assert "invoices" not in stored(home) and "quarry" not in stored(home)
    assert "forgotten" in shop.store.undo().notes[0]
    assert (repo / "a").read_text() == f"# Shop\n{PATH}"


@pytest.mark.parametrize("now", ["", "- Bill by post\n- Monthly\n"])
def test_undo_writes_no_mark_for_a_forgotten_line(shop, repo, now):
    (repo / "a").write_text(f"# Shop\n{MAIL}  - Weekly\n")
    rewrite(shop, a=f"# Shop\n{now}")
    shop.forget(add(shop, MAIL[2:]))
    shop.store.undo()
    assert (repo / "a").read_text() == f"# Shop\n{now.replace('- Monthly', '  - Weekly')}"


LINES = [MAIL, MAIL.replace("ines", "omar"), PATH, "\n", "- Same\n", "- Same\r\n", "- Café “au”\n"]
texts = st.tuples(st.lists(st.sampled_from(LINES), max_size=12), st.sampled_from(["", "end"]))


@settings(max_examples=30)
@given(st.lists(texts, min_size=2, max_size=4), st.sampled_from(["utf-8", "utf-16", "cp1252"]))
def test_any_edits_and_their_undoing_give_back_the_same_bytes(tmp_path_factory, states, encoding):
    curator = Curator(folder := tmp_path_factory.mktemp("shop"))
    first, *later = ("".join(lines) + last for lines, last in states)
    (folder / "a").write_bytes(first.encode(encoding))
    earlier = []
    for text in later:
        file = TextFile(folder / "a", (folder / "a").read_bytes(), encoding)
        if curator.store.apply([], "app", [Rewrite("a", file, file.saying(text))]).change_set:
            earlier.append(file.data)
    for data in reversed(earlier):
        curator.store.undo()
        assert (folder / "a").read_bytes() == data
