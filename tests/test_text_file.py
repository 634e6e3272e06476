import os

import pytest

from memcurator import text_file
from memcurator.errors import MemcuratorError
from memcurator.text_file import Rewrite, TextFile, replacement, write

posix = pytest.mark.skipif(os.name == "nt", reason="POSIX permissions and links")


@pytest.fixture
def path(tmp_path):
    (path := tmp_path / "rules" / "AGENTS.md").parent.mkdir()
    path.write_bytes(b"- Old\n")
    return path


def adding(path, line="- New"):
    file = TextFile.read(path)
    return Rewrite(path.name, file, file.holding([*file.lines, line + file.newline]))


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("encoding", "mark"),
    [("utf-8", ""), ("utf-8", "\ufeff"), ("utf-16-be", "\ufeff"), ("utf-16-le", ""), ("gbk", "")],
)
def test_a_file_is_written_as_it_was_saved(path, encoding, mark, newline):
    old = f"{mark}- Run tests: 提交之前先运行全部测试{newline}"
    path.write_bytes(old.encode(encoding))
    write([adding(path, "- 不要跳过")])
    assert path.read_bytes() == f"{old}- 不要跳过{newline}".encode(encoding)


def test_encodings_are_never_mixed(path):
    path.write_bytes("- Keep the “café” menu short\n".encode("cp1252"))
    with pytest.raises(MemcuratorError, match="cp1252, which has no '→'"):
        adding(path, "- Left → right")
    path.write_bytes("- Größe → 大きさ\n".encode() * 20 + b"- caf\xe9\n")
    with pytest.raises(MemcuratorError, match="bytes that are not utf-8"):
        adding(path)


def test_a_change_made_since_the_read_is_kept(path):
    rewrites = [adding(path.with_name("other.md")), adding(path)]
    path.write_text("- Typed meanwhile\n")
    with pytest.raises(MemcuratorError, match=r"AGENTS\.md has changed"):
        write(rewrites)
    assert [each.read_text() for each in path.parent.iterdir()] == ["- Typed meanwhile\n"]


def test_a_read_only_file_is_respected(path):
    path.chmod(0o444)
    with pytest.raises(MemcuratorError, match=r"AGENTS\.md is read-only"):
        write([adding(path)])
    assert path.read_text() == "- Old\n"


@posix
@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_links_and_permissions_hold(path, link):
    path.chmod(0o640)
    link(path, other := path.with_name("CLAUDE.md"))
    write([adding(other)])
    assert other.samefile(path)
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("- Old\n- New\n", 0o640)


@pytest.mark.parametrize("failure", [OSError(28, "No space left"), KeyboardInterrupt()])
def test_a_failure_leaves_nothing_behind(path, monkeypatch, failure):
    def fail_on_the_last(file, data, original=text_file.write_atomically, **options):
        if file.name == "last.md":
            raise failure
        original(file, data, **options)

    monkeypatch.setattr(text_file, "write_atomically", fail_on_the_last)
    others = (path.parent / "new" / "first.md", path.with_name("last.md"))
    with pytest.raises((MemcuratorError, KeyboardInterrupt)):
        write([adding(path), *map(adding, others)])
    assert (list(path.parent.iterdir()), path.read_text()) == ([path], "- Old\n")


def test_only_our_own_file_is_replaced_whole(path):
    with pytest.raises(MemcuratorError, match="--force"):
        replacement(path, "# Ours\n", "# Ours")
    write([replacement(path, "# Ours\n", "# Ours", force=True)])
    write([replacement(path, "# Ours\nAgain\n", "# Ours")])
    assert path.read_text() == "# Ours\nAgain\n"


@posix
def test_a_pipe_is_not_waited_on(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(MemcuratorError, match="not a file"):
        TextFile.read(tmp_path / "pipe")


def test_what_a_killed_writer_left_is_removed(path):
    ours, theirs = (path.with_name(f".{name}.0badf00d.tmp") for name in (path.name, "other"))
    for leftover in (ours, theirs):
        leftover.touch()
        os.utime(leftover, (0, 0))
    write([adding(path)])
    assert sorted(path.parent.iterdir()) == [theirs, path]
